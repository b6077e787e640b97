/* Encoding: from a row of the instruction table and its operands to bytes.
 *
 * Where an instruction has several encodings this picks the one that GNU as picks, which is always a shortest.
 * Which registers and sizes an instruction has is anyone's guess, so what depends on them is computed, not branched on:
 * a byte that may be needed is written, and counted if it is. */
#include "target/x64/emit.h"

enum { LONGEST_INSTRUCTION = 15 };
enum { REX = 0x40, REX_W = 8, REX_R = 4, REX_X = 2, REX_B = 1 };
enum { MOD_SHIFT = 6, MOD_REGISTER = 3 << MOD_SHIFT };
enum { RM_HAS_SIB = 4, RM_NO_BASE = 5, SIB_NO_INDEX = 4 };

typedef enum Field { NO_FIELD, BYTE_FIELD, WORD_FIELD, FULL_FIELD } Field;

/* Whether a shape's string of up to four letters has one, as a constant. */
#define NAMES(operands, letter)                                                                                        \
  ((operands "....")[0] == (letter) || (operands "....")[1] == (letter) || (operands "....")[2] == (letter) ||         \
   (operands "....")[3] == (letter))

static const struct Layout {
  bool has_r, has_v, has_m, has_o;
  uint8_t field;
} layouts[] = {
#define X(name, operands, field)                                                                                       \
  {NAMES(operands, 'r'), NAMES(operands, 'v'), NAMES(operands, 'm'), NAMES(operands, 'o'), field},
    X64_SHAPES(X)
#undef X
};

/* An instruction, once its form is chosen. */
typedef struct Encoding {
  unsigned opcode;
  unsigned reg; /* What goes in ModRM's reg field, with REX.R above it. */
  unsigned rex;
  unsigned immediate_bytes;
  bool has_modrm;
  Register rm; /* If m is a register. */
} Encoding;

static ALWAYS_INLINE uint8_t *put32(uint8_t *at, uint32_t value) {
  memcpy(at, &value, 4);
  return at + 4;
}

static ALWAYS_INLINE bool is_extended(Register reg) { return (reg != NO_REGISTER) & reg >> 3; }

/* Without a REX prefix, these numbers would mean %ah to %bh. */
static ALWAYS_INLINE bool needs_rex_as_byte(Register reg) { return (reg >= RSP) & (reg <= RDI); }

static ALWAYS_INLINE void choose_immediate(const X64Inst *inst, const X64Description *row, Encoding *encoding) {
  bool is_short = row->traits & SHORT_FORM && (inst->size > 1) & fits_signed(inst->immediate, 8);
  unsigned full = row->shape == SHAPE_O_IMMEDIATE && row->traits & WIDE ? 8 : MIN(inst->size, 4);
  encoding->opcode += 2 * is_short;
  encoding->immediate_bytes = is_short ? 1 : full;
  if (row->traits & ACCUMULATOR && !is_short & !inst->m.is_memory & (inst->m.base == RAX)) {
    encoding->opcode = (inst->opcode == X64_TEST_IMMEDIATE ? 0xa9 : 8 * row->digit + 5) - (inst->size == 1);
    encoding->has_modrm = false;
  }
}

/* The moves that have a store's opcode as well, one more than the load's. */
static bool is_vector_move(unsigned opcode) {
  return opcode == X64_MOVAPS || opcode == X64_MOVUPS || opcode == X64_MOVSS_INTO || opcode == X64_MOVSD_INTO;
}

