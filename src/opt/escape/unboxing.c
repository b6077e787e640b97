#include "opt/escape/unboxing.h"

#include "ir/calls.h"
#include "ir/edges.h"
#include "opt/escape/names.h"
#include "opt/ipo/ipo.h"
#include "opt/scalar/split_access.h"

typedef struct Unboxer {
  Optimizer *optimizer;
  IrFunction *function;
  const Unboxed *const *own; /* NULL, or for the result and then each parameter. */
  IrEdges edges;
  IrValue *replacements;
} Unboxer;

static const Unboxed *const *unboxed_in(const Optimizer *optimizer, const IrGlobal *function) {
  const Summary *summary = program_summary(optimizer->program, function);
  return summary ? summary->unboxed : NULL;
}

static bool may_be_null(const Unboxed *unboxed) { return unboxed->type->count > unboxed->count; }

static unsigned alignment_of(const IrFunction *function, const Unboxed *unboxed, uint32_t member) {
  return lowest_bit(unboxed->offsets[member] | function->module->layout.pointer_size);
}

/* ---- From objects to fields ---- */

/* A field that is not passed was never stored. */
static IrValue parameter_field(const Unboxer *u, IrValue anchor, IrValue parameter, int64_t offset,
                               const IrType *type) {
  const Unboxed *unboxed = u->own[parameter];
  for (uint32_t i = 0; i < unboxed->count; i++)
    if (unboxed->offsets[i] == offset) return ir_insert_get_member(u->function, anchor, parameter, i);
  return offset ? ir_zero(u->function, type) : ir_add_constant(u->function, unboxed->header);
}

/* A parameter that is passed on has the same fields already. */
static IrValue read_fields(const Unboxer *u, IrValue anchor, const Unboxed *unboxed, IrValue object) {
  IrFunction *function = u->function;
  if (ir_inst(function, object)->op == IR_ARGUMENT) return object;
  IrValue fields = ir_zero(function, unboxed->type);
  for (uint32_t i = 0; i < unboxed->count; i++) {
    IrValue address = ir_insert_constant_offset(function, anchor, object, unboxed->offsets[i]);
    IrValue field =
        ir_insert_load(function, anchor, unboxed->type->members[i], address, alignment_of(function, unboxed, i));
    fields = ir_insert_set_member(function, anchor, fields, i, field);
  }
  if (!may_be_null(unboxed)) return fields;
  return ir_insert_set_member(function, anchor, fields, unboxed->count,
                              ir_integer(function, ir_bits_type(function, 1), true));
}

static void unbox_parameters(const Unboxer *u) {
  IrFunction *function = u->function;
  IndexVec parameters = {0};
  for (IrValue value = 1; value <= function->global->signature.type->count; value++)
    if (u->own[value]) VEC_PUSH(u->optimizer->scratch, &parameters, value);
  Names names = escape_find_names(function, &parameters, u->optimizer->scratch);
  VEC_FOR_EACH (item, &names.all) {
    const Name *name = *item;
    ir_inst(function, name->value)->type = u->own[name->value]->type;
    VEC_FOR_EACH (use, &name->uses) {
      IrInst user = *ir_inst(function, use->user);
      if (use->kind == USE_LOAD)
        u->replacements[use->user] = parameter_field(u, use->user, name->value, use->offset, user.type);
      if (use->kind == USE_COMPARE) u->replacements[use->user] = ir_integer(function, user.type, user.detail == IR_NE);
      if (u->replacements[use->user]) ir_remove(function, use->user);
    }
    VEC_FOR_EACH (pointer, &name->derived) ir_remove(function, *pointer);
  }
}

static void unbox_return(Unboxer *u, IrValue exit) {
  IrFunction *function = u->function;
  const Unboxed *unboxed = u->own[0];
  IrValue object = ir_inst(function, exit)->operands[0];
  if (may_be_null(unboxed)) {
    IrBlockId head = ir_inst(function, exit)->block, none = ir_edges_add_block(&u->edges, 1);
    IrValue is_any = ir_insert_compare(function, exit, IR_NE, object, ir_zero(function, ir_type_of(function, object)));
    IrValue nothing = ir_zero(function, unboxed->type);
    ir_append(function, none, ir_add_inst(function, IR_RET, ir_void_type(function), &nothing, 1));
    ir_edges_branch(&u->edges, head, is_any, (IrEdge){ir_edges_cut(&u->edges, exit), 0}, (IrEdge){none, 0});
  }
  IrValue fields = read_fields(u, exit, unboxed, object);
  ir_inst(function, exit)->operands[0] = fields;
}

/* ---- From fields to objects ---- */

