/* Mutations of text: a word in place of a like one, a type in place of another throughout, a line moved or dropped. */
#include "mutate.h"

#include "support/base.h"

#include <ctype.h>

/* Any word of a row may stand for any other, and often leaves the module valid. */
static const char *const families[] = {
    " add sub mul udiv sdiv urem srem shl lshr ashr and or xor ",
    " fadd fsub fmul fdiv frem ",
    " eq ne ugt uge ult ule sgt sge slt sle ",
    " oeq ogt oge olt ole one ord ueq une uno ",
    " zext sext ",
    " fptoui fptosi ",
    " uitofp sitofp ",
    " monotonic acquire release acq_rel seq_cst unordered ",
    " zeroext signext inreg noundef nest returned ",
    " ccc fastcc coldcc tailcc swiftcc preserve_mostcc preserve_allcc ",
    " private internal weak weak_odr linkonce_odr available_externally common hidden dso_local thread_local ",
    " nounwind noreturn cold naked optnone optsize returns_twice sspreq uwtable noredzone ",
    " tail musttail notail ",
    " 0 1 -1 2 3 7 8 16 31 32 63 64 127 128 255 256 4095 4096 65535 65536 2147483647 -2147483648 4294967295 "
    "4294967296 9223372036854775807 -9223372036854775808 ",
};

static const char *const integer_types[] = {
    "i1",   "i2",   "i7",   "i8",       "i16",      "i24",       "i32",       "i33",       "i64",       "i65",
    "i128", "i129", "i256", "<1 x i8>", "<4 x i1>", "<3 x i32>", "<16 x i8>", "<2 x i64>", "<8 x i32>", "<2 x i128>",
};
static const char *const float_types[] = {"half",  "bfloat",      "float",       "double",     "x86_fp80",
                                          "fp128", "<3 x float>", "<8 x float>", "<4 x half>", "<2 x double>"};
static const char *const pointer_types[] = {"ptr", "ptr addrspace(1)", "<2 x ptr addrspace(1)>", "{ptr, i8}",
                                            "[3 x ptr]"};
static const char *const constants[] = {"undef", "poison", "zeroinitializer", "1", "-1"};
#define PICK(input, list) string_of((list)[input_random(input, COUNT_OF(list))])

static bool is_in_word(uint8_t c) { return isalnum(c) || (c && strchr("%@!#._-", c)); }
static bool is_in_line(uint8_t c) { return c != '\n'; }

/* The longest run of such bytes around an offset. */
static String run_at(const uint8_t *bytes, size_t size, size_t offset, bool (*belongs)(uint8_t)) {
  size_t start = offset, end = offset;
  while (start && belongs(bytes[start - 1])) start--;
  while (end < size && belongs(bytes[end])) end++;
  return (String){(const char *)bytes + start, end - start};
}

static String pick_run(Input *input, bool (*belongs)(uint8_t)) {
  return run_at(input->bytes, input->size, input_random(input, input->size), belongs);
}

static bool replace(Input *input, String old, String new) {
  char copy[512];
  if (new.length > sizeof copy || input->size - old.length + new.length > input->limit) return false;
  size_t start = (size_t)((const uint8_t *)old.bytes - input->bytes);
  memcpy(copy, new.bytes, new.length);
  memmove(input->bytes + start + new.length, old.bytes + old.length, input->size - start - old.length);
  memcpy(input->bytes + start, copy, new.length);
  input->size += new.length - old.length;
  return true;
}

static bool is_integer_type(String word) { return word.length > 1 && word.bytes[0] == 'i' && isdigit(word.bytes[1]); }

static int sort_of(String word) {
  char first = word.bytes[0];
  return is_integer_type(word) ? 'I' : isdigit(first) || first == '-' ? '0' : isalpha(first) ? 'a' : first;
}

static bool borrow_word(Input *input) {
  String old = pick_run(input, is_in_word), new = pick_run(input, is_in_word);
  return old.length && new.length &&sort_of(old) == sort_of(new) && !string_equal(old, new) && replace(input, old, new);
}

static bool use_relative(Input *input) {
  String old = pick_run(input, is_in_word);
  if (!old.length) return false;
  if (old.bytes[0] == '%') /* An operand, that is. */
    return old.bytes > (const char *)input->bytes + 2 && old.bytes[-2] > ' ' &&
           replace(input, old, PICK(input, constants));
  for (size_t i = 0; i < COUNT_OF(families); i++) {
    const uint8_t *family = (const uint8_t *)families[i];
    size_t size = strlen(families[i]);
    const uint8_t *found = memmem(family, size, old.bytes, old.length);
    bool is_member = found && found[-1] == ' ' && found[old.length] == ' ';
    if (is_member || (sort_of(old) == '0' && i == COUNT_OF(families) - 1))
      return replace(input, old, run_at(family, size, 1 + input_random(input, size - 1), is_in_word));
  }
  return false;
}

static bool change_type(Input *input) {
  String word = pick_run(input, is_in_word);
  bool is_float = string_equal(word, STRING("float")) || string_equal(word, STRING("double"));
  char name[8];
  if (word.length > sizeof name || !(is_float || is_integer_type(word) || string_equal(word, STRING("ptr"))))
    return false;
  String old = {memcpy(name, word.bytes, word.length), word.length};
  String new = is_float         ? PICK(input, float_types)
               : name[0] == 'i' ? PICK(input, integer_types)
                                : PICK(input, pointer_types);
  for (size_t at = 0; at < input->size; at++) {
    word = run_at(input->bytes, input->size, at, is_in_word);
    at += string_equal(word, old) && replace(input, word, new) ? new.length : word.length;
  }
  return true;
}

/* Drops a line, copies it, or does both. */
static bool move_line(Input *input) {
  String line = pick_run(input, is_in_line);
  char copy[256];
  if (!line.length || line.length >= sizeof copy) return false;
  memcpy(copy, line.bytes, line.length);
  copy[line.length] = '\n';
  bool defines = memchr(copy, '=', line.length), is_dropped = defines || input_random(input, 2);
  if (is_dropped) replace(input, line, STRING(""));
  if (!input->size || (is_dropped && !input_random(input, 3))) return true;
  String other = pick_run(input, is_in_line);
  return replace(input, (String){other.bytes, 0}, (String){copy, line.length + 1});
}

size_t mutate_text(Input *input) {
  static bool (*const mutations[])(Input *) = {borrow_word,  borrow_word, use_relative, use_relative,
                                               use_relative, change_type, change_type,  move_line};
  bool (*mutation)(Input *) = mutations[input_random(input, COUNT_OF(mutations))];
  for (int tries = 50; tries && input->size; tries--)
    if (mutation(input)) return input->size;
  return 0;
}
