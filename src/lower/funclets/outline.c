/* The order of outlining's steps, and the rewriting of the graph: each part gets an entry, and each edge that the
 * personality routine takes is cut. */
#include "ir/allocas.h"
#include "lower/funclets/outliner.h"

/* What the routine expects to find in its word of a frame that it has not yet seen. */
enum { UNTOUCHED_FRAME = -2 };

static const IrType *pointer_type(const Outliner *outliner) { return ir_type_of(outliner->function, outliner->anchor); }

static IrBlockId add_jumping_block(IrFunction *function, IrBlockId to, IrValue like) {
  IrBlockId block = ir_add_block(function);
  ir_append_jump(function, block, to);
  IrInst *jump = ir_inst(function, ir_block(function, block)->last);
  jump->position = ir_inst(function, like)->position;
  jump->debug_location = ir_inst(function, like)->debug_location;
  return block;
}

/* ---- The anchor's first contents ---- */

static IrValue find_escape(const Outliner *outliner) {
  IrValue found = 0;
  for (IrValue value = 1; value < outliner->function->insts.count; value++) {
    const IrInst *inst = ir_inst(outliner->function, value);
    if (ir_intrinsic_of(inst) != IR_INTRINSIC_LOCALESCAPE) continue;
    if (found || inst->op != IR_CALL)
      outliner_reject(outliner, value, "a function may have one llvm.localescape, as a call");
    found = value;
  }
  return found;
}

static void list_escaped(Outliner *outliner, IrValue escape) {
  IrFunction *function = outliner->function;
  const IrType *pointer = pointer_type(outliner);
  anchor_reserve(outliner, ir_inst(function, outliner->anchor)->element_type, 1);
  for (uint32_t i = 0; escape && i < ir_inst(function, escape)->call->argument_count; i++)
    anchor_put(outliner, escape, anchor_reserve(outliner, pointer, 1), ir_arguments(ir_inst(function, escape))[i]);
  if (escape) ir_remove(function, escape);
}

/* Leaves only the static allocas in the entry block, and what makes the anchor one. */
static void open_function(Outliner *outliner) {
  IrFunction *function = outliner->function;
  IrValue escape = find_escape(outliner), first = ir_gather_allocas(function);
  IrBlockId body = ir_split_block(function, first);
  ir_append_jump(function, 0, body);
  outliner->anchor = ir_insert_alloca(
      function, ir_array_type(function->module, function->arena->trap, ir_bits_type(function, 8), IR_ANCHOR_ESCAPED));
  ir_inst(function, outliner->anchor)->log_alignment = (uint8_t)lowest_bit(IR_ANCHOR_ALIGNMENT);
  list_escaped(outliner, escape);
  IR_INSERT_INTRINSIC(function, ir_block(function, 0)->last, IR_INTRINSIC_LOCALESCAPE, ir_void_type(function),
                      outliner->anchor);
}

/* The routine puts the object at a fixed distance from the anchor, so that is where its variable must be. */
static uint32_t place_object(Outliner *outliner, IrValue pad, IrValue *replacements) {
  IrFunction *function = outliner->function;
  if (ir_inst(function, pad)->op != IR_CATCHPAD) return 0;
  IrValue object = ir_inst(function, pad)->operands[3];
  const IrInst *alloca = ir_inst(function, object);
  uint64_t count;
  if (alloca->op == IR_CONSTANT && ir_constant_is_zero(alloca->constant)) return 0;
  if (alloca->op != IR_ALLOCA || alloca->block || BIT(alloca->log_alignment) > IR_ANCHOR_ALIGNMENT ||
      !ir_match_bits(function, alloca->operands[0], &count))
    outliner_reject(outliner, pad, "a caught object needs a static alloca that is aligned to at most 16 bytes");
  if (!replacements[object]) {
    const IrType *type = ir_array_type(function->module, function->arena->trap, alloca->element_type, count);
    outliner->homes[object].offset = anchor_reserve(outliner, type, IR_ANCHOR_ALIGNMENT);
    IrValue start = ir_block(function, ir_block(function, 0)->successors[0])->first;
    replacements[object] = anchor_address(outliner, start, outliner->homes[object].offset);
  }
  return outliner->homes[object].offset;
}

static void place_objects(Outliner *outliner, IrValue *replacements) {
  VEC_FOR_EACH (try, &outliner->handlers->tries)
    VEC_FOR_EACH (handler, &try->catches)
      handler->object =
          place_object(outliner, outliner->blocks[outliner->parts.items[handler->funclet].entry].pad, replacements);
}

/* ---- Entries and re-entries ---- */

static void add_entries(Outliner *outliner) {
  IrFunction *function = outliner->function;
  VEC_FOR_EACH (part, &outliner->parts) {
    IrBlockId start = part->entry ? part->entry : ir_block(function, 0)->successors[0];
    IrValue like = ir_block_head(function, start);
    part->tail = add_jumping_block(function, start, like);
    if (part->entry)
      part->entry = add_jumping_block(function, part->tail, like);
    else
      ir_block(function, 0)->successors[0] = part->tail;
  }
}

