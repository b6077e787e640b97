/* How work stops early. A stage that meets bad input, or runs out of memory, raises an error on its
 * thread's trap, and control returns to whoever armed it. Everything lives in arenas, so nothing leaks.
 *
 *   if (TRAP_CAUGHT(&trap)) return report(&trap.error);
 */
#ifndef BELAY_SUPPORT_TRAP_H
#define BELAY_SUPPORT_TRAP_H

#include "support/base.h"

#include <setjmp.h>

/* A byte offset into the module's source. */
typedef uint32_t SourcePosition;
#define NO_POSITION UINT32_MAX

typedef enum ErrorKind { ERROR_INPUT, ERROR_MEMORY, ERROR_SYSTEM, ERROR_INTERNAL } ErrorKind;

typedef struct Error {
  ErrorKind kind;
  SourcePosition position;
  char message[480]; /* One line. A second, if any, is shown as a note. */
} Error;

typedef struct Trap {
  char landing[sizeof(jmp_buf) + _Alignof(jmp_buf)]; /* A jmp_buf may need more alignment than an arena gives. */
  SourcePosition context; /* The position of errors that name none: the function at hand, say. */
  Error error;
  void (*escape)(const Error *error); /* Only with the context below. */
} Trap;

/* The context of a trap that nobody arms, since its work has no way to fail. It calls `escape`, which must not return.
 */
#define TRAP_ESCAPES (NO_POSITION - 1)

#define TRAP_LANDING(trap) (*(jmp_buf *)((trap)->landing + -(uintptr_t)(trap)->landing % _Alignof(jmp_buf)))
#define TRAP_CAUGHT(trap) setjmp(TRAP_LANDING(trap))

_Noreturn void trap_raise(Trap *trap, ErrorKind kind, SourcePosition position, const char *format, ...) PRINTF_LIKE(4);
_Noreturn void trap_out_of_memory(Trap *trap);

/* The input is invalid, or asks for something that belay does not support. */
#define trap_reject(trap, position, ...) trap_raise(trap, ERROR_INPUT, position, __VA_ARGS__)

/* belay itself is wrong. */
#define trap_bug(trap, ...) trap_raise(trap, ERROR_INTERNAL, NO_POSITION, __VA_ARGS__)

#endif
