/* Puts a statement's operands into its text, and adds the lines that turn its flags and jumps into plain results. */
#include "asm/statement.h"
#include "emit/names.h"
#include "support/words.h"

#include <inttypes.h>

void asm_print_immediate(Buffer *out, const AsmPlace *place) {
  buffer_put_string(out, place->symbol);
  if (!place->symbol.length)
    buffer_printf(out, "%" PRId64, place->value);
  else if (place->value)
    buffer_printf(out, "%+" PRId64, place->value);
}

int asm_register_number(String name, const char *prefix, int limit) {
  size_t start = strlen(prefix);
  uint64_t number;
  return string_starts_with(name, string_of(prefix)) &&
                 word_to_number((String){name.bytes + start, name.length - start}, (uint64_t)limit - 1, &number)
             ? (int)number
             : -1;
}

/* Label 0 is the statement's end. */
String statement_label(const Statement *statement, uint32_t number) {
  Buffer name = {.arena = statement->scratch};
  buffer_printf(&name, "%s%u_asm%u_%u", statement->dag->mangling->label_prefix, statement->function->global->index,
                statement->serial, number);
  return buffer_string(&name);
}

static bool print_common_form(Buffer *out, AsmPlace place, char modifier) {
  if (place.kind != ASM_IMMEDIATE || !modifier || !strchr("cnl", modifier)) return false;
  if (modifier == 'n') place.value = (int64_t) - (uint64_t)place.value;
  asm_print_immediate(out, &place);
  return modifier != 'n' || !place.symbol.length;
}

static void print_special(const Statement *statement, Buffer *out, String name) {
  if (string_equal(name, STRING("uid")))
    buffer_printf(out, "%u%04u", statement->function->global->index + 1, statement->serial);
  else if (string_equal(name, STRING("comment")))
    buffer_print(out, statement->target->comment);
  else if (string_equal(name, STRING("private")))
    buffer_print(out, statement->dag->mangling->label_prefix);
  else
    statement_reject(statement, "inline assembly has no '${:%.*s}'", STRING_ARGS(name));
}

/* Prints $N, ${N}, ${N:modifier} or ${:special}, starting after the dollar sign. Returns what follows. */
static const char *print_reference(const Statement *statement, Buffer *out, const char *next, const char *end) {
  const char *start = next, *close = *next == '{' ? memchr(next++, '}', (size_t)(end - start)) : NULL;
  if (close && *next == ':') {
    print_special(statement, out, (String){next + 1, (size_t)(close - next - 1)});
    return close + 1;
  }
  const char *digits = next;
  uint32_t number = 0;
  for (; next < end && *next >= '0' && *next <= '9'; next++)
    number = MIN(number * 10 + (uint32_t)(*next - '0'), UINT16_MAX);
  char modifier = close && close - next == 2 && *next == ':' ? next[1] : '\0';
  bool is_valid = next > digits && number < statement->operand_count && (*start != '{' || close == next || modifier);
  if (close) next = close + 1;

  const AsmPlace *place = is_valid ? &statement->operands[number].place : NULL;
  if (!place || !(print_common_form(out, *place, modifier) ||
                  statement->target->print_operand(out, place, modifier, statement->source->is_intel)))
    statement_reject(statement, "'$%.*s' is no valid reference to an operand of inline assembly",
                     (int)MIN(MAX(next - start, 1), 20), start);
  return next;
}

/* $(one$|other$) has a spelling for each dialect. */
static void substitute(const Statement *statement, Buffer *out) {
  String text = statement->source->text;
  Buffer skipped = {.arena = statement->scratch};
  int dialect = -1;
  for (const char *next = text.bytes, *end = next + text.length; next < end;) {
    Buffer *to = dialect < 0 || dialect == statement->source->is_intel ? out : &skipped;
    char c = *next++;
    if (c != '$' || next == end) {
      buffer_put8(to, (uint8_t)c);
    } else if (*next == '$') {
      /* In Intel's dialect, compilers mark an immediate as they would in the other. */
      if (!statement->source->is_intel) buffer_put8(to, '$');
      next++;
    } else if (*next == '(' || *next == '|' || *next == ')') {
      dialect = *next == '(' ? 0 : *next == '|' ? dialect + 1 : -1;
      next++;
    } else {
      next = print_reference(statement, to, next, end);
    }
  }
}

static size_t distance_to(String text, size_t from, const char *end) {
  const char *found = string_find((String){text.bytes + from, text.length - from}, string_of(end));
  return found ? (size_t)(found - text.bytes) : text.length;
}

#define INTEL_DIRECTIVE ".intel_syntax"

static bool is_bare_intel_directive(String text) {
  if (!string_starts_with(text, STRING(INTEL_DIRECTIVE))) return false;
  size_t end = strlen(INTEL_DIRECTIVE);
  while (end < text.length && (text.bytes[end] == ' ' || text.bytes[end] == '\t')) end++;
  return end == text.length || strchr("\r\n;#/", text.bytes[end]);
}

