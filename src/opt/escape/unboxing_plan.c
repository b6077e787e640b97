/* A *port* is a parameter or a result that is a reference, and a *group* is the names of one function that joins
 * connect. All start out sound. A group is spoiled by an escape, by an object from elsewhere, or by a spoiled port that
 * it touches; a port, by a spoiled group that supplies it or that it is. What is left and connected must have one
 * shape. */
#include "ir/linkage.h"
#include "opt/escape/names.h"
#include "opt/escape/unboxing.h"
#include "opt/scalar/split_access.h"

enum { MOST_ROUNDS = 4, MOST_ACCESSES = 12 };

typedef struct Access {
  uint32_t offset;
  bool is_loaded, is_stored; /* Through a parameter; anywhere. */
  const IrType *type;
} Access;

typedef struct Shape {
  const IrGlobal *allocator;
  const IrConstant *size, *header;
  VEC(Access) accesses;
  bool may_be_null, is_mixed;
  bool is_consumed; /* Some caller gains: a result that it gets goes nowhere but to be read. */
} Shape;

/* A port or a name. */
typedef struct Node {
  bool is_spoiled;
  uint32_t leader;
  Shape own, shared; /* The second is of all that it leads. */
} Node;

typedef struct Planner {
  Program *program;
  Arena *scratch;
  VEC(Node) nodes;
  uint32_t *ports; /* For each function, the node of its result, which those of its parameters follow; or 0. */
  FlowEdgeList spoils;
} Planner;

static uint32_t add_nodes(Planner *p, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) VEC_PUSH(p->scratch, &p->nodes, (Node){0});
  return p->nodes.count - count;
}

static void spoils(Planner *p, uint32_t from, uint32_t to) { VEC_PUSH(p->scratch, &p->spoils, (FlowEdge){from, to}); }
static void tie(Planner *p, uint32_t a, uint32_t b) { spoils(p, a, b), spoils(p, b, a); }

/* ---- Shapes ---- */

static void add_access(const Planner *p, Shape *shape, Access access) {
  VEC_FOR_EACH (old, &shape->accesses) {
    if (old->offset >= access.offset + access.type->size || access.offset >= old->offset + old->type->size) continue;
    shape->is_mixed |= old->offset != access.offset || old->type != access.type;
    old->is_loaded |= access.is_loaded;
    old->is_stored |= access.is_stored;
    return;
  }
  shape->is_mixed |= shape->accesses.count == MOST_ACCESSES;
  if (!shape->is_mixed) VEC_PUSH(p->scratch, &shape->accesses, access);
}

static void add_shape(const Planner *p, Shape *shape, const Shape *more) {
  shape->may_be_null |= more->may_be_null;
  shape->is_mixed |= more->is_mixed;
  shape->is_consumed |= more->is_consumed;
  VEC_FOR_EACH (access, &more->accesses) add_access(p, shape, *access);
  if (!more->allocator) return;
  if (shape->allocator)
    shape->is_mixed |= shape->allocator != more->allocator || shape->size->word != more->size->word ||
                       !ir_constant_equal(p->scratch, shape->header, more->header);
  shape->allocator = more->allocator;
  shape->size = more->size;
  shape->header = more->header;
}

/* ---- One body ---- */

typedef struct Survey {
  Planner *planner;
  const IrFunction *body;
  Names names;
  uint32_t *nodes; /* For each name. */
} Survey;

/* The first of the ports of the function that a call names, or 0. Node 0 is spoiled. */
static uint32_t ports_of(const Planner *p, const IrFunction *body, const IrInst *inst) {
  const IrGlobal *callee = ir_is_call(inst->op) ? ir_direct_callee(body, inst) : NULL;
  return program_summary(p->program, callee) ? p->ports[callee->index] : 0;
}

static uint32_t node_of(const Survey *s, IrValue value) { return name_of(&s->names, value) ? s->nodes[value] : 0; }

static bool is_null(const IrFunction *body, IrValue value) {
  const IrConstant *constant = ir_as_constant(body, value);
  return constant && ir_constant_is_zero(constant);
}

/* A node takes its object from a value. */
static void supply(const Survey *s, uint32_t node, IrValue value) {
  if (is_null(s->body, value))
    s->planner->nodes.items[node].own.may_be_null = true;
  else if (!node_of(s, value))
    spoils(s->planner, 0, node);
  else
    tie(s->planner, node, node_of(s, value));
}

