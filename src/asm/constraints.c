/* Reads a statement's constraints, and chooses a place for each operand.
 *
 * Registers are chosen here, once and for all, from those that the frame never takes. Operands get different ones
 * while there are enough, and first those that a call would clobber anyway. */
#include "asm/statement.h"
#include "emit/names.h"
#include "ir/limits.h"

enum { MOST_OPERANDS = 256 };
#define ACCUMULATORS low_bits(3) /* The first registers, which instructions are the most apt to imply. */

static const AsmLetter common_letters[] = {
    {"m", .kind = ASM_MEMORY},
    {"o", .kind = ASM_MEMORY},
    {"V", .kind = ASM_MEMORY},
    {"i", ASM_IMMEDIATE, 0, INT32_MIN, INT32_MAX},
    {"n", ASM_IMMEDIATE, 0, INT32_MIN, INT32_MAX},
    {"s", ASM_IMMEDIATE, 0, 0, 0},
    {"X", ASM_IMMEDIATE, 0, INT64_MIN, INT64_MAX},
    {0},
};

/* ---- Reading ---- */

static bool take(String *text, char c) {
  if (!text->length || *text->bytes != c) return false;
  *text = (String){text->bytes + 1, text->length - 1};
  return true;
}

/* Takes what comes before the separator, and the separator if it is there. */
static String take_until(String *text, char separator) {
  size_t length = 0;
  while (length < text->length && text->bytes[length] != separator) length++;
  String taken = {text->bytes, length};
  *text = (String){text->bytes + length, text->length - length};
  take(text, separator);
  return taken;
}

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

/* A code is a letter, "^" and two letters, "@3" and three, a number, or a name in braces, without the last. */
static String take_code(String *codes) {
  if (*codes->bytes == '{') return take_until(codes, '}');
  size_t length = take(codes, '^') ? 2 : 1;
  if (codes->length > 1 && codes->bytes[0] == '@' && is_digit(codes->bytes[1])) {
    length = (size_t)(codes->bytes[1] - '0');
    *codes = (String){codes->bytes + 2, codes->length - 2};
  }
  while (length && length < codes->length && is_digit(*codes->bytes) && is_digit(codes->bytes[length])) length++;
  String code = {codes->bytes, MIN(length, codes->length)};
  *codes = (String){codes->bytes + code.length, codes->length - code.length};
  return code;
}

static RegisterSet find_register(const Statement *statement, String name, bool *is_start) {
  char *lower = arena_allocate(statement->scratch, name.length);
  for (size_t i = 0; i < name.length; i++)
    lower[i] = (char)(name.bytes[i] >= 'A' && name.bytes[i] <= 'Z' ? name.bytes[i] | 32 : name.bytes[i]);
  *is_start = false;
  return statement->target->find_register((String){lower, name.length}, is_start);
}

bool asm_names_frame_register(const IrFunction *function, const AsmTarget *target, const MirTarget *mir,
                              Arena *scratch) {
  Statement statement = {.target = target, .scratch = scratch};
  RegisterSet named = 0;
  bool is_start;
  VEC_FOR_EACH (inst, &function->insts) {
    if (inst->op != IR_INLINE_ASM) continue;
    String rest = inst->assembly->constraints;
    for (take_until(&rest, '{'); rest.length; take_until(&rest, '{'))
      named |= find_register(&statement, take_until(&rest, '}'), &is_start);
  }
  return named & (BIT(mir->frame_pointer) | BIT(mir->base_pointer));
}

static int stacked_depth(const Statement *statement, String code) {
  return statement->target->find_stacked ? statement->target->find_stacked(code) : -1;
}

/* A name that is none of our registers needs nothing done: flags and memory always count as clobbered. */
static void add_clobber(Statement *statement, String code) {
  bool is_start;
  int depth = stacked_depth(statement, code);
  if (depth >= 0) statement->popped |= (uint32_t)BIT(depth);
  if (take(&code, '{')) statement->clobbers |= find_register(statement, take_until(&code, '}'), &is_start);
}

