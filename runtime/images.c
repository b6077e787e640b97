/* Finds the maps of the executable and its shared libraries. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "internal.h"

#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

#define LLVM_SECTION_NAME ".llvm_stackmaps"

/* What an image has of one format, which may be nothing. */
typedef struct Finding {
  struct Finding *next;
  const void *image; /* Its program headers. */
  belay_map_format format;
  unsigned long long unloads; /* How many images had been unloaded. After another, this address may mean anything. */
  belay_maps *maps;
} Finding;

static pthread_mutex_t findings_lock = PTHREAD_MUTEX_INITIALIZER;
static Finding *findings;
static unsigned wanted_formats;

typedef struct Search {
  unsigned long long unloads;
  belay_map_status status;
} Search;

static belay_map_status find_notes(const struct dl_phdr_info *image, belay_maps **maps) {
  belay_map_status status = BELAY_MAP_OK;
  for (const ElfW(Phdr) *segment = image->dlpi_phdr; segment < image->dlpi_phdr + image->dlpi_phnum; segment++)
    if (segment->p_type == PT_NOTE && segment->p_align <= _Alignof(CompactNote) && !*maps && status == BELAY_MAP_OK)
      status = belay_add_maps(BELAY_MAP_COMPACT, (const void *)(image->dlpi_addr + segment->p_vaddr), segment->p_memsz,
                              maps);
  return status;
}

static bool read_at(int file, void *bytes, size_t size, size_t offset) {
  return pread(file, bytes, size, (off_t)offset) == (ssize_t)size;
}

/* Leaves the size 0 if there is no such section. */
static bool find_llvm_section(int file, ElfW(Shdr) * section) {
  ElfW(Ehdr) header;
  ElfW(Shdr) names;
  if (!read_at(file, &header, sizeof header, 0) ||
      !read_at(file, &names, sizeof names, header.e_shoff + header.e_shstrndx * sizeof names))
    return false;
  for (size_t i = 0; i < header.e_shnum; i++) {
    char name[sizeof LLVM_SECTION_NAME];
    if (!read_at(file, section, sizeof *section, header.e_shoff + i * sizeof *section)) return false;
    if ((section->sh_flags & SHF_ALLOC) && read_at(file, name, sizeof name, names.sh_offset + section->sh_name) &&
        !memcmp(name, LLVM_SECTION_NAME, sizeof name))
      return true;
  }
  section->sh_size = 0;
  return true;
}

/* No segment or symbol marks LLVM's section, so only the file can say where it is. */
static belay_map_status find_llvm_maps(const struct dl_phdr_info *image, belay_maps **maps) {
  const char *path = *image->dlpi_name ? image->dlpi_name : "/proc/self/exe";
  const ElfW(Ehdr) *kernel = (const ElfW(Ehdr) *)getauxval(AT_SYSINFO_EHDR); /* Its library has no file. */
  if (kernel && (const char *)kernel + kernel->e_phoff == (const char *)image->dlpi_phdr) return BELAY_MAP_OK;
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return BELAY_MAP_UNREADABLE;
  ElfW(Shdr) section;
  bool is_read = find_llvm_section(file, &section);
  close(file);
  if (!is_read) return BELAY_MAP_UNREADABLE;
  if (!section.sh_size) return BELAY_MAP_OK;
  for (const ElfW(Phdr) *segment = image->dlpi_phdr; segment < image->dlpi_phdr + image->dlpi_phnum; segment++) {
    size_t start = section.sh_addr - segment->p_vaddr;
    if (segment->p_type == PT_LOAD && start < segment->p_memsz && section.sh_size <= segment->p_memsz - start)
      return belay_add_maps(BELAY_MAP_LLVM, (const void *)(image->dlpi_addr + section.sh_addr), section.sh_size, maps);
  }
  return BELAY_MAP_UNREADABLE;
}

static belay_map_status search_image(const struct dl_phdr_info *image, belay_map_format format) {
  for (const Finding *known = findings; known; known = known->next)
    if (known->image == image->dlpi_phdr && known->format == format && known->unloads == image->dlpi_subs)
      return BELAY_MAP_OK;
  Finding *finding = malloc(sizeof *finding);
  if (!finding) return BELAY_MAP_NO_MEMORY;
  *finding = (Finding){findings, image->dlpi_phdr, format, image->dlpi_subs, NULL};
  belay_map_status status = (format == BELAY_MAP_COMPACT ? find_notes : find_llvm_maps)(image, &finding->maps);
  if (status == BELAY_MAP_OK)
    findings = finding;
  else
    free(finding);
  return status;
}

static int visit_image(struct dl_phdr_info *image, size_t size, void *context) {
  (void)size;
  Search *search = context;
  search->unloads = image->dlpi_subs;
  for (belay_map_format format = BELAY_MAP_COMPACT; format <= BELAY_MAP_LLVM; format++) {
    belay_map_status status = wanted_formats & format ? search_image(image, format) : BELAY_MAP_OK;
    if (search->status == BELAY_MAP_OK) search->status = status;
  }
  return 0;
}

belay_map_status belay_find_maps(unsigned formats) {
  if (formats & ~(unsigned)(BELAY_MAP_COMPACT | BELAY_MAP_LLVM)) return BELAY_MAP_UNSUPPORTED;
  pthread_mutex_lock(&findings_lock);
  wanted_formats |= formats;
  Search search = {0};
  dl_iterate_phdr(visit_image, &search);

  /* Last, so that a walk on another thread never misses the maps of an image that stays. */
  for (Finding **link = &findings, *finding; (finding = *link);) {
    if (finding->unloads == search.unloads) {
      link = &finding->next;
      continue;
    }
    *link = finding->next;
    belay_remove_maps(finding->maps);
    free(finding);
  }
  pthread_mutex_unlock(&findings_lock);
  return search.status;
}
