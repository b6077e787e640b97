#include "host/library.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>

void *host_find_symbol(const char *name) { return dlsym(RTLD_DEFAULT, name); }

/* The library stays, since code may now be bound to it. */
static void *find_in_library(const char *file, int scope, const char *name) {
  void *library = dlopen(file, RTLD_LAZY | RTLD_NODELETE | scope);
  if (!library) return NULL;
  void *address = dlsym(library, name);
  dlclose(library);
  return address;
}

void *host_find_support_symbol(const char *name) {
  static const char *const files[] = {"libgcc_s.so.1", "libm.so.6", "libatomic.so.1"};
  void *address = NULL;
  for (size_t i = 0; !address && i < COUNT_OF(files); i++) address = find_in_library(files[i], RTLD_LOCAL, name);
  return address;
}

void *host_find_cxx_symbol(const char *name) { return find_in_library("libstdc++.so.6", RTLD_GLOBAL, name); }

bool host_load_library(const char *path) { return dlopen(path, RTLD_LAZY | RTLD_GLOBAL) != NULL; }

HandleTaker host_find_handle_taker(const char *name) {
#ifdef __GLIBC__
  static const struct {
    const char *name, *function;
    unsigned argument;
  } takers[] = {{"atexit", "__cxa_atexit", 2},
                {"at_quick_exit", "__cxa_at_quick_exit", 1},
                {"pthread_atfork", "__register_atfork", 3}};
  for (size_t i = 0; i < COUNT_OF(takers); i++)
    if (strcmp(name, takers[i].name) == 0)
      return (HandleTaker){host_find_symbol(takers[i].function), takers[i].argument};
#endif
  (void)name;
  return (HandleTaker){0};
}

void finalize_handle(void *handle) __asm__("__cxa_finalize");
void host_finalize_handle(void *handle) { finalize_handle(handle); }

/* ---- Thread-local variables. The first two words are the argument of the third, __tls_get_addr. ---- */

enum { MODULE, OFFSET, GETTER };

static int search_thread_block(struct dl_phdr_info *image, size_t size, void *context) {
  (void)size;
  uintptr_t *words = context, offset = words[OFFSET] - (uintptr_t)image->dlpi_tls_data;
  for (size_t i = 0; image->dlpi_tls_data && i < image->dlpi_phnum; i++) {
    if (image->dlpi_phdr[i].p_type != PT_TLS || offset >= image->dlpi_phdr[i].p_memsz) continue;
    words[MODULE] = image->dlpi_tls_modid;
    words[OFFSET] = offset;
    return true;
  }
  return false;
}

bool host_identify_thread_local(const void *address, ProcessThreadLocal *variable) {
  *variable =
      (ProcessThreadLocal){{[OFFSET] = (uintptr_t)address, [GETTER] = (uintptr_t)host_find_symbol("__tls_get_addr")}};
  return variable->opaque[GETTER] && dl_iterate_phdr(search_thread_block, variable->opaque);
}

void *host_thread_local_address(const ProcessThreadLocal *variable) {
  return ((void *(*)(const uintptr_t *))variable->opaque[GETTER])(variable->opaque);
}

uintptr_t host_resolve_ifunc(uintptr_t resolver) {
  return ((uintptr_t(*)(unsigned long))resolver)(getauxval(AT_HWCAP));
}
