/* What the execution engine and LLJIT have in common: modules that wait, and are compiled into belay's JIT when one of
 * their symbols is first wanted. Neither runs constructors unless it is asked to. */
#ifndef BELAY_LLVM_JIT_SESSION_H
#define BELAY_LLVM_JIT_SESSION_H

#include "belay/jit.h"
#include "llvm/compile/job.h"

/* What llvm.global_ctors and llvm.global_dtors are called in an image, where they are plain variables. */
extern const char *const session_structor_names[2];

typedef enum UnitState { UNIT_WAITING, UNIT_LOADING, UNIT_LOADED, UNIT_FAILED } UnitState;

typedef struct JitUnit {
  struct JitUnit *next;
  Module *module; /* NULL once it has been given back. */
  void *owner;    /* For whoever added it. */
  const void *tracker;
  UnitState state;
  bool is_awaited; /* A stub leads to it. */
  belay_image *image;
  uint64_t structor_counts[2];
} JitUnit;

typedef struct Mapping {
  struct Mapping *next;
  struct Session *session;
  void *address;
  char name[];
} Mapping;

typedef struct Session {
  belay_jit *jit;
  belay_context *context; /* For stubs. */
  TargetMachine *machine;
  JitUnit *units; /* The latest is first. */
  Mapping *mappings, *stubs;
  void (*on_load)(struct Session *session, const JitUnit *unit);
  char error[sizeof(Error)]; /* The first since it was last cleared. */
} Session;

/* Takes the machine over. */
void session_begin(Session *session, TargetMachine *machine);
void session_end(Session *session); /* Its units must have been removed. */

JitUnit *session_add(Session *session, Module *module);
void session_remove(Session *session, JitUnit *unit); /* Frees its code, but not its module. */
void session_map(Session *session, String name, void *address);

/* The unit that is yet to be compiled and has a public definition of that name, or NULL. */
JitUnit *session_find_waiting(const Session *session, const char *name);

/* These return false or NULL on failure, and may set `error`. */
bool session_load(Session *session, JitUnit *unit);
void *session_lookup(Session *session, const char *name); /* Among its own definitions and mappings. */

#endif