static void survey_definition(const Survey *s, const Name *name) {
  Planner *p = s->planner;
  const IrInst *inst = ir_inst(s->body, name->value);
  uint32_t node = s->nodes[name->value];
  Shape *shape = &p->nodes.items[node].own;
  if (inst->op == IR_ARGUMENT) {
    tie(p, node, p->ports[s->body->global->index] + name->value);
  } else if (inst->op == IR_PHI || inst->op == IR_SELECT) {
    for (uint32_t i = inst->op == IR_SELECT; i < inst->operand_count; i++) supply(s, node, inst->operands[i]);
  } else if (ir_is_gc_allocation(inst) && name->size && ir_as_constant(s->body, ir_arguments(inst)[1])) {
    shape->allocator = ir_direct_callee(s->body, inst);
    shape->size = ir_as_constant(s->body, ir_arguments(inst)[0]);
    shape->header = ir_as_constant(s->body, ir_arguments(inst)[1]);
    add_access(p, shape, (Access){.type = shape->header->type});
  } else {
    spoils(p, ports_of(p, s->body, inst), node);
  }
}

static bool survey_use(const Survey *s, const Name *name, const Use *use) {
  const IrInst *user = ir_inst(s->body, use->user);
  bool is_parameter = ir_inst(s->body, name->value)->op == IR_ARGUMENT;
  if (use->kind == USE_LOAD && !name->size) s->planner->nodes.items[s->nodes[name->value]].own.is_consumed = true;
  if (use->kind == USE_STORE || (use->kind == USE_LOAD && is_parameter)) {
    const IrType *type = accessed_type(s->body, user);
    if (use->stride || use->offset < 0 || use->offset > MOST_OBJECT_SIZE || opt_is_bulk_type(type)) return false;
    add_access(s->planner, &s->planner->nodes.items[s->nodes[name->value]].own,
               (Access){(uint32_t)use->offset, is_parameter, use->kind == USE_STORE, type});
    return use->kind == USE_LOAD || (!is_parameter && use->offset);
  }
  if (use->kind == USE_COMPARE) return !is_parameter || is_null(s->body, user->operands[!use->operand]);
  if (use->kind == USE_BULK && use->operand == 1) return false; /* It fills fields that nothing here names. */
  if (use->kind != USE_ESCAPE) return !is_parameter;
  if (user->operands[use->operand] != name->value) return false;
  if (user->op == IR_RET) return !is_parameter && s->planner->ports[s->body->global->index];
  return ports_of(s->planner, s->body, user) && use->operand && use->operand <= user->call->argument_count;
}

static void spoil_ports(Planner *p, uint32_t first, const IrType *type) {
  for (uint32_t i = 0; first && i <= type->count; i++) spoils(p, 0, first + i);
}

static void survey_ports(const Survey *s, const IrInst *inst, bool is_plain) {
  Planner *p = s->planner;
  const IrGlobal *function = s->body->global;
  uint32_t own = p->ports[function->index], called = ports_of(p, s->body, inst);
  if (inst->op == IR_RET && own && inst->operand_count) supply(s, own, inst->operands[0]);
  if (ir_is_call(inst->op) && ir_is_fixed_call(inst) && inst->call->tail != IR_NO_TAIL_MARK)
    spoil_ports(p, own, function->signature.type);
  if (own && ir_is_call(inst->op) && inst->call->has_deopt) spoils(p, 0, own); /* Other code may return for it. */
  if (!called) return;
  if (ir_call_has(s->body, inst, IR_GC_LEAF)) spoils(p, 0, called); /* To make its result would be a safepoint. */
  if (!is_plain || ir_is_fixed_call(inst) || inst->call->has_deopt ||
      ir_direct_callee(s->body, inst)->strategy != function->strategy)
    spoil_ports(p, called, inst->call->signature.type);
  for (uint32_t i = 1; i <= inst->call->argument_count; i++)
    if (ir_is_reference(ir_type_of(s->body, inst->operands[i]))) supply(s, called + i, inst->operands[i]);
}

/* A word that the collector would change in the heap must not be taken out of it, nor a store be moved past a fence. */
static bool is_plain_body(const Planner *p, const IrFunction *body) {
  /* These are copied afterwards, as they are now. */
  if (p->program->declared[body->global->index].role || string_equal(body->global->name, STRING("gc.safepoint_poll")))
    return false;
  VEC_FOR_EACH (inst, &body->insts)
    if (escape_may_be_fence(body, inst) || ir_is_reference_cast(body, inst) ||
        (ir_is_call(inst->op) && ir_call_has(body, inst, IR_RETURNS_TWICE)))
      return false;
  return !ir_has(body->global->signature.function, IR_OPTNONE);
}