static void tie(const Statement *statement, AsmOperand *input) {
  uint32_t number = 0;
  for (size_t i = 0; i < input->codes.length && is_digit(input->codes.bytes[i]); i++)
    number = MIN(number * 10 + (uint32_t)(input->codes.bytes[i] - '0'), MOST_OPERANDS);
  AsmOperand *output = number < statement->operand_count ? &statement->operands[number] : NULL;
  if (input->is_output || !output || !output->is_output || output->partner)
    statement_reject(statement, "the constraint '%.*s' matches no output of its own", STRING_ARGS(input->codes));
  input->partner = output;
  output->partner = input;
}

static void set_label(const Statement *statement, AsmOperand *operand, uint32_t number) {
  operand->place = (AsmPlace){.kind = ASM_IMMEDIATE, .symbol = statement_label(statement, number)};
}

static void read_constraints(Statement *statement) {
  const IrInst *call = ir_inst(statement->function, statement->call);
  const IrType *result = call->type;
  uint64_t result_count = result->kind == IR_TYPE_STRUCT ? result->count : result->kind != IR_TYPE_VOID;
  uint32_t arguments = 0, results = 0, labels = 0;
  for (String rest = statement->source->constraints; rest.length;) {
    String codes = take_until(&rest, ',');
    if (take(&codes, '~')) {
      add_clobber(statement, codes);
      continue;
    }
    if (statement->operand_count == MOST_OPERANDS)
      statement_reject(statement, "inline assembly may have up to %d operands", MOST_OPERANDS);
    AsmOperand *operand = &statement->operands[statement->operand_count];
    bool is_label = take(&codes, '!');
    *operand = (AsmOperand){.is_output = take(&codes, '=')};
    operand->is_indirect = take(&codes, '*');
    operand->is_early = take(&codes, '&');
    operand->is_indirect |= take(&codes, '*');
    take(&codes, '%');
    operand->codes = codes;
    if (operand->codes.length && is_digit(*operand->codes.bytes)) tie(statement, operand);
    statement->operand_count++;

    if (is_label) {
      set_label(statement, operand, ++labels);
    } else if (operand->is_output && !operand->is_indirect) {
      if (results++ < result_count)
        operand->type = result->kind == IR_TYPE_STRUCT ? result->members[results - 1] : result;
    } else if (arguments++ < call->call->argument_count) {
      const IrAttributes *attributes = ir_parameter_attributes(&call->call->signature, arguments - 1);
      operand->argument = ir_arguments(call)[arguments - 1];
      operand->type = ir_type_of(statement->function, operand->argument);
      if (operand->is_indirect && operand->type->kind != IR_TYPE_POINTER)
        statement_reject(statement, "an indirect operand of inline assembly must be a pointer");
      if (operand->is_indirect) operand->type = attributes ? attributes->type : NULL;
      /* Before LLVM 14 an indirect output had no elementtype. */
      if (operand->partner && !operand->partner->type && !operand->is_indirect) operand->partner->type = operand->type;
    }
  }
  if (results != result_count || arguments != call->call->argument_count || labels > statement->label_count)
    statement_reject(statement, "the constraints do not match the call's results, arguments and labels");
}

/* ---- Choosing a kind of place ---- */

typedef struct Choices {
  RegisterSet registers;
  bool allows_memory, allows_immediate, suits_immediate;
} Choices;

static const AsmLetter *find_letter(const AsmLetter *letters, String code) {
  for (; letters->code; letters++)
    if (string_equal(code, string_of(letters->code))) return letters;
  return NULL;
}

static RegisterSet allocatable(const Statement *statement) {
  RegisterSet registers = 0;
  for (unsigned bank = 0; bank < BANK_LIMIT; bank++) registers |= statement->mir->banks[bank].allocatable;
  return registers;
}

