/* Code is mapped with MAP_JIT, which the hardened runtime allows under the entitlement com.apple.security.cs.allow-jit.
 * On AArch64 such pages are then writable or executable for each thread by itself. On x86-64 they are writable only
 * while they are being written. */
#include "host/macos/region.h"
#include "host/posix/frame_index.h"

#include <errno.h>
#include <libkern/OSCacheControl.h>
#include <mach/mach.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { EXECUTABLE = PROT_READ | PROT_EXEC, WRITABLE = PROT_READ | PROT_WRITE, ANONYMOUS = MAP_PRIVATE | MAP_ANON };

static size_t page_size(void) { return (size_t)getpagesize(); }

#ifdef __aarch64__
static bool set_writable(Span code, bool is_writable) {
  (void)code;
  pthread_jit_write_protect_np(!is_writable);
  return true;
}
#else
static bool set_writable(Span code, bool is_writable) {
  size_t before = (uintptr_t)code.bytes & (page_size() - 1);
  return mprotect(code.bytes - before, before + code.size, EXECUTABLE | (is_writable ? PROT_WRITE : 0)) == 0;
}
#endif

/* ---- Mapping ---- */

/* MAP_JIT does not go with MAP_FIXED, so the code's place is left free and asked for. Another thread may take it. */
static uint8_t *map_together(size_t code_size, size_t other_size) {
  enum { ATTEMPTS = 16 };
  for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
    uint8_t *start = mmap(NULL, code_size + other_size, WRITABLE, ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) return NULL;
    munmap(start, code_size);
    uint8_t *code = mmap(start, code_size, EXECUTABLE | PROT_WRITE, ANONYMOUS | MAP_JIT, -1, 0);
    if (code == start && set_writable((Span){code, code_size}, false)) return start;
    int problem = errno;
    munmap(start + code_size, other_size);
    if (code != MAP_FAILED) munmap(code, code_size);
    errno = problem;
    if (code == MAP_FAILED || code == start) return NULL;
  }
  errno = ENOMEM;
  return NULL;
}

Region *host_map_region(size_t code_size, size_t data_size, unsigned granule_bits) {
  code_size = (size_t)align_up(code_size, page_size());
  data_size = (size_t)align_up(data_size, page_size());
  size_t index_size = (size_t)align_up(index_size_for(code_size >> granule_bits), page_size());
  MacRegion *own = calloc(1, sizeof *own);
  uint8_t *start = own ? map_together(code_size, index_size + data_size) : NULL;
  if (!start) {
    free(own);
    return NULL;
  }
  own->region = (Region){.code = {start, code_size},
                         .index = {start + code_size, index_size},
                         .data = {start + code_size + index_size, data_size},
                         .granule_bits = granule_bits};
  index_open(&own->region);
  announce_region(own);
  return &own->region;
}

void host_unmap_region(Region *region) {
  withdraw_region((MacRegion *)region);
  munmap(region->code.bytes, region->code.size + region->index.size + region->data.size);
  free(region);
}

/* A child gets its own copy of private pages. */
void host_share_region(Region *region) { (void)region; }

/* ---- Writing ---- */

int host_write_code(Region *region, Span code, const void *bytes) {
  (void)region;
  if (!code.size) return 0;
  if (!set_writable(code, true)) return errno;
  memcpy(code.bytes, bytes, code.size);
  if (!set_writable(code, false)) return errno;
  sys_icache_invalidate(code.bytes, code.size);
  return 0;
}

typedef struct Threads {
  thread_act_array_t ports;
  mach_msg_type_number_t count;
} Threads;

static void release_threads(Threads threads) {
  for (size_t i = 0; i < threads.count; i++) mach_port_deallocate(mach_task_self(), threads.ports[i]);
  vm_deallocate(mach_task_self(), (vm_address_t)threads.ports, threads.count * sizeof *threads.ports);
}

/* The kernel lists them in the order that they were made. */
static bool has_newer(Threads threads, Threads earlier) {
  for (size_t i = 0; i < earlier.count; i++)
    if (earlier.ports[i] == threads.ports[threads.count - 1]) return false;
  return true;
}

/* Stops every other thread, and goes round again for any that one of those had just made. Meanwhile this takes no lock,
 * since a stopped thread may hold it. */
static int patch_while_stopped(Region *region, Span code, const void *bytes, thread_t self, Threads stopped) {
  Threads threads;
  if (task_threads(mach_task_self(), &threads.ports, &threads.count) != KERN_SUCCESS) return ENOMEM;
  int problem;
  if (has_newer(threads, stopped)) {
    for (size_t i = 0; i < threads.count; i++)
      if (threads.ports[i] != self) thread_suspend(threads.ports[i]);
    problem = patch_while_stopped(region, code, bytes, self, threads);
    for (size_t i = 0; i < threads.count; i++)
      if (threads.ports[i] != self) thread_resume(threads.ports[i]);
  } else {
    problem = host_write_code(region, code, bytes);
  }
  release_threads(threads);
  return problem;
}

int host_patch_code(Region *region, Span code, const void *bytes) {
  return patch_while_stopped(region, code, bytes, pthread_mach_thread_np(pthread_self()), (Threads){0});
}

void host_retire_code(Region *region, Span code) { (void)region, (void)code; }