static void survey_body(Planner *p, const IrFunction *body) {
  IndexVec roots = {0};
  uint32_t own = p->ports[body->global->index];
  bool has_ports = own;
  for (IrValue value = 1; value < body->insts.count; value++) {
    const IrInst *inst = ir_inst(body, value);
    bool has_called_ports = ports_of(p, body, inst);
    has_ports |= has_called_ports;
    if (ir_is_reference(inst->type) && (inst->op == IR_ARGUMENT ? own : has_called_ports || ir_is_gc_allocation(inst)))
      VEC_PUSH(p->scratch, &roots, value);
  }
  if (!has_ports) return;
  Survey s = {p, body, escape_find_names(body, &roots, p->scratch),
              ARENA_ZEROED(p->scratch, uint32_t, body->insts.count)};
  bool is_plain = is_plain_body(p, body);
  if (!is_plain) spoil_ports(p, own, body->global->signature.type);
  VEC_FOR_EACH (name, &s.names.all) s.nodes[(*name)->value] = add_nodes(p, 1);
  VEC_FOR_EACH (name, &s.names.all) {
    survey_definition(&s, *name);
    VEC_FOR_EACH (use, &(*name)->uses)
      if (!survey_use(&s, *name, use)) spoils(p, 0, s.nodes[(*name)->value]);
  }
  VEC_FOR_EACH (inst, &body->insts) survey_ports(&s, inst, is_plain);
}

/* ---- The module ---- */

static void spread_spoiling(const Planner *p, const FlowEdges *spoiled_by) {
  IndexVec pending = {0};
  for (uint32_t node = 0; node < p->nodes.count; node++)
    if (p->nodes.items[node].is_spoiled) VEC_PUSH(p->scratch, &pending, node);
  while (pending.count) {
    FlowEdges next = spoiled_by[VEC_POP(&pending)];
    for (uint32_t i = 0; i < next.count; i++) {
      if (!p->nodes.items[next.nodes[i]].is_spoiled) VEC_PUSH(p->scratch, &pending, next.nodes[i]);
      p->nodes.items[next.nodes[i]].is_spoiled = true;
    }
  }
}

static Node *leader_of(const Planner *p, uint32_t number) {
  Node *nodes = p->nodes.items;
  while (nodes[number].leader != number) number = nodes[number].leader = nodes[nodes[number].leader].leader;
  return &nodes[number];
}

static void find_shapes(const Planner *p) {
  Node *nodes = p->nodes.items;
  for (uint32_t i = 0; i < p->nodes.count; i++) nodes[i].leader = i, nodes[i].shared = (Shape){0};
  VEC_FOR_EACH (edge, &p->spoils)
    if (!nodes[edge->to].is_spoiled) leader_of(p, edge->to)->leader = leader_of(p, edge->from)->leader;
  for (uint32_t i = 0; i < p->nodes.count; i++)
    if (!nodes[i].is_spoiled) add_shape(p, &leader_of(p, i)->shared, &nodes[i].own);
}

/* NULL if the port cannot have that shape. */
static const Unboxed *describe_port(const Planner *p, uint32_t node, bool is_result, Arena *arena) {
  const Shape *shape = &leader_of(p, node)->shared;
  if (shape->is_mixed || !shape->allocator || (is_result ? !shape->is_consumed : shape->may_be_null)) return NULL;
  Unboxed unboxed = {.allocator = shape->allocator, .size = shape->size, .header = shape->header};
  const IrType *members[MOST_UNBOXED_FIELDS + 1];
  VEC_FOR_EACH (access, &shape->accesses) {
    if (access->is_stored && access->offset + ir_store_size(access->type) > shape->size->word) return NULL;
    if (!access->is_stored || !(is_result || access->is_loaded)) continue;
    if (unboxed.count == MOST_UNBOXED_FIELDS) return NULL;
    members[unboxed.count] = access->type;
    unboxed.offsets[unboxed.count++] = access->offset;
  }
  /* llc crashes on a statepoint whose result goes through memory. Two members fit in the registers of every target. */
  if (is_result && p->program->options->exports_ir && unboxed.count + shape->may_be_null > 2) return NULL;
  members[unboxed.count] = ir_integer_type(p->program->module, arena->trap, 1);
  unboxed.type = ir_struct_type(p->program->module, arena->trap, members, unboxed.count + shape->may_be_null, false);
  return arena_copy(arena, &unboxed, sizeof unboxed);
}

