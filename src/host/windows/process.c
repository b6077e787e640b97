/* A tool's input, output and messages are temporary files. */
#include "host/process.h"

#include "host/windows/system.h"

enum { SOURCE, MESSAGES, OUTPUT, FILE_COUNT };

static int read_result(const wchar_t *path, String *result, Arena *arena) {
  FILE *file = _wfopen(path, L"rb");
  *result = STRING("");
  if (!file) return 0; /* A tool that fails removes its output. */
  long size = fseek(file, 0, SEEK_END) ? -1 : ftell(file);
  char *bytes = size >= 0 && !fseek(file, 0, SEEK_SET) ? arena_try_allocate(arena, (size_t)size + 1) : NULL;
  if (bytes) {
    *result = (String){bytes, fread(bytes, 1, (size_t)size, file)};
    bytes[result->length] = 0;
  }
  fclose(file);
  return bytes ? 0 : ENOMEM;
}

static int run_on_files(const char *program, const HANDLE *files, const wchar_t *output, DWORD *status) {
  char *name = from_wide(output);
  if (!name) return ENOMEM;
  SetFilePointer(files[SOURCE], 0, NULL, FILE_BEGIN);
  int problem = run_and_wait((const char *[]){program, "-o", name, NULL},
                             (HANDLE[]){files[SOURCE], files[MESSAGES], files[MESSAGES]}, status);
  free(name);
  return problem;
}

ToolRun host_run_tool(const char *program, String input, Arena *arena) {
  ToolRun run = {0};
  wchar_t folder[MAX_PATH + 1] = L"", *paths[FILE_COUNT];
  GetTempPathW(COUNT_OF(folder), folder);
  HANDLE files[FILE_COUNT];
  for (int i = 0; i < FILE_COUNT; i++)
    if ((files[i] = create_unique_file(folder, FILE_ATTRIBUTE_TEMPORARY, &paths[i])) == INVALID_HANDLE_VALUE)
      run.problem = errno;
  if (paths[OUTPUT]) CloseHandle(files[OUTPUT]);
  DWORD status = 1;
  if (!run.problem) run.problem = write_all(files[SOURCE], input.bytes, input.length);
  if (!run.problem) run.problem = run_on_files(program, files, paths[OUTPUT], &status);
  run.has_succeeded = status == 0;
  if (!run.problem) run.problem = read_result(paths[MESSAGES], &run.messages, arena);
  if (!run.problem) run.problem = read_result(paths[OUTPUT], &run.output, arena);
  for (int i = 0; i < FILE_COUNT; i++) {
    if (paths[i] && i != OUTPUT) CloseHandle(files[i]);
    if (paths[i]) DeleteFileW(paths[i]);
    free(paths[i]);
  }
  return run;
}
