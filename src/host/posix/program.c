#include "host/program.h"

char **host_arguments(int *count, char **arguments) {
  (void)count;
  return arguments;
}
