/* Code is written to the file that it is mapped from, so it has no writable address at all. Where there can be no such
 * file, or a debugger's breakpoint has made a page private, new pages are swapped in for the old. */
#include "host/linux/region.h"
#include "host/posix/frame_index.h"
#include "host/posix/memory_file.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { EXECUTABLE = PROT_READ | PROT_EXEC, WRITABLE = PROT_READ | PROT_WRITE };

static size_t page_size(void) { return (size_t)sysconf(_SC_PAGESIZE); }

static Span pages_of(Span span) {
  size_t before = (uintptr_t)span.bytes & (page_size() - 1);
  return (Span){span.bytes - before, (size_t)align_up(before + span.size, page_size())};
}

/* ---- The file ---- */

/* Returns -1 if the process may not have one. Going over its limit would be a signal. */
static int create_code_file(size_t size) {
  struct rlimit limit;
  int file = getrlimit(RLIMIT_FSIZE, &limit) || limit.rlim_cur < size ? -1 : create_memory_file();
  if (file < 0 || ftruncate(file, (off_t)size) == 0) return file;
  close(file);
  return -1;
}

static void adopt_file(LinuxRegion *region, int file) {
  struct stat status = {0};
  if (file >= 0) fstat(file, &status);
  region->file = file;
  region->device = status.st_dev;
  region->inode = status.st_ino;
  region->is_shared = false;
}

/* A daemon may have closed every descriptor, and opened others. */
static bool has_file(const LinuxRegion *region) {
  struct stat status;
  return region->file >= 0 && fstat(region->file, &status) == 0 && status.st_ino == region->inode &&
         status.st_dev == region->device;
}

static bool write_file(const LinuxRegion *region, Span code, const uint8_t *bytes) {
  for (size_t done = 0; done < code.size;) {
    ssize_t count = pwrite(region->file, bytes + done, code.size - done, code.bytes + done - region->whole.bytes);
    if (count <= 0 && errno != EINTR) return false;
    if (count > 0) done += (size_t)count;
  }
  return true;
}

static bool map_file(const LinuxRegion *region, Span pages) {
  off_t offset = pages.bytes - region->whole.bytes;
  return mmap(pages.bytes, pages.size, EXECUTABLE, MAP_PRIVATE | MAP_FIXED, region->file, offset) != MAP_FAILED;
}

/* Moves the code to a file that is this process's alone, or else leaves the region with none. The descriptor keeps its
 * number, since that is in the name by which debuggers know the region. */
static void renew_file(LinuxRegion *region) {
  Span code = region->region.code;
  int old = has_file(region) ? region->file : -1, file = create_code_file(page_size() + code.size);
  if (old >= 0 && file >= 0 && dup3(file, old, O_CLOEXEC) >= 0) {
    close(file);
    file = old;
  } else if (old >= 0) {
    close(old);
  }
  adopt_file(region, file);
  Span used = {code.bytes, region->region.indexed << region->region.granule_bits};
  if (file < 0 || (write_file(region, used, code.bytes) && map_file(region, code))) return;
  close(file);
  adopt_file(region, -1);
}

static bool can_write_file(LinuxRegion *region) {
  if (region->file >= 0 && (region->is_shared || !has_file(region))) renew_file(region);
  return region->file >= 0;
}

/* ---- Mapping ---- */

static uint8_t *map_unannounced(LinuxRegion *region) {
  uint8_t *start = mmap(NULL, region->whole.size, WRITABLE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) return NULL;
  region->whole.bytes = start;
  Span code = {start + page_size(), region->region.code.size};
  if (region->file >= 0 ? map_file(region, code) : mprotect(code.bytes, code.size, EXECUTABLE) == 0) return start;
  munmap(start, region->whole.size);
  return NULL;
}

Region *host_map_region(size_t code_size, size_t data_size, unsigned granule_bits) {
  LinuxRegion *own = calloc(1, sizeof *own);
  if (!own) return NULL;
  Region *region = &own->region;
  size_t page = page_size();
  region->granule_bits = granule_bits;
  region->code.size = (size_t)align_up(code_size, page);
  region->data.size = (size_t)align_up(data_size, page);
  region->index.size = (size_t)align_up(index_size_for(region->code.size >> granule_bits), page);
  own->whole.size = page + region->code.size + region->index.size + region->data.size;
  adopt_file(own, create_code_file(page + region->code.size));

  uint8_t *start = own->file >= 0 && index_needs_library() ? load_stand_in(own, page) : NULL;
  if (!start) start = map_unannounced(own);
  if (!start) {
    int problem = errno;
    if (own->file >= 0) close(own->file);
    free(own);
    errno = problem;
    return NULL;
  }
  own->whole.bytes = start;
  region->code.bytes = start + page;
  region->index.bytes = region->code.bytes + region->code.size;
  region->data.bytes = region->index.bytes + region->index.size;
  index_open(region);
  announce_index(own);
  return region;
}

void host_unmap_region(Region *region) {
  LinuxRegion *own = linux_region(region);
  withdraw_index(own);
  if (own->library)
    dlclose(own->library);
  else
    munmap(own->whole.bytes, own->whole.size);
  if (has_file(own)) close(own->file);
  free(own);
}

void host_share_region(Region *region) { linux_region(region)->is_shared = true; }

/* ---- Writing ---- */

static void synchronize_caches(Span code) {
  __builtin___clear_cache((char *)code.bytes, (char *)code.bytes + code.size);
}

/* A thread that comes to the pages meanwhile waits in the kernel, and so sees all of the change or none. */
static int swap_pages(Span code, const void *bytes) {
  Span pages = pages_of(code);
  uint8_t *copy = mmap(NULL, pages.size, WRITABLE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (copy == MAP_FAILED) return errno;
  memcpy(copy, pages.bytes, pages.size);
  memcpy(copy + (code.bytes - pages.bytes), bytes, code.size);
  synchronize_caches((Span){copy, pages.size});
  if (mprotect(copy, pages.size, EXECUTABLE) == 0 &&
      mremap(copy, pages.size, pages.size, MREMAP_MAYMOVE | MREMAP_FIXED, pages.bytes) != MAP_FAILED)
    return 0;
  int problem = errno;
  munmap(copy, pages.size);
  return problem;
}

int host_write_code(Region *region, Span code, const void *bytes) {
  LinuxRegion *own = linux_region(region);
  if (!code.size) return 0;
  if (!can_write_file(own)) return swap_pages(code, bytes);
  if (!write_file(own, code, bytes)) return errno;
  if (memcmp(code.bytes, bytes, code.size) != 0) return swap_pages(code, bytes);
  synchronize_caches(code);
  return 0;
}

/* The file changes while no thread can see it. Its pages then come back, or each patch would cost a mapping. */
int host_patch_code(Region *region, Span code, const void *bytes) {
  LinuxRegion *own = linux_region(region);
  if (!code.size) return 0;
  bool has_own_file = can_write_file(own);
  int problem = swap_pages(code, bytes);
  if (problem || !has_own_file) return problem;
  if (!write_file(own, code, bytes) || !map_file(own, pages_of(code))) return errno;
  synchronize_caches(code);
  return 0;
}

void host_retire_code(Region *region, Span code) {
  if (has_file(linux_region(region))) map_file(linux_region(region), pages_of(code));
}
