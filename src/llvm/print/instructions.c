/* Prints instructions, debug records and blocks. */
#include "graph/attribute.h"
#include "ir/print/print.h"
#include "llvm/print/writer.h"

#include <inttypes.h>

#define NEW_LINE "\n          "

static void show_list(Writer *writer, const char *first, const Use *operands, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) show_format(writer, "$s$o", i ? ", " : first, operands[i].value);
}

static void show_opcode(Writer *writer, const Value *self) {
  static const char *const tail_marks[] = {"", "tail ", "musttail ", "notail "};
  show_format(writer, "$s$s", self->op == IR_CALL ? tail_marks[self->detail % COUNT_OF(tail_marks)] : "",
              graph_op_name(self));
  if ((self->op == IR_LOAD || self->op == IR_STORE) && self->ordering) show_format(writer, " atomic");
  if (self->op == IR_CMPXCHG && self->flags & IR_WEAK) show_format(writer, " weak");
  if (graph_has(self, IR_OP_ALIGNED) && self->op != IR_ALLOCA && self->flags & IR_VOLATILE)
    show_format(writer, " volatile");
  ir_print_flags(writer->out, self->flags & graph_allowed_flags(self));
  if (self->op == IR_ICMP || self->op == IR_FCMP) show_format(writer, " $s", ir_predicate_name(self->detail));
  if (self->op == IR_ATOMICRMW) show_format(writer, " $s", ir_update_name(self->detail));
}

static void show_memory_details(Writer *writer, const Value *self) {
  if (self->ordering && self->scope != GRAPH_SYSTEM)
    show_format(writer, " syncscope($q)", graph_scope_name(graph_of(self), self->scope));
  if (self->ordering) show_format(writer, " $s", ir_ordering_name(self->ordering));
  if (self->op == IR_CMPXCHG) show_format(writer, " $s", ir_ordering_name(self->detail));
  if (self->op != IR_FENCE) buffer_printf(writer->out, ", align %" PRIu64, BIT(self->log_alignment));
  if (self->op == IR_ALLOCA && self->type->address_space)
    show_format(writer, ", addrspace($u)", self->type->address_space);
}

static void show_call(Writer *writer, const Value *self) {
  const Value *callee = graph_callee(self), *function = self->parent ? self->parent->parent : NULL;
  uint32_t count = graph_argument_count(self);
  show_convention(writer, self->convention);
  show_format(writer, "$a", graph_attributes_at(self, PLACE_RESULT));
  if (self->op != IR_CALLBR && callee && (callee->type->address_space || !function || !function->global->module))
    show_format(writer, " addrspace($u)", callee->type->address_space);
  show_format(writer, " $t $v(", self->inner->is_variadic ? self->inner : self->type, callee);
  for (uint32_t i = 0; i < count; i++) {
    const Value *argument = graph_operand(self, i);
    show_format(writer, argument ? "$s$t$a $v" : "$s<null operand!>", i ? ", " : "", argument ? argument->type : NULL,
                graph_attributes_at(self, PLACE_FIRST_PARAMETER + i), argument);
  }
  bool forwards = self->op == IR_CALL && self->detail == IR_MUST_TAIL && function && function->inner->is_variadic;
  show_format(writer, !forwards ? ")" : count ? ", ...)" : "...)");
  Value *group = graph_attributes_at(self, PLACE_FUNCTION);
  if (group) show_format(writer, " #$u", number_group(writer, group));
  for (uint32_t i = 0; i < graph_bundle_count(self); count += graph_bundle_size(self, i++)) {
    show_format(writer, i ? ", $q(" : " [ $q(", graph_bytes(graph_operand(self->bundles, i)));
    show_list(writer, "", self->operands + count, graph_bundle_size(self, i));
    show_format(writer, i + 1 < graph_bundle_count(self) ? ")" : ") ]");
  }
  if (self->op == IR_CALL) return;
  const Use *successors = graph_successor(self, 0);
  show_format(writer, self->op == IR_INVOKE ? NEW_LINE "to $o unwind " : NEW_LINE "to $o [", successors->value);
  show_list(writer, "", successors + 1, graph_successor_count(self) - 1);
  if (self->op == IR_CALLBR) show_format(writer, "]");
}

