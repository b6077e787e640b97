/* A tool's input, output and messages are files in memory. */
#include "host/process.h"
#include "host/posix/memory_file.h"
#include "host/posix/tool.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ; /* NOLINT(readability-redundant-declaration): only Linux's headers have it. */

enum { INPUT, MESSAGES, OUTPUT, STATUS, FILE_COUNT };

/* What each of the tool's descriptors is. */
static const uint8_t child_files[] = {INPUT, MESSAGES, MESSAGES, OUTPUT, STATUS};

_Static_assert(COUNT_OF(child_files) <= LEAST_MEMORY_FILE, "setting one up replaces no other's file");

/* The process's own, but that the tool's messages are not to be translated. NULL if memory runs out. */
static char **tool_environment(Arena *arena) {
  size_t count = 0;
  while (environ && environ[count]) count++;
  char **variables = arena_try_allocate(arena, (count + 2) * sizeof *variables), **next = variables;
  if (!variables) return NULL;
  for (size_t i = 0; i < count; i++)
    if (!string_starts_with(string_of(environ[i]), STRING("LC_ALL="))) *next++ = environ[i];
  *next++ = "LC_ALL=C";
  *next = NULL;
  return variables;
}

/* The tool may have children of its own to wait for, whatever this process does about signals. */
static int spawn_with(const posix_spawn_file_actions_t *actions, char *const *arguments, char **variables,
                      pid_t *child) {
  posix_spawnattr_t attributes;
  int problem = posix_spawnattr_init(&attributes);
  if (problem) return problem;
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigaddset(&signals, SIGCHLD);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
  problem = posix_spawnp(child, *arguments, actions, &attributes, arguments, variables);
  posix_spawnattr_destroy(&attributes);
  return problem;
}

static int spawn_and_wait(char *const *arguments, const int files[FILE_COUNT], int *status, Arena *arena) {
  char **variables = tool_environment(arena);
  posix_spawn_file_actions_t actions;
  int problem = variables ? posix_spawn_file_actions_init(&actions) : ENOMEM;
  if (problem) return problem;
  for (int descriptor = 0; !problem && descriptor < (int)COUNT_OF(child_files); descriptor++)
    problem = posix_spawn_file_actions_adddup2(&actions, files[child_files[descriptor]], descriptor);
  pid_t child = 0;
  if (!problem) problem = spawn_with(&actions, arguments, variables, &child);
  posix_spawn_file_actions_destroy(&actions);
  while (!problem && waitpid(child, status, 0) < 0)
    if (errno != EINTR) problem = errno;
  return problem;
}

static int read_result(int file, String *result, Arena *arena) {
  off_t size = lseek(file, 0, SEEK_END);
  char *bytes = size >= 0 && size < INT32_MAX ? arena_try_allocate(arena, (size_t)size + 1) : NULL;
  if (!bytes) return ENOMEM;
  if (pread(file, bytes, (size_t)size, 0) != size) return EIO;
  bytes[size] = 0;
  *result = (String){bytes, (size_t)size};
  return 0;
}

/* With `writes_status`, the command writes to its last descriptor if it succeeds. */
static ToolRun run_command(char *const *arguments, bool writes_status, String input, Arena *arena) {
  ToolRun run = {0};
  int files[FILE_COUNT], status = 1;
  for (int i = 0; i < FILE_COUNT; i++)
    if ((files[i] = create_memory_file()) < 0) run.problem = errno;
  if (!run.problem && pwrite(files[INPUT], input.bytes, input.length, 0) != (ssize_t)input.length) run.problem = EIO;
  if (!run.problem) run.problem = spawn_and_wait(arguments, files, &status, arena);
  if (writes_status && run.problem == ECHILD) run.problem = 0;
  run.has_succeeded = writes_status ? lseek(files[STATUS], 0, SEEK_END) > 0 : status == 0;
  if (!run.problem) run.problem = read_result(files[MESSAGES], &run.messages, arena);
  if (!run.problem) run.problem = read_result(files[OUTPUT], &run.output, arena);
  for (int i = 0; i < FILE_COUNT; i++)
    if (files[i] >= 0) close(files[i]);
  return run;
}

/* A process that ignores SIGCHLD, or that reaps every child in a handler, is never told how the tool ended. It is then
 * run again by a shell, which is. */
ToolRun host_run_tool(const char *program, String input, Arena *arena) {
  enum { SHELL_WORDS = 3 };
  ToolCommand command = {0};
  tool_command(program, &command);
  char *arguments[SHELL_WORDS + COUNT_OF(command.words) + 3] = {"/bin/sh", "-c", "\"$0\" \"$@\" && echo >&4"};
  size_t count = SHELL_WORDS;
  for (size_t i = 0; i < COUNT_OF(command.words) && command.words[i]; i++)
    arguments[count++] = (char *)command.words[i];
  arguments[count++] = "-o";
  arguments[count] = "/dev/fd/3";
  ToolRun run = run_command(arguments + SHELL_WORDS, false, input, arena);
  return run.problem == ECHILD ? run_command(arguments, true, input, arena) : run;
}
