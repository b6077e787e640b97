#include "opt/ipo/signatures.h"

#include "analysis/declared.h"
#include "ir/calls.h"
#include "ir/debug.h"
#include "opt/opt.h"

enum { MOST_FIELDS = 3, MOST_PARAMETERS = IR_LAST_ARGUMENT_BIT, ARGUMENT_REGISTERS = 6 };

typedef struct Field {
  int64_t offset;
  const IrType *type;
  unsigned log_alignment;
} Field;

/* What is passed in a parameter's place. */
typedef struct Passing {
  const IrType *type; /* A struct of the fields; NULL if the parameter stays as it is. */
  bool stays;
  uint32_t count;
  Field fields[MOST_FIELDS];
} Passing;

static const Passing *passings_of(const Program *program, const IrFunction *body, const IrInst *inst) {
  const Summary *summary = ir_is_call(inst->op) ? program_summary(program, ir_direct_callee(body, inst)) : NULL;
  return summary ? summary->passings : NULL;
}

/* The parameter that an address is a constant offset from, or 0. */
static IrValue match_field(const IrFunction *body, IrValue address, int64_t *offset) {
  const IrInst *inst = ir_inst(body, address);
  *offset = 0;
  if (inst->op == IR_GEP && ir_match_offset(body, inst, offset)) inst = ir_inst(body, address = inst->operands[0]);
  return inst->op == IR_ARGUMENT ? address : 0;
}

/* ---- Planning ---- */

typedef struct Survey {
  const Program *program;
  const Version *version;
  const IrFunction *body;
  Passing *passings; /* By value. */
  bool is_at_start;  /* Nothing has been written yet, and the instruction at hand is sure to run. */
} Survey;

/* The caller must be able to read it at the call, and find there what the callee would have. */
static void note_field(const Survey *s, IrValue parameter, Field field) {
  Passing *passing = &s->passings[parameter];
  const IrAttributes *attributes = ir_parameter_attributes(&s->body->global->signature, parameter - 1);
  IrPromises promises = s->version->promises;
  bool never_changes =
      ir_has(attributes, IR_NOALIAS) || (promises.lacks & IR_WRITES && promises.unwritten == IR_ALL_ARGUMENTS);
  bool is_readable =
      field.offset >= 0 && (uint64_t)field.offset + field.type->size <= declared_dereferenceable(s->body, parameter);
  if (!s->is_at_start) field.log_alignment = 0;
  passing->stays |= !s->is_at_start && !(never_changes && is_readable);
  passing->stays |=
      s->body->module->has_collector || ir_is_aggregate(field.type) || field.type->size > sizeof(uint64_t);
  for (uint32_t i = 0; i < passing->count; i++)
    if (passing->fields[i].offset == field.offset && passing->fields[i].type == field.type) return;
  passing->stays |= passing->count == MOST_FIELDS;
  if (!passing->stays) passing->fields[passing->count++] = field;
}

static void note_use(const Survey *s, const IrInst *user, uint32_t operand) {
  int64_t offset, ignored;
  IrValue parameter = match_field(s->body, user->operands[operand], &offset);
  if (!parameter ||
      (user->op == IR_GEP && user->operands[operand] == parameter && ir_match_offset(s->body, user, &ignored)))
    return;
  const Passing *onward = operand ? passings_of(s->program, s->body, user) : NULL;
  if (user->op == IR_LOAD && ir_is_plain_access(user)) {
    note_field(s, parameter, (Field){offset, user->type, user->log_alignment});
  } else if (onward && onward[operand].type) {
    for (const Field *field = onward[operand].fields; field < onward[operand].fields + onward[operand].count; field++)
      note_field(s, parameter, (Field){offset + field->offset, field->type, field->log_alignment});
  } else {
    s->passings[parameter].stays = true;
  }
}

static bool must_keep_signature(const IrPacked *packed) {
  VEC_FOR_EACH (value, &packed->calls) {
    const IrInst *inst = ir_inst(&packed->body, *value);
    if (ir_is_fixed_call(inst) && (inst->call->tail != IR_NO_TAIL_MARK || inst->call->safepoint)) return true;
    if (inst->call->intrinsic == IR_INTRINSIC_DEOPTIMIZE) return true;
  }
  return false;
}

