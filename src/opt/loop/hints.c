#include "opt/loop/hints.h"

#include "ir/metadata.h"

enum { MOST_HINTS = 32, MOST_COUNT = 1024, NO_TRANSFORMS = HINT_NO_UNSWITCHING | HINT_NO_UNROLLING | HINT_NO_VECTORS };

/* What each means by itself or with a number other than 0, and what it means with 0. */
static const struct {
  const char *name;
  uint32_t if_on, if_off;
} switches[] = {
    {"llvm.loop.mustprogress", HINT_MUST_PROGRESS, 0},
    {"llvm.loop.unroll.disable", HINT_NO_UNROLLING, 0},
    {"llvm.loop.unroll.runtime.disable", HINT_NO_REMAINDER, 0},
    {"llvm.loop.unroll.enable", HINT_UNROLL, 0},
    {"llvm.loop.unroll.full", HINT_UNROLL_FULLY | HINT_NO_REMAINDER, 0},
    {"llvm.loop.vectorize.enable", HINT_VECTORIZE, HINT_NO_VECTORS},
    {"llvm.loop.isvectorized", HINT_NO_VECTORS, 0},
    {"llvm.loop.unswitch.nontrivial.disable", HINT_NO_UNSWITCHING, 0},
    {"llvm.licm.disable", HINT_NO_HOISTING, 0},
};

static void read_hint(LoopHints *hints, String name, uint64_t number) {
  for (size_t i = 0; i < COUNT_OF(switches); i++)
    if (string_equal(name, string_of(switches[i].name)))
      hints->flags |= number ? switches[i].if_on : switches[i].if_off;
  uint32_t count = (uint32_t)MIN(number, MOST_COUNT);
  if (string_equal(name, STRING("llvm.loop.unroll.count"))) hints->unroll_count = count;
  if (string_equal(name, STRING("llvm.loop.vectorize.width"))) hints->vector_width = count;
  if (string_equal(name, STRING("llvm.loop.interleave.count"))) hints->interleave_count = count;
}

/* Any of its latches may have it. */
static MetadataId find_node(const Loop *loop) {
  FlowEdges edges = loop->flow->predecessors[loop->header];
  MetadataId node = 0;
  for (const IrBlockId *from = edges.nodes + edges.count; !node && loop_contains(loop, *--from);)
    node = ir_attachment(ir_inst(loop->function, ir_block(loop->function, *from)->last), IR_MD_LOOP);
  return node;
}

LoopHints hints_of_loop(const Loop *loop, Arena *scratch) {
  const IrModule *module = loop->function->module;
  LoopHints hints = {0};
  MetadataId node = find_node(loop);
  if (!node) return hints;
  uint32_t unforced = 0;
  Metadata list = metadata_load_tuple(module, node, scratch);
  for (uint32_t i = 1; i < MIN(list.items.count, MOST_HINTS); i++) {
    Metadata hint = metadata_load_tuple(module, metadata_as_node(list.items.items[i]), scratch);
    const MetadataValue *items = hint.items.items;
    if (!hint.items.count || items[0].kind != VALUE_STRING) continue;
    read_hint(&hints, items[0].string, hint.items.count > 1 && items[1].kind == VALUE_NUMBER ? items[1].number : 1);
    if (string_equal(items[0].string, STRING("llvm.loop.disable_nonforced"))) unforced = NO_TRANSFORMS;
  }
  if (hints.unroll_count == 1) hints.flags |= HINT_NO_UNROLLING;
  if (hints.vector_width == 1) hints.flags |= HINT_NO_VECTORS;
  if (hints.unroll_count || hints.flags & (HINT_UNROLL | HINT_UNROLL_FULLY)) unforced &= ~(uint32_t)HINT_NO_UNROLLING;
  if (hints.vector_width || hints.flags & HINT_VECTORIZE) unforced &= ~(uint32_t)HINT_NO_VECTORS;
  hints.flags |= unforced;
  return hints;
}
