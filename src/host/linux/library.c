#include "host/library.h"
#include "support/base.h"

#include <dlfcn.h>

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
