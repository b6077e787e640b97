/* Prints prototypes and everything else outside function bodies. */
#include "ir/linkage.h"
#include "ir/print/printer.h"
#include "ir/shared.h"

#include <stdlib.h>

static void print_marks(Buffer *out, const IrGlobal *global, IrGlobalMark first, IrGlobalMark last,
                        const char *separator) {
  for (IrGlobalMark mark = first; mark <= last; mark++)
    if (global->marks & BIT(mark)) buffer_printf(out, "%s%s", separator, ir_global_marks[mark]);
}

static void print_unnamed_address(Buffer *out, const IrGlobal *global) {
  if (global->has_unnamed_address)
    buffer_print(out, " unnamed_addr");
  else
    print_marks(out, global, IR_MARK_LOCAL_UNNAMED_ADDRESS, IR_MARK_LOCAL_UNNAMED_ADDRESS, " ");
}

static void print_labelled_text(Buffer *out, const char *separator, const char *label, String text) {
  if (!text.length) return;
  buffer_printf(out, "%s%s ", separator, label);
  ir_print_quoted(out, text);
}

void ir_print_linkage(Buffer *out, const IrGlobal *global) {
  static const char *const linkages[] = {"",          " private",      " internal",   " available_externally",
                                         " linkonce", " linkonce_odr", " weak",       " weak_odr",
                                         " common",   " appending",    " extern_weak"};
  static const char *const visibilities[] = {"", " hidden", " protected"};
  static const char *const models[] = {"", " thread_local", " thread_local(localdynamic)", " thread_local(initialexec)",
                                       " thread_local(localexec)"};
  bool is_plain_external = global->kind == IR_GLOBAL_VARIABLE && !global->is_defined && !global->linkage;
  buffer_printf(out, "%s%s%s", is_plain_external ? " external" : linkages[global->linkage],
                global->is_dso_local && !ir_is_local(global) ? " dso_local" : "", visibilities[global->visibility]);
  print_marks(out, global, IR_MARK_DLL_IMPORT, IR_MARK_DLL_EXPORT, " ");
  buffer_print(out, models[global->tls_model]);
}

static void print_placement(Buffer *out, const IrGlobal *global, const char *separator) {
  print_labelled_text(out, separator, "section", global->section);
  print_labelled_text(out, separator, "partition", global->partition);
  print_labelled_text(out, separator, "code_model", string_of(ir_code_model_names[global->code_model]));
  print_marks(out, global, IR_MARK_NO_SANITIZE_ADDRESS, IR_MARK_DYNAMICALLY_INITIALIZED, separator);
  if (global->comdat) {
    buffer_printf(out, "%scomdat(", separator);
    ir_print_name(out, '$', global->comdat->name);
    buffer_put8(out, ')');
  }
  if (global->alignment) buffer_printf(out, "%salign %u", separator, global->alignment);
}

static void print_labelled_constant(Buffer *out, const char *label, const IrConstant *constant) {
  if (!constant) return;
  buffer_print(out, label);
  ir_print_typed_constant(out, constant);
}

void print_prototype(Buffer *out, const IrGlobal *function, const Printer *body) {
  const IrSignature *signature = &function->signature;
  const IrType *type = signature->type;
  ir_print_linkage(out, function);
  print_convention(out, signature->convention);
  print_attributes(out, signature->result, print_outdated_attributes(body, type->element));
  buffer_put8(out, ' ');
  ir_print_type(out, type->element);
  buffer_put8(out, ' ');
  ir_print_global_reference(out, function);
  buffer_put8(out, '(');
  for (uint32_t i = 0; i < type->count; i++) {
    if (i) buffer_print(out, ", ");
    ir_print_type(out, type->members[i]);
    print_attributes(out, ir_parameter_attributes(signature, i), print_outdated_attributes(body, type->members[i]));
    if (body) print_format(body, " $v", i + 1);
  }
  buffer_print(out, !type->is_variadic ? ")" : type->count ? ", ...)" : "...)");
  print_unnamed_address(out, function);
  print_address_space(out, function->address_space);
  print_function_attributes(out, signature->function, print_outdated_attributes(body, NULL));
  print_placement(out, function, " ");
  print_labelled_text(out, " ", "gc",
                      function->collector.length ? function->collector
                                                 : string_of(ir_strategy_name(function->strategy)));
  print_labelled_constant(out, " prefix ", function->prefix);
  print_labelled_constant(out, " prologue ", function->prologue);
  print_labelled_constant(out, " personality ", function->personality);
}

