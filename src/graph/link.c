/* Links one module into another by moving its globals. A definition that may be dropped comes only if it is used. */
#include "link/link.h"
#include "graph/attribute.h"
#include "graph/constant.h"
#include "graph/metadata.h"
#include "graph/module.h"

typedef struct Linker {
  Graph *graph;
  Module *module, *source;
  uint32_t stamp;
  VEC(Value *) work; /* Constants and globals of the source that are needed. A needed global's `number` is 1. */
} Linker;

static IrLinkage linkage_of(const Value *global) { return global->global->traits.linkage; }

static Value *rival_of(const Linker *linker, const Value *global) {
  Value *rival =
      global->name && !graph_is_local(global) ? graph_find_name(&linker->module->names, graph_name(global)) : NULL;
  return rival && !graph_is_local(rival) ? rival : NULL;
}

/* Of two globals with one name, the stronger stays. */
enum { DECLARED_WEAKLY, DECLARED, AVAILABLE, IF_USED, WEAK, COMMON, STRONG };

static unsigned strength_of(const Value *global) {
  if (!graph_is_defined(global)) return linkage_of(global) == IR_LINK_EXTERN_WEAK ? DECLARED_WEAKLY : DECLARED;
  switch (linkage_of(global)) {
  case IR_LINK_AVAILABLE_EXTERNALLY: return AVAILABLE;
  case IR_LINK_LINKONCE:
  case IR_LINK_LINKONCE_ODR: return IF_USED;
  case IR_LINK_WEAK:
  case IR_LINK_WEAK_ODR: return WEAK;
  case IR_LINK_COMMON: return COMMON;
  default: return STRONG;
  }
}

static bool has_lost_comdat(const Linker *linker, const Value *global) {
  const Comdat *comdat = global->global->comdat;
  return comdat && comdat->kind != COMDAT_NO_DEDUPLICATE &&
         graph_find_comdat(linker->module, graph_bytes(comdat->name));
}

static bool prevails(const Linker *linker, Value *global, Value *rival) {
  if (linkage_of(global) == IR_LINK_APPENDING) return true;
  if (graph_is_defined(rival) && has_lost_comdat(linker, global)) return false;
  const DataLayout *layout = &linker->module->layout;
  if (strength_of(global) == COMMON && strength_of(rival) == COMMON)
    return layout_measure(layout, global->inner)->size > layout_measure(layout, rival->inner)->size;
  return strength_of(global) > strength_of(rival) && graph_is_defined(global);
}

/* The global of the module that takes this one's place, or NULL. */
static Value *winner_over(const Linker *linker, Value *global) {
  Value *rival = rival_of(linker, global);
  return rival && !prevails(linker, global, rival) ? rival : NULL;
}

static bool is_lost_definition(const Linker *linker, Value *value) {
  return value && value->kind == KIND_GLOBAL && graph_is_defined(value) && winner_over(linker, value);
}

static void check_global(const Linker *linker, Value *global, Value *rival) {
  bool appends = linkage_of(global) == IR_LINK_APPENDING || linkage_of(rival) == IR_LINK_APPENDING;
  if (appends && graph_is_defined(global) && graph_is_defined(rival) &&
      (linkage_of(global) != linkage_of(rival) || global->inner->kind != IR_TYPE_ARRAY ||
       global->inner->element != rival->inner->element))
    graph_reject(linker->graph, "the arrays '%.*s' cannot be appended", STRING_ARGS(graph_name(global)));
  if (!appends && strength_of(global) == STRONG && strength_of(rival) == STRONG && !has_lost_comdat(linker, global))
    graph_reject(linker->graph, "Linking globals named '%.*s': symbol multiply defined!",
                 STRING_ARGS(graph_name(global)));
}

/* Module flags */

