/* Exports bodies: first prepares one, which numbers its values and checks that it holds together, and later loads it.
 */
#include "graph/attribute.h"
#include "graph/export/exporter.h"
#include "graph/instruction.h"
#include "ir/print/print.h"

/* ---- Preparing ---- */

static _Noreturn void reject(Exporter *exporter, const Value *function, const Value *instruction, const char *message) {
  Buffer place = {.arena = exporter->reader.arena};
  ir_print_name(&place, '@', function->global->exported->global->name);
  buffer_print(&place, ", block ");
  const Value *block = instruction->parent;
  block->name ? ir_print_name(&place, '%', graph_name(block)) : buffer_printf(&place, "%%b%u", block->number);
  reader_reject(&exporter->reader, "in %.*s, '%s': %s", STRING_ARGS(buffer_string(&place)),
                instruction->kind == KIND_RECORD ? debug_record_names[instruction->op] : graph_op_name(instruction),
                message);
}

static const Value *function_of(const Value *local) {
  return local->kind == KIND_INSTRUCTION && local->parent ? local->parent->parent : local->parent;
}

static bool is_block_of(const Value *block, const Value *function) {
  return block->kind == KIND_BLOCK && block->parent == function;
}

static void prepare_assembly(Exporter *exporter, Value *value) {
  if (value->stamp == exporter->stamp) return;
  IrInlineAsm assembly = {.text = graph_bytes(graph_operand(value, 0)),
                          .constraints = graph_bytes(graph_operand(value, 1)),
                          .has_side_effects = value->flags & ASM_HAS_SIDE_EFFECTS,
                          .aligns_stack = value->flags & ASM_ALIGNS_STACK,
                          .is_intel = value->flags & ASM_IS_INTEL,
                          .can_unwind = value->flags & ASM_UNWINDS};
  value->exported = arena_copy(exporter->reader.arena, &assembly, sizeof assembly);
  value->stamp = exporter->stamp;
}

static void prepare_metadata(Exporter *exporter, Value *metadata) {
  bool is_list = graph_is_node(metadata, METADATA_ARGUMENT_LIST);
  for (uint32_t i = 0; i < (is_list ? metadata->operand_count : 1); i++)
    export_metadata(exporter, is_list ? graph_operand(metadata, i) : metadata);
}

/* Returns what is wrong with it, if anything. */
static inline const char *prepare_operand(Exporter *exporter, const Value *function, Value *operand) {
  if (!operand) return "an operand is missing";
  if (operand->kind < KIND_GLOBAL) {
    if (function_of(operand) == function) return NULL;
    return operand->kind == KIND_BLOCK ? "a block is not in this function" : "an operand is not in this function";
  }
  if (graph_is_constant(operand))
    export_constant(exporter, operand);
  else if (operand->kind == KIND_ASSEMBLY)
    prepare_assembly(exporter, operand);
  else
    prepare_metadata(exporter, operand);
  return NULL;
}

static const char *prepare_details(Exporter *exporter, const Value *function, Value *instruction) {
  uint32_t successor_count = graph_successor_count(instruction);
  for (uint32_t i = 0; i < successor_count; i++)
    if (graph_successor(instruction, i)->value->kind != KIND_BLOCK) return "a successor is not a block";
  for (uint32_t i = 0; i < instruction->operand_count; i++)
    successor_count -= graph_operand(instruction, i)->kind == KIND_BLOCK;
  if (successor_count) return "a block cannot be an operand";
  if (graph_has(instruction, IR_OP_ENDS_BLOCK) && graph_skip_records(instruction->next, false))
    return "a terminator must be the last instruction of its block";
  for (uint32_t i = 0; instruction->op == IR_PHI && i < instruction->operand_count; i++)
    if (!is_block_of(instruction->partners[i], function)) return "an incoming block is not in this function";
  for (uint32_t i = 2; instruction->op == IR_SWITCH && i < instruction->operand_count; i++)
    export_constant(exporter, instruction->partners[i]);
  for (uint32_t i = 0;
       graph_has(instruction, IR_OP_CALL) && instruction->attributes && i < instruction->attributes->operand_count; i++)
    export_attributes(exporter, graph_operand(instruction->attributes, i), i == PLACE_FUNCTION);
  return NULL;
}

