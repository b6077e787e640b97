/* Imports a body, as it was written. An instruction that is used before it is made has a stand-in until then. */
#include "graph/attribute.h"
#include "graph/import/importer.h"
#include "graph/instruction.h"

typedef struct BodyImporter {
  Importer *importer;
  const IrFunction *body;
  Value **values, **blocks, **locations; /* By the body's own numbers. */
  uint32_t next_record;
} BodyImporter;

static Value *import_leaf(const BodyImporter *self, const IrInst *inst) {
  Importer *importer = self->importer;
  if (inst->op == IR_CONSTANT) return import_constant(importer, inst->constant);
  if (inst->op != IR_METADATA) return graph_create_value(KIND_ARGUMENT, 0, import_type(importer, inst->type), NULL, 0);
  MetadataId node = ir_attachment(inst, IR_MD_OPERAND);
  if (node) return import_node(importer, node);
  return inst->text ? graph_string(importer->graph, *inst->text) : graph_tuple(importer->graph, 0, NULL, 0);
}

static Value *value_of(const BodyImporter *self, IrValue value) {
  if (!self->values[value]) self->values[value] = import_leaf(self, ir_inst(self->body, value));
  return self->values[value];
}

static Value **values_of(const BodyImporter *self, const IrValue *values, uint32_t count, uint32_t more) {
  Value **made = ARENA_ARRAY(self->importer->body_arena, Value *, (uint64_t)count + more);
  for (uint32_t i = 0; i < count; i++) made[i] = value_of(self, values[i]);
  return made;
}

static Value *location_of(const BodyImporter *self, uint32_t place) {
  if (!place || self->locations[place]) return self->locations[place];
  DebugLocation location = self->body->debug->locations.items[place - 1];
  if (!location.scope) return NULL;
  Value *scope = import_node(self->importer, location.scope);
  return self->locations[place] =
             graph_location(self->importer->graph, location, scope, import_node(self->importer, location.inlined_at));
}

/* Calls */

static Value *import_callee(const BodyImporter *self, IrValue value, Type *type) {
  const IrInst *callee = ir_inst(self->body, value);
  if (callee->op != IR_INLINE_ASM) return value_of(self, value);
  const IrInlineAsm *assembly = callee->assembly;
  return graph_assembly(type, assembly->text, assembly->constraints,
                        assembly->has_side_effects * ASM_HAS_SIDE_EFFECTS | assembly->aligns_stack * ASM_ALIGNS_STACK |
                            assembly->is_intel * ASM_IS_INTEL | assembly->can_unwind * ASM_UNWINDS);
}

static void import_bundles(const BodyImporter *self, const IrInst *inst, Value *made) {
  const IrCall *call = inst->call;
  const IrValue *operands[] = {ir_other_operands(inst), ir_transition_operands(inst), ir_deopt_operands(inst),
                               ir_live_operands(inst)};
  uint32_t counts[] = {0, call->transition_count, call->deopt_count, call->live_count};
  for (uint32_t i = 0; i < call->bundle_count + IR_BUNDLE_LIVE; i++) {
    bool is_listed = i < call->bundle_count;
    IrBundleKind kind = is_listed ? call->bundles[i].kind : i - call->bundle_count + 1;
    uint32_t count = kind ? counts[kind] : call->bundles[i].operand_count;
    if (!is_listed && !count) continue;
    graph_add_bundle(made, is_listed ? call->bundles[i].tag : string_of(ir_bundle_tags[kind]),
                     values_of(self, operands[kind], count, 0), count);
    operands[kind] += count;
    counts[kind] = 0;
  }
}

static Value *import_call(const BodyImporter *self, const IrInst *inst, Value *const *successors,
                          uint32_t successor_count) {
  Importer *importer = self->importer;
  const IrCall *call = inst->call;
  CallShape shape = {inst->op, import_type(importer, call->signature.type), .successors = successors,
                     .argument_count = call->argument_count, .successor_count = successor_count};
  shape.callee = import_callee(self, inst->operands[0], shape.type);
  shape.arguments = values_of(self, ir_arguments(inst), call->argument_count, 0);
  Value *made = call->safepoint ? graph_statepoint(importer->module, &shape) : graph_call(&shape);
  Value *target = graph_attributes_at(made, PLACE_FIRST_PARAMETER + STATEPOINT_TARGET);
  made->attributes =
      import_attributes(importer, &call->signature, call->argument_count, call->safepoint ? STATEPOINT_PREFIX : 0);
  made->convention = (uint16_t)call->signature.convention;
  made->detail = call->tail;
  if (call->safepoint) {
    graph_configure_statepoint(made, call->statepoint_id, call->patch_bytes, call->statepoint_flags);
    graph_set_attributes_at(made, PLACE_FIRST_PARAMETER + STATEPOINT_TARGET, target);
    graph_set_attributes_at(made, PLACE_RESULT, NULL);
  }
  import_bundles(self, inst, made);
  return made;
}

