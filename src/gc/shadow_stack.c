#include "gc/shadow_stack.h"

#include "gc/gcroot.h"
#include "gc/references/calls.h"
#include "gc/tail_calls.h"
#include "ir/edit.h"
#include "ir/verify/verify.h"
#include "support/buffer.h"

#define CHAIN_NAME "llvm_gc_root_chain"
#define FRAME_MAP_PREFIX "__gc_frame_map."
#define CLEANUP_PERSONALITY "__gcc_personality_v0"

enum { ENTRY_NEXT, ENTRY_MAP, ENTRY_FIRST_ROOT }; /* The members of a StackEntry. */
enum { MOST_ROOT_ALIGNMENT = 256 };

static const IrType *pointer_type(IrModule *module, Trap *trap) { return ir_pointer_type(module, trap, 0); }

static bool may_unwind_unseen(const IrFunction *function, const IrInst *inst) {
  if (inst->op != IR_CALL || inst->call->intrinsic || inst->call->safepoint || inst->call->tail == IR_MUST_TAIL)
    return false;
  return !ir_has(function->global->signature.function, IR_NOUNWIND) && !ir_call_has(function, inst, IR_NOUNWIND) &&
         ir_inst(function, inst->operands[0])->op != IR_INLINE_ASM;
}

static String frame_map_name(const IrGlobal *function, Arena *arena) {
  Buffer name = {.arena = arena};
  buffer_print(&name, FRAME_MAP_PREFIX);
  buffer_put_string(&name, function->name);
  return buffer_string(&name);
}

/* ---- An entry's roots ---- */

static const IrType *root_type(const IrFunction *function, GcRoot root) {
  return root.alloca ? ir_inst(function, root.alloca)->element_type
                     : pointer_type(function->module, function->arena->trap);
}

/* For each root, whether its address is used for more than to load and store it, so that its alignment may matter. */
static const bool *find_exposed(const IrFunction *function, const GcRoots *roots, Arena *scratch) {
  bool *is_exposed = ARENA_ZEROED(scratch, bool, roots->value_count);
  VEC_FOR_EACH (inst, &function->insts) {
    IrIntrinsic intrinsic = ir_intrinsic_of(inst);
    if (intrinsic == IR_INTRINSIC_GCROOT || intrinsic == IR_INTRINSIC_LIFETIME_START ||
        intrinsic == IR_INTRINSIC_LIFETIME_END)
      continue;
    for (uint32_t i = inst->op == IR_LOAD || inst->op == IR_STORE; i < inst->operand_count; i++)
      is_exposed[inst->operands[i]] = true;
  }
  return is_exposed;
}

/* Finds the roots, and adds those that are only padding. One of these has no alloca, and the metadata of the next. */
static GcRoots lay_out_roots(const IrFunction *function, Arena *scratch) {
  GcRoots found = gcroot_find(function, scratch), roots = {.is_root = found.is_root, .value_count = found.value_count};
  const bool *is_exposed = found.list.count ? find_exposed(function, &found, scratch) : NULL;
  uint64_t word = function->module->layout.pointer_size, offset = ENTRY_FIRST_ROOT * word;
  VEC_FOR_EACH (root, &found.list) {
    const IrInst *alloca = ir_inst(function, root->alloca);
    const IrType *type = alloca->element_type;
    bool has_metadata = root < found.list.items + found.metadata_count;
    uint64_t alignment = is_exposed[root->alloca] ? BIT(alloca->log_alignment) : 1;
    for (; align_up(offset, type->alignment) % alignment; offset = align_up(offset, word) + word) {
      if ((has_metadata && type->size != word) || alignment > MOST_ROOT_ALIGNMENT)
        trap_reject(scratch->trap, alloca->position, "a shadow stack's entry cannot give this root its alignment");
      VEC_PUSH(scratch, &roots.list, (GcRoot){0, root->metadata});
    }
    offset = align_up(offset, type->alignment) + type->size;
    VEC_PUSH(scratch, &roots.list, *root);
    if (has_metadata) roots.metadata_count = roots.list.count;
  }
  return roots;
}

