/* Built modules, and the checked conversion of the public handles. */
#include "api/builder.h"
#include "ir/metadata.h"

#include <stdio.h>

static IrFunction *copy_body(IrModule *module, const IrGlobal *function, Arena *arena) {
  (void)module;
  return ir_function_copy(function->body, arena);
}

belay_module *belay_module_create(belay_context *context, const char *name) {
  belay_module *module = api_new_module(context, name);
  if (!module) return NULL;
  module->ir = driver_create_module(&context->settings, (String){0}, &module->target, &module->trap);
  if (!module->ir) {
    api_fail(context, module, &module->trap.error);
    belay_module_destroy(module);
    return NULL;
  }
  String triple = context->settings.options.triple; /* The context's, which outlives the module. */
  module->ir->triple = triple.length ? triple : string_of(module->target->architecture->default_triple);
  module->ir->name = module->ir->source_filename = string_of(module->name);
  module->ir->load_body = copy_body;
  module->ir->loader = module;
  module->trap.context = NO_POSITION;
  return module;
}

belay_status belay_module_status(const belay_module *module) { return module ? module->spoiled : BELAY_ERROR_INPUT; }

void belay_append_module_asm(belay_module *module, const char *text) {
  ENTER(module);
  NEED(self, text, "the text is NULL");
  buffer_print(&self->assembly, text);
  buffer_put8(&self->assembly, '\n');
  self->ir->assembly = buffer_string(&self->assembly);
}

belay_module *builder_enter(belay_module *module, const char *request) {
  if (!module || module->spoiled) return NULL;
  module->request = request;
  if (module->ir->load_body != copy_body) {
    module->trap.error = (Error){ERROR_INPUT, NO_POSITION, "the builder cannot add to a module that was read"};
    builder_spoil(module);
    return NULL;
  }
  module->ir->arena.trap = &module->trap;
  module->assembly.arena = &module->ir->arena;
  return module;
}

void builder_spoil(belay_module *module) {
  Error *error = &module->trap.error, cause = *error;
  if (cause.kind == ERROR_INPUT)
    snprintf(error->message, sizeof error->message, "%.40s: %.430s", module->request, cause.message);
  module->spoiled = api_fail(module->context, module, error);
}

/* The public numbers never change, so a run of the IR's may grow only at its end. */
#define AGREES(public_last, number, first, last)                                                                       \
  _Static_assert((public_last) == (number) && (first) + (number) == (last), "the public enumeration and the IR's "     \
                                                                            "agree")
AGREES(BELAY_FP128, 5, IR_TYPE_HALF, IR_TYPE_FP128);
AGREES(BELAY_FREM, 17, IR_ADD, IR_FREM);
AGREES(BELAY_ADDRSPACECAST, 12, IR_TRUNC, IR_ADDRSPACECAST);
AGREES(BELAY_EXTERN_WEAK, 10, IR_LINK_EXTERNAL, IR_LINK_EXTERN_WEAK);
AGREES(BELAY_PROTECTED, 2, IR_VISIBILITY_DEFAULT, IR_VISIBILITY_PROTECTED);
AGREES(BELAY_LOCAL_EXEC, 4, IR_TLS_NONE, IR_TLS_LOCAL_EXEC);
AGREES(BELAY_SLE, 41, 0, IR_SLE);
AGREES(BELAY_REAL_TRUE, 15, IR_FALSE, IR_TRUE);
AGREES(BELAY_IS_BASE, 1 << 12, 0, IR_IS_BASE);
AGREES(BELAY_SEQ_CST, 6, IR_NOT_ATOMIC, IR_SEQ_CST);
AGREES(BELAY_RMW_FMINIMUM, 20, IR_UPDATE_XCHG, IR_UPDATE_FMINIMUM);
AGREES(BELAY_NO_TAIL, 3, IR_NO_TAIL_MARK, IR_NO_TAIL);

uint32_t builder_choice(belay_module *module, unsigned given, uint32_t first, uint32_t last) {
  NEED(module, given <= last - first, "a value is not in its enumeration");
  return first + given;
}

String builder_string(belay_module *module, const char *text) {
  NEED(module, text, "a string is NULL");
  return arena_copy_string(&module->ir->arena, string_of(text));
}

const IrType *builder_type(belay_module *module, belay_type *type) {
  NEED(module, type, "a type is NULL");
  NEED(module, type_owner(type) == module, "a type belongs to another module");
  return (const IrType *)type;
}

const IrType *builder_sized_type(belay_module *module, belay_type *type) {
  const IrType *sized = builder_type(module, type);
  NEED(module, sized->is_sized, "type '%s' has no size", ir_type_name(&module->ir->arena, sized));
  return sized;
}

const IrType *builder_function_type(belay_module *module, belay_type *type) {
  const IrType *function = builder_type(module, type);
  NEED(module, function->kind == IR_TYPE_FUNCTION, "'%s' is not a function type",
       ir_type_name(&module->ir->arena, function));
  return function;
}

belay_value *builder_value(belay_module *module, belay_value *value) {
  NEED(module, value, "a value is NULL");
  NEED(module, value->module == module, "a value belongs to another module");
  return value;
}

const IrConstant *builder_constant(belay_module *module, belay_value *value) {
  ValueKind kind = builder_value(module, value)->kind;
  NEED(module, kind == VALUE_CONSTANT || kind == VALUE_GLOBAL, "a value is not a constant");
  return value->constant;
}

