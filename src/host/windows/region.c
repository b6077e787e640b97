/* A region is one view of a section of memory: the code, the index of its frames, the data. Code is written through a
 * second view, which lasts only as long as that takes. Addresses in unwind tables count from the region's start. */
#include "host/region.h"

#include "host/windows/system.h"

enum { PAGE_BYTES = 4096, VIEW_ALIGNMENT = 64 << 10 };

typedef struct WindowsRegion {
  Region region;
  HANDLE section;
} WindowsRegion;

/* ---- Frames. Each granule has the sorted table of the code that it is part of. ---- */

typedef struct IndexEntry {
  uint32_t table, count;
} IndexEntry;

static RUNTIME_FUNCTION *find_function(DWORD64 address, void *context) {
  const Region *region = context;
  uintptr_t offset = address - (uintptr_t)region->code.bytes;
  IndexEntry entry = ((const IndexEntry *)region->index.bytes)[offset >> region->granule_bits];
  if (!entry.count) return NULL;
  RUNTIME_FUNCTION *row = (RUNTIME_FUNCTION *)(region->code.bytes + entry.table);
  for (size_t count = entry.count; count > 1; count -= count / 2)
    row += row[count / 2].BeginAddress <= offset ? count / 2 : 0;
  return row->BeginAddress <= offset && offset < row->EndAddress ? row : NULL;
}

/* The low bits tell the system that it is no table. */
static DWORD64 name_of(const Region *region) { return (uintptr_t)region->code.bytes | 3; }

static void set_entries(Region *region, Span code, IndexEntry entry) {
  IndexEntry *first =
      (IndexEntry *)region->index.bytes + ((size_t)(code.bytes - region->code.bytes) >> region->granule_bits);
  for (size_t i = 0; i < code.size >> region->granule_bits; i++) first[i] = entry;
}

static int compare_functions(const void *a, const void *b) {
  DWORD first = ((const RUNTIME_FUNCTION *)a)->BeginAddress, second = ((const RUNTIME_FUNCTION *)b)->BeginAddress;
  return first < second ? -1 : first > second;
}

void host_add_frames(Region *region, Span code, Span table, uint64_t *scratch, size_t function_count) {
  (void)scratch, (void)function_count;
  uint32_t count = (uint32_t)(table.size / sizeof(RUNTIME_FUNCTION));
  qsort(table.bytes, count, sizeof(RUNTIME_FUNCTION), compare_functions);
  set_entries(region, code, (IndexEntry){(uint32_t)(table.bytes - region->code.bytes), count});
}

void host_remove_frames(Region *region, Span code, const void *table) {
  (void)table;
  set_entries(region, code, (IndexEntry){0});
}

/* ---- Mapping ---- */

static bool open_region(WindowsRegion *own, size_t code_size, size_t data_size, unsigned granule_bits) {
  size_t index_size = (size_t)align_up((code_size >> granule_bits) * sizeof(IndexEntry), PAGE_BYTES);
  uint64_t size = code_size + index_size + data_size;
  own->section =
      CreateFileMappingW(INVALID_HANDLE_VALUE, NULL, PAGE_EXECUTE_READWRITE, (DWORD)(size >> 32), (DWORD)size, NULL);
  uint8_t *start = own->section ? MapViewOfFile(own->section, FILE_MAP_WRITE | FILE_MAP_EXECUTE, 0, 0, 0) : NULL;
  if (!start) return false;
  own->region = (Region){.code = {start, code_size},
                         .index = {start + code_size, index_size},
                         .data = {start + code_size + index_size, data_size},
                         .granule_bits = granule_bits};
  DWORD before;
  return VirtualProtect(start, code_size, PAGE_EXECUTE_READ, &before) &&
         VirtualProtect(start + code_size, index_size + data_size, PAGE_READWRITE, &before) &&
         RtlInstallFunctionTableCallback(name_of(&own->region), (uintptr_t)start, (DWORD)code_size, find_function, own,
                                         NULL);
}

static void close_region(WindowsRegion *own) {
  if (own->region.code.bytes) UnmapViewOfFile(own->region.code.bytes);
  if (own->section) CloseHandle(own->section);
  free(own);
}

Region *host_map_region(size_t code_size, size_t data_size, unsigned granule_bits) {
  WindowsRegion *own = calloc(1, sizeof *own);
  if (!own) return NULL;
  if (open_region(own, (size_t)align_up(code_size, PAGE_BYTES), (size_t)align_up(data_size, PAGE_BYTES), granule_bits))
    return &own->region;
  int problem = note_failure();
  close_region(own);
  errno = problem;
  return NULL;
}

void host_unmap_region(Region *region) {
  RtlDeleteFunctionTable((RUNTIME_FUNCTION *)name_of(region));
  close_region((WindowsRegion *)region);
}

void host_share_region(Region *region) { (void)region; }
void host_retire_code(Region *region, Span code) { (void)region, (void)code; }

/* ---- Writing ---- */

int host_write_code(Region *region, Span code, const void *bytes) {
  if (!code.size) return 0;
  size_t offset = (size_t)(code.bytes - region->code.bytes), before = offset % VIEW_ALIGNMENT;
  uint8_t *view = MapViewOfFile(((WindowsRegion *)region)->section, FILE_MAP_WRITE, 0, (DWORD)(offset - before),
                                before + code.size);
  if (!view) return note_failure();
  memcpy(view + before, bytes, code.size);
  UnmapViewOfFile(view);
  FlushInstructionCache(GetCurrentProcess(), code.bytes, code.size);
  return 0;
}

/* Unlike the documented ways to list threads, it takes no lock that a stopped one may hold. The newest comes last. */
typedef LONG ThreadLister(HANDLE process, HANDLE previous, ACCESS_MASK access, ULONG attributes, ULONG flags,
                          HANDLE *next);

static int patch_while_stopped(Region *region, Span code, const void *bytes, ThreadLister *find_next, HANDLE previous) {
  enum { ACCESS = THREAD_SUSPEND_RESUME | THREAD_GET_CONTEXT | THREAD_QUERY_LIMITED_INFORMATION };
  HANDLE thread;
  if (find_next(GetCurrentProcess(), previous, ACCESS, 0, 0, &thread) < 0) return host_write_code(region, code, bytes);
  bool is_stopped = GetThreadId(thread) != GetCurrentThreadId() && SuspendThread(thread) != (DWORD)-1;
  static CONTEXT unused = {.ContextFlags = CONTEXT_CONTROL};
  if (is_stopped) GetThreadContext(thread, &unused); /* This waits until it really has. */
  int problem = patch_while_stopped(region, code, bytes, find_next, thread);
  if (is_stopped) ResumeThread(thread);
  CloseHandle(thread);
  return problem;
}

int host_patch_code(Region *region, Span code, const void *bytes) {
  ThreadLister *find_next = (ThreadLister *)(void *)GetProcAddress(GetModuleHandleW(L"ntdll.dll"), "NtGetNextThread");
  return find_next ? patch_while_stopped(region, code, bytes, find_next, NULL) : ENOSYS;
}
