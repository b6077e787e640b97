#include "host/jobserver.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool host_open_jobserver(Jobserver *jobserver) {
  static const char option[] = "--jobserver-auth=";
  const char *value = NULL;
  for (const char *rest = getenv("MAKEFLAGS"); rest && (rest = strstr(rest, option));)
    value = rest += strlen(option); /* The last one counts. */
  if (!value) return false;

  /* An inherited descriptor is opened anew, since making it non-blocking would do the same to make's own. */
  char path[PATH_MAX];
  if (strncmp(value, "fifo:", 5) == 0)
    snprintf(path, sizeof path, "%.*s", (int)strcspn(value + 5, " "), value + 5);
  else
    snprintf(path, sizeof path, "/proc/self/fd/%ld", strtol(value, NULL, 10));
  struct stat status;
  jobserver->handle =
      stat(path, &status) == 0 && S_ISFIFO(status.st_mode) ? open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC) : -1;
  return true;
}

void host_close_jobserver(Jobserver jobserver) {
  if (jobserver.handle >= 0) close((int)jobserver.handle);
}

int host_take_token(Jobserver jobserver) {
  unsigned char token;
  return read((int)jobserver.handle, &token, 1) == 1 ? token : -1;
}

void host_return_token(Jobserver jobserver, int token) {
  unsigned char byte = (unsigned char)token;
  while (write((int)jobserver.handle, &byte, 1) < 0 && errno == EINTR) continue;
}
