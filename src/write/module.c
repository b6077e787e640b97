/* The module's block, and what is around it. */
#include "write/bitcode.h"

#include "read/read.h"
#include "write/writer.h"

static void load_bodies(Writer *writer) {
  IrModule *module = writer->module;
  Arena *arena = writer->arena;
  module->detail = IR_DETAIL_VERBATIM;
  writer->bodies = ARENA_ZEROED(arena, WrittenBody, module->globals.count);
  VEC_FOR_EACH (global, &module->globals) {
    if ((*global)->kind != IR_GLOBAL_FUNCTION || !(*global)->is_defined) continue;
    arena->trap->context = (*global)->position;
    const IrFunction *function = module->load_body(module, *global, arena);
    IrBlockId *addressed = ARENA_ZEROED(arena, IrBlockId, (*global)->block_address_count + 1);
    for (IrBlockId block = 0; block < function->blocks.count; block++)
      addressed[ir_block(function, block)->address_id] = block;
    writer->bodies[(*global)->index] =
        (WrittenBody){function, ARENA_ZEROED(arena, uint32_t, function->insts.count), addressed};
  }
}

/* ---- Globals ---- */

static uint64_t add_name(Writer *writer, String name) {
  buffer_put_string(&writer->names, name);
  return writer->names.size - name.length;
}

/* Each of these is a number plus 1, or 0 for none. */
static uint64_t optional_constant(Writer *writer, const IrConstant *constant) {
  return constant ? write_constant_number(writer, constant) + 1 : 0;
}

static uint64_t optional_name(Writer *writer, Catalog *catalog, String name) {
  return name.length ? catalog_enter(catalog, writer->arena, name) + 1 : 0;
}

static uint64_t property_of(Writer *writer, const IrGlobal *global, Property property) {
  enum { HAS_TYPE = 2 };
  static const uint8_t linkages[] = {
      [IR_LINK_APPENDING] = 2,    [IR_LINK_INTERNAL] = 3,  [IR_LINK_EXTERN_WEAK] = 7,
      [IR_LINK_COMMON] = 8,       [IR_LINK_PRIVATE] = 9,   [IR_LINK_AVAILABLE_EXTERNALLY] = 12,
      [IR_LINK_WEAK] = 16,        [IR_LINK_WEAK_ODR] = 17, [IR_LINK_LINKONCE] = 18,
      [IR_LINK_LINKONCE_ODR] = 19};
  bool is_function = global->kind == IR_GLOBAL_FUNCTION;
  switch (property) {
  case GLOBAL_TYPE: return write_type_number(writer, global->value_type);
  case GLOBAL_VARIABLE_FLAGS: return (uint64_t)global->address_space << 2 | HAS_TYPE | global->is_constant;
  case GLOBAL_ADDRESS_SPACE: return global->address_space;
  case GLOBAL_INITIALIZER: return optional_constant(writer, global->initializer);
  case GLOBAL_TARGET: return write_constant_number(writer, global->initializer);
  case GLOBAL_CONVENTION: return global->signature.convention;
  case GLOBAL_IS_DECLARATION: return !global->is_defined;
  case GLOBAL_LINKAGE: return linkages[global->linkage];
  case GLOBAL_ATTRIBUTES:
    return write_attributes_number(writer, &global->signature, is_function ? (uint32_t)global->value_type->count : 0);
  case GLOBAL_ALIGNMENT: return global->alignment ? lowest_bit(global->alignment) + 1 : 0;
  case GLOBAL_SECTION: return optional_name(writer, &writer->sections, global->section);
  case GLOBAL_VISIBILITY: return global->visibility;
  case GLOBAL_TLS_MODEL: return global->tls_model;
  case GLOBAL_COLLECTOR:
    return optional_name(writer, &writer->collectors,
                         global->collector.length ? global->collector : string_of(ir_strategy_name(global->strategy)));
  case GLOBAL_UNNAMED_ADDRESS:
    return global->has_unnamed_address ? 1 : global->marks & BIT(IR_MARK_LOCAL_UNNAMED_ADDRESS) ? 2 : 0;
  case GLOBAL_COMDAT: return global->comdat ? global->comdat->index + 1 : 0;
  case GLOBAL_DSO_LOCAL: return global->is_dso_local;
  case GLOBAL_PROLOGUE: return optional_constant(writer, global->prologue);
  case GLOBAL_PREFIX: return optional_constant(writer, global->prefix);
  case GLOBAL_PERSONALITY: return optional_constant(writer, global->personality);
  case GLOBAL_IS_INITIALIZED_OUTSIDE: return global->marks >> IR_MARK_EXTERNALLY_INITIALIZED & 1;
  case GLOBAL_DLL_STORAGE: return global->marks >> IR_MARK_DLL_IMPORT & 3;
  case GLOBAL_PARTITION: return global->partition.length ? add_name(writer, global->partition) : 0;
  case GLOBAL_PARTITION_LENGTH: return global->partition.length;
  case GLOBAL_SANITIZERS: return global->marks >> IR_MARK_NO_SANITIZE_ADDRESS & 15;
  case GLOBAL_CODE_MODEL: return global->code_model;
  default: return 0;
  }
}