/* ---- The module ---- */

static void define_variable(IrGlobal *variable, IrLinkage linkage, const IrConstant *initializer) {
  variable->is_defined = true;
  variable->linkage = linkage;
  variable->value_type = initializer->type;
  variable->initializer = initializer;
}

/* Every module offers a definition, so that the collector need not. */
static void define_chain(IrModule *module, Trap *trap) {
  IrGlobal *chain = ir_find_global(module, STRING(CHAIN_NAME));
  if (!chain) chain = ir_add_global(module, IR_GLOBAL_VARIABLE, STRING(CHAIN_NAME));
  if (chain->kind != IR_GLOBAL_VARIABLE) trap_reject(trap, chain->position, "@" CHAIN_NAME " must be a variable");
  if (!chain->is_defined)
    define_variable(chain, IR_LINK_LINKONCE, ir_constant_zero(&module->arena, pointer_type(module, trap)));
}

static void define_frame_map(IrModule *module, const IrGlobal *function, const GcRoots *roots, Arena *scratch) {
  Arena *arena = &module->arena;
  String name = frame_map_name(function, scratch);
  uint32_t count = 2 + roots->metadata_count;
  const IrConstant **members = ARENA_ARRAY(arena, const IrConstant *, count);
  const IrType **types = ARENA_ARRAY(scratch, const IrType *, count);
  members[0] = ir_constant_bits(arena, ir_integer_type(module, scratch->trap, 32), roots->list.count);
  members[1] = ir_constant_bits(arena, members[0]->type, roots->metadata_count);
  for (uint32_t i = 0; i < roots->metadata_count; i++)
    members[2 + i] = arena_copy(arena, roots->list.items[i].metadata, sizeof(IrConstant));
  for (uint32_t i = 0; i < count; i++) types[i] = members[i]->type;

  IrConstant *contents = ARENA_NEW(arena, IrConstant);
  *contents = (IrConstant){.kind = IR_CONSTANT_AGGREGATE,
                           .type = ir_struct_type(module, scratch->trap, types, count, false),
                           .elements = members};
  IrGlobal *map = ir_find_global(module, name); /* The module may have been compiled before. */
  if (!map) map = ir_add_global(module, IR_GLOBAL_VARIABLE, arena_copy_string(arena, name));
  if (map->kind != IR_GLOBAL_VARIABLE) trap_reject(scratch->trap, map->position, "this name is kept for a frame map");
  define_variable(map, IR_LINK_INTERNAL, contents);
  map->is_constant = map->is_dso_local = true;
}

static void give_personality(IrModule *module, IrGlobal *function, Trap *trap) {
  IrGlobal *personality = ir_find_global(module, STRING(CLEANUP_PERSONALITY));
  if (!personality) {
    personality = ir_add_global(module, IR_GLOBAL_FUNCTION, STRING(CLEANUP_PERSONALITY));
    personality->signature.type = ir_function_type(module, trap, ir_integer_type(module, trap, 32), NULL, 0, true);
    personality->value_type = personality->signature.type;
  }
  function->personality = ir_constant_address(&module->arena, pointer_type(module, trap), personality, 0);
}

static void add_globals_for(IrModule *module, IrGlobal *global, Arena *scratch) {
  scratch->trap->context = global->position;
  IrFunction *function = module->load_body(module, global, scratch);
  ir_verify_function(function, scratch);
  gcroot_lower_barriers(function);
  GcRoots roots = lay_out_roots(function, scratch);
  define_chain(module, scratch->trap);
  if (!roots.list.count) return;
  define_frame_map(module, global, &roots, scratch);
  VEC_FOR_EACH (inst, &function->insts)
    if (!global->personality && may_unwind_unseen(function, inst)) give_personality(module, global, scratch->trap);
}

