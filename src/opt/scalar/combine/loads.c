/* Forwarding to loads. Each block has a list of its accesses, and a load searches those backwards, on every path, for
 * one that has or gives its value. If all paths have one, phis join them. Failing that, a load at a join may have its
 * value on all edges but one, and moves to that edge.
 *
 * A search never passes the definition of its address, so the address is one and the same all the way. */
#include "opt/scalar/combine/load_lists.h"
#include "opt/scalar/split_access.h"

enum {
  SEARCH_BUDGET = 384, /* In eighths of a question about aliases. */
  QUESTION_COST = 8,
  MOST_SOURCES = 32,
  MOST_FAILURES = 2, /* For want of budget, before a loop is taken to be too large to search. */
  MOST_EDGES = 8,    /* Into a block whose load may move. */
  MOST_SPLIT_PARTS = 8,
  USUAL_ACCESSES = 8, /* In a block. */
};

/* ---- Searching ---- */

typedef struct Search {
  Combiner *c;
  IrValue load; /* Or the store that would be needless if its value were there already. */
  Location location;
  IrBlockId limit; /* Where its address is defined. */
  bool is_constant, takes_itself;
  int budget;
  uint32_t source_count;
  IrBlockId sources[MOST_SOURCES];
} Search;

static bool can_reinterpret(const IrType *from, const IrType *to) {
  if (from == to) return true;
  if (from->has_references || to->has_references || ir_is_aggregate(from) || ir_is_aggregate(to)) return false;
  bool has_pointer_lanes = (from->kind == IR_TYPE_VECTOR && from->element->kind == IR_TYPE_POINTER) ||
                           (to->kind == IR_TYPE_VECTOR && to->element->kind == IR_TYPE_POINTER);
  return !has_pointer_lanes && from->bits % 8 == 0 && to->bits % 8 == 0 && (from->bits <= 64 || from->bits == to->bits);
}

static bool is_source(Search *s, const Access *access) {
  Combiner *c = s->c;
  const IrInst *inst = inst_of(c, access->inst);
  const IrType *type = s->location.type;
  if (inst_of(c, s->load)->ordering != IR_NOT_ATOMIC && inst->ordering == IR_NOT_ATOMIC) return false;
  if (inst->op == IR_STORE && !alias_may_forward(&c->aliases, &s->location, resolved(c, inst->operands[1])))
    return false;
  if (inst->op != IR_CALL) return can_reinterpret(access->location.type, type);
  IrValue from = resolved(c, ir_arguments(inst)[1]);
  uint64_t byte;
  if (!ir_intrinsic_has(inst->call->intrinsic, IR_READS))
    return match_word(c, from, &byte) &&
           (!byte || (type->bits && type->bits <= 64 && type->kind != IR_TYPE_VECTOR && !type->has_references));
  /* A load moves to the source of a copy, and may then move again. Round a loop, that need never end. */
  bool is_earlier = inst->block == c->block ? !c->is_listed_ahead : c->flow.rank[inst->block] < c->flow.rank[c->block];
  return is_earlier && s->load == c->at && inst_of(c, s->load)->op == IR_LOAD &&
         (is_constant(c, from) || inst_of(c, s->location.object)->op == IR_ALLOCA);
}

/* The search for what never changes has passed whatever gave it its value. */
static bool is_zeroed_by(const Search *s, const IrInst *allocation) {
  const Location *location = &s->location;
  int64_t header_size = allocation->call->promises.role == IR_ROLE_GC_ALLOCATOR ? (int64_t)sizeof(uint64_t) : 0;
  return allocation->call->promises.marks & IR_RETURNS_ZEROED && !s->is_constant && !location->stride &&
         location->displacement >= header_size;
}

static bool is_header_of(const Search *s, const IrInst *allocation) {
  const Location *location = &s->location;
  if (!ir_is_gc_allocation(allocation) || location->stride || location->displacement) return false;
  const IrType *header = type_of(s->c, ir_arguments(allocation)[1]);
  return inst_of(s->c, s->load)->op == IR_LOAD && location->type->bits <= header->bits &&
         can_reinterpret(header, location->type);
}

