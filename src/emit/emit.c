#include "emit/emit.h"

#include "emit/emitter.h"
#include "emit/names.h"
#include "emit/tail_merge.h"
#include "ir/funclets.h"

void emit_relocation(Emitter *emitter, int skip, unsigned type, MirSymbolKind symbol, uint32_t index, int64_t addend) {
  CodeRelocation relocation = {
      emit_offset(emitter) + (uint32_t)skip, (uint16_t)type, (uint8_t)symbol, index, 0, addend};
  VEC_PUSH(emitter->state->arena, &emitter->state->code->relocations, relocation);
}

void emit_block_relocation(Emitter *emitter, int skip, unsigned type, uint32_t index, uint32_t address_id,
                           int64_t addend) {
  emit_relocation(emitter, skip, type, MIR_BLOCK_ADDRESS, index, addend);
  VEC_LAST(&emitter->state->code->relocations).address_id = address_id;
}

uint32_t emit_runtime_symbol(Emitter *emitter, const char *name) {
  Dag *dag = emitter->function->dag;
  const IrGlobal *global = ir_runtime_symbol(dag->source->module, dag->arena->trap, IR_GLOBAL_FUNCTION, name);
  VEC_PUSH(dag->arena, &dag->globals, global);
  return dag->globals.count - 1;
}

void emit_unwind_rule(Emitter *emitter, UnwindRuleKind kind, Register reg, int64_t value) {
  const MirTarget *target = emitter->function->target;
  const Dag *dag = emitter->function->dag;
  if (!target->has_dwarf_unwind && !target->unwinds_by_prologue && !dag->source->debug &&
      !dag->options->writes_address_map)
    return;
  EmitterState *state = emitter->state;
  uint16_t dwarf = target->registers[reg].dwarf;
  VEC_PUSH(state->arena, &state->code->unwind_rules, (UnwindRule){emit_offset(emitter), kind, dwarf, value});
  switch (kind) {
  case UNWIND_TOP:
    state->unwind.top_register = reg;
    state->unwind.top_offset = value;
    if (emitter->listing) buffer_printf(emitter->listing, "\t.cfi_def_cfa %u, %lld\n", dwarf, (long long)value);
    break;
  case UNWIND_SAVED:
    state->unwind.saved |= BIT(reg);
    state->saved_at[reg] = (int32_t)value;
    if (emitter->listing) buffer_printf(emitter->listing, "\t.cfi_offset %u, %lld\n", dwarf, (long long)value);
    break;
  case UNWIND_RESTORED:
    state->unwind.saved &= ~BIT(reg);
    if (emitter->listing) buffer_printf(emitter->listing, "\t.cfi_restore %u\n", dwarf);
    break;
  case UNWIND_SIGNING:
    state->unwind.is_signed ^= true;
    if (emitter->listing) buffer_print(emitter->listing, "\t.cfi_negate_ra_state\n");
    break;
  case UNWIND_VERBATIM: break;
  }
}

/* Rules follow the order of the code, not of execution, so a block may have to restate them. */
static void restate_unwind_rules(Emitter *emitter, const UnwindState *wanted) {
  const EmitterState *state = emitter->state;
  if (state->unwind.top_register != wanted->top_register || state->unwind.top_offset != wanted->top_offset)
    emit_unwind_rule(emitter, UNWIND_TOP, wanted->top_register, wanted->top_offset);
  if (state->unwind.is_signed != wanted->is_signed) emit_unwind_rule(emitter, UNWIND_SIGNING, 0, 0);
  FOR_EACH_BIT (reg, state->unwind.saved ^ wanted->saved)
    emit_unwind_rule(emitter, wanted->saved & BIT(reg) ? UNWIND_SAVED : UNWIND_RESTORED, (Register)reg,
                     state->saved_at[reg]);
}

static inline void note_line(Emitter *emitter, const MirInst *inst) {
  const MirFunction *function = emitter->function;
  if (LIKELY(!emitter->state->has_lines)) return;
  MirBlockId block = (MirBlockId)(emitter->block - function->blocks.items);
  VEC_PUSH(emitter->state->arena, &emitter->state->code->lines, (CodeLine){emit_offset(emitter), block, inst});
}

