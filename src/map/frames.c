/* The frame tables of the "ocaml" and "erlang" strategies, which docs/maps.md defines. Each gives a function's return
 * addresses, the size of its frame, and where its roots are from the stack pointer. The roots are the same at every
 * call, and every number has 16 bits. */
#include "map/formats.h"
#include "mir/target.h"

#include <ctype.h>

struct FrameTable {
  IndexVec returns;
  VEC(uint16_t) roots;
  uint16_t frame_size;
};

static uint16_t narrow(uint64_t number, const char *what, Trap *trap) {
  if (number > UINT16_MAX) trap_reject(trap, NO_POSITION, "%s must be at most %u in a frame table", what, UINT16_MAX);
  return (uint16_t)number;
}

const FrameTable *map_encode_frames(const MachineCode *code, Arena *keep) {
  const MirFunction *function = code->function;
  const Dag *dag = function->dag;
  if (map_frame_size_varies(function))
    trap_reject(keep->trap, NO_POSITION, "a frame table cannot describe a frame whose size varies");
  FrameTable *table = ARENA_NEW(keep, FrameTable);
  table->frame_size = narrow(map_frame_size(function), "a frame's size", keep->trap);
  VEC_FOR_EACH (record, &code->records)
    if (record->site->kind == SITE_STATEPOINT) VEC_PUSH(keep, &table->returns, record->offset);
  for (SlotId slot = FIRST_LOCAL_SLOT; table->returns.count && slot < dag->slots.count; slot++)
    VEC_FOR_EACH (offset, &dag->slots.items[slot].roots)
      VEC_PUSH(keep, &table->roots, (uint16_t)(mir_slot_address(function, slot).offset + *offset));
  return table;
}

static void append_address(Object *object, SectionId section, const PlacedFrames *placed, uint32_t index,
                           uint32_t size) {
  uint64_t field = object_append(object, section, ARENA_NEW(object->arena, uint64_t), size, 1);
  object_relocate(object, section, field, size == 8 ? object->target->absolute64 : object->target->absolute32,
                  placed->function->start, placed->table->returns.items[index]);
}

/* ---- OCaml ---- */

static SectionId text_of(Object *object) { return object_place(object, (SectionRequest){.role = ROLE_CODE}); }

static SectionId data_of(Object *object) { return object_place(object, (SectionRequest){.role = ROLE_VARIABLES}); }

static bool uses_ocaml(const Object *object) {
  VEC_FOR_EACH (global, &object->module->globals)
    if ((*global)->strategy == IR_GC_OCAML && (*global)->is_defined) return true;
  return false;
}

/* Exports camlMODULE__SUFFIX at the section's present end. MODULE is the input's name as far as its first dot. */
static void mark_end(Object *object, SectionId section, const char *suffix) {
  String module = object->module->name;
  Buffer name = {.arena = object->arena};
  buffer_print(&name, "caml");
  for (size_t i = 0; i < module.length && module.bytes[i] != '.'; i++)
    buffer_put8(&name, (uint8_t)(i ? module.bytes[i] : toupper((uint8_t)module.bytes[i])));
  buffer_printf(&name, "__%s", suffix);
  SymbolId symbol = object_named_symbol(object, buffer_string(&name));
  object_define_local(object, symbol, section, object_section_at(object, section)->size);
  object_symbol_at(object, symbol)->binding = SYMBOL_GLOBAL;
}

void map_begin_frames(Object *object) {
  if (!uses_ocaml(object)) return;
  mark_end(object, text_of(object), "code_begin");
  mark_end(object, data_of(object), "data_begin");
}

static void write_ocaml_table(Object *object, const PlacedFrames *functions, uint32_t count) {
  SectionId data = data_of(object);
  uint32_t word = object->pointer_size;
  mark_end(object, text_of(object), "code_end");
  object_append(object, data, NULL, 0, word);
  mark_end(object, data, "data_end");
  object_append(object, data, NULL, word, word);
  mark_end(object, data, "frametable");
  uint64_t *total = ARENA_NEW(object->arena, uint64_t);
  object_append(object, data, total, word, word);
  for (const PlacedFrames *placed = functions; placed < functions + count; placed++) {
    const FrameTable *table = placed->table;
    if (placed->function->global->strategy != IR_GC_OCAML) continue;
    Buffer frame = {.arena = object->arena};
    buffer_put16(&frame, table->frame_size);
    buffer_put16(&frame, (uint16_t)table->roots.count);
    VEC_FOR_EACH (root, &table->roots) buffer_put16(&frame, *root);
    buffer_put_zeros(&frame, -frame.size % word);
    for (uint32_t i = 0; i < table->returns.count; i++) {
      append_address(object, data, placed, i, word);
      object_append(object, data, frame.bytes, frame.size, 1);
    }
    *total = narrow(*total + table->returns.count, "the number of calls", object->arena->trap);
  }
}

/* ---- Erlang ---- */

static void write_erlang_table(Object *object, const PlacedFrames *placed) {
  const FrameTable *table = placed->table;
  SectionId section = object_section(object, (SectionKey){.name = STRING(".note.gc")});
  uint32_t word = object->pointer_size;
  uint16_t count = narrow(table->returns.count, "the number of calls", object->arena->trap);
  object_append(object, section, arena_copy(object->arena, &count, sizeof count), sizeof count, word);
  for (uint32_t i = 0; i < count; i++) append_address(object, section, placed, i, sizeof(uint32_t));

  uint64_t arity = placed->function->global->signature.type->count, in_registers = word == 8 ? 6 : 5;
  Buffer frame = {.arena = object->arena};
  buffer_put16(&frame, (uint16_t)(table->frame_size / word));
  buffer_put16(&frame, narrow(arity - MIN(arity, in_registers), "the number of stack arguments", object->arena->trap));
  buffer_put16(&frame, (uint16_t)table->roots.count);
  VEC_FOR_EACH (root, &table->roots) buffer_put16(&frame, (uint16_t)(*root / word));
  object_append(object, section, frame.bytes, frame.size, 1);
}

void map_finish_frames(Object *object, const PlacedFrames *functions, uint32_t count) {
  if (uses_ocaml(object)) write_ocaml_table(object, functions, count);
  for (const PlacedFrames *placed = functions; placed < functions + count; placed++)
    if (placed->function->global->strategy == IR_GC_ERLANG) write_erlang_table(object, placed);
}