static RegisterSet named_choice(const Statement *statement, AsmOperand *operand, String name) {
  if (operand->is_output && string_starts_with(name, STRING("@cc"))) {
    operand->condition = (String){name.bytes + 3, name.length - 3};
    return statement->mir->banks[0].allocatable;
  }
  bool is_start;
  RegisterSet named = find_register(statement, name, &is_start);
  if (!named || (!is_start && statement->source->text.length))
    statement_reject(statement, "an operand of inline assembly cannot be in '%.*s'", STRING_ARGS(name));
  return BIT(lowest_bit(named));
}

static Choices read_choices(const Statement *statement, AsmOperand *operand, String codes, const AsmPlace *immediate) {
  Choices choices = {0};
  while (codes.length) {
    String code = take_code(&codes);
    const AsmLetter *letter = statement->other_set ? find_letter(statement->other_set->letters, code) : NULL;
    if (!letter) letter = find_letter(statement->target->letters, code);
    if (!letter) letter = find_letter(common_letters, code);
    if (code.length == 1 && strchr("rpX", *code.bytes))
      choices.registers |= *code.bytes == 'X' ? allocatable(statement) : statement->mir->banks[0].allocatable;
    if (take(&code, '{')) choices.registers = named_choice(statement, operand, code);
    if (!letter) continue;
    choices.registers |= letter->registers & allocatable(statement);
    choices.allows_memory |= letter->kind == ASM_MEMORY || *letter->code == 'X';
    if (letter->kind != ASM_IMMEDIATE || !immediate) continue;
    choices.allows_immediate = true;
    choices.suits_immediate |= immediate->symbol.length
                                   ? *letter->code == 'X'
                                   : immediate->value >= letter->least && immediate->value <= letter->most;
  }
  return choices;
}

/* Older IR passes the labels of asm goto as block addresses. Returns the label's number, or 0. */
static uint32_t label_at(const Statement *statement, const IrConstant *address) {
  const IrFunction *function = statement->function;
  const IrBlock *block = ir_block(function, ir_inst(function, statement->call)->block);
  for (uint32_t number = 1; address->global == function->global && number <= statement->label_count; number++)
    if (ir_block(function, block->successors[number])->address_id == address->offset) return number;
  return 0;
}

static bool find_immediate(const Statement *statement, const AsmOperand *operand, AsmPlace *place) {
  if (!operand->argument || operand->is_indirect) return false;
  const IrConstant *constant = ir_as_constant(statement->function, operand->argument);
  while (constant && constant->kind == IR_CONSTANT_EXPRESSION && constant->op == IR_PTRTOINT)
    constant = constant->operands[0];
  if (!constant) return false;
  *place = (AsmPlace){.kind = ASM_IMMEDIATE, .bits = operand->type->bits};
  Buffer name = {.arena = statement->scratch};
  switch (constant->kind) {
  case IR_CONSTANT_BITS:
    if (place->bits > 64) return false;
    place->value = place->bits == 1 ? (int64_t)constant->word : sign_extend(constant->word, place->bits);
    return true;
  case IR_CONSTANT_ADDRESS:
    if (constant->global->linkage != IR_LINK_PRIVATE && has_awkward_name(constant->global)) return false;
    print_global_name(&name, statement->dag->mangling, constant->global);
    place->value = constant->offset;
    break;
  case IR_CONSTANT_BLOCK_ADDRESS:
    if (label_at(statement, constant))
      buffer_put_string(&name, statement_label(statement, label_at(statement, constant)));
    else
      print_local_name(&name, statement->dag->mangling, constant->global, MIR_BLOCK_ADDRESS,
                       (uint32_t)constant->offset);
    break;
  default: return false;
  }
  place->symbol = buffer_string(&name);
  return true;
}

