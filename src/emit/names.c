#include "emit/names.h"

#include "dag/node/target.h"
#include "emit/emit.h"
#include "support/words.h"

static bool is_plain(char c) {
  return (uint8_t)((c | 32) - 'a') < 26 || (uint8_t)(c - '0') < 10 || c == '_' || c == '.';
}

bool name_needs_quotes(String name) {
  for (size_t i = 0; i < name.length; i++)
    if (!is_plain(name.bytes[i])) return true;
  return !name.length || (uint8_t)(name.bytes[0] - '0') < 10;
}

/* Or a zero byte. */
static bool holds_any(String name, const char *characters) {
  for (size_t i = 0; i < name.length; i++)
    if (!is_plain(name.bytes[i]) && strchr(characters, name.bytes[i])) return true;
  return false;
}

bool has_awkward_name(const IrGlobal *global) { return holds_any(global->name, "\"\\@,;%\n"); }

bool needs_stand_in(const Mangling *mangling, const IrGlobal *global) {
  return mangling->has_stand_ins && global->linkage != IR_LINK_PRIVATE && has_awkward_name(global);
}

void print_global_name(Buffer *out, const Mangling *mangling, const IrGlobal *global) {
  if (global->linkage == IR_LINK_PRIVATE && has_awkward_name(global)) { /* No other file can tell. */
    print_local_name(out, mangling, global, MIR_NO_SYMBOL, 0);
    return;
  }
  String name = global->name;
  bool is_verbatim = words_take_prefix(&name, VERBATIM_MARK);
  bool is_quoted = name_needs_quotes(name);
  if (is_quoted && holds_any(name, "\n"))
    trap_reject(out->arena->trap, global->position, "assembly text cannot spell a name with a newline or a zero byte");
  if (is_quoted) buffer_put8(out, '"');
  if (global->linkage == IR_LINK_PRIVATE) buffer_print(out, mangling->private_prefix);
  if (!is_verbatim) buffer_print(out, mangling->global_prefix);
  if (!is_quoted) {
    buffer_put_string(out, name);
    return;
  }
  for (size_t i = 0; i < name.length; i++) {
    if (name.bytes[i] == '"' || name.bytes[i] == '\\') buffer_put8(out, '\\');
    buffer_put8(out, (uint8_t)name.bytes[i]);
  }
  buffer_put8(out, '"');
}

static void print_owner(Buffer *out, const char *prefix, const IrGlobal *owner) {
  buffer_printf(out, owner->funclet ? "%s%u_f%u_" : "%s%u_", prefix, owner->index, owner->funclet);
}

String pointer_name(Arena *arena, const IrGlobal *global, String name) {
  Buffer out = {.arena = arena};
  if (name.length > 1) words_take_prefix(&name, VERBATIM_MARK);
  buffer_print(&out, global && global->marks & BIT(IR_MARK_DLL_IMPORT) ? "__imp_" : ".refptr.");
  buffer_put_string(&out, name);
  return buffer_string(&out);
}

void emit_print_pointer(Emitter *emitter, uint32_t index) {
  const Dag *dag = emitter->function->dag;
  const IrGlobal *global = dag->globals.items[index];
  IrGlobal pointer = {.name = pointer_name(dag->arena, global, global->name), .position = global->position};
  print_global_name(emitter->listing, dag->target->mangling, &pointer);
}

void print_local_name(Buffer *out, const Mangling *mangling, const IrGlobal *owner, MirSymbolKind symbol,
                      uint32_t index_or_address_id) {
  static const char *const kinds[] = {[MIR_NO_SYMBOL] = "name",
                                      [MIR_GLOBAL] = "local",
                                      [MIR_POOL] = "constant",
                                      [MIR_TABLE] = "table",
                                      [MIR_BLOCK_ADDRESS] = "address"};
  const char *prefix = symbol == MIR_BLOCK_ADDRESS ? mangling->label_prefix : mangling->private_prefix;
  print_owner(out, prefix, owner);
  buffer_printf(out, "%s%u", kinds[symbol], index_or_address_id);
}

bool has_local_alias(const Mangling *mangling, const IrGlobal *global, const IrModule *module, const Options *options) {
  return options->position_independent && mangling->has_preemption && !module->is_pie && global->is_dso_local &&
         global->is_defined && global->linkage == IR_LINK_EXTERNAL && global->visibility == IR_VISIBILITY_DEFAULT &&
         !global->tls_model && !global->comdat && global->kind != IR_GLOBAL_IFUNC;
}

void emit_print_label(Emitter *emitter, Label label) {
  const Dag *dag = emitter->function->dag;
  print_owner(emitter->listing, dag->target->mangling->label_prefix, dag->source->global);
  buffer_printf(emitter->listing, "%u", label);
}

void emit_print_symbol(Emitter *emitter, MirSymbolKind symbol, uint32_t index, int64_t addend) {
  const Dag *dag = emitter->function->dag;
  const Mangling *mangling = dag->target->mangling;
  Buffer *out = emitter->listing;
  if (symbol == MIR_GLOBAL && has_local_alias(mangling, dag->globals.items[index], dag->source->module, dag->options))
    print_local_name(out, mangling, dag->globals.items[index], symbol, 0);
  else if (symbol == MIR_GLOBAL && needs_stand_in(mangling, dag->globals.items[index]))
    print_local_name(out, mangling, dag->globals.items[index], MIR_NO_SYMBOL, 0);
  else if (symbol == MIR_GLOBAL)
    print_global_name(out, mangling, dag->globals.items[index]);
  else if (symbol == MIR_BLOCK_ADDRESS)
    print_local_name(out, mangling, dag->globals.items[index], symbol, (uint32_t)addend);
  else
    print_local_name(out, mangling, dag->source->global, symbol, index);
}
