/* Turns an input's constants, attributes and bodies into the result's. */
#include "link/linker.h"

#define COPY(translator, items, count) arena_copy((translator)->arena, items, (size_t)(count) * sizeof *(items))

static const IrConstant *const *link_constants(Translator *translator, const IrConstant *const *list, uint64_t count) {
  const IrConstant **linked = ARENA_ARRAY(translator->arena, const IrConstant *, count);
  for (uint64_t i = 0; i < count; i++)
    linked[i] = i && list[i] == list[i - 1] ? linked[i - 1] : link_constant(translator, list[i]);
  return linked;
}

/* One that is in no list is an intrinsic, which text need not declare. */
static const IrGlobal *link_global(Translator *translator, const IrGlobal *global) {
  if (global->index != IR_UNLISTED) return translator->input->fates[global->index].named;
  IrGlobal *copy = COPY(translator, global, 1);
  copy->position = link_position(translator->input, global->position);
  copy->signature.type = copy->value_type = link_type(translator, global->value_type);
  return copy;
}

const IrConstant *link_constant(Translator *translator, const IrConstant *constant) {
  if (!constant) return NULL;
  IrConstant *copy = COPY(translator, constant, 1);
  copy->type = link_type(translator, constant->type);
  if (constant->spelling) {
    IrSpelling *spelling = COPY(translator, constant->spelling, 1);
    spelling->element_type = link_type(translator, spelling->element_type);
    spelling->operands = link_constants(translator, spelling->operands, spelling->operand_count);
    copy->spelling = spelling;
  }
  switch (constant->kind) {
  case IR_CONSTANT_AGGREGATE: copy->elements = link_constants(translator, constant->elements, copy->type->count); break;
  case IR_CONSTANT_ADDRESS: copy->global = link_global(translator, constant->global); break;
  case IR_CONSTANT_BLOCK_ADDRESS: copy->global = translator->input->fates[constant->global->index].own; break;
  case IR_CONSTANT_EXPRESSION:
    for (unsigned i = 0; i < 2; i++) copy->operands[i] = link_constant(translator, constant->operands[i]);
    break;
  default: break;
  }
  return copy;
}

static bool names_type(const IrAttributes *attributes) { return attributes && attributes->type; }

IrSignature link_signature(Translator *translator, IrSignature signature, uint32_t parameter_count) {
  const IrAttributes **parameters = NULL;
  for (uint32_t i = 0; signature.parameters && i < parameter_count; i++) {
    if (!names_type(signature.parameters[i])) continue;
    if (!parameters)
      parameters = arena_copy(translator->arena, signature.parameters, parameter_count * sizeof(const IrAttributes *));
    IrAttributes *copy = COPY(translator, parameters[i], 1);
    copy->type = link_type(translator, copy->type);
    parameters[i] = copy;
  }
  if (parameters) signature.parameters = parameters;
  signature.type = link_type(translator, signature.type);
  return signature;
}

static bool has_debug(const Input *input) { return input->module->metadata && input->module->metadata->units; }

/* Debug information that its own module ignores must not come to life. */
const IrAttachments *link_attachments(Translator *translator, const IrAttachments *list) {
  if (!list) return NULL;
  IrAttachments *copy = arena_allocate(translator->arena, sizeof *list + list->count * sizeof *list->items);
  *copy = (IrAttachments){.type = link_type(translator, list->type), .op = list->op};
  for (const IrAttachment *item = list->items; item < list->items + list->count; item++)
    if (item->kind != IR_MD_DBG || has_debug(translator->input))
      copy->items[copy->count++] = (IrAttachment){item->kind, link_id(translator->input, item->node), item->name};
  return copy->count ? copy : NULL;
}

static void link_instruction(Translator *translator, IrInst *inst) {
  translator->arena->trap->context = inst->position = link_position(translator->input, inst->position);
  inst->type = link_type(translator, inst->type);
  inst->attachments = link_attachments(translator, inst->attachments);
  if (inst->op == IR_CONSTANT) inst->constant = link_constant(translator, inst->constant);
  if (inst->op == IR_GEP || inst->op == IR_ALLOCA) inst->element_type = link_type(translator, inst->element_type);
  if (ir_is_call(inst->op))
    inst->call->signature = link_signature(translator, inst->call->signature, inst->call->argument_count);
}

static DebugBody *link_debug(const Input *input, const DebugBody *original, Arena *arena) {
  DebugBody *debug = ir_copy_debug(original, arena);
  debug->subprogram = link_id(input, debug->subprogram);
  VEC_FOR_EACH (location, &debug->locations) {
    location->scope = link_id(input, location->scope);
    location->inlined_at = link_id(input, location->inlined_at);
  }
  VEC_FOR_EACH (record, &debug->records) {
    MetadataId *ids[] = {&record->variable, &record->expression, &record->assignment, &record->home_expression};
    for (size_t i = 0; i < COUNT_OF(ids); i++) *ids[i] = link_id(input, *ids[i]);
  }
  return debug;
}

static void link_written_calls(Translator *translator, IrFunction *function) {
  IrNames *names = COPY(translator, function->names, 1);
  names->calls.items = arena_copy(translator->arena, names->calls.items, names->calls.count * sizeof(const IrInst *));
  VEC_FOR_EACH (call, &names->calls) {
    if (!*call) continue;
    IrInst *copy = COPY(translator, *call, 1);
    copy->call = COPY(translator, copy->call, 1);
    link_instruction(translator, copy);
    *call = copy;
  }
  function->names = names;
}

typedef struct Loading {
  const Origin *origin;
  Arena *arena;
  IrFunction *function;
} Loading;

static void load_original(void *argument) {
  Loading *loading = argument;
  IrModule *module = loading->origin->input->module;
  loading->arena->trap->context = loading->origin->global->position;
  loading->function = module->load_body(module, loading->origin->global, loading->arena);
}

IrFunction *link_load_body(IrModule *module, const IrGlobal *global, Arena *arena) {
  Linker *linker = module->loader;
  Loading loading = {.origin = global->body, .arena = arena};
  Input *input = loading.origin->input;
  host_lock(&linker->lock);
  if (input->module->detail != module->detail) input->module->detail = module->detail; /* Others may be reading it. */
  host_unlock(&linker->lock);
  link_call_input(input, arena, load_original, &loading);

  IrFunction *function = loading.function;
  Translator translator = {.input = input, .arena = arena};
  SourcePosition context = arena->trap->context;
  function->module = module;
  function->global = global;
  function->attachments = link_attachments(&translator, function->attachments);
  VEC_FOR_EACH (inst, &function->insts) link_instruction(&translator, inst);
  if (function->names && function->names->calls.count) link_written_calls(&translator, function);
  if (function->debug)
    function->debug = link_debug(input, function->debug, arena);
  else if (linker->source.units)
    function->debug = ARENA_NEW(arena, DebugBody);
  arena->trap->context = context;
  return function;
}
