/* Which globals are live, and what the live code does with each. */
#include "ir/edit.h"
#include "ir/linkage.h"
#include "ir/metadata.h"
#include "opt/ipo/program.h"

#include <stdio.h>

typedef struct Survey {
  Program *program;
  Arena *scratch;
  Usage *usages;
  IndexVec pending;
  uint32_t *comdat_first, *comdat_next; /* The members of each comdat, as lists of indices plus 1. */
  VEC(Usage *) roots; /* For each value of the body at hand, the global that it points into or is the result of. */
  Usage ignored;
} Survey;

/* ---- Constants ---- */

static Usage *reach(Survey *s, const IrGlobal *global);

static void reach_all(Survey *s, const IrConstant *constant) {
  if (!constant) return;
  if (constant->kind == IR_CONSTANT_ADDRESS || constant->kind == IR_CONSTANT_BLOCK_ADDRESS)
    reach(s, constant->global)->escapes = true;
  for (uint32_t i = 0; constant->kind == IR_CONSTANT_EXPRESSION && i < 2; i++) reach_all(s, constant->operands[i]);
  for (uint64_t i = 0; constant->kind == IR_CONSTANT_AGGREGATE && i < constant->type->count; i++)
    if (!i || constant->elements[i] != constant->elements[i - 1]) reach_all(s, constant->elements[i]);
}

/* A variable that a pass has made joins the module when it is first reached, which is in an order that threads have no
 * say in. */
static void adopt(Survey *s, IrGlobal *variable) {
  IrModule *module = s->program->module;
  char name[40];
  for (uint32_t attempt = 0; !attempt || ir_find_global(module, string_of(name)); attempt++)
    snprintf(name, sizeof name, "table.%u.%u", module->globals.count - s->program->global_count, attempt);
  variable->name = arena_copy_string(s->program->arena, string_of(name));
  variable->index = module->globals.count;
  VEC_PUSH(&module->arena, &module->globals, variable);
  reach_all(s, variable->initializer);
}

static Usage *reach(Survey *s, const IrGlobal *global) {
  if (global->index == IR_UNLISTED && global->initializer) adopt(s, (IrGlobal *)global);
  if (global->index >= s->program->global_count) return &s->ignored;
  Usage *usage = &s->usages[global->index];
  if (!usage->is_live) VEC_PUSH(s->scratch, &s->pending, global->index);
  usage->is_live = true;
  return usage;
}

/* ---- Bodies ---- */

static void note_argument(const IrInst *call, uint32_t index, Usage *usage) {
  IrPromises promises = call->call->promises;
  IrArgumentSet bit = ir_argument_bit(index);
  bool is_bulk = ir_intrinsic_has(call->call->intrinsic, IR_IS_BULK_ACCESS) && !ir_is_fixed_call(call);
  if (index >= call->call->argument_count || !(promises.uncaptured & bit) || (!is_bulk && !(promises.unwritten & bit)))
    usage->escapes = true;
  usage->is_lent |= !is_bulk;
  *(promises.unwritten & bit ? &usage->is_read : &usage->is_written) = true;
}

/* Allocators, barriers and the poll are inlined in the last stage, as they were before it. */
static bool is_copied_late(const Program *program, const IrGlobal *function) {
  return program->declared[function->index].role || string_equal(function->name, STRING("gc.safepoint_poll"));
}

static void note_use(const Survey *s, const IrFunction *body, const IrInst *user, uint32_t operand, Usage *usage) {
  if (ir_is_call(ir_inst(body, user->operands[operand])->op)) {
    usage->is_result_used = true;
  } else if (ir_is_call(user->op) && operand) {
    note_argument(user, operand - 1, usage);
  } else if (ir_is_call(user->op)) {
    const IrGlobal *callee = ir_direct_callee(body, user);
    const IrSignature *signature = &user->call->signature;
    usage->call_count++;
    usage->has_fixed_caller |= ir_is_fixed_call(user) || user->call->safepoint ||
                               user->operand_count != user->call->argument_count + 1 ||
                               is_copied_late(s->program, body->global);
    usage->escapes |= !callee || callee->signature.type != signature->type ||
                      callee->signature.convention != signature->convention || user->call->safepoint == IR_STATEPOINT;
  } else if (!operand && (user->op == IR_LOAD || user->op == IR_STORE) && ir_is_plain_access(user)) {
    *(user->op == IR_LOAD ? &usage->is_read : &usage->is_written) = true;
  } else {
    usage->escapes |= user->op != IR_GEP || user->type->kind != IR_TYPE_POINTER;
  }
}

static void survey_body(Survey *s, const IrFunction *body) {
  s->roots.count = 0;
  VEC_RESERVE(s->scratch, &s->roots, body->insts.count);
  Usage **roots = s->roots.items;
  for (IrValue value = 0; value < body->insts.count; value++) {
    const IrInst *inst = ir_inst(body, value);
    bool is_address = inst->op == IR_CONSTANT && inst->constant->kind == IR_CONSTANT_ADDRESS;
    bool is_offset = inst->op == IR_GEP && !ir_is_call(ir_inst(body, inst->operands[0])->op);
    bool is_result = ir_is_call(inst->op) && ir_as_constant(body, inst->operands[0]);
    roots[value] = is_address               ? reach(s, inst->constant->global)
                   : is_offset || is_result ? roots[inst->operands[0]]
                                            : NULL;
    if (inst->op == IR_CONSTANT && !is_address) reach_all(s, inst->constant);
  }
  VEC_FOR_EACH (inst, &body->insts)
    for (uint32_t i = 0; i < inst->operand_count; i++)
      if (roots[inst->operands[i]]) note_use(s, body, inst, i, roots[inst->operands[i]]);
}

