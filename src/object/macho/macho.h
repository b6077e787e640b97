/* Mach-O, the object format of Apple's systems. */
#ifndef BELAY_OBJECT_MACHO_MACHO_H
#define BELAY_OBJECT_MACHO_MACHO_H

#include "section/format.h"

extern const ObjectFormat macho_format;

#endif
