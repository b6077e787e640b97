/* How far a global's definition can be trusted, and whether it is needed. */
#ifndef BELAY_IR_LINKAGE_H
#define BELAY_IR_LINKAGE_H

#include "ir/module.h"

static inline bool ir_links_as(const IrGlobal *global, uint64_t linkages) { return BIT(global->linkage) & linkages; }

/* Whether no other module can name it. */
static inline bool ir_is_local(const IrGlobal *global) {
  return ir_links_as(global, BIT(IR_LINK_PRIVATE) | BIT(IR_LINK_INTERNAL));
}

/* Whether the program may end up with a definition that does something else. */
static inline bool ir_is_interposable(const IrGlobal *global) {
  return global->is_preemptible || ir_links_as(global, BIT(IR_LINK_LINKONCE) | BIT(IR_LINK_WEAK) | BIT(IR_LINK_COMMON) |
                                                           BIT(IR_LINK_EXTERN_WEAK) | BIT(IR_LINK_APPENDING));
}

/* Whether the program ends up with this very definition. Another from the same source may be less optimized, and so
 * read what this one does not. */
static inline bool ir_is_exact_definition(const IrGlobal *global) {
  return global->is_defined && !global->is_preemptible && (ir_is_local(global) || global->linkage == IR_LINK_EXTERNAL);
}

/* Whether it may go if this module has no use for it. */
static inline bool ir_is_discardable(const IrGlobal *global) {
  return ir_is_local(global) ||
         ir_links_as(global, BIT(IR_LINK_LINKONCE) | BIT(IR_LINK_LINKONCE_ODR) | BIT(IR_LINK_AVAILABLE_EXTERNALLY));
}

#endif
