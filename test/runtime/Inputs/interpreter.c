/* Loads ./extension.so, and passes its arguments to the function `run` there. */
#include <dlfcn.h>
#include <stdio.h>

/* Debian's libgcc_eh.a is built for glibc, and names this. It finds nothing. */
int find_object(void) __asm__("_dl_find_object");
int find_object(void) { return -1; }

int main(int count, char **arguments) {
  void *extension = dlopen("./extension.so", RTLD_NOW);
  if (!extension) return puts(dlerror()), 1;
  return ((int (*)(int, char **))dlsym(extension, "run"))(count, arguments);
}