static uint32_t begin_named(Writer *writer, ModuleCode code, String name) {
  uint32_t start = write_begin(writer, code);
  write_word(writer, add_name(writer, name));
  write_word(writer, name.length);
  return start;
}

static void write_global(Writer *writer, const IrGlobal *global) {
  const GlobalLayout *layout = bitcode_global_layouts;
  while (layout->kind != global->kind) layout++;
  writer->arena->trap->context = global->position;
  uint32_t start = begin_named(writer, layout->code, global->is_unnamed ? STRING("") : global->name);
  for (size_t i = 0; i < COUNT_OF(layout->properties) && layout->properties[i]; i++)
    write_word(writer, property_of(writer, global, layout->properties[i]));
  write_end(writer, start);
}

static void write_globals(Writer *writer) {
  IrModule *module = writer->module;
  writer->names.size = 0;
  static const uint8_t kinds[] = {[IR_SELECT_ANY] = COMDAT_ANY,
                                  [IR_SELECT_EXACT] = COMDAT_EXACT_MATCH,
                                  [IR_SELECT_LARGEST] = COMDAT_LARGEST,
                                  [IR_SELECT_SAME_SIZE] = COMDAT_SAME_SIZE};
  VEC_FOR_EACH (comdat, &module->comdats) {
    uint32_t start = begin_named(writer, MODULE_COMDAT, (*comdat)->name);
    write_word(writer, (*comdat)->deduplicates ? kinds[(*comdat)->selection] : COMDAT_NO_DEDUPLICATE);
    write_end(writer, start);
  }
  VEC_FOR_EACH (name, &writer->sections.keys) write_text(writer, MODULE_SECTION, *name);
  VEC_FOR_EACH (name, &writer->collectors.keys) write_text(writer, MODULE_GC, *name);
  VEC_FOR_EACH (global, &module->globals) write_global(writer, *global);
  VEC_FOR_EACH (global, &writer->intrinsics) write_global(writer, *global);
}

/* ---- The whole ---- */

static void write_bodies(Writer *writer) {
  for (uint32_t i = 0; i < writer->module->globals.count; i++)
    if (writer->bodies[i].function) write_function(writer, &writer->bodies[i]);
  writer->arena->trap->context = NO_POSITION;
}

static void write_names_block(Writer *writer, BlockId block, const Catalog *names) {
  enum { CODE_NAME = 1, CODE_NUMBERED_NAME = 6 };
  if (!names->keys.count) return;
  bits_enter_block(&writer->bits, block);
  for (uint32_t i = 0; i < names->keys.count; i++) {
    uint32_t start = write_begin(writer, block == BLOCK_METADATA_KINDS ? CODE_NUMBERED_NAME : CODE_NAME);
    if (block == BLOCK_METADATA_KINDS) write_word(writer, i);
    write_letters(writer, names->keys.items[i]);
    write_end(writer, start);
  }
  bits_leave_block(&writer->bits);
}

