/* Gives each name allocas, which promotion then turns into values:
 *
 *   memory    the object's bytes, while it is virtual
 *   flag      whether it is
 *   address   the object in the heap, or null
 *   serial    a number that no other virtual object has had
 *
 * With all in memory, code that runs only on a condition is written in line, and cut out into blocks at the end. */
#include "ir/calls.h"
#include "ir/edges.h"
#include "opt/escape/web.h"

enum { LOG_ALIGNMENT = 4 }; /* Of `memory`: as much as an allocator gives. */

/* Instructions that run only if a flag is as wanted. */
typedef struct Guard {
  IrValue first, last, flag;
  bool wanted, is_cold;
} Guard;

/* The parts of a join, or those of one side of a comparison. */
typedef struct Parts {
  IrValue address, flag, serial, *fields;
} Parts;

typedef struct Virtualizer {
  Escape *escape;
  IrFunction *function;
  Arena *scratch;
  const IrType *truth, *number;
  IrValue counter; /* Of serial numbers. */
  IrValue *starts; /* For each block, a placeholder after its phis; or 0. */
  IndexVec placeholders;
  Parts **parts; /* One for a join, two for a comparison. */
  VEC(Guard) guards;
} Virtualizer;

/* ---- Small steps ---- */

static IrValue load(const Virtualizer *v, IrValue anchor, IrValue variable) {
  const IrType *type = ir_inst(v->function, variable)->element_type;
  return ir_insert_load(v->function, anchor, type, variable, 0);
}

static void store(const Virtualizer *v, IrValue anchor, IrValue variable, IrValue value) {
  if (variable) ir_insert_store(v->function, anchor, variable, value, 0);
}

static IrValue load_field(const Virtualizer *v, IrValue anchor, const Name *name, const Field *field) {
  IrValue address = ir_insert_constant_offset(v->function, anchor, name->memory, field->offset);
  return ir_insert_load(v->function, anchor, field->type, address, lowest_bit(field->offset | BIT(LOG_ALIGNMENT)));
}

static void store_field(const Virtualizer *v, IrValue anchor, const Name *name, const Field *field, IrValue value) {
  IrValue address = ir_insert_constant_offset(v->function, anchor, name->memory, field->offset);
  ir_insert_store(v->function, anchor, address, value, lowest_bit(field->offset | BIT(LOG_ALIGNMENT)));
}

/* For a field that nothing will read. It must keep no other object alive, nor be a wild reference. */
static IrValue no_content(const Virtualizer *v, const Field *field) {
  return field->type->has_references ? ir_zero(v->function, field->type) : ir_undef(v->function, field->type);
}

static IrValue truth(const Virtualizer *v, bool is_true) { return ir_integer(v->function, v->truth, is_true); }

static IrValue add_placeholder(Virtualizer *v, IrValue anchor) {
  IrValue placeholder = IR_INSERT(v->function, anchor, IR_FREEZE, v->truth, truth(v, false));
  VEC_PUSH(v->scratch, &v->placeholders, placeholder);
  return placeholder;
}

static IrValue start_of(Virtualizer *v, IrBlockId block) {
  if (!v->starts[block]) v->starts[block] = add_placeholder(v, ir_block_start(v->function, block));
  return v->starts[block];
}

static IrValue insert_copy(const Virtualizer *v, IrValue anchor, IrValue original) {
  IrInst inst = *ir_inst(v->function, original);
  IrValue copy = ir_add_copy(v->function, &inst);
  ir_link_before(v->function, anchor, copy);
  return copy;
}

/* Guards what has been put between an instruction and an anchor. */
static void guard(Virtualizer *v, IrValue after, IrValue anchor, IrValue flag, bool wanted, bool is_cold) {
  VEC_PUSH(v->scratch, &v->guards,
           (Guard){ir_inst(v->function, after)->next, ir_inst(v->function, anchor)->previous, flag, wanted, is_cold});
}

/* ---- A name in a block ---- */

static IrValue load_once(Virtualizer *v, Spot *spot, IrValue *loaded, IrValue variable) {
  if (!*loaded) *loaded = load(v, spot->start ? spot->start : start_of(v, spot->block), variable);
  return *loaded;
}

/* A phi must be given the same value for each edge from one block, so constants are kept too. */
static Parts identify(Virtualizer *v, Spot *spot) {
  const Name *name = spot->name;
  if (!spot->flag && (spot->state == MAY_BE_VIRTUAL || !(spot->state & MAY_BE_VIRTUAL)))
    spot->flag = truth(v, spot->state & MAY_BE_VIRTUAL);
  if (!spot->address && !(spot->state & MAY_BE_REAL))
    spot->address = ir_zero(v->function, ir_type_of(v->function, name->value));
  return (Parts){load_once(v, spot, &spot->address, name->address), load_once(v, spot, &spot->flag, name->flag),
                 name->serial ? load_once(v, spot, &spot->serial, name->serial) : 0, NULL};
}

