/* The runtime's use of Windows, and of its images. */
#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>
#include <winternl.h>
#endif

#include "system.h"

#ifdef _WIN32
#include <stdio.h>
#include <stdlib.h>

static SRWLOCK locks[LOCK_COUNT];

void belay_lock(LockName name) { AcquireSRWLockExclusive(&locks[name]); }
void belay_unlock(LockName name) { ReleaseSRWLockExclusive(&locks[name]); }

void belay_stop_walk(uintptr_t return_address, const char *reason) {
  fprintf(stderr, "belay: cannot find the roots of the frame that waits at %p: %s\n", (void *)return_address, reason);
  abort();
}

/* ---- Exceptions, whose CONTEXT stands for a signal's ---- */

void **belay_signal_register(void *signal_context, unsigned index) {
  static const uint8_t places[] = {0, 2, 1, 3, 6, 7, 5, 4, 8, 9, 10, 11, 12, 13, 14, 15}; /* Words from %rax. */
  CONTEXT *context = signal_context;
  if (index - FIRST_ANCHOR_FLOAT < ANCHOR_FLOAT_COUNT)
    return (void **)&context->FltSave.XmmRegisters[index - DWARF_XMM0];
  return index < COUNT_OF(places) ? (void **)((char *)context + offsetof(CONTEXT, Rax)) + places[index] : NULL;
}

uintptr_t *belay_signal_address(void *signal_context) { return (uintptr_t *)&((CONTEXT *)signal_context)->Rip; }

const FunctionEntry *belay_find_function(uintptr_t address, const uint8_t **base) {
  DWORD64 image = 0;
  const FunctionEntry *entry = (const FunctionEntry *)RtlLookupFunctionEntry(address, &image, NULL);
  *base = (const uint8_t *)image;
  return entry;
}

/* ---- An image's sections ---- */

static const IMAGE_NT_HEADERS *headers_of(const void *image) {
  return (const IMAGE_NT_HEADERS *)((const char *)image + ((const IMAGE_DOS_HEADER *)image)->e_lfanew);
}

static Extent extent_of(const char *image, const IMAGE_SECTION_HEADER *section) {
  return (Extent){image + section->VirtualAddress, image + section->VirtualAddress + section->Misc.VirtualSize};
}

static Extent find_notes(const char *image) {
  const IMAGE_NT_HEADERS *headers = headers_of(image);
  const IMAGE_SECTION_HEADER *section = IMAGE_FIRST_SECTION(headers);
  for (unsigned left = headers->FileHeader.NumberOfSections; left--; section++)
    if (memcmp(section->Name, ".belaygc", sizeof section->Name) == 0) return extent_of(image, section);
  return (Extent){0};
}

/* GNU ld leaves a long name among the file's strings, which are not loaded. This replaces "/N" with its start. */
static bool read_long_name(const void *image, char name[IMAGE_SIZEOF_SHORT_NAME + 1]) {
  const IMAGE_FILE_HEADER *header = &headers_of(image)->FileHeader;
  wchar_t path[4 * MAX_PATH];
  FILE *file = GetModuleFileNameW((HMODULE)image, path, COUNT_OF(path)) ? _wfopen(path, L"rb") : NULL;
  if (!file) return false;
  DWORD offset =
      header->PointerToSymbolTable + header->NumberOfSymbols * IMAGE_SIZEOF_SYMBOL + strtoul(name + 1, NULL, 10);
  bool is_read = !fseek(file, (long)offset, SEEK_SET) && fread(name, IMAGE_SIZEOF_SHORT_NAME, 1, file);
  fclose(file);
  return is_read;
}

