/* Code that the object has and the module does not. */
#include "object/assembly.h"
#include "object/builder.h"

static String list_thunk(Object *object, const Thunk *thunk, const SymbolId *symbols) {
  Buffer listing = {.arena = object->arena};
  AssemblyWriter writer = {object, object->arena, .out = &listing};
  for (const char *next = thunk->text; *next; next++) {
    if (*next == '$')
      assembly_print_symbol(&writer, symbols[*++next - '0']);
    else
      buffer_put8(&listing, (uint8_t)*next);
  }
  return buffer_string(&listing);
}

uint64_t thunk_append(Object *object, SectionId section, const Thunk *thunk, const SymbolId *symbols) {
  size_t size = thunk->code.length;
  uint64_t offset = object_append(object, section, arena_copy(object->arena, thunk->code.bytes, size), size,
                                  object->target->nop_size);
  for (const struct ThunkField *field = thunk->fields; field->type; field++)
    object_relocate(object, section, offset + field->offset, field->type, symbols[field->symbol], field->addend);
  if (object->options->output != OUTPUT_ASSEMBLY) return offset;
  PlacedFunction *placed = ARENA_NEW(object->arena, PlacedFunction);
  *placed = (PlacedFunction){
      .section = section, .offset = offset, .size = size, .listing = list_thunk(object, thunk, symbols)};
  VEC_LAST(&object_section_at(object, section)->pieces).function = placed;
  return offset;
}