/* Whether a field may differ from one of a web's objects to the next. */
static bool varies(const Web *web, const Field *field) { return field->is_written || (!field->offset && !web->header); }

/* The value of one that does not. */
static IrValue fixed_content(const Virtualizer *v, const Web *web, const Field *field) {
  return !field->offset && web->header ? web->header : ir_zero(v->function, field->type);
}

/* ---- Definitions ---- */

static void define_allocation(Virtualizer *v, Name *name) {
  IrFunction *function = v->function;
  IrValue anchor = name->home->start = name->value;
  VEC_FOR_EACH (field, &name->web->fields) store_field(v, anchor, name, field, ir_zero(function, field->type));
  if (ir_is_gc_allocation(ir_inst(function, name->allocation)))
    store(v, anchor, name->memory, ir_arguments(ir_inst(function, name->allocation))[1]);
  if (name->flag) {
    store(v, anchor, name->flag, truth(v, true));
    store(v, anchor, name->address, ir_zero(function, ir_type_of(function, anchor)));
  }
  if (!name->serial) return;
  IrValue last = load(v, anchor, v->counter);
  IrValue serial = IR_INSERT(function, anchor, IR_ADD, v->number, last, ir_integer(function, v->number, 1));
  store(v, anchor, v->counter, serial);
  store(v, anchor, name->serial, serial);
}

/* One like the name's own, whose operands are filled in later. */
static IrValue add_join(const Virtualizer *v, const Name *name, const IrType *type) {
  IrInst join = *ir_inst(v->function, name->value);
  if (join.op == IR_PHI) return ir_insert_parallel_phi(v->function, name->value, type);
  return ir_insert(v->function, name->home->start, IR_SELECT, type, join.operands, 3);
}

static void define_join(Virtualizer *v, Name *name) {
  const Web *web = name->web;
  const IrInst *join = ir_inst(v->function, name->value);
  IrValue anchor = name->home->start = join->op == IR_PHI ? start_of(v, join->block) : add_placeholder(v, join->next);
  Parts *parts = v->parts[name->value] = ARENA_NEW(v->scratch, Parts);
  parts->fields = ARENA_ZEROED(v->scratch, IrValue, web->fields.count);
  for (uint32_t i = 0; i < web->fields.count; i++) {
    const Field *field = &web->fields.items[i];
    if (varies(web, field)) parts->fields[i] = add_join(v, name, field->type);
    store_field(v, anchor, name, field, parts->fields[i] ? parts->fields[i] : fixed_content(v, web, field));
  }
  if (name->flag) store(v, anchor, name->flag, parts->flag = add_join(v, name, v->truth));
  if (name->address)
    store(v, anchor, name->address, parts->address = add_join(v, name, ir_type_of(v->function, name->value)));
  if (name->serial) store(v, anchor, name->serial, parts->serial = add_join(v, name, v->number));
}

static void set_operand(const Virtualizer *v, IrValue user, uint32_t operand, IrValue value) {
  if (user) ir_inst(v->function, user)->operands[operand] = value;
}

static void give_parts(const Virtualizer *v, const Web *web, IrValue join, uint32_t operand, Parts given) {
  const Parts *parts = v->parts[join];
  set_operand(v, parts->address, operand, given.address);
  set_operand(v, parts->flag, operand, given.flag);
  set_operand(v, parts->serial, operand, given.serial);
  for (uint32_t i = 0; i < web->fields.count; i++) set_operand(v, parts->fields[i], operand, given.fields[i]);
}

static IrValue *read_fields(const Virtualizer *v, IrValue anchor, const Name *name, bool is_virtual) {
  const Web *web = name->web;
  IrValue *fields = ARENA_ZEROED(v->scratch, IrValue, web->fields.count);
  for (uint32_t i = 0; i < web->fields.count; i++)
    if (varies(web, &web->fields.items[i]))
      fields[i] =
          is_virtual ? load_field(v, anchor, name, &web->fields.items[i]) : no_content(v, &web->fields.items[i]);
  return fields;
}