static void show_funclet(Writer *writer, const Value *self) {
  const Use *operands = self->operands;
  uint32_t count = self->operand_count;
  if (self->op == IR_CATCHPAD || self->op == IR_CLEANUPPAD) {
    show_format(writer, " within $v [", operands[count - 1].value);
    show_list(writer, "", operands, count - 1);
    show_format(writer, "]");
    return;
  }
  bool is_switch = self->op == IR_CATCHSWITCH, has_target = is_switch ? self->detail : count > 1;
  show_format(writer, is_switch ? " within $v [" : " from $v", operands[0].value);
  if (is_switch) show_list(writer, "", operands + 1 + has_target, count - 1 - has_target);
  show_format(writer,
              self->op == IR_CATCHRET ? "$s to $o"
              : has_target            ? "$s unwind $o"
                                      : "$s unwind to caller",
              is_switch ? "]" : "", has_target ? operands[1].value : NULL);
}

/* A type that all the operands have is written once. */
static void show_operands(Writer *writer, const Value *self) {
  const uint64_t always_typed = BIT(IR_SELECT) | BIT(IR_STORE) | BIT(IR_SHUFFLEVECTOR) | BIT(IR_CMPXCHG) |
                                BIT(IR_ATOMICRMW) | BIT(IR_GEP) | BIT(IR_LOAD);
  const Value *first = self->operand_count ? graph_operand(self, 0) : NULL;
  bool is_each_typed = !first || (self->op < 64 && always_typed & BIT(self->op));
  for (uint32_t i = 1; !is_each_typed && i < self->operand_count; i++)
    is_each_typed = graph_operand(self, i) && graph_operand(self, i)->type != first->type;
  for (uint32_t i = 0; i < self->operand_count; i++)
    show_format(writer, !i ? " $o" : is_each_typed ? ", $o" : ", $v", graph_operand(self, i));
}

static void show_regular(Writer *writer, const Value *self) {
  if (self->op == IR_GEP || self->op == IR_LOAD)
    show_format(writer, " $t,", self->op == IR_GEP ? self->inner : self->type);
  show_operands(writer, self);
  if (graph_has(self, IR_OP_CAST) || self->op == IR_VA_ARG)
    show_format(writer, self->op == IR_VA_ARG ? ", $t" : " to $t", self->type);
  if (self->op == IR_RET && !self->operand_count) show_format(writer, " void");
  if (self->op == IR_SHUFFLEVECTOR) show_mask(writer, self->type, self->indices->bytes);
  if (graph_has(self, IR_OP_ALIGNED) || self->op == IR_FENCE) show_memory_details(writer, self);
}

static void show_details(Writer *writer, const Value *self) {
  const Use *operands = self->operands;
  uint32_t count = self->operand_count;
  switch (self->op) {
  case IR_BR:
    count == 1 ? show_operands(writer, self)
               : show_format(writer, " $o, $o, $o", operands[0].value, operands[2].value, operands[1].value);
    return;
  case IR_SWITCH:
    show_format(writer, " $o, $o [", operands[0].value, operands[1].value);
    for (uint32_t i = 2; i < count; i++) show_format(writer, "\n    $o, $o", self->partners[i], operands[i].value);
    show_format(writer, "\n  ]");
    return;
  case IR_INDIRECTBR:
    show_format(writer, " $o, [", operands[0].value);
    show_list(writer, "", operands + 1, count - 1);
    show_format(writer, "]");
    return;
  case IR_PHI:
    show_format(writer, " $t ", self->type);
    for (uint32_t i = 0; i < count; i++)
      show_format(writer, "$s[ $v, $v ]", i ? ", " : "", operands[i].value, self->partners[i]);
    return;
  case IR_EXTRACTVALUE:
  case IR_INSERTVALUE: {
    const IrPath *path = self->indices->bytes;
    show_list(writer, " ", operands, count);
    for (uint32_t i = 0; i < path->count; i++) show_format(writer, ", $u", path->indices[i]);
    return;
  }
  case IR_LANDINGPAD:
    show_format(writer, self->flags & IR_CLEANUP ? " $t" NEW_LINE "cleanup" : " $t", self->type);
    for (uint32_t i = 0; i < count; i++)
      show_format(writer, NEW_LINE "$s $o", operands[i].value->type->kind == IR_TYPE_ARRAY ? "filter" : "catch",
                  operands[i].value);
    return;
  case IR_ALLOCA:
    show_format(writer, self->flags & IR_HOLDS_ERROR ? " swifterror $t" : " $t", self->inner);
    if (operands[0].value != graph_small_integer(graph_of(self), 32, 1)) show_format(writer, ", $o", operands[0].value);
    show_memory_details(writer, self);
    return;
  default:
    (self->op >= IR_CATCHSWITCH && self->op <= IR_CLEANUPRET ? show_funclet
     : graph_has(self, IR_OP_CALL)                           ? show_call
                                                             : show_regular)(writer, self);
  }
}