/* Turns the jump that ends the part's tail into an invoke, which may land in a new block that jumps to `target`.
 * Returns the invoke. */
static IrValue add_reentry(Outliner *outliner, Part *part, IrBlockId target, IrValue like) {
  IrFunction *function = outliner->function;
  IrBlockId block = part->tail, landing = add_jumping_block(function, target, like);
  IrValue jump = ir_block(function, block)->last;
  IrValue pad =
      ir_insert(function, ir_block(function, landing)->last, IR_LANDINGPAD, ir_bits_type(function, 32), NULL, 0);
  ir_inst(function, pad)->flags = IR_CLEANUP;
  IrValue invoke = ir_insert_intrinsic(function, jump, IR_INTRINSIC_REENTRY, pointer_type(outliner), NULL, 0);
  part->tail = ir_cut_block(function, jump);
  outliner->has_reentries = true;
  ir_inst(function, invoke)->op = IR_INVOKE;
  ir_block(function, block)->successors =
      arena_copy(function->arena, (IrBlockId[]){part->tail, landing}, 2 * sizeof(IrBlockId));
  ir_block(function, block)->successor_count = 2;
  return invoke;
}

static IrBlockId landing_of(const IrFunction *function, IrValue reentry) {
  return ir_unwind_successor(function, ir_inst(function, reentry)->block);
}

/* An __except starts with the exception's code in a register. */
static void enter_except(Outliner *outliner, IrBlockId block, uint32_t number) {
  IrFunction *function = outliner->function;
  BlockInfo *info = &outliner->blocks[block];
  IrBlockId dispatch = ir_inst(function, ir_inst(function, info->pad)->operands[0])->block;
  IrValue reentry = add_reentry(outliner, outliner->parts.items, block, info->pad);
  ir_inst(function, reentry)->call->scope = outliner->handlers->scopes.items[outliner->blocks[dispatch].scope].reentry =
      number;
  info->code = ir_block(function, landing_of(function, reentry))->first;
}

/* Makes a catchret return the address of a re-entry into the part that holds its catchswitch. Returns the landing. */
static IrBlockId leave_catch(Outliner *outliner, IrBlockId block) {
  IrFunction *function = outliner->function;
  IrValue exit = ir_block(function, block)->last;
  const IrInst *dispatch = ir_inst(function, ir_inst(function, ir_inst(function, exit)->operands[0])->operands[0]);
  Part *part = &outliner->parts.items[outliner->blocks[dispatch->block].part];
  IrValue reentry = add_reentry(outliner, part, ir_block(function, block)->successors[0], exit);
  uint32_t offset = anchor_reserve(outliner, pointer_type(outliner), pointer_type(outliner)->alignment);
  anchor_put(outliner, ir_block(function, part->tail)->first, offset, reentry);
  IrValue address = anchor_get(outliner, exit, offset, pointer_type(outliner));
  ir_inst(function, exit)->operands[0] = address;
  ir_block(function, block)->successor_count = 0;
  return landing_of(function, reentry);
}

/* ---- Cutting edges ---- */

static void cut_invoke(Outliner *outliner, IrBlockId block, uint32_t scope) {
  IrFunction *function = outliner->function;
  IrInst *invoke = ir_inst(function, ir_block(function, block)->last);
  SourcePosition position = invoke->position;
  invoke->op = IR_CALL;
  invoke->call->tail = IR_NO_TAIL;
  invoke->call->scope = scope;
  ir_append_jump(function, block, ir_block(function, block)->successors[0]);
  ir_inst(function, ir_block(function, block)->last)->position = position;
}

static void cut_invokes(Outliner *outliner) {
  for (IrBlockId block = 0; block < outliner->flow.node_count; block++) {
    IrBlockId pad = ir_unwind_successor(outliner->function, block);
    IrValue last = ir_block(outliner->function, block)->last;
    IrOp op = ir_inst(outliner->function, last)->op;
    if (pad == IR_NO_BLOCK || !outliner->blocks[pad].pad || op == IR_CATCHSWITCH) continue;
    outliner->blocks[block].exit = last;
    if (op == IR_INVOKE) cut_invoke(outliner, block, outliner->blocks[pad].scope);
  }
}

static void cut_returns(Outliner *outliner) {
  IrFunction *function = outliner->function;
  IrTails tails = ir_begin_renaming(function, outliner->scratch);
  uint32_t reentries = 0;
  for (IrBlockId block = 0; block < outliner->flow.node_count; block++) {
    IrValue pad = outliner->blocks[block].pad, last = ir_block(function, block)->last;
    IrOp op = ir_inst(function, last)->op;
    if (outliner->handlers->is_structured && ir_inst(function, pad)->op == IR_CATCHPAD)
      enter_except(outliner, block, ++reentries);
    if (op == IR_CLEANUPRET) {
      IrValue nothing = ir_undef(function, pointer_type(outliner));
      ir_inst(function, last)->operands[0] = nothing;
      ir_block(function, block)->successor_count = 0;
    } else if (op == IR_CATCHRET && outliner->handlers->is_structured) {
      ir_inst(function, last)->op = IR_BR;
      ir_inst(function, last)->operand_count = 0;
    } else if (op == IR_CATCHRET) {
      tails.of[block] = leave_catch(outliner, block);
    }
  }
  ir_finish_renaming(function, tails);
}

