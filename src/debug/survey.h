/* What one pass over a function's final instructions tells those who follow its variables. */
#ifndef BELAY_DEBUG_SURVEY_H
#define BELAY_DEBUG_SURVEY_H

#include "debug/expression.h"
#include "emit/code.h"

typedef struct CodeSurvey {
  const MirFunction *function;
  uint32_t *named_until;    /* By virtual register: the rank after the last block that names it; 0 if none does. */
  uint64_t *has_address;    /* By slot: optimized code gives no place to one that it never names. */
  RegisterSet *loop_writes; /* By the rank of a header. */
  VEC(uint64_t) spills;     /* Those in loops, as sorted words of a slot and a rank. */
} CodeSurvey;

CodeSurvey survey_code(const MirFunction *function, Arena *arena);
bool survey_changes_in_loop(const CodeSurvey *survey, MirPlace place, const MirBlock *header);
Where survey_locate(const MirFunction *function, MirPlace place);

/* Phis and copies only give another name to what the moves before them have put in place. */
static inline bool survey_writes_results(const MirInst *inst) {
  return inst->opcode != MIR_PHI && inst->opcode != MIR_COPY;
}

#endif
