/* Chooses a definition for each name, and makes the result's globals. */
#include "ir/linkage.h"
#include "ir/print/print.h"
#include "link/linker.h"

typedef struct Resolver {
  Linker *linker;
  Arena *arena;
  Table comdat_names, names; /* To places in the module's comdats, and in `winners`. */
  VEC(Origin) winners;
  VEC(Origin) comdat_owners; /* A member of each group that is kept. */
} Resolver;

#define FOR_EACH_GLOBAL(origin, linker)                                                                                \
  for (Origin origin = {(linker)->inputs.items, NULL}; next_global(linker, &(origin));)

static bool next_global(const Linker *linker, Origin *at) {
  uint32_t index = at->global ? at->global->index + 1 : 0;
  for (; at->input < linker->inputs.items + linker->inputs.count; at->input++, index = 0) {
    if (index == at->input->module->globals.count) continue;
    at->global = at->input->module->globals.items[index];
    linker->arena->trap->context = link_position(at->input, at->global->position);
    return true;
  }
  return false;
}

static Fate *fate_of(Origin origin) { return &origin.input->fates[origin.global->index]; }
static bool has_public_name(const IrGlobal *global) { return !ir_is_local(global) && !global->is_unnamed; }
static bool is_appending(const IrGlobal *global) { return global->linkage == IR_LINK_APPENDING; }

static _Noreturn void reject_pair(Origin later, Origin earlier, const char *problem) {
  trap_reject(later.input->linker->arena->trap, NO_POSITION, "'@%.*s' %s\nthe other is in '%.*s'",
              STRING_ARGS(later.global->name), problem, STRING_ARGS(earlier.input->module->name));
}

/* ---- Choosing ---- */

/* Groups are compared by the variable that has their name. */
static const IrGlobal *key_of(Origin member) {
  const IrGlobal *key = ir_find_global(member.input->module, member.global->comdat->name);
  if (key && key->kind == IR_GLOBAL_ALIAS && key->initializer->kind == IR_CONSTANT_ADDRESS)
    key = key->initializer->global;
  if (!key || key->kind != IR_GLOBAL_VARIABLE || !key->is_defined)
    trap_reject(member.input->linker->arena->trap, NO_POSITION,
                "the comdat '$%.*s' is chosen by a variable that it lacks", STRING_ARGS(member.global->comdat->name));
  return key;
}

static String contents_of(Arena *arena, const IrGlobal *variable) {
  Buffer text = {.arena = arena};
  ir_print_constant(&text, variable->initializer);
  return buffer_string(&text);
}

static bool replaces_group(Arena *arena, IrSelection selection, Origin rival, Origin owner) {
  if (selection == IR_SELECT_ANY) return false;
  const IrGlobal *offered = key_of(rival), *held = key_of(owner);
  if (selection == IR_SELECT_LARGEST) return offered->value_type->size > held->value_type->size;
  if (offered->value_type->size != held->value_type->size) reject_pair(rival, owner, "is in a comdat of two sizes");
  if (selection == IR_SELECT_EXACT && !string_equal(contents_of(arena, offered), contents_of(arena, held)))
    reject_pair(rival, owner, "is in a comdat with two contents");
  return false;
}

static bool goes_with_largest(IrSelection selection) {
  return selection == IR_SELECT_ANY || selection == IR_SELECT_LARGEST;
}

