/* Turns a section's relocations into Mach-O's. Their addends go into the section's bytes, or into relocations of their
 * own; and a distance in data is two relocations, which subtract one symbol and add another. */
#include "object/macho/parts.h"

typedef struct Relocator {
  MachoWriter *writer;
  SectionId section;
  MachoPart *part;
  const Relocation *relocation;
} Relocator;

static _Noreturn void reject(const Relocator *self, const char *reason) {
  const Symbol *symbol = object_symbol_at(self->writer->object, self->relocation->symbol);
  const MachoSection *header = &self->part->header;
  trap_reject(self->writer->arena->trap, symbol->global ? symbol->global->position : NO_POSITION,
              "Mach-O cannot express a reference to '%.*s' from %.*s: %s", STRING_ARGS(symbol->name), MACHO_NAME_BYTES,
              header->sectname, reason);
}

static void store(const Relocator *self, int64_t value, uint32_t size) {
  if (!fits_signed(value, 8 * size)) reject(self, "its offset is too large");
  memcpy(self->part->bytes + self->relocation->offset, &value, size);
}

static void add(const Relocator *self, MachoRelocation entry, uint32_t size) {
  entry.r_address = (uint32_t)self->relocation->offset;
  entry.r_length = lowest_bit(size) & 3;
  VEC_PUSH(self->writer->arena, &self->part->relocations, entry);
}

static void add_by_symbol(const Relocator *self, unsigned type, bool is_relative, uint32_t entry, uint32_t size) {
  add(self, (MachoRelocation){.r_symbolnum = entry, .r_pcrel = is_relative, .r_extern = true, .r_type = type}, size);
}

static int64_t sum(int64_t a, int64_t b) { return (int64_t)((uint64_t)a + (uint64_t)b); }

/* Of the symbol plus the addend, among the addresses that the object gives its sections. */
static int64_t address_of(const Relocator *self) {
  const Symbol *symbol = object_symbol_at(self->writer->object, self->relocation->symbol);
  return sum((int64_t)(self->writer->parts[symbol->section].header.addr + symbol->value), self->relocation->addend);
}

/* Of the symbol plus the addend. */
static MachoAnchor anchor_of_target(const Relocator *self) {
  MachoAnchor anchor = macho_anchor_of(self->writer, self->relocation->symbol);
  return (MachoAnchor){anchor.entry, sum(anchor.distance, self->relocation->addend)};
}

static MachoAnchor anchor_of_field(const Relocator *self) {
  return macho_anchor_at(self->writer, self->section, self->relocation->offset);
}

static void add_difference(const Relocator *self, MachoAnchor plus, MachoAnchor minus, uint32_t size) {
  store(self, sum(plus.distance, -minus.distance), size);
  if (plus.entry == minus.entry) return;
  add_by_symbol(self, self->writer->machine->subtractor, false, minus.entry, size);
  add_by_symbol(self, MACHO_RELOC_UNSIGNED, false, plus.entry, size);
}

/* Tables that the linker does not copy are read as they are in the object, where no other definition has won. */
static void add_address(const Relocator *self, uint32_t size) {
  const Symbol *symbol = object_symbol_at(self->writer->object, self->relocation->symbol);
  const MachoPart *target = object_is_in_section(symbol) ? &self->writer->parts[symbol->section] : NULL;
  bool is_read_here = target && macho_is_debug(&self->part->header);
  if (is_read_here && macho_is_debug(&target->header)) {
    store(self, sum((int64_t)symbol->value, self->relocation->addend), size);
  } else if (size != 8) {
    reject(self, "an address has 64 bits there");
  } else if (is_read_here) {
    store(self, address_of(self), size);
    add(self, (MachoRelocation){.r_symbolnum = target->number}, size);
  } else {
    MachoAnchor anchor = anchor_of_target(self);
    store(self, anchor.distance, size);
    add_by_symbol(self, MACHO_RELOC_UNSIGNED, false, anchor.entry, size);
  }
}

