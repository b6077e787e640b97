/* Rewrites each inline statement as a call on whole registers, with the conversions, loads and stores around it. */
#include "asm/statement.h"
#include "ir/edit.h"

/* The call that takes a statement's place. */
typedef struct Lowered {
  IndexVec operands; /* The callee first. */
  VEC(const IrType *) argument_types, result_types;
  VEC(Register) argument_registers, result_registers;
} Lowered;

static const IrType *integer_type(const Statement *statement, uint32_t bits) {
  return ir_bits_type(statement->function, bits);
}

/* All that is added goes before the statement, which is removed in the end. */
static IrValue add(const Statement *statement, IrOp op, const IrType *type, const IrValue *operands, uint32_t count) {
  return ir_insert(statement->function, statement->call, op, type, operands, count);
}

static IrValue add_pair(const Statement *statement, IrOp op, const IrType *type, IrValue first, IrValue second) {
  return add(statement, op, type, (IrValue[]){first, second}, 2);
}

static void add_store(const Statement *statement, IrValue address, IrValue value) {
  add_pair(statement, IR_STORE, ir_void_type(statement->function), address, value);
}

/* The same bits as another type, cut short or with zeros above them. */
static IrValue convert(const Statement *statement, IrValue value, const IrType *to) {
  const IrType *from = ir_type_of(statement->function, value);
  if (from == to) return value;
  if ((from->kind == IR_TYPE_VECTOR && from->element->kind == IR_TYPE_POINTER) ||
      (to->kind == IR_TYPE_VECTOR && to->element->kind == IR_TYPE_POINTER))
    statement_reject(statement, "a vector of pointers cannot be an operand of inline assembly");
  if (from->kind != IR_TYPE_INTEGER)
    value = add(statement, from->kind == IR_TYPE_POINTER ? IR_PTRTOINT : IR_BITCAST,
                integer_type(statement, from->bits), &value, 1);
  if (from->bits != to->bits)
    value = add(statement, from->bits < to->bits ? IR_ZEXT : IR_TRUNC, integer_type(statement, to->bits), &value, 1);
  if (to->kind == IR_TYPE_INTEGER) return value;
  return add(statement, to->kind == IR_TYPE_POINTER ? IR_INTTOPTR : IR_BITCAST, to, &value, 1);
}

/* The type that each of an operand's registers has. */
static const IrType *register_type(const Statement *statement, const AsmOperand *operand) {
  IrModule *module = statement->function->module;
  const IrType *type = operand->type;
  RegisterSet reg = BIT(operand->place.registers[0]);
  uint32_t word = 8 * module->layout.pointer_size; /* No wider lane is held in a vector register. */
  if (reg & statement->mir->banks[0].allocatable) {
    uint32_t bits = (uint32_t)BIT(highest_bit(MAX(type->bits, 8) - 1) + 1);
    return type->kind == IR_TYPE_POINTER && type->bits == word ? type : integer_type(statement, MIN(bits, word));
  }
  if (type->bits <= 64) return ir_simple_type(module, type->bits <= 32 ? IR_TYPE_FLOAT : IR_TYPE_DOUBLE);
  uint32_t bits = type->bits > 128 && type_is_long(statement->mir->banks[1].widest) ? 256 : 128;
  if (type->kind == IR_TYPE_VECTOR && type->bits == bits && type->element->bits >= 8 && type->element->bits <= word &&
      type->element->kind != IR_TYPE_HALF && type->element->kind != IR_TYPE_BFLOAT)
    return type;
  return ir_vector_type(module, statement->scratch->trap, integer_type(statement, word), bits / word);
}

static void pass(const Statement *statement, Lowered *lowered, IrValue value, Register reg) {
  Arena *scratch = statement->scratch;
  VEC_PUSH(scratch, &lowered->operands, value);
  VEC_PUSH(scratch, &lowered->argument_types, ir_type_of(statement->function, value));
  VEC_PUSH(scratch, &lowered->argument_registers, reg);
}

/* An input that matches an output in memory is put there first. */
static void copy_to_partner(const Statement *statement, const AsmOperand *input) {
  IrValue value = input->argument, address = input->partner->argument;
  if (input->is_indirect && value == address) return;
  add_store(statement, address, input->is_indirect ? add(statement, IR_LOAD, input->type, &value, 1) : value);
}

static void pass_operand(const Statement *statement, Lowered *lowered, AsmOperand *operand) {
  const Register *registers = operand->place.registers;
  IrValue value = operand->argument;
  if (operand->place.kind != ASM_REGISTER) {
    if (!operand->is_indirect) operand->argument = ir_insert_alloca(statement->function, operand->type);
    if (!operand->is_indirect && value) add_store(statement, operand->argument, value);
    pass(statement, lowered, operand->argument, registers[0]);
    return;
  }
  const IrType *type = register_type(statement, operand);
  if (operand->is_output) {
    for (uint32_t i = 0; i < operand->register_count; i++) {
      VEC_PUSH(statement->scratch, &lowered->result_types, type);
      VEC_PUSH(statement->scratch, &lowered->result_registers, registers[i]);
    }
    return;
  }
  if (operand->is_indirect) value = add(statement, IR_LOAD, operand->type, &value, 1);
  pass(statement, lowered, convert(statement, value, type), registers[0]);
  if (operand->register_count == 1) return;
  const IrType *both = integer_type(statement, 2 * type->bits);
  IrValue whole = convert(statement, value, both);
  IrValue high = add_pair(statement, IR_LSHR, both, whole, ir_integer(statement->function, both, type->bits));
  pass(statement, lowered, convert(statement, high, type), registers[1]);
}

