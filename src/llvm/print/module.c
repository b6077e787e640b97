/* Prints globals and modules, and has the API's functions that print. */
#include "graph/attribute.h"
#include "ir/print/print.h"
#include "support/words.h"
#include "llvm/print/writer.h"

#include <stdio.h>
#include <stdlib.h>

static void show_marks(Writer *writer, const IrGlobal *traits, IrGlobalMark first, IrGlobalMark last,
                       const char *separator) {
  for (IrGlobalMark mark = first; mark <= last; mark++)
    if (traits->marks & BIT(mark)) show_format(writer, "$s$s", separator, ir_global_marks[mark]);
}

static void show_labelled(Writer *writer, const char *separator, const char *label, String text) {
  if (text.length) show_format(writer, "$s$s $q", separator, label, text);
}

static void show_linkage(Writer *writer, const Value *global) {
  IrGlobal traits = global->global->traits;
  traits.kind = global->op;
  traits.is_defined = graph_is_defined(global);
  traits.is_dso_local &= !graph_is_bound(global);
  ir_print_linkage(writer->out, &traits);
}

static void show_unnamed_address(Writer *writer, const IrGlobal *traits) {
  if (traits->has_unnamed_address) show_format(writer, " unnamed_addr");
  show_marks(writer, traits, IR_MARK_LOCAL_UNNAMED_ADDRESS, IR_MARK_LOCAL_UNNAMED_ADDRESS, " ");
}

static void show_placement(Writer *writer, const Value *global, const char *separator) {
  const IrGlobal *traits = &global->global->traits;
  const Comdat *comdat = global->global->comdat;
  show_labelled(writer, separator, "section", traits->section);
  show_labelled(writer, separator, "partition", traits->partition);
  show_labelled(writer, separator, "code_model", string_of(ir_code_model_names[traits->code_model]));
  show_marks(writer, traits, IR_MARK_NO_SANITIZE_ADDRESS, IR_MARK_DYNAMICALLY_INITIALIZED, separator);
  if (comdat) show_format(writer, "$scomdat", separator);
  if (comdat && !string_equal(graph_bytes(comdat->name), graph_name(global))) {
    show_name(writer, "($", graph_bytes(comdat->name));
    show_format(writer, ")");
  }
  if (traits->alignment) show_format(writer, "$salign $u", separator, traits->alignment);
}

static void show_group(Writer *writer, const Value *global) {
  Value *group = graph_attributes_at(global, PLACE_FUNCTION);
  if (group) show_format(writer, " #$u", number_group(writer, group));
}

/* A variable, an alias or an ifunc. */
static void show_global(Writer *writer, const Value *global) {
  const IrGlobal *traits = &global->global->traits;
  const Value *operand = graph_operand(global, 0);
  show_format(writer, "$v =", global);
  show_linkage(writer, global);
  show_unnamed_address(writer, traits);
  if (global->op == IR_GLOBAL_VARIABLE) {
    if (global->type->address_space) show_format(writer, " addrspace($u)", global->type->address_space);
    show_marks(writer, traits, IR_MARK_EXTERNALLY_INITIALIZED, IR_MARK_EXTERNALLY_INITIALIZED, " ");
    show_format(writer, operand ? " $s $t $v" : " $s $t", traits->is_constant ? "constant" : "global", global->inner,
                operand);
  } else {
    show_format(writer, operand && operand->kind == KIND_EXPRESSION ? " $s $t, $v" : " $s $t, $o",
                global->op == IR_GLOBAL_ALIAS ? "alias" : "ifunc", global->inner, operand);
  }
  show_placement(writer, global, ", ");
  show_attachments(writer, global, ", ");
  show_group(writer, global);
}

static void show_prototype(Writer *writer, const Value *function) {
  static const char *const labels[FUNCTION_OPERANDS] = {"personality", "prefix", "prologue"};
  const Type *type = function->inner;
  show_linkage(writer, function);
  show_convention(writer, function->convention);
  show_format(writer, "$a $t $v(", graph_attributes_at(function, PLACE_RESULT), type->element, function);
  for (uint32_t i = 0; i < type->count; i++)
    show_format(writer, graph_is_defined(function) ? "$s$t$a $v" : "$s$t$a", i ? ", " : "", type->members[i],
                graph_attributes_at(function, PLACE_FIRST_PARAMETER + i), function->global->arguments[i]);
  show_format(writer, !type->is_variadic ? ")" : type->count ? ", ...)" : "...)");
  show_unnamed_address(writer, &function->global->traits);
  if (function->type->address_space) show_format(writer, " addrspace($u)", function->type->address_space);
  show_group(writer, function);
  show_placement(writer, function, " ");
  show_labelled(writer, " ", "gc", function->global->traits.collector);
  for (uint32_t i = FUNCTION_PREFIX; i <= FUNCTION_OPERANDS; i++)
    if (graph_operand(function, i % FUNCTION_OPERANDS))
      show_format(writer, " $s $o", labels[i % FUNCTION_OPERANDS], graph_operand(function, i % FUNCTION_OPERANDS));
}

