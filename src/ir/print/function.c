/* Prints function bodies. */
#include "ir/print/printer.h"

#include <inttypes.h>
#include <stdarg.h>

typedef struct Printer {
  Buffer *out;
  const IrFunction *function;
  const IrInst *inst; /* At hand. */
} Printer;

static void print_block_name(const Printer *printer, IrBlockId block) {
  uint32_t address_id = ir_block(printer->function, block)->address_id;
  buffer_printf(printer->out, address_id ? "taken%u" : "b%u", address_id ? address_id : block);
}

static void print_assembly(Buffer *out, const IrInlineAsm *assembly) {
  buffer_printf(out, "asm %s%s%s%s", assembly->has_side_effects ? "sideeffect " : "",
                assembly->aligns_stack ? "alignstack " : "", assembly->is_intel ? "inteldialect " : "",
                assembly->can_unwind ? "unwind " : "");
  print_quoted(out, assembly->text);
  buffer_print(out, ", ");
  print_quoted(out, assembly->constraints);
}

static void print_metadata(const Printer *printer, const String *text) {
  IrIntrinsic intrinsic = ir_is_call(printer->inst->op) ? printer->inst->call->intrinsic : IR_NO_INTRINSIC;
  bool is_node = !text || intrinsic == IR_INTRINSIC_READ_REGISTER || intrinsic == IR_INTRINSIC_READ_VOLATILE_REGISTER ||
                 intrinsic == IR_INTRINSIC_WRITE_REGISTER;
  if (is_node) buffer_print(printer->out, "!{");
  if (text) {
    buffer_put8(printer->out, '!');
    print_quoted(printer->out, *text);
  }
  if (is_node) buffer_put8(printer->out, '}');
}

static void print_value(const Printer *printer, IrValue value) {
  const IrInst *inst = ir_inst(printer->function, value);
  switch (inst->op) {
  case IR_CONSTANT: ir_print_constant(printer->out, inst->constant); break;
  case IR_INLINE_ASM: print_assembly(printer->out, inst->assembly); break;
  case IR_METADATA: print_metadata(printer, inst->text); break;
  default: buffer_printf(printer->out, "%%v%u", value);
  }
}

/* A printf for IR: $t takes a type, $v a value, $o a value and prints its type too, $b a block, $s a string and
 * $u a uint32_t. */
static void print(const Printer *printer, const char *format, ...) {
  Buffer *out = printer->out;
  va_list arguments;
  va_start(arguments, format);
  for (; *format; format++) {
    if (*format != '$') {
      buffer_put8(out, (uint8_t)*format);
      continue;
    }
    switch (*++format) {
    case 't': ir_print_type(out, va_arg(arguments, const IrType *)); break;
    case 's': buffer_print(out, va_arg(arguments, const char *)); break;
    case 'u': buffer_printf(out, "%u", va_arg(arguments, uint32_t)); break;
    case 'b':
      buffer_put8(out, '%');
      print_block_name(printer, va_arg(arguments, IrBlockId));
      break;
    default: {
      IrValue value = va_arg(arguments, IrValue);
      if (*format == 'o') {
        ir_print_type(out, ir_type_of(printer->function, value));
        buffer_put8(out, ' ');
      }
      print_value(printer, value);
    }
    }
  }
  va_end(arguments);
}

static void print_operands(const Printer *printer, const IrValue *operands, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) print(printer, i ? ", $o" : "$o", operands[i]);
}

static void print_labels(const Printer *printer, const IrBlockId *blocks, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) print(printer, i ? ", label $b" : "label $b", blocks[i]);
}

/* Calls */

/* The suffix that tells the overloads of an intrinsic apart. */
static void mangle_type(Buffer *name, const IrType *type) {
  switch (type->kind) {
  case IR_TYPE_INTEGER: buffer_printf(name, "i%u", type->bits); break;
  case IR_TYPE_POINTER: buffer_printf(name, "p%u", type->address_space); break;
  case IR_TYPE_VECTOR:
  case IR_TYPE_ARRAY:
    buffer_printf(name, "%c%" PRIu64, type->kind == IR_TYPE_ARRAY ? 'a' : 'v', type->count);
    mangle_type(name, type->element);
    break;
  case IR_TYPE_STRUCT:
    buffer_print(name, type->name.bytes ? "s_" : "sl_");
    buffer_put_string(name, type->name);
    for (uint32_t i = 0; !type->name.bytes && i < type->count; i++) mangle_type(name, type->members[i]);
    buffer_put8(name, 's');
    break;
  default: buffer_printf(name, "%sf%u", type->kind == IR_TYPE_BFLOAT ? "b" : "", type->bits);
  }
}

