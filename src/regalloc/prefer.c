/* Which register a web is best given, among those that are free. */
#include "regalloc/assigner.h"

/* How often a web must cross calls, next to how often the block at hand runs, to be put in a preserved register. */
static const float CALL_SHARE = 0.2F;

enum { LOOK_AHEAD = 24 }; /* In webs. */

static bool has_calls_ahead(const Assigner *assigner, const Web *web) {
  const MirBlock *block = assigner->block;
  return web->call_weight > 0 && block->in_frame && (web->last_call_rank >= block->rank || block->loop != MIR_NO_BLOCK);
}

bool needs_preserved(const Assigner *assigner, const Web *web) {
  return has_calls_ahead(assigner, web) && web->call_weight > CALL_SHARE * assigner->block->frequency;
}

/* A web that crosses only rare calls is still best in a preserved register, which saves moving it there and back
 * at each. But it leaves the last to those that need it, and does not give up a hint that matters more. */
bool wants_preserved(const Assigner *assigner, const Web *web, RegisterSet candidates) {
  unsigned available = count_bits(candidates & assigner->preserved);
  if (needs_preserved(assigner, web)) return available;
  return available > 1 && has_calls_ahead(assigner, web) && 4 * web->call_weight > web->hint_weight;
}

/* Leaves out the registers that other webs will ask for while this one is resident, the earliest first. */
static RegisterSet make_way(const Assigner *assigner, const Web *web, RegisterSet candidates) {
  WebId end = MIN(web->end, assigner->now + LOOK_AHEAD);
  for (WebId id = assigner->now + 1; id < end; id++) {
    const Web *other = web_find(assigner->allocator, id);
    Register wanted = other->reg != NO_REGISTER ? other->reg : other->hint;
    if (wanted != NO_REGISTER && other != web) candidates = prefer(candidates, ~BIT(wanted));
  }
  return candidates;
}

Register choose_register(Assigner *assigner, WebId id, RegisterSet candidates) {
  if (!candidates) trap_bug(assigner->allocator->arena->trap, "spilling left no register to assign");
  const Web *web = web_find(assigner->allocator, id);
  if (!assigner->block->in_frame) candidates = prefer(candidates, ~assigner->costly);
  if (web->reg != NO_REGISTER && candidates & BIT(web->reg) &&
      (assigner->preserved & BIT(web->reg) || web->last_edge_rank >= assigner->block->rank ||
       !needs_preserved(assigner, web)))
    return web->reg;
  bool is_preserved = wants_preserved(assigner, web, candidates);
  if (is_preserved) candidates &= assigner->preserved;
  if (web->hint != NO_REGISTER && candidates & BIT(web->hint)) return web->hint;
  candidates = prefer(candidates, ~web->avoided);
  candidates = make_way(assigner, web, candidates);
  candidates = prefer(candidates, ~assigner->promised);
  candidates = prefer(candidates, ~assigner->allocator->untouched);
  if (!is_preserved) candidates = prefer(candidates, ~assigner->costly);
  return (Register)lowest_bit(prefer(candidates, assigner->cheap));
}