/* An aliasee that is a cast or a getelementptr has no type before it. */
static bool has_implied_type(const IrConstant *target) {
  if (print_spelling(target)) return target->spelling->op == IR_GEP || ir_is_cast(target->spelling->op);
  return target->kind != IR_CONSTANT_ADDRESS || target->offset ||
         target->type->address_space != target->global->address_space;
}

/* A variable, an alias or an ifunc. */
static void print_global(Buffer *out, const IrGlobal *global) {
  ir_print_global_reference(out, global);
  buffer_print(out, " =");
  ir_print_linkage(out, global);
  print_unnamed_address(out, global);
  if (global->kind == IR_GLOBAL_VARIABLE) {
    print_address_space(out, global->address_space);
    print_marks(out, global, IR_MARK_EXTERNALLY_INITIALIZED, IR_MARK_EXTERNALLY_INITIALIZED, " ");
    buffer_print(out, global->is_constant ? " constant " : " global ");
    ir_print_type(out, global->value_type);
    if (global->initializer) {
      buffer_put8(out, ' ');
      ir_print_constant(out, global->initializer);
    }
  } else {
    const IrConstant *target = global->initializer;
    buffer_print(out, global->kind == IR_GLOBAL_ALIAS ? " alias " : " ifunc ");
    ir_print_type(out, global->value_type);
    buffer_print(out, ", ");
    (has_implied_type(target) ? ir_print_constant : ir_print_typed_constant)(out, target);
  }
  print_placement(out, global, ", ");
  print_global_attachments(out, global, global->attachments, ", ");
  print_function_attributes(out, global->signature.function, 0);
  buffer_put8(out, '\n');
}

static void print_quoted_line(Buffer *out, const char *label, String text) {
  buffer_print(out, label);
  ir_print_quoted(out, text);
  buffer_put8(out, '\n');
}

static void print_assembly(Buffer *out, String text) {
  while (text.length) {
    const char *newline = memchr(text.bytes, '\n', text.length);
    size_t length = newline ? (size_t)(newline - text.bytes) : text.length, taken = length + (newline != NULL);
    print_quoted_line(out, "module asm ", (String){text.bytes, length});
    text = (String){text.bytes + taken, text.length - taken};
  }
}

static void print_named_struct(Buffer *out, const IrType *type) {
  IrType body = *type;
  body.name = (String){0};
  body.is_numbered = false;
  ir_print_type(out, type);
  buffer_print(out, " = type ");
  if (type->is_sized || type->count)
    ir_print_type(out, &body);
  else
    buffer_print(out, "opaque");
  buffer_put8(out, '\n');
}

static int compare_names(const void *a, const void *b) {
  return strcmp((*(const IrGlobal *const *)a)->name.bytes, (*(const IrGlobal *const *)b)->name.bytes);
}

/* They have no types, and with opaque pointers any will do. */
static void print_runtime_symbols(Buffer *out, const IrModule *module) {
  VEC(const IrGlobal *) symbols = {0};
  for (const IrRuntimeSymbol *symbol = module->shared->runtime_symbols; symbol; symbol = symbol->next)
    if (!symbol->global.intrinsic && !string_starts_with(symbol->global.name, STRING("llvm.")) &&
        !ir_find_global(module, symbol->global.name))
      VEC_PUSH(out->arena, &symbols, &symbol->global);
  if (symbols.count) qsort((void *)symbols.items, symbols.count, sizeof(const IrGlobal *), compare_names);
  VEC_FOR_EACH (symbol, &symbols) {
    bool is_function = (*symbol)->kind == IR_GLOBAL_FUNCTION;
    if (is_function) buffer_print(out, "declare void ");
    ir_print_name(out, '@', (*symbol)->name);
    buffer_print(out, is_function ? "()\n" : " = external global i8\n");
  }
}