typedef enum Outcome { PASSED, FOUND, FAILED } Outcome;

static Outcome examine(Search *s, const Access *access) {
  Combiner *c = s->c;
  const IrInst *inst = inst_of(c, access->inst);
  s->budget--;
  if (inst->op == IR_NOP) return PASSED;
  if (access->location.size) {
    bool is_load = inst->op == IR_LOAD;
    if (is_load && (access->inst == s->load ? !s->takes_itself : !c->blocks[inst->block].is_visited)) return PASSED;
    if (alias_covers(&access->location, &s->location) && is_source(s, access)) return FOUND;
    if (is_load || s->is_constant) return PASSED;
    s->budget -= QUESTION_COST;
    return alias_may_overlap(&c->aliases, &access->location, &s->location) ? FAILED : PASSED;
  }
  if (access->inst == s->location.object)
    return inst->op == IR_CALL && (is_zeroed_by(s, inst) || is_header_of(s, inst)) ? FOUND : FAILED;
  s->budget -= QUESTION_COST;
  return !s->is_constant && alias_may_access(&c->aliases, inst, &s->location, IR_WRITES) ? FAILED : PASSED;
}

static Outcome search_list(Search *s, IrBlockId block, uint32_t *source) {
  const BlockNote *note = &s->c->blocks[block];
  for (uint32_t i = note->accesses.count; i--;) {
    Outcome outcome = s->budget < 0 ? FAILED : examine(s, &note->accesses.items[i]);
    if (outcome == FOUND) *source = i + 1;
    if (outcome != PASSED) return outcome;
  }
  return block == s->limit || !block ? FAILED : PASSED;
}

/* An edge that is not known to be dead. */
static bool may_enter(const Combiner *c, IrBlockId block, uint32_t column) {
  return !c->blocks[block].is_visited || is_live_column(c, block, column);
}

static bool may_meet_poll(Search *s, IrBlockId block) {
  return opt_awaits_polls(s->c->optimizer) && s->c->blocks[block].is_header && !s->is_constant &&
         alias_poll_may_access(&s->c->aliases, &s->location, IR_WRITES);
}

static bool search_predecessors(Search *s, IrBlockId block);

/* From the end of a block. The one at hand is listed only as far as the load, so the rest is listed for the occasion.
 */
static bool search_block(Search *s, IrBlockId block) {
  Combiner *c = s->c;
  BlockNote *note = &c->blocks[block];
  if (note->search == c->search) return true;
  note->search = c->search;
  note->source = note->value = 0;
  bool is_partial = block == c->block;
  if (!note->is_listed || (is_partial && !c->is_listed_ahead)) {
    if (!is_partial) VEC_START(c->scratch, &note->accesses, USUAL_ACCESSES);
    for (IrValue value = is_partial ? c->at : ir_block(c->function, block)->first; value;
         value = inst_of(c, value)->next) {
      if (is_partial && --s->budget < 0) return false;
      loads_list_access(c, value);
    }
    note->is_listed = true;
    c->is_listed_ahead |= is_partial;
  }
  Outcome outcome = search_list(s, block, &note->source);
  if (outcome == PASSED) return search_predecessors(s, block);
  if (outcome == FAILED || s->source_count == MOST_SOURCES) return false;
  s->sources[s->source_count++] = block;
  return true;
}

static bool search_predecessors(Search *s, IrBlockId block) {
  const IrJunction *junction = ir_junction(&s->c->edges, block);
  if ((s->budget -= 2 * (int)MIN(junction->column_count, SEARCH_BUDGET)) < 0) return false;
  BlockNote *note = &s->c->blocks[block];
  if ((note->failure_count >= MOST_FAILURES && !s->is_constant) || may_meet_poll(s, block)) return false;
  for (uint32_t column = 0; column < junction->column_count; column++) {
    if (!may_enter(s->c, block, column) || search_block(s, junction->sources[column])) continue;
    if (note->is_header && s->budget < 0) note->failure_count++;
    return false;
  }
  return true;
}