/* Frees `scratch` whatever happens. */
static bool try_to_add_globals(IrModule *module, Arena *scratch) {
  if (TRAP_CAUGHT(scratch->trap)) {
    arena_release(scratch);
    return false;
  }
  for (uint32_t i = 0; i < module->globals.count; i++) {
    IrGlobal *global = module->globals.items[i];
    if (global->strategy != IR_GC_SHADOW_STACK || !global->is_defined) continue;
    add_globals_for(module, global, scratch);
    arena_reset(scratch);
  }
  arena_release(scratch);
  return true;
}

void gc_add_shadow_stack_globals(IrModule *module, Trap *trap) {
  Trap own_trap = {.context = NO_POSITION}, *module_trap = module->arena.trap;
  module->arena.trap = &own_trap;
  bool is_done = try_to_add_globals(module, &(Arena){.trap = &own_trap});
  module->arena.trap = module_trap;
  if (!is_done) trap_raise(trap, own_trap.error.kind, own_trap.error.position, "%s", own_trap.error.message);
}

/* ---- A function ---- */

typedef struct Lowering {
  IrFunction *function;
  Arena *scratch;
  const IrType *pointer;
  IrValue chain, older_entry;
} Lowering;

static IrValue address_of(const Lowering *lowering, String name) {
  IrFunction *function = lowering->function;
  const IrGlobal *global = ir_find_global(function->module, name);
  return ir_add_constant(function, ir_constant_address(function->arena, lowering->pointer, global, 0));
}

static IrValue aligned_as(IrFunction *function, IrValue access, const IrType *type) {
  ir_inst(function, access)->log_alignment = (uint8_t)highest_bit(type->alignment);
  return access;
}

static void insert_store(IrFunction *function, IrValue anchor, IrValue address, IrValue value) {
  aligned_as(function, IR_INSERT(function, anchor, IR_STORE, ir_void_type(function), address, value),
             ir_type_of(function, value));
}

static const IrType *entry_type(const Lowering *lowering, const GcRoots *roots) {
  uint32_t count = ENTRY_FIRST_ROOT + roots->list.count;
  const IrType **members = ARENA_ARRAY(lowering->scratch, const IrType *, count);
  members[ENTRY_NEXT] = members[ENTRY_MAP] = lowering->pointer;
  for (uint32_t i = 0; i < roots->list.count; i++)
    members[ENTRY_FIRST_ROOT + i] = root_type(lowering->function, roots->list.items[i]);
  return ir_struct_type(lowering->function->module, lowering->scratch->trap, members, count, false);
}

/* Moves the roots into a StackEntry, and links that. */
static void link_entry(Lowering *lowering, const GcRoots *roots) {
  IrFunction *function = lowering->function;
  uint32_t count = function->insts.count;
  IrValue *members = ARENA_ZEROED(lowering->scratch, IrValue, count), anchor = ir_block(function, 0)->first;
  const IrType *type = entry_type(lowering, roots);
  IrValue entry = ir_insert_alloca(function, type);
  for (uint32_t i = 0; i < roots->list.count; i++) {
    IrValue root = roots->list.items[i].alloca;
    uint64_t offset = type->offsets[ENTRY_FIRST_ROOT + i];
    if (!root) continue;
    IrInst *alloca = ir_inst(function, root);
    if (alloca->type != lowering->pointer)
      trap_reject(lowering->scratch->trap, alloca->position, "a shadow stack's root must be in address space 0");
    alloca->log_alignment = (uint8_t)MIN(alloca->log_alignment, lowest_bit(offset));
    ir_inst(function, entry)->log_alignment = MAX(ir_inst(function, entry)->log_alignment, alloca->log_alignment);
    members[root] = ir_insert_constant_offset(function, anchor, entry, (int64_t)offset);
  }
  uint64_t first = type->offsets[ENTRY_FIRST_ROOT];
  gc_insert_clearing(function, anchor, ir_insert_constant_offset(function, anchor, entry, (int64_t)first),
                     type->size - first);
  IrValue map = address_of(lowering, frame_map_name(function->global, lowering->scratch));
  insert_store(function, anchor, ir_insert_constant_offset(function, anchor, entry, (int64_t)type->offsets[ENTRY_MAP]),
               map);
  lowering->older_entry =
      aligned_as(function, IR_INSERT(function, anchor, IR_LOAD, lowering->pointer, lowering->chain), lowering->pointer);
  insert_store(function, anchor, entry, lowering->older_entry);
  insert_store(function, anchor, lowering->chain, entry);

  gcroot_remove_marks(function, roots);
  VEC_FOR_EACH (inst, &function->insts)
    if ((inst->op == IR_LOAD || inst->op == IR_STORE) && inst->operands[0] < count && members[inst->operands[0]])
      inst->log_alignment = MIN(inst->log_alignment, ir_inst(function, inst->operands[0])->log_alignment);
  ir_replace_values(function, members, count);
  VEC_FOR_EACH (root, &roots->list)
    if (root->alloca) ir_remove(function, root->alloca);
}

