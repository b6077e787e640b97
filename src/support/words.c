#include "support/words.h"

bool words_contain(const char *list, String word) {
  for (;; list++) {
    size_t same = 0;
    while (same < word.length && *list && *list != ' ' && *list == word.bytes[same]) list++, same++;
    bool ends = !*list || *list == ' ';
    if (ends ? same && same == word.length : *list == '*' && (!list[1] || list[1] == ' ')) return true;
    while (*list && *list != ' ') list++;
    if (!*list) return false;
  }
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