static IrValue add_call(const Statement *statement, Lowered *lowered, IrInlineAsm *assembly) {
  IrFunction *function = statement->function;
  Trap *trap = statement->scratch->trap;
  uint32_t results = lowered->result_types.count, arguments = lowered->argument_types.count;
  Register *registers = ARENA_ARRAY(function->arena, Register, results + arguments);
  for (uint32_t i = 0; i < results; i++) registers[i] = lowered->result_registers.items[i];
  for (uint32_t i = 0; i < arguments; i++) registers[results + i] = lowered->argument_registers.items[i];
  assembly->registers = registers;
  assembly->clobbers = statement->clobbers;

  const IrType *result = results > 1
                             ? ir_struct_type(function->module, trap, lowered->result_types.items, results, false)
                         : results ? lowered->result_types.items[0]
                                   : ir_void_type(function);
  IrInst original = *ir_inst(function, statement->call);
  IrAttributes *attributes = ARENA_NEW(function->arena, IrAttributes);
  attributes->flags = BIT(IR_GC_LEAF) | (assembly->can_unwind ? 0 : BIT(IR_NOUNWIND));
  if (ir_has(original.call->signature.function, IR_RETURNS_TWICE)) attributes->flags |= BIT(IR_RETURNS_TWICE);
  IrCall *call = ARENA_NEW(function->arena, IrCall);
  call->signature.type =
      ir_function_type(function->module, trap, result, lowered->argument_types.items, arguments, false);
  call->signature.function = attributes;
  call->argument_count = arguments;
  call->tail = IR_NO_TAIL;

  IrValue callee = ir_add_inst(function, IR_INLINE_ASM, ir_type_of(function, original.operands[0]), NULL, 0);
  ir_inst(function, callee)->assembly = assembly;
  lowered->operands.items[0] = callee;
  IrValue value =
      add(statement, original.op == IR_INVOKE ? IR_INVOKE : IR_CALL, result, lowered->operands.items, arguments + 1);
  ir_inst(function, value)->call = call;
  ir_inst(function, value)->flags = original.flags & IR_IS_BASE;
  return value;
}

static IrValue take_result(const Statement *statement, const Lowered *lowered, IrValue call, uint32_t index) {
  if (lowered->result_types.count == 1) return call;
  return ir_insert_get_member(statement->function, statement->call, call, index);
}

/* The stack pointer as both input and output only says that the text uses the stack. */
static IrValue take_output(const Statement *statement, const Lowered *lowered, IrValue call, uint32_t index,
                           const AsmOperand *output) {
  if (!output->register_count) {
    for (const AsmOperand *input = output; input < statement->operands + statement->operand_count; input++)
      if (!input->is_output && !input->is_indirect && input->place.kind == ASM_REGISTER && !input->register_count)
        return convert(statement, input->argument, output->type);
    statement_reject(statement, "inline assembly cannot set the stack pointer");
  }
  IrValue value = take_result(statement, lowered, call, index);
  if (output->register_count == 2) {
    uint32_t bits = lowered->result_types.items[index]->bits;
    const IrType *both = integer_type(statement, 2 * bits);
    IrValue high = convert(statement, take_result(statement, lowered, call, index + 1), both);
    high = add_pair(statement, IR_SHL, both, high, ir_integer(statement->function, both, bits));
    value = add_pair(statement, IR_OR, both, convert(statement, value, both), high);
  }
  return convert(statement, value, output->type);
}

/* The block keeps its successors, which a switch numbers as a callbr does. */
static void add_switch(const Statement *statement, IrValue exit) {
  IrValue *operands = ARENA_ARRAY(statement->scratch, IrValue, statement->label_count + 1);
  operands[0] = exit;
  for (uint32_t number = 1; number <= statement->label_count; number++)
    operands[number] = ir_integer(statement->function, integer_type(statement, 32), number);
  add(statement, IR_SWITCH, ir_void_type(statement->function), operands, statement->label_count + 1);
}