static IrValue make_object(const Unboxer *u, IrValue anchor, const Unboxed *unboxed, IrValue fields) {
  IrFunction *function = u->function;
  const IrGlobal *allocator = unboxed->allocator;
  const IrType *pointer = ir_pointer_type(function->module, function->arena->trap, allocator->address_space);
  IrValue callee = ir_add_constant(function, ir_constant_address(function->arena, pointer, allocator, 0));
  IrValue arguments[] = {ir_add_constant(function, unboxed->size), ir_add_constant(function, unboxed->header)};
  IrCall call = {.signature.convention = allocator->signature.convention, .argument_count = COUNT_OF(arguments)};
  IrValue object = ir_insert_call(function, anchor, callee, call, allocator->signature.type->element, arguments);
  opt_describe_call(u->optimizer, object);
  for (uint32_t i = 0; i < unboxed->count; i++) {
    IrValue field = ir_insert_get_member(function, anchor, fields, i);
    ir_insert_store(function, anchor, ir_insert_constant_offset(function, anchor, object, unboxed->offsets[i]), field,
                    alignment_of(function, unboxed, i));
  }
  return object;
}

static IrValue make_object_or_null(Unboxer *u, IrValue anchor, const Unboxed *unboxed, IrValue fields) {
  IrFunction *function = u->function;
  IrValue is_any = ir_insert_get_member(function, anchor, fields, unboxed->count);
  IrBlockId head = ir_inst(function, anchor)->block, some = ir_edges_add_block(&u->edges, 1);
  IrEdge with = {ir_edges_cut(&u->edges, anchor), 0}, without = ir_edges_add_column(&u->edges, with);
  ir_edges_branch(&u->edges, head, is_any, (IrEdge){some, 0}, without);
  ir_edges_jump(&u->edges, some, with);
  IrValue object = make_object(u, ir_block(function, some)->last, unboxed, fields);
  IrValue null = ir_zero(function, ir_type_of(function, object)),
          phi = ir_edges_add_phi(&u->edges, with.to, ir_type_of(function, object));
  ir_inst(function, phi)->operands[with.column] = object;
  ir_inst(function, phi)->operands[without.column] = null;
  return phi;
}

/* The call is made again, so that the old one's uses can be replaced. */
static void unbox_call(Unboxer *u, IrValue old, const IrGlobal *callee) {
  IrFunction *function = u->function;
  const Unboxed *const *unboxed = unboxed_in(u->optimizer, callee);
  IrValue *operands = ir_inst(function, old)->operands;
  IrCall *call = ir_inst(function, old)->call;
  for (uint32_t i = 1; i <= call->argument_count; i++)
    if (unboxed[i]) operands[i] = read_fields(u, old, unboxed[i], operands[i]);
  call->signature.type = callee->signature.type;
  call->signature.parameters = callee->signature.parameters;
  call->signature.result = callee->signature.result;
  if (!unboxed[0]) return;
  call->promises.marks &= ~(IR_RETURNS_NONNULL | IR_RETURNS_FRESH | IR_RETURNS_ZEROED);
  IrInst inst = *ir_inst(function, old);
  inst.type = unboxed[0]->type;
  IrValue fields = ir_add_copy(function, &inst);
  ir_link_after(function, old, fields);
  ir_remove(function, old);
  IrValue anchor = inst.op == IR_CALL ? inst.next : ir_block(function, ir_edges_split(&u->edges, inst.block, 0))->last;
  u->replacements[old] = (may_be_null(unboxed[0]) ? make_object_or_null(u, anchor, unboxed[0], fields)
                                                  : make_object(u, anchor, unboxed[0], fields));
}

OptWork opt_unbox(Optimizer *optimizer) {
  IrFunction *function = optimizer->function;
  uint32_t count = function->insts.count;
  if (!function->module->has_collector) return 0;
  Unboxer u = {optimizer, function, .own = unboxed_in(optimizer, function->global)};
  IndexVec places = {0};
  for (IrValue value = 1; value < count; value++) {
    const IrInst *inst = ir_inst(function, value);
    if (inst->op == IR_RET ? u.own && u.own[0]
                           : ir_is_call(inst->op) && unboxed_in(optimizer, ir_direct_callee(function, inst)))
      VEC_PUSH(optimizer->scratch, &places, value);
  }
  if (!u.own && !places.count) return 0;
  u.replacements = ARENA_ZEROED(optimizer->scratch, IrValue, count);
  if (u.own) unbox_parameters(&u);

  u.edges = ir_open_edges(function, optimizer->scratch);
  /* Backwards, so that each instruction changes its block only once. */
  while (places.count) {
    IrValue value = VEC_POP(&places);
    if (ir_inst(function, value)->op == IR_RET)
      unbox_return(&u, value);
    else
      unbox_call(&u, value, ir_direct_callee(function, ir_inst(function, value)));
  }
  ir_close_edges(&u.edges);
  ir_replace_values(function, u.replacements, count);
  return OPT_CHANGED | OPT_LOCAL_WORK | OPT_OBJECTS;
}
