/* Each module has types of its own. A named struct joins one of an earlier module that has its name and members. */
#include "ir/print/print.h"
#include "link/linker.h"

static String address_key(const IrType *const *type) { return (String){(const char *)type, sizeof(const IrType *)}; }

static String lasting_key(Arena *arena, const IrType *type) { return arena_copy_string(arena, address_key(&type)); }

static const IrType **link_members(Translator *translator, const IrType *type) {
  const IrType **members = ARENA_ARRAY(translator->arena, const IrType *, type->count);
  for (uint32_t i = 0; i < type->count; i++) members[i] = link_type(translator, type->members[i]);
  return members;
}

/* Without the ".7" that LLVM adds to a name that is taken. */
static String stem_of(const IrType *type) {
  String name = type->name;
  if (type->is_numbered) return STRING("");
  while (name.length && name.bytes[name.length - 1] >= '0' && name.bytes[name.length - 1] <= '9') name.length--;
  bool has_suffix = name.length > 1 && name.length < type->name.length && name.bytes[name.length - 1] == '.';
  return has_suffix ? (String){name.bytes, name.length - 1} : type->name;
}

static IrType *add_struct(Linker *linker, const IrType *like) {
  Buffer name = {.arena = linker->arena};
  buffer_put_string(&name, like->name);
  for (bool is_taken = like->is_numbered;
       is_taken || table_find(&linker->struct_names, buffer_string(&name)) != TABLE_ABSENT; is_taken = false) {
    name.size = stem_of(like).length;
    buffer_printf(&name, like->is_numbered ? "%u" : ".%u", linker->serial++);
  }
  *table_enter(&linker->struct_names, linker->arena, buffer_string(&name)) = 0;
  IrType *type = ir_named_struct(linker->module, linker->arena->trap, buffer_string(&name));
  type->is_numbered = like->is_numbered;
  return type;
}

static String spelling_of(Arena *arena, const IrType *type) {
  Buffer text = {.arena = arena};
  ir_print_type(&text, type);
  return buffer_string(&text);
}

/* Only while the modules are being linked. Returns the struct's place. */
static uint32_t merge_struct(Translator *translator, const IrType *type) {
  Linker *linker = translator->input->linker;
  IrModule *module = linker->module;
  const IrType **members = link_members(translator, type);
  bool is_opaque = !type->is_sized && !type->count;
  Buffer shape = {.arena = linker->arena};
  buffer_put32(&shape, (uint32_t)type->count);
  buffer_put8(&shape, (uint8_t)(type->is_packed | is_opaque << 1));
  buffer_put(&shape, members, (size_t)type->count * sizeof(const IrType *));
  buffer_put_string(&shape, stem_of(type));
  uint32_t *known = table_enter(&linker->struct_shapes, linker->arena, buffer_string(&shape));
  if (*known == TABLE_ABSENT) {
    *known = module->named_structs.count;
    IrType *added = add_struct(linker, type);
    if (!is_opaque)
      ir_complete_struct(module, linker->arena->trap, added, members, (uint32_t)type->count, type->is_packed);
  }
  link_note_spelling(translator->input, spelling_of(linker->arena, type),
                     spelling_of(linker->arena, module->named_structs.items[*known]));
  return *table_enter(&translator->input->structs, linker->arena, lasting_key(linker->arena, type)) = *known;
}

static const IrType *link_composite(Translator *translator, const IrType *type) {
  IrModule *module = translator->input->linker->module;
  Trap *trap = translator->arena->trap;
  uint32_t count = (uint32_t)type->count;
  switch (type->kind) {
  case IR_TYPE_VECTOR: return ir_vector_type(module, trap, link_type(translator, type->element), type->count);
  case IR_TYPE_ARRAY: return ir_array_type(module, trap, link_type(translator, type->element), type->count);
  case IR_TYPE_FUNCTION:
    return ir_function_type(module, trap, link_type(translator, type->element), link_members(translator, type), count,
                            type->is_variadic);
  default: {
    if (!type->name.bytes) return ir_struct_type(module, trap, link_members(translator, type), count, type->is_packed);
    uint32_t place = table_find(&translator->input->structs, address_key(&type));
    if (place == TABLE_ABSENT) place = merge_struct(translator, type);
    return module->named_structs.items[place];
  }
  }
}

static const IrType *find_type(Translator *translator, const IrType *type) {
  IrModule *module = translator->input->linker->module;
  Arena *arena = translator->arena;
  if (type->kind == IR_TYPE_INTEGER) return ir_integer_type(module, arena->trap, type->bits);
  if (type->kind == IR_TYPE_POINTER) return ir_pointer_type(module, arena->trap, type->address_space);
  if (!type->element && type->kind != IR_TYPE_STRUCT) return ir_simple_type(module, type->kind);
  uint32_t place = table_find(&translator->composites, address_key(&type));
  if (place != TABLE_ABSENT) return translator->types.items[place];
  const IrType *linked = link_composite(translator, type);
  *table_enter(&translator->composites, arena, lasting_key(arena, type)) = translator->types.count;
  VEC_PUSH(arena, &translator->types, linked);
  return linked;
}

const IrType *link_type(Translator *translator, const IrType *type) {
  if (!type) return NULL;
  const IrType *linked = find_type(translator, type);
  if (UNLIKELY(linked->size != type->size || linked->alignment != type->alignment))
    trap_reject(translator->arena->trap, NO_POSITION,
                "'%s' is laid out otherwise in '%.*s' than in the modules that it is linked with\n"
                "give them all one data layout",
                ir_type_name(translator->arena, type), STRING_ARGS(translator->input->module->name));
  return linked;
}

void link_merge_structs(Input *input) {
  Translator translator = {.input = input, .arena = input->linker->arena};
  VEC_FOR_EACH (type, &input->module->named_structs) link_type(&translator, *type);
}
