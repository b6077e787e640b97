#include "support/buffer.h"

#include <stdarg.h>
#include <stdio.h>

void buffer_grow(Buffer *buffer, uint64_t more) {
  if (more > SIZE_MAX / 2) trap_out_of_memory(buffer->arena->trap);
  uint64_t capacity = MAX(buffer->size + more + 64, 2 * (uint64_t)buffer->capacity);
  uint8_t *bytes = arena_allocate(buffer->arena, capacity);
  if (buffer->size) memcpy(bytes, buffer->bytes, buffer->size);
  buffer->bytes = bytes;
  buffer->capacity = (size_t)capacity;
}

void buffer_put_zeros(Buffer *buffer, uint64_t count) {
  memset(buffer_reserve(buffer, count), 0, (size_t)count);
  buffer->size += (size_t)count;
}

void buffer_align(Buffer *buffer, uint64_t alignment) {
  buffer_put_zeros(buffer, align_up(buffer->size, alignment) - buffer->size);
}

void buffer_put_uleb(Buffer *buffer, uint64_t value) {
  enum { LONGEST = 10 };
  uint8_t *start = buffer_reserve(buffer, LONGEST), *next = start;
  for (; value >= 0x80; value >>= 7) *next++ = (uint8_t)(value | 0x80);
  *next++ = (uint8_t)value;
  buffer->size += (size_t)(next - start);
}

void buffer_put_sleb(Buffer *buffer, int64_t value) {
  for (; !fits_signed(value, 7); value >>= 7) buffer_put8(buffer, (uint8_t)(value | 0x80));
  buffer_put8(buffer, value & 0x7f);
}

void buffer_printf(Buffer *buffer, const char *format, ...) {
  for (size_t room = 128;;) {
    char *end = (char *)buffer_reserve(buffer, room);
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(end, room, format, arguments);
    va_end(arguments);
    if (length < room) {
      buffer->size += length;
      return;
    }
    room = length + 1;
  }
}