/* Of the groups with one name, the first module's is kept, unless their kind says otherwise. */
static void choose_group(Resolver *resolver, Origin member) {
  IrModule *module = resolver->linker->module;
  const IrComdat *comdat = member.global->comdat;
  uint32_t *place = table_enter(&resolver->comdat_names, resolver->arena, comdat->name);
  if (*place == TABLE_ABSENT) {
    IrComdat *copy = arena_copy(resolver->arena, comdat, sizeof *comdat);
    *place = copy->index = module->comdats.count;
    VEC_PUSH(resolver->arena, &module->comdats, copy);
    VEC_PUSH(resolver->arena, &resolver->comdat_owners, member);
  }
  Origin *owner = &resolver->comdat_owners.items[*place];
  if (owner->input == member.input) return;
  IrComdat *kept = module->comdats.items[*place];
  bool agree = kept->selection == comdat->selection ||
               (goes_with_largest(kept->selection) && goes_with_largest(comdat->selection));
  if (!agree || kept->deduplicates != comdat->deduplicates) reject_pair(member, *owner, "is in a comdat of two kinds");
  if (comdat->selection) kept->selection = comdat->selection;
  if (replaces_group(resolver->arena, kept->selection, member, *owner)) *owner = member;
}

static bool has_lost_group(const Resolver *resolver, Origin member) {
  const IrComdat *comdat = member.global->comdat;
  return comdat && comdat->deduplicates &&
         resolver->comdat_owners.items[table_find(&resolver->comdat_names, comdat->name)].input != member.input;
}

enum { WEAK_DECLARATION, DECLARATION, INLINABLE, DISCARDABLE, OVERRIDABLE, COMMON, STRONG };

static unsigned strength_of(Origin origin) {
  static const uint8_t strengths[] = {[IR_LINK_EXTERNAL] = STRONG,
                                      [IR_LINK_APPENDING] = STRONG,
                                      [IR_LINK_COMMON] = COMMON,
                                      [IR_LINK_WEAK] = OVERRIDABLE,
                                      [IR_LINK_WEAK_ODR] = OVERRIDABLE,
                                      [IR_LINK_LINKONCE] = DISCARDABLE,
                                      [IR_LINK_LINKONCE_ODR] = DISCARDABLE,
                                      [IR_LINK_AVAILABLE_EXTERNALLY] = INLINABLE,
                                      [IR_LINK_EXTERN_WEAK] = WEAK_DECLARATION};
  const IrGlobal *global = origin.global;
  if (global->linkage == IR_LINK_EXTERN_WEAK) return WEAK_DECLARATION;
  return global->is_defined && !fate_of(origin)->has_lost_group ? strengths[global->linkage] : DECLARATION;
}

static void choose_definition(Resolver *resolver, Origin rival) {
  uint32_t *place = table_enter(&resolver->names, resolver->arena, rival.global->name);
  if (*place == TABLE_ABSENT) {
    *place = resolver->winners.count;
    VEC_PUSH(resolver->arena, &resolver->winners, rival);
    return;
  }
  Origin *holder = &resolver->winners.items[*place];
  unsigned held = strength_of(*holder), strength = strength_of(rival);
  if (!holder->global->tls_model != !rival.global->tls_model)
    reject_pair(rival, *holder, "is thread-local in only one of two modules");
  if (held > DECLARATION && strength > DECLARATION && is_appending(holder->global) != is_appending(rival.global))
    reject_pair(rival, *holder, "has 'appending' linkage in only one of two modules");
  if (held == STRONG && strength == STRONG && !is_appending(rival.global))
    reject_pair(rival, *holder, "is defined twice");
  bool is_larger = strength == COMMON && rival.global->value_type->size > holder->global->value_type->size;
  if (strength > held || (strength == held && is_larger)) *holder = rival;
}

/* ---- Declaring ---- */

static String free_name(Resolver *resolver, String wanted) {
  Buffer name = {.arena = resolver->arena};
  buffer_put_string(&name, wanted);
  while (table_find(&resolver->names, buffer_string(&name)) != TABLE_ABSENT ||
         ir_find_global(resolver->linker->module, buffer_string(&name))) {
    name.size = wanted.length;
    buffer_printf(&name, ".%u", ++resolver->linker->serial);
  }
  return buffer_string(&name);
}