static ALWAYS_INLINE Encoding choose_form(const X64Inst *inst, const X64Description *row, const struct Layout *layout) {
  const X64Place *m = &inst->m;
  unsigned traits = row->traits;
  Register r = layout->has_r ? inst->r : row->digit;
  Encoding encoding = {.opcode = row->opcode, .has_modrm = layout->has_m, .rm = m->base};

  if (!m->is_memory) {
    /* VEX is a byte shorter when only its reg field needs a fourth bit. */
    bool shortens_vex = (traits & SSE) && inst->uses_vex && is_vector_move(inst->opcode) && (m->base & 8) && !(r & 8);
    if ((traits & REVERSIBLE) || shortens_vex) {
      encoding.opcode = shortens_vex ? encoding.opcode + 1 : encoding.opcode - 2;
      encoding.rm = r;
      r = m->base;
    }
  }
  encoding.reg = r & 15;
  if (traits & CONDITIONAL) encoding.opcode += inst->condition;
  bool on_bytes = traits & BYTE_FORM && inst->size == 1;
  bool has_byte_m = (on_bytes | (row->width == 1 && !(traits & (SSE | VEX)))) & !m->is_memory;
  bool needs_rex = (on_bytes & layout->has_r & needs_rex_as_byte(r)) | (has_byte_m & needs_rex_as_byte(encoding.rm));
  encoding.opcode -= on_bytes;

  if (layout->field == FULL_FIELD)
    choose_immediate(inst, row, &encoding);
  else if ((traits & BY_ONE) && inst->immediate == 1)
    encoding.opcode += 0x10;
  else
    encoding.immediate_bytes = layout->field;

  unsigned rex = REX_W * (traits & SIZED ? inst->size == 8 : 0) | (traits & WIDE ? REX_W : 0);
  if (layout->has_r) rex |= REX_R * is_extended(r);
  if (layout->has_m || layout->has_o) rex |= REX_B * is_extended(encoding.rm) | REX_X * is_extended(m->index);
  encoding.rex = rex | REX * (needs_rex | (rex != 0));
  if (layout->has_o) encoding.opcode += m->base & 7;
  return encoding;
}

static ALWAYS_INLINE uint8_t *put_legacy_prefixes(uint8_t *at, const X64Inst *inst, const X64Description *row,
                                                  unsigned rex) {
  static const uint8_t prefixes[] = {0, 0x66, 0xf3, 0xf2};
  if (inst->size == 2 && (row->traits & SIZED)) *at++ = 0x66;
  if (row->prefix) *at++ = prefixes[row->prefix];
  if (inst->is_locked) *at++ = 0xf0;
  *at = (uint8_t)rex;
  at += rex != 0;
  if (row->map != MAP_1) {
    *at++ = 0x0f;
    if (row->map != MAP_0F) *at++ = row->map == MAP_0F38 ? 0x38 : 0x3a;
  }
  return at;
}

static uint8_t *put_vex_prefix(uint8_t *at, const X64Inst *inst, const X64Description *row, unsigned rex) {
  const struct Layout *layout = &layouts[row->shape];
  unsigned v = !layout->has_v ? 0 : layout->has_r ? inst->v : inst->r;
  bool is_long = inst->size == LONG_VECTOR_BYTES || (row->traits & ONLY_LONG);
  unsigned last = (~v & 15) << 3 | (is_long ? 4 : 0) | row->prefix;
  if (row->map == MAP_0F && !(rex & (REX_W | REX_X | REX_B))) {
    *at++ = 0xc5;
    *at++ = (uint8_t)((rex & REX_R ? 0 : 0x80) | last);
  } else {
    *at++ = 0xc4;
    *at++ = (uint8_t)((~rex & 7) << 5 | row->map);
    *at++ = (uint8_t)((rex & REX_W ? 0x80 : 0) | last);
  }
  return at;
}

/* With a symbol, the last four bytes are its field. */
static ALWAYS_INLINE uint8_t *put_address(uint8_t *at, unsigned reg, const X64Place *m) {
  static const uint8_t offset_bytes[] = {0, 1, 4}; /* By ModRM's mod field. */
  unsigned scaled = (unsigned)(m->scale << 6 | (m->index & 7) << 3);
  unsigned index = m->index == NO_REGISTER ? SIB_NO_INDEX << 3 : scaled;
  uint32_t offset = m->symbol ? 0 : (uint32_t)m->offset;
  reg = (reg & 7) << 3;
  if (m->base == NO_REGISTER) {
    if (m->symbol && m->index == NO_REGISTER) {
      *at++ = (uint8_t)(reg | RM_NO_BASE);
    } else {
      *at++ = (uint8_t)(reg | RM_HAS_SIB);
      *at++ = (uint8_t)(index | RM_NO_BASE);
    }
    return put32(at, offset);
  }
  unsigned base = m->base & 7;
  bool is_far = (m->symbol != MIR_NO_SYMBOL) | !fits_signed(m->offset, 8);
  unsigned mod = (is_far | (m->offset != 0) | (base == RM_NO_BASE)) + is_far;
  bool has_sib = (m->index != NO_REGISTER) | (base == RM_HAS_SIB);
  at[0] = (uint8_t)(mod << MOD_SHIFT | reg | (has_sib ? RM_HAS_SIB : base));
  at[1] = (uint8_t)(index | base);
  at += 1 + has_sib;
  put32(at, offset);
  return at + offset_bytes[mod];
}