/* Returns what replaces the statement's value, or 0. */
static IrValue lower_statement(const Statement *statement, IrInlineAsm *assembly) {
  IrFunction *function = statement->function;
  IrInst original = *ir_inst(function, statement->call);
  AsmOperand *operands = statement->operands, *end = operands + statement->operand_count;
  Lowered lowered = {0};
  VEC_PUSH(statement->scratch, &lowered.operands, 0);
  for (AsmOperand *operand = operands; operand < end + (statement->exit != NULL); operand++) {
    if (operand->register_count)
      pass_operand(statement, &lowered, operand);
    else if (operand->place.kind == ASM_MEMORY)
      copy_to_partner(statement, operand);
  }
  IrValue call = add_call(statement, &lowered, assembly);

  IrValue result = 0;
  uint32_t index = 0, member = 0;
  if (original.type->kind == IR_TYPE_STRUCT) result = ir_undef(function, original.type);
  for (const AsmOperand *output = operands; output < end; output++) {
    bool is_in_register = output->place.kind == ASM_REGISTER;
    if (!output->is_output || (output->is_indirect && !is_in_register)) continue;
    IrValue value = is_in_register ? take_output(statement, &lowered, call, index, output)
                                   : add(statement, IR_LOAD, output->type, &output->argument, 1);
    if (is_in_register) index += output->register_count;
    if (output->is_indirect)
      add_store(statement, output->argument, value);
    else if (original.type->kind == IR_TYPE_STRUCT)
      result = ir_insert_set_member(function, statement->call, result, member++, value);
    else
      result = value;
  }
  if (original.op == IR_INVOKE && ir_inst(function, call)->next != statement->call)
    statement_reject(statement, "invoked inline assembly may have only one output, of a register's own type");
  if (original.op == IR_CALLBR)
    add_switch(statement, statement->exit ? take_result(statement, &lowered, call, index)
                                          : ir_integer(statement->function, integer_type(statement, 32), 0));
  ir_remove(function, statement->call);
  return result;
}

/* In place, a jump out of the text may take a shorter form than it did alone; the offsets after it must not move. */
static String pad_to_size(const Statement *statement, String text, size_t size) {
  if (!statement->target->filler) return text;
  String start = statement_label(statement, statement->label_count + 1);
  Buffer padded = {.arena = statement->function->arena};
  buffer_printf(&padded, "%.*s:\n", STRING_ARGS(start));
  buffer_put_string(&padded, text);
  buffer_printf(&padded, "\t.org %.*s+%zu, %s\n", STRING_ARGS(start), size, statement->target->filler);
  return buffer_string(&padded);
}

/* Gives a statement its final text. The first time, that is listed for the assembler; the second, its code is taken
 * from entry `*number` of the list. */
static IrInlineAsm *settle_code(const Statement *statement, AsmFunction *assembly, uint32_t *number, Arena *keep) {
  Arena *arena = statement->function->arena;
  IrInlineAsm *lowered = arena_copy(arena, statement->source, sizeof *lowered);
  lowered->text = arena_copy_string(arena, statement_text(statement));
  if (!statement->mir->has_dwarf_unwind) lowered->text = statement_drop_frames(statement, lowered->text);
  if (!lowered->text.length || lowered->is_built_in) return lowered;
  if (!assembly->is_assembled) {
    String text = arena_copy_string(keep, statement_mark_frames(statement, lowered->text));
    VEC_PUSH(keep, &assembly->statements, (AsmStatement){.text = text, .position = statement->position});
    return lowered;
  }
  const AsmStatement *assembled = &assembly->statements.items[*number];
  statement_read_frames(statement, lowered->text, assembled->frame_marks, lowered);
  lowered->text = pad_to_size(statement, lowered->text, assembled->code.length);
  lowered->code = assembled->code;
  lowered->alignment = assembled->alignment;
  lowered->number = (*number)++;
  return lowered;
}

static bool is_statement(const IrFunction *function, const IrInst *inst) {
  return ir_is_call(inst->op) && ir_inst(function, inst->operands[0])->op == IR_INLINE_ASM;
}

void asm_lower_function(IrFunction *function, const AsmTarget *target, const DagTarget *dag, const MirTarget *mir,
                        AsmFunction *assembly, Arena *keep, Arena *scratch) {
  uint32_t count = function->insts.count, serial = 0, number = 0;
  IrValue *replacements = ARENA_ZEROED(scratch, IrValue, count);
  Statement common = {.function = function, .target = target, .dag = dag, .mir = mir, .scratch = scratch};
  statement_read_features(&common);
  for (IrBlockId block = 0; block < function->blocks.count; block++) {
    IR_FOR_EACH_INST (value, function, block) {
      const IrInst *inst = ir_inst(function, value);
      if (!is_statement(function, inst)) continue;
      Statement statement = common;
      statement.call = value;
      statement.source = ir_inst(function, inst->operands[0])->assembly;
      statement.position = inst->position;
      statement.serial = serial++;
      statement.label_count = inst->op == IR_CALLBR ? ir_block(function, block)->successor_count - 1 : 0;
      if (statement.source->is_built_in) statement.directives.length = 0, statement.other_set = NULL;
      if (inst->call->safepoint || inst->call->has_deopt)
        statement_reject(&statement, "inline assembly cannot be a safepoint");
      statement_place_operands(&statement);
      replacements[value] = lower_statement(&statement, settle_code(&statement, assembly, &number, keep));
    }
  }
  ir_replace_values(function, replacements, count);
}