/* Most parameters are soon seen to stay. */
static void survey(Survey *s) {
  uint64_t count = s->body->global->signature.type->count;
  IrValue first_open = 1;
  VEC_FOR_EACH (inst, &s->body->insts) {
    while (first_open <= count && s->passings[first_open].stays) first_open++;
    if (first_open > count) return;
    for (uint32_t i = 0; i < inst->operand_count; i++) note_use(s, inst, i);
    s->is_at_start &= !(ir_effects(inst) & (IR_WRITES | IR_UNWINDS | IR_DIVERGES)) && !ir_is_terminator(inst->op);
  }
}

static bool affects_convention(const IrAttributes *attributes) {
  return attributes && attributes->flags & low_bits(IR_GC_LEAF) & ~(BIT(IR_ZEROEXT) | BIT(IR_SIGNEXT));
}

static void change_type(Program *program, const IrGlobal *function, Passing *passings, Arena *scratch) {
  IrModule *module = program->module;
  Arena *arena = program->arena;
  IrSignature signature = function->signature;
  uint32_t count = (uint32_t)signature.type->count, register_count = count;
  const IrType **types = ARENA_ARRAY(scratch, const IrType *, count), *result = signature.type->element;
  const IrAttributes **attributes = ARENA_ARRAY(arena, const IrAttributes *, count);
  IrArgumentSet changed = 0;
  bool keeps_result = program->usages[function->index].is_result_used;
  for (uint32_t i = 0; i < count; i++) {
    Passing *passing = &passings[i + 1];
    types[i] = signature.type->members[i];
    attributes[i] = ir_parameter_attributes(&signature, i);
    keeps_result |= ir_has(attributes[i], IR_RETURNED);
    if (passing->stays || affects_convention(attributes[i]) ||
        (passing->count > 1 && register_count + passing->count - 1 > ARGUMENT_REGISTERS))
      continue;
    const IrType *members[MOST_FIELDS];
    for (uint32_t k = 0; k < passing->count; k++) members[k] = passing->fields[k].type;
    types[i] = passing->type = ir_struct_type(module, arena->trap, members, passing->count, false);
    attributes[i] = NULL;
    register_count += passing->count - 1;
    changed |= ir_argument_bit(i);
  }
  if (!keeps_result) result = ir_simple_type(module, IR_TYPE_VOID), signature.result = NULL;
  if (!changed && result == signature.type->element) return;
  signature.type = ir_function_type(module, arena->trap, result, types, count, false);
  signature.parameters = attributes;
  IrGlobal *edited = program_edit(program, function);
  edited->signature = signature;
  edited->value_type = signature.type;

  /* What was promised of a pointer is not of the pointers that it led to. */
  Summary *summary = program->summaries[function->index];
  IrPromises *promises = &summary->final.promises;
  summary->passings = arena_copy(arena, passings, (count + 1) * sizeof *passings);
  summary->final.result = NULL;
  promises->uncaptured &= ~changed;
  if (!(promises->lacks & IR_READS)) promises->unread &= ~changed;
  if (!(promises->lacks & IR_WRITES)) promises->unwritten &= ~changed;
  if (!keeps_result) promises->marks &= ~(IR_RETURNS_NONNULL | IR_RETURNS_FRESH | IR_RETURNS_ZEROED);
}

/* Callees come first, so a parameter that is only passed on goes the same way as theirs. */
void opt_plan_signatures(Program *program, Arena *scratch) {
  VEC_FOR_EACH (index, &program->order) {
    const IrGlobal *function = program->module->globals.items[*index];
    const Summary *summary = program->summaries[*index];
    const IrSignature *signature = &function->signature;
    if (!program->options->level || !program_knows_callers(program, function) ||
        program->usages[*index].has_fixed_caller || summary->unboxed || signature->type->is_variadic ||
        signature->type->count > MOST_PARAMETERS || program->declared[*index].role ||
        ir_has(signature->function, IR_ALLOCSIZE) ||
        (function->strategy && (program->options->place_safepoints || program->options->exports_ir)))
      continue;
    if (must_keep_signature(summary->final.packed)) continue;
    Passing *passings = ARENA_ZEROED(scratch, Passing, signature->type->count + 1);
    survey(&(Survey){program, &summary->final, &summary->final.packed->body, passings, true});
    change_type(program, function, passings, scratch);
  }
}

/* ---- Applying ---- */

static IrValue own_field(IrFunction *function, IrValue anchor, const Passing *own, IrValue address, Field field) {
  int64_t offset;
  IrValue parameter = match_field(function, address, &offset);
  for (uint32_t i = 0; own && parameter && own[parameter].type && i < own[parameter].count; i++)
    if (own[parameter].fields[i].offset == offset + field.offset && own[parameter].fields[i].type == field.type)
      return ir_insert_get_member(function, anchor, parameter, i);
  return 0;
}

