/* Builds a function's body for either reader, so that text and bitcode give the same one: instructions are numbered
 * in source order, and equal scalar constants are one value.
 *
 * An instruction is made by pushing its operands and then emitting it. */
#ifndef BELAY_READ_BODY_H
#define BELAY_READ_BODY_H

#include "read/reader.h"

/* A value or block that is used before it is defined is named by this bit and an index into `forwards`, until
 * body_finish puts the definition in its place. */
#define BODY_FORWARD ((uint32_t)1 << 31)
#define BODY_UNDEFINED UINT32_MAX

typedef struct Forward {
  const IrType *type; /* As the first use has it; label for a block. */
  SourcePosition position;
  uint32_t definition;
} Forward;

typedef enum BundleKind { BUNDLE_TRANSITION, BUNDLE_DEOPT, BUNDLE_LIVE, BUNDLE_OTHER, BUNDLE_KIND_COUNT } BundleKind;

typedef struct Body {
  Reader reader;
  IrFunction *function;
  IrBlockId block; /* The one being filled. */
  IrValue last;    /* Its last instruction so far, or 0. */

  /* The instruction at hand. */
  IndexVec operands;
  bool has_forward;
  uint8_t bundle_mask; /* BIT(BundleKind) */
  IndexVec bundles[BUNDLE_KIND_COUNT];
  String other_bundle;

  IrValue *constants; /* A hash set of the scalar ones. */
  uint32_t constant_count, constant_capacity;
  VEC(Forward) forwards;
  IndexVec unresolved; /* Instructions that name a Forward. */
  IndexVec deferred;   /* Instructions that compute constants; they go at the entry. */
  IndexVec gc_calls;
} Body;

/* `expected_size` is a guess at the number of instructions. */
void body_begin(Body *body, const Reader *module_reader, const IrGlobal *function, Arena *arena,
                uint32_t expected_size);

/* Every Forward must have its definition by now. */
IrFunction *body_finish(Body *body);

void body_begin_block(Body *body);
uint32_t body_add_forward(Body *body, const IrType *type, SourcePosition position);

/* The value of a constant. One that is a number of at most 64 bits, undef or an address may be a temporary. */
IrValue body_constant(Body *body, const IrConstant *constant);
IrValue body_number(Body *body, const IrType *type, uint64_t word);
IrValue body_metadata(Body *body, const String *text);
IrValue body_inline_asm(Body *body, const IrInlineAsm *assembly);

/* Where to push the operands of a bundle of the call at hand. */
IndexVec *body_open_bundle(Body *body, String tag);

/* Emits a call, an invoke or a callbr, whose callee and arguments have been pushed. Takes over `call`, of which the
 * signature and the tail kind are set. */
IrInst *body_emit_call(Body *body, IrOp op, IrCall *call);

/* Room for the successors of the block at hand. */
IrBlockId *body_successors(Body *body, uint32_t count);

/* Gives a branch, a switch or a select its weights, if there is one for each choice. */
void body_set_weights(Body *body, IrInst *inst, const uint32_t *weights, uint32_t count);

static inline bool body_is_gc_intrinsic(IrIntrinsic intrinsic) {
  return intrinsic == IR_INTRINSIC_GC_STATEPOINT || intrinsic == IR_INTRINSIC_GC_RESULT ||
         intrinsic == IR_INTRINSIC_GC_RELOCATE;
}

static inline bool body_is_debug_intrinsic(IrIntrinsic intrinsic) {
  return intrinsic == IR_INTRINSIC_DBG_DECLARE || intrinsic == IR_INTRINSIC_DBG_VALUE ||
         intrinsic == IR_INTRINSIC_DBG_LABEL || intrinsic == IR_INTRINSIC_DBG_ASSIGN;
}

static inline const IrType *body_type_of(const Body *body, IrValue value) {
  return value & BODY_FORWARD ? body->forwards.items[value & ~BODY_FORWARD].type : ir_type_of(body->function, value);
}

static inline const IrConstant *body_as_constant(const Body *body, IrValue value) {
  return value & BODY_FORWARD ? NULL : ir_as_constant(body->function, value);
}

static inline void body_push(Body *body, IrValue value) { VEC_PUSH(body->reader.arena, &body->operands, value); }

/* Appends an instruction whose operands the caller fills in. The result holds until the next value is made. */
static inline IrInst *body_append(Body *body, IrOp op, const IrType *type, uint32_t operand_count) {
  IrFunction *function = body->function;
  IrValue *operands = ARENA_ARRAY(function->arena, IrValue, operand_count);
  VEC_RESERVE(function->arena, &function->insts, 1);
  IrValue value = function->insts.count++;
  if (body->has_forward) VEC_PUSH(function->arena, &body->unresolved, value);
  body->has_forward = false;
  if (body->last)
    function->insts.items[body->last].next = value;
  else
    function->blocks.items[body->block].first = value;
  IrInst *inst = &function->insts.items[value];
  *inst = (IrInst){.op = (uint8_t)op,
                   .operand_count = operand_count,
                   .block = body->block,
                   .previous = body->last,
                   .position = body->reader.position,
                   .type = type,
                   .operands = operands};
  function->blocks.items[body->block].last = body->last = value;
  return inst;
}

/* Appends an instruction with the operands that have been pushed. */
static inline IrInst *body_emit(Body *body, IrOp op, const IrType *type) {
  uint32_t count = body->operands.count;
  IrInst *inst = body_append(body, op, type, count);
  for (uint32_t i = 0; i < count; i++) inst->operands[i] = body->operands.items[i];
  body->operands.count = 0;
  return inst;
}

static inline IrInst *body_emit1(Body *body, IrOp op, const IrType *type, IrValue operand) {
  IrInst *inst = body_append(body, op, type, 1);
  inst->operands[0] = operand;
  return inst;
}

static inline IrInst *body_emit2(Body *body, IrOp op, const IrType *type, IrValue left, IrValue right) {
  IrInst *inst = body_append(body, op, type, 2);
  inst->operands[0] = left;
  inst->operands[1] = right;
  return inst;
}

#endif
