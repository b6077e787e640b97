/* Options by name, as llc spells them: what the command line and the API both set. */
#ifndef BELAY_DRIVER_SETTINGS_H
#define BELAY_DRIVER_SETTINGS_H

#include "support/options.h"
#include "support/trap.h"

/* What a list of passes asks that no other option does. */
typedef struct ModuleEdits {
  bool is_for_opt; /* There is such a list. */
  bool lowers;     /* Some pass must run, if only those that any compilation starts with. */
  bool internalizes, strips_debug, strips_names;
  String kept_names, kept_parameters; /* What stays public: "a,b", and "preserve-gv=a;preserve-gv=b". */
} ModuleEdits;

/* The options that the stages read, and those that end at the driver. */
typedef struct Settings {
  Options options; /* `threads` may be 0, for the cores available; `max_register_roots` may be ROOTS_AS_MAPS_ALLOW. */
  String architecture; /* -march */
  String assembler;    /* The program for inline assembly; empty for the target's usual one. */
  String strategies;   /* Those that stand for statepoints, with commas between them. */
  String print_after, disabled_passes;
  ModuleEdits edits;
  bool writes_bitcode; /* For OUTPUT_LLVM. */
  uint32_t bisect_limit;
  bool has_hard_float;  /* -float-abi=hard, whatever the triple says. */
  bool may_emulate_tls; /* As llc would, where the system has none: then belay refuses. */
  bool time_passes, verifies_each;
  bool uses_jobserver; /* Threads beyond the first are borrowed from make, if MAKEFLAGS offers any. */
  bool is_for_jit;     /* The object is to be loaded, not written. */
} Settings;

#define NO_BISECT_LIMIT UINT32_MAX
#define ROOTS_AS_MAPS_ALLOW UINT32_MAX /* None if LLVM's map is written, and otherwise all. */

/* llc's defaults, but an object for output, and one thread. */
Settings settings_default(void);

/* Sets the option `name`, which has no dashes before it: "O", "mtriple", "filetype", "gc-map", "j"...
 * `value` is NULL for a plain flag, and must outlive the settings. */
bool settings_set(Settings *settings, const char *name, const char *value, Error *error);

#endif