static const char *prepare_instruction(Exporter *exporter, const Value *function, Value *instruction) {
  if (instruction->location) export_location(exporter, instruction->location);
  if (instruction->kind == KIND_RECORD) {
    for (uint32_t i = 0; i < instruction->operand_count; i++) prepare_metadata(exporter, graph_operand(instruction, i));
    return NULL;
  }
  export_type(exporter, instruction->type);
  if (instruction->inner) export_type(exporter, instruction->inner);
  if (instruction->attachments) export_attachments(exporter, instruction->attachments);
  if (instruction->scope > GRAPH_SYSTEM) graph_scope_name(graph_of(instruction), instruction->scope);
  bool has_details = instruction->op == IR_PHI || ir_op_has(instruction->op, IR_OP_ENDS_BLOCK | IR_OP_CALL);
  for (uint32_t i = 0; i < instruction->operand_count; i++) {
    const char *fault = prepare_operand(exporter, function, graph_operand(instruction, i));
    if (fault) return fault;
    has_details |= graph_operand(instruction, i)->kind == KIND_BLOCK;
  }
  return has_details ? prepare_details(exporter, function, instruction) : NULL;
}

void export_prepare_body(Exporter *exporter, Value *function) {
  uint32_t values = 0, blocks = 0;
  while (values < function->inner->count) function->global->arguments[values]->number = values, values++;
  GRAPH_FOR_EACH (block, function->global->blocks) {
    block->number = blocks++;
    GRAPH_FOR_EACH (instruction, block->instructions) {
      instruction->number = values++;
      const char *fault = prepare_instruction(exporter, function, instruction);
      if (fault) reject(exporter, function, instruction, fault);
    }
  }
  function->global->value_count = values;
}

/* ---- Loading ---- */

typedef struct Loader {
  Body body;
  Exporter *exporter;
  const Value *function;
  IrValue *values; /* By number: what it became, or a forward reference to that, or 0. */
  const Value *location;
  uint32_t debug_location;
} Loader;

static IrValue load_operand(Loader *loader, Value *operand) {
  Body *body = &loader->body;
  if (operand->kind < KIND_GLOBAL) {
    IrValue *value = &loader->values[operand->number];
    if (!*value) *value = body_add_forward(body, operand->type->exported, NO_POSITION);
    if (*value & BODY_FORWARD) body_note_forward_use(body);
    return *value;
  }
  if (graph_is_constant(operand)) return body_constant(body, export_constant(loader->exporter, operand));
  if (operand->kind == KIND_ASSEMBLY) return body_inline_asm(body, operand->exported);
  bool is_list = graph_is_node(operand, METADATA_ARGUMENT_LIST);
  return body_metadata(body, is_list ? (MetadataValue){0} : export_metadata(loader->exporter, operand));
}

static void push_operands(Loader *loader, const Use *operands, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) body_push(&loader->body, load_operand(loader, operands[i].value));
}

static uint32_t load_location(Loader *loader, const Value *location) {
  if (location != loader->location) {
    DebugLocation loaded = export_location(loader->exporter, location);
    loader->debug_location = loaded.scope ? body_add_location(&loader->body, loaded) : 0;
    loader->location = location;
  }
  return loader->debug_location;
}

/* A value that is yet to be defined is unknown to a pass. */
static DebugOperand load_debug_operand(Loader *loader, Value *metadata) {
  Value *value = graph_unwrap(metadata);
  if (value && graph_is_constant(value))
    return body_debug_constant(&loader->body, export_constant(loader->exporter, value));
  if (!value || value->kind >= KIND_BLOCK || function_of(value) != loader->function) return (DebugOperand){0};
  IrValue known = loader->values[value->number];
  bool is_kept = (known && !(known & BODY_FORWARD)) || loader->body.reader.detail == IR_DETAIL_VERBATIM;
  return (DebugOperand){.value = is_kept ? load_operand(loader, value) : 0};
}

static MetadataId node_at(const Loader *loader, Value *const *parts, uint32_t place) {
  return parts[place] && parts[place]->kind == KIND_NODE ? export_node(loader->exporter, parts[place]) : 0;
}

