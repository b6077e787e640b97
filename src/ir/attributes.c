#include "ir/attributes.h"

const String *ir_string_attribute(const IrAttributes *attributes, const char *key) {
  if (!attributes) return NULL;
  String wanted = string_of(key);
  for (uint32_t i = attributes->string_count; i--;) /* The last of a key wins. */
    if (string_equal(attributes->strings[i].key, wanted)) return &attributes->strings[i].value;
  return NULL;
}
