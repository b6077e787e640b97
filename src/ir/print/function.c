/* Prints function bodies. */
#include "ir/funclets.h"
#include "ir/print/printer.h"

#include <inttypes.h>

static void print_opcode(const Printer *printer) {
  static const char *const tail_marks[] = {"", "tail ", "musttail ", "notail "};
  const IrInst *inst = printer->inst;
  bool is_address = inst->op == IR_PTRTOINT && (inst->flags & IR_ADDRESS_ONLY) && printer->is_verbatim;
  print_format(printer, "$s$s", inst->op == IR_CALL ? tail_marks[inst->call->tail] : "",
               is_address ? "ptrtoaddr" : ir_op_name(inst->op));
  if ((inst->op == IR_LOAD || inst->op == IR_STORE) && inst->ordering) print_format(printer, " atomic");
  if (inst->op == IR_CMPXCHG && (inst->flags & IR_WEAK)) print_format(printer, " weak");
  if (inst->op == IR_ALLOCA && (inst->flags & IR_HOLDS_ERROR)) print_format(printer, " swifterror");
  if (ir_op_has(inst->op, IR_OP_ALIGNED) && inst->op != IR_ALLOCA && (inst->flags & IR_VOLATILE))
    print_format(printer, " volatile");
  ir_print_flags(printer->out, inst->flags & ir_allowed_flags(inst->op, inst->type));
}

static void print_memory_details(const Printer *printer) {
  const IrInst *inst = printer->inst;
  bool has_scope = inst->ordering && printer->is_verbatim && inst->text;
  if (has_scope || (inst->ordering && (inst->flags & IR_SINGLE_THREAD))) {
    print_format(printer, " syncscope(");
    ir_print_quoted(printer->out, has_scope ? *inst->text : STRING("singlethread"));
    print_format(printer, ")");
  }
  if (inst->ordering) print_format(printer, " $s", ir_ordering_name(inst->ordering));
  if (inst->op == IR_CMPXCHG) print_format(printer, " $s", ir_ordering_name(inst->detail));
  if (inst->op != IR_FENCE && !(inst->flags & IR_ALIGNMENT_IMPLIED))
    buffer_printf(printer->out, ", align %" PRIu64, BIT(inst->log_alignment));
}

static void print_alloca(const Printer *printer) {
  const IrInst *inst = printer->inst;
  const IrConstant *count = ir_as_constant(printer->function, inst->operands[0]);
  print_format(printer, " $t", inst->element_type);
  if (!count || count->kind != IR_CONSTANT_BITS || count->type->bits != 32 || count->word != 1)
    print_format(printer, ", $o", inst->operands[0]);
  print_memory_details(printer);
  if (inst->type->address_space) print_format(printer, ", addrspace($u)", inst->type->address_space);
}

static void print_shuffle_mask(const Printer *printer) {
  const IrInst *inst = printer->inst;
  print_format(printer, ", <$u x i32> <", (uint32_t)inst->type->count);
  for (uint32_t i = 0; i < inst->type->count; i++)
    print_format(printer, inst->lanes[i] < 0 ? "$si32 poison" : "$si32 $u", i ? ", " : "", (uint32_t)inst->lanes[i]);
  print_format(printer, ">");
}

static void print_landing_pad(const Printer *printer) {
  const IrInst *inst = printer->inst;
  print_format(printer, " $t$s", inst->type, inst->flags & IR_CLEANUP ? " cleanup" : "");
  for (uint32_t i = 0; i < inst->operand_count; i++) {
    bool is_filter = ir_type_of(printer->function, inst->operands[i])->kind == IR_TYPE_ARRAY;
    print_format(printer, is_filter ? " filter $o" : " catch $o", inst->operands[i]);
  }
}

static void print_switch(const Printer *printer, const IrBlock *block) {
  const IrInst *inst = printer->inst;
  print_format(printer, " $o, label $b [\n", inst->operands[0], block->successors[0]);
  for (uint32_t i = 1; i < inst->operand_count; i++)
    print_format(printer, "    $o, label $b\n", inst->operands[i], block->successors[i]);
  print_format(printer, "  ]");
}

static void print_unwind_label(const Printer *printer) {
  IrBlockId unwind = ir_unwind_successor(printer->function, printer->inst->block);
  print_format(printer, unwind == IR_NO_BLOCK ? " unwind to caller" : " unwind label $b", unwind);
}

static void print_funclet_pad(const Printer *printer, const IrBlock *block) {
  const IrInst *inst = printer->inst;
  print_format(printer, " within $v [", inst->operands[0]);
  print_operands(printer, inst->operands + 1, inst->operand_count - 1);
  if (inst->op == IR_CATCHSWITCH) print_labels(printer, block->successors, block->successor_count - inst->detail);
  print_format(printer, "]");
  if (inst->op == IR_CATCHSWITCH) print_unwind_label(printer);
}