/* Of a record, or of a call of the intrinsic that it replaces. */
static void load_record(Loader *loader, const Value *source, DebugRecordKind kind) {
  Body *body = &loader->body;
  if (!body_keeps_record(body, kind)) return;
  Value *parts[RECORD_HOME_EXPRESSION + 1] = {0};
  bool is_call = source->kind == KIND_INSTRUCTION;
  for (uint32_t i = 0; i < MIN(source->operand_count - is_call, COUNT_OF(parts)); i++)
    parts[is_call && kind != DEBUG_LABEL && i <= RECORD_VALUE ? RECORD_VALUE - i : i] = graph_operand(source, i);
  Value *values = parts[RECORD_VALUE];
  DebugRecord record = {.kind = kind,
                        .is_list = graph_is_node(values, METADATA_ARGUMENT_LIST),
                        .variable = node_at(loader, parts, RECORD_VARIABLE),
                        .expression = node_at(loader, parts, RECORD_EXPRESSION),
                        .location = load_location(loader, source->location)};
  for (uint32_t i = 0; kind != DEBUG_LABEL && i < (record.is_list ? values->operand_count : 1); i++)
    body_add_debug_operand(body, load_debug_operand(loader, record.is_list ? graph_operand(values, i) : values));
  record.before = body->function->insts.count;
  body_add_record(body, record);
  if (kind == DEBUG_ASSIGN)
    body_house_last_record(body, node_at(loader, parts, RECORD_ASSIGNMENT),
                           load_debug_operand(loader, parts[RECORD_HOME]).value,
                           node_at(loader, parts, RECORD_HOME_EXPRESSION));
}

static IrInst *load_call(Loader *loader, const Value *source) {
  Body *body = &loader->body;
  uint32_t count = graph_argument_count(source);
  IrCall *call = ARENA_NEW(body->reader.arena, IrCall);
  call->signature = export_signature(loader->exporter, source, count, body->reader.arena);
  call->tail = source->detail;
  body_push(body, load_operand(loader, graph_callee(source)));
  push_operands(loader, source->operands, count);
  for (uint32_t i = 0; i < graph_bundle_count(source); i++) {
    body_open_bundle(body, graph_bytes(graph_operand(source->bundles, i)));
    for (uint32_t left = graph_bundle_size(source, i); left--;)
      body_push_bundled(body, load_operand(loader, graph_operand(source, count++)));
  }
  return body_emit_call(body, source->op, call);
}

static IrInst *load_phi(Loader *loader, const Value *source) {
  Body *body = &loader->body;
  uint32_t earlier_users = body->forward_users.count;
  for (uint32_t i = 0; i < source->operand_count; i++) {
    body_push(body, load_operand(loader, graph_operand(source, i)));
    body_push(body, source->partners[i]->number);
  }
  IrInst *phi = body_emit_phi(body, source->type->exported, earlier_users);
  for (uint32_t i = 0; i < phi->operand_count; i++) {
    /* A constant that takes an instruction to compute is a new value each time, but a block must give only one. */
    Value *operand = graph_operand(source, i);
    if (operand->kind != KIND_EXPRESSION || export_constant(loader->exporter, operand)->kind != CONSTANT_DEFERRED)
      continue;
    for (uint32_t j = 0; j < i; j++)
      if (graph_operand(source, j) == operand) phi->operands[i] = phi->operands[j];
  }
  return phi;
}

static IrInst *load_plain(Loader *loader, const Value *source) {
  Body *body = &loader->body;
  IrOp op = source->op;
  uint32_t count = source->operand_count;
  if (op == IR_STORE || graph_is_funclet_pad(op)) push_operands(loader, source->operands + --count, 1);
  push_operands(loader, source->operands, ir_is_terminator(op) ? count - graph_successor_count(source) : count);
  for (uint32_t i = 2; op == IR_SWITCH && i < count; i++) body_push(body, load_operand(loader, source->partners[i]));
  IrInst *inst = body_emit(body, op, source->type->exported);
  inst->detail = source->detail;
  inst->ordering = source->ordering;
  inst->log_alignment = body_log_alignment(body, source->log_alignment);
  if (source->inner) inst->element_type = source->inner->exported;
  if (op == IR_SHUFFLEVECTOR) inst->lanes = source->indices->bytes;
  if (op == IR_EXTRACTVALUE || op == IR_INSERTVALUE) inst->path = source->indices->bytes;
  if (source->ordering && source->scope != GRAPH_SYSTEM)
    body_set_scope(body, inst, graph_scope_name(graph_of(source), source->scope));
  return inst;
}

