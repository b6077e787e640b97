/* Which register a value is best given, among those that are free. */
#include "regalloc/assign/assigner.h"

/* How often a web must cross calls, next to how often the block at hand runs, to be put in a preserved register. */
static const float CALL_SHARE = 0.2F;

enum { LOOK_AHEAD = 3 }; /* In wishes. */

bool needs_preserved(const Assigner *assigner, const Web *web) {
  return web->call_weight > CALL_SHARE * assigner->block->frequency && has_calls_ahead(assigner, web);
}

/* A web that crosses only rare calls is still best in a preserved register, which saves moving it there and back
 * at each. But it leaves the last to those that need it, and does not give up a hint that matters more. */
bool wants_preserved(const Assigner *assigner, const Web *web, RegisterSet candidates) {
  RegisterSet available = candidates & assigner->preserved;
  if (!has_calls_ahead(assigner, web) || !available) return false;
  return needs_preserved(assigner, web) || (!is_power_of_two(available) && 4 * web->call_weight > web->hint_weight);
}

/* Leaves out the registers that other webs will ask for while the value lives, the earliest first. */
static inline RegisterSet make_way(const Assigner *assigner, const Value *value, const Web *web,
                                   RegisterSet candidates) {
  const Wish *wishes = assigner->allocator->wishes;
  for (uint32_t i = 0, index = assigner->wish - 1; i < LOOK_AHEAD; i++, index -= index != 0) {
    const Web *other = web_at(assigner, wishes[index].web);
    RegisterSet wanted = other->reg | other->hint * !other->reg;
    candidates = prefer(candidates, ~(wanted * ((wishes[index].position < value->end) & (other != web))));
  }
  return candidates;
}

/* `liked` settles little more than ties. */
Register choose_register(const Assigner *assigner, const Value *value, RegisterSet candidates, RegisterSet liked) {
  const Allocator *allocator = assigner->allocator;
  if (!candidates) trap_bug(allocator->arena->trap, "spilling left no register to assign");
  candidates = prefer(candidates, assigner->affordable);
  const Web *web = web_at(assigner, value->web);
  if (candidates & web->reg &&
      (assigner->preserved & web->reg || web->edges_end > assigner->block->rank || !needs_preserved(assigner, web)))
    return (Register)lowest_bit(web->reg);
  RegisterSet shunned = allocator->costly;
  if (web->calls_end && wants_preserved(assigner, web, candidates)) {
    candidates &= assigner->preserved;
    shunned = 0;
  }
  if (candidates & web->hint) return (Register)lowest_bit(web->hint);
  candidates = prefer(candidates, ~web->avoided);
  if (allocator->wishes[assigner->wish - 1].position < value->end)
    candidates = make_way(assigner, value, web, candidates);

  candidates = prefer(candidates, ~allocator->untouched | assigner->touched);
  candidates = prefer(candidates, ~assigner->carried);
  candidates = prefer(candidates, liked);
  candidates = prefer(candidates, ~shunned);
  return (Register)lowest_bit(prefer(candidates, assigner->cheap));
}
