#include "host/program.h"

#include <signal.h>

extern char **environ;

void host_prepare_to_compile(void) {
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
}

char **host_environment(void) { return environ; }