/* What it says in terms of its own module is translated once all are declared. */
static IrGlobal *add_global(Resolver *resolver, Origin origin, String name) {
  IrModule *module = resolver->linker->module;
  IrGlobal *global = ir_add_global(module, origin.global->kind, name);
  uint32_t index = global->index;
  *global = *origin.global;
  global->index = index;
  global->name = name;
  global->position = link_position(origin.input, global->position);
  global->body = arena_copy(resolver->arena, &origin, sizeof origin);
  global->block_labels = NULL;
  if (fate_of(origin)->has_lost_group) global->comdat = NULL;
  if (global->comdat) global->comdat = module->comdats.items[table_find(&resolver->comdat_names, global->comdat->name)];
  return global;
}

static void forget_definition(IrGlobal *global) {
  bool is_function = global->value_type->kind == IR_TYPE_FUNCTION;
  global->kind = is_function ? IR_GLOBAL_FUNCTION : IR_GLOBAL_VARIABLE;
  global->signature.type = is_function ? global->value_type : NULL;
  global->is_defined = false;
  global->linkage = IR_LINK_EXTERNAL;
  global->initializer = global->personality = global->prefix = global->prologue = NULL;
  global->attachments = NULL;
  global->debug_node = global->block_address_count = 0;
}

/* A front end declares the collector's roles on functions that a runtime in another language defines. */
static void inherit_roles(Arena *arena, IrGlobal *global, const IrAttributes *declared) {
  for (uint32_t i = 0; declared && i < declared->string_count; i++) {
    IrStringAttribute role = declared->strings[i];
    if (!string_starts_with(role.key, STRING("gc-")) ||
        ir_string_attribute(global->signature.function, arena_copy_string(arena, role.key).bytes))
      continue;
    IrAttributes *set = ARENA_NEW(arena, IrAttributes);
    if (global->signature.function) *set = *global->signature.function;
    IrStringAttribute *strings = ARENA_ARRAY(arena, IrStringAttribute, set->string_count + 1);
    for (uint32_t j = 0; j < set->string_count; j++) strings[j] = set->strings[j];
    strings[set->string_count++] = role;
    set->strings = strings;
    set->flags |= declared->flags & BIT(IR_GC_LEAF);
    global->signature.function = set;
  }
}

void link_merge_unnamed_address(IrGlobal *global, const IrGlobal *other) {
  const uint8_t locally_unnamed = BIT(IR_MARK_LOCAL_UNNAMED_ADDRESS);
  if (other->has_unnamed_address) return;
  bool stays = (global->has_unnamed_address || global->marks & locally_unnamed) && other->marks & locally_unnamed;
  global->marks = (uint8_t)((global->marks & ~locally_unnamed) | (stays ? locally_unnamed : 0));
  global->has_unnamed_address = false;
}

/* Each module has relied on what it said of the global. */
static void reconcile(Arena *arena, IrGlobal *global, const IrGlobal *other) {
  if (other->visibility && global->visibility != IR_VISIBILITY_HIDDEN) global->visibility = other->visibility;
  global->is_dso_local |= global->visibility && global->linkage != IR_LINK_EXTERN_WEAK;
  link_merge_unnamed_address(global, other);
  if (!global->is_defined) global->is_constant &= other->is_constant;
  if (global->linkage == IR_LINK_COMMON && other->linkage == IR_LINK_COMMON &&
      ir_global_alignment(other) > ir_global_alignment(global))
    global->alignment = ir_global_alignment(other);
  if (global->kind == IR_GLOBAL_FUNCTION) inherit_roles(arena, global, other->signature.function);
}

static void declare(Resolver *resolver, Origin origin) {
  Fate *fate = fate_of(origin);
  String name = origin.global->name;
  if (!has_public_name(origin.global)) {
    fate->named = fate->own = add_global(resolver, origin, free_name(resolver, name));
    return;
  }
  Origin winner = resolver->winners.items[table_find(&resolver->names, name)];
  Fate *won = fate_of(winner);
  if (!won->named) won->named = add_global(resolver, winner, name);
  if (won->has_lost_group)
    forget_definition(won->named);
  else
    won->own = won->named;
  fate->named = won->named;
  if (fate != won) reconcile(resolver->arena, fate->named, origin.global);
}

