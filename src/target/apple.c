#include "target/apple.h"

static const char *library_name(const char *usual_name, uint32_t *convention) {
  (void)convention;
  return !strcmp(usual_name, "exp10") ? "__exp10" : !strcmp(usual_name, "exp10f") ? "__exp10f" : usual_name;
}

void apple_configure_abi(DagTarget *target) {
  target->extends_results = true;
  target->library_name = library_name;
}
