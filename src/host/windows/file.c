#include "host/file.h"

#include "host/windows/system.h"

/* A file's size is only where this starts, since a pipe has none. */
static InputFile read_all(HANDLE handle, size_t padding) {
  enum { LEAST = 64 << 10, MOST = 1 << 24 };
  LARGE_INTEGER size = {0};
  if (GetFileType(handle) == FILE_TYPE_DISK) GetFileSizeEx(handle, &size);
  InputFile file = {0};
  for (size_t capacity = 0;;) {
    if (file.size == capacity) {
      capacity = 2 * capacity + (capacity ? 0 : (size_t)size.QuadPart) + LEAST;
      char *larger = realloc(file.bytes, capacity + padding);
      if (!larger) break;
      file.bytes = larger;
    }
    DWORD count = 0, room = capacity - file.size < MOST ? (DWORD)(capacity - file.size) : MOST;
    if (!ReadFile(handle, file.bytes + file.size, room, &count, NULL) && note_failure() != EPIPE) break;
    file.size += count;
    if (count) continue;
    memset(file.bytes + file.size, 0, padding);
    return file;
  }
  free(file.bytes);
  return (InputFile){0};
}

InputFile host_read_file(const char *path, size_t padding) {
  if (strcmp(path, "-") == 0) return read_all(GetStdHandle(STD_INPUT_HANDLE), padding);
  wchar_t *wide = to_wide(path);
  if (!wide) return (InputFile){0};
  HANDLE handle = CreateFileW(wide, GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                              OPEN_EXISTING, FILE_FLAG_SEQUENTIAL_SCAN, NULL);
  if (handle == INVALID_HANDLE_VALUE) note_failure();
  free(wide);
  if (handle == INVALID_HANDLE_VALUE) return (InputFile){0};
  InputFile file = read_all(handle, padding);
  CloseHandle(handle);
  return file;
}

/* NUL, a console or a named pipe. INVALID_HANDLE_VALUE for anything else. */
static HANDLE open_device(const wchar_t *path) {
  HANDLE handle = CreateFileW(path, GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE, NULL, OPEN_EXISTING, 0, NULL);
  if (handle == INVALID_HANDLE_VALUE || GetFileType(handle) != FILE_TYPE_DISK) return handle;
  CloseHandle(handle);
  return INVALID_HANDLE_VALUE;
}

/* Here an OutputFile's two names are wide. */
static HANDLE open_output(OutputFile *output) {
  if (strcmp(output->path, "-") == 0) return GetStdHandle(STD_OUTPUT_HANDLE);
  wchar_t *path = to_wide(output->path);
  output->destination = (char *)path;
  if (!path) return INVALID_HANDLE_VALUE;
  HANDLE handle = open_device(path);
  if (handle != INVALID_HANDLE_VALUE) return handle;

  size_t folder = wcslen(path);
  while (folder && !wcschr(L"/\\:", path[folder - 1])) folder--;
  wchar_t first = path[folder], *temporary;
  path[folder] = 0;
  handle = create_unique_file(path, 0, &temporary);
  path[folder] = first;
  output->temporary = (char *)temporary;
  return handle;
}

static HANDLE handle_of(const OutputFile *output) { return (HANDLE)(output->handle - 1); }

int host_write_file(OutputFile *output, const void *bytes, size_t size) {
  if (output->problem) return output->problem;
  if (!output->handle && !(output->handle = (intptr_t)open_output(output) + 1)) return output->problem = errno;
  return output->problem = write_all(handle_of(output), bytes, size);
}

static void forget(OutputFile *output) {
  if (output->temporary) CloseHandle(handle_of(output));
  free(output->temporary);
  free(output->destination);
}

void host_discard_file(OutputFile *output) {
  if (output->temporary) DeleteFileW((wchar_t *)output->temporary);
  forget(output);
}

int host_commit_file(OutputFile *output) {
  int problem = host_write_file(output, NULL, 0); /* Even an empty file is made. */
  if (!problem && output->temporary &&
      !MoveFileExW((wchar_t *)output->temporary, (wchar_t *)output->destination, MOVEFILE_REPLACE_EXISTING))
    problem = note_failure();
  (problem ? host_discard_file : forget)(output);
  return problem;
}
