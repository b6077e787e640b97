/* The maps of implicit null checks: LLVM's, which says where each goes on, and belay's, which also has its roots.
 *
 * A fault is no safepoint, and nothing before this has prepared for one. But a null path mostly goes straight to a call
 * that throws or deoptimizes, and then collecting at the fault is as good as collecting in that call. So the roots are
 * those of the call and its arguments, each traced back through the moves before it to where it is at the fault. */
#include "emit/locations.h"
#include "emit/null_checks.h"
#include "map/formats.h"

#define MAP_FAULT_SYMBOL "__LLVM_FaultMaps"

/* Each fault lists its roots afresh, so this keeps the cost linear. */
enum { MOST_FAULT_ROOTS = 256 };

typedef VEC(RootChange) RootChanges;

/* ---- The null path ---- */

/* What a place holds at the call was at `origin` at the fault. That has no kind if the path has made it. */
typedef struct Move {
  MapLocation place, origin;
} Move;

typedef struct Trace {
  const MirFunction *function;
  Arena *arena;
  VEC(Move) moves;
  const MirInst *call; /* NULL if the path does not lead straight to a statepoint. */
} Trace;

static MapLocation origin_of(const Trace *trace, MapLocation place) {
  for (uint32_t i = trace->moves.count; i--;) {
    if (!map_same_location(&trace->moves.items[i].place, &place)) continue;
    MapLocation origin = trace->moves.items[i].origin;
    origin.size = place.size;
    return origin;
  }
  return place;
}

static MapLocation locate_operand(const Trace *trace, const MirOperand *operand) {
  const VregInfo *info = mir_vreg(trace->function, operand->vreg);
  MirPlace place = operand->reg == NO_REGISTER ? mir_slot_place(info->slot) : operand->reg;
  return locate_place(trace->function, place, type_size((MachineType)info->type));
}

static void follow_move(Trace *trace, const MirInst *inst) {
  MapLocation first = locate_place(trace->function, inst->operands[0].reg, 0);
  MapLocation other =
      locate_place(trace->function, inst->operand_count > 1 ? inst->operands[1].reg : mir_slot_place(inst->index), 0);
  Move inward = {first, origin_of(trace, other)}, outward = {other, origin_of(trace, first)};
  bool stores = inst->opcode == MIR_SPILL || inst->opcode == MIR_STORE_SLOT;
  if (!stores) VEC_PUSH(trace->arena, &trace->moves, inward);
  if (stores || inst->opcode == MIR_SWAP) VEC_PUSH(trace->arena, &trace->moves, outward);
}

/* Returns false if it could depend on where an object is. It may make a constant, or store an argument. */
static bool follow_other(Trace *trace, const MirInst *inst) {
  if (mir_has_call(inst)) return false;
  for (uint32_t i = 0; i < inst->operand_count; i++) {
    const MirOperand *operand = &inst->operands[i];
    bool is_reference = mir_vreg(trace->function, operand->vreg)->flags & VREG_REFERENCE;
    if (!mir_is_def(operand) && (is_reference || inst->symbol != MIR_SLOT)) return false;
    if (!mir_is_def(operand)) continue;
    if (is_reference && inst->opcode != MIR_CONSTANT) return false;
    VEC_PUSH(trace->arena, &trace->moves, (Move){.place = locate_operand(trace, operand)});
  }
  return true;
}

static Trace trace_null_path(const MirFunction *function, MirBlockId start, Arena *arena) {
  Trace trace = {.function = function, .arena = arena};
  for (NullPath path = {.block = mir_block(function, start)}; null_path_advance(function, &path);) {
    const MirInst *inst = path.inst;
    if (mir_is_statepoint(inst)) trace.call = inst;
    if (mir_is_move(inst) || inst->opcode == MIR_STORE_SLOT || inst->opcode == MIR_LOAD_SLOT)
      follow_move(&trace, inst);
    else if (!mir_emits_nothing(inst) && !follow_other(&trace, inst))
      break;
  }
  return trace;
}

/* ---- Roots ---- */

/* The roots of the statepoint that has been reached, in the order of the code. */
typedef struct RootSet {
  LocationNumbers numbers;
  IndexVec positions; /* In `pairs`, by number. */
  RootChanges pairs;
} RootSet;

