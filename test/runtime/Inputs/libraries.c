#include "heap.h"

#include <dlfcn.h>

int main(int count, char **paths) {
  for (int i = 1; i < count; i++) {
    void *library = dlopen(paths[i], RTLD_NOW);
    expect(library != NULL, true);
    expect(belay_find_maps(BELAY_MAP_COMPACT | BELAY_MAP_LLVM), BELAY_MAP_OK);
    expect(belay_find_maps(BELAY_MAP_COMPACT), BELAY_MAP_OK);
    int32_t (*in_library)(int32_t) = (int32_t(*)(int32_t))dlsym(library, "in_library");
    expect(in_library(10), 55);
    expect(dlclose(library), 0);
    expect(belay_find_maps(BELAY_MAP_COMPACT), BELAY_MAP_OK);
  }
  return 0;
}
