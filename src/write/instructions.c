/* The records of instructions. */
#include "ir/bundles.h"
#include "read/bitcode/function.h"
#include "write/writer.h"

/* A record has a letter here for each of its operands, or each run of them:
 *
 *   0 1 2   that operand, with its type if it is yet to be defined     T   the type of the instruction,
 *   a b c   likewise, but never with its type                          E   of its element,
 *   *       all the operands, as a digit would have each               Y   of its first operand
 *   o       the operation's own number      d   its `detail`           p   its path
 *   f       its flags, if it has any        F   even if not            z   zero
 *   l       its alignment                   v   volatile               w   weak
 *   r       its ordering and scope          R   if it has one          s   its successors
 */
typedef struct Form {
  uint8_t code;
  const char *letters;
} Form;

// clang-format off
static const Form binary = {CODE_BINARY, "0bof"}, cast = {CODE_CAST, "0Tof"}, forms[IR_OP_COUNT] = {
  [IR_FNEG] = {CODE_FNEG, "0zf"},                    [IR_FREEZE] = {CODE_FREEZE, "0"},
  [IR_ICMP] = {CODE_COMPARE, "0bdf"},                [IR_FCMP] = {CODE_COMPARE, "0bdf"},
  [IR_SELECT] = {CODE_SELECT, "1c0f"},               [IR_PHI] = {CODE_PHI, "T"},
  [IR_EXTRACTELEMENT] = {CODE_EXTRACTELEMENT, "01"}, [IR_INSERTELEMENT] = {CODE_INSERTELEMENT, "0b2"},
  [IR_SHUFFLEVECTOR] = {CODE_SHUFFLE, "0b"},         [IR_GEP] = {CODE_GEP, "FE*"},
  [IR_EXTRACTVALUE] = {CODE_EXTRACTVALUE, "0p"},     [IR_INSERTVALUE] = {CODE_INSERTVALUE, "01p"},
  [IR_ALLOCA] = {CODE_ALLOCA, "EY"},                 [IR_FENCE] = {CODE_FENCE, "r"},
  [IR_LOAD] = {CODE_LOAD, "0TlvR"},                  [IR_STORE] = {CODE_STORE, "01lvR"},
  [IR_CMPXCHG] = {CODE_CMPXCHG, "01cvrdwl"},         [IR_ATOMICRMW] = {CODE_ATOMICRMW, "01dvrl"},
  [IR_VA_ARG] = {CODE_VA_ARG, "YaT"},                [IR_LANDINGPAD] = {CODE_LANDINGPAD, "T"},
  [IR_CALL] = {CODE_CALL, ""},                       [IR_INVOKE] = {CODE_INVOKE, ""},
  [IR_CALLBR] = {CODE_CALLBR, ""},                   [IR_RET] = {CODE_RET, "*"},
  [IR_BR] = {CODE_BR, "s"},                          [IR_SWITCH] = {CODE_SWITCH, "Ya"},
  [IR_INDIRECTBR] = {CODE_INDIRECTBR, "Yas"},        [IR_RESUME] = {CODE_RESUME, "0"},
  [IR_UNREACHABLE] = {CODE_UNREACHABLE, ""},         [IR_CATCHSWITCH] = {CODE_CATCHSWITCH, "a"},
  [IR_CATCHPAD] = {CODE_CATCHPAD, "a"},              [IR_CLEANUPPAD] = {CODE_CLEANUPPAD, "a"},
  [IR_CATCHRET] = {CODE_CATCHRET, "as"},             [IR_CLEANUPRET] = {CODE_CLEANUPRET, "as"},
};
// clang-format on

static void write_type(Writer *writer, const IrType *type) { write_word(writer, write_type_number(writer, type)); }

static void write_relative(BodyWriter *body, uint32_t number) { write_word(body->writer, body->next_number - number); }

static void write_operand(BodyWriter *body, IrValue value, bool may_need_type) {
  uint32_t number = write_value_number(body, value);
  write_relative(body, number);
  if (may_need_type && number >= body->next_number) write_type(body->writer, ir_type_of(body->function, value));
}

static uint64_t alignment_of(const IrInst *inst) {
  return inst->flags & IR_ALIGNMENT_IMPLIED ? 0 : inst->log_alignment + 1U;
}

