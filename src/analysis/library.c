#include "analysis/library.h"

#include <stdlib.h>

typedef enum LibraryKind {
  PURE,   /* It touches only what its arguments point at. */
  ERRNO,  /* And errno, or the locale. */
  STREAM, /* Anything, and it may block. */
  HEAP,   /* The allocator's own state. */
  NEW,    /* A program may replace it. */
} LibraryKind;

/* A signature is the result and then each parameter: v void, i an integer, f a float, and a dot for further arguments.
 * A plain pointer is r if it is only read through, w if only written through, and m if both; a capital if the result
 * may point into the same object, and p if anything may happen to it.
 *
 * Sorted. One that takes a float first stands for its variants that end in f and l as well. */
// clang-format off
#define ROW(name, signature, kind)         {name, signature, kind, LIBRARY_OTHER, IR_NO_INTRINSIC}
#define NAMED(name, signature, kind, id)   {name, signature, kind, LIBRARY_##id, IR_NO_INTRINSIC}
#define LIKE(name, signature, kind, other) {name, signature, kind, LIBRARY_MATH, IR_INTRINSIC_##other}
#define MATH(name)                         ROW(name, "ff", ERRNO)
static const LibraryFunction functions[] = {
  ROW("_ZdaPv", "vm", NEW), ROW("_ZdaPvj", "vmi", NEW), ROW("_ZdaPvm", "vmi", NEW),
  ROW("_ZdlPv", "vm", NEW), ROW("_ZdlPvj", "vmi", NEW), ROW("_ZdlPvm", "vmi", NEW),
  NAMED("_Znaj", "pi", NEW, MALLOC), NAMED("_Znam", "pi", NEW, MALLOC),
  NAMED("_Znwj", "pi", NEW, MALLOC), NAMED("_Znwm", "pi", NEW, MALLOC),
  NAMED("abs", "ii", PURE, ABS), MATH("acos"), MATH("acosh"), MATH("asin"), MATH("asinh"), MATH("atan"),
  ROW("atan2", "fff", ERRNO), MATH("atanh"), ROW("atof", "fr", ERRNO), ROW("atoi", "ir", ERRNO), ROW("atol", "ir", ERRNO),
  NAMED("bcmp", "irri", PURE, MEMCMP), NAMED("calloc", "pii", HEAP, CALLOC), MATH("cbrt"), LIKE("ceil", "ff", PURE, CEIL),
  LIKE("copysign", "fff", PURE, COPYSIGN), MATH("cos"), MATH("cosh"), MATH("erf"), MATH("exp"), MATH("exp10"),
  MATH("exp2"), MATH("expm1"), LIKE("fabs", "ff", PURE, FABS), ROW("fdim", "fff", ERRNO), ROW("fflush", "ip", STREAM),
  LIKE("floor", "ff", PURE, FLOOR), LIKE("fmax", "fff", PURE, MAXNUM), LIKE("fmin", "fff", PURE, MINNUM),
  ROW("fmod", "fff", ERRNO), ROW("fprintf", "ipr.", STREAM), ROW("fputc", "iip", STREAM), ROW("fputs", "irp", STREAM),
  ROW("free", "vm", HEAP), ROW("frexp", "ffw", PURE), ROW("fwrite", "iriip", STREAM), ROW("hypot", "fff", ERRNO),
  NAMED("labs", "ii", PURE, ABS), ROW("ldexp", "ffi", ERRNO), NAMED("llabs", "ii", PURE, ABS), MATH("log"),
  MATH("log10"), MATH("log1p"), MATH("log2"), MATH("logb"), NAMED("malloc", "pi", HEAP, MALLOC),
  NAMED("memchr", "pRii", PURE, MEMCHR), NAMED("memcmp", "irri", PURE, MEMCMP), NAMED("memcpy", "pWri", PURE, MEMCPY),
  NAMED("memmove", "pWri", PURE, MEMMOVE), NAMED("memset", "pWii", PURE, MEMSET), ROW("modf", "ffw", PURE),
  LIKE("nearbyint", "ff", PURE, NEARBYINT), NAMED("pow", "fff", ERRNO, POW), ROW("printf", "ir.", STREAM),
  ROW("putchar", "ii", STREAM), ROW("puts", "ir", STREAM), ROW("realloc", "pMi", HEAP), ROW("remainder", "fff", ERRNO),
  LIKE("rint", "ff", PURE, RINT), LIKE("round", "ff", PURE, ROUND), LIKE("roundeven", "ff", PURE, ROUNDEVEN),
  MATH("sin"), MATH("sinh"), ROW("snprintf", "iwir.", ERRNO), ROW("sprintf", "iwr.", ERRNO),
  LIKE("sqrt", "ff", ERRNO, SQRT), ROW("strcat", "pMr", PURE), NAMED("strchr", "pRi", PURE, STRCHR),
  NAMED("strcmp", "irr", PURE, STRCMP), NAMED("strcpy", "pWr", PURE, STRCPY), NAMED("strlen", "ir", PURE, STRLEN),
  ROW("strncmp", "irri", PURE), ROW("strncpy", "pWri", PURE), ROW("strrchr", "pRi", PURE), ROW("strstr", "pRr", PURE),
  ROW("strtod", "fRw", ERRNO), ROW("strtol", "iRwi", ERRNO), MATH("tan"), MATH("tanh"), LIKE("trunc", "ff", PURE, TRUNC),
};
// clang-format on

