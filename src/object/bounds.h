/* Checked reads, for a file that may be damaged in any way. */
#ifndef BELAY_OBJECT_BOUNDS_H
#define BELAY_OBJECT_BOUNDS_H

#include "support/arena.h"

/* How a read beyond the end is reported. */
typedef struct Damage {
  Trap *trap;
  ErrorKind kind;
  const char *format_name;
} Damage;

static inline _Noreturn void report_damage(Damage damage) {
  trap_raise(damage.trap, damage.kind, NO_POSITION, "the %s file is damaged or cut short", damage.format_name);
}

static inline String checked_slice(Damage damage, String bytes, uint64_t start, uint64_t size) {
  if (start > bytes.length || size > bytes.length - start) report_damage(damage);
  return (String){size ? bytes.bytes + start : "", (size_t)size};
}

#define CHECKED_READ(damage, from, start, variable)                                                                    \
  memcpy(&(variable), checked_slice(damage, from, start, sizeof(variable)).bytes, sizeof(variable))

#endif
