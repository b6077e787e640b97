#include "host/program.h"

#include "host/windows/system.h"

#include <fcntl.h>
#include <io.h>
#include <shellapi.h>

/* main's own are in a code page that may lack their characters. */
char **host_arguments(int *count, char **arguments) {
  int wide_count;
  wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), &wide_count);
  char **narrow = wide ? calloc((size_t)wide_count + 1, sizeof *narrow) : NULL;
  for (int i = 0; narrow && i < wide_count; i++)
    if (!(narrow[i] = from_wide(wide[i]))) return arguments;
  if (!narrow) return arguments;
  *count = wide_count;
  return narrow;
}

void host_prepare_to_compile(void) { _setmode(_fileno(stdout), _O_BINARY); }

char **host_environment(void) { return _environ; }