enum { LONGEST_NAME = 10 };

static bool suits(char letter, const IrType *type) {
  if (type->kind == IR_TYPE_POINTER) return !type->address_space && letter && strchr("prwmRWM", letter);
  return letter == (type->kind == IR_TYPE_VOID      ? 'v'
                    : type->kind == IR_TYPE_INTEGER ? 'i'
                    : ir_is_float(type)             ? 'f'
                                                    : '?');
}

static int compare_names(const void *name, const void *entry) {
  return strcmp(name, ((const LibraryFunction *)entry)->name);
}

static const LibraryFunction *find_exactly(String name, const IrType *type) {
  char key[LONGEST_NAME + 1] = {0};
  memcpy(key, name.bytes, name.length);
  const LibraryFunction *entry = bsearch(key, functions, COUNT_OF(functions), sizeof *functions, compare_names);
  if (!entry || strlen(key) != name.length) return NULL;
  const char *letter = entry->signature;
  if (!suits(*letter++, type->element)) return NULL;
  for (uint64_t i = 0; i < type->count; i++)
    if (!suits(*letter++, type->members[i])) return NULL;
  return *letter == (type->is_variadic ? '.' : 0) ? entry : NULL;
}

const LibraryFunction *library_find(const IrGlobal *function, const IrType *type) {
  String name = function->name;
  if (function->is_defined || !name.length || name.length > LONGEST_NAME) return NULL;
  const LibraryFunction *entry = find_exactly(name, type);
  char last = name.bytes[--name.length];
  if (entry || (last != 'f' && last != 'l') || !type->count || !ir_is_float(type->members[0])) return entry;
  return find_exactly(name, type);
}

bool library_is_leaf(const LibraryFunction *function) { return function->kind != NEW; }

IrPromises library_promises(const LibraryFunction *function) {
  static const uint8_t lacks[] = {
      [PURE] = IR_ANY_EFFECT & ~IR_TRAPS,  [ERRNO] = IR_COLLECTS | IR_UNWINDS | IR_DIVERGES,
      [STREAM] = IR_COLLECTS | IR_UNWINDS, [HEAP] = IR_COLLECTS | IR_UNWINDS | IR_DIVERGES | IR_READS | IR_WRITES,
      [NEW] = IR_READS | IR_WRITES,
  };
  const char *parameters = function->signature + 1;
  IrPromises promises = {.lacks = lacks[function->kind], .library = function->id};
  if (function->kind == PURE) promises.marks = IR_IS_STATELESS;
  if (function->kind == HEAP || function->kind == NEW) {
    if (*function->signature == 'p')
      promises.marks = IR_RETURNS_FRESH | (function->id == LIBRARY_CALLOC ? IR_RETURNS_ZEROED : 0);
    promises.role = function->id ? IR_ROLE_ALLOCATOR : *function->signature == 'v' ? IR_ROLE_DEALLOCATOR : IR_NO_ROLE;
  }
  for (uint32_t i = 0; i <= IR_LAST_ARGUMENT_BIT; i++) {
    char letter = *parameters ? *parameters : 'i';
    if (letter == '.') break;
    parameters += !!*parameters;
    if (strchr("ifwW", letter)) promises.unread |= ir_argument_bit(i);
    if (strchr("ifrR", letter)) promises.unwritten |= ir_argument_bit(i);
    if (strchr("ifrwm", letter)) promises.uncaptured |= ir_argument_bit(i);
  }
  return promises;
}
