/* The sections that tell the linker and the loader about the object as a whole. */
#include "object/elf/parts.h"

static void add_buffer(Object *object, SectionKey key, Buffer contents, uint32_t alignment) {
  object_append(object, object_section(object, key), contents.bytes, contents.size, alignment);
}

static void add_strings(Object *object, SectionKey key, const IrStringList *strings) {
  if (!strings->count) return;
  Buffer contents = {.arena = object->arena};
  VEC_FOR_EACH (string, strings) {
    buffer_put_string(&contents, *string);
    buffer_put8(&contents, 0);
  }
  key.flags = SECTION_MERGEABLE | SECTION_STRINGS;
  key.entry_size = 1;
  add_buffer(object, key, contents, 1);
}

/* The linker keeps a protection only if every object claims it. */
static void add_protections(Object *object) {
  uint32_t number = elf_machine_of(object)->protection_property;
  if (!object->options->protections || !number) return;
  const uint32_t header[] = {sizeof "GNU", 16, NT_GNU_PROPERTY_TYPE_0};
  const uint32_t property[] = {number, 4, object->options->protections, 0};
  Buffer note = {.arena = object->arena};
  buffer_put(&note, header, sizeof header);
  buffer_put(&note, "GNU", sizeof "GNU");
  buffer_put(&note, property, sizeof property);
  add_buffer(object, (SectionKey){STRING(".note.gnu.property"), SECTION_LOADED, .type = SECTION_NOTES}, note, 8);
}

/* A trampoline is code on the stack. */
static bool runs_stack(const IrModule *module) { return ir_mentions(module, STRING("llvm.init.trampoline")); }

void elf_add_notes(Object *object, uint64_t features) {
  const IrModule *module = object->module;
  object_section(object, (SectionKey){STRING(".note.GNU-stack"), .flags = runs_stack(module) ? SECTION_EXECUTABLE : 0});
  add_protections(object);
  bool is_text = object->options->output == OUTPUT_ASSEMBLY; /* That has .ident, and attributes in its preamble. */
  if (!is_text) add_strings(object, (SectionKey){.name = STRING(".comment")}, &module->producers);
  add_strings(object, (SectionKey){STRING(".deplibs"), .native_type = SHT_DEPENDENT_LIBRARIES}, &module->libraries);
  if (is_text || !object->target->write_attributes) return;
  Buffer attributes = {.arena = object->arena};
  object->target->write_attributes(&attributes, features);
  add_buffer(object, (SectionKey){STRING(".ARM.attributes"), .native_type = elf_machine_of(object)->attributes_type},
             attributes, 1);
}