/* Debug information may still name what the optimizer has dropped. */
static bool is_printed(const IrModule *module, const IrGlobal *global) {
  return !global->is_dropped || (module->metadata && module->metadata->units && !module->printing.omits_debug);
}

static void end_paragraph(Buffer *out, size_t *start) {
  if (out->size > *start) buffer_put8(out, '\n');
  *start = out->size;
}

static void print_all_but_functions(Buffer *out, IrModule *module) {
  size_t start = out->size;
  if (module->source_filename.length) print_quoted_line(out, "source_filename = ", module->source_filename);
  if (module->data_layout.length) print_quoted_line(out, "target datalayout = ", module->data_layout);
  String triple = module->printing.triple.length ? module->printing.triple : module->triple;
  if (triple.length) print_quoted_line(out, "target triple = ", triple);
  print_assembly(out, module->assembly);
  end_paragraph(out, &start);
  VEC_FOR_EACH (type, &module->named_structs) print_named_struct(out, *type);
  VEC_FOR_EACH (comdat, &module->comdats) {
    ir_print_name(out, '$', (*comdat)->name);
    buffer_printf(out, " = comdat %s\n",
                  (*comdat)->deduplicates ? ir_selection_names[(*comdat)->selection] : "nodeduplicate");
  }
  end_paragraph(out, &start);
  VEC_FOR_EACH (global, &module->globals)
    if ((*global)->kind != IR_GLOBAL_FUNCTION && is_printed(module, *global)) print_global(out, *global);
  end_paragraph(out, &start);
  print_runtime_symbols(out, module);
}

static void print_declaration(Buffer *out, const IrModule *module, const IrGlobal *function) {
  /* LLVM infers an intrinsic's declaration, and passes call some that have none. */
  if (function->intrinsic > IR_UNKNOWN_INTRINSIC && !print_is_verbatim(module)) return;
  buffer_print(out, "declare");
  print_global_attachments(out, function, function->attachments, " ");
  print_prototype(out, function, NULL);
  buffer_put8(out, '\n');
}

/* So may other metadata, rarely. The nodes are at `start`; a name that only begins like one there does no harm. */
static void print_dropped_but_named(Buffer *out, const IrModule *module, size_t start) {
  VEC(size_t) mentions = {0};
  for (size_t i = start; i < out->size; i++)
    if (out->bytes[i] == '@') VEC_PUSH(out->arena, &mentions, i);
  Buffer name = {.arena = out->arena};
  VEC_FOR_EACH (global, &module->globals) {
    if (!mentions.count || is_printed(module, *global)) continue;
    name.size = 0;
    ir_print_global_reference(&name, *global);
    bool is_named = false;
    VEC_FOR_EACH (at, &mentions)
      is_named |= string_starts_with((String){(char *)out->bytes + *at, out->size - *at}, buffer_string(&name));
    if (is_named)
      (*global)->kind == IR_GLOBAL_FUNCTION ? print_declaration(out, module, *global) : print_global(out, *global);
  }
}

void ir_print_module(Buffer *out, IrModule *module, const String *definitions) {
  Buffer text = {.arena = out->arena};
  Numbering numbering = {0};
  print_all_but_functions(&text, module);
  uint64_t size = text.size;
  for (uint32_t i = 0; i < module->globals.count; i++) size += definitions[i].length;
  buffer_reserve(out, size + size / 4);
  print_renumbered(out, &numbering, buffer_string(&text));
  VEC_FOR_EACH (item, &module->globals) {
    const IrGlobal *global = *item;
    if (global->kind != IR_GLOBAL_FUNCTION || !is_printed(module, global)) continue;
    text.size = 0;
    if (!global->is_defined) print_declaration(&text, module, global);
    numbering.bodies++;
    print_renumbered(out, &numbering, global->is_defined ? definitions[global->index] : buffer_string(&text));
  }
  text.size = 0;
  if (module->named_metadata.count) buffer_put8(&text, '\n');
  print_named_metadata(&text, module);
  print_renumbered(out, &numbering, buffer_string(&text));
  size_t start = out->size;
  print_numbered_nodes(out, module, &numbering);
  print_dropped_but_named(out, module, start);
}