static void begin_searches(Search *s, Combiner *c, IrValue load, int budget) {
  s->c = c;
  s->load = load;
  s->budget = budget;
  s->takes_itself = false;
}

static void start_search(Search *s, const Location *location) {
  Combiner *c = s->c;
  c->search++;
  s->location = *location;
  s->limit = inst_of(c, location->base)->block;
  s->source_count = 0;
  s->is_constant = alias_is_constant(&c->aliases, location);
}

/* ---- Taking what was found ---- */

/* Many a header is the address of a class, and what is read through that can be folded in its turn. */
static IrValue header_as(Combiner *c, IrValue allocation, const IrType *type) {
  IrValue header = resolved(c, ir_arguments(inst_of(c, allocation))[1]);
  const IrConstant *constant = ir_as_constant(c->function, header);
  if (constant && constant->kind == IR_CONSTANT_EXPRESSION && constant->op == IR_PTRTOINT &&
      constant->operands[0]->type == type)
    return ir_add_constant(c->function, constant->operands[0]);
  return opt_reinterpret(c->function, allocation, header, type);
}

/* What is inserted comes just after the source, unless there is an anchor. A copy is always read before it is made. */
static IrValue value_from(Search *s, const Access *access, IrValue anchor) {
  Combiner *c = s->c;
  IrFunction *function = c->function;
  IrInst source = *inst_of(c, access->inst);
  const IrType *type = s->location.type;
  uint64_t offset = (uint64_t)(s->location.offset - access->location.offset), byte = 0;
  if (!access->location.size && is_header_of(s, &source)) return header_as(c, access->inst, type);
  if (!access->location.size) return ir_zero(function, type);
  if (source.op == IR_CALL) {
    IrValue from = resolved(c, ir_arguments(&source)[1]);
    if (!ir_intrinsic_has(source.call->intrinsic, IR_READS))
      return match_word(c, from, &byte) && byte ? ir_integer(function, type, byte * 0x0101010101010101U)
                                                : ir_zero(function, type);
    c->work |= OPT_VALUES;
    return ir_insert_load(function, access->inst, type,
                          ir_insert_constant_offset(function, access->inst, from, (int64_t)offset),
                          lowest_bit(offset | BIT(ir_argument_alignment(&source, 1))));
  }
  IrValue value = source.op == IR_LOAD ? access->inst : resolved(c, source.operands[1]);
  if (source.op == IR_LOAD && !ir_attachment(&source, IR_MD_NOUNDEF) &&
      (ir_attachment(&source, IR_MD_RANGE) || ir_attachment(&source, IR_MD_NONNULL) ||
       ir_attachment(&source, IR_MD_ALIGN)))
    inst_of(c, value)->attachments =
        ir_common_attachments(function->arena, source.attachments, ir_attachments(inst_of(c, s->load)));
  if (access->location.type == type) return value;
  if (!anchor) anchor = source.next;
  if (offset) {
    const IrType *bits = ir_bits_type(function, access->location.type->bits);
    value = opt_reinterpret(function, anchor, value, bits);
    value = IR_INSERT(function, anchor, IR_LSHR, bits, value, ir_integer(function, bits, 8 * offset));
  }
  return opt_reinterpret(function, anchor, value, type);
}

static const Access *source_in(const Combiner *c, IrBlockId block) {
  return &c->blocks[block].accesses.items[c->blocks[block].source - 1];
}

static IrValue make_phi(Search *s, IrBlockId block) {
  s->c->work |= OPT_VALUES;
  return ir_edges_add_phi(&s->c->edges, block, s->location.type);
}

static IrValue value_at_end(Search *s, IrBlockId block);

