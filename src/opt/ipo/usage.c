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
  MentionList named;
  Usage ignored;
} Survey;

static Usage *reach(Survey *s, const IrGlobal *global);

static void add_mentions(Survey *s, const MentionList *mentions) {
  VEC_FOR_EACH (mention, mentions) {
    Usage *usage = reach(s, mention->global), more = mention->usage;
    usage->call_count += more.call_count;
    usage->is_read |= more.is_read;
    usage->is_written |= more.is_written;
    usage->is_result_used |= more.is_result_used;
    usage->has_fixed_caller |= more.has_fixed_caller;
    usage->is_lent |= more.is_lent;
    usage->escapes |= more.escapes;
  }
}

/* Adopting a variable reaches more, after those that are listed. */
static void reach_all(Survey *s, const IrConstant *constant) {
  if (!constant) return;
  uint32_t start = s->named.count;
  program_mention_all(constant, &s->named, s->scratch);
  for (uint32_t i = start; i < s->named.count; i++) reach(s, s->named.items[i].global)->escapes = true;
  s->named.count = start;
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

static void survey_global(Survey *s, const IrGlobal *global) {
  const Program *program = s->program;
  if (program->stage == STAGE_LATE && global->linkage == IR_LINK_AVAILABLE_EXTERNALLY) return;
  const Summary *summary = program_summary(program, global);
  if (summary && !summary->draft) {
    VEC_PUSH(s->scratch, &s->program->wanted, global->index);
    return;
  }
  if (summary) add_mentions(s, program->stage == STAGE_LATE ? &summary->final.mentions : &summary->early.mentions);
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
    uint32_t next = s->comdat_next[i] = s->comdat_first[global->comdat->index];
    if (next) s->usages[i].has_partner = s->usages[next - 1].has_partner = true;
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
    if (!global->is_defined || (program->usages[i].is_live && !is_elsewhere)) continue;
    make_declaration(program, global, !program->usages[i].is_live);
    if (program->summaries[i] && !program->usages[i].is_live) release_bodies(program->summaries[i]);
  }
}
