#include "host/posix/memory_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

int create_memory_file(void) {
  int file = memfd_create("belay", MFD_CLOEXEC);
  if (file < 0 || file >= LEAST_MEMORY_FILE) return file;
  int higher = fcntl(file, F_DUPFD_CLOEXEC, LEAST_MEMORY_FILE);
  close(file);
  return higher;
}
