/* What this folder's files share. belay's text is UTF-8 and its errors are errno's; the system has UTF-16, and numbers
 * of its own. */
#ifndef BELAY_HOST_WINDOWS_SYSTEM_H
#define BELAY_HOST_WINDOWS_SYSTEM_H

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

/* Sets errno for what has just failed, and returns that. */
int note_failure(void);

/* The results come from malloc. They are NULL on failure, with errno; and if the argument is. */
wchar_t *to_wide(const char *text);
char *from_wide(const wchar_t *text);

/* Makes a new file in a folder, and sets `*path`, which the caller frees. INVALID_HANDLE_VALUE on failure, with errno.
 */
HANDLE create_unique_file(const wchar_t *folder, DWORD flags, wchar_t **path);

/* These return 0 or an errno value. */
int write_all(HANDLE file, const void *bytes, size_t size);
int run_and_wait(const char *const *words, const HANDLE streams[3], DWORD *status); /* `words` ends with NULL. */

#endif
