/* The builder's calls, statepoints and attributes. */
#include "api/builder.h"
#include "read/text/keywords.h"

/* Attributes. A set, and an array of sets, is never changed once made, since a call may share its callee's. */

static IrCall *builder_call(belay_module *module, belay_value *value) {
  const IrInst *inst = builder_inst(module, value);
  NEED(module, ir_is_call(inst->op), "the instruction is not a call");
  return inst->call;
}

static IrSignature *signature_of(belay_module *module, belay_value *value) {
  return value->kind == VALUE_LOCAL ? &builder_call(module, value)->signature
                                    : &builder_function(module, value)->signature;
}

/* A new array of `count` sets, which starts with the first `kept` of `signature`. */
static const IrAttributes **copy_parameters(Arena *arena, const IrSignature *signature, uint32_t kept, uint32_t count) {
  const IrAttributes **parameters = ARENA_ZEROED(arena, const IrAttributes *, count);
  for (uint32_t i = 0; i < kept; i++) parameters[i] = ir_parameter_attributes(signature, i);
  return parameters;
}

static IrAttributes *edit_attributes(belay_module *module, belay_value *value, int place) {
  Arena *arena = &module->ir->arena;
  IrSignature *signature = signature_of(module, value);
  const IrAttributes **slot = place == BELAY_ON_RESULT ? &signature->result : &signature->function;
  if (place != BELAY_ON_RESULT && place != BELAY_ON_FUNCTION) {
    uint32_t count =
        value->kind == VALUE_LOCAL ? inst_of(value)->call->argument_count : (uint32_t)signature->type->count;
    NEED(module, place >= 0 && (uint32_t)place < count, "there is no parameter %d", place);
    const IrAttributes **parameters = copy_parameters(arena, signature, count, count);
    signature->parameters = parameters;
    slot = &parameters[place];
  }
  IrAttributes *edited = *slot ? arena_copy(arena, *slot, sizeof **slot) : ARENA_NEW(arena, IrAttributes);
  *slot = edited;
  return edited;
}

void belay_set_convention(belay_value *value, unsigned convention) {
  enum { LAST_CONVENTION = 1023 };
  ENTER(OWNER(value));
  NEED(self, convention <= LAST_CONVENTION, "a calling convention's number is at most %d", LAST_CONVENTION);
  signature_of(self, value)->convention = convention;
}

/* The builder knows the attributes that the text does. */
static IrAttribute find_attribute(belay_module *module, const char *name) {
  NEED(module, name, "the name is NULL");
  if (!module->keywords) {
    module->keywords = ARENA_NEW(&module->ir->arena, KeywordTable);
    keywords_fill(module->keywords);
  }
  const Keyword *keyword = keywords_find(module->keywords, string_of(name));
  NEED(module, keyword->kind == KEYWORD_ATTRIBUTE, "unknown attribute '%s'", name);
  NEED(module, !ir_is_refused(keyword->value), "the attribute '%s' is not supported", name);
  return keyword->value;
}

static void add_attribute(belay_value *value, int place, IrAttributeValue added) {
  belay_module *module = value->module;
  ir_add_attribute(&module->ir->arena, edit_attributes(module, value, place), added, place == BELAY_ON_FUNCTION);
}

/* A hint that comes with an argument of the wrong kind, or with none, says nothing. */
void belay_add_attribute(belay_value *value, int place, const char *name) {
  ENTER(OWNER(value));
  IrAttribute attribute = find_attribute(self, name);
  if (ir_attribute_form(attribute) == IR_TAKES_NOTHING || attribute == IR_UWTABLE)
    add_attribute(value, place, (IrAttributeValue){.attribute = attribute});
  else
    NEED(self, ir_is_hint(attribute) || attribute == IR_MEMORY, "the attribute '%s' needs an argument", name);
}

void belay_add_int_attribute(belay_value *value, int place, const char *name, uint64_t number) {
  ENTER(OWNER(value));
  IrAttribute attribute = find_attribute(self, name);
  IrArgumentForm form = ir_attribute_form(attribute);
  NEED(self, form == IR_TAKES_ALIGNMENT || ir_is_hint(attribute), "the attribute '%s' takes no number", name);
  NEED(self, form != IR_TAKES_ALIGNMENT || (is_power_of_two(number) && number <= UINT32_MAX),
       "an alignment must be a power of two below 4 GiB");
  if (form == IR_TAKES_ALIGNMENT || (form == IR_TAKES_NUMBER && number))
    add_attribute(value, place, (IrAttributeValue){attribute, .number = number});
}

