#include "opt/loop/memory.h"

enum { MOST_COMPARED = 48 };

void memory_begin(LoopMemory *memory, Nest *nest, const Loop *loop) {
  memory->nest = nest;
  memory->loop = loop;
  memory->is_listed = false;
}

static void list_accesses(LoopMemory *memory) {
  if (memory->is_listed) return;
  const IrFunction *function = memory->nest->function;
  memory->is_listed = true;
  memory->writers.count = memory->readers.count = 0;
  VEC_FOR_EACH (block, &memory->loop->blocks)
    IR_FOR_EACH_INST (value, function, *block) {
      uint32_t effects = ir_effects(ir_inst(function, value)) & (IR_READS | IR_WRITES | IR_COLLECTS);
      IndexVec *list = effects == IR_READS ? &memory->readers : &memory->writers;
      if (effects) VEC_PUSH(memory->nest->scratch, list, value);
    }
}

void memory_forget(LoopMemory *memory, IrValue address) {
  for (unsigned writes = 0; memory->is_listed && writes < 2; writes++) {
    IndexVec *list = writes ? &memory->writers : &memory->readers;
    uint32_t kept = 0;
    VEC_FOR_EACH (value, list) {
      const IrInst *inst = ir_inst(memory->nest->function, *value);
      if (!inst->operand_count || inst->operands[0] != address) list->items[kept++] = *value;
    }
    list->count = kept;
  }
}

static bool is_among(const IndexVec *values, IrValue value) {
  for (uint32_t i = 0; values && i < values->count; i++)
    if (values->items[i] == value) return true;
  return false;
}

static bool any_accesses(Nest *nest, const IndexVec *insts, const Location *location, uint32_t effect,
                         const IndexVec *ignored) {
  if (insts->count > MOST_COMPARED) return true;
  VEC_FOR_EACH (value, insts)
    if (!is_among(ignored, *value) &&
        alias_may_access(&nest->aliases, ir_inst(nest->function, *value), location, effect))
      return true;
  return false;
}

bool memory_is_accessed(LoopMemory *memory, const Location *location, uint32_t effect, const IndexVec *ignored) {
  Nest *nest = memory->nest;
  if (effect == IR_WRITES && alias_is_constant(&nest->aliases, location)) return false;
  if (opt_awaits_polls(nest->optimizer) && alias_poll_may_access(&nest->aliases, location, effect)) return true;
  list_accesses(memory);
  return any_accesses(nest, &memory->writers, location, effect, ignored) ||
         (effect == IR_READS && any_accesses(nest, &memory->readers, location, effect, ignored));
}

bool memory_is_untouched(LoopMemory *memory) {
  list_accesses(memory);
  return !memory->writers.count && !opt_awaits_polls(memory->nest->optimizer);
}

/* What is there may not be a reference at all, and the collector would follow it. */
bool memory_can_speculate(Nest *nest, const Location *location) {
  return !location->type->has_references && alias_is_dereferenceable(&nest->aliases, location);
}
