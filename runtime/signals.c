/* What a signal's handler can ask. Nothing here allocates, takes a lock, or asks the process's unwinder. */
#include "frame.h"
#include "system.h"

/* ---- Faults ---- */

static bool take_item(Extent *rest, void *item, size_t size) {
  if ((size_t)(rest->end - rest->start) < size) return false;
  memcpy(item, rest->start, size);
  rest->start += size;
  return true;
}

/* Only llc's code needs this: belay's has a table of faults too, which is sorted. */
static uintptr_t search_llvm_faults(Extent rest, uintptr_t address) {
  LlvmFaultFunction function;
  LlvmFault fault;
  for (LlvmFaultHeader header; take_item(&rest, &header, sizeof header) && header.version == LLVM_FAULT_VERSION;)
    while (header.function_count-- && take_item(&rest, &function, sizeof function))
      while (function.fault_count-- && take_item(&rest, &fault, sizeof fault))
        if (function.address + fault.offset == address) return (uintptr_t)function.address + fault.destination;
  return 0;
}

const void *belay_fault_destination(const void *address) {
  Shape shape;
  if (belay_find_shape(LIST_FAULTS, (uintptr_t)address + 1, &shape))
    return (const char *)address + belay_fault_distance(&shape);
  belay_begin_searches();
  uintptr_t found = search_llvm_faults(belay_search_images((uintptr_t)address + 1)->llvm_faults, (uintptr_t)address);
  belay_end_searches();
  return (const void *)found;
}

bool belay_resume_fault(void *signal_context) {
  uintptr_t *address = belay_signal_address(signal_context);
  const void *destination = belay_fault_destination((const void *)*address);
  if (destination) *address = (uintptr_t)destination;
  return destination;
}

bool belay_enter_fault(void *signal_context, void (*function)(void *user), void *user) {
  Shape shape;
  if (!belay_find_shape(LIST_FAULTS, *belay_signal_address(signal_context) + 1, &shape) ||
      shape.layout.top_register == UNUSABLE_FRAME)
    return false;
  FaultAnchor fault = {{.previous = belay_current_anchor(), .return_address = FAULT_ANCHOR}, signal_context};
  belay_set_current_anchor(&fault.anchor);
  function(user);
  belay_set_current_anchor(fault.anchor.previous);
  return true;
}

/* ---- Samples ---- */

/* Hand-written code may have a wrong table. No frame is this large, so most of what is wrong is not followed. */
static bool is_plausible(const FrameRegisters *frame, const FrameRules *rules) {
  enum { LARGEST_FRAME = 64 << 20 };
  void **base = rules->top_register < 32 ? frame->homes[rules->top_register] : NULL;
  return base && (uintptr_t)*base - (uintptr_t)frame->stack_pointer < LARGEST_FRAME &&
         (rules->is_top_indirect || (uint32_t)rules->top < LARGEST_FRAME);
}

static bool pass_any_frame(FrameRegisters *frame) {
  RuleReader reader;
  uintptr_t address = frame->return_address;
  start_reading_rules(&reader, &belay_search_images(address)->unwind_index);
  bool has_rules = frame->is_interrupted ? belay_read_exact_rules(&reader, address)
                                         : belay_read_frame_rules(&reader, address) && belay_follows_call(address);
  return has_rules && is_plausible(frame, &reader.rules) && belay_pass_by_rules(frame, &reader.rules);
}

size_t belay_sample_stack(void *signal_context, const void **addresses, size_t capacity) {
  FrameRegisters frame;
  belay_open_signal(&frame, signal_context);
  belay_anchor *anchor = belay_current_anchor();
  size_t count = 0;
  belay_begin_searches();
  while (count < capacity) {
    while (!frame.is_interrupted && belay_pass_mark(&frame)) {
    }
    if (frame.return_address) addresses[count++] = (const void *)(frame.return_address - frame.is_interrupted);
    if (pass_any_frame(&frame)) continue;
    /* Whatever code this is, the frames behind the entry that led to it can still be found. */
    while (anchor && (uintptr_t)(anchor + 1) <= (uintptr_t)frame.stack_pointer) anchor = anchor->previous;
    if (!anchor) break;
    belay_open_anchor(&frame, anchor);
    anchor = anchor->previous;
  }
  belay_end_searches();
  return count;
}

/* ---- Addresses ---- */

const AddressSource *belay_find_source(uintptr_t return_address, Span *span) {
  *span = belay_search_maps(LIST_ADDRESSES, return_address);
  const AddressHeader *header = (const AddressHeader *)span->table;
  if (!header) return NULL;
  const AddressRow *row = (const AddressRow *)(header + 1);
  uintptr_t offset = return_address - 1 - span->code;
  for (size_t count = header->row_count; count > 1; count -= count / 2)
    row += row[count / 2].offset <= offset ? count / 2 : 0;
  return row->offset <= offset && row->source ? (const AddressSource *)(address_heap(header) + row->source) : NULL;
}

size_t belay_describe_address(const void *address, belay_source *sources, size_t capacity) {
  Span span;
  size_t count = 0;
  belay_begin_searches();
  for (const AddressSource *source = belay_find_source((uintptr_t)address + 1, &span); source; count++) {
    const char *heap = address_heap((const AddressHeader *)span.table);
    if (count < capacity)
      sources[count] = (belay_source){heap + source->function, heap + source->file, source->line, source->column};
    source = source->caller ? (const AddressSource *)(heap + source->caller) : NULL;
  }
  belay_end_searches();
  return count;
}