/* The listing needs none of these, since the text has the directives. */
static void take_written_rule(Emitter *emitter, const IrFrameRule *written) {
  enum { DEFINE_TOP_OFFSET = 0x0e };
  EmitterState *state = emitter->state;
  int64_t *top = &state->unwind.top_offset;
  UnwindRule rule = {emit_offset(emitter) + written->offset, UNWIND_VERBATIM, written->reg, written->value};
  if (written->kind == IR_FRAME_SAVED || written->kind == IR_FRAME_SAVED_FROM_BASE) {
    rule.kind = UNWIND_SAVED;
    if (written->kind == IR_FRAME_SAVED_FROM_BASE) rule.value -= *top;
  } else if (written->kind != IR_FRAME_VERBATIM) {
    *top = written->value + (written->kind == IR_FRAME_MOVE_TOP ? *top : 0);
    Buffer bytes = {.arena = state->arena};
    buffer_put8(&bytes, DEFINE_TOP_OFFSET);
    buffer_put_uleb(&bytes, (uint32_t)*top);
    rule.reg = (uint16_t)bytes.size;
    memcpy(&rule.value, bytes.bytes, bytes.size);
  }
  VEC_PUSH(state->arena, &state->code->unwind_rules, rule);
  state->code->has_written_rules = true;
}

static void emit_assembly(Emitter *emitter, const IrInlineAsm *assembly) {
  if (!assembly->text.length) return;
  if (assembly->alignment > 1) emit_alignment(emitter, assembly->alignment);
  if (!assembly->is_built_in) emit_relocation(emitter, 0, 0, MIR_ASSEMBLY, assembly->number, 0);
  for (uint32_t i = 0; i < assembly->frame_rule_count; i++) take_written_rule(emitter, &assembly->frame_rules[i]);
  buffer_put_string(emitter->bytes, assembly->code);
  if (emitter->listing) buffer_put_string(emitter->listing, assembly->text);
}

/* The second return may be an indirect jump. */
static bool returns_twice(const MirFunction *function, const MirInst *call) {
  const IrInst *origin = ir_inst(function->dag->source, call->origin);
  return ir_is_call(origin->op) && ir_call_has(function->dag->source, origin, IR_RETURNS_TWICE);
}

/* An unwinder that finds a return address at an epilogue, or at a jump to one, calls no personality routine. A load
 * before a tail call may become part of it. */
static bool may_precede_epilogue(const Emitter *emitter, const MirInst *call) {
  enum { MOST_STEPS = 8 };
  const MirBlock *block = emitter->block;
  const MirInst *inst = call;
  if (call->call->is_reentry) return false;
  for (unsigned steps = 0; steps < MOST_STEPS; steps++) {
    if (!inst->next) block = mir_block(emitter->function, block->successors.items[0]);
    inst = inst->next ? inst->next : block->first;
    if (mir_emits_nothing(inst) || inst->opcode == MIR_JUMP) continue;
    if (inst->opcode == MIR_BRANCH) return true; /* Both its ways may be the same. */
    return inst->opcode == MIR_RETURN || block->last->opcode == MIR_TAIL_CALL;
  }
  return true;
}

/* An __except that started at a call's return address would seem to be within the call's __try. */
static bool may_precede_except(const Emitter *emitter, const MirInst *call) {
  return call->call->scope && !call->call->is_reentry && emitter->function->dag->source->handlers->is_structured;
}

static void emit_call(Emitter *emitter, const MirInst *inst) {
  const MirFunction *function = emitter->function;
  emit_end_shadow(emitter);
  CodeCall range = {.start = emit_offset(emitter), .scope = inst->call->scope};
  if (inst->call->site)
    emit_site(emitter, inst);
  else if (inst->call->assembly)
    emit_assembly(emitter, inst->call->assembly);
  else
    emitter->target->emit(emitter, inst);
  range.end = emit_offset(emitter);
  if (!inst->next) {
    range.landing = emitter->block->successors.items[1]; /* A label, until relaxation. */
    range.pad = mir_block(function, range.landing)->pad;
  }
  if (function->dag->source->global->personality && (inst->call->can_unwind || range.landing)) {
    VEC_PUSH(emitter->state->arena, &emitter->state->code->calls, range);
    if (function->target->unwinds_by_prologue &&
        (may_precede_epilogue(emitter, inst) || may_precede_except(emitter, inst)))
      emitter->target->emit_padding(emitter, emitter->target->instruction_granule);
  }
  if (emitter->state->is_marked && returns_twice(function, inst)) emitter->target->emit_marker(emitter, false);
  if (inst->call->popped_bytes) emitter->target->emit_stack_adjustment(emitter, (int32_t)inst->call->popped_bytes);
}

