/* Contexts, options and diagnostics. */
#include "api/api.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

const char *belay_version(void) { return BELAY_VERSION; }

belay_context *belay_context_create(void) {
  belay_context *context = malloc(sizeof *context);
  if (context) *context = (belay_context){.settings = settings_default()};
  return context;
}

void belay_context_destroy(belay_context *context) {
  if (!context) return;
  while (context->modules) belay_module_destroy(context->modules);
  for (OptionValue *next; context->option_values; context->option_values = next) {
    next = context->option_values->next;
    free(context->option_values);
  }
  free(context->timings);
  free(context);
}

/* Each text is kept once, since a JIT may change an option back and forth for as long as it runs. */
static const char *keep_option_value(belay_context *context, const char *text) {
  for (const OptionValue *known = context->option_values; known; known = known->next)
    if (strcmp(known->text, text) == 0) return known->text;
  size_t size = strlen(text) + 1;
  OptionValue *value = malloc(sizeof *value + size);
  if (!value) return NULL;
  value->next = context->option_values;
  context->option_values = value;
  return memcpy(value->text, text, size);
}

belay_status belay_set_option(belay_context *context, const char *name, const char *value) {
  if (!context) return BELAY_ERROR_MEMORY;
  if (!name) return api_reject(context, "belay_set_option: the name is NULL");
  const char *kept = value ? keep_option_value(context, value) : NULL;
  if (value && !kept) return api_out_of_memory(context);
  Error error;
  return settings_set(&context->settings, name, kept, &error) ? BELAY_OK : api_fail(context, NULL, &error);
}

void belay_set_warning_handler(belay_context *context, belay_warning_handler *handler, void *user) {
  if (!context) return;
  context->warning_handler = handler;
  context->warning_user = user;
}

const char *belay_timings(const belay_context *context) { return context && context->timings ? context->timings : ""; }

void belay_free(void *memory) { free(memory); }

void api_describe(belay_diagnostic *diagnostic, String name, String source, const char *severity, const Error *error) {
  diagnostic->error = *error;
  diagnostic->place = diagnostic_place(source, error->position);
  diagnostic_format(diagnostic->text, name, source, severity, error);
}

void api_describe_in(belay_diagnostic *diagnostic, const belay_module *module, const char *severity, Error error) {
  const IrModule *origin = module && module->ir ? diagnostic_trace(module->ir, &error) : NULL;
  String name = origin && origin != module->ir ? origin->name : string_of(module ? module->name : "belay");
  api_describe(diagnostic, name, origin ? origin->source : (String){0}, severity, &error);
}

belay_status api_fail(belay_context *context, const belay_module *module, const Error *error) {
  static const belay_status statuses[] = {[ERROR_INPUT] = BELAY_ERROR_INPUT,
                                          [ERROR_MEMORY] = BELAY_ERROR_MEMORY,
                                          [ERROR_SYSTEM] = BELAY_ERROR_SYSTEM,
                                          [ERROR_INTERNAL] = BELAY_ERROR_INTERNAL};
  api_describe_in(&context->error, module, "error", *error);
  return context->error.status = statuses[error->kind];
}

belay_status api_reject(belay_context *context, const char *format, ...) {
  Error error = {.kind = ERROR_INPUT, .position = NO_POSITION};
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error.message, sizeof error.message, format, arguments);
  va_end(arguments);
  return api_fail(context, NULL, &error);
}

static const belay_diagnostic out_of_memory = {.status = BELAY_ERROR_MEMORY,
                                               .error = {ERROR_MEMORY, NO_POSITION, "out of memory"},
                                               .text = "belay: error: out of memory\n"};

belay_status api_out_of_memory(belay_context *context) { return api_fail(context, NULL, &out_of_memory.error); }

const belay_diagnostic *belay_error(const belay_context *context) { return context ? &context->error : &out_of_memory; }

belay_status belay_diagnostic_status(const belay_diagnostic *diagnostic) { return diagnostic->status; }
const char *belay_diagnostic_message(const belay_diagnostic *diagnostic) { return diagnostic->error.message; }
const char *belay_diagnostic_text(const belay_diagnostic *diagnostic) { return diagnostic->text; }
unsigned belay_diagnostic_line(const belay_diagnostic *diagnostic) { return diagnostic->place.line; }
unsigned belay_diagnostic_column(const belay_diagnostic *diagnostic) { return diagnostic->place.column; }
