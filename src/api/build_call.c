/* The builder's calls, statepoints and attributes. */
#include "api/builder.h"
#include "graph/attribute.h"

/* Attributes */

static Value *builder_call(belay_module *module, belay_value *value) {
  Value *call = builder_instruction(module, value);
  NEED(module, graph_has(call, IR_OP_CALL), "the instruction is not a call");
  return call;
}

static Value *function_or_call(belay_module *module, belay_value *value) {
  return builder_value(module, value)->kind == KIND_INSTRUCTION ? builder_call(module, value)
                                                                : builder_function(module, value);
}

static bool is_statepoint(const Value *value) { return graph_called_intrinsic(value) == IR_INTRINSIC_GC_STATEPOINT; }

static const Type *wrapped_type(const Value *call) {
  const Value *set = graph_attributes_at(call, PLACE_FIRST_PARAMETER + STATEPOINT_TARGET);
  const Value *attribute = graph_find_attribute(set, graph_attribute_kind(IR_ELEMENTTYPE), STRING(""));
  return attribute ? attribute->inner : NULL;
}

/* Whether it has the form that belay_build_statepoint gives. */
static bool wraps_call(const Value *value) {
  return is_statepoint(value) && wrapped_type(value) && wrapped_type(value)->kind == IR_TYPE_FUNCTION &&
         graph_argument_count(value) > STATEPOINT_PREFIX && graph_is_integer(graph_operand(value, STATEPOINT_COUNT));
}

static void add_attribute(belay_module *module, belay_value *value, int place, Value *attribute) {
  Value *owner = function_or_call(module, value);
  uint32_t index = place == BELAY_ON_FUNCTION ? PLACE_FUNCTION : PLACE_RESULT;
  if (place != BELAY_ON_RESULT && place != BELAY_ON_FUNCTION) {
    uint64_t count = wraps_call(owner)                 ? graph_index(graph_operand(owner, STATEPOINT_COUNT))
                     : owner->kind == KIND_INSTRUCTION ? graph_argument_count(owner)
                                                       : owner->inner->count;
    NEED(module, place >= 0 && (uint32_t)place < count, "there is no parameter %d", place);
    index = PLACE_FIRST_PARAMETER + (wraps_call(owner) ? STATEPOINT_PREFIX : 0) + (uint32_t)place;
  }
  graph_add_attribute(owner, index, attribute);
}

void belay_set_convention(belay_value *value, unsigned convention) {
  enum { LAST_CONVENTION = 1023 };
  ENTER(value_owner(value));
  NEED(self, convention <= LAST_CONVENTION, "a calling convention's number is at most %d", LAST_CONVENTION);
  function_or_call(self, value)->convention = (uint16_t)convention;
}

static IrAttribute find_attribute(belay_module *module, const char *name) {
  IrAttribute attribute = graph_attribute_named(builder_string(module, name));
  NEED(module, attribute != IR_GC_LEAF, "unknown attribute '%s'", name);
  NEED(module, !ir_is_refused(attribute), "the attribute '%s' is not supported", name);
  return attribute;
}

/* A hint that comes with an argument of the wrong kind, or with none, says nothing. */
void belay_add_attribute(belay_value *value, int place, const char *name) {
  ENTER(value_owner(value));
  IrAttribute attribute = find_attribute(self, name);
  if (ir_attribute_form(attribute) == IR_TAKES_NOTHING || attribute == IR_UWTABLE)
    add_attribute(self, value, place, graph_attribute(graph, attribute, 0));
  else
    NEED(self, ir_is_hint(attribute) || attribute == IR_MEMORY, "the attribute '%s' needs an argument", name);
}

void belay_add_int_attribute(belay_value *value, int place, const char *name, uint64_t number) {
  ENTER(value_owner(value));
  IrAttribute attribute = find_attribute(self, name);
  IrArgumentForm form = ir_attribute_form(attribute);
  NEED(self, form == IR_TAKES_ALIGNMENT || ir_is_hint(attribute), "the attribute '%s' takes no number", name);
  NEED(self, form != IR_TAKES_ALIGNMENT || (is_power_of_two(number) && number <= UINT32_MAX),
       "an alignment must be a power of two below 4 GiB");
  if (form == IR_TAKES_ALIGNMENT || (form == IR_TAKES_NUMBER && number))
    add_attribute(self, value, place, graph_attribute(graph, attribute, number));
}

void belay_add_type_attribute(belay_value *value, int place, const char *name, belay_type *type) {
  ENTER(value_owner(value));
  IrAttribute attribute = find_attribute(self, name);
  NEED(self, ir_attribute_form(attribute) == IR_TAKES_TYPE, "the attribute '%s' takes no type", name);
  add_attribute(self, value, place, graph_type_attribute(attribute, builder_type(self, type)));
}

void belay_add_string_attribute(belay_value *value, int place, const char *key, const char *text) {
  ENTER(value_owner(value));
  add_attribute(self, value, place,
                graph_string_attribute(graph, builder_string(self, key), string_of(text ? text : "")));
}

/* Calls */

static void follow_callee(Value *call, const CallShape *shape) {
  const Value *callee = shape->callee;
  if (!graph_is_function(callee) || callee->inner != shape->type) return;
  call->convention = callee->convention;
  uint32_t shift = wraps_call(call) ? STATEPOINT_PREFIX : 0;
  for (uint32_t place = PLACE_RESULT; callee->attributes && place < PLACE_FIRST_PARAMETER + shape->argument_count;
       place++)
    if (graph_attributes_at(callee, place))
      graph_set_attributes_at(call, place + (place == PLACE_RESULT ? 0 : shift), graph_attributes_at(callee, place));
}

