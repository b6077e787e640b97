#include "host/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#ifndef MAP_POPULATE /* It only saves page faults. */
#define MAP_POPULATE 0
#endif

/* The file's pages are laid over zeroed ones, which supply the padding. */
static InputFile map_file(int descriptor, size_t size, size_t padding) {
  char *bytes = mmap(NULL, size + padding, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (bytes == MAP_FAILED ||
      mmap(bytes, size, PROT_READ, MAP_PRIVATE | MAP_FIXED | MAP_POPULATE, descriptor, 0) == MAP_FAILED)
    return (InputFile){0};
  return (InputFile){bytes, size};
}

static InputFile read_stream(int descriptor, size_t padding) {
  InputFile file = {0};
  for (size_t capacity = 0;;) {
    if (capacity - file.size <= padding) {
      char *larger = realloc(file.bytes, capacity = 2 * capacity + padding + (64 << 10));
      if (!larger) break;
      file.bytes = larger;
    }
    ssize_t count = read(descriptor, file.bytes + file.size, capacity - file.size - padding);
    if (count == 0) {
      memset(file.bytes + file.size, 0, padding);
      return file;
    }
    if (count > 0) file.size += (size_t)count;
    if (count < 0 && errno != EINTR) break;
  }
  free(file.bytes);
  return (InputFile){0};
}

InputFile host_read_file(const char *path, size_t padding) {
  bool is_standard = strcmp(path, "-") == 0;
  int descriptor = is_standard ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
  struct stat status;
  InputFile file = {0};
  if (descriptor >= 0 && fstat(descriptor, &status) == 0) {
    bool is_mappable =
        !is_standard && S_ISREG(status.st_mode) && status.st_size > 0 && status.st_size < PTRDIFF_MAX / 2;
    file = is_mappable ? map_file(descriptor, (size_t)status.st_size, padding) : read_stream(descriptor, padding);
  }
  int problem = errno;
  if (!is_standard && descriptor >= 0) close(descriptor);
  errno = problem;
  return file;
}

/* While a temporary file exists, a signal that would end the process waits until it is gone. */
static void hold_signals(int how) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGHUP);
  sigprocmask(how, &signals, NULL);
}

/* `name` in the folder that `path` is in. NULL if memory runs out. */
static char *path_beside(const char *path, const char *name) {
  const char *slash = strrchr(path, '/');
  char *joined;
  return asprintf(&joined, "%.*s%s", slash && *name != '/' ? (int)(slash + 1 - path) : 0, path, name) < 0 ? NULL
                                                                                                          : joined;
}

/* A link stays a link, whether or not there is anything where it leads. NULL on failure, with errno. */
static char *follow_links(const char *start) {
  enum { LINK_LIMIT = 40 };
  char *path = strdup(start), target[PATH_MAX];
  for (int count = 0; path && count <= LINK_LIMIT; count++) {
    ssize_t length = readlink(path, target, sizeof target - 1);
    if (length < 0) return path;
    target[length] = 0;
    char *next = path_beside(path, target);
    free(path);
    path = next;
  }
  errno = path ? ELOOP : ENOMEM;
  free(path);
  return NULL;
}

static int open_output(OutputFile *output) {
  if (strcmp(output->path, "-") == 0) return STDOUT_FILENO;
  struct stat status;
  bool exists = stat(output->path, &status) == 0;
  bool is_descriptor = strncmp(output->path, "/dev/fd/", 8) == 0 || strncmp(output->path, "/proc/", 6) == 0 ||
                       strcmp(output->path, "/dev/stdout") == 0;
  if (exists && (!S_ISREG(status.st_mode) || is_descriptor)) return open(output->path, O_WRONLY | O_TRUNC | O_CLOEXEC);

  output->destination = follow_links(output->path);
  if (!output->destination) return -1;
  char *temporary = path_beside(output->destination, ".belay-XXXXXX");
  if (!temporary) return -1;
  hold_signals(SIG_BLOCK);
  int descriptor = mkostemp(temporary, O_CLOEXEC);
  if (descriptor < 0) {
    free(temporary);
    return -1;
  }
  output->temporary = temporary;
  mode_t mask = umask(0);
  umask(mask);
  fchmod(descriptor, 0666 & ~mask);
  return descriptor;
}

static int descriptor_of(const OutputFile *output) { return (int)output->handle - 1; }

int host_write_file(OutputFile *output, const void *bytes, size_t size) {
  if (!output->handle && !(output->handle = open_output(output) + 1)) return output->problem = errno;
  for (const char *next = bytes; size;) {
    ssize_t count = write(descriptor_of(output), next, size);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return output->problem = errno;
    next += count;
    size -= (size_t)count;
  }
  return 0;
}

int host_write_descriptor(int descriptor, const void *bytes, size_t size, bool closes) {
  int problem = descriptor < 0 ? EBADF : host_write_file(&(OutputFile){.handle = descriptor + 1}, bytes, size);
  return closes && close(descriptor) && !problem ? errno : problem;
}

static void forget(OutputFile *output) {
  free(output->temporary);
  free(output->destination);
  hold_signals(SIG_UNBLOCK);
}

void host_discard_file(OutputFile *output) {
  if (output->temporary) unlink(output->temporary);
  forget(output);
}

int host_commit_file(OutputFile *output) {
  int problem = output->problem ? output->problem : host_write_file(output, NULL, 0); /* Even an empty file is made. */
  if (!problem && output->temporary && (close(descriptor_of(output)) || rename(output->temporary, output->destination)))
    problem = errno;
  (problem ? host_discard_file : forget)(output);
  return problem;
}