static Value *join_tuples(Graph *graph, const Value *first, const Value *second, bool is_set) {
  Operands list;
  Value **items = operands_copy(&list, graph, first, second->operand_count);
  uint32_t count = first->operand_count;
  for (uint32_t i = 0; i < second->operand_count; i++) {
    uint32_t place = is_set ? 0 : count;
    while (place < count && items[place] != graph_operand(second, i)) place++;
    if (place == count) items[count++] = graph_operand(second, i);
  }
  return operands_end(&list, graph_tuple(graph, 0, items, count));
}

static Value *merge_flags(Graph *graph, Value *old, Value *flag) {
  FlagBehavior behavior = graph_flag_behavior(flag), old_behavior = graph_flag_behavior(old);
  Value *ours = graph_operand(old, FLAG_VALUE), *theirs = graph_operand(flag, FLAG_VALUE);
  if (ours == theirs) return old;
  if ((behavior == FLAG_OVERRIDE) != (old_behavior == FLAG_OVERRIDE)) return behavior == FLAG_OVERRIDE ? flag : old;
  behavior = MAX(behavior, old_behavior);
  if (behavior == FLAG_WARNING || behavior == FLAG_REQUIRE) return old;
  if (behavior >= FLAG_MAX && ours && theirs && graph_is_integer(graph_unwrap(ours)) &&
      graph_is_integer(graph_unwrap(theirs)))
    return (graph_index(graph_unwrap(theirs)) > graph_index(graph_unwrap(ours))) == (behavior == FLAG_MAX) ? flag : old;
  if (behavior < FLAG_APPEND || !graph_is_node(ours, METADATA_TUPLE) || !graph_is_node(theirs, METADATA_TUPLE))
    graph_reject(graph, "the module flags '%s' have conflicting values",
                 (const char *)graph_operand(flag, FLAG_KEY)->bytes);
  Value *parts[] = {graph_operand(old, FLAG_BEHAVIOR), graph_operand(old, FLAG_KEY),
                    join_tuples(graph, ours, theirs, behavior == FLAG_APPEND_UNIQUE)};
  return graph_tuple(graph, 0, parts, FLAG_SIZE);
}

static void link_named_metadata(const Linker *linker, bool only_checks) {
  for (const NamedMetadata *named = linker->source->first_named; named; named = named->next) {
    bool has_flags = string_equal(graph_bytes(named->name), MODULE_FLAGS);
    for (uint32_t i = 0; i < named->tuple->operand_count; i++) {
      Value *node = graph_operand(named->tuple, i);
      Use *old = has_flags && graph_flag_behavior(node)
                     ? graph_find_flag(linker->module, graph_bytes(graph_operand(node, FLAG_KEY)))
                     : NULL;
      if (old) node = merge_flags(linker->graph, old->value, node);
      if (only_checks) continue;
      old ? graph_set_use(old, node)
          : graph_append_operand(graph_enter_named(linker->module, graph_bytes(named->name))->tuple, node);
    }
  }
}

/* What is needed */

static void need(Linker *linker, Value *value) {
  if (!value || !graph_is_constant(value) || !value->operand_count) return;
  if (value->kind == KIND_GLOBAL) {
    if (value->number || value->global->module != linker->source || winner_over(linker, value)) return;
    value->number = 1;
  } else {
    if (value->stamp == linker->stamp) return;
    value->stamp = linker->stamp;
  }
  VEC_PUSH(&linker->graph->scratch, &linker->work, value);
}

static void need_operands(Linker *linker, const Value *user) {
  for (uint32_t i = 0; i < user->operand_count; i++) {
    Value *operand = graph_operand(user, i);
    need(linker, user->kind == KIND_BLOCK_ADDRESS ? operand->parent : operand);
  }
}

/* While a comdat has the linker's stamp, its `exported` is a list of these. */
typedef struct Member {
  Value *global;
  const struct Member *next;
} Member;

static void list_member(Linker *linker, Value *global) {
  Comdat *comdat = global->global->comdat;
  if (!comdat || has_lost_comdat(linker, global)) return;
  Member member = {global, comdat->stamp == linker->stamp ? comdat->exported : NULL};
  comdat->exported = arena_copy(&linker->graph->scratch, &member, sizeof member);
  comdat->stamp = linker->stamp;
}

