/* Where a walk starts, and what a frame says besides its roots. */
#include "frame.h"
#include "system.h"

uint64_t belay_take_leb(const uint8_t **next, bool is_signed) {
  uint64_t value = 0;
  for (unsigned shift = 7;; shift += 7) {
    uint64_t byte = *(*next)++;
    value |= (byte & 0x7f) << (shift - 7);
    if (byte >= 0x80) continue;
    return is_signed && (byte & 0x40) && shift < 64 ? value | UINT64_MAX << shift : value;
  }
}

/* ---- The first frame ---- */

void belay_open_signal(FrameRegisters *frame, void *signal_context) {
  *frame = (FrameRegisters){.return_address = *belay_signal_address(signal_context) + 1, .is_interrupted = true};
  for (unsigned i = 0; i < REGISTER_INDEX_LIMIT; i++) frame->homes[i] = belay_signal_register(signal_context, i);
  frame->stack_pointer = *frame->homes[STACK_POINTER];
  frame->homes[STACK_POINTER] = (void **)&frame->stack_pointer;
}

void belay_open_anchor(FrameRegisters *frame, belay_anchor *anchor) {
  if (anchor->return_address == FAULT_ANCHOR) {
    belay_open_signal(frame, ((FaultAnchor *)anchor)->signal_context);
    return;
  }
  static const uint8_t registers[] = ANCHOR_REGISTERS;
  *frame = (FrameRegisters){.return_address = anchor->return_address,
                            .return_place = (char *)&anchor->return_address,
                            .stack_pointer = (char *)(anchor + 1)};
  for (size_t i = 0; i < COUNT_OF(registers); i++) frame->homes[registers[i]] = &anchor->registers[i];
  char(*floats)[ANCHOR_FLOAT_BYTES] = (char(*)[ANCHOR_FLOAT_BYTES])(&anchor->previous + 1);
  for (int i = 0; i < ANCHOR_FLOAT_COUNT; i++)
    frame->homes[register_index(FIRST_ANCHOR_FLOAT + i)] = (void **)floats[i];
  frame->homes[STACK_POINTER] = (void **)&frame->stack_pointer;
}

const void *belay_frame_return_address(const belay_frame *frame) {
  return (const void *)frame->registers.return_address;
}

/* ---- Details ---- */

typedef struct Details {
  uint64_t id;
  size_t object_count, value_count;
  const uint8_t *locations; /* The objects', and then the values'. */
} Details;

static Details details_of(const Shape *shape) {
  Details details = {.id = COMPACT_DEFAULT_ID, .locations = shape->heap + shape->details};
  if (!shape->details) return details;
  details.id = belay_take_leb(&details.locations, false);
  details.object_count = take_uleb(&details.locations);
  details.value_count = take_uleb(&details.locations);
  return details;
}

static const uint8_t *skip_places(const uint8_t *next, size_t count) {
  while (count--) take_place(&next);
  return next;
}

uint64_t belay_frame_id(const belay_frame *frame) { return details_of(frame->shape).id; }
size_t belay_frame_object_count(const belay_frame *frame) { return details_of(frame->shape).object_count; }

size_t belay_frame_deopt_count(const belay_frame *frame) {
  return frame->registers.is_interrupted ? 0 : details_of(frame->shape).value_count;
}

void *belay_frame_object(const belay_frame *frame, size_t index) {
  Details details = details_of(frame->shape);
  if (index >= details.object_count) return NULL;
  const uint8_t *next = skip_places(details.locations, index);
  return address_of(frame, take_place(&next));
}

intptr_t belay_fault_distance(const Shape *shape) {
  Details details = details_of(shape);
  const uint8_t *next = skip_places(details.locations, details.object_count);
  return (intptr_t)take_place(&next).value;
}

/* Returns its size, or 0 if there is no such value or it is lost. */
static size_t find_deopt_value(const belay_frame *frame, size_t index, Place *place) {
  if (index >= belay_frame_deopt_count(frame)) return 0;
  belay_frame *cursor = (belay_frame *)frame; /* It is a variable of the walk. */
  if (!frame->next_value || frame->next_value_index > index) {
    Details details = details_of(frame->shape);
    cursor->next_value = skip_places(details.locations, details.object_count);
    cursor->next_value_index = 0;
  }
  uintptr_t size_and_loss;
  do {
    *place = take_place(&cursor->next_value);
    size_and_loss = place->kind == COMPACT_CONSTANT ? sizeof place->value << 1 : take_uleb(&cursor->next_value);
  } while (cursor->next_value_index++ < index);
  return size_and_loss & 1 ? 0 : place->kind == COMPACT_DIRECT ? sizeof(void *) : size_and_loss >> 1;
}

size_t belay_frame_deopt_value(const belay_frame *frame, size_t index, void *value, size_t capacity) {
  Place place;
  size_t size = find_deopt_value(frame, index, &place);
  if (!size || !capacity) return size;
  void *address = place.kind == COMPACT_CONSTANT ? &place.value : address_of(frame, place);
  memcpy(value, place.kind == COMPACT_DIRECT ? (void *)&address : address, size < capacity ? size : capacity);
  return size;
}

bool belay_frame_set_deopt_value(const belay_frame *frame, size_t index, const void *value, size_t size) {
  Place place;
  if (!size || find_deopt_value(frame, index, &place) != size) return false;
  if (place.kind == COMPACT_CONSTANT || place.kind == COMPACT_DIRECT) return false;
  memcpy(address_of(frame, place), value, size);
  return true;
}