/* The symbol's field ends `trailing` bytes before the instruction does. */
static void relocate(Emitter *emitter, const X64Inst *inst, const X64Description *row, int trailing) {
  static const uint8_t types[] = {
      [REFER_TLS_OFFSET] = X64_RELOCATE_TPOFF32,         [REFER_TLS_OFFSET_IN_GOT] = X64_RELOCATE_GOTTPOFF,
      [REFER_TLS_VARIABLE] = X64_RELOCATE_TLSGD,         [REFER_TLS_MODULE] = X64_RELOCATE_TLSLD,
      [REFER_TLS_MODULE_OFFSET] = X64_RELOCATE_DTPOFF32, [REFER_TLS_DESCRIPTOR] = X64_RELOCATE_TLS_DESCRIPTOR,
  };
  const X64Place *m = &inst->m;
  bool is_relative = row->shape == SHAPE_SYMBOL || (m->is_memory && m->base == NO_REGISTER && m->index == NO_REGISTER);
  unsigned type = types[m->reference];
  if (row->shape == SHAPE_SYMBOL)
    type = X64_RELOCATE_PLT32;
  else if (row->shape == SHAPE_O_IMMEDIATE)
    type = inst->opcode == X64_MOVABS ? X64_RELOCATE_64 : X64_RELOCATE_32;
  else if (m->reference == REFER_GOT)
    type = row->traits & INDIRECT ? X64_RELOCATE_GOTPCRELX : X64_RELOCATE_REX_GOTPCRELX;
  else if (m->reference == REFER_DIRECTLY)
    type = is_relative ? X64_RELOCATE_PC32 : X64_RELOCATE_32S;

  int skip = -trailing - (type == X64_RELOCATE_64 ? 8 : 4);
  int64_t bias = is_relative ? skip : 0;
  if (m->symbol == MIR_BLOCK_ADDRESS)
    emit_block_relocation(emitter, skip, type, m->symbol_index, (uint32_t)m->offset, bias);
  else
    emit_relocation(emitter, skip, type, (MirSymbolKind)m->symbol, m->symbol_index, m->offset + bias);
}

static ALWAYS_INLINE void encode_row(Emitter *emitter, const X64Inst *inst, const X64Description *row) {
  Encoding encoding = choose_form(inst, row, &layouts[row->shape]);
  /* The immediate is written as eight bytes, whatever part of it counts. */
  uint8_t *start = buffer_reserve(emitter->bytes, LONGEST_INSTRUCTION + 8), *at = start;

  if (inst->m.segment) *at++ = inst->m.segment;
  at = (row->traits & (SSE | VEX)) && inst->uses_vex ? put_vex_prefix(at, inst, row, encoding.rex)
                                                     : put_legacy_prefixes(at, inst, row, encoding.rex);
  *at++ = (uint8_t)encoding.opcode;
  if (inst->m.is_memory)
    at = put_address(at, encoding.reg, &inst->m);
  else if (encoding.has_modrm)
    *at++ = (uint8_t)(MOD_REGISTER | (encoding.reg & 7) << 3 | (encoding.rm & 7));
  else if (row->shape == SHAPE_SYMBOL)
    at = put32(at, 0);
  else if (row->shape == SHAPE_SECOND_BYTE)
    *at++ = row->digit;
  memcpy(at, &inst->immediate, 8);
  emitter->bytes->size += (size_t)(at - start) + encoding.immediate_bytes;

  if (inst->m.symbol) relocate(emitter, inst, row, inst->m.is_memory ? (int)encoding.immediate_bytes : 0);
}