/* The length of the comment, literal or choice of syntax that the text starts with, or otherwise 1. */
static size_t token_length(String text, const AsmTarget *target) {
  if (string_starts_with(text, STRING("//")) || string_starts_with(text, string_of(target->comment)))
    return distance_to(text, 0, "\n");
  if (string_starts_with(text, STRING("/*"))) return MIN(distance_to(text, 2, "*/") + 2, text.length);
  size_t length = string_starts_with(text, STRING(INTEL_DIRECTIVE)) ? strlen(INTEL_DIRECTIVE) : 1;
  if (*text.bytes == '"')
    while (length < text.length && text.bytes[length] != '"') length += 1 + (text.bytes[length] == '\\');
  return MIN(length + (*text.bytes == '"' || *text.bytes == '\''), text.length);
}

void asm_print_text(Buffer *out, String text, const AsmTarget *target) {
  while (text.length) {
    if (target->separator && words_take_prefix(&text, target->separator)) {
      buffer_put8(out, '\n');
      continue;
    }
    size_t length = token_length(text, target);
    bool is_dropped = string_starts_with(text, STRING("//")) || (target->separator && *text.bytes == ';');
    if (!is_dropped) buffer_put(out, text.bytes, length);
    if (is_bare_intel_directive(text)) buffer_print(out, " noprefix");
    text = (String){text.bytes + length, text.length - length};
  }
}

static bool is_blank(const Statement *statement, String text) {
  String comment = string_of(statement->target->comment);
  for (size_t i = 0; i < text.length; i++) {
    if (string_starts_with((String){text.bytes + i, text.length - i}, comment)) {
      while (i < text.length && text.bytes[i] != '\n') i++;
    } else if (!text.bytes[i] || !strchr(" \t\r\n;", text.bytes[i])) {
      return false;
    }
  }
  return true;
}

/* The labels that the text jumps to are stubs after it, and each of those says which it is. */
static void print_exits(const Statement *statement, Buffer *out) {
  const AsmTarget *target = statement->target;
  String end = statement_label(statement, 0);
  bool has_literals = target->literal_pool && memchr(out->bytes, '=', out->size);
  for (uint32_t number = 0; statement->exit && number <= statement->label_count; number++) {
    if (number)
      buffer_printf(out, "\t%s %.*s\n%.*s:\n", target->jump, STRING_ARGS(end),
                    STRING_ARGS(statement_label(statement, number)));
    target->print_set(out, statement->exit->place.registers[0], number);
  }
  if (has_literals) buffer_printf(out, "\t%s %.*s\n\t%s\n", target->jump, STRING_ARGS(end), target->literal_pool);
  if (has_literals || statement->exit) buffer_printf(out, "%.*s:\n", STRING_ARGS(end));
}

/* Each depth from the top down must have an operand. Returns how many have. */
static uint32_t find_stacked(const Statement *statement, bool are_outputs, const AsmPlace *places[STACK_DEPTH]) {
  uint32_t count = 0, depths = 0;
  for (const AsmOperand *operand = statement->operands; operand < statement->operands + statement->operand_count;
       operand++) {
    if (operand->place.kind != ASM_STACKED || operand->is_output != are_outputs) continue;
    places[operand->place.value] = &operand->place;
    depths |= (uint32_t)BIT(operand->place.value);
    count++;
  }
  if (depths != low_bits(count))
    statement_reject(statement, "operands on the register stack must fill it from the top");
  return count;
}

static void print_pushes(const Statement *statement, Buffer *out) {
  const AsmPlace *places[STACK_DEPTH];
  for (uint32_t depth = find_stacked(statement, false, places); depth--;)
    statement->target->print_transfer(out, places[depth], true);
}

/* The outputs lie above the inputs that the text has left. */
static void print_pops(const Statement *statement, Buffer *out) {
  const AsmPlace *places[STACK_DEPTH];
  uint64_t left = low_bits(find_stacked(statement, false, places)) & ~statement->popped;
  for (uint32_t depth = 0, count = find_stacked(statement, true, places); depth < count; depth++)
    statement->target->print_transfer(out, places[depth], false);
  for (; left; left &= left - 1) statement->target->print_transfer(out, NULL, false);
}

String statement_text(const Statement *statement) {
  Buffer filled = {.arena = statement->scratch}, own = filled, out = filled;
  substitute(statement, &filled);
  asm_print_text(&own, buffer_string(&filled), statement->target);
  bool has_text = !is_blank(statement, buffer_string(&own)), is_intel = has_text && statement->source->is_intel;
  const AsmInstructionSet *set = has_text ? statement->other_set : NULL;
  if (has_text) buffer_put_string(&out, statement->directives);
  if (set) buffer_print(&out, set->entry);
  print_pushes(statement, &out);
  buffer_print(&out, is_intel ? "\t.intel_syntax noprefix\n\t" : "\t");
  buffer_put_string(&out, buffer_string(&own));
  buffer_print(&out, is_intel ? "\n\t.att_syntax prefix\n" : "\n");
  print_exits(statement, &out);
  if (set) buffer_print(&out, set->exit);
  print_pops(statement, &out);
  for (uint32_t i = 0; i < statement->operand_count; i++) {
    const AsmOperand *operand = &statement->operands[i];
    if (operand->condition.length) statement->target->print_test(&out, operand->place.registers[0], operand->condition);
  }
  return is_blank(statement, buffer_string(&out)) ? (String){0} : buffer_string(&out);
}