/* Every cycle has a block with several edges, and a phi is made there before they are followed. */
static IrValue value_at_start(Search *s, IrBlockId block, IrValue *memo) {
  Combiner *c = s->c;
  const IrJunction *junction = ir_junction(&c->edges, block);
  if (junction->column_count == 1) return *memo = value_at_end(s, junction->sources[0]);
  IrValue phi = *memo = make_phi(s, block);
  for (uint32_t column = 0; column < junction->column_count; column++) {
    IrValue value = may_enter(c, block, column) ? value_at_end(s, junction->sources[column]) : phi;
    inst_of(c, phi)->operands[column] = value;
  }
  return phi;
}

static IrValue value_at_end(Search *s, IrBlockId block) {
  BlockNote *note = &s->c->blocks[block];
  if (note->value) return note->value;
  if (note->source) return note->value = value_from(s, source_in(s->c, block), 0);
  return value_at_start(s, block, &note->value);
}

/* After a search that started at the end of a block. */
static IrValue found_at_end(Search *s, IrBlockId block) {
  return s->source_count == 1 ? value_from(s, source_in(s->c, s->sources[0]), 0) : value_at_end(s, block);
}

/* ---- Loads that move to an edge ---- */

/* The location as it is at the end of one of the block's predecessors. */
static Location translate(const Search *s, Location location, uint32_t column, IrValue *pointer) {
  Combiner *c = s->c;
  const IrInst *base = inst_of(c, location.base);
  if (base->block != c->block) return location;
  *pointer = resolved(c, base->operands[column]);
  Location moved = alias_locate(&c->aliases, *pointer, location.size);
  moved.offset += location.offset;
  moved.displacement += location.offset;
  moved.type = location.type;
  moved.attachments = location.attachments;
  moved.is_past_scopes = location.is_past_scopes;
  return moved;
}

static IrValue load_on_edge(Combiner *c, IrValue load, IrBlockId from, IrValue pointer, int64_t offset) {
  IrValue end = ir_block(c->function, from)->last;
  IrValue address = ir_insert_constant_offset(c->function, end, pointer, offset),
          copy = ir_add_copy(c->function, inst_of(c, load));
  inst_of(c, copy)->operands[0] = address;
  /* It now runs on the way to other blocks too, where what it claimed need not hold. */
  if (!ir_is_jump(inst_of(c, end))) {
    Location location = alias_locate_access(&c->aliases, inst_of(c, copy));
    alias_limit_claims(&c->aliases, inst_of(c, copy), &location);
  }
  ir_link_before(c->function, end, copy);
  return copy;
}

static IrValue load_on_edges(Search *s, Location location) {
  Combiner *c = s->c;
  const IrJunction *junction = ir_junction(&c->edges, c->block);
  const IrInst *base = inst_of(c, location.base);
  bool is_translated = base->block == c->block;
  if (junction->column_count < 2 || junction->column_count > MOST_EDGES || c->may_have_stopped ||
      (is_translated && base->op != IR_PHI) || may_meet_poll(s, c->block))
    return 0;
  IrValue pointers[MOST_EDGES], values[MOST_EDGES] = {0};
  uint32_t missing_count = 0, found_count = 0;
  s->takes_itself = true;
  for (uint32_t column = 0; column < junction->column_count; column++) {
    IrBlockId from = junction->sources[column];
    if (!is_live_column(c, c->block, column)) continue;
    if (column && from == junction->sources[column - 1]) return 0;
    pointers[column] = location.base ? location.base : inst_of(c, s->load)->operands[0];
    Location translated = translate(s, location, column, &pointers[column]);
    start_search(s, &translated);
    if (search_block(s, from) && s->source_count) {
      values[column] = found_at_end(s, from);
      found_count++;
      continue;
    }
    /* An alloca that is read through a phi can be promoted once it is not. */
    bool frees_alloca = is_translated && inst_of(c, s->location.object)->op == IR_ALLOCA &&
                        alias_is_dereferenceable(&c->aliases, &s->location);
    const IrInst *end = ir_terminator(c->function, from);
    if (!c->blocks[from].is_visited || from == c->block || !ir_only_branches(end)) return 0;
    if (frees_alloca && !inst_of(c, s->load)->attachments)
      found_count++;
    else if (!ir_is_jump(end) || (!frees_alloca && missing_count++) ||
             (!location.base && !is_constant(c, pointers[column])))
      return 0;
    else
      found_count += frees_alloca;
  }
  if (!found_count || (missing_count && c->optimizer->size_goal)) return 0;
  IrValue phi = make_phi(s, c->block);
  for (uint32_t column = 0; column < junction->column_count; column++) {
    if (!values[column])
      values[column] = is_live_column(c, c->block, column)
                           ? load_on_edge(c, s->load, junction->sources[column], pointers[column],
                                          location.base ? location.offset : 0)
                           : phi;
    inst_of(c, phi)->operands[column] = values[column];
  }
  return phi;
}