static void write_ordering(Writer *writer, const IrInst *inst) {
  String scope = inst->text ? *inst->text : inst->flags & IR_SINGLE_THREAD ? STRING("singlethread") : STRING("");
  write_word(writer, inst->ordering);
  write_word(writer, catalog_enter(&writer->scopes, writer->arena, scope));
}

static void write_letter(BodyWriter *body, const IrInst *inst, const IrBlock *block, char letter) {
  Writer *writer = body->writer;
  switch (letter) {
  case '*':
    for (uint32_t i = 0; i < inst->operand_count; i++) write_operand(body, inst->operands[i], true);
    break;
  case 'p':
    for (uint32_t i = 0; i < inst->path->count; i++) write_word(writer, inst->path->indices[i]);
    break;
  case 's':
    for (uint32_t i = 0; i < block->successor_count; i++) write_word(writer, block->successors[i]);
    break;
  case 'f':
  case 'F': {
    uint64_t flags = bitcode_encode_flags(inst->op, inst->type, inst->flags);
    if (flags || letter == 'F') write_word(writer, flags);
    break;
  }
  case 'r':
  case 'R':
    if (inst->ordering) write_ordering(writer, inst);
    break;
  case 'T': write_type(writer, inst->type); break;
  case 'E': write_type(writer, inst->element_type); break;
  case 'Y': write_type(writer, ir_type_of(body->function, inst->operands[0])); break;
  case 'o': write_word(writer, bitcode_encode_op(inst->op, inst->flags)); break;
  case 'd': write_word(writer, inst->detail); break;
  case 'z': write_word(writer, 0); break;
  case 'l': write_word(writer, alignment_of(inst)); break;
  case 'v': write_word(writer, (inst->flags & IR_VOLATILE) != 0); break;
  case 'w': write_word(writer, (inst->flags & IR_WEAK) != 0); break;
  default: write_operand(body, inst->operands[letter - (letter < 'a' ? '0' : 'a')], letter < 'a');
  }
}

static void write_bundles(BodyWriter *body, const IrInst *inst) {
  Writer *writer = body->writer;
  IrBundleList bundles = ir_list_bundles(inst, true, writer->arena);
  VEC_FOR_EACH (bundle, &bundles) {
    uint32_t start = write_begin(writer, CODE_BUNDLE);
    write_word(writer, catalog_enter(&writer->bundle_tags, writer->arena, bundle->tag));
    for (uint32_t i = 0; i < bundle->count; i++) {
      bool is_metadata = ir_inst(body->function, bundle->operands[i])->op == IR_METADATA;
      if (is_metadata) write_word(writer, BUNDLED_METADATA);
      write_operand(body, bundle->operands[i], !is_metadata);
    }
    write_end(writer, start);
  }
}

static void write_call(BodyWriter *body, const IrInst *inst, const IrBlock *block) {
  static const uint32_t tails[] = {
      [IR_TAIL] = CALL_TAIL, [IR_MUST_TAIL] = CALL_TAIL | CALL_MUST_TAIL, [IR_NO_TAIL] = CALL_NO_TAIL};
  Writer *writer = body->writer;
  const IrCall *call = inst->call;
  const IrType *type = call->signature.type;
  uint64_t flags = inst->op == IR_CALL ? bitcode_encode_flags(IR_CALL, inst->type, inst->flags) : 0;
  write_bundles(body, inst);
  write_word(writer, write_attributes_number(writer, &call->signature, call->argument_count));
  write_word(writer, inst->op == IR_INVOKE ? call->signature.convention | INVOKE_HAS_TYPE
                                           : call->signature.convention << 1 | CALL_HAS_TYPE | tails[call->tail] |
                                                 (flags ? CALL_HAS_FLOAT_FLAGS : 0));
  if (flags) write_word(writer, flags);
  for (uint32_t i = 0; inst->op != IR_CALL && i < block->successor_count; i++) {
    write_word(writer, block->successors[i]);
    if (!i && inst->op == IR_CALLBR) write_word(writer, block->successor_count - 1);
  }
  write_type(writer, type);
  const IrInst *callee = ir_inst(body->function, inst->operands[0]);
  if (callee->op == IR_INLINE_ASM)
    write_relative(body, write_assembly_number(writer, callee->assembly, type));
  else
    write_operand(body, inst->operands[0], true);
  for (uint32_t i = 0; i < call->argument_count; i++) write_operand(body, ir_arguments(inst)[i], i >= type->count);
}

