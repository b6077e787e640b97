/* Turns text into nodes. */
#include "hitch.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_WORD = 63, DEEPEST_LIST = 200 };

jmp_buf recovery;
static Node *newest;
static int line = 1;

void fail(const Node *where, const char *message) {
  fflush(stdout);
  fprintf(stderr, "line %d: %s%s%s\n", where->line, where->word, *where->word ? ": " : "", message);
  longjmp(recovery, 1);
}

static Node *new_node(const char *word, size_t length) {
  Node *node = calloc(1, sizeof *node + length + 1);
  if (!node) abort();
  node->older = newest;
  node->line = line;
  memcpy(node->word, word, length);
  return newest = node;
}

/* The next character that is neither space nor in a comment. */
static int next_character(FILE *in) {
  for (bool in_comment = false;;) {
    int c = getc(in);
    line += c == '\n';
    in_comment = c == ';' || (in_comment && c != '\n');
    if (c == EOF || (!in_comment && !isspace(c))) return c;
  }
}

static Node *read_word(FILE *in, int c) {
  char word[LONGEST_WORD];
  size_t length = 0;
  for (; c != EOF && !isspace(c) && c != '(' && c != ')' && c != ';'; c = getc(in)) {
    if (length == LONGEST_WORD) fail(new_node(word, length), "word is too long");
    word[length++] = (char)c;
  }
  ungetc(c, in);
  return new_node(word, length);
}

static Node *read_node(FILE *in, int c, int depth) {
  if (c == ')') fail(new_node(")", 1), "nothing to close");
  if (c != '(') return read_word(in, c);
  Node *list = new_node("", 0);
  if (depth == DEEPEST_LIST) fail(list, "nested too deeply");
  for (Node **end = &list->first; (c = next_character(in)) != ')'; end = &(*end)->next) {
    if (c == EOF) fail(list, "this list is never closed");
    *end = read_node(in, c, depth + 1);
  }
  return list;
}

Node *read_form(FILE *in) {
  int c = next_character(in);
  return c == EOF ? NULL : read_node(in, c, 0);
}
