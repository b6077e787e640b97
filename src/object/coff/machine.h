/* What COFF asks of an architecture. */
#ifndef BELAY_OBJECT_COFF_MACHINE_H
#define BELAY_OBJECT_COFF_MACHINE_H

#include "object/coff/definitions.h"

/* A type of relocation. Its field has `size` bytes, and holds the addend plus `bias`. */
typedef struct CoffRelocationForm {
  uint16_t type, coff_type;
  uint8_t size, bias;
} CoffRelocationForm;

typedef struct CoffMachine {
  uint16_t number;
  const char *architecture;        /* As ObjectTarget names it. */
  const CoffRelocationForm *forms; /* Ends with zeros. */
} CoffMachine;

extern const CoffMachine x64_coff;

#endif
