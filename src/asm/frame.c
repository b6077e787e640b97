/* The .cfi directives by which a statement describes the frame of the function around it. The assembler sees a
 * statement alone, so it only says where each is, and what they mean is read here. */
#include "asm/statement.h"

#include <stdlib.h>

/* What follows ".cfi_" in each, to the end of its line. There are none if the text opens a frame of its own. */
typedef VEC(String) DirectiveVec;

static bool is_space(char c) { return c == ' ' || c == '\t'; }

static DirectiveVec find_directives(const Statement *statement, String text) {
  const String prefix = STRING(".cfi_");
  DirectiveVec directives = {0};
  const char *end = text.bytes + text.length;
  bool starts_line = true;
  for (const char *next = text.bytes; next < end; next++) {
    if (starts_line && string_starts_with((String){next, (size_t)(end - next)}, prefix)) {
      const char *start = next += prefix.length;
      while (next < end && *next != '\n' && *next != ';') next++;
      String directive = {start, (size_t)(next - start)};
      if (string_starts_with(directive, STRING("startproc"))) return (DirectiveVec){0};
      VEC_PUSH(statement->scratch, &directives, directive);
      if (next == end) break;
    }
    starts_line = *next == '\n' || *next == ';' || *next == ':' || (starts_line && is_space(*next));
  }
  return directives;
}

static String replace_directives(const Statement *statement, String text, bool by_marks) {
  DirectiveVec directives = find_directives(statement, text);
  if (!directives.count) return text;
  Buffer out = {.arena = statement->function->arena};
  const char *next = text.bytes;
  VEC_FOR_EACH (directive, &directives) {
    buffer_put(&out, next, (size_t)(directive->bytes - next) - strlen(".cfi_"));
    if (by_marks) buffer_printf(&out, "belay_frame_mark %u", (unsigned)(directive - directives.items));
    next = directive->bytes + directive->length;
  }
  buffer_put(&out, next, (size_t)(text.bytes + text.length - next));
  return buffer_string(&out);
}

String statement_mark_frames(const Statement *statement, String text) {
  return replace_directives(statement, text, true);
}
String statement_drop_frames(const Statement *statement, String text) {
  return replace_directives(statement, text, false);
}

/* ---- Reading ---- */

typedef struct Reading {
  const Statement *statement;
  String directive;
  const char *next; /* In a copy that ends with a zero. */
  uint32_t offset;
  VEC(IrFrameRule) rules;
} Reading;

static _Noreturn void reject(const Reading *reading) {
  statement_reject(reading->statement, "'.cfi_%.*s' is not supported in inline assembly",
                   STRING_ARGS(reading->directive));
}

/* Empty at the end of the line, or at a comment. */
static String take_word(Reading *reading) {
  const char *start = reading->next + strspn(reading->next, " \t\r,%");
  reading->next = start + strcspn(start, " \t\r,#/");
  return (String){start, (size_t)(reading->next - start)};
}

static int32_t as_number(const Reading *reading, String word) {
  char *end;
  long long number = strtoll(word.bytes, &end, 0);
  if (!word.length || end != word.bytes + word.length || !fits_signed(number, 32)) reject(reading);
  return (int32_t)number;
}

static uint8_t take_register(Reading *reading) {
  const Statement *statement = reading->statement;
  String name = take_word(reading);
  bool is_start;
  RegisterSet named = statement->target->find_register(name, &is_start);
  int32_t number = named                               ? statement->mir->registers[lowest_bit(named)].dwarf
                   : string_equal(name, STRING("rip")) ? 16
                                                       : as_number(reading, name);
  if (number < 0 || number > INT8_MAX) reject(reading);
  return (uint8_t)number;
}

static void add_rule(Reading *reading, IrFrameRule rule) {
  rule.offset = reading->offset;
  VEC_PUSH(reading->statement->function->arena, &reading->rules, rule);
}

static void add_byte(Reading *reading, uint8_t byte) {
  add_rule(reading, (IrFrameRule){IR_FRAME_VERBATIM, .reg = 1, .value = byte});
}

static void read_directive(Reading *reading) {
  /* DWARF's opcode and the registers that follow it; or, with no opcode, the registers of a rule that has a number. */
  static const struct {
    const char *name;
    uint8_t opcode, registers, kind;
  } forms[] = {
      {"restore", 0x06, 1, 0},
      {"undefined", 0x07, 1, 0},
      {"same_value", 0x08, 1, 0},
      {"register", 0x09, 2, 0},
      {"remember_state", 0x0a, 0, 0},
      {"restore_state", 0x0b, 0, 0},
      {"def_cfa_register", 0x0d, 1, 0},
      {"negate_ra_state", 0x2d, 0, 0},
      {"def_cfa", 0x0d, 1, IR_FRAME_SET_TOP},
      {"def_cfa_offset", 0, 0, IR_FRAME_SET_TOP},
      {"adjust_cfa_offset", 0, 0, IR_FRAME_MOVE_TOP},
      {"offset", 0, 1, IR_FRAME_SAVED},
      {"rel_offset", 0, 1, IR_FRAME_SAVED_FROM_BASE},
  };
  String name = take_word(reading);
  if (string_equal(name, STRING("escape"))) {
    for (String word; (word = take_word(reading)).length;) add_byte(reading, (uint8_t)as_number(reading, word));
    return;
  }
  size_t i = 0;
  while (!string_equal(name, string_of(forms[i].name)))
    if (++i == COUNT_OF(forms)) reject(reading);
  IrFrameRule rule = {.kind = forms[i].kind};
  if (forms[i].opcode) add_byte(reading, forms[i].opcode);
  for (unsigned j = 0; j < forms[i].registers; j++) {
    rule.reg = take_register(reading);
    if (forms[i].opcode) add_byte(reading, (uint8_t)rule.reg);
  }
  if (rule.kind) {
    rule.value = as_number(reading, take_word(reading));
    add_rule(reading, rule);
  }
  if (take_word(reading).length) reject(reading);
}

void statement_read_frames(const Statement *statement, String text, String marks, IrInlineAsm *assembly) {
  if (!marks.length) return;
  DirectiveVec directives = find_directives(statement, text);
  Reading reading = {.statement = statement};
  uint32_t mark[2];
  for (size_t start = 0; start + sizeof mark <= marks.length; start += sizeof mark) {
    memcpy(mark, marks.bytes + start, sizeof mark);
    if (mark[0] >= directives.count || mark[1] < reading.offset)
      statement_reject(statement, "the .cfi directives of inline assembly must follow its code in order");
    reading.directive = directives.items[mark[0]];
    reading.next = arena_copy_string(statement->scratch, reading.directive).bytes;
    reading.offset = mark[1];
    read_directive(&reading);
  }
  assembly->frame_rules = reading.rules.items;
  assembly->frame_rule_count = reading.rules.count;
}