void belay_add_type_attribute(belay_value *value, int place, const char *name, belay_type *type) {
  ENTER(OWNER(value));
  IrAttribute attribute = find_attribute(self, name);
  NEED(self, ir_attribute_form(attribute) == IR_TAKES_TYPE, "the attribute '%s' takes no type", name);
  add_attribute(value, place, (IrAttributeValue){attribute, .type = builder_type(self, type)});
}

void belay_add_string_attribute(belay_value *value, int place, const char *key, const char *text) {
  ENTER(OWNER(value));
  IrStringAttribute added = {builder_string(self, key), builder_string(self, text ? text : "")};
  IrAttributes *attributes = edit_attributes(self, value, place);
  if (string_equal(added.key, STRING("gc-leaf-function"))) attributes->flags |= BIT(IR_GC_LEAF);
  IrStringAttribute *strings = ARENA_ARRAY(arena, IrStringAttribute, attributes->string_count + 1);
  uint32_t count = 0;
  for (uint32_t i = 0; i < attributes->string_count; i++)
    if (!string_equal(attributes->strings[i].key, added.key)) strings[count++] = attributes->strings[i];
  strings[count++] = added;
  attributes->strings = strings;
  attributes->string_count = count;
}

/* Calls */

static void follow_callee(Arena *arena, IrCall *call, const IrGlobal *callee) {
  call->intrinsic = callee->intrinsic;
  const IrSignature *declared = &callee->signature;
  if (declared->type != call->signature.type) return;
  call->signature.convention = declared->convention;
  call->signature.result = declared->result;
  if (declared->parameters)
    call->signature.parameters = copy_parameters(
        arena, declared, (uint32_t)MIN(declared->type->count, call->argument_count), call->argument_count);
}

static belay_value *insert_call(belay_builder *builder, IrOp op, belay_type *function_type, belay_value *callee,
                                belay_value *const *arguments, unsigned count) {
  belay_module *module = builder->module;
  IrFunction *body = builder_body(builder);
  NEED(module, arguments || !count, "the array of arguments is NULL");
  NEED(module, count < INT32_MAX, "too many arguments");
  IrCall *call = ARENA_NEW(body->arena, IrCall);
  call->signature.type = builder_function_type(module, function_type);
  call->argument_count = count;
  belay_value *result = builder_insert_converted(builder, op, call->signature.type->element, NULL, count + 1);
  IrValue *operands = inst_of(result)->operands;
  inst_of(result)->call = call;
  for (unsigned i = 0; i <= count; i++) operands[i] = builder_operand(module, body, i ? arguments[i - 1] : callee);
  const IrGlobal *named = ir_direct_callee(body, inst_of(result));
  if (named) follow_callee(body->arena, call, named);
  return result;
}

static belay_value *with_edges(belay_value *invoke, belay_block *normal, belay_block *unwind) {
  builder_set_successors(invoke, (belay_block *[]){normal, unwind}, 2);
  return invoke;
}

belay_value *belay_build_call(belay_builder *builder, belay_type *function_type, belay_value *callee,
                              belay_value *const *arguments, unsigned count) {
  ENTER(OWNER(builder), NULL);
  return insert_call(builder, IR_CALL, function_type, callee, arguments, count);
}

belay_value *belay_build_invoke(belay_builder *builder, belay_type *function_type, belay_value *callee,
                                belay_value *const *arguments, unsigned count, belay_block *normal,
                                belay_block *unwind) {
  ENTER(OWNER(builder), NULL);
  return with_edges(insert_call(builder, IR_INVOKE, function_type, callee, arguments, count), normal, unwind);
}

belay_value *belay_build_callbr(belay_builder *builder, belay_type *function_type, belay_value *assembly,
                                belay_value *const *arguments, unsigned count, belay_block *const *targets,
                                unsigned target_count) {
  ENTER(OWNER(builder), NULL);
  NEED(self, target_count, "callbr needs a block to fall through to");
  belay_value *result = insert_call(builder, IR_CALLBR, function_type, assembly, arguments, count);
  builder_set_successors(result, targets, target_count);
  return result;
}

void belay_set_tail_kind(belay_value *call, belay_tail_kind kind) {
  ENTER(OWNER(call));
  NEED(self, builder_inst(self, call)->op == IR_CALL, "the instruction is not a plain call");
  inst_of(call)->call->tail = builder_choice(self, kind, IR_NO_TAIL_MARK, IR_NO_TAIL);
}

