/* The symbols of this process, and of shared libraries. */
#ifndef BELAY_HOST_LIBRARY_H
#define BELAY_HOST_LIBRARY_H

/* What the executable or one of its libraries exports under that name, or NULL. */
void *host_find_symbol(const char *name);

/* The same, in the libraries that generated code calls without being asked to, which are loaded if need be. */
void *host_find_support_symbol(const char *name);

/* The same, in the C++ library, whose symbols then become the process's. */
void *host_find_cxx_symbol(const char *name);

#endif