/* ---- Loads and stores ---- */

static IrValue forward(Combiner *c, IrValue load, const Location *location) {
  BlockNote *note = &c->blocks[c->block];
  const IrInst *base = inst_of(c, location->base);
  bool is_likely = was_touched(c, location, note->barrier);
  bool may_move =
      ir_junction(&c->edges, c->block)->column_count > 1 && !c->may_have_stopped &&
      (base->block == c->block ? base->op == IR_PHI : note->is_header || was_touched(c, location, note->least_barrier));
  if (!is_likely && !may_move) return 0;

  Search s;
  begin_searches(&s, c, load, SEARCH_BUDGET);
  start_search(&s, location);
  s.limit = may_move && s.limit == c->block ? IR_NO_BLOCK : s.limit;
  uint32_t source = 0, listed_count = note->accesses.count;
  Outcome outcome = search_list(&s, c->block, &source);
  if (outcome != PASSED) return source ? value_from(&s, &note->accesses.items[source - 1], load) : 0;

  IrValue value = 0;
  alias_leave_block(&c->aliases, &s.location);
  if (is_likely && base->block != c->block && search_predecessors(&s, c->block) && s.source_count)
    value =
        s.source_count == 1 ? value_from(&s, source_in(c, s.sources[0]), load) : value_at_start(&s, c->block, &value);
  s.budget = SEARCH_BUDGET;
  if (!value && may_move && (c->is_listed_ahead || note->accesses.count == listed_count))
    value = load_on_edges(&s, s.location);
  note->accesses.count = listed_count;
  c->is_listed_ahead = false;
  return value;
}

/* As it is by the comparison in std::min, with nothing since that could have freed it. */
static bool was_just_read(const Combiner *c, IrValue pointer, const Location *wanted) {
  enum { MOST_SEARCHED = 12 };
  IrValue at = inst_of(c, c->at)->previous;
  for (unsigned steps = 0; at && !wanted->offset && wanted->size && steps < MOST_SEARCHED; steps++) {
    const IrInst *inst = inst_of(c, at);
    if (inst->op == IR_LOAD ? !ir_is_plain_access(inst) : !ir_is_pure(c->function, inst)) break;
    if (inst->op == IR_LOAD && inst->operands[0] == pointer && inst->type == wanted->type) return true;
    at = inst->previous;
  }
  return false;
}

/* Through a few selects, as std::clamp has. */
static bool can_read_at(Combiner *c, IrValue pointer, const Location *wanted, unsigned levels) {
  const IrInst *inst = inst_of(c, pointer);
  if (inst->op == IR_SELECT)
    return levels && can_read_at(c, inst->operands[1], wanted, levels - 1) &&
           can_read_at(c, inst->operands[2], wanted, levels - 1);
  Location location = alias_locate(&c->aliases, pointer, wanted->size);
  location.displacement += wanted->offset;
  return alias_is_dereferenceable(&c->aliases, &location) || was_just_read(c, pointer, wanted);
}

