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

static void add_difference(const Relocator *self, MachoAnchor minus, uint32_t size) {
  MachoAnchor plus = macho_anchor_of(self->writer, self->relocation->symbol);
  store(self, sum(plus.distance - minus.distance, self->relocation->addend), size);
  if (plus.entry == minus.entry) return;
  add_by_symbol(self, self->writer->machine->subtractor, false, minus.entry, size);
  add_by_symbol(self, MACHO_RELOC_UNSIGNED, false, plus.entry, size);
}

static void add_distance(const Relocator *self, uint32_t size) {
  add_difference(self, macho_anchor_at(self->writer, self->section, self->relocation->offset), size);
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
    MachoAnchor anchor = macho_anchor_of(self->writer, self->relocation->symbol);
    store(self, sum(anchor.distance, self->relocation->addend), size);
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

static void add_instruction(const Relocator *self) {
  MachoAnchor anchor = macho_anchor_of(self->writer, self->relocation->symbol);
  Relocation anchored = *self->relocation;
  anchored.addend = sum(anchored.addend, anchor.distance);
  MachoFixup fixup;
  if (!self->writer->machine->translate(&anchored, self->part->bytes, &fixup))
    reject(self, "it has no such relocation");
  add_fixup(self, fixup, anchor.entry);
}

/* Whether the relocation is in one of .eh_frame's common entries. `*entry` is at or before the one that it is in. */
static bool names_personality(const Relocator *self, uint64_t *entry) {
  if (*entry > self->relocation->offset) *entry = 0;
  for (uint32_t words[2]; *entry + sizeof words <= self->part->header.size; *entry += sizeof *words + words[0]) {
    memcpy(words, self->part->bytes + *entry, sizeof words);
    if (self->relocation->offset - *entry < sizeof *words + words[0]) return !words[1];
  }
  return false;
}

static void relocate_frames(const Relocator *self, uint64_t *entry) {
  const MachoMachine *machine = self->writer->machine;
  bool is_wide = self->relocation->type == self->writer->object->target->relative64;
  bool is_placed = object_is_in_section(object_symbol_at(self->writer->object, self->relocation->symbol));
  if (names_personality(self, entry))
    add_fixup(self, machine->got_pointer, macho_anchor_of(self->writer, self->relocation->symbol).entry);
  else if (is_wide && is_placed && !machine->relocates_frames)
    store(self, address_of(self) - (int64_t)(self->part->header.addr + self->relocation->offset), 8);
  else
    add_distance(self, is_wide ? 8 : 4);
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
      add_difference(&self, macho_anchor_of(writer, relocation->minus), size);
    else if (type == target->absolute64 || type == target->absolute32)
      add_address(&self, size);
    else if (type == target->relative64 || (type == target->relative32 && !is_instruction))
      add_distance(&self, size);
    else
      add_instruction(&self);
  }
}
