/* A tool's input, output and messages are files in memory. */
#include "host/process.h"

#include <errno.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { INPUT, MESSAGES, OUTPUT, FILE_COUNT };

static int spawn_and_wait(const char *program, const int files[FILE_COUNT], int *status) {
  char *const arguments[] = {(char *)program, "-o", "/dev/fd/3", NULL};
  posix_spawn_file_actions_t actions;
  int problem = posix_spawn_file_actions_init(&actions);
  if (problem) return problem;
  const int sources[] = {files[INPUT], files[MESSAGES], files[MESSAGES], files[OUTPUT]};
  for (int descriptor = 0; !problem && descriptor < (int)COUNT_OF(sources); descriptor++)
    problem = posix_spawn_file_actions_adddup2(&actions, sources[descriptor], descriptor);
  pid_t child = 0;
  if (!problem) problem = posix_spawnp(&child, program, &actions, NULL, arguments, environ);
  posix_spawn_file_actions_destroy(&actions);
  while (!problem && waitpid(child, status, 0) < 0)
    if (errno != EINTR) problem = errno;
  return problem;
}

/* Raises no error, since descriptors are open. */
static int read_result(int file, String *result, Arena *arena) {
  off_t size = lseek(file, 0, SEEK_END);
  char *bytes = size >= 0 && size < INT32_MAX ? arena_try_allocate(arena, (size_t)size + 1) : NULL;
  if (!bytes) return ENOMEM;
  if (pread(file, bytes, (size_t)size, 0) != size) return EIO;
  bytes[size] = 0;
  *result = (String){bytes, (size_t)size};
  return 0;
}

ToolRun host_run_tool(const char *program, String input, Arena *arena) {
  ToolRun run = {0};
  int files[FILE_COUNT], status = 1;
  for (int i = 0; i < FILE_COUNT; i++)
    if ((files[i] = memfd_create("belay", MFD_CLOEXEC)) < 0) run.problem = errno;
  if (!run.problem && pwrite(files[INPUT], input.bytes, input.length, 0) != (ssize_t)input.length) run.problem = EIO;
  if (!run.problem) run.problem = spawn_and_wait(program, files, &status);
  if (!run.problem) run.problem = read_result(files[MESSAGES], &run.messages, arena);
  if (!run.problem) run.problem = read_result(files[OUTPUT], &run.output, arena);
  for (int i = 0; i < FILE_COUNT; i++)
    if (files[i] >= 0) close(files[i]);
  run.has_succeeded = status == 0;
  return run;
}
