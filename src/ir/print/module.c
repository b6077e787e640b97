/* Prints attributes, prototypes and everything else outside function bodies. */
#include "ir/print/printer.h"
#include "ir/shared.h"

#include <stdlib.h>

void print_convention(Buffer *out, uint32_t convention) {
  if (convention == IR_CC_C) return;
  if (ir_convention_name(convention))
    buffer_printf(out, " %s", ir_convention_name(convention));
  else
    buffer_printf(out, " cc %u", convention);
}

void print_attributes(Buffer *out, const IrAttributes *attributes, uint64_t omitted) {
  if (!attributes) return;
  FOR_EACH_BIT (attribute, attributes->flags & ~omitted) {
    buffer_printf(out, " %s", ir_attribute_name(attribute));
    if (attribute != IR_BYVAL && attribute != IR_SRET && attribute != IR_ELEMENTTYPE) continue;
    buffer_put8(out, '(');
    if (attributes->type)
      ir_print_type(out, attributes->type);
    else
      buffer_print(out, "i8");
    buffer_put8(out, ')');
  }
  if (attributes->alignment) buffer_printf(out, " align %u", attributes->alignment);
  if (attributes->stack_alignment) buffer_printf(out, " alignstack(%u)", attributes->stack_alignment);
  for (uint32_t i = 0; i < attributes->string_count; i++) {
    buffer_put8(out, ' ');
    print_quoted(out, attributes->strings[i].key);
    if (!attributes->strings[i].value.length) continue;
    buffer_put8(out, '=');
    print_quoted(out, attributes->strings[i].value);
  }
}

static void print_linkage(Buffer *out, const IrGlobal *global) {
  static const char *const linkages[] = {"",          " private",      " internal",   " available_externally",
                                         " linkonce", " linkonce_odr", " weak",       " weak_odr",
                                         " common",   " appending",    " extern_weak"};
  static const char *const visibilities[] = {"", " hidden", " protected"};
  static const char *const models[] = {"", " thread_local", " thread_local(localdynamic)", " thread_local(initialexec)",
                                       " thread_local(localexec)"};
  bool is_plain_external = global->kind == IR_GLOBAL_VARIABLE && !global->is_defined && !global->linkage;
  bool is_local = global->linkage == IR_LINK_PRIVATE || global->linkage == IR_LINK_INTERNAL;
  buffer_printf(out, "%s%s%s%s", is_plain_external ? " external" : linkages[global->linkage],
                global->is_dso_local && !is_local ? " dso_local" : "", visibilities[global->visibility],
                models[global->tls_model]);
}

static void print_placement(Buffer *out, const IrGlobal *global, const char *separator) {
  if (global->section.length) {
    buffer_printf(out, "%ssection ", separator);
    print_quoted(out, global->section);
  }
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
  print_typed_constant(out, constant);
}

void print_prototype(Buffer *out, const IrGlobal *function) {
  const IrSignature *signature = &function->signature;
  const IrType *type = signature->type;
  print_linkage(out, function);
  print_convention(out, signature->convention);
  print_attributes(out, signature->result, BIT(IR_NO_WRITES));
  buffer_put8(out, ' ');
  ir_print_type(out, type->element);
  buffer_put8(out, ' ');
  ir_print_name(out, '@', function->name);
  buffer_put8(out, '(');
  for (uint32_t i = 0; i < type->count; i++) {
    if (i) buffer_print(out, ", ");
    ir_print_type(out, type->members[i]);
    print_attributes(out, ir_parameter_attributes(signature, i), BIT(IR_NO_WRITES));
    if (function->is_defined) buffer_printf(out, " %%v%u", i + 1);
  }
  buffer_print(out, !type->is_variadic ? ")" : type->count ? ", ...)" : "...)");
  if (function->has_unnamed_address) buffer_print(out, " unnamed_addr");
  print_address_space(out, function->address_space);
  print_attributes(out, signature->function, 0);
  print_placement(out, function, " ");
  if (function->strategy) buffer_printf(out, " gc \"%s\"", ir_strategy_name(function->strategy));
  print_labelled_constant(out, " prefix ", function->prefix);
  print_labelled_constant(out, " prologue ", function->prologue);
  print_labelled_constant(out, " personality ", function->personality);
}

