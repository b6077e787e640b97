/* What lies behind the public API's opaque types. */
#ifndef BELAY_API_API_H
#define BELAY_API_API_H

#include "belay/belay.h"
#include "driver/diagnostic.h"
#include "driver/driver.h"
#include "graph/graph.h"
#include "support/buffer.h"

struct belay_diagnostic {
  belay_status status;
  SourcePlace place;
  Error error;
  char text[DIAGNOSTIC_SIZE];
};

/* Settings and modules point into these, so each lasts as long as its context. */
typedef struct OptionValue {
  struct OptionValue *next;
  char text[];
} OptionValue;

struct belay_context {
  Settings settings;
  OptionValue *option_values;
  belay_module *modules;
  belay_diagnostic error;
  belay_warning_handler *warning_handler;
  void *warning_user;
  char *timings;
  Arena *lender; /* While a JIT compiles with it. */
};

struct belay_module {
  belay_context *context;
  belay_module *next, **link; /* In the context's list; `link` is what points here. */
  Settings settings;          /* As they were when its target was settled. */
  IrModule *ir;
  const Target *target;
  char *source;        /* The copy, if one was made. */
  belay_module *parts; /* A list of those that it was linked from. */
  bool is_part;

  /* The builder's. Its first error stays in `trap`, and its status in `spoiled`. */
  belay_status spoiled;
  Trap trap;
  const char *request; /* The public function at work. */
  Module *built;       /* NULL until the builder is used, and from then on what `ir` is made from. */
  bool is_changed;     /* Since `ir` was made. */
  Graph graph;

  char name[];
};

/* Each makes an error the context's latest, and returns its status. `module` may be NULL. */
belay_status api_fail(belay_context *context, const belay_module *module, const Error *error);
belay_status api_reject(belay_context *context, const char *format, ...) PRINTF_LIKE(2);
belay_status api_out_of_memory(belay_context *context);

void api_describe(belay_diagnostic *diagnostic, String name, String source, const char *severity, const Error *error);
void api_describe_in(belay_diagnostic *diagnostic, const belay_module *module, const char *severity, Error error);

/* A module with no IR yet, already in the context's list; or NULL, with an error. */
belay_module *api_new_module(belay_context *context, const char *name);

/* Takes a module out of the list that it is in, and puts it in `list` unless that is NULL. */
void api_move_module(belay_module *module, belay_module **list);

/* Brings a module's `ir` up to date, or gives its error. It may be NULL or spoiled. */
belay_status api_prepare(belay_module *module);

/* Runs driver_compile, and reports its warnings and error. The module may be NULL or spoiled.
 * The caller calls driver_release on `compilation`, whatever the result. */
belay_status api_compile(belay_module *module, const Settings *settings, Compilation *compilation);

#endif
