/* Emission of calls, and of access to thread-local storage, which may be one. */
#include "target/x64/emit.h"
#include "target/x64/win64.h"

enum { MOST_ARGUMENT_MOVES = 16 };
enum { TEB_SELF = 0x30, TEB_TLS_BLOCKS = 0x58 }; /* In Windows' block for a thread. */

static void put_direct_call(Emitter *emitter, X64Opcode opcode, uint32_t global) {
  X64Place target = x64_symbol_place(MIR_GLOBAL, global, 0, REFER_DIRECTLY);
  target.is_memory = false;
  x64_put_m(emitter, opcode, 8, target, 0);
}

/* A call reads its target from memory if only the moves of its arguments have come since the load, and they leave
 * the address alone. An epilogue would not, unless the address is a symbol's. Returns the call, or NULL. */
const MirInst *x64_call_through(const MirInst *load) {
  if (load->opcode != X64_MOV || load->type != TYPE_I64 || !(load->form & FORM_MEMORY)) return NULL;
  Vreg callee = load->operands[0].vreg;
  RegisterSet address = 0;
  for (uint32_t i = 1; i < load->operand_count; i++) address |= BIT(load->operands[i].reg);
  const MirInst *inst = load->next;
  for (unsigned steps = 0; inst->opcode == MIR_CONSTANT || inst->opcode == MIR_MOVE || inst->opcode == MIR_RELOAD;
       inst = inst->next)
    if (++steps > MOST_ARGUMENT_MOVES || inst->operands[0].vreg == callee || (address & BIT(inst->operands[0].reg)))
      return NULL;
  bool is_tail_call = inst->opcode == MIR_TAIL_CALL && !address && load->symbol == MIR_GLOBAL;
  if ((inst->opcode != MIR_CALL && !is_tail_call) || !inst->call->is_indirect || inst->call->site) return NULL;
  const MirOperand *target = mir_call_operand(inst, 0);
  for (uint32_t i = 1; i < inst->call->operands.count; i++)
    if (target[i].vreg == callee) return NULL;
  return target->vreg == callee && target->is_last ? inst : NULL;
}

static const MirInst *find_callee_load(const MirInst *call) {
  const MirInst *inst = call->previous;
  while (inst && !mir_is_target_inst(inst) && inst->opcode != MIR_CALL) inst = inst->previous;
  return inst && x64_call_through(inst) ? inst : NULL;
}

/* An indirect call need not land on a marker if it has this prefix. */
static void put_untracked(Emitter *emitter, const MirInst *call) {
  static const uint8_t prefix = 0x3e;
  const IrFunction *source = emitter->function->dag->source;
  const IrInst *origin = ir_inst(source, call->origin);
  if (call->call->is_indirect && ir_is_call(origin->op) && ir_has(origin->call->signature.function, IR_NOCF_CHECK))
    x64_put_bytes(emitter, &prefix, 1);
}

void x64_emit_marker(Emitter *emitter, bool is_called) {
  static const uint8_t endbr64[] = {0xf3, 0x0f, 0x1e, 0xfa};
  (void)is_called;
  x64_put_bytes(emitter, endbr64, sizeof endbr64);
}

void x64_put_runtime_call(Emitter *emitter, const char *name) {
  uint32_t routine = emit_runtime_symbol(emitter, name);
  if (emitter->function->dag->options->code_model == CODE_MODEL_LARGE)
    x64_put_m(emitter, X64_CALL_INDIRECT, 8, x64_symbol_place(MIR_GLOBAL, routine, 0, REFER_GOT), 0);
  else
    put_direct_call(emitter, X64_CALL, routine);
}

void x64_emit_tracer_call(Emitter *emitter) {
  put_direct_call(emitter, X64_CALL, emit_runtime_symbol(emitter, "__fentry__"));
}

/* Windows' linkers make no stub for a weak function that is absent, and the one for an import is only a detour. */
static bool is_called_through_pointer(const Dag *dag, const IrGlobal *callee) {
  if (!x64_is_windows(dag->target)) return ir_has(callee->signature.function, IR_NONLAZYBIND) && !dag_is_local(callee);
  return callee->marks & BIT(IR_MARK_DLL_IMPORT) || callee->linkage == IR_LINK_EXTERN_WEAK;
}

/* A needless REX.W is how Windows' unwinder tells the jump that ends an epilogue from one within the function. */
static void put_jump_out(Emitter *emitter, Register reg) {
  x64_put_bytes(emitter, (uint8_t[]){0x48 | reg >> 3, 0xff, 0xe0 | (reg & 7)}, 3);
}

void x64_put_call(Emitter *emitter, const MirInst *inst, X64Opcode direct, X64Opcode indirect) {
  if (UNLIKELY(inst->call->is_reentry)) {
    if (inst->call->results.count) emit_jump(emitter, X64_LABEL_ADDRESS, emit_landing_label(emitter));
    return;
  }
  const Dag *dag = emitter->function->dag;
  const IrGlobal *callee = inst->call->callee;
  const MirInst *load = inst->call->is_indirect ? find_callee_load(inst) : NULL;
  if (UNLIKELY(dag->source->global->requests.flags & IR_MARK_TARGETS)) put_untracked(emitter, inst);
  if (load)
    x64_put_m(emitter, indirect, 8, x64_address_place(emitter, load, load->operands + 1), 0);
  else if (inst->call->is_indirect && inst->call->is_tail && x64_is_windows(dag->target))
    put_jump_out(emitter, mir_call_operand(inst, 0)->reg);
  else if (inst->call->is_indirect)
    x64_put_m(emitter, indirect, 8, x64_operand_place(emitter, mir_call_operand(inst, 0)), 0);
  else if (is_called_through_pointer(dag, callee))
    x64_put_m(emitter, indirect, 8, x64_symbol_place(MIR_GLOBAL, inst->index, 0, REFER_GOT), 0);
  else
    put_direct_call(emitter, direct, inst->index);
}

