#include "object/coff/coff.h"

#include "object/coff/parts.h"
#include "object/elf/parts.h"

static void adapt(ObjectTarget *target) { target->call_relative32 = 0; }

// clang-format off
#define COMMON \
  .name = "COFF", .mangling = {"", ".L", ".L"}, .has_selections = true, .packed_code_flags = "\"xr0\"", .read = coff_read
#define COFF \
  COMMON, .triple_word = "coff", .has_codeview = true, .image_base = "__ImageBase", .adapt = adapt, \
  .choose_section = coff_choose_section, .finish = coff_finish, .write = coff_write, .syntax = &coff_syntax
// clang-format on

const ObjectFormat coff_format = {COFF};
const ObjectFormat gnu_coff_format = {COFF, .runs_lists_backwards = true};

static SectionKey choose_memory_section(Object *object, const SectionRequest *request) {
  if (request->role != ROLE_CALL_FRAMES && request->role != ROLE_UNWIND_ENTRIES)
    return elf_choose_section(object, request);
  return coff_choose_section(object, &(SectionRequest){.role = request->role});
}

const ObjectFormat coff_memory_format = {COMMON, .choose_section = choose_memory_section, .finish = elf_add_notes,
                                         .write = elf_write};

bool coff_is_gnu(const Object *object) { return object->target->format == &gnu_coff_format; }
