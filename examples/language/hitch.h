/* hitch's reader and compiler. */
#ifndef HITCH_H
#define HITCH_H

#include <belay/builder.h>
#include <setjmp.h>
#include <stdio.h>

/* A word, or a list in parentheses. Nodes live until the program ends. */
typedef struct Node {
  struct Node *first; /* Of a list's items. */
  struct Node *next;  /* In its own list. */
  struct Node *older; /* Of all nodes. */
  int line;
  char word[]; /* Empty for a list. */
} Node;

/* The next form, or NULL at the end of the file. */
Node *read_form(FILE *in);

/* Prints a message and jumps to `recovery`. */
_Noreturn void fail(const Node *where, const char *message);
extern jmp_buf recovery;

/* Adds `int entry(void)`, which runs `forms` and returns 1 if they throw. With `echo` it prints their values.
 * Later modules may use what this one defines. */
void compile(belay_module *module, const char *entry, const Node *forms, bool echo);

#endif
