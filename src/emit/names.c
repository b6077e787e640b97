/* How assembly text names symbols and labels. */
#include "emit/names.h"

static bool is_plain(char c, bool is_first) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '.' ||
         (!is_first && c >= '0' && c <= '9');
}

/* Or a zero byte. */
static bool holds_any(String name, const char *characters) {
  for (size_t i = 0; i < name.length; i++)
    if (strchr(characters, name.bytes[i])) return true;
  return false;
}

static bool is_awkward(const IrGlobal *global) { return holds_any(global->name, "\"\\@,;%\n"); }

bool needs_stand_in(const IrGlobal *global) { return global->linkage != IR_LINK_PRIVATE && is_awkward(global); }

void print_global_name(Buffer *out, const IrGlobal *global) {
  if (global->linkage == IR_LINK_PRIVATE && is_awkward(global)) { /* No other file can tell. */
    print_local_name(out, global, MIR_NO_SYMBOL, 0);
    return;
  }
  String name = global->name;
  if (string_starts_with(name, STRING("\1"))) name = (String){name.bytes + 1, name.length - 1};
  if (holds_any(name, "\n"))
    trap_reject(out->arena->trap, global->position, "assembly text cannot spell a name with a newline or a zero byte");
  bool is_quoted = !name.length;
  for (size_t i = 0; i < name.length; i++) is_quoted |= !is_plain(name.bytes[i], i == 0);
  if (is_quoted) buffer_put8(out, '"');
  if (global->linkage == IR_LINK_PRIVATE) buffer_print(out, ".L");
  for (size_t i = 0; i < name.length; i++) {
    if (name.bytes[i] == '"' || name.bytes[i] == '\\') buffer_put8(out, '\\');
    buffer_put8(out, (uint8_t)name.bytes[i]);
  }
  if (is_quoted) buffer_put8(out, '"');
}

void print_local_name(Buffer *out, const IrGlobal *owner, MirSymbolKind symbol, uint32_t index_or_address_id) {
  static const char *const kinds[] = {[MIR_NO_SYMBOL] = "name",
                                      [MIR_GLOBAL] = "local",
                                      [MIR_POOL] = "constant",
                                      [MIR_TABLE] = "table",
                                      [MIR_BLOCK_ADDRESS] = "address"};
  buffer_printf(out, ".L%u_%s%u", owner->index, kinds[symbol], index_or_address_id);
}

bool has_local_alias(const IrGlobal *global, const IrModule *module, const Options *options) {
  return options->position_independent && !module->is_pie && global->is_dso_local && global->is_defined &&
         global->linkage == IR_LINK_EXTERNAL && global->visibility == IR_VISIBILITY_DEFAULT && !global->tls_model &&
         !global->comdat && global->kind != IR_GLOBAL_IFUNC;
}

void emit_print_label(Emitter *emitter, Label label) {
  buffer_printf(emitter->listing, ".L%u_%u", emitter->function->dag->source->global->index, label);
}

void emit_print_symbol(Emitter *emitter, MirSymbolKind symbol, uint32_t index, int64_t addend) {
  const Dag *dag = emitter->function->dag;
  if (symbol == MIR_GLOBAL && has_local_alias(dag->globals.items[index], dag->source->module, dag->options))
    print_local_name(emitter->listing, dag->globals.items[index], symbol, 0);
  else if (symbol == MIR_GLOBAL && needs_stand_in(dag->globals.items[index]))
    print_local_name(emitter->listing, dag->globals.items[index], MIR_NO_SYMBOL, 0);
  else if (symbol == MIR_GLOBAL)
    print_global_name(emitter->listing, dag->globals.items[index]);
  else if (symbol == MIR_BLOCK_ADDRESS)
    print_local_name(emitter->listing, dag->globals.items[index], symbol, (uint32_t)addend);
  else
    print_local_name(emitter->listing, dag->source->global, symbol, index);
}