/* Narrows the choices to the first bank whose registers hold the value, trying the value's own first. */
static bool fit_in_registers(const Statement *statement, AsmOperand *operand, RegisterSet choices) {
  const IrType *type = operand->type;
  if (!type || !type->is_sized || !type->size) return false;
  if (ir_is_aggregate(type)) {
    if (!operand->is_indirect || type->size > 8) return false;
    type = operand->type =
        ir_integer_type(statement->function->module, statement->scratch->trap, 8 * (uint32_t)type->size);
  }
  operand->place = (AsmPlace){.kind = ASM_REGISTER, .bits = type->bits, .is_vector = type->kind == IR_TYPE_VECTOR};
  if (choices == BIT(statement->mir->stack_pointer)) {
    operand->place.registers[0] = statement->mir->stack_pointer;
    return true;
  }
  unsigned first = ir_is_float(type) || type->kind == IR_TYPE_VECTOR;
  for (unsigned i = 0; i < BANK_LIMIT; i++) {
    unsigned index = (first + i) % BANK_LIMIT;
    const RegisterBank *bank = &statement->mir->banks[index];
    operand->choices = choices & bank->allocatable;
    if (!operand->choices) continue;
    operand->register_count = (type->bits + type_bits(bank->widest) - 1) / type_bits(bank->widest);
    /* With no text to read or write them, the bits that do not fit are not missed. */
    if (!statement->source->text.length && !operand->partner) operand->register_count = 1;
    if (operand->register_count <= (index ? 1 : 2)) return true;
  }
  return false;
}

static void place_by_address(const Statement *statement, AsmOperand *operand, AsmPlaceKind kind, int64_t depth) {
  operand->place = (AsmPlace){.kind = kind, .bits = operand->type ? operand->type->bits : 0, .value = depth};
  operand->choices = statement->mir->banks[0].allocatable;
  operand->register_count = 1;
}

static bool try_alternative(const Statement *statement, AsmOperand *operand, String codes) {
  int depth = stacked_depth(statement, codes);
  if (depth >= 0) {
    place_by_address(statement, operand, ASM_STACKED, depth);
    return operand->type && (operand->type->kind == IR_TYPE_FLOAT || operand->type->kind == IR_TYPE_DOUBLE ||
                             operand->type->kind == IR_TYPE_X86_FP80);
  }
  AsmPlace immediate;
  bool is_constant = find_immediate(statement, operand, &immediate);
  Choices choices = read_choices(statement, operand, codes, is_constant ? &immediate : NULL);
  if (choices.suits_immediate || (choices.allows_immediate && !choices.registers && !choices.allows_memory)) {
    operand->place = immediate;
    operand->register_count = 0;
    return true;
  }
  bool is_in_memory = choices.allows_memory && operand->is_indirect;
  if ((!is_in_memory || operand->partner) && fit_in_registers(statement, operand, choices.registers)) return true;
  place_by_address(statement, operand, ASM_MEMORY, 0);
  return is_in_memory || (choices.allows_memory && operand->argument && operand->type->is_sized);
}

static void choose_kind(const Statement *statement, AsmOperand *operand) {
  const AsmOperand *output = operand->is_output ? NULL : operand->partner;
  if (output && output->place.kind == ASM_STACKED && try_alternative(statement, operand, output->codes)) return;
  if (output && output->place.kind != ASM_STACKED) return; /* It takes the output's place, once that is known. */
  for (String rest = operand->codes; !output && rest.length;)
    if (try_alternative(statement, operand, take_until(&rest, '|'))) return;
  statement_reject(statement, "operand %d of inline assembly cannot meet the constraint '%.*s'",
                   (int)(operand - statement->operands), STRING_ARGS(operand->codes));
}

/* ---- Choosing registers ---- */

typedef struct Taken {
  RegisterSet read, written; /* What must be neither overwritten nor already in use counts as both. */
} Taken;

static RegisterSet try_registers(const Statement *statement, AsmOperand *operand, RegisterSet free) {
  FOR_EACH_BIT (low, operand->choices & free) {
    Register high = operand->register_count == 2 ? statement->target->pair_with((Register)low) : (Register)low;
    if (high == NO_REGISTER || !(free & BIT(high))) continue;
    operand->place.registers[0] = (Register)low;
    operand->place.registers[1] = high;
    return BIT(low) | BIT(high);
  }
  return 0;
}