/* A choice between two addresses that can both be read becomes one between values. */
static IrValue load_both(Combiner *c, IrInst load, Location location) {
  IrInst select = *inst_of(c, location.base);
  IrValue values[2];
  if (!can_read_at(c, location.base, &location, 3)) return 0;
  for (uint32_t i = 0; i < 2; i++)
    values[i] =
        ir_insert_load(c->function, c->at, load.type,
                       ir_insert_constant_offset(c->function, c->at, select.operands[1 + i], location.offset), 0);
  return EMIT(c, IR_SELECT, load.type, select.operands[0], values[0], values[1]);
}

static bool is_worth_splitting(const IrInst *access, const IrType *type) {
  return ir_is_aggregate(type) && type->part_count <= MOST_SPLIT_PARTS && type->size && ir_is_plain_access(access) &&
         opt_can_expand(type, 0, type->size);
}

IrValue combine_load(Combiner *c, IrValue value) {
  const IrInst *load = inst_of(c, value);
  if (!is_unordered(load) || !ir_store_size(load->type)) return 0;
  if (is_worth_splitting(load, load->type)) {
    IrValue copy = ir_add_copy(c->function, load);
    ir_link_before(c->function, value, copy);
    return opt_expand_access(c->function, copy);
  }
  const Location *location = locate(c, value);
  IrValue forwarded = forward(c, value, location);
  if (forwarded || inst_of(c, location->base)->op != IR_SELECT || !ir_is_plain_access(inst_of(c, value)) ||
      location->type->has_references)
    return forwarded;
  return load_both(c, *inst_of(c, value), *location);
}

/* A store is needless if what it stores was read from that place, or is the zero that it started with. */
static bool is_there_already(Combiner *c, IrValue store) {
  const IrInst *inst = inst_of(c, store);
  IrValue value = inst->operands[1];
  const IrConstant *constant = ir_as_constant(c->function, value);
  if (!constant && (inst_of(c, value)->op != IR_LOAD || inst_of(c, value)->operands[0] != inst->operands[0]))
    return false;
  const Location *location = locate(c, store);
  if (!location->size || !was_touched(c, location, c->blocks[c->block].barrier)) return false;
  Search s;
  begin_searches(&s, c, store, SEARCH_BUDGET / 2);
  start_search(&s, location);
  uint32_t source = 0;
  IrBlockId block = c->block;
  Outcome outcome;
  while ((outcome = search_list(&s, block, &source)) == PASSED && ir_junction(&c->edges, block)->column_count == 1 &&
         --s.budget > 0)
    if (!c->blocks[block = ir_junction(&c->edges, block)->sources[0]].is_listed) return false;
  if (outcome != FOUND) return false;
  const Access *access = &c->blocks[block].accesses.items[source - 1];
  const IrInst *found = inst_of(c, access->inst);
  if (found->op == IR_CALL)
    return constant && ir_constant_is_zero(constant) &&
           (!access->location.size || is_word(c, ir_arguments(found)[1], 0));
  /* A store may change the type of what is there, and no bits. */
  if (ir_attachment(found, IR_MD_TBAA) && ir_attachment(found, IR_MD_TBAA) != ir_attachment(inst, IR_MD_TBAA))
    return false;
  return access->location.type == location->type && (found->op == IR_LOAD ? access->inst : found->operands[1]) == value;
}

IrValue combine_store(Combiner *c, IrValue value) {
  const IrInst *store = inst_of(c, value);
  const IrType *type = type_of(c, store->operands[1]);
  if (!ir_is_plain_access(store)) return 0;
  if (is_worth_splitting(store, type)) {
    opt_expand_access(c->function, value);
    return value;
  }
  bool is_needless = is_undefined(c, store->operands[1]) ? !type->has_references : is_there_already(c, value);
  return is_needless ? values_remove(c, value) : 0;
}