/* Other instructions */

static Value *import_terminator(const BodyImporter *self, const IrInst *inst, Type *type) {
  const IrBlock *block = ir_block(self->body, inst->block);
  uint32_t count = block->successor_count, first = ir_is_call(inst->op) ? 0 : MIN(inst->operand_count, 1);
  Value **operands = values_of(self, inst->operands, first, count);
  uint32_t turn = inst->op == IR_CATCHSWITCH && inst->detail;
  for (uint32_t i = 0; i < count; i++)
    operands[first + (inst->op == IR_BR ? count - 1 - i : (i + turn) % count)] = self->blocks[block->successors[i]];
  if (ir_is_call(inst->op)) return import_call(self, inst, operands, count);
  Value *made = graph_instruction(inst->op, type, operands, first + count);
  made->detail = (uint8_t)turn;
  for (uint32_t i = 1; inst->op == IR_SWITCH && i < count; i++)
    made->partners[i + 1] = value_of(self, inst->operands[i]);
  return made;
}

static void import_memory_details(const BodyImporter *self, const IrInst *inst, Value *made) {
  Graph *graph = self->importer->graph;
  made->ordering = inst->ordering;
  made->log_alignment = inst->log_alignment;
  if (inst->ordering && inst->text) made->scope = graph_scope(graph, *inst->text);
  if (inst->flags & IR_SINGLE_THREAD) made->scope = GRAPH_SINGLE_THREAD;
  if (!(inst->flags & IR_ALIGNMENT_IMPLIED) || (inst->op != IR_LOAD && inst->op != IR_STORE)) return;
  Type *accessed = inst->op == IR_LOAD ? made->type : graph_operand(made, 0)->type;
  made->log_alignment = (uint8_t)lowest_bit(layout_measure(&self->importer->module->layout, accessed)->alignment);
}

static Value *import_instruction(const BodyImporter *self, const IrInst *inst) {
  Importer *importer = self->importer;
  Type *type = import_type(importer, inst->type);
  if (ir_is_terminator(inst->op)) return import_terminator(self, inst, type);
  if (inst->op == IR_CALL) return import_call(self, inst, NULL, 0);
  Value **operands = values_of(self, inst->operands, inst->operand_count, 1);
  if (inst->op == IR_GC_RESULT) return graph_gc_result(importer->module, operands[0], type);
  if (inst->op == IR_GC_RELOCATE)
    return graph_gc_relocate(importer->module, operands[0], type, inst->relocate.base, inst->relocate.derived);
  if (inst->op == IR_STORE || graph_is_funclet_pad(inst->op)) { /* The first goes last. */
    operands[inst->operand_count] = operands[0];
    operands++;
  }
  Value *made = graph_instruction(inst->op, type, operands, inst->operand_count);
  made->detail = inst->detail;
  if (ir_op_has(inst->op, IR_OP_ALIGNED) || inst->op == IR_FENCE) import_memory_details(self, inst, made);
  if (inst->op == IR_ALLOCA || inst->op == IR_GEP) made->inner = import_type(importer, inst->element_type);
  if (inst->op == IR_EXTRACTVALUE || inst->op == IR_INSERTVALUE)
    made->indices = graph_path(importer->graph, inst->path->indices, inst->path->count);
  if (inst->op == IR_SHUFFLEVECTOR)
    made->indices =
        graph_string(importer->graph, (String){(const char *)inst->lanes, (size_t)type->count * sizeof *inst->lanes});
  for (uint32_t i = 0; inst->op == IR_PHI && i < inst->operand_count; i++)
    made->partners[i] = self->blocks[inst->incoming[i]];
  return made;
}

/* Debug records */

static Value *import_debug_operand(const BodyImporter *self, uint32_t index) {
  IrValue value = self->body->debug->operands.items[index].value;
  return value ? graph_wrap(value_of(self, value)) : graph_tuple(self->importer->graph, 0, NULL, 0);
}

static Value *import_expression(Importer *importer, MetadataId id) {
  return id ? import_node(importer, id) : graph_debug_expression(importer->graph, NULL, 0);
}

