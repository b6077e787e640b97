#include "host/command.h"

#include "host/windows/system.h"

#include <wchar.h>

enum { LONGEST_PATH = 32768 };

static char *with_slashes(const wchar_t *path) {
  char *narrow = from_wide(path);
  for (char *at = narrow; at && (at = strchr(at, '\\'));) *at = '/';
  return narrow;
}

char *host_find_program(const char *name) {
  wchar_t *wide = to_wide(name), found[LONGEST_PATH];
  bool is_found = wide && (SearchPathW(_wgetenv(L"PATH"), wide, L".exe", LONGEST_PATH, found, NULL) ||
                           SearchPathW(NULL, wide, L".exe", LONGEST_PATH, found, NULL));
  free(wide);
  return is_found ? with_slashes(found) : NULL;
}

static bool identify(const wchar_t *folder, BY_HANDLE_FILE_INFORMATION *identity) {
  HANDLE handle = CreateFileW(folder, 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL, OPEN_EXISTING,
                              FILE_FLAG_BACKUP_SEMANTICS, NULL);
  if (handle == INVALID_HANDLE_VALUE) return false;
  bool is_known = GetFileInformationByHandle(handle, identity);
  CloseHandle(handle);
  return is_known;
}

static bool is_same_folder(const wchar_t *a, const wchar_t *b) {
  BY_HANDLE_FILE_INFORMATION first, second;
  return identify(a, &first) && identify(b, &second) && first.dwVolumeSerialNumber == second.dwVolumeSerialNumber &&
         first.nFileIndexHigh == second.nFileIndexHigh && first.nFileIndexLow == second.nFileIndexLow;
}

/* Libraries are looked for where programs are. */
void host_hide_folder(HostSearchPath path, const char *folder) {
  (void)path;
  wchar_t *hidden = to_wide(folder), list[LONGEST_PATH] = L"", kept[LONGEST_PATH + 1] = L"";
  if (!hidden) return;
  GetEnvironmentVariableW(L"PATH", list, LONGEST_PATH);
  for (wchar_t *entry = list, *next; entry; entry = next) {
    if ((next = wcschr(entry, ';'))) *next++ = 0;
    if (!is_same_folder(entry, hidden)) wcscat(wcscat(kept, *kept ? L";" : L""), entry);
  }
  _wputenv_s(L"PATH", kept);
  free(hidden);
}

/* The file keeps its name from being taken again, until the folder has been made. */
char *host_make_scratch_folder(void) {
  wchar_t parent[MAX_PATH + 1] = L"", *reserved, folder[2 * MAX_PATH];
  GetTempPathW(MAX_PATH + 1, parent);
  HANDLE file = create_unique_file(parent, FILE_FLAG_DELETE_ON_CLOSE, &reserved);
  if (file == INVALID_HANDLE_VALUE) return NULL;
  swprintf(folder, 2 * MAX_PATH, L"%ls-%llx", reserved, GetTickCount64());
  bool is_made = CreateDirectoryW(folder, NULL);
  if (!is_made) note_failure();
  CloseHandle(file);
  free(reserved);
  return is_made ? with_slashes(folder) : NULL;
}

void host_remove(const char *path) {
  wchar_t *wide = to_wide(path);
  if (wide && !DeleteFileW(wide)) RemoveDirectoryW(wide);
  free(wide);
}

int host_run_command(char *const *words) {
  const HANDLE streams[] = {GetStdHandle(STD_INPUT_HANDLE), GetStdHandle(STD_OUTPUT_HANDLE),
                            GetStdHandle(STD_ERROR_HANDLE)};
  DWORD status;
  errno = run_and_wait((const char *const *)words, streams, &status);
  return errno ? -1 : status > 255 ? 1 : (int)status;
}
