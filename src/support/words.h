/* Lists of words in a string. */
#ifndef BELAY_SUPPORT_WORDS_H
#define BELAY_SUPPORT_WORDS_H

#include "support/base.h"

/* Takes what comes before the next separator, or all that is left, and skips the separator. */
static inline String words_take(String *text, char separator) {
  const char *end = text->length ? memchr(text->bytes, separator, text->length) : NULL;
  String word = {text->bytes, end ? (size_t)(end - text->bytes) : text->length};
  *text = end ? (String){end + 1, text->length - word.length - 1} : STRING("");
  return word;
}

/* Takes the prefix off, if the text starts with it. */
static inline bool words_take_prefix(String *text, const char *prefix) {
  size_t length = strlen(prefix);
  if (!string_starts_with(*text, (String){prefix, length})) return false;
  if (length) *text = (String){text->bytes + length, text->length - length};
  return true;
}

/* Without the spaces and tabs at its ends. */
String words_trim(String text);

/* The list has spaces between its words. In one of those, a '*' at the end stands for anything. */
bool words_contain(const char *list, String word);

/* Returns false unless the word is decimal digits for a number up to `limit`, which has at most 32 bits. */
bool word_to_number(String word, uint64_t limit, uint64_t *number);

#endif
