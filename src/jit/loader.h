/* Loads an object into this process, in two steps. The first may wait for anything, and takes the addresses of what the
 * object only declares. The second waits for nothing, and so can be done under the lock that keeps its names.
 *
 * Code, constants and the words that hold other images' addresses are never writable. Variables lie apart from them,
 * with the tables that are only read by those who walk stacks. Errors are raised on the trap of the object's arena. */
#ifndef BELAY_JIT_LOADER_H
#define BELAY_JIT_LOADER_H

#include "jit/memory.h"
#include "jit/thread_local.h"
#include "section/object.h"

/* Runs of sections that are loaded end to end, in this order. */
typedef enum Segment {
  SEGMENT_CODE,
  SEGMENT_CONSTANTS,
  SEGMENT_UNWIND, /* The first of the data. */
  SEGMENT_MAP_NOTES,
  SEGMENT_COMPACT_MAPS,
  SEGMENT_LLVM_MAPS,
  SEGMENT_THREAD_LOCAL, /* What each thread starts with. */
  SEGMENT_CONSTRUCTORS,
  SEGMENT_DESTRUCTORS,
  SEGMENT_VARIABLES,
  SEGMENT_COUNT,
} Segment;

/* What a symbol stands for, if that is outside the object. */
typedef struct Binding {
  void *address;            /* NULL if nothing was found. */
  const void *handle;       /* If not NULL, `address` is a function, which is to be called with this as well, */
  unsigned handle_argument; /* in this place. */
  ProcessThreadLocal *thread_local_variable; /* In place of an address. */
} Binding;

typedef struct Resolver {
  Binding (*find)(void *context, const Symbol *symbol);
  void *context;
} Resolver;

/* Zeroed at first. The arrays live in the object's arena. */
typedef struct Loaded {
  Block block;     /* For the caller to free, even after an error, */
  bool has_frames; /* with this. */
  Span segments[SEGMENT_COUNT];
  uint64_t *sections; /* Addresses; 0 for one that is not loaded. */
  uint64_t *symbols;
} Loaded;

typedef struct Loader Loader;

/* The resolver is asked for the symbols that are undefined. */
Loader *loader_prepare(Loaded *loaded, const Object *object, Resolver resolver);

/* Whether loader_finish needs storage for thread-local variables. */
bool loader_has_thread_locals(const Loader *loader);

/* The resolver is asked for the weak and common symbols. */
void loader_finish(Loader *loader, Resolver resolver, ThreadStorage *threads);

_Noreturn void loader_reject_symbol(const Object *object, const Symbol *symbol, const char *problem);

#endif
