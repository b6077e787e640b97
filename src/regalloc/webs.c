/* Webs: sets of values that would best share a register, with what the instructions ask of it (Braun, Mallon and Hack
 * 2010). They are only advice. The members of one may be live together, which then costs a move.
 *
 * Cost  Close to linear in the webs, the phis' inputs and the live sets of the blocks with phis.
 */
#include "regalloc/allocator.h"

WebId webs_add(Allocator *allocator) {
  WebId id = allocator->webs.count;
  VEC_PUSH(allocator->arena, &allocator->webs, (Web){.parent = id});
  return id;
}

static Web *find(Web *webs, WebId id) {
  while (webs[id].parent != id) id = webs[id].parent = webs[webs[id].parent].parent;
  return &webs[id];
}

/* The lesser number stands for both, so that one sweep upwards finds every root. */
static void unite(Web *a, Web *b) {
  Web *kept = MIN(a, b), *lost = MAX(a, b);
  lost->parent = kept->parent;
  kept->headers |= lost->headers;
}

void webs_tie(Allocator *allocator, Value *result, Value *operand) {
  if (operand->web && result->web) {
    unite(find(allocator->webs.items, result->web), find(allocator->webs.items, operand->web));
    return;
  }
  WebId web = result->web | operand->web;
  result->web = operand->web = web ? web : webs_add(allocator);
}

/* A value that has to leave its register at a call, as a reference may at a statepoint, gains nothing from a preserved
 * one. */
void webs_expose(Allocator *allocator, Vreg vreg, const Hazards *hazards) {
  const MirFunction *function = allocator->function;
  bool leaves =
      function->has_statepoints && !function->dag->options->max_register_roots && is_reference(allocator, vreg);
  Web *web = web_for(allocator, &allocator->values[vreg]);
  if (!is_too_wide(allocator, vreg)) web->call_weight += leaves ? hazards->leaf_calls : hazards->calls;
  web->calls_end = MAX(web->calls_end, hazards->calls_end);
  web->avoided |= hazards->fixed;
}

/* A phi cannot share with an input that lives on, nor two phis of one loop with each other. */
static void unite_phis(Allocator *allocator, const MirBlock *block, const BlockState *state, uint64_t header) {
  Web *webs = allocator->webs.items;
  Value *values = allocator->values;
  for (uint32_t i = 0; header && i < state->phi_count; i++)
    find(webs, values[state->live[i].vreg].web)->headers |= header;
  uint32_t stamp = ~block->rank;
  for (uint32_t i = state->phi_count; i < state->live_count; i++) values[state->live[i].vreg].stamp = stamp;
  for (const MirInst *phi = block->first; phi != state->body; phi = phi->next) {
    Web *web = find(webs, values[phi->operands->vreg].web);
    for (uint32_t i = 1; i < phi->operand_count; i++) {
      const Value *input = &values[phi->operands[i].vreg];
      Web *other = find(webs, input->web);
      if ((input->web == 0) | (input->stamp == stamp) | ((web->headers & other->headers) != 0)) continue;
      unite(web, other);
      web = MIN(web, other);
    }
  }
}

static void absorb(Web *root, const Web *web) {
  root->call_weight += web->call_weight;
  root->calls_end = MAX(root->calls_end, web->calls_end);
  root->edges_end = MAX(root->edges_end, web->edges_end);
  root->avoided |= web->avoided;
  web_hint(root, web->hint, web->hint_weight);
}

/* Afterwards each web's parent is its root, which has all the facts. */
void webs_finish(Allocator *allocator) {
  const MirFunction *function = allocator->function;
  uint32_t loop_count = 0;
  for (uint32_t i = allocator->phi_blocks.count; i--;) {
    MirBlockId id = allocator->phi_blocks.items[i];
    const MirBlock *block = mir_block(function, id);
    unite_phis(allocator, block, &allocator->blocks[id], block->loop_end ? BIT(loop_count++ % 64) : 0);
  }
  Web *webs = allocator->webs.items;
  for (WebId id = 1; id < allocator->webs.count; id++) {
    if (webs[id].parent == id) continue;
    webs[id].parent = webs[webs[id].parent].parent;
    absorb(&webs[webs[id].parent], &webs[id]);
  }
  webs->settled_span = UINT32_MAX; /* So web 0, which unrelated values share, is never given a register. */
}
