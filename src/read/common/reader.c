#include "read/common/reader.h"

#include "ir/linkage.h"
#include "ir/print/print.h"
#include "read/common/upgrade.h"

Reader reader_create(IrModule *module) {
  Trap *trap = module->arena.trap;
  CommonTypes types = {
      .none = ir_simple_type(module, IR_TYPE_VOID),
      .label = ir_simple_type(module, IR_TYPE_LABEL),
      .token = ir_simple_type(module, IR_TYPE_TOKEN),
      .metadata = ir_simple_type(module, IR_TYPE_METADATA),
      .i1 = ir_integer_type(module, trap, 1),
      .i8 = ir_integer_type(module, trap, 8),
      .i16 = ir_integer_type(module, trap, 16),
      .i32 = ir_integer_type(module, trap, 32),
      .i64 = ir_integer_type(module, trap, 64),
      .f64 = ir_simple_type(module, IR_TYPE_DOUBLE),
      .pointer = ir_pointer_type(module, trap, 0),
      .reference = ir_pointer_type(module, trap, IR_MANAGED_SPACE),
  };
  return (Reader){
      .module = module, .arena = &module->arena, .position = NO_POSITION, .detail = IR_DETAIL_VERBATIM, .types = types};
}

const IrType *reader_pointer_type(Reader *reader, uint32_t address_space) {
  if (address_space == 0) return reader->types.pointer;
  if (address_space == IR_MANAGED_SPACE) return reader->types.reference;
  return ir_pointer_type(reader->module, reader->arena->trap, address_space);
}

const IrType *reader_lanewise_type(Reader *reader, const IrType *scalar, const IrType *shape) {
  if (shape->kind != IR_TYPE_VECTOR) return scalar;
  return ir_vector_type(reader->module, reader->arena->trap, scalar, shape->count);
}

const IrType *reader_element_type(Reader *reader, const IrType *vector) {
  if (vector->kind != IR_TYPE_VECTOR)
    reader_reject(reader, "expected a vector, not '%s'", ir_type_name(reader->arena, vector));
  return vector->element;
}

const IrType *reader_path_type(Reader *reader, const IrType *aggregate, const IrPath *path) {
  if (!path->count) reader_reject(reader, "expected an index into the aggregate");
  for (uint32_t i = 0; i < path->count; i++) {
    if (!ir_is_aggregate(aggregate) || path->indices[i] >= aggregate->count)
      reader_reject(reader, "'%s' has no member %u", ir_type_name(reader->arena, aggregate), path->indices[i]);
    aggregate = ir_member_type(aggregate, path->indices[i]);
  }
  return aggregate;
}

const IrType *reader_cmpxchg_type(Reader *reader, const IrType *value) {
  const IrType *members[] = {value, reader->types.i1};
  return ir_struct_type(reader->module, reader->arena->trap, members, 2, false);
}

void reader_shape_shuffle(Reader *reader, IrInst *shuffle, const IrType *input, const IrConstant *mask) {
  const IrType *element = reader_element_type(reader, input);
  if (mask->type->kind != IR_TYPE_VECTOR || mask->type->element != reader->types.i32 || !expression_has_members(mask))
    reader_reject(reader, "a shuffle's mask must be a constant vector of i32");
  int32_t *lanes = ARENA_ARRAY(reader->arena, int32_t, mask->type->count);
  for (uint32_t i = 0; i < mask->type->count; i++) {
    const IrConstant *lane = ir_constant_member(reader->arena, mask, i);
    bool is_poison = lane->kind == IR_CONSTANT_UNDEF;
    if (!is_poison && (lane->kind != IR_CONSTANT_BITS || lane->word >= 2 * input->count))
      reader_reject(reader, "lane %u of the shuffle's mask names no lane of its inputs", i);
    lanes[i] = is_poison ? -1 : (int32_t)lane->word;
  }
  shuffle->type = reader_lanewise_type(reader, element, mask->type);
  shuffle->lanes = lanes;
}

String reader_name_unnamed(Reader *reader, uint32_t ordinal) {
  Buffer name = {.arena = reader->arena};
  buffer_printf(&name, "__unnamed_%u", ordinal + 1);
  while (ir_find_global(reader->module, buffer_string(&name))) buffer_put8(&name, '_');
  return buffer_string(&name);
}

