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

static void put_decimal(Buffer *buffer, uint64_t value) {
  unsigned count = 1;
  for (uint64_t rest = value; rest >= 10; rest /= 10) count++;
  uint8_t *next = buffer_reserve(buffer, count) + count;
  buffer->size += count;
  do *--next = (uint8_t)('0' + value % 10);
  while (value /= 10);
}

static void put_signed_decimal(Buffer *buffer, int64_t value, bool has_plus) {
  if (value < 0 || has_plus) buffer_put8(buffer, value < 0 ? '-' : '+');
  put_decimal(buffer, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

/* Listings and printed IR are nearly all %s, %c, %u and %d, on which libc spends ten times as long. Returns false at
 * any other directive. */
static bool put_plainly(Buffer *buffer, const char *format, va_list arguments) {
  for (; *format; format++) {
    if (*format != '%' || *++format == '%') {
      buffer_put8(buffer, (uint8_t)*format);
      continue;
    }
    bool has_plus = *format == '+';
    unsigned longs = 0;
    format += has_plus;
    for (; *format == 'l'; format++) longs++;
    switch (*format) {
    case 's': buffer_print(buffer, va_arg(arguments, const char *)); break;
    case 'c': buffer_put8(buffer, (uint8_t)va_arg(arguments, int)); break;
    case 'u':
      put_decimal(buffer, longs > 1 ? va_arg(arguments, unsigned long long)
                          : longs   ? va_arg(arguments, unsigned long)
                                    : va_arg(arguments, unsigned));
      break;
    case 'd':
      put_signed_decimal(buffer,
                         longs > 1 ? va_arg(arguments, long long)
                         : longs   ? va_arg(arguments, long)
                                   : va_arg(arguments, int),
                         has_plus);
      break;
    default: return false;
    }
  }
  *buffer_reserve(buffer, 1) = 0;
  return true;
}

void buffer_printf(Buffer *buffer, const char *format, ...) {
  size_t start = buffer->size;
  va_list arguments;
  va_start(arguments, format);
  bool is_plain = put_plainly(buffer, format, arguments);
  va_end(arguments);
  if (is_plain) return;
  buffer->size = start;
  for (size_t room = 128;;) {
    char *end = (char *)buffer_reserve(buffer, room);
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
