#include "host/windows/system.h"

#include <wchar.h>

int note_failure(void) {
  switch (GetLastError()) {
  case ERROR_FILE_NOT_FOUND:
  case ERROR_PATH_NOT_FOUND:
  case ERROR_INVALID_NAME: return errno = ENOENT;
  case ERROR_ACCESS_DENIED:
  case ERROR_SHARING_VIOLATION: return errno = EACCES;
  case ERROR_NOT_ENOUGH_MEMORY:
  case ERROR_OUTOFMEMORY:
  case ERROR_COMMITMENT_LIMIT: return errno = ENOMEM;
  case ERROR_DISK_FULL: return errno = ENOSPC;
  case ERROR_NO_DATA:
  case ERROR_BROKEN_PIPE: return errno = EPIPE;
  case ERROR_BAD_EXE_FORMAT: return errno = ENOEXEC;
  default: return errno = EIO;
  }
}

wchar_t *to_wide(const char *text) {
  int count = text ? MultiByteToWideChar(CP_UTF8, 0, text, -1, NULL, 0) : 0;
  wchar_t *wide = count ? malloc((size_t)count * sizeof *wide) : NULL;
  if (wide) MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, count);
  return wide;
}

char *from_wide(const wchar_t *text) {
  int count = text ? WideCharToMultiByte(CP_UTF8, 0, text, -1, NULL, 0, NULL, NULL) : 0;
  char *narrow = count ? malloc((size_t)count) : NULL;
  if (narrow) WideCharToMultiByte(CP_UTF8, 0, text, -1, narrow, count, NULL, NULL);
  return narrow;
}

HANDLE create_unique_file(const wchar_t *folder, DWORD flags, wchar_t **path) {
  enum { SHARED = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NAME_ROOM = 32 };
  size_t room = wcslen(folder) + NAME_ROOM;
  if (!(*path = malloc(room * sizeof **path))) return INVALID_HANDLE_VALUE;
  for (unsigned number = 0;; number++) {
    swprintf(*path, room, L"%ls.belay-%lx-%x", folder, GetCurrentThreadId(), number);
    HANDLE file = CreateFileW(*path, GENERIC_READ | GENERIC_WRITE, SHARED, NULL, CREATE_NEW, flags, NULL);
    if (file != INVALID_HANDLE_VALUE) return file;
    if (GetLastError() != ERROR_FILE_EXISTS) break;
  }
  note_failure();
  free(*path);
  *path = NULL;
  return INVALID_HANDLE_VALUE;
}

int write_all(HANDLE file, const void *bytes, size_t size) {
  enum { MOST = 1 << 24 };
  DWORD count;
  for (const char *next = bytes; size; next += count, size -= count)
    if (!WriteFile(file, next, size < MOST ? (DWORD)size : MOST, &count, NULL)) return note_failure();
  return 0;
}

/* ---- Commands ---- */

/* As the C runtime takes it apart: backslashes are doubled before a quote, and only there. */
static char *put_quoted(char *out, const char *word) {
  size_t backslashes = 0;
  for (*out++ = '"';; word++) {
    if (!*word || *word == '"')
      for (backslashes += *word == '"'; backslashes; backslashes--) *out++ = '\\';
    backslashes = *word == '\\' ? backslashes + 1 : 0;
    *out++ = *word ? *word : '"';
    if (!*word) return out;
  }
}

static wchar_t *join_words(const char *const *words) {
  size_t size = 1;
  for (const char *const *word = words; *word; word++) size += 2 * strlen(*word) + 3;
  char *line = malloc(size), *end = line;
  if (!line) return NULL;
  for (; *words; words++) {
    end = put_quoted(end, *words);
    if (words[1]) *end++ = ' ';
  }
  *end = 0;
  wchar_t *wide = to_wide(line);
  free(line);
  return wide;
}

int run_and_wait(const char *const *words, const HANDLE streams[3], DWORD *status) {
  wchar_t *line = join_words(words);
  if (!line) return ENOMEM;
  for (int i = 0; i < 3; i++) SetHandleInformation(streams[i], HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
  STARTUPINFOW start = {sizeof start, .dwFlags = STARTF_USESTDHANDLES, .hStdInput = streams[0],
                        .hStdOutput = streams[1], .hStdError = streams[2]};
  PROCESS_INFORMATION child;
  int problem = CreateProcessW(NULL, line, NULL, NULL, TRUE, 0, NULL, NULL, &start, &child) ? 0 : note_failure();
  free(line);
  if (problem) return problem;
  WaitForSingleObject(child.hProcess, INFINITE);
  GetExitCodeProcess(child.hProcess, status);
  CloseHandle(child.hThread);
  CloseHandle(child.hProcess);
  return 0;
}
