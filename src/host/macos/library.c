#include "host/library.h"

#include <dlfcn.h>
#include <mach-o/dyld.h>

void *host_find_symbol(const char *name) { return dlsym(RTLD_DEFAULT, name); }

/* Every process has libSystem, which has them all. */
void *host_find_support_symbol(const char *name) { return host_find_symbol(name); }

void *host_find_cxx_symbol(const char *name) {
  void *library = dlopen("/usr/lib/libc++.1.dylib", RTLD_LAZY | RTLD_NODELETE | RTLD_GLOBAL);
  if (!library) return NULL;
  void *address = dlsym(library, name);
  dlclose(library);
  return address;
}

bool host_load_library(const char *path) { return dlopen(path, RTLD_LAZY | RTLD_GLOBAL) != NULL; }

/* The library's own atexit would know of no image to run the function with. */
HandleTaker host_find_handle_taker(const char *name) {
  return strcmp(name, "atexit") == 0 ? (HandleTaker){host_find_symbol("__cxa_atexit"), 2} : (HandleTaker){0};
}

void finalize_handle(void *handle) __asm__("___cxa_finalize");
void host_finalize_handle(void *handle) { finalize_handle(handle); }

/* ---- Thread-local variables. Each has a descriptor, which is what dlsym gives. ---- */

typedef struct Descriptor {
  void *(*find)(const struct Descriptor *descriptor);
  uintptr_t key, offset;
} Descriptor;

/* From <mach-o/getsect.h>, which not every cross compiler has. */
uint8_t *getsectiondata(const struct mach_header_64 *image, const char *segment, const char *section,
                        unsigned long *size);

static const Descriptor *search_descriptors(const void *address, bool is_of_variable) {
  const struct mach_header *image;
  for (uint32_t i = 0; (image = _dyld_get_image_header(i)); i++) {
    unsigned long size = 0;
    const Descriptor *descriptor =
        (const Descriptor *)getsectiondata((const struct mach_header_64 *)image, SEG_DATA, "__thread_vars", &size);
    for (size_t left = descriptor ? size / sizeof *descriptor : 0; left--; descriptor++)
      if (address == (is_of_variable ? descriptor->find(descriptor) : descriptor)) return descriptor;
  }
  return NULL;
}

/* Asking where a variable is makes this thread's copy of its image's, so that comes second. */
bool host_identify_thread_local(const void *address, ProcessThreadLocal *variable) {
  const Descriptor *descriptor = search_descriptors(address, false);
  *variable = (ProcessThreadLocal){{(uintptr_t)(descriptor ? descriptor : search_descriptors(address, true))}};
  return variable->opaque[0];
}

void *host_thread_local_address(const ProcessThreadLocal *variable) {
  const Descriptor *descriptor = (const Descriptor *)variable->opaque[0];
  return descriptor->find(descriptor);
}

uintptr_t host_resolve_ifunc(uintptr_t resolver) { return ((uintptr_t(*)(void))resolver)(); }
