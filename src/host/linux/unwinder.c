/* How Linux's unwinders come to a region's index. */
#include "host/linux/region.h"
#include "host/posix/frame_index.h"
#include "host/thread.h"

#include <dlfcn.h>

#ifdef __arm__
/* ARM's unwinder looks in one place for a whole process. */
static Lock regions_lock;
static LinuxRegion *regions;

/* The C library defines this too. */
__attribute__((visibility("default"))) void *__gnu_Unwind_Find_exidx(uintptr_t address, int *count) {
  host_lock(&regions_lock);
  const LinuxRegion *found = regions;
  while (found && address - (uintptr_t)found->region.code.bytes >= found->region.code.size) found = found->next;
  host_unlock(&regions_lock);
  *count = found ? (int)(found->region.code.size >> found->region.granule_bits) : 0;
  if (found) return found->region.index.bytes;
  void *(*next)(uintptr_t, int *) = (void *(*)(uintptr_t, int *))dlsym(RTLD_NEXT, "__gnu_Unwind_Find_exidx");
  return next ? next(address, count) : NULL;
}

bool index_needs_library(void) { return false; }

void announce_index(LinuxRegion *region) {
  host_lock(&regions_lock);
  region->next = regions;
  regions = region;
  host_unlock(&regions_lock);
}

void withdraw_index(LinuxRegion *region) {
  host_lock(&regions_lock);
  LinuxRegion **link = &regions;
  while (*link != region) link = &(*link)->next;
  *link = region->next;
  host_unlock(&regions_lock);
}

static void register_table(const LinuxRegion *region, const void *table, bool is_added) {
  (void)region, (void)table, (void)is_added;
}
#else
bool index_needs_library(void) { return true; }
void announce_index(LinuxRegion *region) { (void)region; }
void withdraw_index(LinuxRegion *region) { (void)region; }

void register_frames(const void *table) __asm__("__register_frame");
void deregister_frames(const void *table) __asm__("__deregister_frame");

/* No unwinder comes to the index of a region that the loader does not know. The one that we are linked with is told. */
static void register_table(const LinuxRegion *region, const void *table, bool is_added) {
  if (!region->library) (is_added ? register_frames : deregister_frames)(table);
}
#endif

void host_add_frames(Region *region, Span code, Span table, uint64_t *scratch, size_t function_count) {
  index_add(region, code, table, scratch, function_count);
  if (table.size) register_table(linux_region(region), table.bytes, true);
}

void host_remove_frames(Region *region, Span code, const void *table) {
  register_table(linux_region(region), table, false);
  index_remove(region, code);
}
