/* An image: an object loaded into this process, with its symbols bound.
 *
 * Its memory is one mapping. Code, constants and the words that hold other images' addresses come first, and are
 * made executable only once they are no longer writable; variables follow, on pages of their own. */
#ifndef BELAY_JIT_IMAGE_H
#define BELAY_JIT_IMAGE_H

#include "jit/thread_local.h"
#include "section/object.h"

typedef struct Span {
  uint8_t *bytes;
  size_t size;
} Span;

/* Runs of sections that are loaded end to end, in this order. */
typedef enum Region {
  REGION_CODE,
  REGION_MAP_NOTES,
  REGION_UNWIND,       /* .eh_frame, with a terminator after it; or .ARM.exidx */
  REGION_THREAD_LOCAL, /* What each thread starts with. */
  REGION_CONSTANTS,
  REGION_LLVM_MAPS, /* The first that is writable. */
  REGION_CONSTRUCTORS,
  REGION_DESTRUCTORS,
  REGION_VARIABLES,
  REGION_COUNT,
} Region;

typedef struct Image {
  Span memory; /* For munmap. */
  Span regions[REGION_COUNT];
  ThreadStorage threads;
} Image;

/* Finds the address for a symbol that is undefined, or weak. Returns NULL if there is none. */
typedef struct Resolver {
  void *(*find)(void *context, const Symbol *symbol);
  void *context;
} Resolver;

/* Where everything went. These live in the object's arena. */
typedef struct Addresses {
  uint64_t *sections; /* 0 for one that is not loaded. */
  uint64_t *symbols;
} Addresses;

/* Raises errors on the trap of the object's arena. Even then, `image` must be unloaded. */
Addresses image_load(Image *image, const Object *object, Resolver resolver);
void image_unload(Image *image);

#endif