LlvmSections belay_find_llvm_sections(const LoadedImage *image) {
  const IMAGE_NT_HEADERS *headers = headers_of(image->own);
  const IMAGE_SECTION_HEADER *section = IMAGE_FIRST_SECTION(headers);
  LlvmSections found = {.outcome = SECTIONS_KNOWN};
  for (unsigned left = headers->FileHeader.NumberOfSections; left--; section++) {
    if (section->Characteristics & IMAGE_SCN_MEM_DISCARDABLE) continue;
    char name[IMAGE_SIZEOF_SHORT_NAME + 1] = "";
    memcpy(name, section->Name, sizeof section->Name);
    if (*name == '/' && !read_long_name(image->own, name)) found.outcome = SECTIONS_UNREADABLE;
    if (strcmp(name, ".llvm_fa") == 0) found.faults = extent_of(image->own, section);
    if (strcmp(name, ".llvm_st") == 0 && found.count < COUNT_OF(found.items))
      found.items[found.count++] = extent_of(image->own, section);
  }
  return found;
}

/* ---- Images. Reading the loader's own list takes a lock that a library's constructor holds, so this is a copy. ----
 */

typedef struct Known {
  struct Known *next;
  const char *image;
} Known;

static struct {
  SRWLOCK lock;
  Known *first;
  uint64_t loads, unloads;
  void *subscription;
} images;

static void note_change(const char *image, bool is_loaded) {
  AcquireSRWLockExclusive(&images.lock);
  Known **link = &images.first;
  while (*link && (*link)->image != image) link = &(*link)->next;
  Known *known = *link;
  if (is_loaded && !known) {
    if (!(*link = malloc(sizeof *known)))
      belay_stop_walk((uintptr_t)image, "there is no memory for the list of images");
    **link = (Known){NULL, image};
    images.loads++;
  } else if (!is_loaded && known) {
    *link = known->next;
    free(known);
    images.unloads++;
  }
  ReleaseSRWLockExclusive(&images.lock);
}

/* ntdll.dll has these, though no header declares them. */
typedef struct Notice {
  ULONG flags;
  const void *full_name, *base_name, *image;
} Notice;

typedef LONG Subscriber(ULONG flags, void (*notify)(ULONG reason, const Notice *, void *), void *context,
                        void **handle);
typedef LONG Unsubscriber(void *handle);
typedef LONG Lister(void *unused, void (*visit)(const LDR_DATA_TABLE_ENTRY *, void *, BOOLEAN *stops), void *context);

static void *loader_function(const char *name) { return (void *)GetProcAddress(GetModuleHandleW(L"ntdll.dll"), name); }

static void take_notice(ULONG reason, const Notice *notice, void *context) {
  enum { LOADED = 1 };
  (void)context;
  note_change(notice->image, reason == LOADED);
}

static void take_entry(const LDR_DATA_TABLE_ENTRY *entry, void *context, BOOLEAN *stops) {
  (void)context;
  *stops = FALSE;
  note_change(entry->DllBase, true);
}

static BOOL subscribe(INIT_ONCE *once, void *argument, void **result) {
  (void)once, (void)argument, (void)result;
  ((Subscriber *)loader_function("LdrRegisterDllNotification"))(0, take_notice, NULL, &images.subscription);
  ((Lister *)loader_function("LdrEnumerateLoadedModules"))(NULL, take_entry, NULL);
  return TRUE;
}

/* This takes the loader's lock, which is best done before any of ours is held. */
__attribute__((constructor)) static void watch_images(void) {
  static INIT_ONCE once;
  InitOnceExecuteOnce(&once, subscribe, NULL, NULL);
}

__attribute__((destructor)) static void stop_watching(void) {
  ((Unsubscriber *)loader_function("LdrUnregisterDllNotification"))(images.subscription);
}

void belay_visit_images(void (*visit)(const LoadedImage *image, void *context), void *context) {
  watch_images();
  AcquireSRWLockShared(&images.lock);
  for (const Known *known = images.first; known; known = known->next) {
    const char *start = known->image, *end = start + headers_of(start)->OptionalHeader.SizeOfImage;
    visit(&(LoadedImage){(uintptr_t)start, (uintptr_t)end, images.unloads, find_notes(start), {start, end}, start},
          context);
  }
  ReleaseSRWLockShared(&images.lock);
}

uint64_t belay_image_generation(void) {
  watch_images();
  AcquireSRWLockShared(&images.lock);
  uint64_t generation = 1 + images.loads + images.unloads;
  ReleaseSRWLockShared(&images.lock);
  return generation;
}

#endif
