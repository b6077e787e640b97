#include "object/linker_options.h"

#include "ir/metadata.h"

LinkerOptions linker_options_read(const IrModule *module, Arena *arena) {
  LinkerOptions options = {0};
  Metadata list = metadata_load_named(module, "llvm.linker.options", arena);
  VEC_FOR_EACH (item, &list.items) {
    Metadata option = metadata_load_tuple(module, metadata_as_node(*item), arena);
    IrStringList words = {0};
    VEC_FOR_EACH (word, &option.items) {
      if (word->kind != VALUE_STRING || (word->string.length && memchr(word->string.bytes, 0, word->string.length)))
        trap_reject(arena->trap, NO_POSITION,
                    "each of llvm.linker.options must be a list of strings with no zero byte");
      VEC_PUSH(arena, &words, word->string);
    }
    if (words.count) VEC_PUSH(arena, &options, words);
  }
  return options;
}
