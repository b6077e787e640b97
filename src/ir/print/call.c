/* Prints calls, and writes statepoints and their projections as the calls that LLVM has for them. */
#include "ir/bundles.h"
#include "ir/print/printer.h"

#include <inttypes.h>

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

/* LLVM 22 marks the lifetime only of an alloca itself. Older IR may name a cast of one, or anything at all. */
static IrValue marked_alloca(const IrFunction *function, IrValue value) {
  for (uint32_t steps = 0; steps < 16; steps++) {
    const IrInst *inst = ir_inst(function, value);
    if (inst->op == IR_ALLOCA) return value;
    if (inst->op != IR_BITCAST && inst->op != IR_GEP) break;
    for (uint32_t i = 1; i < inst->operand_count; i++) {
      const IrInst *index = ir_inst(function, inst->operands[i]);
      if (index->op != IR_CONSTANT || !ir_constant_is_zero(index->constant)) return 0;
    }
    value = inst->operands[0];
  }
  return 0;
}

static void print_arguments(const Printer *printer, uint64_t omitted_attributes) {
  const IrCall *call = printer->inst->call;
  for (uint32_t i = 0; i < call->argument_count; i++) {
    IrValue argument = ir_arguments(printer->inst)[i];
    const IrType *type = ir_type_of(printer->function, argument);
    print_format(printer, i || call->safepoint == IR_STATEPOINT ? ", $t" : "$t", type);
    print_attributes(printer->out, ir_parameter_attributes(&call->signature, i),
                     omitted_attributes | print_outdated_attributes(printer, type));
    if (call->intrinsic == IR_INTRINSIC_LIFETIME_START || call->intrinsic == IR_INTRINSIC_LIFETIME_END)
      argument = marked_alloca(printer->function, argument);
    print_format(printer, argument ? " $v" : " poison", argument);
  }
}

static void print_result_attributes(const Printer *printer, const IrCall *call) {
  const IrType *type = call->signature.type->element;
  if (type->kind != IR_TYPE_VOID)
    print_attributes(printer->out, call->signature.result, print_outdated_attributes(printer, type));
}

static void print_statepoint(const Printer *printer, const IrCall *call) {
  const uint64_t of_callee = BIT(IR_RETURNED) | BIT(IR_IMMARG) | BIT(IR_ALLOCALIGN) | BIT(IR_ALLOCPTR) |
                             BIT(IR_ALLOCKIND) | BIT(IR_ALLOCSIZE) | BIT(IR_BUILTIN) | BIT(IR_MEMORY) |
                             BIT(IR_SPECULATABLE);
  IrValue callee = printer->inst->operands[0];
  const IrType *pointer = ir_type_of(printer->function, callee);
  print_format(printer, " token (i64, i32, $t, i32, i32, ...) ", pointer);
  print_overload(printer, IR_INTRINSIC_GC_STATEPOINT, pointer);
  buffer_printf(printer->out, "(i64 %" PRId64, (int64_t)call->statepoint_id);
  print_format(printer, ", i32 $u, $t elementtype($t) $v, i32 $u, i32 $u", call->patch_bytes, pointer,
               call->signature.type, callee, call->argument_count, call->statepoint_flags);
  print_arguments(printer, of_callee);
  print_format(printer, ", i32 0, i32 0)");
  print_function_attributes(printer->out, call->signature.function,
                            of_callee | print_outdated_attributes(printer, NULL));
}

static void print_plain_call(const Printer *printer, const IrCall *call) {
  const IrInst *callee = ir_inst(printer->function, printer->inst->operands[0]);
  const IrType *type = call->signature.type;
  print_result_attributes(printer, call);
  if (callee->op != IR_INLINE_ASM) print_address_space(printer->out, callee->type->address_space);
  print_format(printer, " $t $v(", type->is_variadic ? type : type->element, printer->inst->operands[0]);
  print_arguments(printer, call->intrinsic ? 0 : BIT(IR_IMMARG));
  bool forwards = call->tail == IR_MUST_TAIL && printer->function->global->signature.type->is_variadic;
  print_format(printer, !forwards ? ")" : call->argument_count ? ", ...)" : "...)");
  print_function_attributes(printer->out, call->signature.function, 0);
}

static void print_bundles(const Printer *printer) {
  IrBundleList bundles = ir_list_bundles(printer->inst, printer->is_verbatim, printer->out->arena);
  VEC_FOR_EACH (bundle, &bundles) {
    print_format(printer, bundle == bundles.items ? " [ " : ", ");
    ir_print_quoted(printer->out, bundle->tag);
    print_format(printer, "(");
    print_operands(printer, bundle->operands, bundle->count);
    print_format(printer, ")");
  }
  if (bundles.count) print_format(printer, " ]");
}

void print_call(const Printer *printer, const IrBlock *block) {
  const IrInst *inst = printer->inst;
  print_convention(printer->out, inst->call->signature.convention);
  (inst->call->safepoint == IR_STATEPOINT ? print_statepoint : print_plain_call)(printer, inst->call);
  print_bundles(printer);
  if (inst->op == IR_INVOKE)
    print_format(printer, " to label $b unwind label $b", block->successors[0], block->successors[1]);
  if (inst->op != IR_CALLBR) return;
  print_format(printer, " to label $b [", block->successors[0]);
  print_labels(printer, block->successors + 1, block->successor_count - 1);
  print_format(printer, "]");
}

void print_projection(const Printer *printer) {
  const IrInst *inst = printer->inst, *token = ir_inst(printer->function, inst->operands[0]);
  bool is_result = inst->op == IR_GC_RESULT;
  print_format(printer, is_result ? "call" : "call coldcc");
  if (is_result && ir_is_call(token->op)) print_result_attributes(printer, token->call);
  print_format(printer, " $t ", inst->type);
  print_overload(printer, is_result ? IR_INTRINSIC_GC_RESULT : IR_INTRINSIC_GC_RELOCATE, inst->type);
  if (is_result)
    print_format(printer, "($o)", inst->operands[0]);
  else
    print_format(printer, "($o, i32 $u, i32 $u)", inst->operands[0], inst->relocate.base, inst->relocate.derived);
}