IrComdat *reader_add_comdat(Reader *reader, String name) {
  IrComdat *comdat = ARENA_NEW(reader->arena, IrComdat);
  *comdat = (IrComdat){.name = name, .index = reader->module->comdats.count, .deduplicates = true};
  VEC_PUSH(reader->arena, &reader->module->comdats, comdat);
  return comdat;
}

IrStrategy reader_find_strategy(Reader *reader, String name) {
  IrStrategy strategy = ir_find_module_strategy(reader->module, name);
  if (!strategy && !reader->module->is_lenient)
    reader_reject(reader,
                  "unsupported gc strategy \"%.*s\"\nfor statepoints, name \"statepoint-example\", or declare it with "
                  "--gc-strategy",
                  STRING_ARGS(name));
  return strategy;
}

void reader_finish_global(Reader *reader, IrGlobal *global) {
  bool is_bound = global->visibility != IR_VISIBILITY_DEFAULT && global->linkage != IR_LINK_EXTERN_WEAK;
  global->is_dso_local |= ir_is_local(global) || is_bound;
  global->attachments = reader_take_attachments(reader, IR_NOP, NULL);
  if (global->kind != IR_GLOBAL_FUNCTION) return;
  global->intrinsic = upgrade_find_intrinsic(reader, global->name);
  if (global->intrinsic && !global->is_defined) upgrade_declaration(reader, global);
  global->value_type = global->signature.type;
}

enum { PLACE_COUNT = 5 };

/* As LLVM has them, which declares an intrinsic anew to bring it up to date. */
static uint32_t place_of(const IrGlobal *global) {
  static const uint8_t places[] = {
      [IR_GLOBAL_VARIABLE] = 0, [IR_GLOBAL_ALIAS] = 1, [IR_GLOBAL_IFUNC] = 2, [IR_GLOBAL_FUNCTION] = 3};
  return places[global->kind] + global->is_upgraded;
}

static void order_globals(IrModule *module) {
  IrGlobal **globals = module->globals.items;
  uint32_t count = module->globals.count, ordered = 1;
  while (ordered < count && place_of(globals[ordered - 1]) <= place_of(globals[ordered])) ordered++;
  if (ordered >= count) return;
  IrGlobal **old = arena_copy(&module->arena, globals, count * sizeof(IrGlobal *));
  for (uint32_t place = 0, index = 0; place < PLACE_COUNT; place++) {
    for (uint32_t i = 0; i < count; i++) {
      if (place_of(old[i]) != place) continue;
      *table_enter(&module->global_names, &module->arena, old[i]->name) = old[i]->index = index;
      globals[index++] = old[i];
    }
  }
}

void reader_finish_module(Reader *reader) {
  IrModule *module = reader->module;
  order_globals(module);
  IrComdat **comdats = module->comdats.items;
  uint32_t used = 0;
  VEC_FOR_EACH (global, &module->globals) {
    if (!(*global)->comdat || (*global)->comdat->index < used) continue;
    IrComdat *comdat = comdats[(*global)->comdat->index], *displaced = comdats[used];
    displaced->index = comdat->index;
    comdats[displaced->index] = displaced;
    comdat->index = used;
    comdats[used++] = comdat;
  }
  module->comdats.count = used;
}

void reader_check_attribute(Reader *reader, IrAttribute attribute, SourcePosition position) {
  if (ir_is_refused(attribute))
    trap_reject(reader->arena->trap, position, "the attribute '%s' is not supported", ir_attribute_name(attribute));
}

const IrAttributes *reader_keep_attributes(Reader *reader, const IrAttributes *set) {
  if (!reader_has_attributes(set)) return NULL;
  IrAttributes *copy = ARENA_ARRAY(reader->arena, IrAttributes, 1);
  *copy = *set;
  return copy;
}

void reader_add_string_attribute(Reader *reader, IrAttributes *set, StringAttributeVec *strings, String key,
                                 String value) {
  if (string_equal(key, STRING("gc-leaf-function"))) set->flags |= BIT(IR_GC_LEAF);
  VEC_PUSH(reader->arena, strings, (IrStringAttribute){key, value});
  set->strings = strings->items;
  set->string_count = strings->count;
}
