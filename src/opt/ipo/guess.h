/* Guessed callees: an indirect call tests for a function that it is likely to call, and calls that directly. Inlining
 * can then free the objects that are passed or returned, all but on the path where the guess is wrong.
 *
 * Cost        Linear.
 */
#ifndef BELAY_OPT_IPO_GUESS_H
#define BELAY_OPT_IPO_GUESS_H

#include "ir/edges.h"
#include "opt/ipo/program.h"

enum { MOST_GUESSES = 2 };

typedef struct Guesses {
  uint32_t count;
  const IrGlobal *functions[MOST_GUESSES];
} Guesses;

/* In a module with a marked allocator, finds each type that takes or gives references and that only a few simple
 * functions have, of those whose addresses are taken. Requires the usages. */
void guess_plan(Program *program, Arena *scratch);

/* By the type of an instruction that is an indirect call. */
Guesses guess_by_type(const Program *program, const IrFunction *body, const IrInst *inst);

/* Whether it is an indirect call that may be given guesses, and has had none. */
bool guess_is_possible(const IrFunction *body, const IrInst *inst);

/* The calls must be in order within each block. Each has an item in `guesses`. */
OptWork guess_callees(Optimizer *optimizer, const IndexVec *calls, const Guesses *guesses);

#endif
