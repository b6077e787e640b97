/* Printing: from a row of the instruction table and its operands to a line of AT&T syntax. */
#include "target/x64/emit.h"

#include <inttypes.h>

static const char *const operand_orders[] = {
#define X(name, operands, field) operands,
    X64_SHAPES(X)
#undef X
};

static const char condition_names[16][3] = {"o", "no", "b", "ae", "e", "ne", "be", "a",
                                            "s", "ns", "p", "np", "l", "ge", "le", "g"};

static void print_register(Buffer *out, Register reg, unsigned size) {
  static const char names[4][8][4] = {
      {"al", "cl", "dl", "bl", "spl", "bpl", "sil", "dil"},
      {"ax", "cx", "dx", "bx", "sp", "bp", "si", "di"},
      {"eax", "ecx", "edx", "ebx", "esp", "ebp", "esi", "edi"},
      {"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi"},
  };
  static const char suffixes[4][2] = {"b", "w", "d", ""};
  if (x64_is_vector_register(reg))
    buffer_printf(out, "%%%cmm%d", size == 32 ? 'y' : 'x', reg - XMM0);
  else if (reg >= R8)
    buffer_printf(out, "%%r%d%s", reg, suffixes[lowest_bit(size)]);
  else
    buffer_printf(out, "%%%s", names[lowest_bit(size)][reg]);
}

static void print_symbol(Emitter *emitter, const X64Place *place) {
  static const char *const references[] = {
      [REFER_DIRECTLY] = "",
      [REFER_GOT] = "@GOTPCREL",
      [REFER_TLS_OFFSET] = "@tpoff",
      [REFER_TLS_OFFSET_IN_GOT] = "@gottpoff",
      [REFER_TLS_VARIABLE] = "@tlsgd",
      [REFER_TLS_MODULE] = "@tlsld",
      [REFER_TLS_MODULE_OFFSET] = "@dtpoff",
      [REFER_TLS_DESCRIPTOR] = "@TLVP",
  };
  bool is_windows = emitter->function->dag->target->family == FAMILY_WINDOWS;
  if (is_windows && place->reference == REFER_GOT) {
    emit_print_pointer(emitter, place->symbol_index);
    return;
  }
  emit_print_symbol(emitter, (MirSymbolKind)place->symbol, place->symbol_index, place->offset);
  buffer_print(emitter->listing, is_windows && place->reference ? "@SECREL32" : references[place->reference]);
  if (place->offset && place->symbol != MIR_BLOCK_ADDRESS) buffer_printf(emitter->listing, "%+" PRId32, place->offset);
}

static void print_address(Emitter *emitter, const X64Place *place, unsigned index_size) {
  Buffer *out = emitter->listing;
  bool has_registers = place->base != NO_REGISTER || place->index != NO_REGISTER;
  if (place->segment) buffer_print(out, place->segment == SEGMENT_FS ? "%fs:" : "%gs:");
  if (place->symbol)
    print_symbol(emitter, place);
  else if (place->offset || !has_registers)
    buffer_printf(out, "%" PRId32, place->offset);
  if (!has_registers) {
    if (place->symbol) buffer_print(out, "(%rip)");
    return;
  }
  buffer_print(out, "(");
  if (place->base != NO_REGISTER) print_register(out, place->base, 8);
  if (place->index != NO_REGISTER) {
    buffer_print(out, ",");
    print_register(out, place->index, x64_is_vector_register(place->index) ? index_size : 8);
    if (place->scale) buffer_printf(out, ",%d", 1 << place->scale);
  }
  buffer_print(out, ")");
}

/* The size of the general registers that an instruction names, unless its row says otherwise for m. */
static unsigned general_size(const X64Inst *inst, const X64Description *row) {
  if (row->traits & WIDE) return 8;
  if (inst->opcode == X64_CRC32) return MAX(inst->size, 4);
  if (row->traits & SIZED) return inst->size;
  return row->shape == SHAPE_O ? 8 : 4;
}

static void print_operand(Emitter *emitter, const X64Inst *inst, const X64Description *row, char letter) {
  Buffer *out = emitter->listing;
  unsigned size = general_size(inst, row), width = x64_width((X64Opcode)inst->opcode, inst->size);
  unsigned r_size = !x64_is_vector_register(inst->r) ? size : row->traits & SHORT_R ? SHORT_VECTOR_BYTES : inst->size;
  switch (letter) {
  case 'r': print_register(out, inst->r, r_size); break;
  case 'v':
    print_register(out, row->shape == SHAPE_VM || row->shape == SHAPE_VM_BYTE ? inst->r : inst->v, r_size);
    break;
  case 'x': print_register(out, (Register)(XMM0 + (inst->immediate >> 4)), r_size); break;
  case 'o': print_register(out, inst->m.base, size); break;
  case 'c': buffer_print(out, "%cl"); break;
  case 's':
    print_symbol(emitter, &inst->m);
    if (emitter->function->dag->target->family == FAMILY_SYSTEM_V) buffer_print(out, "@PLT");
    break;
  case 'i':
    buffer_print(out, "$");
    if (inst->m.symbol && !inst->m.is_memory)
      print_symbol(emitter, &inst->m);
    else
      buffer_printf(out, "%" PRId64, inst->immediate);
    break;
  default:
    if (row->traits & INDIRECT) buffer_print(out, "*");
    if (inst->m.is_memory)
      print_address(emitter, &inst->m, width);
    else
      print_register(out, inst->m.base, row->traits & SSE && !x64_is_vector_register(inst->m.base) ? size : width);
  }
}

void x64_print(Emitter *emitter, const X64Inst *inst) {
  Buffer *out = emitter->listing;
  const X64Description *row = &x64_descriptions[inst->opcode];
  buffer_print(out, inst->is_locked ? "\tlock " : "\t");
  /* The assembler would shorten a jump to a function that it finds nearby. */
  if (inst->opcode == X64_JMP) buffer_print(out, "{disp32} ");
  if (inst->uses_vex && (row->traits & SSE)) buffer_print(out, "v");
  buffer_print(out, row->mnemonic);
  if (row->traits & CONDITIONAL) buffer_print(out, condition_names[inst->condition]);
  if (row->traits & SIZED) buffer_put8(out, (uint8_t) "bwlq"[lowest_bit(inst->size)]);
  if (inst->uses_vex && (row->traits & SUFFIXED)) buffer_print(out, inst->size == LONG_VECTOR_BYTES ? "y" : "x");

  const char *separator = "\t";
  for (const char *letter = operand_orders[row->shape]; *letter; letter++) {
    if (*letter == 'v' && !inst->uses_vex) continue;
    buffer_print(out, separator);
    print_operand(emitter, inst, row, *letter);
    separator = ", ";
  }
  buffer_print(out, "\n");
}

void x64_print_branch(Emitter *emitter, X64Condition condition, bool must_be_long, Label label) {
  if ((unsigned)condition == X64_LABEL_ADDRESS) {
    buffer_print(emitter->listing, "\tleaq\t");
    emit_print_label(emitter, label);
    buffer_print(emitter->listing, "(%rip), %rax\n");
    return;
  }
  buffer_printf(emitter->listing, "\t%sj%s\t", must_be_long ? "{disp32} " : "",
                condition == X64_ALWAYS ? "mp" : condition_names[condition]);
  emit_print_label(emitter, label);
  buffer_print(emitter->listing, "\n");
}
