#include "host/library.h"

#include "host/windows/system.h"

#include <psapi.h>

static void *find_in(HMODULE module, const char *name) { return module ? (void *)GetProcAddress(module, name) : NULL; }

/* The C library comes before the system's own, since ntdll.dll has lesser functions of the same names. */
void *host_find_symbol(const char *name) {
  HMODULE modules[1024], c_library = NULL;
  DWORD size = 0;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                     (const wchar_t *)__acrt_iob_func(0), &c_library);
  void *address = find_in(GetModuleHandleW(NULL), name);
  if (!address) address = find_in(c_library, name);
  if (!address) K32EnumProcessModules(GetCurrentProcess(), modules, sizeof modules, &size);
  for (size_t i = 0; !address && i < MIN(size, sizeof modules) / sizeof *modules; i++)
    address = find_in(modules[i], name);
  return address;
}

/* What MinGW links into each program, and so no library exports. */
// clang-format off
#define LINKED_FUNCTIONS(X) \
  X(___chkstk_ms) X(__divti3) X(__modti3) X(__udivti3) X(__umodti3) X(__fixsfti) X(__fixdfti) X(__fixunssfti) \
  X(__fixunsdfti) X(__floattisf) X(__floattidf) X(__floatuntisf) X(__floatuntidf) X(__muldc3) X(__divdc3) X(__mulsc3) \
  X(__divsc3) X(_Unwind_Resume) X(__gcc_personality_seh0) X(__acrt_iob_func) X(__mingw_fprintf) X(__mingw_printf) \
  X(__mingw_snprintf) X(__mingw_sprintf) X(__mingw_vfprintf) X(__mingw_vsnprintf) X(__mingw_vsprintf) X(__mingw_vsscanf) \
  X(__mingw_strtod) X(__mingw_strtof)
#define DECLARE(name) extern char linked##name __asm__(#name);
#define LIST(name) {#name, &linked##name},
LINKED_FUNCTIONS(DECLARE)
// clang-format on

/* It stands for `__main`: the JIT has run the constructors. */
static void do_nothing(void) {}

void *host_find_support_symbol(const char *name) {
  static const struct {
    const char *name;
    void *address;
  } linked[] = {LINKED_FUNCTIONS(LIST){"__chkstk", &linked___chkstk_ms}, {"__main", (void *)do_nothing}};
  for (size_t i = 0; i < COUNT_OF(linked); i++)
    if (strcmp(name, linked[i].name) == 0) return linked[i].address;
  void *address = find_in(LoadLibraryExW(L"ucrtbase.dll", NULL, LOAD_LIBRARY_SEARCH_SYSTEM32), name); /* C99's maths. */
  return address ? address : find_in(GetModuleHandleW(L"libgcc_s_seh-1.dll"), name);
}

void *host_find_cxx_symbol(const char *name) { return find_in(LoadLibraryW(L"libstdc++-6.dll"), name); }

/* ---- What is to run when an image goes. The C library keeps no such list. ---- */

typedef struct Farewell {
  struct Farewell *next;
  void (*run)(void *argument);
  void *argument, *handle;
} Farewell;

static SRWLOCK farewells_lock;
static Farewell *farewells;

static int add_farewell(void (*run)(void *argument), void *argument, void *handle) {
  Farewell *farewell = malloc(sizeof *farewell);
  if (!farewell) return -1;
  AcquireSRWLockExclusive(&farewells_lock);
  *farewell = (Farewell){farewells, run, argument, handle};
  farewells = farewell;
  ReleaseSRWLockExclusive(&farewells_lock);
  return 0;
}

HandleTaker host_find_handle_taker(const char *name) {
  bool is_taker = strcmp(name, "atexit") == 0 || strcmp(name, "__cxa_atexit") == 0;
  return (HandleTaker){is_taker ? (void *)add_farewell : NULL, 2};
}

void host_finalize_handle(void *handle) {
  for (;;) {
    AcquireSRWLockExclusive(&farewells_lock);
    Farewell **link = &farewells;
    while (*link && (*link)->handle != handle) link = &(*link)->next;
    Farewell *newest = *link;
    if (newest) *link = newest->next;
    ReleaseSRWLockExclusive(&farewells_lock);
    if (!newest) return;
    newest->run(newest->argument);
    free(newest);
  }
}

/* No library can export a thread-local variable. */
bool host_identify_thread_local(const void *address, ProcessThreadLocal *variable) {
  (void)address, (void)variable;
  return false;
}

void *host_thread_local_address(const ProcessThreadLocal *variable) {
  (void)variable;
  return NULL;
}

uintptr_t host_resolve_ifunc(uintptr_t resolver) { return ((uintptr_t(*)(void))resolver)(); }
