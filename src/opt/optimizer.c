#include "opt/optimizer.h"

#include "ir/metadata.h"
#include "ir/pack.h"

#include <stdarg.h>
#include <stdio.h>

/* It is in no list until opt/ipo/usage.c finds that it is needed. */
IrValue opt_add_constant_variable(Optimizer *optimizer, const IrConstant *contents) {
  IrFunction *function = optimizer->function;
  IrGlobal variable = {.linkage = IR_LINK_PRIVATE,
                       .is_defined = true,
                       .is_constant = true,
                       .is_dso_local = true,
                       .has_unnamed_address = true,
                       .is_far = optimizer->options->code_model == CODE_MODEL_LARGE,
                       .index = IR_UNLISTED,
                       .position = function->global->position,
                       .name = STRING("table"),
                       .value_type = contents->type,
                       .initializer = ir_rescue_constant(contents, function->arena, optimizer->keep)};
  const IrType *pointer = ir_pointer_type(function->module, function->arena->trap, 0);
  const IrGlobal *kept = arena_copy(optimizer->keep, &variable, sizeof variable);
  return ir_add_constant(function, ir_constant_address(function->arena, pointer, kept, 0));
}

/* The front end's own source, if the module has lines. */
static void print_origin(Buffer *out, const IrFunction *function, const IrInst *inst) {
  if (!function->debug || !inst->debug_location) return;
  DebugLocation location = function->debug->locations.items[inst->debug_location - 1];
  Metadata scope = metadata_load(function->module, location.scope, out->arena);
  Metadata file = metadata_load(function->module, metadata_node(&scope, FIELD_FILE), out->arena);
  String name = metadata_string(&file, FIELD_FILENAME);
  if (name.length && location.line)
    buffer_printf(out, "%.*s:%u:%u: ", STRING_ARGS(name), location.line, location.column);
}

void opt_remark(const Optimizer *optimizer, IrValue at, const char *format, ...) {
  if (!optimizer->remarks) return;
  const IrFunction *function = optimizer->function;
  const IrInst *inst = ir_inst(function, at);
  char message[sizeof((Error *)0)->message];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);

  Buffer text = {.arena = optimizer->scratch};
  print_origin(&text, function, inst);
  buffer_printf(&text, "%s: in '%.*s': %s", optimizer->pass, STRING_ARGS(function->global->name), message);
  SourcePosition position = inst->position == NO_POSITION ? function->global->position : inst->position;
  VEC_PUSH(optimizer->keep, optimizer->remarks,
           (Remark){position, arena_copy_string(optimizer->keep, buffer_string(&text))});
}
