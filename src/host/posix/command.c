#include "host/command.h"

#include "host/program.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Copies the first folder of a list, where an empty one is the current one, and returns the rest or NULL. */
static const char *take_folder(const char *list, char folder[PATH_MAX]) {
  size_t length = strcspn(list, ":");
  snprintf(folder, PATH_MAX, "%.*s", length ? (int)length : 1, length ? list : ".");
  return list[length] ? list + length + 1 : NULL;
}

char *host_find_program(const char *name) {
  if (strchr(name, '/')) return realpath(name, NULL);
  char folder[PATH_MAX], path[2 * PATH_MAX];
  for (const char *list = getenv("PATH"); list;) {
    list = take_folder(list, folder);
    snprintf(path, sizeof path, "%s/%s", folder, name);
    if (access(path, X_OK) == 0) return realpath(path, NULL);
  }
  return NULL;
}

static bool is_same_folder(const char *a, const char *b) {
  char first[PATH_MAX], second[PATH_MAX];
  return realpath(a, first) && realpath(b, second) && strcmp(first, second) == 0;
}

void host_hide_folder(HostSearchPath path, const char *folder) {
  const char *variable = path == HOST_PROGRAM_PATH ? "PATH" : "LD_LIBRARY_PATH", *list = getenv(variable);
  char *kept = list && *list ? malloc(2 * strlen(list) + 3) : NULL, *end = kept, entry[PATH_MAX];
  if (!kept) return;
  for (*end = 0; list;) {
    list = take_folder(list, entry);
    if (!is_same_folder(entry, folder)) end = stpcpy(stpcpy(end, end == kept ? "" : ":"), entry);
  }
  setenv(variable, kept, true);
  free(kept);
}

char *host_make_scratch_folder(void) {
  const char *parent = getenv("TMPDIR");
  char *path;
  if (asprintf(&path, "%s/belay-XXXXXX", parent && *parent ? parent : "/tmp") < 0) return NULL;
  if (mkdtemp(path)) return path;
  free(path);
  return NULL;
}

void host_remove(const char *path) { remove(path); }

int host_run_command(char *const *words) {
  signal(SIGCHLD, SIG_DFL); /* If it is ignored, no status is kept. */
  signal(SIGPIPE, SIG_DFL);
  pid_t child;
  errno = posix_spawnp(&child, words[0], NULL, NULL, words, host_environment());
  if (errno) return -1;
  int status;
  while (waitpid(child, &status, 0) < 0)
    if (errno != EINTR) return -1;
  return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}