static void load_instruction(Loader *loader, const Value *source) {
  Body *body = &loader->body;
  IrInst *inst = ir_is_call(source->op) ? load_call(loader, source)
                 : source->op == IR_PHI ? load_phi(loader, source)
                                        : load_plain(loader, source);
  inst->flags |= source->flags;
  if (ir_is_terminator(source->op)) {
    uint32_t count = graph_successor_count(source);
    IrBlockId *successors = body_successors(body, count);
    uint32_t turn = source->op == IR_CATCHSWITCH && source->detail;
    for (uint32_t i = 0; i < count; i++) successors[i] = graph_successor(source, (i + turn) % count)->value->number;
  }
  if (body->function->debug) inst->debug_location = load_location(loader, source->location);
  for (uint32_t i = 0; i < graph_attachment_count(source); i++)
    body_attach(body, inst, ((const IrAttachment *)source->attachments->exported)[i]);
  body_end_attachments(body, inst);
  IrValue *value = &loader->values[source->number];
  if (*value) body->forwards.items[*value & ~BODY_FORWARD].definition = body->last;
  *value = body->last;
  if (body->names && source->name) body_name(body, &body->names->values, body->last, graph_name(source));
}

static void load_block(Loader *loader, const Value *block) {
  Body *body = &loader->body;
  body_begin_block(body);
  if (body->names && block->name) body_name(body, &body->names->blocks, body->block, graph_name(block));
  for (const Use *use = body->function->global->block_address_count ? block->uses : NULL; use; use = use->next)
    if (use->user->kind == KIND_BLOCK_ADDRESS && use->user->stamp == loader->exporter->stamp)
      ir_block(body->function, body->block)->address_id = (uint32_t)((const IrConstant *)use->user->exported)->offset;
  GRAPH_FOR_EACH (instruction, block->instructions) {
    IrIntrinsic intrinsic = graph_is(instruction, IR_CALL) ? graph_called_intrinsic(instruction) : IR_NO_INTRINSIC;
    if (instruction->kind == KIND_RECORD)
      load_record(loader, instruction, instruction->op);
    else if (body_is_debug_intrinsic(intrinsic))
      load_record(loader, instruction, body_record_kind(intrinsic));
    else
      load_instruction(loader, instruction);
  }
}

/* What comes after loading counts on these. */
static void require_ends(Loader *loader) {
  GRAPH_FOR_EACH (block, loader->function->global->blocks)
    if (!graph_terminator(block))
      reader_reject(&loader->body.reader, "in @%.*s: block %%b%u must end with a terminator",
                    STRING_ARGS(graph_name(loader->function)), block->number);
}

IrFunction *export_load_body(IrModule *ir, const IrGlobal *function, Arena *arena) {
  Loader loader = {.exporter = ir->loader, .function = function->body};
  const Global *global = loader.function->global;
  Body *body = &loader.body;
  body_begin(body, &loader.exporter->reader, function, arena, global->value_count + global->value_count / 2 + 8);
  loader.values = ARENA_ZEROED(arena, IrValue, global->value_count);
  for (uint32_t i = 0; i < loader.function->inner->count; i++) {
    loader.values[i] = i + 1;
    if (body->names && global->arguments[i]->name)
      body_name(body, &body->names->values, i + 1, graph_name(global->arguments[i]));
  }
  GRAPH_FOR_EACH (block, global->blocks) load_block(&loader, block);
  if (body->gc_calls.count || body->deferred.count) require_ends(&loader);
  IrFunction *loaded = body_finish(body);
  if (!global->locals.values.count) loaded->names = NULL; /* It is then printed as messages name its blocks. */
  return loaded;
}
