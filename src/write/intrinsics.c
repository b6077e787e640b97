/* Text may call an intrinsic with no declaration, and by one name for several types. Bitcode needs a declaration for
 * each type. LLVM corrects their suffixes as it reads them. */
#include "write/writer.h"

#include <stdlib.h>

static String key_of(Writer *writer, const IrGlobal *intrinsic) {
  Buffer *key = &writer->intrinsic_key;
  key->size = 0;
  buffer_put64(key, (uintptr_t)intrinsic->value_type);
  buffer_put_string(key, intrinsic->name);
  return buffer_string(key);
}

static void declare(Writer *writer, Table *names, const IrGlobal *called) {
  Arena *arena = writer->arena;
  uint32_t place = catalog_enter(&writer->intrinsic_keys, arena, key_of(writer, called));
  if (place < writer->intrinsics.count) return;
  IrGlobal *declaration = arena_copy(arena, called, sizeof *called);
  declaration->index = place;
  declaration->signature.convention = IR_CC_C;
  uint32_t *first = table_enter(names, arena, called->name);
  if (*first == TABLE_ABSENT) {
    *first = place;
  } else {
    Buffer name = {.arena = arena};
    buffer_printf(&name, "%.*s.%u", STRING_ARGS(called->name), place);
    declaration->name = buffer_string(&name);
  }
  VEC_PUSH(arena, &writer->intrinsics, declaration);
}

static int compare_names(const void *left, const void *right) {
  String a = (*(const IrGlobal *const *)left)->name, b = (*(const IrGlobal *const *)right)->name;
  int order = memcmp(a.bytes, b.bytes, MIN(a.length, b.length));
  return order ? order : (a.length > b.length) - (a.length < b.length);
}

/* They are in the order of their names, as LLVM has them after reading the text. */
void write_declare_intrinsics(Writer *writer) {
  Table names = {0};
  for (uint32_t i = 0; i < writer->module->globals.count; i++) {
    if (!writer->bodies[i].function) continue;
    VEC_FOR_EACH (inst, &writer->bodies[i].function->insts)
      if (inst->op == IR_CONSTANT && inst->constant->kind == IR_CONSTANT_ADDRESS &&
          inst->constant->global->index == IR_UNLISTED)
        declare(writer, &names, inst->constant->global);
  }
  uint32_t count = writer->intrinsics.count;
  if (count) qsort((void *)writer->intrinsics.items, count, sizeof(const IrGlobal *), compare_names);
  writer->intrinsic_numbers = ARENA_ARRAY(writer->arena, uint32_t, count);
  for (uint32_t i = 0; i < count; i++)
    writer->intrinsic_numbers[writer->intrinsics.items[i]->index] = writer->module->globals.count + i;
}

uint32_t write_global_number(Writer *writer, const IrGlobal *global) {
  if (global->index != IR_UNLISTED) return global->index;
  return writer->intrinsic_numbers[table_find(&writer->intrinsic_keys.places, key_of(writer, global))];
}
