/* Reports whether the loader had to write to a read-only segment. */
#include "../../gc/Inputs/moving-gc.c"

int has_text_relocations(void) {
  for (const ElfW(Dyn) *d = _DYNAMIC; d->d_tag != DT_NULL; d++)
    if (d->d_tag == DT_TEXTREL || (d->d_tag == DT_FLAGS && (d->d_un.d_val & DF_TEXTREL))) return 1;
  return 0;
}