/* The system's linker may take this copy of a group for another object's, so it must be whole. */
static void need_group(Linker *linker, Comdat *comdat) {
  if (!comdat || comdat->stamp != linker->stamp) return;
  for (const Member *member = comdat->exported; member; member = member->next) need(linker, member->global);
  comdat->exported = NULL;
}

static void find_needs(Linker *linker) {
  graph_scratch(linker->graph);
  GRAPH_FOR_EACH_GLOBAL (global, linker->source) {
    global->number = 0;
    list_member(linker, global);
  }
  GRAPH_FOR_EACH_GLOBAL (global, linker->source) {
    bool is_wanted = rival_of(linker, global) || (!graph_is_local(global) && strength_of(global) > IF_USED);
    if (is_wanted) need(linker, global);
  }
  for (uint32_t i = 0; i < linker->work.count; i++) {
    const Value *value = linker->work.items[i];
    need_operands(linker, value);
    if (value->kind != KIND_GLOBAL) continue;
    need_group(linker, value->global->comdat);
    GRAPH_FOR_EACH (block, value->global->blocks)
      GRAPH_FOR_EACH (instruction, block->instructions) need_operands(linker, instruction);
  }
}

/* Moving */

static void append_arrays(Value *global, Value *rival) {
  Value *first = graph_operand(rival, 0), *second = graph_operand(global, 0);
  if (!first || !second) return;
  Operands list;
  uint64_t count = first->type->count;
  Value **items = operands_begin(&list, graph_of(global), count + second->type->count);
  for (uint64_t i = 0; i < list.count; i++)
    items[i] = i < count ? graph_member(first, i) : graph_member(second, i - count);
  global->inner = graph_sequence_type(IR_TYPE_ARRAY, first->type->element, list.count);
  graph_set_use(global->operands, operands_end(&list, graph_aggregate(global->inner, items)));
}

/* A front end declares the collector's roles on functions that a runtime in another language defines. */
static void inherit_roles(Value *winner, const Value *loser) {
  const Value *set = graph_attributes_at(loser, PLACE_FUNCTION);
  for (uint32_t i = 0; set && i < set->operand_count; i++) {
    Value *attribute = graph_operand(set, i);
    String key = attribute->op ? STRING("") : graph_bytes(graph_operand(attribute, 0));
    if (string_starts_with(key, STRING("gc-")) &&
        !graph_find_attribute(graph_attributes_at(winner, PLACE_FUNCTION), 0, key))
      graph_add_attribute(winner, PLACE_FUNCTION, attribute);
  }
}

/* Each module has relied on what it said of the global. */
static void yield_to(Value *loser, Value *winner) {
  IrGlobal *kept = &winner->global->traits;
  const IrGlobal *lost = &loser->global->traits;
  if (graph_is_function(winner)) inherit_roles(winner, loser);
  if (!graph_is_defined(winner)) kept->is_constant &= lost->is_constant;
  if (lost->visibility == IR_VISIBILITY_HIDDEN || !kept->visibility) kept->visibility = lost->visibility;
  link_merge_unnamed_address(kept, lost);
  if (kept->linkage == IR_LINK_COMMON) kept->alignment = MAX(kept->alignment, lost->alignment);
  if (kept->linkage == IR_LINK_EXTERN_WEAK && !lost->linkage) kept->linkage = IR_LINK_EXTERNAL;
  graph_replace_uses(loser,
                     graph_cast(loser->type == winner->type ? IR_BITCAST : IR_ADDRSPACECAST, winner, loser->type));
}