static void apply_change(RootSet *set, const RootChange *change, Arena *arena) {
  uint32_t number = map_number_location(&set->numbers, &change->derived, arena);
  if (number == set->positions.count) VEC_PUSH(arena, &set->positions, 0);
  if (change->is_added) {
    set->positions.items[number] = set->pairs.count;
    VEC_PUSH(arena, &set->pairs, *change);
  } else {
    RootChange last = VEC_POP(&set->pairs);
    set->pairs.items[set->positions.items[number]] = last;
    set->positions.items[map_find_location(&set->numbers, &last.derived)] = set->positions.items[number];
  }
}

static void add_traced(const Trace *trace, RootChanges *roots, MapLocation base, MapLocation derived) {
  RootChange root = {true, origin_of(trace, base), origin_of(trace, derived)};
  if (!root.base.kind || !root.derived.kind) return;
  VEC_FOR_EACH (known, roots)
    if (map_same_location(&known->derived, &root.derived)) return;
  VEC_PUSH(trace->arena, roots, root);
}

/* Returns false if they cannot be told. */
static bool trace_roots(const Trace *trace, const RootChanges *pairs, bool in_frame, RootChanges *roots) {
  if (pairs->count > MOST_FAULT_ROOTS) return false;
  VEC_FOR_EACH (pair, pairs) add_traced(trace, roots, pair->base, pair->derived);
  for (uint32_t i = 0; i < trace->call->operand_count; i++) {
    const MirOperand *operand = &trace->call->operands[i];
    unsigned flags = mir_vreg(trace->function, operand->vreg)->flags;
    if (operand->role != MIR_USE || !(flags & VREG_REFERENCE) || flags & VREG_CONSTANT) continue;
    if (flags & VREG_DERIVED) return false;
    add_traced(trace, roots, locate_operand(trace, operand), locate_operand(trace, operand));
  }
  VEC_FOR_EACH (root, roots)
    if (!in_frame && root->derived.kind != LOCATION_REGISTER) return false;
  return in_frame || !trace->call->call->site->allocas.count;
}

/* ---- Records ---- */

typedef struct Description {
  Trace trace;
  const CodeRecord *statepoint; /* NULL if its roots cannot be told. */
  RootChanges roots;
  uint32_t next; /* The fault before it that leads to the same call, or TABLE_ABSENT. */
} Description;

static Description *describe_faults(const MachineCode *code, Arena *arena) {
  Description *all = ARENA_ZEROED(arena, Description, code->faults.count);
  Table latest = {0}; /* By call. */
  for (uint32_t i = 0; i < code->faults.count; i++) {
    all[i].trace = trace_null_path(code->function, code->faults.items[i].null_path, arena);
    uint32_t *entry = table_enter(&latest, arena, (String){(const char *)&all[i].trace.call, sizeof(MirInst *)});
    all[i].next = *entry;
    *entry = i;
  }
  RootSet set = {0};
  VEC_FOR_EACH (record, &code->records) {
    if (record->site->kind != SITE_STATEPOINT) continue;
    for (uint32_t i = 0; i < record->change_count; i++) apply_change(&set, &record->changes[i], arena);
    for (uint32_t i = table_find(&latest, (String){(const char *)&record->inst, sizeof(MirInst *)}); i != TABLE_ABSENT;
         i = all[i].next) {
      bool are_known = trace_roots(&all[i].trace, &set.pairs, code->faults.items[i].in_frame, &all[i].roots);
      all[i].statepoint = are_known ? record : NULL;
      if (!are_known) all[i].roots.count = 0;
    }
  }
  return all;
}