IrGlobal *builder_global(belay_module *module, belay_value *value) {
  NEED(module, builder_value(module, value)->kind == VALUE_GLOBAL, "the value is not a global");
  return value->global;
}

IrGlobal *builder_function(belay_module *module, belay_value *value) {
  NEED(module, builder_value(module, value)->kind == VALUE_GLOBAL && value->global->kind == IR_GLOBAL_FUNCTION,
       "the value is not a function");
  return value->global;
}

IrInst *builder_inst(belay_module *module, belay_value *value) {
  NEED(module, builder_value(module, value)->kind == VALUE_LOCAL && value->block, "the value is not an instruction");
  return inst_of(value);
}

const IrType *value_type(belay_module *module, belay_value *value) {
  switch (builder_value(module, value)->kind) {
  case VALUE_LOCAL: return inst_of(value)->type;
  case VALUE_ASSEMBLY: return ir_pointer_type(module->ir, &module->trap, 0);
  case VALUE_METADATA: return ir_simple_type(module->ir, IR_TYPE_METADATA);
  default: return value->constant->type;
  }
}

IrValue builder_operand(belay_module *module, IrFunction *body, belay_value *value) {
  ValueKind kind = builder_value(module, value)->kind;
  if (kind == VALUE_LOCAL) {
    NEED(module, value->body == body, "a value belongs to another function");
    return value->id;
  }
  if (kind == VALUE_CONSTANT || kind == VALUE_GLOBAL) return ir_add_constant(body, value->constant);
  IrValue id =
      ir_add_inst(body, kind == VALUE_ASSEMBLY ? IR_INLINE_ASM : IR_METADATA, value_type(module, value), NULL, 0);
  if (kind == VALUE_ASSEMBLY)
    ir_inst(body, id)->assembly = value->assembly;
  else
    ir_inst(body, id)->text = value->text;
  return id;
}

IrBlockId builder_block(belay_module *module, const IrFunction *body, belay_block *block) {
  NEED(module, block, "a block is NULL");
  NEED(module, block->function->body == body, "a block belongs to another function");
  return block->id;
}

belay_value *wrap_constant(belay_module *module, const IrConstant *constant) {
  belay_value *value = ARENA_ARRAY(&module->ir->arena, belay_value, 1);
  *value = (belay_value){.module = module, .kind = VALUE_CONSTANT, .constant = constant};
  return value;
}

/* Positions */

belay_builder *belay_builder_create(belay_module *module) {
  ENTER(module, NULL);
  belay_builder *builder = ARENA_NEW(arena, belay_builder);
  builder->module = self;
  return builder;
}

static void position(belay_builder *builder, belay_block *block) {
  NEED(builder->module, block, "the block is NULL");
  NEED(builder->module, block->module == builder->module, "the block belongs to another module");
  builder->block = block;
  builder->before = 0;
}

void belay_position_at_end(belay_builder *builder, belay_block *block) {
  ENTER(OWNER(builder));
  position(builder, block);
}

void belay_position_at_start(belay_builder *builder, belay_block *block) {
  ENTER(OWNER(builder));
  position(builder, block);
  builder->before = ir_block(block->function->body, block->id)->first;
}

void belay_position_before(belay_builder *builder, belay_value *instruction) {
  ENTER(OWNER(builder));
  builder_inst(self, instruction);
  position(builder, instruction->block);
  builder->before = instruction->id;
}

belay_block *belay_insert_block(belay_builder *builder) { return builder ? builder->block : NULL; }

IrFunction *builder_body(const belay_builder *builder) {
  NEED(builder->module, builder->block, "the builder has no position");
  return builder->block->function->body;
}

belay_value *builder_insert_converted(belay_builder *builder, IrOp op, const IrType *type, const IrValue *operands,
                                      uint32_t count) {
  belay_module *module = builder->module;
  IrFunction *body = builder_body(builder);
  IrValue id = ir_add_inst(body, op, type, operands, count);
  if (body->debug) ir_inst(body, id)->debug_location = builder_location(builder);
  if (builder->before) {
    NEED(module, !ir_is_terminator(op), "a terminator must be the last instruction of its block");
    ir_link_before(body, builder->before, id);
  } else {
    NEED(module, !belay_block_is_terminated(builder->block), "the block already has a terminator");
    ir_append(body, builder->block->id, id);
  }
  belay_value *value = ARENA_ARRAY(body->arena, belay_value, 1);
  *value = (belay_value){
      .module = module, .kind = VALUE_LOCAL, .body = body, .block = builder->block, .id = id, .room = count};
  return value;
}

belay_value *builder_insert(belay_builder *builder, IrOp op, const IrType *type, belay_value *const *operands,
                            uint32_t count) {
  belay_value *value = builder_insert_converted(builder, op, type, NULL, count);
  IrValue *converted = inst_of(value)->operands;
  for (uint32_t i = 0; i < count; i++) converted[i] = builder_operand(builder->module, value->body, operands[i]);
  return value;
}

void builder_set_successors(belay_value *terminator, belay_block *const *targets, uint32_t count) {
  NEED(terminator->module, targets || !count, "the array of blocks is NULL");
  IrBlock *block = ir_block(terminator->body, terminator->block->id);
  block->successors = ARENA_ARRAY(terminator->body->arena, IrBlockId, count);
  block->successor_count = count;
  for (uint32_t i = 0; i < count; i++)
    block->successors[i] = builder_block(terminator->module, terminator->body, targets[i]);
}
