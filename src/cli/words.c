/* Lists of arguments, and the response files among them. */
#include "cli/cli.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_RESPONSE_FILES = 1000 };

char *cli_format(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
  va_end(arguments);
  char *text = cli_resize(NULL, size);
  va_start(arguments, format);
  vsnprintf(text, size, format, arguments);
  va_end(arguments);
  return text;
}

void cli_add_word(Words *words, char *word) {
  if (words->count == words->capacity)
    words->items = cli_resize(words->items, (words->capacity = 2 * words->capacity + 16) * sizeof *words->items);
  words->items[words->count++] = word;
}

/* Splits at white space, as GNU tools do: quotes of either kind and backslashes protect it. */
static Words split_words(InputFile file) {
  Words words = {0};
  char *out = cli_resize(NULL, file.size + 1);
  const char *next = file.bytes, *end = next + file.size;
  if (strncmp(next, "\xef\xbb\xbf", 3) == 0) next += 3;
  for (; next < end; next++) {
    if (isspace((unsigned char)*next)) continue;
    cli_add_word(&words, out);
    for (char quote = 0; next < end && (quote || !isspace((unsigned char)*next)); next++) {
      if (*next == '\\' && next + 1 < end)
        *out++ = *++next;
      else if (quote ? *next == quote : *next == '"' || *next == '\'')
        quote = quote ? '\0' : *next;
      else
        *out++ = *next;
    }
    *out++ = 0;
  }
  return words;
}

Arguments cli_begin_arguments(int count, char **words) {
  Arguments arguments = {0};
  while (count > 1) cli_add_word(&arguments.stack, words[--count]);
  return arguments;
}

char *cli_next_argument(Arguments *arguments) {
  while (arguments->stack.count) {
    char *argument = arguments->stack.items[--arguments->stack.count];
    if (*argument != '@') return argument;
    if (++arguments->response_files > MOST_RESPONSE_FILES) cli_fail("response file '%s' includes itself", argument + 1);
    Words words = split_words(cli_read_file(argument + 1));
    while (words.count) cli_add_word(&arguments->stack, words.items[--words.count]);
    free(words.items);
  }
  return NULL;
}
