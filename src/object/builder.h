/* What the files that build an object share. */
#ifndef BELAY_OBJECT_BUILDER_H
#define BELAY_OBJECT_BUILDER_H

#include "object/build.h"
#include "section/format.h"

/* `plus` - `minus` + `addend`. Either symbol may be 0. */
typedef struct SymbolicValue {
  SymbolId plus, minus;
  int64_t addend;
} SymbolicValue;

/* A field that holds the difference of two symbols, which cannot be written until both are placed. */
typedef struct Difference {
  SymbolicValue value;
  SectionId section;
  uint32_t size;
  uint64_t offset;
  uint8_t *field;
  SourcePosition position;
} Difference;

typedef struct ObjectBuilder {
  SymbolId *block_labels;  /* For each function, the first of the labels of its block addresses, or 0. */
  SymbolId *local_aliases; /* For each global, the label that has_local_alias calls for, or 0. */
  Table pool;              /* From a constant's bytes to its label. */
  Table pointers;          /* From a symbol to the label of a word that holds its address. */
  Table stubs;             /* From a function to the label of a jump to it. */
  VEC(Difference) differences;
  Table common_entries; /* From a personality's pointer to its entry's offset in .eh_frame. */
  SectionId call_frames;
  struct FuncletTables *funclets; /* Of the function whose funclets are being added. */
} ObjectBuilder;

/* ---- Where things go: placement.c ---- */

SectionId place_function(Object *object, const IrGlobal *function);
SectionId place_variable(Object *object, const IrGlobal *variable, uint32_t alignment);
SectionId place_pool_constant(Object *object, uint32_t size);

/* A read-only section for a function's tables, which the linker can drop if it can drop the function. */
SectionId place_beside(Object *object, const PlacedFunction *function, SectionRole role);

/* ---- Constants as bytes: data.c ---- */

/* Each raises its errors at the trap's context. */
uint64_t data_append(Object *object, SectionId section, const IrConstant *constant, uint32_t alignment);
uint64_t data_append_pointer(Object *object, SectionId section, SymbolId symbol);
void data_append_image_address(Object *object, SectionId section, SymbolId symbol, int64_t addend); /* 0 is none. */
SymbolicValue data_evaluate(Object *object, const IrConstant *constant);
void data_resolve_differences(Object *object);

/* Whether the loader may have to write to it. */
bool data_holds_address(const IrConstant *constant);

SymbolId data_block_label(Object *object, const IrGlobal *function, uint32_t address_id);

/* A label of a word that holds a symbol's address, for tables that must need no relocation at load time. */
SymbolId data_pointer_to(Object *object, SymbolId symbol);

/* thunks.c: appends one, and returns its offset. */
uint64_t thunk_append(Object *object, SectionId section, const Thunk *thunk, const SymbolId *symbols);

/* function.c: fills in the calls that no linker could change, and drops their relocations. */
void resolve_local_calls(Object *object);

/* A table's value for a symbol, as table_enter gives it. */
static inline uint32_t *enter_symbol(Object *object, Table *table, SymbolId symbol) {
  String key = {arena_copy(object->arena, &symbol, sizeof symbol), sizeof symbol};
  return table_enter(table, object->arena, key);
}

static inline const Mangling *object_mangling(const Object *object) { return &object->target->format->mangling; }
static inline bool object_has_subsections(const Object *object) { return object->target->format->has_subsections; }

static inline void store32(uint8_t *field, uint32_t value) { memcpy(field, &value, sizeof value); }

#endif