/* An alias and a blockaddress mean the very definition beside them, even if another takes its name. */
static IrGlobal *keep_own(Resolver *resolver, Origin origin) {
  Fate *fate = fate_of(origin);
  if (fate->own) return fate->own;
  IrGlobal *copy = fate->own = add_global(resolver, origin, free_name(resolver, origin.global->name));
  copy->linkage = IR_LINK_PRIVATE;
  copy->visibility = IR_VISIBILITY_DEFAULT;
  copy->is_dso_local = true;
  copy->comdat = NULL;
  copy->marks &= (uint8_t)~BIT(IR_MARK_DLL_EXPORT);
  return copy;
}

static String spelling_of(Arena *arena, const IrGlobal *global) {
  Buffer text = {.arena = arena};
  ir_print_global_reference(&text, global);
  return buffer_string(&text);
}

/* ---- Defining ---- */

static const IrConstant *link_aliasee(Resolver *resolver, Translator *translator, const IrConstant *aliasee) {
  const IrConstant *linked = link_constant(translator, aliasee);
  if (aliasee->kind != IR_CONSTANT_ADDRESS || !aliasee->global->is_defined) return linked;
  const IrGlobal *own = keep_own(resolver, (Origin){translator->input, aliasee->global});
  return own == linked->global ? linked : ir_constant_address(resolver->arena, linked->type, own, linked->offset);
}

static void define(Resolver *resolver, Translator *translator, IrGlobal *global) {
  const Input *input = translator->input;
  const IrType *function = global->kind == IR_GLOBAL_FUNCTION ? global->signature.type : NULL;
  bool has_storage = global->kind == IR_GLOBAL_VARIABLE && global->is_defined && !is_appending(global);
  uint32_t alignment = has_storage ? ir_global_alignment(global) : 0;
  global->value_type = link_type(translator, global->value_type);
  if (has_storage && ir_global_alignment(global) < alignment) global->alignment = alignment;
  global->signature = link_signature(translator, global->signature, function ? (uint32_t)function->count : 0);
  global->attachments = link_attachments(translator, global->attachments);
  global->debug_node =
      input->module->metadata && input->module->metadata->units ? link_id(input, global->debug_node) : 0;
  global->associated_node = link_id(input, global->associated_node);
  global->personality = link_constant(translator, global->personality);
  global->prefix = link_constant(translator, global->prefix);
  global->prologue = link_constant(translator, global->prologue);
  global->initializer = global->kind == IR_GLOBAL_ALIAS ? link_aliasee(resolver, translator, global->initializer)
                                                        : link_constant(translator, global->initializer);
}

/* A constructor's third member names the variable that it is for. It runs only if that definition is the one kept. */
static bool is_orphan(const Input *input, const IrGlobal *list, const IrConstant *entry) {
  bool lists_structors =
      string_equal(list->name, STRING("llvm.global_ctors")) || string_equal(list->name, STRING("llvm.global_dtors"));
  if (!lists_structors || entry->kind != IR_CONSTANT_AGGREGATE || entry->type->count < 3) return false;
  const IrConstant *key = entry->elements[2];
  if (key->kind != IR_CONSTANT_ADDRESS || !key->global->is_defined) return false;
  const Fate *fate = &input->fates[key->global->index];
  return fate->has_lost_group || fate->own != fate->named;
}

typedef VEC(const IrConstant *) Elements;

