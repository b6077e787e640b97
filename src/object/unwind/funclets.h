/* The tables of the two personality routines that have funclets: C++'s __CxxFrameHandler3, and __C_specific_handler,
 * which is that of __try. */
#ifndef BELAY_OBJECT_UNWIND_FUNCLETS_H
#define BELAY_OBJECT_UNWIND_FUNCLETS_H

#include "object/unwind.h"

/* Appends what follows the routine's address in `section`, if anything does. It is called for a function and then for
 * each of its funclets, in order, and completes the tables at the last. */
void funclet_tables_add(Object *object, SectionId section, const PlacedFunction *part, const ExceptionTable *table);

#endif
