/* .debug_frame, for a target whose own unwind tables are true only at calls: a debugger stops anywhere. */
#include "debug/call_frame.h"
#include "debug/writer.h"

static void close_entry(Output *output, size_t start) {
  buffer_align(&output->contents[DEBUG_FRAMES], output->object->pointer_size); /* With no-ops. */
  output_patch_length(output, DEBUG_FRAMES, start);
}

static void write_common_entry(Output *output) {
  enum { VERSION = 1 };
  Buffer *out = &output->contents[DEBUG_FRAMES];
  buffer_put32(out, 0);
  buffer_put32(out, UINT32_MAX);
  buffer_put8(out, VERSION);
  buffer_put8(out, 0); /* It has no augmentation. */
  call_frame_put_factors(out, output->object->target);
  call_frame_put_initial_rules(out, output->object->target);
  close_entry(output, 0);
}

void frames_add(Output *output, const Compiled *compiled) {
  Buffer *out = &output->contents[DEBUG_FRAMES];
  if (!out->size) write_common_entry(output);
  size_t start = out->size;
  buffer_put32(out, 0);
  output_put_offset(output, DEBUG_FRAMES, DEBUG_FRAMES, 0);
  output_put_address(output, DEBUG_FRAMES, compiled->placed->start, 0);
  output_put_address(output, DEBUG_FRAMES, 0, compiled->placed->size);
  const DebugFunction *function = compiled->function;
  call_frame_put_rules(out, output->object->target, function->unwind_rules.items, function->unwind_rules.count);
  close_entry(output, start);
}
