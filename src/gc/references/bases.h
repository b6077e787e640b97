/* Bases of derived pointers.
 *
 * A reference's origin is what is left when its getelementptrs are stripped. An origin that is a load, a call, an
 * argument or a cast is a base. One that joins others, a phi or a select, is a base too unless a derived pointer
 * can reach it. If one can, but everything that reaches it comes from one place, as with a pointer that steps through
 * an array, it has the base of that place. Only what is left needs a parallel join of bases, and gets one when it is
 * first asked for.
 *
 * Cost        Nearly linear in the body.
 */
#ifndef BELAY_GC_REFERENCES_BASES_H
#define BELAY_GC_REFERENCES_BASES_H

#include "gc/references/crossings.h"

typedef struct GcBases GcBases;

/* Requires what gc_canonicalize_references and gc_scalarize guarantee. Only values that exist now may be asked about,
 * and no operand of a phi or a select may change until the last question. */
GcBases *gc_analyze_bases(const GcBody *body);

static inline bool gc_is_derivation(const IrInst *inst) {
  return inst->op == IR_GEP && ir_is_reference(inst->type) && !(inst->flags & IR_IS_BASE);
}

/* False of a constant, and of anything that is plainly a base. */
bool gc_may_be_derived(const GcBases *bases, IrValue value);

/* A value that dominates `value`. */
IrValue gc_base_of(GcBases *bases, IrValue value);

/* How many bytes `derived` is past `base`, as an integer of `type`. */
IrValue gc_insert_distance(IrFunction *function, IrValue anchor, const IrType *type, IrValue base, IrValue derived);

static inline bool gc_base_can_move(const IrFunction *function, IrValue base) {
  return ir_inst(function, base)->op != IR_CONSTANT && ir_inst(function, base)->op != IR_ALLOCA;
}

#endif