static void print_overload(const Printer *printer, IrIntrinsic intrinsic, const IrType *type) {
  Buffer name = {.arena = printer->out->arena};
  buffer_printf(&name, "llvm.%s.", ir_intrinsic_stem(intrinsic));
  mangle_type(&name, type);
  ir_print_name(printer->out, '@', buffer_string(&name));
}

static void print_arguments(const Printer *printer, uint64_t omitted_attributes) {
  const IrCall *call = printer->inst->call;
  for (uint32_t i = 0; i < call->argument_count; i++) {
    IrValue argument = ir_arguments(printer->inst)[i];
    print(printer, i || call->safepoint == IR_STATEPOINT ? ", $t" : "$t", ir_type_of(printer->function, argument));
    print_attributes(printer->out, ir_parameter_attributes(&call->signature, i), omitted_attributes);
    print(printer, " $v", argument);
  }
}

static void print_statepoint(const Printer *printer, const IrCall *call) {
  IrValue callee = printer->inst->operands[0];
  const IrType *pointer = ir_type_of(printer->function, callee);
  print(printer, " token (i64, i32, $t, i32, i32, ...) ", pointer);
  print_overload(printer, IR_INTRINSIC_GC_STATEPOINT, pointer);
  buffer_printf(printer->out, "(i64 %" PRId64, (int64_t)call->statepoint_id);
  print(printer, ", i32 $u, $t elementtype($t) $v, i32 $u, i32 $u", call->patch_bytes, pointer, call->signature.type,
        callee, call->argument_count, call->statepoint_flags);
  print_arguments(printer, BIT(IR_NO_WRITES) | BIT(IR_RETURNED));
  print(printer, ", i32 0, i32 0)");
  print_attributes(printer->out, call->signature.function, BIT(IR_NO_WRITES));
}

static void print_plain_call(const Printer *printer, const IrCall *call) {
  const IrInst *callee = ir_inst(printer->function, printer->inst->operands[0]);
  const IrType *type = call->signature.type;
  print_attributes(printer->out, call->signature.result, BIT(IR_NO_WRITES));
  if (callee->op != IR_INLINE_ASM) print_address_space(printer->out, callee->type->address_space);
  print(printer, " $t $v(", type->is_variadic ? type : type->element, printer->inst->operands[0]);
  print_arguments(printer, BIT(IR_NO_WRITES));
  bool forwards = call->tail == IR_MUST_TAIL && type->is_variadic;
  print(printer, !forwards ? ")" : call->argument_count ? ", ...)" : "...)");
  print_attributes(printer->out, call->signature.function, 0);
}

static void print_bundles(const Printer *printer, const IrCall *call) {
  const struct {
    const char *tag;
    bool is_present;
    const IrValue *operands;
    uint32_t count;
  } bundles[] = {
      {"deopt", call->has_deopt, ir_deopt_operands(printer->inst), call->deopt_count},
      {"gc-transition", call->has_transition, ir_transition_operands(printer->inst), call->transition_count},
      {"gc-live", false, ir_live_operands(printer->inst), call->live_count},
  };
  bool any = false;
  for (size_t i = 0; i < COUNT_OF(bundles); i++) {
    if (!bundles[i].is_present && !bundles[i].count) continue;
    print(printer, "$s\"$s\"(", any ? ", " : " [ ", bundles[i].tag);
    print_operands(printer, bundles[i].operands, bundles[i].count);
    print(printer, ")");
    any = true;
  }
  if (any) print(printer, " ]");
}

static void print_call(const Printer *printer, const IrBlock *block) {
  const IrInst *inst = printer->inst;
  print_convention(printer->out, inst->call->signature.convention);
  (inst->call->safepoint == IR_STATEPOINT ? print_statepoint : print_plain_call)(printer, inst->call);
  print_bundles(printer, inst->call);
  if (inst->op == IR_INVOKE) print(printer, " to label $b unwind label $b", block->successors[0], block->successors[1]);
  if (inst->op != IR_CALLBR) return;
  print(printer, " to label $b [", block->successors[0]);
  print_labels(printer, block->successors + 1, block->successor_count - 1);
  print(printer, "]");
}

static void print_projection(const Printer *printer) {
  const IrInst *inst = printer->inst, *token = ir_inst(printer->function, inst->operands[0]);
  bool is_result = inst->op == IR_GC_RESULT;
  print(printer, is_result ? "call" : "call coldcc");
  if (is_result && ir_is_call(token->op)) print_attributes(printer->out, token->call->signature.result, 0);
  print(printer, " $t ", inst->type);
  print_overload(printer, is_result ? IR_INTRINSIC_GC_RESULT : IR_INTRINSIC_GC_RELOCATE, inst->type);
  if (is_result)
    print(printer, "($o)", inst->operands[0]);
  else
    print(printer, "($o, i32 $u, i32 $u)", inst->operands[0], inst->relocate.base, inst->relocate.derived);
}