static void add_fixup(const Relocator *self, MachoFixup fixup, uint32_t entry) {
  unsigned addend_type = self->writer->machine->addend;
  if (!addend_type) {
    store(self, fixup.addend, 4);
  } else if (fixup.addend) {
    if (!fits_signed(fixup.addend, 24)) reject(self, "its offset is 8 MiB or more");
    add(self, (MachoRelocation){.r_symbolnum = (uint32_t)fixup.addend & 0xffffff, .r_type = addend_type}, 4);
  }
  add_by_symbol(self, fixup.type, fixup.is_relative, entry, 4);
}

/* Mach-O has no relocations for short distances, but none is needed from one of a function's statements to another. */
static bool resolve_nearby(const Relocator *self, MachoAnchor anchor) {
  const ObjectTarget *target = self->writer->object->target;
  const Relocation *relocation = self->relocation;
  MachoAnchor field = anchor_of_field(self);
  return target->relocation_traits(relocation->type) & RELOCATION_IS_SHORT && field.entry == anchor.entry &&
         target->relocate(relocation->type, self->part->bytes + relocation->offset, (uint64_t)field.distance,
                          (uint64_t)anchor.distance);
}

static void add_instruction(const Relocator *self) {
  MachoAnchor anchor = anchor_of_target(self);
  Relocation anchored = *self->relocation;
  anchored.addend = anchor.distance;
  MachoFixup fixup;
  if (self->writer->machine->translate(&anchored, self->part->bytes, &fixup))
    add_fixup(self, fixup, anchor.entry);
  else if (!resolve_nearby(self, anchor))
    reject(self, "it has no such relocation");
}

/* Linkers want each entry to name the very symbol of its function. */
static void relocate_frames(const Relocator *self, uint64_t *entry) {
  const MachoWriter *writer = self->writer;
  const Relocation *relocation = self->relocation;
  const Symbol *symbol = object_symbol_at(writer->object, relocation->symbol);
  uint32_t size = relocation->type == writer->object->target->relative64 ? 8 : 4;
  String frames = {(const char *)self->part->bytes, (size_t)self->part->header.size};
  if (macho_find_frame_entry(frames, relocation->offset, entry))
    add_fixup(self, writer->machine->got_pointer, macho_anchor_of(writer, relocation->symbol).entry);
  else if (!object_is_in_section(symbol))
    reject(self, "it must be in the same object");
  else if (size == 8 && !writer->machine->relocates_frames)
    store(self, address_of(self) - (int64_t)(self->part->header.addr + relocation->offset), size);
  else
    add_difference(self, macho_anchor_at(writer, symbol->section, symbol->value + (uint64_t)relocation->addend),
                   anchor_of_field(self), size);
}

void macho_relocate_section(MachoWriter *writer, SectionId id) {
  const Section *section = object_section_at(writer->object, id);
  const ObjectTarget *target = writer->object->target;
  if (!section->relocations.count) return;
  Relocator self = {writer, id, .part = &writer->parts[id]};
  self.part->bytes = arena_allocate_zeroed(writer->arena, section->size);
  object_copy_section(writer->object, section, self.part->bytes);
  VEC_RESERVE(writer->arena, &self.part->relocations, section->relocations.count);
  uint64_t frame_entry = 0;
  VEC_FOR_EACH (relocation, &section->relocations) {
    unsigned type = relocation->type;
    uint32_t size = type == target->absolute64 || type == target->relative64 ? 8 : 4;
    self.relocation = relocation;
    if (!type || size > section->size - relocation->offset) reject(&self, "it has no such relocation");
    bool is_instruction = section->key.flags & SECTION_EXECUTABLE && !writer->machine->addend;
    if (section->key.type == SECTION_CALL_FRAMES)
      relocate_frames(&self, &frame_entry);
    else if (relocation->minus)
      add_difference(&self, anchor_of_target(&self), macho_anchor_of(writer, relocation->minus), size);
    else if (type == target->absolute64 || type == target->absolute32)
      add_address(&self, size);
    else if (type == target->relative64 || (type == target->relative32 && !is_instruction))
      add_difference(&self, anchor_of_target(&self), anchor_of_field(&self), size);
    else
      add_instruction(&self);
  }
}
