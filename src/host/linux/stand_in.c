/* Makes a region a shared library, as far as the dynamic loader can tell.
 *
 * A process may have several unwinders, some linked into it with no name that can be reached, and they agree on no way
 * to be told of new code. But each asks the loader which library an address is in, and searches that one's index. */
#include "../../../runtime/map_format.h"
#include "host/linux/region.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <unistd.h>

#if defined __x86_64__
enum { MACHINE = EM_X86_64 };
#elif defined __aarch64__
enum { MACHINE = EM_AARCH64 };
#else
enum { MACHINE = EM_NONE }; /* The loader refuses it. */
#endif

enum { SEGMENT_COUNT = 7 };

/* A library that names no symbol. */
typedef struct StandIn {
  ElfW(Ehdr) header;
  ElfW(Phdr) segments[SEGMENT_COUNT];
  ElfW(Dyn) dynamic[6];
  uint32_t hash_table[4];
  ElfW(Sym) no_symbol;
  char no_name[4];
  LoaderNote note;
} StandIn;

static ElfW(Phdr) segment(uint32_t type, uint32_t flags, size_t start, size_t size, size_t alignment) {
  return (ElfW(Phdr)){.p_type = type,
                      .p_flags = flags,
                      .p_offset = start,
                      .p_vaddr = start,
                      .p_filesz = size,
                      .p_memsz = size,
                      .p_align = alignment};
}

static bool write_headers(const LinuxRegion *region, size_t page) {
  size_t index = page + region->region.code.size;
  StandIn file = {.header = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                             .e_type = ET_DYN,
                             .e_machine = MACHINE,
                             .e_version = EV_CURRENT,
                             .e_phoff = offsetof(StandIn, segments),
                             .e_ehsize = sizeof file.header,
                             .e_phentsize = sizeof *file.segments,
                             .e_phnum = SEGMENT_COUNT},
                  .segments = {segment(PT_LOAD, PF_R | PF_W, 0, page, page),
                               segment(PT_LOAD, PF_R | PF_X, page, region->region.code.size, page),
                               segment(PT_LOAD, PF_R | PF_W, index, region->whole.size - index, page),
                               segment(PT_GNU_EH_FRAME, PF_R, index, region->region.index.size, 4),
                               segment(PT_DYNAMIC, PF_R | PF_W, offsetof(StandIn, dynamic), sizeof file.dynamic, 8),
                               segment(PT_NOTE, PF_R, offsetof(StandIn, note), sizeof file.note, 4),
                               segment(PT_GNU_STACK, PF_R | PF_W, 0, 0, 16)},
                  .dynamic = {{DT_HASH, {offsetof(StandIn, hash_table)}},
                              {DT_SYMTAB, {offsetof(StandIn, no_symbol)}},
                              {DT_SYMENT, {sizeof file.no_symbol}},
                              {DT_STRTAB, {offsetof(StandIn, no_name)}},
                              {DT_STRSZ, {sizeof file.no_name}}},
                  .hash_table = {1, 1},
                  .note = LOADER_NOTE};
  for (ElfW(Phdr) *item = file.segments; item < file.segments + SEGMENT_COUNT; item++)
    if (item->p_vaddr == index) item->p_filesz = 0;
  return pwrite(region->file, &file, sizeof file, 0) == sizeof file;
}

uint8_t *load_stand_in(LinuxRegion *region, size_t page_size) {
  /* A debugger opens the name too, and "self" would be the debugger. */
  char process[24] = "", path[64];
  if (readlink("/proc/self", process, sizeof process - 1) <= 0 || !write_headers(region, page_size)) return NULL;
  snprintf(path, sizeof path, "/proc/%s/fd/%d", process, region->file);

  /* The loader goes by the name first, and an earlier descriptor may have had this number. */
  for (void *namesake; (namesake = dlopen(path, RTLD_LAZY | RTLD_NOLOAD));) {
    dlclose(namesake);
    size_t length = strlen(path);
    if (length + 1 == sizeof path) return NULL;
    memmove(path + 1, path, length + 1); /* Another slash. */
  }
  struct link_map *loaded;
  region->library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
  if (region->library && dlinfo(region->library, RTLD_DI_LINKMAP, (void *)&loaded) == 0)
    return (uint8_t *)loaded->l_addr;
  if (region->library) dlclose(region->library);
  region->library = NULL;
  dlerror();
  return NULL;
}
