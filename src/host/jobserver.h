/* GNU make's jobserver: a pipe of tokens, one for each job that may run beside those that do. */
#ifndef BELAY_HOST_JOBSERVER_H
#define BELAY_HOST_JOBSERVER_H

#include <stdbool.h>

/* Opens the pipe that MAKEFLAGS names. Returns false if it names none. If it names one that this process was not
 * given, `*pipe` is -1, which never has a token; otherwise the caller closes it. */
bool jobserver_open(int *pipe);

/* A token, or -1 if none is free. Never waits. */
int jobserver_take(int pipe);
void jobserver_give_back(int pipe, int token);

#endif