static const NullChecks *null_checks_of(const Emitter *emitter) {
  static const NullChecks none;
  const NullChecks *all = emitter->state->null_checks;
  return all ? &all[emitter->block - emitter->function->blocks.items] : &none;
}

static void note_fault(Emitter *emitter, CodeFault fault) {
  fault.offset = emit_offset(emitter);
  VEC_PUSH(emitter->state->arena, &emitter->state->code->faults, fault);
}

static void emit_body(Emitter *emitter, const MirBlock *block) {
  const EmitTarget *target = emitter->target;
  emitter->block = block;
  if (emitter->state->roots) roots_enter_block(emitter->state->roots, block);
  const NullChecks *checks = null_checks_of(emitter);
  bool takes_notes = emitter->state->null_checks || emitter->state->has_lines;
  for (const MirInst *inst = block->first, *last = block->last; inst != last; inst = inst->next) {
    if (mir_emits_nothing(inst)) continue;
    if (UNLIKELY(takes_notes)) {
      if (inst == checks->compare) continue;
      if ((emitter->may_fault = inst == checks->access)) note_fault(emitter, checks->fault);
      note_line(emitter, inst);
    }
    if (inst->opcode == MIR_CALL)
      emit_call(emitter, inst);
    else
      inst = target->emit(emitter, inst);
  }
  emitter->may_fault = false;
  emit_end_shadow(emitter);
}

static MirBlockId successor(const Emitter *emitter, uint32_t index) {
  return emitter->state->layout.destination[emitter->block->successors.items[index]];
}

Label emit_landing_label(const Emitter *emitter) { return successor(emitter, 1); }

static void emit_goto(Emitter *emitter, MirBlockId to, MirBlockId next) {
  if (to != next) emit_jump(emitter, emitter->target->unconditional_form, to);
}

static void emit_predicated(Emitter *emitter) {
  const MirBlock *block = emitter->block;
  emitter->predicate = block->last;
  for (unsigned way = 0; way < 2; way++) {
    const Predicated *predicated = &emitter->state->predicated[block->successors.items[way]];
    emitter->is_predicate_negated = way;
    for (const MirInst *inst = predicated->first; inst != predicated->end; inst = inst->next)
      if (!mir_emits_nothing(inst)) inst = emitter->target->emit(emitter, inst);
  }
  emitter->predicate = NULL;
}

static void emit_two_ways(Emitter *emitter, MirBlockId next) {
  const MirBlock *block = emitter->block;
  if (null_checks_of(emitter)->omits_branch) {
    emit_goto(emitter, null_checks_of(emitter)->onward, next);
    return;
  }
  if (emitter->state->predicated) emit_predicated(emitter);
  MirBlockId taken = successor(emitter, 0), other = successor(emitter, 1);
  bool negated = (taken == next) | ((other != next) & (block->chances[1] > block->chances[0]));
  if (taken != other) emitter->target->emit_branch(emitter, block->last, negated, negated ? other : taken);
  emit_goto(emitter, negated ? taken : other, next);
}

static bool follows_call(const MirFunction *function, const MirBlock *block) {
  const MirInst *before = block->last->previous;
  if (!before && block->predecessors.count == 1 && !(block->flags & BLOCK_LANDING))
    before = mir_block(function, block->predecessors.items[0])->last;
  return before && mir_is_call(before) && !before->call->assembly;
}

/* A return address that a map names must lie inside its function, and no two functions may share an address. */
static void emit_dead_end(Emitter *emitter, MirBlockId next) {
  const MirFunction *function = emitter->function;
  bool is_mapped = next == MIR_NO_BLOCK && emitter->state->code->records.count;
  if (is_mapped || function->target->unwinds_by_prologue || !follows_call(function, emitter->block) ||
      function->dag->options->traps_unreachable)
    emitter->target->emit_trap(emitter);
}

static void emit_terminator(Emitter *emitter, MirBlockId next) {
  const EmitTarget *target = emitter->target;
  const MirBlock *block = emitter->block;
  const MirInst *last = block->last;
  if (emitter->state->has_lines && (last->opcode != MIR_JUMP || successor(emitter, 0) != next))
    note_line(emitter, last);
  switch (last->opcode) {
  case MIR_CALL: emit_call(emitter, last); /* fall through */
  case MIR_JUMP: emit_goto(emitter, successor(emitter, 0), next); break;
  case MIR_BRANCH: emit_two_ways(emitter, next); break;
  case MIR_UNREACHABLE: emit_dead_end(emitter, next); break;
  case MIR_RETURN:
  case MIR_TAIL_CALL:
    if (block->in_frame) target->emit_epilogue(emitter, last);
    /* fall through */
  default: target->emit(emitter, last); break;
  }
}

