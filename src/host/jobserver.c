#include "host/jobserver.h"

#include <stdlib.h>
#include <string.h>

const char *jobserver_find_name(void) {
  static const char option[] = "--jobserver-auth=";
  const char *value = NULL;
  for (const char *rest = getenv("MAKEFLAGS"); rest && (rest = strstr(rest, option));)
    value = rest += strlen(option); /* The last one counts. */
  return value;
}
