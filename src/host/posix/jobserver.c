#include "host/jobserver.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_pipe_end(long descriptor, int other_access, struct stat *status) {
  int flags = descriptor >= 0 && descriptor <= INT_MAX ? fcntl((int)descriptor, F_GETFL) : -1;
  return flags >= 0 && (flags & O_ACCMODE) != other_access && fstat((int)descriptor, status) == 0 &&
         S_ISFIFO(status->st_mode);
}

/* make leaves the numbers in MAKEFLAGS even for a command that it has closed them for, so they may have been given to
 * something else. They are believed only if they are the two ends of one pipe. */
static bool names_one_pipe(const char *numbers, long *reading) {
  char *comma;
  *reading = strtol(numbers, &comma, 10);
  struct stat in, out;
  return *comma == ',' && is_pipe_end(*reading, O_WRONLY, &in) &&
         is_pipe_end(strtol(comma + 1, NULL, 10), O_RDONLY, &out) && in.st_dev == out.st_dev && in.st_ino == out.st_ino;
}

bool host_open_jobserver(Jobserver *jobserver) {
  const char *value = jobserver_find_name();
  if (!value) return false;

  /* An inherited descriptor is opened anew, since making it non-blocking would do the same to make's own. Only
   * Linux can do that; elsewhere, only a named pipe gives tokens. */
  char path[PATH_MAX] = "";
  long reading;
  if (strncmp(value, "fifo:", 5) == 0)
    snprintf(path, sizeof path, "%.*s", (int)strcspn(value + 5, " "), value + 5);
  else if (names_one_pipe(value, &reading))
    snprintf(path, sizeof path, "/proc/self/fd/%ld", reading);
  struct stat status;
  bool is_pipe = stat(path, &status) == 0 && S_ISFIFO(status.st_mode);
  jobserver->handle = is_pipe ? open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC) : -1;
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
