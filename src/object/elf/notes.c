/* The sections that tell the linker and the loader about the object as a whole. */
#include "object/builder.h"

enum { SHT_DEPENDENT_LIBRARIES = 0x6fff4c04 };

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
  key.flags = SHF_MERGE | SHF_STRINGS;
  key.entry_size = 1;
  add_buffer(object, key, contents, 1);
}

/* The linker keeps a protection only if every object claims it. */
static void add_protections(Object *object) {
  if (!object->options->protections || !object->target->protection_property) return;
  const uint32_t header[] = {sizeof "GNU", 16, NT_GNU_PROPERTY_TYPE_0};
  const uint32_t property[] = {object->target->protection_property, 4, object->options->protections, 0};
  Buffer note = {.arena = object->arena};
  buffer_put(&note, header, sizeof header);
  buffer_put(&note, "GNU", sizeof "GNU");
  buffer_put(&note, property, sizeof property);
  add_buffer(object, (SectionKey){STRING(".note.gnu.property"), SHF_ALLOC, .type = SHT_NOTE}, note, 8);
}

/* A trampoline is code on the stack. */
static bool runs_stack(const IrModule *module) { return ir_mentions(module, STRING("llvm.init.trampoline")); }

void notes_add(Object *object, uint64_t features) {
  const IrModule *module = object->module;
  object_section(object, (SectionKey){STRING(".note.GNU-stack"), .flags = runs_stack(module) ? SHF_EXECINSTR : 0});
  add_protections(object);
  if (object->options->output != OUTPUT_ASSEMBLY) /* Text has .ident. */
    add_strings(object, (SectionKey){.name = STRING(".comment")}, &module->producers);
  add_strings(object, (SectionKey){STRING(".deplibs"), .type = SHT_DEPENDENT_LIBRARIES}, &module->libraries);
  if (!object->target->write_attributes) return;
  Buffer attributes = {.arena = object->arena};
  object->target->write_attributes(&attributes, features);
  add_buffer(object, (SectionKey){STRING(".ARM.attributes"), .type = SHT_ARM_ATTRIBUTES}, attributes, 1);
}
