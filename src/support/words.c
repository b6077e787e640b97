#include "support/words.h"

bool words_contain(const char *list, String word) {
  for (String rest = string_of(list); rest.length;) {
    String listed = words_take(&rest, ' ');
    bool is_prefix = listed.length && listed.bytes[listed.length - 1] == '*';
    if (is_prefix ? string_starts_with(word, (String){listed.bytes, listed.length - 1}) : string_equal(word, listed))
      return true;
  }
  return false;
}

bool word_to_number(String word, uint64_t limit, uint64_t *number) {
  *number = 0;
  for (size_t i = 0; i < word.length; i++) {
    if (word.bytes[i] < '0' || word.bytes[i] > '9') return false;
    *number = 10 * *number + (uint64_t)(word.bytes[i] - '0');
    if (*number > limit) return false;
  }
  return word.length;
}

String words_trim(String text) {
  while (words_take_prefix(&text, " ") || words_take_prefix(&text, "\t")) continue;
  while (text.length && (text.bytes[text.length - 1] == ' ' || text.bytes[text.length - 1] == '\t')) text.length--;
  return text;
}