/* A variable, an alias or an ifunc. */
static void print_global(Buffer *out, const IrGlobal *global) {
  ir_print_name(out, '@', global->name);
  buffer_print(out, " =");
  print_linkage(out, global);
  if (global->has_unnamed_address) buffer_print(out, " unnamed_addr");
  if (global->kind == IR_GLOBAL_VARIABLE) {
    print_address_space(out, global->address_space);
    buffer_print(out, global->is_constant ? " constant " : " global ");
    ir_print_type(out, global->value_type);
    if (global->initializer) {
      buffer_put8(out, ' ');
      ir_print_constant(out, global->initializer);
    }
    print_placement(out, global, ", ");
  } else {
    const IrConstant *target = global->initializer;
    bool is_bare = target->kind == IR_CONSTANT_ADDRESS && !target->offset &&
                   target->type->address_space == target->global->address_space;
    buffer_print(out, global->kind == IR_GLOBAL_ALIAS ? " alias " : " ifunc ");
    ir_print_type(out, global->value_type);
    buffer_print(out, ", ");
    (is_bare ? print_typed_constant : ir_print_constant)(out, target); /* Here an expression has no type before it. */
  }
  buffer_put8(out, '\n');
}

static void print_quoted_line(Buffer *out, const char *label, String text) {
  buffer_print(out, label);
  print_quoted(out, text);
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

static void print_flags(Buffer *out, const IrModule *module) {
  if (!module->flags.count) return;
  for (uint32_t i = 0; i < module->flags.count; i++)
    buffer_printf(out, "%s!%u", i ? ", " : "!llvm.module.flags = !{", i);
  buffer_print(out, "}\n");
  for (uint32_t i = 0; i < module->flags.count; i++) {
    const IrModuleFlag *flag = &module->flags.items[i];
    buffer_printf(out, "!%u = !{i32 %u, !", i, flag->behavior);
    print_quoted(out, flag->key);
    if (flag->text.bytes) {
      buffer_print(out, ", !");
      print_quoted(out, flag->text);
    } else {
      buffer_printf(out, ", i%d %lld", fits_signed(flag->number, 32) ? 32 : 64, (long long)flag->number);
    }
    buffer_print(out, "}\n");
  }
}

static void end_paragraph(Buffer *out, size_t *start) {
  if (out->size > *start) buffer_put8(out, '\n');
  *start = out->size;
}

void ir_print_module(Buffer *out, IrModule *module) {
  size_t start = out->size;
  if (module->source_filename.length) print_quoted_line(out, "source_filename = ", module->source_filename);
  if (module->triple.length) print_quoted_line(out, "target triple = ", module->triple);
  print_assembly(out, module->assembly);
  print_flags(out, module);
  end_paragraph(out, &start);
  VEC_FOR_EACH (type, &module->named_structs) print_named_struct(out, *type);
  VEC_FOR_EACH (comdat, &module->comdats) {
    ir_print_name(out, '$', (*comdat)->name);
    buffer_print(out, (*comdat)->deduplicates ? " = comdat any\n" : " = comdat nodeduplicate\n");
  }
  end_paragraph(out, &start);
  VEC_FOR_EACH (global, &module->globals)
    if ((*global)->kind != IR_GLOBAL_FUNCTION) print_global(out, *global);
  end_paragraph(out, &start);
  VEC_FOR_EACH (global, &module->globals) {
    if ((*global)->kind != IR_GLOBAL_FUNCTION || (*global)->is_defined || (*global)->intrinsic > IR_UNKNOWN_INTRINSIC)
      continue;
    buffer_print(out, "declare");
    print_prototype(out, *global);
    buffer_put8(out, '\n');
  }
  print_runtime_symbols(out, module);
}