static void comment_on_relocate(Writer *writer, const Value *self) {
  const Value *token = graph_operand(self, 0);
  if (graph_is(token, IR_LANDINGPAD) && token->parent && graph_real_use(token->parent->uses))
    token = graph_real_use(token->parent->uses)->user;
  uint32_t count = 0;
  const Use *live = graph_has(token, IR_OP_CALL) ? graph_find_bundle(token, STRING("gc-live"), &count) : NULL;
  const Value *base = graph_operand(self, 1), *derived = graph_operand(self, 2);
  if (graph_is_integer(base) && graph_is_integer(derived) && MAX(graph_index(base), graph_index(derived)) < count)
    show_format(writer, " ; ($v, $v)", live[graph_index(base)].value, live[graph_index(derived)].value);
}

static void show_record(Writer *writer, const Value *self) {
  show_format(writer, "#$s(", debug_record_names[self->op]);
  for (uint32_t i = 0; i < self->operand_count; i++)
    show_format(writer, "$m, ",
                graph_operand(self, self->op != DEBUG_LABEL && i <= RECORD_VALUE ? RECORD_VALUE - i : i));
  show_format(writer, "$m)", self->location);
}

void show_instruction(Writer *writer, const Value *instruction) {
  if (instruction->kind == KIND_RECORD) {
    show_record(writer, instruction);
    return;
  }
  show_format(writer, instruction->type->kind == IR_TYPE_VOID ? "  " : "  $v = ", instruction);
  show_opcode(writer, instruction);
  show_details(writer, instruction);
  show_attachments(writer, instruction, ", ");
  if (graph_called_intrinsic(instruction) == IR_INTRINSIC_GC_RELOCATE && graph_argument_count(instruction) == 3)
    comment_on_relocate(writer, instruction);
}

static void show_predecessors(Writer *writer, const Value *block, size_t line_start) {
  enum { COMMENT_COLUMN = 50 };
  do buffer_put8(writer->out, ' ');
  while (writer->out->size - line_start < COMMENT_COLUMN);
  bool has_any = false;
  for (const Use *use = block->uses; use; use = use->next) {
    if (!graph_has(use->user, IR_OP_ENDS_BLOCK)) continue;
    show_format(writer, has_any ? ", $v" : "; preds = $v", use->user->parent);
    has_any = true;
  }
  if (!has_any) show_format(writer, "; No predecessors!");
}

void show_block(Writer *writer, const Value *block) {
  bool is_entry = block->parent && !block->previous;
  size_t line_start = writer->out->size + 1;
  if (block->name)
    show_name(writer, "\n", graph_name(block));
  else if (!is_entry)
    show_format(writer, block->parent ? "\n$u" : "\n<badref>", block->number);
  if (block->name || !is_entry) show_format(writer, ":");
  if (!is_entry) show_predecessors(writer, block, line_start);
  show_format(writer, "\n");
  const Value *last = graph_skip_records(block->instructions.last, true);
  for (const Value *instruction = block->instructions.first; last && instruction != last->next;
       instruction = instruction->next) {
    if (instruction->kind == KIND_RECORD) show_format(writer, "    ");
    show_instruction(writer, instruction);
    show_format(writer, "\n");
  }
}
