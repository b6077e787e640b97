/* The files of the command line and of LLVM's API. belay's own library has none. "-" stands for standard input or
 * output. */
#ifndef BELAY_HOST_FILE_H
#define BELAY_HOST_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct InputFile {
  char *bytes;
  size_t size;
} InputFile;

/* The bytes are followed by `padding` zeros, and last until the process ends. They are NULL on failure, with errno. */
InputFile host_read_file(const char *path, size_t padding);

/* A regular file is written under another name, and takes its own only when it is complete. It starts zeroed, but for
 * its path, and ends by being committed or discarded. */
typedef struct OutputFile {
  const char *path;
  char *destination, *temporary;
  intptr_t handle; /* Plus 1, so 0 until the first write. */
  int problem;     /* An errno value, once a write has failed. */
} OutputFile;

/* These return 0 or an errno value. A commit fails if any write has. */
int host_write_file(OutputFile *output, const void *bytes, size_t size);
int host_commit_file(OutputFile *output);
void host_discard_file(OutputFile *output);

/* To a file that the C library has open. Returns 0 or an errno value. */
int host_write_descriptor(int descriptor, const void *bytes, size_t size, bool closes);

#endif
