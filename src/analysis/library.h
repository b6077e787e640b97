/* The functions of the C and C++ libraries that belay knows by name. */
#ifndef BELAY_ANALYSIS_LIBRARY_H
#define BELAY_ANALYSIS_LIBRARY_H

#include "ir/module.h"
#include "ir/promises.h"

/* Those that some rewrite asks for. */
typedef enum LibraryId {
  LIBRARY_OTHER,
  LIBRARY_ABS,
  LIBRARY_CALLOC,
  LIBRARY_MALLOC, /* Or operator new. */
  LIBRARY_MATH,   /* One that has an intrinsic. */
  LIBRARY_MEMCHR,
  LIBRARY_MEMCMP,
  LIBRARY_MEMCPY,
  LIBRARY_MEMMOVE,
  LIBRARY_MEMSET,
  LIBRARY_POW,
  LIBRARY_STRCHR,
  LIBRARY_STRCMP,
  LIBRARY_STRCPY,
  LIBRARY_STRLEN,
} LibraryId;

typedef struct LibraryFunction {
  const char *name, *signature;
  uint8_t kind;
  uint8_t id;        /* LibraryId */
  uint8_t intrinsic; /* What computes the same, wherever errno does not matter; or IR_NO_INTRINSIC. */
} LibraryFunction;

/* What a declaration is, if it is called with this type; or NULL. A module may use such a name for something else. */
const LibraryFunction *library_find(const IrGlobal *function, const IrType *type);

/* Whether it neither collects nor calls back. */
bool library_is_leaf(const LibraryFunction *function);

IrPromises library_promises(const LibraryFunction *function);

#endif