static void list_addresses(Emitter *emitter, IndexVec address_ids) {
  const Dag *dag = emitter->function->dag;
  VEC_FOR_EACH (address_id, &address_ids) {
    print_local_name(emitter->listing, dag->target->mangling, dag->source->global, MIR_BLOCK_ADDRESS, *address_id);
    buffer_print(emitter->listing, ":\n");
  }
}

/* Sorts the address_ids by the block that each leads to. One that is never reached stands for the first. */
static IndexVec *find_addresses(const MirFunction *function, const Layout *layout, Arena *arena) {
  uint32_t count = function->dag->source->global->block_address_count;
  MirBlockId *blocks = ARENA_ARRAY(arena, MirBlockId, count + 1);
  for (uint32_t address_id = 0; address_id <= count; address_id++) blocks[address_id] = layout->order.items[0];
  for (MirBlockId id = 0; id < function->dag->blocks.count; id++)
    blocks[mir_block(function, id)->address_id] = layout->destination[id];
  IndexVec *addresses = ARENA_ZEROED(arena, IndexVec, function->blocks.count);
  for (uint32_t address_id = 1; address_id <= count; address_id++)
    VEC_PUSH(arena, &addresses[blocks[address_id]], address_id);
  return addresses;
}

static void emit_block(Emitter *emitter, MirBlockId id, MirBlockId next) {
  EmitterState *state = emitter->state;
  const MirFunction *function = emitter->function;
  const MirBlock *block = emitter->block = mir_block(function, id);
  restate_unwind_rules(emitter, block->in_frame && !block->opens_frame ? &state->inside_frame : &state->outside_frame);
  if (state->layout.is_aligned[id] && emitter->target->loop_alignment > 1)
    emit_alignment(emitter, emitter->target->loop_alignment);
  emit_label(emitter, id);
  uint32_t start = emit_offset(emitter);
  if (UNLIKELY(state->addresses)) list_addresses(emitter, state->addresses[id]);
  if (state->is_marked && state->is_marked[id]) emitter->target->emit_marker(emitter, false);
  if (block->opens_frame) {
    emitter->target->emit_prologue(emitter);
    state->inside_frame = state->unwind;
    if (!id) state->code->prologue_end = emit_offset(emitter);
  }
  emit_body(emitter, block);
  while (block->last->opcode == MIR_JUMP) {
    MirBlockId to = successor(emitter, 0);
    if (block->in_frame && !mir_block(function, block->successors.items[0])->in_frame)
      emitter->target->emit_epilogue(emitter, block->last);
    if (!layout_wants_copy(function, &state->layout, block, to, next)) break;
    emit_body(emitter, block = mir_block(function, to));
  }
  emit_terminator(emitter, next);
  bool needs_own_address = UNLIKELY(function->dag->compares_block_addresses) && mir_block(function, id)->address_id;
  if (needs_own_address && emit_offset(emitter) == start)
    emitter->target->emit_padding(emitter, emitter->target->instruction_granule);
}

static const bool *find_marked_blocks(const MirFunction *function, const Layout *layout, Arena *arena) {
  bool *is_marked = ARENA_ZEROED(arena, bool, function->blocks.count);
  for (MirBlockId id = 0; id < function->blocks.count; id++) {
    const MirBlock *block = mir_block(function, id);
    if (block->address_id || block->flags & BLOCK_LANDING) is_marked[layout->destination[id]] = true;
    if (!mir_is_target_inst(block->last)) continue;
    VEC_FOR_EACH (successor, &block->successors) is_marked[layout->destination[*successor]] = true;
  }
  return is_marked;
}

/* What comes before the prologue, in the order that tools which patch it expect. */
static void emit_entry(Emitter *emitter) {
  const MirFunction *function = emitter->function;
  const EmitTarget *target = emitter->target;
  const IrGlobal *global = function->dag->source->global;
  EmitterState *state = emitter->state;
  if (global->requests.flags & IR_MARK_TARGETS && target->emit_marker) {
    state->is_marked = find_marked_blocks(function, &state->layout, state->arena);
    if (!ir_has(global->signature.function, IR_NOCF_CHECK)) target->emit_marker(emitter, true);
  }
  state->code->patch_offset = emit_offset(emitter);
  for (unsigned i = 0; i < global->requests.entry_nops; i++) target->emit_padding(emitter, target->instruction_granule);
  if (!(global->requests.flags & IR_CALL_TRACER) || ir_has(global->signature.function, IR_NAKED)) return;
  if (!target->emit_tracer_call) trap_reject(state->arena->trap, NO_POSITION, "this target has no __fentry__");
  target->emit_tracer_call(emitter);
}

