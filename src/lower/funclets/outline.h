/* Outlining: cuts a function that has funclets into plain functions, as ir/funclets.h describes.
 *
 * Each funclet gets a frame of its own, so no later stage need know of it. What it shares with the others goes through
 * the function's anchor. A value is kept there only if some use of it can be reached, from the start of a funclet or
 * from a re-entry, without passing its definition; all other uses go on taking it from a register.
 *
 * References in the anchor are roots of the function's own frame, which is on the stack below any of its funclets, and
 * stands at a safepoint. A derived pointer is kept as its base and a distance.
 *
 * Requires    Verified IR.
 * Guarantees  No pad is left but those of re-entries, into which no value lives.
 * Cost        Linear, but that a block is copied for each funclet that reaches it, and that a catchswitch's phi has a
 *             store for each invoke that can reach it.
 */
#ifndef BELAY_LOWER_FUNCLETS_OUTLINE_H
#define BELAY_LOWER_FUNCLETS_OUTLINE_H

#include "ir/funclets.h"

typedef VEC(IrFunction *) FuncletBodies;

/* The bodies are in the function's arena, in the order of their numbers; their globals and the tables are in `keep`.
 * If it `finds_bases`, the function's calls are going to be rewritten as safepoints. */
FuncletBodies funclets_outline(IrFunction *function, bool finds_bases, Arena *keep, Arena *scratch);

#endif