/* Returns whether all the sound ports can have their shapes. */
static bool check_ports(const Planner *p) {
  bool holds = true;
  VEC_FOR_EACH (index, &p->program->order) {
    uint32_t first = p->ports[*index];
    for (uint32_t i = 0; first && i <= p->program->module->globals.items[*index]->signature.type->count; i++)
      if (!p->nodes.items[first + i].is_spoiled && !describe_port(p, first + i, !i, p->scratch))
        p->nodes.items[first + i].is_spoiled = true, holds = false;
  }
  return holds;
}

static void change_type(const Planner *p, const IrGlobal *function) {
  Arena *arena = p->program->arena;
  IrSignature signature = function->signature;
  uint32_t first = p->ports[function->index], count = (uint32_t)signature.type->count;
  const Unboxed **unboxed = ARENA_ZEROED(arena, const Unboxed *, count + 1);
  const IrType **types = ARENA_ARRAY(p->scratch, const IrType *, count + 1);
  const IrAttributes **attributes = ARENA_ARRAY(arena, const IrAttributes *, count + 1);
  bool is_any = false;
  for (uint32_t i = 0; i <= count; i++) {
    if (!p->nodes.items[first + i].is_spoiled) unboxed[i] = describe_port(p, first + i, !i, arena), is_any = true;
    types[i] = unboxed[i] ? unboxed[i]->type : i ? signature.type->members[i - 1] : signature.type->element;
    attributes[i] = unboxed[i] ? NULL : i ? ir_parameter_attributes(&signature, i - 1) : signature.result;
  }
  if (!is_any) return;
  signature.type = ir_function_type(p->program->module, arena->trap, types[0], types + 1, count, false);
  signature.result = attributes[0];
  signature.parameters = attributes + 1;
  IrGlobal *changed = program_edit(p->program, function);
  changed->signature = signature;
  changed->value_type = signature.type;
  p->program->summaries[function->index]->unboxed = unboxed;
}

static void add_ports(Planner *p, const IrGlobal *function) {
  const IrSignature *signature = &function->signature;
  const IrType *type = signature->type;
  if (!program_knows_callers(p->program, function) || type->is_variadic || p->program->declared[function->index].role ||
      ir_has(signature->function, IR_ALLOCSIZE) || !function->strategy || !escape_keeps_references_in_values(function))
    return;
  uint32_t first = p->ports[function->index] = add_nodes(p, (uint32_t)type->count + 1);
  for (uint32_t i = 0; i <= type->count; i++) {
    const IrAttributes *attributes = i ? ir_parameter_attributes(signature, i - 1) : NULL;
    p->nodes.items[first + i].is_spoiled |= !ir_is_reference(i ? type->members[i - 1] : type->element) ||
                                            (attributes && attributes->flags & low_bits(IR_GC_LEAF));
    p->nodes.items[first].is_spoiled |= ir_has(attributes, IR_RETURNED);
  }
}

void opt_plan_unboxing(Program *program, Arena *scratch) {
  IrGlobal *const *globals = program->module->globals.items;

  if (!program->has_gc_allocator || !program->module->has_collector || !program->options->level) return;
  Planner p = {program, scratch, .ports = ARENA_ZEROED(scratch, uint32_t, program->global_count)};
  VEC_PUSH(scratch, &p.nodes, (Node){.is_spoiled = true});
  VEC_FOR_EACH (index, &program->order) add_ports(&p, globals[*index]);
  VEC_FOR_EACH (index, &program->order)
    if (globals[*index]->is_defined) survey_body(&p, &program->summaries[*index]->final.packed->body);
  const FlowEdges *spoiled_by = flow_group_edges(&p.spoils, p.nodes.count, scratch);
  for (unsigned round = 0; round < MOST_ROUNDS; round++) {
    spread_spoiling(&p, spoiled_by);
    find_shapes(&p);
    if (!check_ports(&p)) continue;
    VEC_FOR_EACH (index, &program->order)
      if (p.ports[*index]) change_type(&p, globals[*index]);
    return;
  }
}
