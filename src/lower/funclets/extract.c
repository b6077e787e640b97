/* Copies each funclet's blocks into a function of its own, and takes them out of the original. */
#include "ir/debug.h"
#include "lower/funclets/outliner.h"

/* Each table says what something of the original has become, and holds only where its `..._part` is the one at hand. */
typedef struct Extraction {
  const Outliner *outliner;
  uint32_t part;
  IrFunction *copy;
  IrValue own_anchor; /* Of a catch. */
  uint32_t *value_part, *block_part;
  IrValue *values;
  IrBlockId *blocks;
  IndexVec originals; /* The blocks, in the order of their copies. */
} Extraction;

/* The routine passes the function's anchor second. A catch returns the address at which to go on. */
enum { PASSED_ANCHOR = 2 };

static const IrGlobal *make_global(const Extraction *self) {
  const IrFunction *function = self->outliner->function;
  const IrType *pointer = ir_type_of(function, self->outliner->anchor), *parameters[] = {pointer, pointer};
  IrGlobal *global = arena_copy(self->outliner->keep, function->global, sizeof *global);
  global->funclet = self->part;
  global->signature = (IrSignature){.type = ir_function_type(function->module, function->arena->trap, pointer,
                                                             parameters, COUNT_OF(parameters), false),
                                    .function = global->signature.function};
  global->requests = (IrRequests){.flags = global->requests.flags & (IR_MARK_TARGETS | IR_PROBE_STACK)};
  global->prefix = global->prologue = NULL;
  global->block_address_count = 0;
  return global;
}

static IrBlockId block_for(Extraction *self, IrBlockId original) {
  if (self->block_part[original] == self->part) return self->blocks[original];
  const IrBlock *block = ir_block(self->outliner->function, original);
  if (block->address_id)
    outliner_reject(self->outliner, block->first, "a block in a funclet cannot have its address taken");
  self->block_part[original] = self->part;
  VEC_PUSH(self->outliner->scratch, &self->originals, original);
  return self->blocks[original] = ir_add_block(self->copy);
}

static IrValue value_for(Extraction *self, IrValue original) {
  if (self->value_part[original] == self->part) return self->values[original];
  self->value_part[original] = self->part;
  return self->values[original] = ir_add_copy(self->copy, ir_inst(self->outliner->function, original));
}

static void copy_block(Extraction *self, IrBlockId id) {
  const IrFunction *function = self->outliner->function;
  const IrBlock *original = ir_block(function, self->originals.items[id]);
  IR_FOR_EACH_INST (value, function, self->originals.items[id]) ir_append(self->copy, id, value_for(self, value));
  IrBlockId *successors = ARENA_ARRAY(function->arena, IrBlockId, original->successor_count);
  for (uint32_t i = 0; i < original->successor_count; i++) successors[i] = block_for(self, original->successors[i]);
  ir_block(self->copy, id)->successors = successors;
  ir_block(self->copy, id)->successor_count = original->successor_count;
}

/* A catch may be re-entered, so it too finds the function's anchor in memory. */
static IrValue find_anchor(const Extraction *self, IrValue before) {
  if (!self->own_anchor) return PASSED_ANCHOR;
  IrFunction *copy = self->copy;
  IrValue word = ir_insert_constant_offset(copy, before, self->own_anchor, IR_ANCHOR_PRIVATE);
  IrValue load = ir_insert_load(copy, before, ir_type_of(copy, word), word, lowest_bit(IR_ANCHOR_PRIVATE));
  ir_inst(copy, load)->flags = IR_VOLATILE;
  return load;
}

static void add_own_anchor(Extraction *self) {
  IrFunction *copy = self->copy;
  self->own_anchor =
      ir_insert_alloca(copy, ir_array_type(copy->module, copy->arena->trap, ir_bits_type(copy, 8), IR_ANCHOR_ESCAPED));
  IrValue before = ir_block(copy, 0)->last;
  IR_INSERT_INTRINSIC(copy, before, IR_INTRINSIC_LOCALESCAPE, ir_void_type(copy), self->own_anchor);
  IrValue word = ir_insert_constant_offset(copy, before, self->own_anchor, IR_ANCHOR_PRIVATE);
  IrValue store = ir_insert_store(copy, before, word, PASSED_ANCHOR, lowest_bit(IR_ANCHOR_PRIVATE));
  ir_inst(copy, store)->flags = IR_VOLATILE;
}