static void print_irregular(const Printer *printer, const IrBlock *block) {
  const IrInst *inst = printer->inst;
  const IrValue *operands = inst->operands;
  switch (inst->op) {
  case IR_ICMP:
  case IR_FCMP: print_format(printer, " $s $o, $v", ir_predicate_name(inst->detail), operands[0], operands[1]); return;
  case IR_PHI:
    print_format(printer, " $t", inst->type);
    for (uint32_t i = 0; i < inst->operand_count; i++)
      print_format(printer, "$s [ $v, $b ]", i ? "," : "", operands[i], inst->incoming[i]);
    return;
  case IR_ALLOCA: print_alloca(printer); return;
  case IR_LANDINGPAD: print_landing_pad(printer); return;
  case IR_CATCHSWITCH:
  case IR_CATCHPAD:
  case IR_CLEANUPPAD: print_funclet_pad(printer, block); return;
  case IR_CATCHRET: print_format(printer, " from $v to label $b", operands[0], block->successors[0]); return;
  case IR_CLEANUPRET:
    print_format(printer, " from $v", operands[0]);
    print_unwind_label(printer);
    return;
  case IR_SWITCH: print_switch(printer, block); return;
  case IR_GEP: print_format(printer, " $t, ", inst->element_type); break;
  case IR_LOAD: print_format(printer, " $t, ", inst->type); break;
  case IR_STORE:
    print_format(printer, " $o, $o", operands[1], operands[0]);
    print_memory_details(printer);
    return;
  case IR_ATOMICRMW: print_format(printer, " $s ", ir_update_name(inst->detail)); break;
  case IR_RET: print_format(printer, inst->operand_count ? " " : " void"); break;
  default: print_format(printer, inst->operand_count ? " " : "");
  }

  print_operands(printer, operands, inst->operand_count);
  switch (inst->op) {
  case IR_SHUFFLEVECTOR: print_shuffle_mask(printer); break;
  case IR_EXTRACTVALUE:
  case IR_INSERTVALUE:
    for (uint32_t i = 0; i < inst->path->count; i++) print_format(printer, ", $u", inst->path->indices[i]);
    break;
  case IR_LOAD:
  case IR_FENCE:
  case IR_CMPXCHG:
  case IR_ATOMICRMW: print_memory_details(printer); break;
  case IR_VA_ARG: print_format(printer, ", $t", inst->type); break;
  case IR_BR:
  case IR_INDIRECTBR:
    print_format(printer, inst->op == IR_INDIRECTBR ? ", [" : inst->operand_count ? ", " : " ");
    print_labels(printer, block->successors, block->successor_count);
    print_format(printer, inst->op == IR_INDIRECTBR ? "]" : "");
    break;
  default: break;
  }
}

/* What follows the opcode and its flags. */
static void print_details(const Printer *printer, const IrBlock *block) {
  const IrInst *inst = printer->inst;
  if (ir_is_binary(inst->op))
    print_format(printer, " $o, $v", inst->operands[0], inst->operands[1]);
  else if (ir_is_cast(inst->op))
    print_format(printer, " $o to $t", inst->operands[0], inst->type);
  else
    (ir_is_call(inst->op) ? print_call : print_irregular)(printer, block);
}

/* A built module has no nodes to give these. */
static bool lacks_its_node(const IrFunction *function, const IrInst *inst) {
  if (inst->op != IR_CALL) return false;
  switch (inst->call->intrinsic) {
  case IR_INTRINSIC_NOALIAS_SCOPE_DECL:
  case IR_INTRINSIC_DBG_DECLARE:
  case IR_INTRINSIC_DBG_VALUE:
  case IR_INTRINSIC_DBG_LABEL:
  case IR_INTRINSIC_DBG_ASSIGN:
    return !inst->call->argument_count || !ir_attachment(ir_inst(function, ir_arguments(inst)[0]), IR_MD_OPERAND);
  default: return false;
  }
}

static void print_instruction(Printer *printer, const IrBlock *block, IrValue value) {
  const IrNames *names = printer->function->names;
  const IrInst *written = names && value < names->calls.count ? names->calls.items[value] : NULL;
  const IrInst *inst = printer->inst = written ? written : ir_inst(printer->function, value);
  if (printer->debug) print_records(printer, value);
  if (lacks_its_node(printer->function, inst)) return;
  print_format(printer, inst->type->kind == IR_TYPE_VOID ? "  " : "  $v = ", value);
  if (inst->op == IR_GC_RESULT || inst->op == IR_GC_RELOCATE) {
    print_projection(printer);
  } else {
    print_opcode(printer);
    print_details(printer, block);
  }
  print_attachments(printer, block);
  if (inst->flags & IR_STALE) print_format(printer, " ; stale");
  if (ir_is_call(inst->op) && inst->call->safepoint && inst->call->safepoint != IR_STATEPOINT)
    buffer_printf(printer->out, " ; safepoint %" PRIu64, inst->call->statepoint_id);
  print_format(printer, "\n");
}

void ir_print_function(Buffer *out, const IrFunction *function) {
  Printer printer = print_begin_body(out, function);
  print_place_records(&printer);
  buffer_print(out, "\ndefine");
  print_prototype(out, function->global, &printer);
  print_global_attachments(out, function->global, function->attachments, " ");
  buffer_print(out, " {\n");
  for (IrBlockId id = 0; id < function->blocks.count; id++) {
    print_block_name(&printer, id);
    buffer_print(out, ":\n");
    IR_FOR_EACH_INST (value, function, id) print_instruction(&printer, ir_block(function, id), value);
  }
  buffer_print(out, "}\n");
  print_sites(&printer);
}