/* Four instructions in five are one of these. Each gets a copy of the encoder with its row's choices made. */
void x64_encode(Emitter *emitter, const X64Inst *inst) {
#define COMMON(name)                                                                                                   \
  case X64_##name: encode_row(emitter, inst, &x64_descriptions[X64_##name]); break
  switch (inst->opcode) {
    COMMON(MOV);
    COMMON(MOV_TO);
    COMMON(MOV_IMMEDIATE);
    COMMON(MOV_CONSTANT);
    COMMON(MOVZB);
    COMMON(LEA);
    COMMON(PUSH);
    COMMON(POP);
    COMMON(ADD);
    COMMON(ADD_IMMEDIATE);
    COMMON(XOR);
    COMMON(CMP);
    COMMON(CMP_IMMEDIATE);
    COMMON(TEST);
    COMMON(CALL);
  default: encode_row(emitter, inst, &x64_descriptions[inst->opcode]);
  }
#undef COMMON
}

void x64_put(Emitter *emitter, X64Inst *inst) {
  unsigned traits = x64_descriptions[inst->opcode].traits;
  if (traits & (SSE | VEX)) inst->uses_vex = (traits & VEX) || x64_has(emitter->function->dag, FEATURE_AVX);
  x64_encode(emitter, inst);
  if (UNLIKELY(emitter->listing)) x64_print(emitter, inst);
}

void x64_put_bytes(Emitter *emitter, const uint8_t *bytes, unsigned count) {
  buffer_put(emitter->bytes, bytes, count);
  if (!emitter->listing) return;
  for (unsigned i = 0; i < count; i++) buffer_printf(emitter->listing, "%s0x%02x", i ? ", " : "\t.byte\t", bytes[i]);
  buffer_print(emitter->listing, "\n");
}

void x64_put_padding(Emitter *emitter, uint32_t bytes) {
  enum { LONGEST = 10 };
  static const uint8_t no_ops[LONGEST][LONGEST] = {
      {0x90},
      {0x66, 0x90},
      {0x0f, 0x1f, 0x00},
      {0x0f, 0x1f, 0x40},
      {0x0f, 0x1f, 0x44},
      {0x66, 0x0f, 0x1f, 0x44},
      {0x0f, 0x1f, 0x80},
      {0x0f, 0x1f, 0x84},
      {0x66, 0x0f, 0x1f, 0x84},
      {0x66, 0x2e, 0x0f, 0x1f, 0x84},
  };
  while (bytes) {
    unsigned size = MIN(bytes, LONGEST);
    x64_put_bytes(emitter, no_ops[size - 1], size);
    bytes -= size;
  }
}

uint32_t x64_branch_size(uint32_t condition, int64_t distance) {
  if (condition == X64_LABEL_ADDRESS) return 7;
  return fits_signed(distance - 2, 8) ? 2 : condition == X64_ALWAYS ? 5 : 6;
}

void x64_put_branch(Emitter *emitter, uint32_t condition, uint32_t size, int64_t distance, Label label) {
  uint8_t *at = buffer_reserve(emitter->bytes, size);
  if (condition == X64_LABEL_ADDRESS) {
    static const uint8_t lea_into_rax[] = {0x48, 0x8d, 0x05};
    memcpy(at, lea_into_rax, sizeof lea_into_rax);
    put32(at + sizeof lea_into_rax, (uint32_t)(distance - size));
  } else if (size == 2) {
    at[0] = condition == X64_ALWAYS ? 0xeb : (uint8_t)(0x70 + condition);
    at[1] = (uint8_t)(distance - 2);
  } else {
    if (condition != X64_ALWAYS) *at++ = 0x0f;
    *at++ = condition == X64_ALWAYS ? 0xe9 : (uint8_t)(0x80 + condition);
    put32(at, (uint32_t)(distance - size));
  }
  emitter->bytes->size += size;
  /* A branch never shrinks once it has grown, though the padding after it may; the assembler starts afresh. */
  bool is_marginal = size > 2 && fits_signed(distance / 2, 8);
  if (emitter->listing) x64_print_branch(emitter, (X64Condition)condition, is_marginal, label);
}
