/* Post-increment: a load or store that also advances its base, for the targets that have one. */
#ifndef BELAY_SELECT_POST_INCREMENT_H
#define BELAY_SELECT_POST_INCREMENT_H

#include "select/peephole.h"

/* Whether an access at its last operand plus `offset` has a form that adds `increment` to that operand. */
typedef bool CanPostIncrement(const MirInst *access, int64_t increment);

/* Replaces an addition of `increment`, and the last access that uses the same base, with an access whose last two
 * operands are the sum and the base. It is for the caller to say in it which comes first: `offset` is still 0 or the
 * increment. Returns NULL if there is no such access, or the base outlives it. */
MirInst *post_increment_join(Peephole *peephole, MirInst *addition, int64_t increment, CanPostIncrement *is_possible);

#endif