static void choose_registers(const Statement *statement, AsmOperand *operand, Taken *taken) {
  const MirTarget *mir = statement->mir;
  bool is_written = operand->is_output && operand->place.kind != ASM_MEMORY;
  bool is_read = !is_written || operand->is_early || operand->partner || operand->place.kind == ASM_STACKED;
  RegisterSet free = allocatable(statement) & ~(is_read ? taken->read : 0) & ~(is_written ? taken->written : 0);
  if (count_bits(operand->choices) > 1)
    free &= ~(statement->clobbers | BIT(mir->frame_pointer) | BIT(mir->base_pointer));

  RegisterSet unshared = free & ~(taken->read | taken->written);
  RegisterSet cheap = unshared & ~(mir->preserved_by_c | mir->link);
  /* llc addresses a local from the frame, so text that overwrites an accumulator without saying so works there. */
  RegisterSet chosen = operand->place.kind == ASM_MEMORY ? try_registers(statement, operand, cheap & ~ACCUMULATORS) : 0;
  if (!chosen) chosen = try_registers(statement, operand, cheap);
  if (!chosen) chosen = try_registers(statement, operand, unshared);
  if (!chosen) chosen = try_registers(statement, operand, free);
  if (!chosen) statement_reject(statement, "inline assembly needs more registers than there are");
  if (is_read) taken->read |= chosen;
  if (is_written) taken->written |= chosen;
}

static void match_output(Statement *statement, AsmOperand *input) {
  const AsmOperand *output = input->partner;
  bool fits = true;
  if (output->place.kind == ASM_STACKED) {
    statement->popped |= (uint32_t)BIT(output->place.value);
  } else if (output->place.kind == ASM_MEMORY) {
    input->place = output->place;
    fits = input->type && input->type->is_sized && input->type->part_count <= IR_MAX_VALUE_PARTS && output->type &&
           input->type->size <= output->type->size;
  } else {
    fits = fit_in_registers(statement, input, BIT(output->place.registers[0])) &&
           input->register_count <= output->register_count;
    memcpy(input->place.registers, output->place.registers, sizeof input->place.registers);
  }
  if (!fits) statement_reject(statement, "an input of inline assembly does not fit the output that it matches");
}

void statement_place_operands(Statement *statement) {
  size_t room = MIN(statement->source->constraints.length, MOST_OPERANDS) + 1;
  AsmOperand *operands = statement->operands = ARENA_ARRAY(statement->scratch, AsmOperand, room);
  read_constraints(statement);
  AsmOperand *end = operands + statement->operand_count;
  if (statement->label_count) {
    const IrType *number = ir_integer_type(statement->function->module, statement->scratch->trap, 32);
    statement->exit = end++;
    *statement->exit = (AsmOperand){.codes = STRING("r"), .is_output = true, .type = number};
  }
  for (AsmOperand *operand = operands; operand < end; operand++)
    if (operand->is_output || operand->argument) choose_kind(statement, operand);

  /* Those with the fewest choices go first, and pairs before the registers that they need are broken up. */
  Taken taken = {0};
  for (unsigned urgency = 0; urgency < 4; urgency++) {
    for (AsmOperand *operand = operands; operand < end; operand++) {
      unsigned choices = count_bits(operand->choices);
      unsigned own = choices == 1 ? 0 : operand->register_count == 2 ? 1 : choices <= 4 ? 2 : 3;
      if (operand->register_count && own == urgency) choose_registers(statement, operand, &taken);
    }
  }
  for (AsmOperand *operand = operands; operand < end; operand++)
    if (!operand->is_output && operand->partner) match_output(statement, operand);
  /* Loading an input overwrites its register too, which the frame must know if it has a use for it. */
  statement->clobbers |= taken.read & (BIT(statement->mir->frame_pointer) | BIT(statement->mir->base_pointer));
  statement->clobbers &= allocatable(statement) | statement->dag->reserved;
}
