/* Scalar evolution: the integers and addresses that change by a fixed amount on each trip of a simple loop.
 *
 * A value equals its formula unless it is poison. The formula goes through an extension only where flags promise that
 * the narrow arithmetic does not wrap.
 *
 * Cost  Constant for each question.
 */
#ifndef BELAY_ANALYSIS_EVOLUTION_H
#define BELAY_ANALYSIS_EVOLUTION_H

#include "analysis/loops.h"

enum { MOST_TERMS = 4 };

/* An invariant, brought to the width of the sum, times a constant. */
typedef struct Term {
  IrValue value;
  IrOp extension; /* IR_SEXT or IR_ZEXT; IR_NOP if it is wide enough. */
  uint64_t weight;
} Term;

/* pointer + terms + offset, wrapping at its width. Constants are sign-extended from that. */
typedef struct Sum {
  IrValue pointer; /* 0 in an integer. */
  uint32_t bits, term_count;
  Term terms[MOST_TERMS];
  int64_t offset;
} Sum;

/* On trip n, counted from 0, it is start + n × step. An invariant has a step of 0. */
typedef struct Evolution {
  Sum start;
  int64_t step;
} Evolution;

/* A phi of the header that each trip adds a constant to. */
typedef struct Induction {
  IrValue phi, first, next;
  int64_t step;
  uint32_t flags; /* IR_NO_SIGNED_WRAP, IR_NO_UNSIGNED_WRAP: read that way, it goes straight on, up or down. */
} Induction;

typedef struct Assumption {
  IrValue value;
  uint64_t word;
} Assumption;

bool evolution_find_induction(const Loop *loop, IrValue phi, Induction *induction);

/* Of an integer or a pointer of at most 64 bits. */
bool evolution_find(const Loop *loop, IrValue value, Evolution *evolution);

/* For an address that moves by an unknown stride: that stride, and the value with which it would move by `step`. */
bool evolution_guess_stride(const Loop *loop, IrValue address, uint64_t step, Assumption *guess);

/* Whether two sums differ by a constant, and by how much `a` exceeds `b`. */
bool sum_distance(const IrFunction *function, const Sum *a, const Sum *b, int64_t *distance);

/* Sets `*difference` to the integer a - b, unless their pointers differ or it has too many terms. */
bool sum_subtract(const IrFunction *function, const Sum *a, const Sum *b, Sum *difference);

static inline bool sum_is_constant(const Sum *sum) { return !sum->pointer && !sum->term_count; }
static inline uint64_t magnitude(int64_t number) { return number < 0 ? -(uint64_t)number : (uint64_t)number; }

#endif