static void write_module(Writer *writer) {
  const IrModule *module = writer->module;
  const struct {
    ModuleCode code;
    String text;
  } directives[] = {{MODULE_TRIPLE, module->triple},
                    {MODULE_DATA_LAYOUT, module->data_layout},
                    {MODULE_ASM, module->assembly},
                    {MODULE_SOURCE_FILENAME, module->source_filename}};
  bits_enter_block(&writer->bits, BLOCK_MODULE);
  bits_put_record(&writer->bits, MODULE_VERSION, &(uint64_t){BITCODE_VERSION}, 1);
  for (size_t i = 0; i < COUNT_OF(directives); i++)
    if (directives[i].text.length) write_text(writer, directives[i].code, directives[i].text);
  write_types(writer);
  write_attributes(writer);
  write_globals(writer);
  write_constants(writer);
  write_names_block(writer, BLOCK_METADATA_KINDS, &writer->attachment_kinds);
  write_metadata(writer);
  write_names_block(writer, BLOCK_BUNDLE_TAGS, &writer->bundle_tags);
  write_names_block(writer, BLOCK_SCOPE_NAMES, &writer->scopes);
  write_bodies(writer);
  bits_leave_block(&writer->bits);
}

/* LLVM prints attachments in the order in which it first met their kinds, and text has the variables first. */
static void enter_kinds_of_variables(Writer *writer) {
  VEC_FOR_EACH (global, &writer->module->globals) {
    const IrAttachments *list = (*global)->kind == IR_GLOBAL_VARIABLE ? (*global)->attachments : NULL;
    for (uint32_t i = 0; list && i < list->count; i++)
      catalog_enter(&writer->attachment_kinds, writer->arena, ir_attachment_name(&list->items[i]));
  }
}

void write_bitcode(Buffer *out, IrModule *module) {
  enum { CODE_PRODUCER = 1, CODE_EPOCH, CODE_BLOB = 1 };
  Writer writer = {.module = module, .arena = out->arena, .names.arena = out->arena, .intrinsic_key.arena = out->arena};
  catalog_enter(&writer.scopes, writer.arena, STRING("singlethread")); /* These two have fixed numbers. */
  catalog_enter(&writer.scopes, writer.arena, STRING(""));
  load_bodies(&writer);
  write_declare_intrinsics(&writer);
  write_globals(&writer);
  enter_kinds_of_variables(&writer);
  write_bodies(&writer);
  write_metadata(&writer);

  writer.bits.out = out;
  buffer_print(out, "BC\xc0\xde");
  bits_enter_block(&writer.bits, BLOCK_IDENTIFICATION);
  write_text(&writer, CODE_PRODUCER, STRING("belay"));
  bits_put_record(&writer.bits, CODE_EPOCH, &(uint64_t){0}, 1);
  bits_leave_block(&writer.bits);
  write_module(&writer);
  bits_enter_block(&writer.bits, BLOCK_STRING_TABLE);
  bits_put_blob(&writer.bits, CODE_BLOB, NULL, 0, buffer_string(&writer.names));
  bits_leave_block(&writer.bits);
}

static bool write_trapped(Buffer *out, IrModule *module, String text, Trap *trap) {
  if (TRAP_CAUGHT(trap)) return false;
  read_module(module, text);
  write_bitcode(out, module);
  return true;
}

void write_bitcode_of_text(Buffer *out, Buffer *text, const IrModule *printed) {
  size_t length = text->size;
  buffer_put_zeros(text, READ_PADDING);
  Trap *outer = out->arena->trap, trap = {.context = NO_POSITION};
  IrModule *module = ir_module_create(&printed->layout, &trap);
  if (!module) trap_out_of_memory(outer);
  module->own_strategies = printed->own_strategies;
  out->arena->trap = &trap;
  bool is_written = write_trapped(out, module, (String){(const char *)text->bytes, length}, &trap);
  out->arena->trap = outer;
  ir_module_destroy(module);
  if (!is_written) trap_raise(outer, trap.error.kind, NO_POSITION, "%s", trap.error.message);
}
