#include "target/architecture.h"

#include "support/words.h"

const Architecture *architecture_named(String word) {
  static const Architecture *const architectures[] = {&x64_architecture, &a64_architecture, &arm_architecture};
  for (size_t i = 0; i < COUNT_OF(architectures); i++)
    if (string_equal(word, string_of(architectures[i]->name)) || words_contain(architectures[i]->triple_words, word))
      return architectures[i];
  return NULL;
}