/* Other instructions */

/* The flags that the syntax has a place for. */
static uint32_t printable_flags(const IrInst *inst) {
  const uint32_t no_wrap = IR_NO_UNSIGNED_WRAP | IR_NO_SIGNED_WRAP, fast = IR_REASSOCIATE | IR_NO_NANS | IR_CONTRACT;
  switch (inst->op) {
  case IR_ADD ... IR_MUL:
  case IR_SHL:
  case IR_TRUNC: return no_wrap;
  case IR_UDIV:
  case IR_SDIV:
  case IR_LSHR:
  case IR_ASHR: return IR_EXACT;
  case IR_OR: return IR_DISJOINT;
  case IR_ZEXT:
  case IR_UITOFP: return IR_NON_NEGATIVE;
  case IR_GEP: return IR_NO_UNSIGNED_WRAP;
  case IR_FADD ... IR_FNEG:
  case IR_FCMP: return fast;
  case IR_SELECT:
  case IR_PHI:
  case IR_CALL: return ir_is_float(ir_scalar_type(inst->type)) ? fast : 0;
  default: return IR_VOLATILE;
  }
}

static void print_opcode(const Printer *printer) {
  static const char *const tail_marks[] = {"", "tail ", "musttail ", "notail "};
  static const char *const flags[] = {"nuw",     "nsw",  "exact",    "disjoint", "nneg",
                                      "reassoc", "nnan", "contract", "volatile"};
  const IrInst *inst = printer->inst;
  print(printer, "$s$s", inst->op == IR_CALL ? tail_marks[inst->call->tail] : "", ir_op_name(inst->op));
  if ((inst->op == IR_LOAD || inst->op == IR_STORE) && inst->ordering) print(printer, " atomic");
  FOR_EACH_BIT (flag, inst->flags & printable_flags(inst)) print(printer, " $s", flags[flag]);
}

static void print_memory_details(const Printer *printer) {
  const IrInst *inst = printer->inst;
  if (inst->flags & IR_SINGLE_THREAD) print(printer, " syncscope(\"singlethread\")");
  if (inst->ordering) print(printer, " $s", ir_ordering_name(inst->ordering));
  if (inst->op == IR_CMPXCHG) print(printer, " $s", ir_ordering_name(inst->detail));
  if (inst->op != IR_FENCE) buffer_printf(printer->out, ", align %" PRIu64, BIT(inst->log_alignment));
}

static void print_alloca(const Printer *printer) {
  const IrInst *inst = printer->inst;
  const IrConstant *count = ir_as_constant(printer->function, inst->operands[0]);
  print(printer, " $t", inst->element_type);
  if (!count || count->kind != IR_CONSTANT_BITS || count->type->bits > 64 || count->word != 1)
    print(printer, ", $o", inst->operands[0]);
  print_memory_details(printer);
  if (inst->type->address_space) print(printer, ", addrspace($u)", inst->type->address_space);
}

static void print_shuffle_mask(const Printer *printer) {
  const IrInst *inst = printer->inst;
  print(printer, ", <$u x i32> <", (uint32_t)inst->type->count);
  for (uint32_t i = 0; i < inst->type->count; i++)
    print(printer, inst->lanes[i] < 0 ? "$si32 poison" : "$si32 $u", i ? ", " : "", (uint32_t)inst->lanes[i]);
  print(printer, ">");
}

static void print_landing_pad(const Printer *printer) {
  const IrInst *inst = printer->inst;
  print(printer, " $t$s", inst->type, inst->flags & IR_CLEANUP ? " cleanup" : "");
  for (uint32_t i = 0; i < inst->operand_count; i++) {
    bool is_filter = ir_type_of(printer->function, inst->operands[i])->kind == IR_TYPE_ARRAY;
    print(printer, is_filter ? " filter $o" : " catch $o", inst->operands[i]);
  }
}

static void print_switch(const Printer *printer, const IrBlock *block) {
  const IrInst *inst = printer->inst;
  print(printer, " $o, label $b [\n", inst->operands[0], block->successors[0]);
  for (uint32_t i = 1; i < inst->operand_count; i++)
    print(printer, "    $o, label $b\n", inst->operands[i], block->successors[i]);
  print(printer, "  ]");
}