static void join_outsiders(const Virtualizer *v, const Name *name) {
  IrInst join = *ir_inst(v->function, name->value);
  Parts parts = {0, truth(v, false), ir_zero(v->function, v->number), read_fields(v, 0, name, false)};
  for (uint32_t i = join.op == IR_SELECT; i < join.operand_count; i++) {
    parts.address = join.operands[i];
    if (!web_member(v->escape, name->web, parts.address)) give_parts(v, name->web, name->value, i, parts);
  }
}

/* All of a block's phis read their operands before any of them is stored, as they must. */
static void join_member(Virtualizer *v, const Use *use) {
  Spot *spot = use->spot;
  bool is_phi = ir_inst(v->function, use->user)->op == IR_PHI, is_virtual = spot->state & MAY_BE_VIRTUAL;
  Parts parts = identify(v, spot);
  if (is_phi && !spot->fields)
    spot->fields = read_fields(v, ir_block(v->function, use->block)->last, spot->name, is_virtual);
  parts.fields = is_phi ? spot->fields : read_fields(v, use->user, spot->name, is_virtual);
  give_parts(v, spot->name->web, use->user, use->operand, parts);
}

/* ---- Into the heap ---- */

/* Nothing may collect between the allocation and the stores, which have no barriers. A fence that the front end put
 * between an object's stores and its publication is behind us by now, so there must be another. */
static void allocate(Virtualizer *v, const Spot *spot) {
  IrFunction *function = v->function;
  const Name *name = spot->name, *maker = name->size ? name : name->web->model;
  IrValue anchor = start_of(v, spot->block), flag = spot->arriving == MAY_BE_VIRTUAL ? 0 : load(v, anchor, name->flag);
  IrValue header = name->web->header;
  uint64_t start = 0;
  if (ir_is_gc_allocation(ir_inst(function, maker->allocation))) {
    Field first = {.type = ir_type_of(function, ir_arguments(ir_inst(function, maker->allocation))[1])};
    if (!header) header = load_field(v, anchor, name, &first);
    start = ir_store_size(first.type);
  }
  IrValue object = insert_copy(v, anchor, maker->allocation);
  ir_inst(function, object)->op = IR_CALL;
  ir_inst(function, object)->call->tail = IR_NO_TAIL_MARK;
  if (header) ir_arguments(ir_inst(function, object))[1] = header;
  if (name->tag) {
    object = ir_insert_constant_offset(function, anchor, object, name->tag);
    ir_inst(function, object)->flags |= IR_IS_BASE;
  }

  VEC_FOR_EACH (field, &name->web->fields) {
    uint64_t end = field->offset + ir_store_size(field->type);
    if (!field->is_written || end <= start || field->offset >= maker->size) continue;
    Field part = *field;
    if (end > maker->size) part.type = ir_bits_type(function, 8 * (maker->size - field->offset));
    IrValue content = load_field(v, anchor, name, &part);
    ir_insert_store(function, anchor,
                    ir_insert_constant_offset(function, anchor, object, (int64_t)field->offset - name->tag), content,
                    field->log_alignment);
  }
  if (v->escape->has_fences) {
    IrValue fence = ir_insert(function, anchor, IR_FENCE, ir_void_type(function), NULL, 0);
    ir_inst(function, fence)->ordering = IR_RELEASE;
  }
  store(v, anchor, name->address, object);
  if (flag) guard(v, flag, anchor, flag, true, false);
  store(v, anchor, name->flag, truth(v, false));
  VEC_FOR_EACH (field, &name->web->fields)
    if (field->is_written && field->offset >= start) store_field(v, anchor, name, field, no_content(v, field));
}

/* ---- Uses ---- */

/* A pointer into a name's object, derived from another base instead. Recursion is as deep as names.c follows. */
static IrValue rebase(const Virtualizer *v, IrValue anchor, const Name *name, IrValue pointer, IrValue base) {
  if (pointer == name->value) return base;
  IrValue from = rebase(v, anchor, name, ir_inst(v->function, pointer)->operands[0], base);
  IrValue copy = insert_copy(v, anchor, pointer);
  ir_inst(v->function, copy)->operands[0] = from;
  ir_inst(v->function, copy)->type = ir_type_of(v->function, base);
  return copy;
}

static void redirect(const Virtualizer *v, IrValue user, const Use *use, IrValue base) {
  IrValue pointer = ir_inst(v->function, user)->operands[use->operand];
  set_operand(v, user, use->operand, rebase(v, user, use->spot->name, pointer, base));
}

