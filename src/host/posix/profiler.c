#include "host/profiler.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

int host_tell_profiler(String lines) {
  char path[40];
  snprintf(path, sizeof path, "/tmp/perf-%ld.map", (long)getpid());
  int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW, 0600);
  if (file < 0) return errno;
  ssize_t count = write(file, lines.bytes, lines.length);
  int problem = count < 0 ? errno : (size_t)count < lines.length ? ENOSPC : 0;
  close(file);
  return problem;
}