void belay_add_bundle(belay_value *call, const char *tag, belay_value *const *operands, unsigned count) {
  ENTER(OWNER(call));
  IrCall *details = builder_call(self, call);
  NEED(self, tag && (operands || !count), "the tag or the array of operands is NULL");
  NEED(self, count < INT32_MAX / 2, "too many operands");
  const IrInst *inst = inst_of(call);
  const IrValue *place = ir_live_operands(inst);
  bool was_there = details->live_count;
  if (strcmp(tag, "deopt") == 0) {
    was_there = details->has_deopt;
    details->has_deopt = true;
    details->deopt_count = count;
  } else if (strcmp(tag, "gc-transition") == 0) {
    place = ir_transition_operands(inst);
    was_there = details->has_transition;
    details->has_transition = true;
    details->transition_count = count;
  } else {
    NEED(self, strcmp(tag, "gc-live") == 0, "the operand bundle \"%s\" is not supported", tag);
    NEED(self, details->safepoint == IR_STATEPOINT, "only a statepoint can have the operand bundle \"gc-live\"");
    details->live_count = count;
  }
  NEED(self, !was_there, "the call already has the operand bundle \"%s\"", tag);

  uint32_t before = (uint32_t)(place - inst->operands), after = inst->operand_count - before;
  IrValue *all = ARENA_ARRAY(arena, IrValue, (uint64_t)before + count + after);
  memcpy(all, inst->operands, before * sizeof *all);
  memcpy(all + before + count, place, after * sizeof *all);
  for (unsigned i = 0; i < count; i++) all[before + i] = builder_operand(self, call->body, operands[i]);
  inst_of(call)->operands = all;
  inst_of(call)->operand_count += count;
}

/* Statepoints */

static belay_value *make_statepoint(belay_value *call) {
  IrInst *inst = inst_of(call);
  inst->type = ir_simple_type(call->module->ir, IR_TYPE_TOKEN);
  inst->call->safepoint = IR_STATEPOINT;
  inst->call->statepoint_id = IR_DEFAULT_STATEPOINT_ID;
  return call;
}

static IrCall *builder_statepoint(belay_module *module, belay_value *value) {
  IrCall *call = builder_call(module, value);
  NEED(module, call->safepoint == IR_STATEPOINT, "the call is not a statepoint");
  return call;
}

belay_value *belay_build_statepoint(belay_builder *builder, belay_type *function_type, belay_value *callee,
                                    belay_value *const *arguments, unsigned count) {
  ENTER(OWNER(builder), NULL);
  return make_statepoint(insert_call(builder, IR_CALL, function_type, callee, arguments, count));
}

belay_value *belay_build_statepoint_invoke(belay_builder *builder, belay_type *function_type, belay_value *callee,
                                           belay_value *const *arguments, unsigned count, belay_block *normal,
                                           belay_block *unwind) {
  ENTER(OWNER(builder), NULL);
  belay_value *invoke = insert_call(builder, IR_INVOKE, function_type, callee, arguments, count);
  return make_statepoint(with_edges(invoke, normal, unwind));
}

void belay_configure_statepoint(belay_value *statepoint, uint64_t id, unsigned patch_bytes, unsigned flags) {
  ENTER(OWNER(statepoint));
  IrCall *call = builder_statepoint(self, statepoint);
  call->statepoint_id = id;
  call->patch_bytes = patch_bytes;
  call->statepoint_flags = flags;
}

belay_value *belay_build_gc_result(belay_builder *builder, belay_value *statepoint) {
  ENTER(OWNER(builder), NULL);
  const IrType *type = builder_statepoint(self, statepoint)->signature.type->element;
  NEED(self, type->is_sized, "the statepoint's callee has no result");
  return builder_insert(builder, IR_GC_RESULT, type, &statepoint, 1);
}

belay_value *belay_build_gc_relocate(belay_builder *builder, belay_value *statepoint, belay_value *landing_pad,
                                     unsigned base, unsigned derived) {
  ENTER(OWNER(builder), NULL);
  uint32_t count = builder_statepoint(self, statepoint)->live_count;
  NEED(self, base < count && derived < count, "an index is out of range: the statepoint has %u live values", count);
  const IrType *type = ir_type_of(statepoint->body, ir_live_operands(inst_of(statepoint))[derived]);
  belay_value *result = builder_insert(builder, IR_GC_RELOCATE, type, landing_pad ? &landing_pad : &statepoint, 1);
  inst_of(result)->relocate.base = base;
  inst_of(result)->relocate.derived = derived;
  return result;
}