static void append(Translator *translator, Origin origin, Elements *elements) {
  enum { MOST_ELEMENTS = 1 << 24 };
  const IrGlobal *part = origin.global, *whole = fate_of(origin)->named;
  const IrType *type = link_type(translator, part->value_type);
  if (type->kind != IR_TYPE_ARRAY || type->element != whole->value_type->element ||
      part->is_constant != whole->is_constant || !string_equal(part->section, whole->section))
    reject_pair(origin, *(const Origin *)whole->body, "cannot be appended to an array of another kind");
  if (type->count > MOST_ELEMENTS)
    trap_reject(translator->arena->trap, NO_POSITION, "an appending array is limited to %d elements", MOST_ELEMENTS);
  for (uint64_t i = 0; i < type->count; i++) {
    const IrConstant *element = ir_constant_member(translator->arena, part->initializer, i);
    if (!is_orphan(origin.input, part, element))
      VEC_PUSH(translator->arena, elements, link_constant(translator, element));
  }
}

static void define_all(Resolver *resolver) {
  Linker *linker = resolver->linker;
  IrModule *module = linker->module;
  Arena *arena = resolver->arena;
  Translator *translators = ARENA_ARRAY(arena, Translator, linker->inputs.count);
  for (uint32_t i = 0; i < linker->inputs.count; i++)
    translators[i] = (Translator){.input = &linker->inputs.items[i], .arena = arena};
  for (uint32_t i = 0; i < module->globals.count; i++) { /* An alias may add to them. */
    IrGlobal *global = module->globals.items[i];
    arena->trap->context = global->position;
    define(resolver, &translators[((const Origin *)global->body)->input - linker->inputs.items], global);
  }

  Elements *lists = ARENA_ZEROED(arena, Elements, module->globals.count);
  FOR_EACH_GLOBAL (origin, linker)
    if (is_appending(origin.global) && origin.global->is_defined && is_appending(fate_of(origin)->named))
      append(&translators[origin.input - linker->inputs.items], origin, &lists[fate_of(origin)->named->index]);
  VEC_FOR_EACH (item, &module->globals) {
    IrGlobal *global = *item;
    if (!is_appending(global) || !global->is_defined) continue;
    Elements list = lists[global->index];
    global->value_type = ir_array_type(module, arena->trap, global->value_type->element, list.count);
    IrConstant whole = {.kind = list.count ? IR_CONSTANT_AGGREGATE : IR_CONSTANT_ZERO, .type = global->value_type};
    whole.elements = list.items;
    global->initializer = arena_copy(arena, &whole, sizeof whole);
  }
}

void link_resolve_symbols(Linker *linker) {
  Arena *arena = linker->arena;
  Resolver resolver = {.linker = linker, .arena = arena};
  VEC_FOR_EACH (input, &linker->inputs) input->fates = ARENA_ZEROED(arena, Fate, input->module->globals.count);
  FOR_EACH_GLOBAL (origin, linker)
    if (origin.global->comdat) choose_group(&resolver, origin);
  FOR_EACH_GLOBAL (origin, linker) fate_of(origin)->has_lost_group = has_lost_group(&resolver, origin);
  FOR_EACH_GLOBAL (origin, linker) {
    const IrConstant *aliasee = origin.global->kind == IR_GLOBAL_ALIAS ? origin.global->initializer : NULL;
    if (aliasee && aliasee->kind == IR_CONSTANT_ADDRESS) /* An alias is in the group of what it names. */
      fate_of(origin)->has_lost_group = origin.input->fates[aliasee->global->index].has_lost_group;
    if (has_public_name(origin.global)) choose_definition(&resolver, origin);
  }
  FOR_EACH_GLOBAL (origin, linker) declare(&resolver, origin);
  FOR_EACH_GLOBAL (origin, linker) {
    const IrGlobal *named = fate_of(origin)->named;
    if (origin.global->block_address_count) keep_own(&resolver, origin);
    if (!has_public_name(origin.global))
      link_note_spelling(origin.input, spelling_of(arena, origin.global), spelling_of(arena, named));
  }
  define_all(&resolver);
}