/* ---- Globals ---- */

static void survey_global(Survey *s, const IrGlobal *global) {
  const Program *program = s->program;
  if (program->stage == STAGE_LATE && global->linkage == IR_LINK_AVAILABLE_EXTERNALLY) return;
  const Summary *summary = program_summary(program, global);
  if (summary && !summary->early.body) {
    VEC_PUSH(s->scratch, &s->program->wanted, global->index);
    return;
  }
  if (summary) survey_body(s, program->stage == STAGE_LATE ? summary->final.body : summary->early.body);
  const IrConstant *parts[] = {global->initializer, global->personality, global->prefix, global->prologue};
  for (size_t i = 0; i < COUNT_OF(parts); i++) reach_all(s, parts[i]);
  if (global->associated_node) {
    Metadata partner = metadata_load_tuple(program->module, global->associated_node, s->scratch);
    VEC_FOR_EACH (item, &partner.items)
      if (item->kind == VALUE_ADDRESS) reach(s, item->global)->escapes = true;
  }
  /* The linker may take this copy of the whole group for another module's. */
  if (!global->comdat) return;
  for (uint32_t *member = &s->comdat_first[global->comdat->index]; *member; *member = s->comdat_next[*member - 1])
    reach(s, program->module->globals.items[*member - 1]);
}

/* At -O0 a debugger can still call what the program does not. */
static bool is_root(const Program *program, const IrGlobal *global) {
  if (!global->is_defined) return false;
  if (!ir_is_discardable(global) || global->associated_node || string_equal(global->name, STRING("gc.safepoint_poll")))
    return true;
  return !program->options->level && !program->options->drops_unused &&
         !ir_has(global->signature.function, IR_ALWAYSINLINE) && global->linkage != IR_LINK_AVAILABLE_EXTERNALLY;
}

static void make_declaration(Program *program, const IrGlobal *original, bool is_dropped) {
  IrGlobal *global = program_edit(program, original);
  bool is_function = global->value_type->kind == IR_TYPE_FUNCTION;
  *global = (IrGlobal){.kind = is_function ? IR_GLOBAL_FUNCTION : IR_GLOBAL_VARIABLE,
                       .visibility = is_dropped ? IR_VISIBILITY_DEFAULT : global->visibility,
                       .tls_model = global->tls_model,
                       .is_constant = global->is_constant,
                       .is_dso_local = global->is_dso_local && !is_dropped,
                       .is_far = global->is_far,
                       .is_dropped = is_dropped,
                       .is_unnamed = global->is_unnamed,
                       .marks = is_dropped ? 0 : global->marks,
                       .index = global->index,
                       .address_space = global->address_space,
                       .alignment = global->alignment,
                       .position = global->position,
                       .name = global->name,
                       .value_type = global->value_type,
                       .signature = global->signature};
  if (is_function) global->signature.type = global->value_type;
}

static Survey *start_survey(Program *program) {
  const IrModule *module = program->module;
  Arena *arena = program->arena;
  uint32_t count = program->global_count;
  Survey *s = ARENA_NEW(arena, Survey);
  *s = (Survey){program, arena, memset(program->usages, 0, count * sizeof(Usage)),
                .comdat_first = ARENA_ZEROED(arena, uint32_t, module->comdats.count),
                .comdat_next = ARENA_ARRAY(arena, uint32_t, count)};
  for (uint32_t i = count; i--;) {
    const IrGlobal *global = module->globals.items[i];
    if (is_root(program, global)) reach(s, global)->escapes = true;
    if (!global->comdat) continue;
    s->comdat_next[i] = s->comdat_first[global->comdat->index];
    s->comdat_first[global->comdat->index] = i + 1;
  }
  return s;
}

bool program_find_usages(Program *program) {
  Survey *s = program->survey ? program->survey : (program->survey = start_survey(program));
  while (program->wanted.count) {
    uint32_t index = VEC_POP(&program->wanted);
    VEC_PUSH(s->scratch, &s->pending, index);
  }
  while (s->pending.count) {
    uint32_t index = VEC_POP(&s->pending);
    survey_global(s, program->module->globals.items[index]);
  }
  return !program->wanted.count;
}

void program_drop_unused(Program *program) {
  program->survey = NULL;
  for (uint32_t i = 0; i < program->global_count; i++) {
    const IrGlobal *global = program->module->globals.items[i];
    bool is_elsewhere = program->stage == STAGE_LATE && global->linkage == IR_LINK_AVAILABLE_EXTERNALLY;
    if (global->is_defined && (!program->usages[i].is_live || is_elsewhere))
      make_declaration(program, global, !program->usages[i].is_live);
  }
}