static Value *import_record(const BodyImporter *self, const DebugRecord *record) {
  Importer *importer = self->importer;
  uint32_t count = record->operand_count - (record->kind == DEBUG_ASSIGN);
  Value **values = ARENA_ARRAY(importer->body_arena, Value *, record->operand_count);
  for (uint32_t i = 0; i < record->operand_count; i++)
    values[i] = import_debug_operand(self, record->first_operand + i);
  Value *parts[RECORD_HOME_EXPRESSION + 1] = {import_node(importer, record->variable)};
  if (record->kind != DEBUG_LABEL) {
    parts[RECORD_VALUE] =
        record->is_list || count != 1 ? graph_argument_list(importer->graph, values, count) : values[0];
    parts[RECORD_EXPRESSION] = import_expression(importer, record->expression);
  }
  if (record->kind == DEBUG_ASSIGN) {
    parts[RECORD_ASSIGNMENT] = import_node(importer, record->assignment);
    parts[RECORD_HOME] = values[count];
    parts[RECORD_HOME_EXPRESSION] = import_expression(importer, record->home_expression);
  }
  return graph_create_record(importer->graph, record->kind, parts, location_of(self, record->location));
}

/* The whole */

static String name_in(const IrStringList *list, uint32_t index) {
  return list && index < list->count ? list->items[index] : STRING("");
}

/* Without those that the graph has in another form. belay's builder sets flags where text has attachments. */
static uint32_t import_flags(const IrInst *inst) {
  static const struct {
    uint32_t flag, kind;
  } marks[] = {{IR_UNPREDICTABLE, IR_MD_UNPREDICTABLE},
               {IR_IS_BASE, IR_MD_IS_BASE_VALUE},
               {IR_ROOTED, IR_MD_ROOTED},
               {IR_MAKE_IMPLICIT, IR_MD_MAKE_IMPLICIT}};
  uint32_t flags = inst->flags & ~(uint32_t)(IR_SINGLE_THREAD | IR_ALIGNMENT_IMPLIED);
  for (size_t i = 0; inst->attachments && i < COUNT_OF(marks); i++)
    if (ir_attachment(inst, marks[i].kind)) flags &= ~marks[i].flag;
  return flags;
}

static void import_block(BodyImporter *self, IrBlockId id) {
  const IrFunction *body = self->body;
  const IrNames *names = body->names;
  IR_FOR_EACH_INST (value, body, id) {
    while (body->debug && self->next_record < body->debug->records.count &&
           body->debug->records.items[self->next_record].before == value)
      graph_insert(self->blocks[id], import_record(self, &body->debug->records.items[self->next_record++]), NULL);
    const IrInst *written = names && value < names->calls.count ? names->calls.items[value] : NULL;
    const IrInst *inst = written ? written : ir_inst(body, value);
    Value *made = import_instruction(self, inst), *stand_in = self->values[value];
    made->flags = import_flags(inst);
    if (body->debug) made->location = location_of(self, inst->debug_location);
    import_attachments(self->importer, made, inst->attachments);
    graph_insert(self->blocks[id], made, NULL);
    graph_set_name(made, name_in(names ? &names->values : NULL, value));
    self->values[value] = made;
    if (!stand_in) continue;
    graph_replace_uses(stand_in, made);
    graph_delete(stand_in);
  }
}

void import_body(Importer *importer, Value *function, const IrGlobal *global) {
  Arena *arena = importer->body_arena;
  IrModule *ir = importer->request.ir;
  const IrFunction *body = ir->load_body(ir, global, arena);
  BodyImporter self = {importer,
                       body,
                       ARENA_ZEROED(arena, Value *, body->insts.count),
                       ARENA_ARRAY(arena, Value *, body->blocks.count),
                       ARENA_ZEROED(arena, Value *, body->debug ? body->debug->locations.count + 1 : 1),
                       0};
  for (uint32_t i = 0; i < function->inner->count; i++) {
    self.values[i + 1] = function->global->arguments[i];
    graph_set_name(self.values[i + 1], name_in(body->names ? &body->names->values : NULL, i + 1));
  }
  for (IrBlockId id = 0; id < body->blocks.count; id++) {
    uint32_t address_id = ir_block(body, id)->address_id;
    self.blocks[id] = address_id ? import_addressed_block(importer, global, address_id)
                                 : graph_create_block(importer->graph, STRING(""));
    graph_insert(function, self.blocks[id], NULL);
    graph_set_name(self.blocks[id], name_in(body->names ? &body->names->blocks : NULL, id));
  }
  if (!function->attachments) import_attachments(importer, function, body->attachments);
  for (IrBlockId id = 0; id < body->blocks.count; id++) import_block(&self, id);
}
