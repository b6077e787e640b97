/* How the system's unwinder comes to a region's frames. Since macOS 14 it asks a function of ours, and cannot land in a
 * frame that it was only told of. Before that, telling it of each is the only way. */
#include "host/macos/region.h"
#include "host/posix/frame_index.h"
#include "host/thread.h"

#include <dlfcn.h>
#include <pthread.h>

typedef struct DynamicSections {
  const struct mach_header_64 *image;
  const uint8_t *frames;
  size_t frames_size;
  const uint8_t *compact_table;
  size_t compact_table_size;
} DynamicSections;

typedef int SectionFinder(uintptr_t address, DynamicSections *sections);

void register_frame(const void *entry) __asm__("___register_frame");

/* It forgets all that it has cached under this address: an entry's that it was told of, or an image's. */
void forget_frames(const void *owner) __asm__("___deregister_frame");

static Lock regions_lock;
static MacRegion *regions;
static bool is_asked;

static uint32_t word_at(const uint8_t *bytes) {
  uint32_t word;
  memcpy(&word, bytes, sizeof word);
  return word;
}

static size_t entry_size(const uint8_t *entry) { return sizeof(uint32_t) + word_at(entry); }

/* The section that it gets runs from a function's common entry to its own. */
static int find_sections(uintptr_t address, DynamicSections *sections) {
  host_lock(&regions_lock);
  const MacRegion *found = regions;
  while (found && address - (uintptr_t)found->region.code.bytes >= found->region.code.size) found = found->next;
  host_unlock(&regions_lock);
  if (!found) return false;
  const uint8_t *entry = index_find(&found->region, address);
  const uint8_t *common = entry + sizeof(uint32_t) - word_at(entry + sizeof(uint32_t));
  *sections = (DynamicSections){&found->header, common, .frames_size = (size_t)(entry - common) + entry_size(entry)};
  return true;
}

static void offer_finder(void) {
  int (*add)(SectionFinder *) = (int (*)(SectionFinder *))dlsym(RTLD_DEFAULT, "__unw_add_find_dynamic_unwind_sections");
  is_asked = add && add(find_sections) == 0;
}

void announce_region(MacRegion *region) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, offer_finder);
#ifdef __aarch64__
  region->header = (struct mach_header_64){MH_MAGIC_64, CPU_TYPE_ARM64, CPU_SUBTYPE_ARM64_ALL, .filetype = MH_DYLIB};
#else
  region->header = (struct mach_header_64){MH_MAGIC_64, CPU_TYPE_X86_64, CPU_SUBTYPE_X86_64_ALL, .filetype = MH_DYLIB};
#endif
  host_lock(&regions_lock);
  region->next = regions;
  regions = region;
  host_unlock(&regions_lock);
}

void withdraw_region(MacRegion *region) {
  host_lock(&regions_lock);
  MacRegion **link = &regions;
  while (*link != region) link = &(*link)->next;
  *link = region->next;
  host_unlock(&regions_lock);
}

static void for_each_function(const uint8_t *table, void (*tell)(const void *entry)) {
  for (const uint8_t *entry = table; word_at(entry); entry += entry_size(entry))
    if (word_at(entry + sizeof(uint32_t))) tell(entry);
}

void host_add_frames(Region *region, Span code, Span table, uint64_t *scratch, size_t function_count) {
  index_add(region, code, table, scratch, function_count);
  if (table.size && !is_asked) for_each_function(table.bytes, register_frame);
}

void host_remove_frames(Region *region, Span code, const void *table) {
  index_remove(region, code);
  if (is_asked)
    forget_frames(&((MacRegion *)region)->header);
  else
    for_each_function(table, forget_frames);
}
