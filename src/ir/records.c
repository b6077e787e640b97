#include "ir/records.h"

#include "support/pairs.h"

enum {
  MOST_TENANTS = 4,   /* The variables that are told of each store to an alloca. */
  MOST_BYPASSED = 64, /* Instructions: a longer block is copied, with its records, if it is passed at all. */
  DISPLACED_PER_VALUE = 8,
  MOST_EXITS = 8, /* The places that are told what a dead region assigned. */
};

/* ---- Lists ---- */

static uint32_t *item_at(Arena *arena, IndexVec *vec, uint32_t index) {
  if (UNLIKELY(index >= vec->count)) {
    uint32_t more = index + 1 - vec->count;
    VEC_RESERVE(arena, vec, more);
    memset(vec->items + vec->count, 0, (vec->capacity - vec->count) * sizeof *vec->items);
    vec->count = vec->capacity;
  }
  return &vec->items[index];
}

static uint32_t item_or_zero(const IndexVec *vec, uint32_t index) { return index < vec->count ? vec->items[index] : 0; }

static uint32_t take(IndexVec *vec, uint32_t index) {
  uint32_t list = item_or_zero(vec, index);
  if (list) vec->items[index] = 0;
  return list;
}

static DebugRecord *record_at(const DebugBody *debug, uint32_t number) { return &debug->records.items[number - 1]; }

/* The record after `number`, or the first if that is 0; 0 after the last. */
static uint32_t next_in(const DebugBody *debug, uint32_t list, uint32_t number) {
  return number == list ? 0 : record_at(debug, number ? number : list)->next;
}