/* A runtime patches the address where movabs keeps it, so that form is used however small the address is. */
uint32_t x64_emit_patchable_call(Emitter *emitter, const MirInst *call) {
  size_t start = emitter->bytes->size;
  X64Place scratch = x64_register(R11);
  if (call->call->is_indirect) {
    int64_t address;
    if (dag_match_constant(emitter->function->dag, call->call->operands.items[0].value, &address))
      x64_put_m(emitter, X64_MOVABS, 8, scratch, address);
    else
      x64_put_rm(emitter, X64_MOV, 8, R11, x64_operand_place(emitter, mir_call_operand(call, 0)));
  } else if (emitter->function->dag->options->position_independent) {
    x64_put_rm(emitter, X64_MOV, 8, R11, x64_symbol_place(MIR_GLOBAL, call->index, 0, REFER_GOT));
  } else {
    scratch.symbol = MIR_GLOBAL;
    scratch.symbol_index = call->index;
    x64_put_m(emitter, X64_MOVABS, 8, scratch, 0);
  }
  x64_put_m(emitter, X64_CALL_INDIRECT, 8, x64_register(R11), 0);
  return (uint32_t)(emitter->bytes->size - start);
}

void x64_put_thread_pointer(Emitter *emitter, Register reg) {
  bool is_windows = x64_is_windows(emitter->function->dag->target);
  X64Place self = x64_memory(NO_REGISTER, is_windows ? TEB_SELF : 0);
  self.segment = is_windows ? SEGMENT_GS : SEGMENT_FS;
  x64_put_rm(emitter, X64_MOV, 8, reg, self);
}

/* A thread has a block for each image, and the loader tells an image which is its own. */
static void put_windows_thread_local(Emitter *emitter, Register result, X64Place variable) {
  X64Place blocks = x64_memory(NO_REGISTER, TEB_TLS_BLOCKS);
  blocks.segment = SEGMENT_GS;
  x64_put_rm(emitter, X64_MOV, 4, result,
             x64_symbol_place(MIR_GLOBAL, emit_runtime_symbol(emitter, "_tls_index"), 0, REFER_DIRECTLY));
  x64_put_m(emitter, X64_SHL, 4, x64_register(result), 3);
  x64_put_rm(emitter, X64_ADD, 8, result, blocks);
  x64_put_rm(emitter, X64_MOV, 8, result, x64_memory(result, 0));
  variable.reference = REFER_TLS_MODULE_OFFSET;
  variable.base = result;
  x64_put_rm(emitter, X64_LEA, 8, result, variable);
}

/* Linkers rewrite these sequences into cheaper models, and know them by their exact bytes. */
void x64_put_thread_local(Emitter *emitter, const MirInst *inst) {
  static const uint8_t padding[] = {0x66, 0x66, 0x48};
  Register result = inst->operands[0].reg;
  X64Place variable = x64_symbol_place(MIR_GLOBAL, inst->index, 0, REFER_DIRECTLY);
  if (x64_is_windows(emitter->function->dag->target)) {
    put_windows_thread_local(emitter, result, variable);
    return;
  }
  if (emitter->function->dag->target->family == FAMILY_APPLE) {
    variable.reference = REFER_TLS_DESCRIPTOR;
    x64_put_rm(emitter, X64_MOV, 8, RDI, variable);
    x64_put_m(emitter, X64_CALL_INDIRECT, 8, x64_memory(RDI, 0), 0);
    return;
  }
  switch (inst->condition) {
  case IR_TLS_GENERAL_DYNAMIC:
    variable.reference = REFER_TLS_VARIABLE;
    x64_put_bytes(emitter, padding, 1);
    x64_put_rm(emitter, X64_LEA, 8, RDI, variable);
    x64_put_bytes(emitter, padding, 3);
    put_direct_call(emitter, X64_CALL, emit_runtime_symbol(emitter, "__tls_get_addr"));
    return;
  case IR_TLS_INITIAL_EXEC:
    variable.reference = REFER_TLS_OFFSET_IN_GOT;
    x64_put_thread_pointer(emitter, result);
    x64_put_rm(emitter, X64_ADD, 8, result, variable);
    return;
  case IR_TLS_LOCAL_DYNAMIC:
    variable.reference = REFER_TLS_MODULE;
    x64_put_rm(emitter, X64_LEA, 8, RDI, variable);
    put_direct_call(emitter, X64_CALL, emit_runtime_symbol(emitter, "__tls_get_addr"));
    variable.reference = REFER_TLS_MODULE_OFFSET;
    break;
  default: x64_put_thread_pointer(emitter, result); variable.reference = REFER_TLS_OFFSET;
  }
  variable.base = result;
  x64_put_rm(emitter, X64_LEA, 8, result, variable);
}
