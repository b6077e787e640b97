#include "object/coff/coff.h"

#include "object/coff/parts.h"

static void adapt(ObjectTarget *target) { target->call_relative32 = 0; }

// clang-format off
#define COFF \
  .name = "COFF", .triple_word = "coff", .mangling = {"", ".L", ".L"}, .has_selections = true, .has_codeview = true, \
  .image_base = "__ImageBase", .packed_code_flags = "\"xr0\"", .adapt = adapt, .choose_section = coff_choose_section, \
  .finish = coff_finish, .write = coff_write, .syntax = &coff_syntax, .read = coff_read
// clang-format on

const ObjectFormat coff_format = {COFF};
const ObjectFormat gnu_coff_format = {COFF, .runs_lists_backwards = true};

bool coff_is_gnu(const Object *object) { return object->target->format == &gnu_coff_format; }
