/* Files in memory. */
#ifndef BELAY_HOST_POSIX_MEMORY_FILE_H
#define BELAY_HOST_POSIX_MEMORY_FILE_H

/* A descriptor that is not among the first few, or -1 with errno. A process that has closed its standard streams may
 * yet write to them, or give them to a child. */
enum { LEAST_MEMORY_FILE = 5 };
int create_memory_file(void);

#endif
