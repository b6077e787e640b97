/* What only a program may do to its process. The library does none of it. */
#ifndef BELAY_HOST_PROGRAM_H
#define BELAY_HOST_PROGRAM_H

#include <stddef.h>

/* In UTF-8, in place of those that `main` was given. */
char **host_arguments(int *count, char **arguments);

/* Sets the process up to compile its inputs and end: its heap is tuned for that, and a write that fails is an error
 * like any other, not a signal. */
void host_prepare_to_compile(void);

/* The third argument of `main`. */
char **host_environment(void);

#endif