static void show_function(Writer *writer, const Value *function) {
  const Value *group = graph_attributes_at(function, PLACE_FUNCTION);
  number_locals(writer, function);
  if (group && graph_operand(group, 0)->op) {
    show_format(writer, "; Function Attrs:");
    for (uint32_t i = 0; i < group->operand_count && graph_operand(group, i)->op; i++)
      show_attribute(writer, graph_operand(group, i), false);
    show_format(writer, "\n");
  }
  bool is_defined = graph_is_defined(function);
  show_format(writer, is_defined ? "define" : "declare");
  if (!is_defined) show_attachments(writer, function, " ");
  show_prototype(writer, function);
  if (is_defined) show_attachments(writer, function, " ");
  if (is_defined) show_format(writer, " {");
  GRAPH_FOR_EACH (block, function->global->blocks) show_block(writer, block);
  show_format(writer, is_defined ? "}\n" : "\n");
}

static void show_struct(Writer *writer, const Type *type) {
  show_format(writer, "$t = type ", type);
  graph_print_members(writer->out, type, number_struct, writer);
}

static void show_comdats(Writer *writer, const Module *module) {
  static const char *const kinds[] = {"any", "exactmatch", "largest", "nodeduplicate", "samesize"};
  static const IrGlobalKind order[] = {IR_GLOBAL_FUNCTION, IR_GLOBAL_VARIABLE};
  for (size_t i = 0; i < COUNT_OF(order); i++)
    GRAPH_FOR_EACH (global, module->globals[order[i]]) {
      Comdat *comdat = global->global->comdat;
      if (!comdat || comdat->stamp == writer->stamp) continue;
      comdat->stamp = writer->stamp;
      show_name(writer, "\n$", graph_bytes(comdat->name));
      show_format(writer, " = comdat $s\n", kinds[comdat->kind % COUNT_OF(kinds)]);
    }
}

static void show_head(Writer *writer, const Module *module) {
  if (module->name.length && !memchr(module->name.bytes, '\n', module->name.length))
    show_format(writer, "; ModuleID = '$S'\n", module->name);
  if (module->source_filename.length) show_format(writer, "source_filename = $q\n", module->source_filename);
  if (module->layout.text.length) show_format(writer, "target datalayout = $q\n", module->layout.text);
  if (module->triple.length) show_format(writer, "target triple = $q\n", module->triple);
  if (module->assembly.length) show_format(writer, "\n");
  for (String rest = module->assembly; rest.length;) show_format(writer, "module asm $q\n", words_take(&rest, '\n'));
  if (writer->structs.count) show_format(writer, "\n");
  for (int is_named = 0; is_named < 2; is_named++)
    for (uint32_t i = 0; i < writer->structs.count; i++) {
      if ((writer->structs.items[i]->name.length != 0) != is_named) continue;
      show_struct(writer, writer->structs.items[i]);
      show_format(writer, "\n");
    }
  show_comdats(writer, module);
}

static void show_tail(Writer *writer, const Module *module) {
  for (uint32_t i = 0; i < writer->groups.count; i++) {
    const Value *group = writer->groups.items[i];
    show_format(writer, "$sattributes #$u = {", i ? "" : "\n", i);
    for (uint32_t j = 0; j < group->operand_count; j++) show_attribute(writer, graph_operand(group, j), true);
    show_format(writer, " }\n");
  }
  if (module->first_named) show_format(writer, "\n");
  for (const NamedMetadata *named = module->first_named; named; named = named->next) {
    show_metadata_name(writer, graph_bytes(named->name));
    show_format(writer, " = !{");
    for (uint32_t i = 0; i < named->tuple->operand_count; i++)
      show_format(writer, i ? ", $m" : "$m", graph_operand(named->tuple, i));
    show_format(writer, "}\n");
  }
  for (uint32_t i = 0; i < writer->nodes.count; i++) {
    show_format(writer, "$s!$u = ", i ? "" : "\n", i);
    show_node(writer, writer->nodes.items[i]);
    show_format(writer, "\n");
  }
}

