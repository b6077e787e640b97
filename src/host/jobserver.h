/* GNU make's jobserver: a supply of tokens, one for each job that may run beside those that do. */
#ifndef BELAY_HOST_JOBSERVER_H
#define BELAY_HOST_JOBSERVER_H

#include <stdbool.h>
#include <stdint.h>

typedef struct Jobserver {
  intptr_t handle;
} Jobserver;

/* Returns false if MAKEFLAGS names none. One that it names, but that this process was not given, never has a token. */
bool host_open_jobserver(Jobserver *jobserver);
void host_close_jobserver(Jobserver jobserver);

/* A token, or -1 if none is free. Never waits. */
int host_take_token(Jobserver jobserver);
void host_return_token(Jobserver jobserver, int token);

/* For each system's part: the rest of MAKEFLAGS from where it names one, or NULL. */
const char *jobserver_find_name(void);

#endif
