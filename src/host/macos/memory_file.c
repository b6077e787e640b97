/* macOS has none in memory, so this is a file that no folder lists. */
#include "host/posix/memory_file.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int create_memory_file(void) {
  const char *folder = getenv("TMPDIR");
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/belay-XXXXXX", folder && *folder ? folder : "/tmp");
  int file = mkostemp(path, O_CLOEXEC);
  if (file < 0) return file;
  unlink(path);
  int higher = fcntl(file, F_DUPFD_CLOEXEC, LEAST_MEMORY_FILE);
  close(file);
  return higher;
}
