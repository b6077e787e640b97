/* Writing a finished object out. */
#ifndef BELAY_OBJECT_WRITE_H
#define BELAY_OBJECT_WRITE_H

#include "object/object.h"

/* Where output goes, in order, a run of bytes at a time. `write` returns 0, or an errno value to stop the work. */
typedef struct Sink {
  int (*write)(void *context, const void *bytes, size_t size);
  void *context;
} Sink;

/* A relocatable ELF file. Neither writer changes the object. */
void elf_write(const Object *object, Sink sink, Arena *scratch);

/* Text from which GNU as makes an equivalent object. The functions must have been compiled with their listings. */
void assembly_write(const Object *object, Sink sink, Arena *scratch);

#endif