static IrBlockId add_cleanup_pad(const Lowering *lowering) {
  IrFunction *function = lowering->function;
  const IrType *members[] = {lowering->pointer, ir_bits_type(function, 32)};
  const IrType *type = ir_struct_type(function->module, lowering->scratch->trap, members, COUNT_OF(members), false);
  IrBlockId block = ir_add_block(function);
  IrValue pad = ir_add_inst(function, IR_LANDINGPAD, type, NULL, 0);
  ir_append(function, block, pad);
  ir_append(function, block, ir_add_inst(function, IR_RESUME, ir_void_type(function), &pad, 1));
  return block;
}

/* Makes invokes of the calls that an exception could leave by. Going backwards, no instruction is moved twice. */
static void catch_exceptions(const Lowering *lowering) {
  IrFunction *function = lowering->function;
  uint32_t block_count = function->blocks.count;
  IrTails tails = ir_begin_renaming(function, lowering->scratch);
  IrBlockId pad = 0;
  for (IrBlockId block = 0; block < block_count; block++) {
    for (IrValue value = ir_block(function, block)->last; value; value = ir_inst(function, value)->previous) {
      if (!may_unwind_unseen(function, ir_inst(function, value))) continue;
      if (!pad) pad = add_cleanup_pad(lowering);
      IrBlockId successors[] = {ir_cut_block(function, ir_inst(function, value)->next), pad};
      if (tails.of[block] == block) tails.of[block] = successors[0];
      ir_inst(function, value)->op = IR_INVOKE;
      ir_block(function, block)->successors = arena_copy(function->arena, successors, sizeof successors);
      ir_block(function, block)->successor_count = COUNT_OF(successors);
    }
  }
  ir_finish_renaming(function, tails);
}

static void unlink_entry(const Lowering *lowering) {
  IrFunction *function = lowering->function;
  for (IrValue value = 1, count = function->insts.count; value < count; value++) {
    IrInst *inst = ir_inst(function, value);
    if (inst->op == IR_LANDINGPAD) inst->flags |= IR_CLEANUP; /* Even an exception that it does not catch must stop. */
    if (ir_is_call(inst->op) && inst->call->tail == IR_TAIL) inst->call->tail = IR_NO_TAIL_MARK;
    if (inst->op != IR_RET && inst->op != IR_RESUME) continue;
    IrValue exit = value, before = inst->previous;
    if (before && ir_inst(function, before)->op == IR_BITCAST) before = ir_inst(function, before)->previous;
    if (before && ir_inst(function, before)->op == IR_CALL && ir_inst(function, before)->call->tail == IR_MUST_TAIL)
      exit = before;
    insert_store(function, exit, lowering->chain, lowering->older_entry);
  }
}

void gc_lower_shadow_stack(IrFunction *function, const Options *options, Arena *scratch) {
  gcroot_lower_barriers(function);
  GcRoots roots = lay_out_roots(function, scratch);
  if (!roots.list.count) return;
  Lowering lowering = {function, scratch, pointer_type(function->module, scratch->trap), 0, 0};
  lowering.chain = address_of(&lowering, STRING(CHAIN_NAME));
  link_entry(&lowering, &roots);
  gc_mark_guaranteed_tail_calls(function, options, scratch);
  catch_exceptions(&lowering);
  unlink_entry(&lowering);
}