/* What follows the opcode and its flags. */
static void print_details(const Printer *printer, const IrBlock *block) {
  const IrInst *inst = printer->inst;
  const IrValue *operands = inst->operands;
  switch (inst->op) {
  case IR_ADD ... IR_FREM: print(printer, " $o, $v", operands[0], operands[1]); return;
  case IR_TRUNC ... IR_ADDRSPACECAST: print(printer, " $o to $t", operands[0], inst->type); return;
  case IR_ICMP:
  case IR_FCMP: print(printer, " $s $o, $v", ir_predicate_name(inst->detail), operands[0], operands[1]); return;
  case IR_PHI:
    print(printer, " $t", inst->type);
    for (uint32_t i = 0; i < inst->operand_count; i++)
      print(printer, "$s [ $v, $b ]", i ? "," : "", operands[i], inst->incoming[i]);
    return;
  case IR_ALLOCA: print_alloca(printer); return;
  case IR_LANDINGPAD: print_landing_pad(printer); return;
  case IR_CALL ... IR_CALLBR: print_call(printer, block); return;
  case IR_SWITCH: print_switch(printer, block); return;
  case IR_GEP: print(printer, " $t, ", inst->element_type); break;
  case IR_LOAD: print(printer, " $t, ", inst->type); break;
  case IR_STORE:
    print(printer, " $o, $o", operands[1], operands[0]);
    print_memory_details(printer);
    return;
  case IR_ATOMICRMW: print(printer, " $s ", ir_update_name(inst->detail)); break;
  case IR_RET: print(printer, inst->operand_count ? " " : " void"); break;
  default: print(printer, inst->operand_count ? " " : "");
  }

  print_operands(printer, operands, inst->operand_count);
  switch (inst->op) {
  case IR_SHUFFLEVECTOR: print_shuffle_mask(printer); break;
  case IR_EXTRACTVALUE:
  case IR_INSERTVALUE:
    for (uint32_t i = 0; i < inst->path->count; i++) print(printer, ", $u", inst->path->indices[i]);
    break;
  case IR_LOAD ... IR_ATOMICRMW: print_memory_details(printer); break;
  case IR_VA_ARG: print(printer, ", $t", inst->type); break;
  case IR_BR:
  case IR_INDIRECTBR:
    print(printer, inst->op == IR_INDIRECTBR ? ", [" : inst->operand_count ? ", " : " ");
    print_labels(printer, block->successors, block->successor_count);
    print(printer, inst->op == IR_INDIRECTBR ? "]" : "");
    break;
  default: break;
  }
}

static void print_annotations(const Printer *printer, const IrBlock *block) {
  const IrInst *inst = printer->inst;
  bool is_branch = inst->op == IR_BR || inst->op == IR_SWITCH || inst->op == IR_INDIRECTBR;
  uint32_t choices = is_branch ? block->successor_count : inst->op == IR_SELECT ? 2 : 0;
  if (choices > 1 && inst->weights) {
    print(printer, ", !prof !{!\"branch_weights\"");
    for (uint32_t i = 0; i < choices; i++) print(printer, ", i32 $u", inst->weights[i]);
    print(printer, "}");
  }
  if (inst->flags & IR_UNPREDICTABLE) print(printer, ", !unpredictable !{}");
  if (inst->flags & IR_IS_BASE) print(printer, ", !is_base_value !{}");
  if (inst->flags & IR_ROOTED) print(printer, ", !belay.rooted !{}");
  if (inst->flags & IR_STALE) print(printer, " ; stale");
  if (ir_is_call(inst->op) && inst->call->safepoint > IR_STATEPOINT)
    buffer_printf(printer->out, " ; safepoint %" PRIu64, inst->call->statepoint_id);
}

static void print_instruction(Printer *printer, const IrBlock *block, IrValue value) {
  const IrInst *inst = printer->inst = ir_inst(printer->function, value);
  if (inst->op == IR_CALL && inst->call->intrinsic >= IR_INTRINSIC_NOALIAS_SCOPE_DECL &&
      inst->call->intrinsic <= IR_INTRINSIC_DBG_ASSIGN)
    return; /* They mean nothing without their metadata. */
  print(printer, inst->type->kind == IR_TYPE_VOID ? "  " : "  $v = ", value);
  if (inst->op == IR_GC_RESULT || inst->op == IR_GC_RELOCATE) {
    print_projection(printer);
  } else {
    print_opcode(printer);
    print_details(printer, block);
  }
  print_annotations(printer, block);
  print(printer, "\n");
}

void ir_print_function(Buffer *out, const IrFunction *function) {
  Printer printer = {.out = out, .function = function};
  buffer_print(out, "\ndefine");
  print_prototype(out, function->global);
  buffer_print(out, " {\n");
  for (IrBlockId id = 0; id < function->blocks.count; id++) {
    print_block_name(&printer, id);
    buffer_print(out, ":\n");
    IR_FOR_EACH_INST (value, function, id) print_instruction(&printer, ir_block(function, id), value);
  }
  buffer_print(out, "}\n");
}