/* ---- What is left of pads ---- */

/* Only the function itself can find its arguments. On Windows a va_list is the address of the next one. */
static void start_list(Outliner *outliner, IrValue call) {
  IrFunction *function = outliner->function;
  const IrType *pointer = pointer_type(outliner);
  if (function->global->signature.convention != IR_CC_C && function->global->signature.convention != IR_CC_WIN64)
    outliner_reject(outliner, call, "in a function with funclets, llvm.va_start needs C's calling convention");
  uint32_t offset = anchor_reserve(outliner, pointer, pointer->alignment);
  IrValue start = ir_block(function, 0)->last, first = anchor_address(outliner, start, offset);
  IR_INSERT_INTRINSIC(function, start, IR_INTRINSIC_VA_START, ir_void_type(function), first);
  first = anchor_get(outliner, call, offset, pointer);
  ir_insert_store(function, call, ir_arguments(ir_inst(function, call))[0], first, 0);
  ir_remove(function, call);
}

static void settle_calls(Outliner *outliner, IrValue *replacements) {
  IrFunction *function = outliner->function;
  for (IrValue value = 1; value < outliner->value_count; value++) {
    IrInst *inst = ir_inst(function, value);
    IrIntrinsic intrinsic = inst->op == IR_CALL ? inst->call->intrinsic : IR_NO_INTRINSIC;
    if (intrinsic == IR_INTRINSIC_VA_START && function->handlers) {
      start_list(outliner, value);
    } else if (intrinsic == IR_INTRINSIC_RETURNADDRESS || intrinsic == IR_INTRINSIC_ADDRESSOFRETURNADDRESS) {
      ir_move_before(function, ir_block(function, outliner->parts.items->tail)->last, value); /* Not a funclet's own. */
    } else if (intrinsic == IR_INTRINSIC_LOCALADDRESS) {
      replacements[value] = anchor_address(outliner, value, 0);
    } else if (intrinsic == IR_INTRINSIC_EXCEPTION_CODE) {
      const IrInst *pad = ir_inst(function, ir_arguments(inst)[0]);
      replacements[value] = pad->op == IR_CATCHPAD ? outliner->blocks[pad->block].code : 0;
      if (!replacements[value])
        outliner_reject(outliner, value, "llvm.eh.exceptioncode needs the catchpad of an __except");
    }
  }
}

static void remove_pads(Outliner *outliner) {
  IrFunction *function = outliner->function;
  for (IrBlockId block = 0; block < outliner->flow.node_count; block++) {
    IrValue pad = outliner->blocks[block].pad;
    if (!pad) continue;
    while (ir_inst(function, ir_block(function, block)->first)->op == IR_PHI)
      ir_remove(function, ir_block(function, block)->first);
    if (ir_inst(function, pad)->op == IR_CATCHSWITCH)
      ir_empty_block(function, block);
    else
      ir_remove(function, pad);
  }
}

static void replace_values(const Outliner *outliner, const IrValue *replacements) {
  uint32_t count = outliner->function->insts.count;
  IrValue *all = ARENA_ZEROED(outliner->scratch, IrValue, count);
  memcpy(all, replacements, outliner->value_count * sizeof *all);
  ir_apply_replacements(outliner->function, all, count);
}

FuncletBodies funclets_outline(IrFunction *function, bool finds_bases, Arena *keep, Arena *scratch) {
  Outliner outliner = {function, keep, scratch, finds_bases, .handlers = ARENA_NEW(keep, IrHandlers)};
  open_function(&outliner);
  outliner.flow = ir_prune_blocks(function, scratch);
  outliner.blocks = ARENA_ZEROED(scratch, BlockInfo, function->blocks.count);
  outliner.value_count = function->insts.count;
  outliner.homes = ARENA_ZEROED(scratch, Home, outliner.value_count);
  IrValue *replacements = ARENA_ZEROED(scratch, IrValue, outliner.value_count);

  funclets_number_scopes(&outliner);
  if (outliner.handlers->scopes.count > 1) function->handlers = outliner.handlers;
  if (function->handlers && !function->handlers->is_structured)
    anchor_put(&outliner, ir_block(function, 0)->last, IR_ANCHOR_PRIVATE,
               ir_integer(function, ir_word_type(function), (uint64_t)UNTOUCHED_FRAME));
  place_objects(&outliner, replacements);
  add_entries(&outliner);
  cut_invokes(&outliner);
  funclets_store_pad_phis(&outliner);
  cut_returns(&outliner);
  ir_drop_funclet_bundles(function);
  settle_calls(&outliner, replacements);
  remove_pads(&outliner);
  replace_values(&outliner, replacements);
  funclets_share_values(&outliner);
  anchor_finish(&outliner);
  return funclets_extract(&outliner);
}
