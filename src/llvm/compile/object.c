/* Reading object files. */
#include "section/file.h"
#include "llvm/compile/job.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct Binary {
  Trap trap;
  Arena arena;
  String bytes;
  const ObjectFile *file;
} Binary;

/* Of sections, of symbols, or of one section's relocations. */
typedef struct Iterator {
  Binary *binary;
  uint32_t index, section;
} Iterator;

static bool try_to_read(Binary *binary) {
  if (TRAP_CAUGHT(&binary->trap)) return false;
  if (!string_starts_with(binary->bytes, STRING("\177ELF")))
    trap_reject(&binary->trap, NO_POSITION, "The file was not recognized as a valid object file: belay reads only ELF");
  binary->file = platform_read_file(binary->bytes, &(const Architecture *){NULL}, &binary->arena);
  return true;
}

API void LLVMDisposeBinary(Binary *binary) {
  if (binary) arena_release(&binary->arena);
  free(binary);
}

API Binary *LLVMCreateBinary(MemoryBuffer *buffer, Context *context, char **message) {
  (void)context;
  Binary *binary = llvm_allocate(sizeof *binary);
  binary->arena.trap = &binary->trap;
  binary->bytes = buffer->bytes;
  if (try_to_read(binary)) return binary;
  llvm_fail(message, "%s", binary->trap.error.message);
  LLVMDisposeBinary(binary);
  return NULL;
}

API MemoryBuffer *LLVMBinaryCopyMemoryBuffer(Binary *binary) { return llvm_buffer(binary->bytes, ""); }

API unsigned LLVMBinaryGetType(Binary *binary) {
  enum { ELF32 = 6, ELF64 = 8 };
  return binary->file->pointer_size == 4 ? ELF32 : ELF64;
}

static Iterator *iterate(Binary *binary, uint32_t index, uint32_t section) {
  return memcpy(llvm_allocate(sizeof(Iterator)), &(Iterator){binary, index, section}, sizeof(Iterator));
}

static const FileSection *section_at(const Iterator *at) { return &at->binary->file->sections.items[at->index]; }
static const Symbol *symbol_at(const Iterator *at) { return &at->binary->file->symbols.items[at->index]; }
static const RelocationVec *relocations_of(const Iterator *at) {
  return &at->binary->file->sections.items[at->section].relocations;
}
static const Relocation *relocation_at(const Iterator *at) { return &relocations_of(at)->items[at->index]; }

/* The names in ELF's tables end with zeros. */
static const char *text_of_name(String name) { return name.length ? name.bytes : ""; }

// clang-format off
#define ITERATOR(Name) \
  API void LLVMDispose##Name##Iterator(Iterator *at) { free(at); } \
  API void LLVMMoveToNext##Name(Iterator *at) { at->index++; }
ITERATOR(Section) ITERATOR(Symbol) ITERATOR(Relocation)

API Iterator *LLVMObjectFileCopySectionIterator(Binary *binary) { return iterate(binary, 0, 0); }
// clang-format on
API Bool LLVMObjectFileIsSectionIteratorAtEnd(Binary *binary, Iterator *at) {
  return at->index >= binary->file->sections.count;
}
API const char *LLVMGetSectionName(Iterator *at) { return text_of_name(section_at(at)->key.name); }
API uint64_t LLVMGetSectionSize(Iterator *at) { return section_at(at)->size; }
API const char *LLVMGetSectionContents(Iterator *at) { return section_at(at)->bytes.bytes; }
API uint64_t LLVMGetSectionAddress(Iterator *at) { return section_at(at)->address; }
API Bool LLVMGetSectionContainsSymbol(Iterator *at, Iterator *symbol) {
  return at->index && symbol_at(symbol)->section == at->index;
}

API void LLVMMoveToContainingSection(Iterator *at, Iterator *symbol) {
  uint32_t count = at->binary->file->sections.count, section = symbol_at(symbol)->section;
  at->index = section ? MIN(section, count) : count;
}

API Iterator *LLVMObjectFileCopySymbolIterator(Binary *binary) { return iterate(binary, 1, 0); }
API Bool LLVMObjectFileIsSymbolIteratorAtEnd(Binary *binary, Iterator *at) {
  return at->index >= binary->file->symbols.count;
}
API uint64_t LLVMGetSymbolAddress(Iterator *at) { return symbol_at(at)->value; }
API uint64_t LLVMGetSymbolSize(Iterator *at) { return symbol_at(at)->size; }
API const char *LLVMGetSymbolName(Iterator *at) { return text_of_name(symbol_at(at)->name); }

/* In ELF, LLVM gives the relocations of the table, and not of the section that they apply to. */
API Iterator *LLVMGetRelocations(Iterator *at) {
  const ObjectFile *file = at->binary->file;
  String name = section_at(at)->key.name;
  size_t prefix = string_starts_with(name, STRING(".rela")) ? strlen(".rela") : strlen(".rel");
  uint32_t section =
      string_starts_with(name, STRING(".rel")) && section_at(at)->is_bookkeeping ? 1 : file->sections.count;
  while (section < file->sections.count &&
         !string_equal(file->sections.items[section].key.name, (String){name.bytes + prefix, name.length - prefix}))
    section++;
  return iterate(at->binary, 0, section < file->sections.count ? section : 0);
}

API Bool LLVMIsRelocationIteratorAtEnd(Iterator *section, Iterator *at) {
  return (void)section, at->index >= relocations_of(at)->count;
}
API uint64_t LLVMGetRelocationOffset(Iterator *at) { return relocation_at(at)->offset; }
API uint64_t LLVMGetRelocationType(Iterator *at) { return relocation_at(at)->type; }
API Iterator *LLVMGetRelocationSymbol(Iterator *at) { return iterate(at->binary, relocation_at(at)->symbol, 0); }

/* The caller frees these two. LLVM's second is empty too. */
API const char *LLVMGetRelocationValueString(Iterator *at) { return (void)at, llvm_message(STRING("")); }

API const char *LLVMGetRelocationTypeName(Iterator *at) {
  char number[16];
  snprintf(number, sizeof number, "%u", relocation_at(at)->type);
  return llvm_message(string_of(number));
}