/* One that may be to the heap is made there as well, and a load leaves its result in `memory`. */
static void rewrite_access(Virtualizer *v, const Use *use) {
  IrFunction *function = v->function;
  const Name *name = use->spot->name;
  /* An array stays in memory, where its header would not be known for long. */
  if (name->web->header && !use->offset && !use->stride) store(v, use->user, name->memory, name->web->header);
  if (is_mixed(use->spot->state)) {
    Parts parts = identify(v, use->spot);
    IrValue after = add_placeholder(v, use->user), twin = insert_copy(v, use->user, use->user);
    redirect(v, twin, use, parts.address);
    if (use->kind == USE_LOAD) store_field(v, use->user, name, &(Field){.offset = (uint32_t)use->offset}, twin);
    guard(v, after, use->user, parts.flag, false, name->web->is_seldom_real);
  }
  redirect(v, use->user, use, ir_insert_constant_offset(function, use->user, name->memory, name->tag));
  if (use->kind == USE_STORE) /* What is loaded from an object is a base, and from a variable it need not be. */
    set_operand(v, use->user, 1, ir_keep_bases(function, use->user, ir_inst(function, use->user)->operands[1]));
  IrInst *inst = ir_inst(function, use->user);
  inst->attachments = NULL;
  if (use->kind == USE_BULK) {
    inst->call->tail = IR_NO_TAIL_MARK;
    ir_retype_intrinsic(function, use->user);
    return;
  }
  inst->ordering = IR_NOT_ATOMIC;
  inst->log_alignment =
      (uint8_t)MIN(inst->log_alignment, lowest_bit((uint64_t)use->offset | use->stride | BIT(LOG_ALIGNMENT)));
}

static IrValue both(const Virtualizer *v, IrValue anchor, IrValue a, IrValue b) {
  return IR_INSERT(v->function, anchor, IR_SELECT, v->truth, a, b, truth(v, false));
}

/* Two names are of one object if both are virtual and have one serial number, or neither is and they have one address.
 * The comparison itself ends up asking whether that is true. */
static void rewrite_comparison(Virtualizer *v, const Use *use) {
  IrFunction *function = v->function;
  IrValue user = use->user;
  Parts *sides = v->parts[user];
  if (!sides) return;
  v->parts[user] = NULL;
  if (!sides[!use->operand].flag)
    sides[!use->operand] = (Parts){.address = ir_inst(function, user)->operands[!use->operand], truth(v, false)};
  IrValue either = IR_INSERT(function, user, IR_OR, v->truth, sides[0].flag, sides[1].flag);
  IrValue if_real = ir_insert_compare(function, user, IR_EQ, sides[0].address, sides[1].address),
          if_virtual = truth(v, false);
  if (use->may_be_same)
    if_virtual = both(v, user, both(v, user, sides[0].flag, sides[1].flag),
                      ir_insert_compare(function, user, IR_EQ, sides[0].serial, sides[1].serial));
  set_operand(v, user, 0, IR_INSERT(function, user, IR_SELECT, v->truth, either, if_virtual, if_real));
  set_operand(v, user, 1, truth(v, true));
  ir_inst(function, user)->flags = 0;
}

static bool is_only_in_heap(const Use *use) { return !(use->spot->state & MAY_BE_VIRTUAL); }

/* The first step changes only operands, so that the second finds any instruction that it copies or compares ready. */
static void prepare_use(Virtualizer *v, const Use *use) {
  if (use->kind == USE_COMPARE) {
    if (!v->parts[use->user]) v->parts[use->user] = ARENA_ZEROED(v->scratch, Parts, 2);
    v->parts[use->user][use->operand] = identify(v, use->spot);
  } else if (use->kind == USE_JOIN && !use_escapes(v->escape, use)) {
    join_member(v, use);
  } else if (is_only_in_heap(use) || (use->kind == USE_UPKEEP && is_mixed(use->spot->state))) {
    redirect(v, use->user, use, identify(v, use->spot).address);
  }
}

static void finish_use(Virtualizer *v, const Use *use) {
  if (use->kind == USE_COMPARE) rewrite_comparison(v, use);
  if (use->kind == USE_COMPARE || use->kind == USE_JOIN || is_only_in_heap(use)) return;
  if (use->kind != USE_UPKEEP)
    rewrite_access(v, use);
  else if (use->operand == 1 && is_mixed(use->spot->state))
    VEC_PUSH(v->scratch, &v->guards,
             (Guard){use->user, use->user, use->spot->flag, false, use->spot->name->web->is_seldom_real});
  else if (use->operand == 1)
    ir_remove(v->function, use->user);
}

/* ---- Blocks ---- */