typedef struct CallRequest {
  IrOp op;
  bool is_statepoint;
  belay_type *type;
  belay_value *callee;
  belay_value *const *arguments;
  unsigned count;
  belay_block *const *targets;
  unsigned target_count;
} CallRequest;

static belay_value *insert_call(belay_builder *builder, CallRequest request) {
  const Value *body = builder_body(builder);
  CallShape shape = {request.op, builder_function_type(builder->module, request.type),
                     *builder_operands(body, &request.callee, 1), .argument_count = request.count,
                     .successor_count = request.target_count};
  shape.arguments = builder_operands(body, request.arguments, request.count);
  shape.successors = builder_blocks(body, request.targets, request.target_count);
  Value *call = request.is_statepoint ? graph_statepoint(builder->module->built, &shape) : graph_call(&shape);
  follow_callee(call, &shape);
  return wrap_value(builder_place(builder, call));
}

belay_value *belay_build_call(belay_builder *builder, belay_type *function_type, belay_value *callee,
                              belay_value *const *arguments, unsigned count) {
  ENTER(builder_owner(builder), NULL);
  return insert_call(builder, (CallRequest){IR_CALL, false, function_type, callee, arguments, count, NULL, 0});
}

belay_value *belay_build_invoke(belay_builder *builder, belay_type *function_type, belay_value *callee,
                                belay_value *const *arguments, unsigned count, belay_block *normal,
                                belay_block *unwind) {
  ENTER(builder_owner(builder), NULL);
  return insert_call(builder, (CallRequest){IR_INVOKE, false, function_type, callee, arguments, count,
                                            (belay_block *[]){normal, unwind}, 2});
}

belay_value *belay_build_callbr(belay_builder *builder, belay_type *function_type, belay_value *assembly,
                                belay_value *const *arguments, unsigned count, belay_block *const *targets,
                                unsigned target_count) {
  ENTER(builder_owner(builder), NULL);
  NEED(self, target_count, "callbr needs a block to fall through to");
  return insert_call(builder,
                     (CallRequest){IR_CALLBR, false, function_type, assembly, arguments, count, targets, target_count});
}

void belay_set_tail_kind(belay_value *call, belay_tail_kind kind) {
  ENTER(value_owner(call));
  Value *instruction = builder_instruction(self, call);
  NEED(self, instruction->op == IR_CALL, "the instruction is not a plain call");
  instruction->detail = (uint8_t)builder_choice(self, kind, IR_NO_TAIL_MARK, IR_NO_TAIL);
}

void belay_add_bundle(belay_value *call, const char *tag, belay_value *const *operands, unsigned count) {
  ENTER(value_owner(call));
  Value *instruction = builder_call(self, call);
  String name = builder_string(self, tag);
  bool is_live = strcmp(tag, "gc-live") == 0;
  NEED(self, is_live || strcmp(tag, "deopt") == 0 || strcmp(tag, "gc-transition") == 0,
       "the operand bundle \"%s\" is not supported", tag);
  NEED(self, !is_live || is_statepoint(instruction), "only a statepoint can have the operand bundle \"gc-live\"");
  NEED(self, !graph_find_bundle(instruction, name, &(uint32_t){0}), "the call already has the operand bundle \"%s\"",
       tag);
  if (count || !is_live)
    graph_add_bundle(instruction, name, builder_operands(body_of(instruction), operands, count), count);
}

/* Statepoints */

static Value *builder_statepoint(belay_module *module, belay_value *value) {
  Value *call = builder_call(module, value);
  NEED(module, wraps_call(call), "the call is not a statepoint");
  return call;
}

belay_value *belay_build_statepoint(belay_builder *builder, belay_type *function_type, belay_value *callee,
                                    belay_value *const *arguments, unsigned count) {
  ENTER(builder_owner(builder), NULL);
  return insert_call(builder, (CallRequest){IR_CALL, true, function_type, callee, arguments, count, NULL, 0});
}

belay_value *belay_build_statepoint_invoke(belay_builder *builder, belay_type *function_type, belay_value *callee,
                                           belay_value *const *arguments, unsigned count, belay_block *normal,
                                           belay_block *unwind) {
  ENTER(builder_owner(builder), NULL);
  return insert_call(builder, (CallRequest){IR_INVOKE, true, function_type, callee, arguments, count,
                                            (belay_block *[]){normal, unwind}, 2});
}

void belay_configure_statepoint(belay_value *statepoint, uint64_t id, unsigned patch_bytes, unsigned flags) {
  ENTER(value_owner(statepoint));
  graph_configure_statepoint(builder_statepoint(self, statepoint), id, patch_bytes, flags);
}

belay_value *belay_build_gc_result(belay_builder *builder, belay_value *statepoint) {
  ENTER(builder_owner(builder), NULL);
  Type *type = wrapped_type(builder_statepoint(self, statepoint))->element;
  NEED(self, graph_is_sized(type), "the statepoint's callee has no result");
  Value *token = *builder_operands(builder_body(builder), &statepoint, 1);
  return wrap_value(builder_place(builder, graph_gc_result(self->built, token, type)));
}

belay_value *belay_build_gc_relocate(belay_builder *builder, belay_value *statepoint, belay_value *landing_pad,
                                     unsigned base, unsigned derived) {
  ENTER(builder_owner(builder), NULL);
  uint32_t count;
  const Use *live = graph_find_bundle(builder_statepoint(self, statepoint), STRING("gc-live"), &count);
  NEED(self, base < count && derived < count, "an index is out of range: the statepoint has %u live values", count);
  Value *token = *builder_operands(builder_body(builder), landing_pad ? &landing_pad : &statepoint, 1);
  return wrap_value(
      builder_place(builder, graph_gc_relocate(self->built, token, live[derived].value->type, base, derived)));
}
