/* ELF, as the System V ABI and the GNU tools have it. */
#ifndef BELAY_OBJECT_ELF_ELF_H
#define BELAY_OBJECT_ELF_ELF_H

#include "section/format.h"

extern const ObjectFormat elf_format;

#endif
