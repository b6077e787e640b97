/* Takes a walk past native frames, by their unwind tables.
 *
 * A native function that was called without an entry may have called managed code, and nothing on the stack says so.
 * So a walk goes on through native code until it meets an entry, managed code, or the end of the stack. */
#include "assembly.h"
#include "frame.h"
#include "system.h"

/* Where the stub waits for its function. */
DECLARE_INNER(belay_stub_return);

bool belay_follows_call(uintptr_t address) {
#if defined __x86_64__
  enum { CALL_DIRECT = 0xe8, DIRECT_BYTES = 5, GROUP_FIVE = 0xff, CALL_INDIRECT = 2, LONGEST_INDIRECT = 7 };
  for (size_t length = 2; length <= LONGEST_INDIRECT; length++) {
    const uint8_t *code = (const uint8_t *)(address - length);
    if (length == DIRECT_BYTES ? *code == CALL_DIRECT : *code == GROUP_FIVE && (code[1] >> 3 & 7) == CALL_INDIRECT)
      return true;
  }
  return false;
#else
  uint32_t word;
  memcpy(&word, (const void *)((address & ~(uintptr_t)1) - sizeof word), sizeof word);
#if defined __aarch64__
  return (word & 0xfc000000) == 0x94000000 || (word & 0xfeff0000) == 0xd63f0000; /* bl; blr, blraa and its kin */
#else
  if (address & 1) return (word >> 16 & 0xff87) == 0x4780 || (word & 0xc000f800) == 0xc000f000; /* blx rN; bl, blx */
  return (word & 0x0f000000) == 0x0b000000 || word >> 25 == 0x7d || (word & 0x0ffffff0) == 0x012fff30;
#endif
#endif
}

static bool can_follow(const FrameRegisters *frame, const FrameRules *rules) {
  if (rules->top_register >= 32 || !frame->homes[rules->top_register]) return false;
  if (rules->from_register && rules->base_register != rules->top_register) return false;
  /* A function that a signal has stopped may have no frame yet, and its return address in a register. */
  if (!rules->saved_at[rules->return_register]) return frame->is_interrupted && frame->homes[rules->return_register];
  return rules->top || rules->top_register != STACK_POINTER;
}

bool belay_pass_by_rules(FrameRegisters *frame, const FrameRules *rules) {
  if (!can_follow(frame, rules)) return false;
  char *base = *frame->homes[rules->top_register], *top = base + rules->top;
  if (rules->is_top_indirect) top = *(char **)top;
  for (unsigned i = 0; i < REGISTER_INDEX_LIMIT; i++) {
    if (!frame->homes[i] || i == STACK_POINTER) continue;
    if (rules->from_register >> i & 1)
      frame->homes[i] = (void **)(base + rules->saved_at[i]);
    else if (rules->saved_at[i])
      frame->homes[i] = (void **)(top + rules->saved_at[i]);
  }
  int32_t saved_at = rules->saved_at[rules->return_register];
  char *origin = rules->from_register >> rules->return_register & 1 ? base : top;
  leave_frame(frame, top, saved_at ? origin + saved_at : (char *)frame->homes[rules->return_register]);
  return true;
}

/* Windows runs cleanups while the frames that an exception has passed are still on the stack. */
static bool is_at_anchor(const FrameRegisters *frame) {
  if ((frame->return_address | 1) != ((uintptr_t)belay_stub_return | 1)) return false;
#ifdef _WIN32
  const belay_anchor *anchor = (const belay_anchor *)(frame->stack_pointer + ANCHOR_OFFSET);
  return anchor->previous != anchor;
#else
  return true;
#endif
}

bool belay_pass_native_frame(FrameRegisters *frame, NativeFrames *known, bool has_called_entry) {
  uintptr_t address = frame->return_address;
  if (is_at_anchor(frame) || !address) return false;
  if (belay_pass_mark(frame)) return true;

  size_t bucket = (uint32_t)address * 0x9e3779b1U >> (32 - NATIVE_FRAME_BITS);
  if (known->addresses[bucket] == address && !has_called_entry)
    return belay_pass_by_rules(frame, &known->rules[bucket]);
  const ImageFacts *image = belay_search_images(address);
  if (image->coverage == COVERAGE_UNKNOWN && !known->has_searched_images) {
    known->has_searched_images = true;
    if (!belay_search_new_images()) belay_stop_walk(address, "there is no memory for the maps");
    return true;
  }
  if (image->coverage == COVERAGE_FAILED || (image->coverage == COVERAGE_DOUBTFUL && has_called_entry))
    belay_stop_walk(address, "the maps of its executable or library could not be read");

  if (known->addresses[bucket] != address) {
    RuleReader reader;
    start_reading_rules(&reader, known->is_in_signal && image->unwind_index.start ? &image->unwind_index : NULL);
    if (!belay_read_frame_rules(&reader, address) || !belay_follows_call(address)) return false;
    known->addresses[bucket] = address;
    known->rules[bucket] = reader.rules;
  }
  return belay_pass_by_rules(frame, &known->rules[bucket]);
}
