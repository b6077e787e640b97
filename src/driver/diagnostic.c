#include "driver/diagnostic.h"

#include <stdarg.h>
#include <stdio.h>

enum { LONGEST_NAME = 600, LONGEST_EXCERPT = 240, LONGEST_SYMBOL = 200 };
_Static_assert(LONGEST_NAME + 2 * LONGEST_EXCERPT + sizeof(Error) + 100 < DIAGNOSTIC_SIZE, "a diagnostic fits");

bool diagnostic_fail(Error *error, ErrorKind kind, const char *format, ...) {
  error->kind = kind;
  error->position = NO_POSITION;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error->message, sizeof error->message, format, arguments);
  va_end(arguments);
  return false;
}

SourcePlace diagnostic_place(String source, SourcePosition position) {
  if (!source.length || position > source.length) return (SourcePlace){0};
  const char *line = source.bytes, *place = source.bytes + position;
  if (position >= 3 && string_starts_with(source, STRING("\xef\xbb\xbf"))) line += 3;
  uint32_t number = 1;
  for (const char *newline; (newline = memchr(line, '\n', (size_t)(place - line))); line = newline + 1) number++;
  return (SourcePlace){number, (uint32_t)(place - line) + 1};
}

const IrModule *diagnostic_trace(const IrModule *module, Error *error) {
  if (error->position == NO_POSITION) return module;
  while (module->parts.count) {
    const IrPart *part = &VEC_LAST(&module->parts);
    while (part->first > error->position) part--;
    error->position -= part->first;
    module = part->module;
  }
  for (uint32_t i = 0; !module->source.length && i < module->globals.count; i++) {
    const IrGlobal *global = module->globals.items[i];
    if (global->position != error->position) continue;
    Error plain = *error;
    diagnostic_fail(error, plain.kind, "in '@%.*s': %s", (int)MIN(global->name.length, LONGEST_SYMBOL),
                    global->name.bytes, plain.message);
    break;
  }
  return module;
}

/* The input is not to be trusted with the terminal. */
static char *put_harmless(char *out, const char *text, const char *end) {
  for (; text < end; text++) *out++ = (char)(((uint8_t)*text < ' ' && *text != '\t') || *text == 0x7f ? '?' : *text);
  return out;
}

/* Returns where its zero is. */
static char *put_text(char *out, const char *text) {
  return (char *)memcpy(out, text, strlen(text) + 1) + strlen(text);
}

static char *put_excerpt(char *out, String source, SourcePosition position, uint32_t column) {
  const char *place = source.bytes + position, *start = place - (column - 1), *end = place;
  const char *limit = source.bytes + source.length;
  bool is_cut_before = place - start > LONGEST_EXCERPT * 2 / 3;
  if (is_cut_before) start = place - LONGEST_EXCERPT / 2;
  while (end < limit && end - start < LONGEST_EXCERPT && *end != '\n' && *end != '\r') end++;

  if (is_cut_before) out = put_text(out, "...");
  out = put_harmless(out, start, end);
  out = put_text(out, end - start == LONGEST_EXCERPT ? "...\n" : "\n");
  if (is_cut_before) out = put_text(out, "   ");
  for (; start < place; start++)
    if ((*start & 0xc0) != 0x80) *out++ = *start == '\t' ? '\t' : ' '; /* One for each character of UTF-8. */
  return put_text(out, "^\n");
}

void diagnostic_format(char text[DIAGNOSTIC_SIZE], String name, String source, const char *severity,
                       const Error *error) {
  SourcePlace place = diagnostic_place(source, error->position);
  char *out = name.length ? put_harmless(text, name.bytes, name.bytes + MIN(name.length, LONGEST_NAME)) : text;
  if (place.line) out += snprintf(out, 24, ":%u:%u", place.line, place.column);
  out += snprintf(out, 48, "%s%.16s: %s", out == text ? "" : ": ", severity,
                  error->kind == ERROR_INTERNAL ? "internal error: " : "");

  const char *note = error->message + strcspn(error->message, "\n");
  out = put_text(put_harmless(out, error->message, note), "\n");
  if (place.line) out = put_excerpt(out, source, error->position, place.column);
  if (*note) memcpy(put_harmless(put_text(out, "note: "), note + 1, note + strlen(note)), "\n", 2);
}