static void write_mask(BodyWriter *body, const IrInst *shuffle) {
  Writer *writer = body->writer;
  Arena *arena = writer->arena;
  const IrType *lane = ir_integer_type(writer->module, arena->trap, 32);
  const IrConstant **lanes = ARENA_ARRAY(arena, const IrConstant *, shuffle->type->count);
  for (uint32_t i = 0; i < shuffle->type->count; i++)
    lanes[i] = shuffle->lanes[i] < 0 ? ir_constant_poison(arena, lane)
                                     : ir_constant_bits(arena, lane, (uint32_t)shuffle->lanes[i]);
  IrConstant mask = {.kind = IR_CONSTANT_AGGREGATE, .elements = lanes};
  mask.type = ir_vector_type(writer->module, arena->trap, lane, shuffle->type->count);
  write_relative(body, write_constant_number(writer, &mask));
}

/* What no letter stands for. */
static void write_rest(BodyWriter *body, const IrInst *inst, const IrBlock *block) {
  Writer *writer = body->writer;
  switch (inst->op) {
  case IR_SHUFFLEVECTOR: write_mask(body, inst); break;
  case IR_BR:
    if (inst->operand_count) write_operand(body, inst->operands[0], false);
    break;
  case IR_PHI:
    for (uint32_t i = 0; i < inst->operand_count; i++) {
      write_word(writer, bits_encode_signed((uint64_t)body->next_number - write_value_number(body, inst->operands[i])));
      write_word(writer, inst->incoming[i]);
    }
    write_letter(body, inst, block, 'f');
    break;
  case IR_SWITCH:
    for (uint32_t i = 0; i < inst->operand_count; i++) {
      if (i) write_word(writer, write_value_number(body, inst->operands[i]));
      write_word(writer, block->successors[i]);
    }
    break;
  case IR_ALLOCA:
    write_word(writer, write_value_number(body, inst->operands[0]));
    write_word(writer, (alignment_of(inst) & ALLOCA_LOW_ALIGNMENT) | alignment_of(inst) >> 5 << 8 | ALLOCA_HAS_TYPE |
                           (inst->flags & IR_HOLDS_ERROR ? ALLOCA_SWIFTERROR : 0));
    write_word(writer, inst->type->address_space);
    break;
  case IR_LANDINGPAD:
    write_word(writer, (inst->flags & IR_CLEANUP) != 0);
    write_word(writer, inst->operand_count);
    for (uint32_t i = 0; i < inst->operand_count; i++) {
      write_word(writer, ir_type_of(body->function, inst->operands[i])->kind == IR_TYPE_ARRAY);
      write_operand(body, inst->operands[i], true);
    }
    break;
  case IR_CATCHSWITCH:
    write_word(writer, block->successor_count - inst->detail);
    write_letter(body, inst, block, 's');
    break;
  case IR_CATCHPAD:
  case IR_CLEANUPPAD:
    write_word(writer, inst->operand_count - 1);
    for (uint32_t i = 1; i < inst->operand_count; i++) write_operand(body, inst->operands[i], true);
    break;
  default:
    if (ir_is_call(inst->op)) write_call(body, inst, block);
  }
}

void write_instruction(BodyWriter *body, const IrInst *inst, const IrBlock *block) {
  Form form = ir_is_binary(inst->op) ? binary : ir_is_cast(inst->op) ? cast : forms[inst->op];
  if (!form.code || (ir_is_call(inst->op) && inst->call->safepoint))
    trap_bug(body->writer->arena->trap, "this '%s' has no form in bitcode", ir_op_name(inst->op));
  if (inst->op == IR_LOAD && inst->ordering) form.code = CODE_ATOMIC_LOAD;
  if (inst->op == IR_STORE && inst->ordering) form.code = CODE_ATOMIC_STORE;
  uint32_t start = write_begin(body->writer, form.code);
  for (const char *letter = form.letters; *letter; letter++) write_letter(body, inst, block, *letter);
  write_rest(body, inst, block);
  write_end(body->writer, start);
}