/* Returns the instruction before it. */
static IrValue cut_out(IrEdges *edges, const Guard *guard) {
  IrFunction *function = edges->function;
  IrBlockId head = ir_inst(function, guard->first)->block;
  IrValue before = ir_inst(function, guard->first)->previous;
  IrEdge rest = {ir_edges_cut(edges, ir_inst(function, guard->last)->next), 0};
  ir_edges_jump(edges, head, rest);
  IrEdge guarded = {ir_edges_cut(edges, guard->first), 0};
  ir_edges_branch(edges, head, guard->flag, guard->wanted ? guarded : rest, guard->wanted ? rest : guarded);
  static const uint32_t mostly_virtual[] = {100, 1};
  if (guard->is_cold) ir_terminator(function, head)->weights = mostly_virtual;
  return before;
}

/* Backwards, so that each instruction changes its block only once. */
static void cut_out_guards(const Virtualizer *v, IrEdges *edges) {
  const Guard **ending_at = ARENA_ZEROED(v->scratch, const Guard *, v->function->insts.count);
  VEC_FOR_EACH (guard, &v->guards) ending_at[guard->last] = guard;
  for (IrBlockId block = 0; block < v->escape->flow.node_count; block++)
    for (IrValue value = ir_block(v->function, block)->last; value;)
      value = ending_at[value] ? cut_out(edges, ending_at[value]) : ir_inst(v->function, value)->previous;
}

static void remove_names(const Virtualizer *v, const NameVec *names) {
  IrFunction *function = v->function;
  bool has_invokes = false;
  VEC_FOR_EACH (name, names) has_invokes |= ir_inst(function, (*name)->allocation)->op == IR_INVOKE;
  if (has_invokes || v->guards.count) {
    IrEdges edges = ir_open_edges(function, v->scratch);
    cut_out_guards(v, &edges);
    VEC_FOR_EACH (name, names)
      if (ir_inst(function, (*name)->allocation)->op == IR_INVOKE)
        ir_edges_drop_unwinding(&edges, ir_inst(function, (*name)->allocation)->block);
    ir_close_edges(&edges);
  }
  IndexVec dead = v->placeholders;
  VEC_FOR_EACH (name, names) {
    VEC_PUSH(v->scratch, &dead, (*name)->value);
    if ((*name)->allocation) VEC_PUSH(v->scratch, &dead, (*name)->allocation);
    VEC_FOR_EACH (pointer, &(*name)->derived) VEC_PUSH(v->scratch, &dead, *pointer);
  }
  VEC_FOR_EACH (value, &dead)
    if (ir_inst(function, *value)->op != IR_NOP) ir_remove(function, *value);
}

static void add_variables(Virtualizer *v, Name *name) {
  IrFunction *function = v->function;
  name->memory = ir_insert_alloca(function, name->web->type);
  ir_inst(function, name->memory)->log_alignment = LOG_ALIGNMENT;
  if (name->web->has_addresses) {
    name->flag = ir_insert_alloca(function, v->truth);
    name->address = ir_insert_alloca(function, ir_type_of(function, name->value));
  }
  if (!name->web->has_serials) return;
  name->serial = ir_insert_alloca(function, v->number);
  if (v->counter) return;
  v->counter = ir_insert_alloca(function, v->number);
  store(v, ir_inst(function, v->counter)->next, v->counter, ir_zero(function, v->number));
}

void escape_virtualize(Escape *e, Web *const *webs, uint32_t count) {
  IrFunction *function = e->function;
  Virtualizer v = {e,
                   function,
                   e->scratch,
                   ir_bits_type(function, 1),
                   ir_bits_type(function, 64),
                   .starts = ARENA_ZEROED(e->scratch, IrValue, e->flow.node_count),
                   .parts = ARENA_ZEROED(e->scratch, Parts *, e->names.value_count)};
  NameVec names = {0};
  for (uint32_t i = 0; i < count; i++)
    VEC_FOR_EACH (name, &webs[i]->names) VEC_PUSH(e->scratch, &names, *name);
  VEC_FOR_EACH (name, &names) add_variables(&v, *name);
  VEC_FOR_EACH (name, &names) ((*name)->size ? define_allocation : define_join)(&v, *name);
  for (uint32_t i = 0; i < count; i++)
    VEC_FOR_EACH (spot, &webs[i]->spots)
      if (spot_allocates(*spot)) allocate(&v, *spot);
  VEC_FOR_EACH (name, &names)
    VEC_FOR_EACH (use, &(*name)->uses) prepare_use(&v, use);
  VEC_FOR_EACH (name, &names) {
    if (!(*name)->size) join_outsiders(&v, *name);
    VEC_FOR_EACH (use, &(*name)->uses) finish_use(&v, use);
  }
  remove_names(&v, &names);
}