static void find_offsets(const MirFunction *function, EmitterState *state) {
  MachineCode *code = state->code;
  uint32_t *offsets = ARENA_ARRAY(state->arena, uint32_t, function->blocks.count);
  for (MirBlockId id = 0; id < function->blocks.count; id++)
    offsets[id] = emit_label_offset(state, state->layout.destination[id]);
  code->block_offsets = offsets;
  VEC_FOR_EACH (call, &code->calls)
    if (call->landing) call->landing = offsets[call->landing];

  VEC_FOR_EACH (fault, &code->faults) fault->destination = offsets[fault->null_path];

  const Dag *dag = function->dag;
  code->address_offsets = ARENA_ZEROED(state->arena, uint32_t, dag->source->global->block_address_count + 1);
  code->table_offsets = ARENA_ZEROED(state->arena, uint32_t *, dag->tables.count);
  if (!dag->tables.count && !dag->source->global->block_address_count) return;
  for (MirBlockId id = 0; id < dag->blocks.count; id++) {
    const MirBlock *block = mir_block(function, id);
    if (block->address_id) code->address_offsets[block->address_id] = offsets[id];
    const DagNode *last = dag_node(dag, dag->blocks.items[id].end - 1);
    if (last->op != DAG_TABLE_JUMP) continue;
    const JumpTable *table = &dag->tables.items[last->b];
    uint32_t *entries = code->table_offsets[last->b] = ARENA_ARRAY(state->arena, uint32_t, table->count);
    for (uint32_t i = 0; i < table->count; i++) entries[i] = offsets[block->successors.items[table->entries[i]]];
  }
}

MachineCode *emit_function(MirFunction *function, const EmitTarget *target, Arena *arena) {
  if (target->finish) target->finish(function);
  const Dag *dag = function->dag;
  MachineCode *code = ARENA_NEW(arena, MachineCode);
  code->function = function;
  code->bytes.arena = code->listing.arena = arena;
  unsigned alignment_log = dag->options->function_alignment_log;
  code->alignment = alignment_log ? MAX(1U << alignment_log, target->instruction_granule) : target->function_alignment;
  buffer_reserve(&code->bytes, 4 * (uint64_t)dag->node_count);

  /* An access that may fault, and where it then leads, must stay as they are. */
  const NullChecks *null_checks = find_null_checks(function, target, arena);
  MergedTails merged = null_checks ? (MergedTails){.view = *function} : tail_merge(function, arena);
  const Predicated *predicated = null_checks ? NULL : if_convert(&merged.view, target, arena);
  function = &merged.view;
  EmitterState state = {.arena = arena,
                        .code = code,
                        .layout = layout_function(function, arena),
                        .predicated = predicated,
                        .null_checks = null_checks,
                        .has_lines = dag->source->debug};
  state.outside_frame = (UnwindState){function->target->stack_pointer, dag->target->return_address_bytes, 0, false};
  state.unwind = state.inside_frame = state.outside_frame;
  if (function->has_statepoints) state.roots = roots_create(function, arena);
  VEC_START(arena, &state.labels, function->blocks.count);
  VEC_START(arena, &state.relaxables, function->blocks.count + 8);
  VEC_START(arena, &code->relocations, dag->globals.count + 8);
  VEC_START(arena, &code->unwind_rules, 48);
  state.labels.count = function->blocks.count;

  Emitter emitter = {.target = target, .function = function, .bytes = &code->bytes, .state = &state};
  if (dag->options->output == OUTPUT_ASSEMBLY) emitter.listing = &code->listing;
  if (emitter.listing && dag->source->global->block_address_count)
    state.addresses = find_addresses(function, &state.layout, arena);
  emit_entry(&emitter);
  const IndexVec *order = &state.layout.order;
  for (uint32_t i = 0; i < order->count; i++)
    emit_block(&emitter, order->items[i], i + 1 < order->count ? order->items[i + 1] : MIR_NO_BLOCK);
  emit_relax(&emitter);
  find_offsets(function, &state);
  VEC_FOR_EACH (line, &code->lines) line->block = tail_merge_original(&merged, line->block);
  tail_merge_undo(&merged);
  return code;
}
