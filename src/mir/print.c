/* Prints MIR, before or after allocation. */
#include "mir/target.h"

const char *mir_opcode_name(const MirFunction *function, unsigned opcode) {
  static const char *const names[] = {
#define X(name, traits) #name,
      MIR_OPCODES(X)
#undef X
  };
  return opcode < COUNT_OF(names) ? names[opcode] : function->target->opcode_name(opcode);
}

static void print_operand(Buffer *out, const MirFunction *function, const MirOperand *operand) {
  const VregInfo *info = mir_vreg(function, operand->vreg);
  if (operand->role == MIR_EARLY_DEF) buffer_print(out, "early ");
  if (operand->role == MIR_LASTING_USE) buffer_print(out, "lasting ");
  char sigil = info->flags & VREG_CONSTANT ? 'k' : info->flags & VREG_REFERENCE ? 'r' : 'v';
  buffer_printf(out, "%c%u", sigil, operand->vreg);
  if (operand->reg < REGISTER_LIMIT)
    buffer_printf(out, ":%s", function->target->registers[operand->reg].name);
  else if (operand->reg == NO_REGISTER && !(info->flags & VREG_CONSTANT) && info->slot)
    buffer_printf(out, ":slot%u", info->slot);
  if (operand->is_last) buffer_print(out, "!");
}

static void print_symbol(Buffer *out, const MirFunction *function, const MirInst *inst) {
  static const char *const prefixes[] = {[MIR_SLOT] = "slot", [MIR_POOL] = "pool", [MIR_TABLE] = "table"};
  if (inst->symbol == MIR_GLOBAL || inst->symbol == MIR_BLOCK_ADDRESS)
    buffer_printf(out, " @%.*s", STRING_ARGS(function->dag->globals.items[inst->index]->name));
  else if (inst->symbol)
    buffer_printf(out, " %s%u", prefixes[inst->symbol], inst->index);
  if (inst->offset) buffer_printf(out, " %+d", inst->offset);
}

static void print_inst(Buffer *out, const MirFunction *function, const MirInst *inst) {
  buffer_print(out, "  ");
  uint32_t defs = 0;
  for (uint32_t i = 0; i < inst->operand_count; i++) {
    if (!mir_is_def(&inst->operands[i])) continue;
    if (defs++) buffer_print(out, ", ");
    print_operand(out, function, &inst->operands[i]);
  }
  if (defs) buffer_print(out, " = ");
  buffer_print(out, mir_opcode_name(function, inst->opcode));
  if (inst->type) buffer_printf(out, ".%s", machine_types[inst->type].name);
  for (uint32_t i = 0, uses = 0; i < inst->operand_count; i++) {
    if (mir_is_def(&inst->operands[i])) continue;
    buffer_print(out, uses++ ? ", " : " ");
    print_operand(out, function, &inst->operands[i]);
  }
  print_symbol(out, function, inst);
  if (mir_site(inst)) buffer_printf(out, " site %llu", (unsigned long long)inst->call->site->id);
  if (!mir_has_call(inst) && inst->immediate) buffer_printf(out, " #%lld", (long long)inst->immediate);
  buffer_print(out, "\n");
}

static void print_blocks(Buffer *out, const char *title, const IndexVec *blocks) {
  if (blocks->count) buffer_print(out, title);
  VEC_FOR_EACH (block, blocks) buffer_printf(out, " b%u", *block);
}

void mir_print(Buffer *out, const MirFunction *function) {
  buffer_printf(out, "function @%.*s\n", STRING_ARGS(function->dag->source->global->name));
  for (MirBlockId id = 0; id < function->blocks.count; id++) {
    const MirBlock *block = mir_block(function, id);
    buffer_printf(out, "b%u: frequency %.3g", id, (double)block->frequency);
    if (block->opens_frame) buffer_print(out, ", opens the frame");
    print_blocks(out, ", from", &block->predecessors);
    print_blocks(out, ", to", &block->successors);
    buffer_print(out, "\n");
    MIR_FOR_EACH_INST (inst, block) print_inst(out, function, inst);
  }
  buffer_print(out, "\n");
}
