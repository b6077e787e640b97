/* How the program finds and runs others. The library does none of this. */
#ifndef BELAY_HOST_COMMAND_H
#define BELAY_HOST_COMMAND_H

/* The file that a command of this name would run, with no links in its path and '/' between its folders; or NULL. */
char *host_find_program(const char *name);

/* Takes a folder, however it is spelled, out of those in which the commands that follow look. */
typedef enum HostSearchPath { HOST_PROGRAM_PATH, HOST_LIBRARY_PATH } HostSearchPath;
void host_hide_folder(HostSearchPath path, const char *folder);

/* A new, empty one. NULL on failure, with errno. */
char *host_make_scratch_folder(void);

/* A file, or an empty folder. */
void host_remove(const char *path);

/* `words` ends with NULL. Returns the command's status, or -1 with errno if it could not be started. */
int host_run_command(char *const *words);

#endif
