/* Linking: several modules become one, as they would under llvm-link.
 *
 * Requires    Modules for one target. They outlive the result, and are put to no other use while it is.
 * Guarantees  Each name has the definition that a linker would choose, or there is an error. Locals keep their names
 *             where no other global has it. Equal named structs are one type. Errors are raised at positions of the
 *             result, whose `parts` lead back to the sources.
 * Cost        Linear in what is outside the bodies. A body or a node is translated each time that it is loaded.
 */
#ifndef BELAY_LINK_LINK_H
#define BELAY_LINK_LINK_H

#include "ir/module.h"

/* Fills an empty module, and sets its `load_body`. */
void link_modules(IrModule *module, IrModule *const *inputs, uint32_t count);

/* Leaves a global's address only as insignificant as another module, which has `other` for it, says that it is. */
void link_merge_unnamed_address(IrGlobal *global, const IrGlobal *other);

#endif
