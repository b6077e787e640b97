/* The driver: takes a module through the pipeline. Traps end here: these functions return their errors, and
 * neither print nor leak.
 *
 *   Compilation compilation = {.module = module, .target = target, .settings = &settings};
 *   bool done = driver_compile(&compilation) && driver_write(&compilation, sink);
 *   driver_release(&compilation);
 */
#ifndef BELAY_DRIVER_DRIVER_H
#define BELAY_DRIVER_DRIVER_H

#include "driver/settings.h"
#include "platform/triple.h"

/* An empty module for the target that the settings name, or else `triple`, or else the host's. The target lives as long
 * as the module. Returns NULL, with an error on the trap, which is not raised, if there is none or memory runs out. */
IrModule *driver_create_module(const Settings *settings, String triple, const Target **target, Trap *trap);

/* Chooses a target and reads a module for it; or returns NULL, with an error. `source` is followed by READ_PADDING
 * zeros, and outlives the module, as does `name`. The module's arena is left with no trap: set one to add to it. */
IrModule *driver_read(String name, String source, const Settings *settings, const Target **target, Error *error);

struct Unit;

/* The caller sets the first three fields, perhaps an observer and a lender, and zeroes the rest. It must not be moved
 * afterwards. */
typedef struct Compilation {
  IrModule *module;
  const Target *target;
  const Settings *settings;
  void (*observe)(void *observer, const char *pass, struct Unit *unit); /* After each pass; tests plant faults here. */
  void *observer;
  Arena *lender; /* Or NULL. It spares a small compilation the system's allocator. */

  Trap trap; /* Holds the error after a failure: the earliest in the source, whatever the number of threads. */
  VEC(Error) warnings, remarks;
  Object *object; /* For OUTPUT_OBJECT, OUTPUT_ASSEMBLY and OUTPUT_NULL. */
  String timings; /* A table for people to read, if `time_passes` is set. */

  Arena arena, scratch;
  Options options;
  StackGuard guard;
  struct Pipeline *pipeline;
} Compilation;

/* Verifies and compiles every function. The module can be compiled again afterwards. */
bool driver_compile(Compilation *compilation);

/* Writes what `options.output` asks for. */
bool driver_write(Compilation *compilation, Sink sink);

/* Prints the maps in a file of any format. Unlike the others here, it raises its errors, on the arena's trap. */
void driver_dump_maps(Buffer *out, String bytes, Arena *arena);

/* Frees everything but the module, whether or not the steps above succeeded. */
void driver_release(Compilation *compilation);

#endif