/* Keeps the edges from this funclet's blocks. */
static void rename_edges(const Extraction *self, IrInst *phi) {
  uint32_t kept = 0;
  for (uint32_t i = 0; i < phi->operand_count; i++) {
    if (self->block_part[phi->incoming[i]] != self->part) continue;
    phi->operands[kept] = phi->operands[i];
    phi->incoming[kept++] = self->blocks[phi->incoming[i]];
  }
  phi->operand_count = kept;
}

/* A block that several parts reach may end in a way that only one of them can take. */
static void settle_exit(IrInst *exit, bool is_funclet) {
  bool is_funclets_own = exit->op == IR_CATCHRET || exit->op == IR_CLEANUPRET;
  if (!is_funclets_own && exit->op != IR_RET && exit->op != IR_RESUME) return;
  if (is_funclets_own != is_funclet) {
    exit->op = IR_UNREACHABLE;
    exit->operand_count = 0;
  } else if (is_funclet) {
    exit->op = IR_RET;
  }
}

static void rename_operands(Extraction *self, IrValue value) {
  IrInst *inst = ir_inst(self->copy, value);
  if (inst->op == IR_PHI) rename_edges(self, inst);
  if (inst->op == IR_CALL) inst->call->tail = IR_NO_TAIL;
  settle_exit(inst, true);
  IrValue *operands = inst->operands;
  for (uint32_t i = 0, count = inst->operand_count; i < count; i++)
    operands[i] = operands[i] == self->outliner->anchor ? find_anchor(self, value) : value_for(self, operands[i]);
}

static IrFunction *extract(Extraction *self) {
  const IrFunction *function = self->outliner->function;
  IrFunction *copy = self->copy = ir_function_create(function->module, make_global(self), function->arena);
  copy->handlers = function->handlers;
  copy->is_strict = function->is_strict;
  if (function->debug) {
    copy->debug = ARENA_NEW(function->arena, DebugBody);
    *copy->debug = (DebugBody){.subprogram = function->debug->subprogram,
                               .locations = function->debug->locations,
                               .sites = function->debug->sites};
    copy->debug->locations.capacity = copy->debug->locations.count;
    copy->debug->sites.capacity = copy->debug->sites.count;
  }
  self->originals.count = self->own_anchor = 0;
  block_for(self, self->outliner->parts.items[self->part].entry);
  for (IrBlockId id = 0; id < self->originals.count; id++) copy_block(self, id);
  uint32_t count = copy->insts.count;
  if (function->handlers->catches.items[self->part]) add_own_anchor(self);
  for (IrValue value = 1; value < count; value++)
    if (ir_inst(copy, value)->block != IR_NO_BLOCK) rename_operands(self, value);
  return copy;
}

FuncletBodies funclets_extract(const Outliner *outliner) {
  IrFunction *function = outliner->function;
  Arena *scratch = outliner->scratch;
  uint32_t values = function->insts.count, blocks = function->blocks.count;
  Extraction self = {outliner, .value_part = ARENA_ZEROED(scratch, uint32_t, values),
                     .block_part = ARENA_ZEROED(scratch, uint32_t, blocks),
                     .values = ARENA_ARRAY(scratch, IrValue, values),
                     .blocks = ARENA_ARRAY(scratch, IrBlockId, blocks)};
  FuncletBodies bodies = {0};
  for (self.part = 1; self.part < outliner->parts.count; self.part++)
    VEC_PUSH(function->arena, &bodies, extract(&self));
  ir_prune_blocks(function, scratch);
  VEC_FOR_EACH (block, &function->blocks) settle_exit(ir_inst(function, block->last), false);
  return bodies;
}