static void adapt_call(Optimizer *optimizer, IrValue value, const Passing *passings, const Passing *own) {
  IrFunction *function = optimizer->function;
  const IrGlobal *callee = ir_direct_callee(function, ir_inst(function, value));
  IrValue *operands = ir_inst(function, value)->operands;
  IrCall *call = ir_inst(function, value)->call;
  for (uint32_t i = 1; i <= call->argument_count; i++) {
    if (!passings[i].type) continue;
    IrValue fields = ir_zero(function, passings[i].type);
    for (uint32_t k = 0; k < passings[i].count; k++) {
      Field field = passings[i].fields[k];
      IrValue loaded = own_field(function, value, own, operands[i], field);
      if (!loaded)
        loaded =
            ir_insert_load(function, value, field.type,
                           ir_insert_constant_offset(function, value, operands[i], field.offset), field.log_alignment);
      fields = ir_insert_set_member(function, value, fields, k, loaded);
    }
    operands[i] = fields;
  }
  call->signature.type = callee->signature.type;
  call->signature.parameters = callee->signature.parameters;
  call->signature.result = callee->signature.result;
  call->promises.marks &= ~IR_IS_SETTLED;
  IrInst *inst = ir_inst(function, value);
  if (inst->type != callee->signature.type->element) inst->flags = 0;
  inst->type = callee->signature.type->element;
}

/* In the end only the addresses that the loads had are left of the old parameters. */
static void change_parameters(Optimizer *optimizer, const Passing *own, IrValue *replacements, uint32_t count) {
  IrFunction *function = optimizer->function;
  for (IrValue value = 1; value < count; value++) {
    const IrInst *inst = ir_inst(function, value);
    IrValue parameter = inst->op == IR_GEP ? inst->operands[0] : value;
    if (ir_inst(function, parameter)->op != IR_ARGUMENT || !own[parameter].type) continue;
    if (inst->op == IR_ARGUMENT)
      opt_remark(optimizer, 0, own[value].count ? "argument %u is passed by value" : "argument %u is not needed",
                 value);
    if (inst->op == IR_GEP) ir_remove(function, value);
  }
  ir_replace_values(function, replacements, count);
}

static void forget_changed_values(const IrFunction *function, const Passing *own) {
  VEC_FOR_EACH (operand, &function->debug->operands) {
    const IrInst *inst = ir_inst(function, operand->value);
    if (inst->op == IR_ARGUMENT ? own && own[operand->value].type : inst->type->kind == IR_TYPE_VOID)
      operand->value = 0;
  }
}

static bool names_changed_function(const Optimizer *optimizer) {
  VEC_FOR_EACH (mention, &program_own_version(optimizer)->mentions) {
    const Summary *summary = program_summary(optimizer->program, mention->global);
    if (summary && summary->passings) return true;
  }
  return false;
}

OptWork opt_apply_signatures(Optimizer *optimizer) {
  IrFunction *function = optimizer->function;
  const IrType *type = function->global->signature.type;
  const Passing *own = program_summary(optimizer->program, function->global)->passings;
  if (!own && !names_changed_function(optimizer)) return 0;
  uint32_t count = function->insts.count;
  IrValue *replacements = own ? ARENA_ZEROED(optimizer->scratch, IrValue, count) : NULL;
  OptWork work = own ? OPT_CHANGED : 0;
  for (IrValue parameter = 1; own && parameter <= type->count; parameter++)
    ir_inst(function, parameter)->type = type->members[parameter - 1];
  for (IrValue value = 1; value < count; value++) {
    IrInst *inst = ir_inst(function, value);
    const Passing *passings = passings_of(optimizer->program, function, inst);
    if (passings) {
      adapt_call(optimizer, value, passings, own);
      work |= OPT_CHANGED | OPT_CALLS | OPT_ALLOCAS;
    } else if (own && inst->op == IR_RET && type->element->kind == IR_TYPE_VOID) {
      inst->operand_count = 0;
    } else if (own && inst->op == IR_LOAD) {
      replacements[value] = own_field(function, value, own, inst->operands[0], (Field){0, inst->type, 0});
      if (replacements[value]) ir_remove(function, value);
    }
  }
  if (own) change_parameters(optimizer, own, replacements, count);
  if (work && function->debug) forget_changed_values(function, own);
  if (work && optimizer->is_improving) opt_remove_dead_code(function, optimizer->scratch);
  return work;
}