#define FOR_EACH_RECORD(number, debug, list)                                                                           \
  for (uint32_t number##_list = (list), number = 0; (number = next_in(debug, number##_list, number));)

static uint32_t join(DebugBody *debug, uint32_t first, uint32_t second) {
  if (!first || !second) return first | second;
  uint32_t head = record_at(debug, first)->next;
  record_at(debug, first)->next = record_at(debug, second)->next;
  record_at(debug, second)->next = head;
  return second;
}

static void put_first(const IrFunction *function, IndexVec *vec, uint32_t index, uint32_t list) {
  if (!list) return;
  uint32_t *own = item_at(function->arena, vec, index);
  *own = join(function->debug, list, *own);
}

static void put_last(const IrFunction *function, IndexVec *vec, uint32_t index, uint32_t list) {
  if (!list) return;
  uint32_t *own = item_at(function->arena, vec, index);
  *own = join(function->debug, *own, list);
}

/* Returns a list of one. */
static uint32_t add_record(const IrFunction *function, DebugRecord record) {
  record.next = function->debug->records.count + 1;
  VEC_PUSH(function->arena, &function->debug->records, record);
  return record.next;
}

static uint32_t add_record_of(const IrFunction *function, DebugRecord record, IrValue value) {
  record.first_operand = function->debug->operands.count;
  record.operand_count = 1;
  VEC_PUSH(function->arena, &function->debug->operands, (DebugOperand){.value = value});
  return add_record(function, record);
}

void records_append(IrFunction *function, IrBlockId block, DebugRecord record) {
  put_last(function, &function->debug->lists->of_blocks, block, add_record(function, record));
}

void records_leave_behind(IrFunction *function, IrValue value) {
  RecordLists *lists = function->debug->lists;
  const IrInst *inst = ir_inst(function, value);
  uint32_t list = take(&lists->of_values, value);
  put_first(function, inst->next ? &lists->of_values : &lists->of_blocks, inst->next ? inst->next : inst->block, list);
}

void records_hand_over(IrFunction *function, IrValue from, IrValue to) {
  IndexVec *lists = &function->debug->lists->of_values;
  put_first(function, lists, to, take(lists, from));
}

void records_wait(IrFunction *function, IrValue value) {
  RecordLists *lists = function->debug->lists;
  put_first(function, &lists->of_blocks, ir_inst(function, value)->block, take(&lists->of_values, value));
}

void records_end_wait(IrFunction *function, IrValue appended) {
  RecordLists *lists = function->debug->lists;
  put_first(function, &lists->of_values, appended, take(&lists->of_blocks, ir_inst(function, appended)->block));
}

/* A declaration of an alloca or an argument holds wherever it stands, and one of what is gone says nothing. */
static bool is_assignment(const IrFunction *function, const DebugRecord *record) {
  if (!record->is_declaration) return true;
  IrOp home = ir_inst(function, function->debug->operands.items[record->first_operand].value)->op;
  return home != IR_ALLOCA && home != IR_ARGUMENT && home != IR_NOP;
}

void ir_copy_records(IrFunction *function, IrBlockId original, const IrValue *copies, uint32_t count) {
  if (!ir_has_open_records(function)) return;
  DebugBody *debug = function->debug;
  IR_FOR_EACH_INST (value, function, original)
    FOR_EACH_RECORD (number, debug, item_or_zero(&debug->lists->of_values, value)) {
      DebugRecord copy = *record_at(debug, number);
      if (!is_assignment(function, &copy)) continue;
      for (uint32_t i = 0; i < copy.operand_count; i++) {
        DebugOperand operand = debug->operands.items[copy.first_operand + i];
        if (operand.value < count && copies[operand.value]) operand.value = copies[operand.value];
        VEC_PUSH(function->arena, &debug->operands, operand);
      }
      copy.first_operand = debug->operands.count - copy.operand_count;
      put_last(function, &debug->lists->of_values, copies[value], add_record(function, copy));
    }
}

/* ---- Losses ---- */

static MetadataId instance_of(const DebugBody *debug, const DebugRecord *record) {
  return debug->locations.items[record->location - 1].inlined_at;
}

/* Returns a list of the assignments among some records, as they stand once other paths have joined theirs. */
static uint32_t displace(const IrFunction *function, uint32_t list) {
  DebugBody *debug = function->debug;
  uint32_t copies = 0;
  FOR_EACH_RECORD (number, debug, list) {
    DebugRecord record = *record_at(debug, number);
    if (!is_assignment(function, &record)) continue;
    record.is_displaced = true;
    copies = join(debug, copies, add_record(function, record));
    debug->lists->displaced_count++;
  }
  return copies;
}

static bool can_displace(const IrFunction *function) {
  return function->debug->lists->displaced_count <= DISPLACED_PER_VALUE * (uint64_t)function->insts.count;
}

static void put_at_start(const IrFunction *function, IrBlockId block, uint32_t list) {
  RecordLists *lists = function->debug->lists;
  IrValue first = ir_block(function, block)->first;
  put_first(function, first ? &lists->of_values : &lists->of_blocks, first ? first : block, list);
}

void records_bypass(IrFunction *function, IrBlockId passed, IrBlockId target) {
  DebugBody *debug = function->debug;
  RecordLists *lists = debug->lists;
  const IrBlock *next = ir_block(function, target);
  bool is_on_the_way = next->successor_count == 1 && next->successors[0] == passed && next->first == next->last;
  if (passed == target || is_on_the_way) return;
  uint32_t steps = 0, copies = 0;
  IR_FOR_EACH_INST (value, function, passed) {
    if (++steps > MOST_BYPASSED) break;
    if (can_displace(function))
      copies = join(debug, copies, displace(function, item_or_zero(&lists->of_values, value)));
    else
      lists->lost = join(debug, lists->lost, take(&lists->of_values, value));
  }
  put_at_start(function, target, copies);
}

/* Blocks that cannot be reached, and that edges join. */
typedef struct Region {
  IrBlockId parent; /* As in a union-find forest. */
  bool is_bypassed;
  uint32_t records;
  IndexVec exits;
} Region;

static Region *region_of(Region *regions, IrBlockId block) {
  while (regions[block].parent != block) block = regions[block].parent = regions[regions[block].parent].parent;
  return &regions[block];
}

static void add_exits(Region *region, const IrBlock *block, const bool *is_reached, Arena *scratch) {
  for (uint32_t i = 0; i < block->successor_count && region->exits.count <= MOST_EXITS; i++) {
    bool is_new = is_reached[block->successors[i]];
    VEC_FOR_EACH (exit, &region->exits) is_new &= *exit != block->successors[i];
    if (is_new) VEC_PUSH(scratch, &region->exits, block->successors[i]);
  }
}

static Region *find_regions(const IrFunction *function, const bool *is_reached, const bool *is_bypassed,
                            Arena *scratch) {
  uint32_t count = function->blocks.count;
  Region *regions = ARENA_ARRAY(scratch, Region, count);
  for (IrBlockId id = 0; id < count; id++) regions[id] = (Region){.parent = id};
  for (IrBlockId id = 0; id < count; id++)
    for (uint32_t i = 0; !is_reached[id] && i < ir_block(function, id)->successor_count; i++) {
      IrBlockId next = ir_block(function, id)->successors[i];
      if (!is_reached[next]) region_of(regions, next)->parent = region_of(regions, id)->parent;
    }
  RecordLists *lists = function->debug->lists;
  for (IrBlockId id = 0; id < count; id++) {
    if (is_reached[id]) continue;
    Region *region = region_of(regions, id);
    IR_FOR_EACH_INST (value, function, id)
      region->records = join(function->debug, region->records, take(&lists->of_values, value));
    region->records = join(function->debug, region->records, take(&lists->of_blocks, id));
    region->is_bypassed |= !is_bypassed || is_bypassed[id];
    add_exits(region, ir_block(function, id), is_reached, scratch);
  }
  return regions;
}

void records_lose_unreachable(IrFunction *function, const bool *is_reached, const bool *is_bypassed, Arena *scratch) {
  DebugBody *debug = function->debug;
  if (!debug->records.count) return;
  const Region *regions = find_regions(function, is_reached, is_bypassed, scratch);
  for (const Region *region = regions; region < regions + function->blocks.count; region++) {
    bool is_told = region->exits.count <= MOST_EXITS && can_displace(function);
    if (region->is_bypassed && is_told)
      VEC_FOR_EACH (exit, &region->exits) put_at_start(function, *exit, displace(function, region->records));
    else if (region->is_bypassed && region->exits.count)
      debug->lists->lost = join(debug, debug->lists->lost, displace(function, region->records));
    FOR_EACH_RECORD (number, debug, region->records) {
      DebugRecord record = *record_at(debug, number);
      record_at(debug, number)->variable = 0;
      if (!is_assignment(function, &record))
        put_last(function, &debug->lists->of_values, ir_block(function, 0)->first, add_record(function, record));
    }
  }
}

/* ---- Memory ---- */

static void add_tenant(const IrFunction *function, IrValue alloca, uint32_t number) {
  uint32_t *first = item_at(function->arena, &function->debug->lists->tenants, alloca);
  record_at(function->debug, number)->next_tenant = *first;
  *first = number;
}

#define FOR_EACH_TENANT(number, debug, alloca)                                                                         \
  for (uint32_t number = item_or_zero(&(debug)->lists->tenants, alloca), number##_left = MOST_TENANTS;                 \
       number && number##_left--; number = record_at(debug, number)->next_tenant)

void ir_find_tenants(IrFunction *function) {
  if (LIKELY(!function->debug) || !function->debug->records.count) return;
  ir_open_records(function);
  DebugBody *debug = function->debug;
  debug->lists->tenants.count = 0;
  for (uint32_t number = debug->records.count; number; number--) {
    const DebugRecord *record = record_at(debug, number);
    if (record->next && record->variable && record->operand_count == 1 && !is_assignment(function, record))
      add_tenant(function, debug->operands.items[record->first_operand].value, number);
  }
}

void ir_note_store(IrFunction *function, IrValue alloca, IrValue value, IrValue before) {
  if (!ir_has_open_records(function)) return;
  FOR_EACH_TENANT (number, function->debug, alloca) {
    DebugRecord record = *record_at(function->debug, number);
    record.is_declaration = false;
    record.is_store = true;
    put_last(function, &function->debug->lists->of_values, before, add_record_of(function, record, value));
  }
}

void ir_note_piece(IrFunction *function, IrValue piece, IrValue whole, uint64_t offset) {
  if (!ir_has_open_records(function)) return;
  DebugBody *debug = function->debug;
  uint64_t size = ir_store_size(ir_inst(function, piece)->element_type);
  FOR_EACH_TENANT (number, debug, whole) {
    DebugRecord record = *record_at(debug, number);
    if (!size || record.piece.first_bit / 8 + offset + size > INT32_MAX / 16) continue;
    record.piece = (Fragment){record.piece.first_bit + 8 * (uint32_t)offset, 8 * (uint32_t)size};
    if (piece == whole) {
      record_at(debug, number)->piece = record.piece;
      continue;
    }
    uint32_t added = add_record_of(function, record, piece);
    put_last(function, &debug->lists->of_values, piece, added);
    add_tenant(function, piece, added);
  }
}

void ir_forget_tenants(IrFunction *function, IrValue home) {
  if (!ir_has_open_records(function)) return;
  DebugBody *debug = function->debug;
  for (uint32_t number = take(&debug->lists->tenants, home); number; number = record_at(debug, number)->next_tenant)
    debug->operands.items[record_at(debug, number)->first_operand].value = 0;
}

/* ---- Opening and closing ---- */

/* The first instruction from `value` on that is still there, or 0. `heirs` remembers the answers, plus 1. */
static IrValue find_heir(const IrFunction *function, IndexVec *heirs, IrValue value, Arena *arena) {
  IrValue end = value;
  while (end && ir_inst(function, end)->block == IR_NO_BLOCK && !item_or_zero(heirs, end))
    end = ir_inst(function, end)->next;
  IrValue heir = item_or_zero(heirs, end) ? heirs->items[end] - 1 : end;
  for (; value != end; value = ir_inst(function, value)->next) *item_at(arena, heirs, value) = heir + 1;
  return heir;
}

void ir_open_records(const IrFunction *function) {
  DebugBody *debug = function->debug;
  if (!debug || debug->lists) return;
  RecordLists *lists = debug->lists = ARENA_NEW(function->arena, RecordLists);
  IndexVec heirs = {0};
  for (uint32_t number = 1; number <= debug->records.count; number++) {
    DebugRecord *record = record_at(debug, number);
    bool says_something = record->variable && record->location && record->kind != DEBUG_LABEL &&
                          (record->operand_count || !record->is_declaration);
    record->next = says_something ? number : 0;
    IrValue heir = find_heir(function, &heirs, record->before, function->arena);
    if (heir)
      put_last(function, &lists->of_values, heir, record->next);
    else
      lists->lost = join(debug, lists->lost, record->next);
  }
}

typedef struct Closer {
  const IrFunction *function;
  Arena *scratch;
  PairMap lost; /* Its keys. */
  VEC(DebugRecord) records;
  VEC(DebugOperand) operands;
} Closer;

static bool is_gone(const IrFunction *function, IrValue value) {
  const IrInst *inst = ir_inst(function, value);
  return inst->op == IR_NOP || (inst->block == IR_NO_BLOCK && !ir_op_has(inst->op, IR_OP_LEAF));
}

static void keep_records(Closer *closer, uint32_t list, IrValue before) {
  const IrFunction *function = closer->function;
  const DebugBody *debug = function->debug;
  FOR_EACH_RECORD (number, debug, list) {
    DebugRecord record = *record_at(debug, number);
    const DebugOperand *operands = record.operand_count ? &debug->operands.items[record.first_operand] : NULL;
    if (record.is_declaration && operands && !operands->is_number && is_gone(function, operands->value)) continue;
    if (closer->lost.entries && is_assignment(function, &record) &&
        pair_map_probe(&closer->lost, record.variable, instance_of(debug, &record))->first)
      continue;
    record.before = before;
    record.first_operand = closer->operands.count;
    for (uint32_t i = 0; i < record.operand_count; i++) {
      DebugOperand operand = operands[i];
      if (is_gone(function, operand.value)) operand.value = 0;
      VEC_PUSH(closer->scratch, &closer->operands, operand);
    }
    VEC_PUSH(closer->scratch, &closer->records, record);
  }
}

/* The value of this map for some bits of a variable. Bits that share one only seem to have more values than they do. */
static uint32_t *enter_bits(PairMap *map, const DebugBody *debug, const DebugRecord *record, Arena *arena) {
  return pair_map_enter(map, arena, record->variable,
                        instance_of(debug, record) + record->piece.first_bit * 0x9e3779b1U);
}

static bool say_the_same(const Closer *closer, const DebugRecord *a, const DebugRecord *b) {
  if (a->expression != b->expression || a->operand_count != 1 || b->operand_count != 1 ||
      a->is_declaration != b->is_declaration)
    return false;
  const DebugOperand *x = &closer->operands.items[a->first_operand], *y = &closer->operands.items[b->first_operand];
  return x->value == y->value && x->is_number == y->is_number && x->number == y->number;
}

/* On the other paths to a displaced record, a variable that has no other value has none at all. */
static void settle_displaced(Closer *closer) {
  enum { SEVERAL = TABLE_ABSENT - 1 };
  const DebugBody *debug = closer->function->debug;
  PairMap values = {0};
  for (uint32_t i = 0; i < closer->records.count; i++) {
    uint32_t *known = enter_bits(&values, debug, &closer->records.items[i], closer->scratch);
    if (*known == TABLE_ABSENT)
      *known = i;
    else if (*known != SEVERAL && !say_the_same(closer, &closer->records.items[*known], &closer->records.items[i]))
      *known = SEVERAL;
  }
  VEC_FOR_EACH (record, &closer->records) {
    if (record->is_displaced && *enter_bits(&values, debug, record, closer->scratch) == SEVERAL) {
      record->is_store |= record->is_declaration && record->piece.bits;
      record->is_declaration = false;
      for (uint32_t i = 0; i < record->operand_count; i++)
        closer->operands.items[record->first_operand + i] = (DebugOperand){0};
    }
    record->is_displaced = false;
  }
}

/* A pass may have unlinked an instruction by hand. */
static void adopt_orphans(const IrFunction *function, Arena *scratch) {
  RecordLists *lists = function->debug->lists;
  IndexVec heirs = {0};
  for (IrValue value = MIN(lists->of_values.count, function->insts.count); value--;) {
    if (!lists->of_values.items[value] || ir_inst(function, value)->block != IR_NO_BLOCK) continue;
    IrValue heir = find_heir(function, &heirs, value, scratch);
    uint32_t list = take(&lists->of_values, value);
    if (heir)
      put_first(function, &lists->of_values, heir, list);
    else
      lists->lost = join(function->debug, lists->lost, list);
  }
}

void ir_close_records(const IrFunction *function, Arena *scratch) {
  if (!ir_has_open_records(function)) return;
  DebugBody *debug = function->debug;
  const RecordLists *lists = debug->lists;
  Closer closer = {.function = function, .scratch = scratch};
  adopt_orphans(function, scratch);
  FOR_EACH_RECORD (number, debug, lists->lost) {
    const DebugRecord *record = record_at(debug, number);
    pair_map_enter(&closer.lost, scratch, record->variable, instance_of(debug, record));
  }
  VEC_START(scratch, &closer.records, debug->records.count);
  VEC_START(scratch, &closer.operands, debug->operands.count);
  for (IrBlockId id = 0; id < function->blocks.count && debug->records.count; id++) {
    IR_FOR_EACH_INST (value, function, id)
      if (item_or_zero(&lists->of_values, value)) keep_records(&closer, lists->of_values.items[value], value);
    keep_records(&closer, item_or_zero(&lists->of_blocks, id), ir_block(function, id)->last);
  }
  if (lists->displaced_count) settle_displaced(&closer);
  debug->records.count = debug->operands.count = 0;
  VEC_FOR_EACH (record, &closer.records) VEC_PUSH(function->arena, &debug->records, *record);
  VEC_FOR_EACH (operand, &closer.operands) VEC_PUSH(function->arena, &debug->operands, *operand);
  debug->lists = NULL;
}