static void move_global(const Linker *linker, Value *global, Value *rival) {
  Module *module = linker->module;
  if (rival) {
    if (linkage_of(global) == IR_LINK_APPENDING) append_arrays(global, rival);
    yield_to(rival, global);
    if (graph_is_function(rival)) graph_delete_body(rival);
    graph_remove(rival);
    graph_set_use(rival->operands, global);
  }
  Value *local = global->name && !graph_is_local(global) ? graph_find_name(&module->names, graph_name(global)) : NULL;
  Value *next = local ? local->next : NULL;
  if (local) graph_remove(local); /* It comes back under another name. */
  graph_move_global(global, module, NULL);
  if (local) graph_move_global(local, module, next);
}

/* ---- What goes with a definition that has lost ---- */

/* A constructor's third member names the variable that it is for, which the module's own constructor will see to. */
static void drop_orphans(const Linker *linker, String name) {
  enum { KEY = 2 };
  Value *list = graph_find_name(&linker->source->names, name), *entries = list ? graph_operand(list, 0) : NULL;
  if (!entries || entries->kind != KIND_AGGREGATE || entries->type->kind != IR_TYPE_ARRAY) return;
  Operands kept;
  Value **items = operands_copy(&kept, linker->graph, entries, 0);
  uint32_t count = 0;
  for (uint32_t i = 0; i < entries->operand_count; i++)
    if (!is_lost_definition(linker, graph_member(items[i], KEY))) items[count++] = items[i];
  list->inner = graph_sequence_type(IR_TYPE_ARRAY, entries->type->element, count);
  graph_set_use(list->operands, operands_end(&kept, graph_aggregate(list->inner, items)));
}

/* An alias means the very definition beside it, so that stays as a private one. Its other uses go to the winner. */
static void keep_aliasee(const Linker *linker, Value *aliasee) {
  if (!is_lost_definition(linker, aliasee) || has_lost_comdat(linker, aliasee)) return;
  VEC(Use *) aliases = {0};
  for (Use *use = aliasee->uses; use; use = use->next)
    if (use->user->kind == KIND_GLOBAL && use->user->op == IR_GLOBAL_ALIAS)
      VEC_PUSH(&linker->graph->arena, &aliases, use);
  yield_to(aliasee, rival_of(linker, aliasee));
  VEC_FOR_EACH (use, &aliases) graph_set_use(*use, aliasee);
  IrGlobal *traits = &aliasee->global->traits;
  traits->linkage = IR_LINK_PRIVATE;
  traits->visibility = IR_VISIBILITY_DEFAULT;
  traits->marks &= (uint8_t)~BIT(IR_MARK_DLL_EXPORT);
  aliasee->global->comdat = NULL;
}

void graph_link(Module *module, Module *source) {
  Linker linker = {module->graph, module, source, .stamp = ++module->graph->stamp};
  GRAPH_FOR_EACH_GLOBAL (global, source) {
    Value *rival = rival_of(&linker, global);
    if (rival) check_global(&linker, global, rival);
  }
  link_named_metadata(&linker, true);
  drop_orphans(&linker, STRING("llvm.global_ctors"));
  drop_orphans(&linker, STRING("llvm.global_dtors"));
  GRAPH_FOR_EACH (alias, source->globals[IR_GLOBAL_ALIAS]) keep_aliasee(&linker, graph_operand(alias, 0));
  find_needs(&linker);

  for (size_t kind = 0; kind < COUNT_OF(source->globals); kind++)
    for (Value *global = source->globals[kind].first, *next; global; global = next) {
      next = global->next;
      Value *rival = rival_of(&linker, global);
      if (global->number)
        move_global(&linker, global, rival);
      else if (rival)
        yield_to(global, rival);
    }
  VEC_FOR_EACH (value, &linker.work) {
    const Comdat *comdat = (*value)->kind == KIND_GLOBAL ? (*value)->global->comdat : NULL;
    if (comdat) ((*value)->global->comdat = graph_enter_comdat(module, graph_bytes(comdat->name)))->kind = comdat->kind;
  }
  link_named_metadata(&linker, false);
  graph_append_assembly(module, source->assembly);
  if (!module->triple.length) module->triple = source->triple;
  if (!module->layout.text.length && source->layout.text.length) module->layout = source->layout;
}