/* As a statepoint's, with the changes from the roots of the fault before. */
static CodeRecord make_record(const CodeFault *fault, const Description *description, RootChanges before,
                              Arena *arena) {
  RootChanges changes = {0};
  VEC_FOR_EACH (root, &before) VEC_PUSH(arena, &changes, (RootChange){false, root->base, root->derived});
  VEC_FOR_EACH (root, &description->roots) VEC_PUSH(arena, &changes, *root);

  const CodeRecord *statepoint = description->statepoint;
  Site *site = ARENA_NEW(arena, Site);
  *site = (Site){.kind = SITE_STATEPOINT, .id = statepoint ? statepoint->site->id : COMPACT_DEFAULT_ID};
  if (statepoint) site->allocas = statepoint->site->allocas;
  MapLocation distance = {.kind = LOCATION_CONSTANT, .value = (int64_t)fault->destination - fault->offset};
  VEC_PUSH(arena, &site->values, (Recorded){.kind = RECORDED_CONSTANT, .value = distance.value});
  return (CodeRecord){.frame = !statepoint       ? RECORD_NO_ROOTS_KNOWN
                               : fault->in_frame ? RECORD_IN_FRAME
                                                 : RECORD_OUTSIDE_FRAME,
                      .site = site,
                      .offset = fault->offset + 1,
                      .values = arena_copy(arena, &distance, sizeof distance),
                      .allocas = statepoint ? statepoint->allocas : NULL,
                      .changes = changes.items,
                      .change_count = changes.count};
}

const FunctionFaults *map_encode_faults(const MachineCode *code, Arena *keep, Arena *scratch) {
  const Description *descriptions = describe_faults(code, scratch);
  LlvmFault *faults = ARENA_ARRAY(keep, LlvmFault, code->faults.count);
  MachineCode view = *code;
  view.records.count = view.records.capacity = 0;
  view.records.items = NULL;
  for (uint32_t i = 0; i < code->faults.count; i++) {
    const CodeFault *fault = &code->faults.items[i];
    faults[i] = (LlvmFault){fault->kind, fault->offset, fault->destination};
    VEC_PUSH(scratch, &view.records,
             make_record(fault, &descriptions[i], i ? descriptions[i - 1].roots : (RootChanges){0}, scratch));
  }
  FunctionFaults encoded = {map_encode_compact(&view, keep, scratch), faults, code->faults.count};
  return arena_copy(keep, &encoded, sizeof encoded);
}

/* ---- LLVM's section ---- */

static SectionId fault_section(Object *object, GroupId group) {
  uint32_t flags = SECTION_LOADED | SECTION_WRITABLE | SECTION_RETAINED;
  return object_section(object, (SectionKey){.name = STRING(MAP_FAULT_SECTION), .flags = flags, .group = group});
}

/* Of those functions that are in the group. Apple's linker wants addresses aligned, so there the last of an odd number
 * of faults is repeated. */
static void write_llvm_table(Object *object, GroupId group, const PlacedFaults *functions, uint32_t count) {
  SectionId section = fault_section(object, group);
  LlvmFaultHeader *header = ARENA_NEW(object->arena, LlvmFaultHeader);
  header->version = LLVM_FAULT_VERSION;
  bool is_aligned = object->target->format->has_subsections;
  object_append(object, section, header, sizeof *header, is_aligned ? sizeof(uint64_t) : _Alignof(LlvmFault));
  for (const PlacedFaults *placed = functions; placed < functions + count; placed++) {
    if (placed->function->group != group) continue;
    LlvmFaultFunction *head = ARENA_NEW(object->arena, LlvmFaultFunction);
    head->fault_count = placed->faults->count;
    uint64_t field = object_append(object, section, head, sizeof *head, 1);
    object_relocate(object, section, field, object_pointer_relocation(object), placed->function->start, 0);
    object_append(object, section, placed->faults->faults, (uint64_t)head->fault_count * sizeof(LlvmFault), 1);
    if (is_aligned && head->fault_count % 2)
      object_append(object, section, &placed->faults->faults[head->fault_count++ - 1], sizeof(LlvmFault), 1);
    header->function_count++;
  }
}

/* As in the stack maps, a function that the linker may discard has a table of its own. */
void map_write_llvm_faults(Object *object, const PlacedFaults *functions, uint32_t count) {
  if (!count) return;
  object_define_local(object, object_assembler_symbol(object, STRING(MAP_FAULT_SYMBOL)), fault_section(object, 0), 0);
  write_llvm_table(object, 0, functions, count);
  for (const PlacedFaults *placed = functions; placed < functions + count; placed++)
    if (placed->function->group) write_llvm_table(object, placed->function->group, placed, 1);
}
