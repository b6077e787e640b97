/* What the execution engine and LLJIT have in common: modules that wait, and are compiled into belay's JIT when one of
 * their symbols is first wanted. Neither runs constructors unless it is asked to. */
#ifndef BELAY_LLVM_JIT_SESSION_H
#define BELAY_LLVM_JIT_SESSION_H

#include "belay/jit.h"
#include "llvm/compile/job.h"

/* What llvm.global_ctors and llvm.global_dtors are called in an image, where they are plain variables. */
extern const char *const session_structor_names[2];

typedef enum UnitState { UNIT_WAITING, UNIT_LOADING, UNIT_LOADED, UNIT_FAILED } UnitState;

/* A unit is sealed if its module can no longer change, and otherwise open. */
typedef struct JitUnit {
  struct JitUnit *next, **link;
  struct JitUnit *next_open;
  Module *module;               /* NULL once it has been given back. */
  void *owner;                  /* For whoever added it, */
  struct JitUnit *next_tracked; /* as are these two. */
  struct Tracker *tracker;
  Mapping *promises; /* Of a sealed one: the names that it is to define, until it has. */
  UnitState state;
  bool is_awaited; /* A stub leads to it, and it has not begun to load. */
  belay_image *image;
  uint64_t structor_counts[2];
} JitUnit;

typedef struct Session {
  belay_jit *jit;
  belay_context *context; /* For stubs. */
  TargetMachine *machine;
  JitUnit *units; /* The latest is first. */
  JitUnit *open;  /* Those that are open and not loaded. */
  uint32_t awaited_count;
  Exports promised; /* To units. */
  Exports mapped;   /* To addresses. */
  Exports stubbed;  /* To the session. */
  Mapping *mappings, *stubs;
  void (*on_load)(struct Session *session, const JitUnit *unit);
  char error[sizeof(Error)]; /* The first since it was last cleared. */
} Session;

/* Takes the machine over. */
void session_begin(Session *session, TargetMachine *machine);
void session_end(Session *session); /* Its units must have been removed. */

JitUnit *session_add(Session *session, Module *module); /* An open one. */

/* The first definition of each name counts, but a weak one that is yet to be loaded gives way to a strong one. Returns
 * NULL, with `*duplicate` set and nothing changed, if the module has a strong definition that cannot count. */
JitUnit *session_add_sealed(Session *session, Module *module, const Value **duplicate);

void session_remove(Session *session, JitUnit *unit); /* Frees its code, but not its module. */
void session_map(Session *session, String name, void *address);

bool session_defines(const Session *session, const char *name); /* Now, or once a sealed unit is loaded. */

/* These return false or NULL on failure, and may set `error`. */
bool session_load(Session *session, JitUnit *unit);
void *session_lookup(Session *session, const char *name); /* Among its own definitions and mappings. */

#endif