static void show_module(Writer *writer, const Module *module) {
  number_structs(writer);
  number_module(writer);
  show_head(writer, module);
  GRAPH_FOR_EACH_GLOBAL (global, module) {
    if (graph_is_function(global) || !global->previous) show_format(writer, "\n");
    if (graph_is_function(global)) number_nodes(writer, global);
    (graph_is_function(global) ? show_function : show_global)(writer, global);
    if (!graph_is_function(global)) show_format(writer, "\n");
  }
  show_tail(writer, module);
}

static bool names_node(const Value *value) {
  bool is_named = graph_is_function(value);
  for (uint32_t i = 0; graph_is(value, IR_CALL) && i < value->operand_count; i++)
    is_named |= graph_operand(value, i) && graph_operand(value, i)->kind == KIND_NODE;
  return is_named;
}

static void show_placed_value(Writer *writer, const Value *value) {
  const Value *function = value;
  while (function && function->kind != KIND_GLOBAL) function = function->parent;
  writer->module = function ? function->global->module : NULL;
  number_module(writer);
  for (const Value *other = writer->module && names_node(value) ? writer->module->globals[IR_GLOBAL_FUNCTION].first
                                                                : NULL;
       other && other != function; other = other->next)
    number_nodes(writer, other);
  if (function && graph_is_function(function)) {
    number_nodes(writer, function);
    number_locals(writer, function);
    GRAPH_FOR_EACH (block, function->global->blocks)
      GRAPH_FOR_EACH (call, block->instructions)
        if (graph_has(call, IR_OP_CALL)) number_group(writer, graph_attributes_at(call, PLACE_FUNCTION));
  }
  if (value->kind == KIND_GLOBAL) (graph_is_function(value) ? show_function : show_global)(writer, value);
  if (value->kind == KIND_GLOBAL && value->op > IR_GLOBAL_FUNCTION) show_format(writer, "\n");
  if (value->kind == KIND_BLOCK) show_block(writer, value);
  if (value->kind == KIND_ARGUMENT) show_format(writer, "$o", value);
  if (value->kind <= KIND_RECORD) show_instruction(writer, value);
}

/* The API */

static Writer *begin(Writer *writer, Graph *graph, const Module *module) {
  *writer = (Writer){.out = &writer->text,
                     .arena.trap = graph->arena.trap,
                     .text.arena = &writer->arena,
                     .stamp = ++graph->stamp,
                     .module = module};
  return writer;
}

static char *finish(Writer *writer) {
  char *text = llvm_message(buffer_string(writer->out));

  arena_release(&writer->arena);
  return text;
}

API char *LLVMPrintModuleToString(Module *module) {
  Writer writer;
  show_module(begin(&writer, module->graph, module), module);
  return finish(&writer);
}

API char *LLVMPrintTypeToString(Type *type) {
  if (!type) return llvm_message(STRING("Printing <null> Type"));
  Writer writer;
  begin(&writer, type->graph, NULL);
  type->is_identified ? show_struct(&writer, type) : show_format(&writer, "$t", type);
  return finish(&writer);
}

API char *LLVMPrintValueToString(Value *value) {
  if (!value) return llvm_message(STRING("Printing <null> Value"));
  Writer writer;
  begin(&writer, graph_of(value), NULL);
  if (graph_is_placed(value))
    show_placed_value(&writer, value);
  else
    show_format(&writer, graph_is_metadata(value) ? "$m" : "$o", value);
  if (value->kind == KIND_NODE && !is_written_in_place(value)) {
    show_format(&writer, " = ");
    show_node(&writer, value);
  }
  return finish(&writer);
}

API char *LLVMPrintDbgRecordToString(Value *record) {
  return record ? LLVMPrintValueToString(record) : llvm_message(STRING("Printing <null> DbgRecord"));
}

API Bool LLVMPrintModuleToFile(Module *module, const char *path, char **message) {
  char *text = LLVMPrintModuleToString(module);
  Bool has_failed = llvm_write_file(path, string_of(text), message);
  free(text);
  return has_failed;
}

static void dump(char *text) {
  fputs(text, stderr);
  free(text);
}

API void LLVMDumpModule(Module *module) { dump(LLVMPrintModuleToString(module)); }
API void LLVMDumpType(Type *type) { dump(LLVMPrintTypeToString(type)); }
API void LLVMDumpValue(Value *value) { dump(LLVMPrintValueToString(value)); }
