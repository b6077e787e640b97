/* Builds a function's body for either reader, so that text and bitcode give the same one: instructions are numbered
 * in source order, and equal scalar constants are one value.
 *
 * An instruction is made by pushing its operands and then emitting it. */
#ifndef BELAY_READ_COMMON_BODY_H
#define BELAY_READ_COMMON_BODY_H

#include "read/common/reader.h"

/* A value or block that is used before it is defined is named by this bit and an index into `forwards`, until
 * body_finish puts the definition in its place. */
#define BODY_FORWARD ((uint32_t)1 << 31)
#define BODY_UNDEFINED UINT32_MAX

typedef struct Forward {
  const IrType *type; /* As the first use has it; label for a block. */
  SourcePosition position;
  uint32_t definition;
} Forward;

typedef struct Profile {
  MetadataId node;
  uint32_t count;
  const uint32_t *weights;
} Profile;

typedef struct Body {
  Reader reader;
  IrFunction *function;
  IrBlockId block; /* The one being filled. */
  IrValue last;    /* Its last instruction so far, or 0. */

  /* The instruction at hand. */
  IndexVec operands;   /* They are pushed where they will stay: this is what is left of a pool. */
  uint8_t bundle_mask; /* BIT(IrBundleKind) */
  VEC(IrBundle) bundles;
  IndexVec bundled[IR_BUNDLE_LIVE + 1];

  IrValue *constants; /* A hash set of the scalar ones. */
  uint32_t constant_count, constant_capacity;
  VEC(Forward) forwards;
  IndexVec forward_users; /* Other than phis. Each is the first instruction from one of these values on. */
  IndexVec edges;         /* A pool for what most often names a Forward: successors, and the entries of phis. */
  VEC(IndexVec) filled_edges;
  IndexVec deferred; /* Instructions that compute constants; they go at the entry. */
  IndexVec gc_calls;
  uint32_t first_debug_operand; /* That no record has yet. */
  IrNames *names;               /* NULL if none are wanted. */
  Profile profiles[4];          /* The first few that it has named, and the latest. */
} Body;

/* `expected_size` is a guess at the number of instructions. */
void body_begin(Body *body, const Reader *module_reader, const IrGlobal *function, Arena *arena,
                uint32_t expected_size);

/* Every Forward must have its definition by now. */
IrFunction *body_finish(Body *body);

void body_begin_block(Body *body);

static inline uint32_t body_add_forward(Body *body, const IrType *type, SourcePosition position) {
  VEC_PUSH(body->reader.arena, &body->forwards, (Forward){type, position, BODY_UNDEFINED});
  return (body->forwards.count - 1) | BODY_FORWARD;
}

/* The instruction at hand has a Forward among its operands. */
static inline void body_note_forward_use(Body *body) {
  VEC_PUSH(body->reader.arena, &body->forward_users, body->function->insts.count);
}

/* The value of a constant. One that is shared may be a temporary. */
IrValue body_constant(Body *body, const IrConstant *constant);
IrValue body_number(Body *body, const IrType *type, uint64_t word);
IrValue body_address(Body *body, const IrType *type, const IrGlobal *global);
IrValue body_metadata(Body *body, MetadataValue value);
IrValue body_inline_asm(Body *body, const IrInlineAsm *assembly);

/* For the call at hand. An operand goes to the bundle that was opened last. */
void body_open_bundle(Body *body, String tag);
void body_push_bundled(Body *body, IrValue value);

/* Only for a body that has `names`. */
void body_name(Body *body, IrStringList *list, uint32_t index, String name);

/* LLVM gives its greatest alignment, which no pass has room for, to accesses through null. */
static inline uint8_t body_log_alignment(const Body *body, uint64_t written) {
  return (uint8_t)(UNLIKELY(written > 31) && body->reader.detail != IR_DETAIL_VERBATIM ? 31 : written);
}

/* Notes the scope of an atomic operation. */
void body_set_scope(Body *body, IrInst *inst, String scope);

/* Emits a call, an invoke or a callbr, whose callee and arguments have been pushed. Takes over `call`, of which the
 * signature and the tail kind are set. */
IrInst *body_emit_call(Body *body, IrOp op, IrCall *call);

/* Emits a phi, whose values have each been pushed before its block. `earlier_users` counts the `forward_users` from
 * before them. */
IrInst *body_emit_phi(Body *body, const IrType *type, uint32_t earlier_users);

/* Room for the successors of the block at hand. */
IrBlockId *body_successors(Body *body, uint32_t count);

/* An instruction's attachments are added, and then ended. At IR_DETAIL_CODE, hints need not be. */
void body_attach(Body *body, IrInst *inst, IrAttachment attachment);
void body_check_attachment(Body *body, const IrAttachment *attachment);

static inline void body_end_attachments(Body *body, IrInst *inst) {
  if (body->reader.attachments.count) inst->attachments = reader_take_attachments(&body->reader, inst->op, inst->type);
}

/* These are only for a body that has `debug`. The first returns what an instruction's debug_location is to be. */
static inline uint32_t body_add_location(Body *body, DebugLocation location) {
  VEC_PUSH(body->reader.arena, &body->function->debug->locations, location);
  return body->function->debug->locations.count;
}

/* A record's operands are added first. The record then takes all that no other has. */
static inline void body_add_debug_operand(Body *body, DebugOperand operand) {
  VEC_PUSH(body->reader.arena, &body->function->debug->operands, operand);
}
DebugOperand body_debug_constant(Body *body, const IrConstant *constant);
DebugRecordKind body_record_kind(IrIntrinsic intrinsic);

static inline void body_add_record(Body *body, DebugRecord record) {
  DebugBody *debug = body->function->debug;
  record.first_operand = body->first_debug_operand;
  body->first_debug_operand = debug->operands.count;
  record.operand_count = debug->operands.count - record.first_operand;
  record.is_declaration = record.kind == DEBUG_DECLARE;
  VEC_PUSH(body->reader.arena, &debug->records, record);
}

static inline bool body_keeps_record(const Body *body, DebugRecordKind kind) {
  return body->function->debug && (kind != DEBUG_LABEL || body->reader.detail == IR_DETAIL_VERBATIM);
}

/* Of an assignment, which also says where in memory the variable has its `home`, and how to reach it from there. */
void body_house_last_record(Body *body, MetadataId assignment, IrValue home, MetadataId home_expression);

/* Whether all uses of a constant are one value. */
static inline bool body_shares_constant(const IrConstant *constant) {
  return constant->kind == IR_CONSTANT_ADDRESS || constant->kind == IR_CONSTANT_UNDEF ||
         constant->kind == IR_CONSTANT_ZERO || (constant->kind == IR_CONSTANT_BITS && constant->type->bits <= 64);
}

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

static inline IrIntrinsic body_intrinsic_of(const Body *body, IrValue callee) {
  const IrConstant *address = body_as_constant(body, callee);
  return address && address->kind == IR_CONSTANT_ADDRESS && !address->offset ? address->global->intrinsic
                                                                             : IR_NO_INTRINSIC;
}

void body_make_room(Body *body, uint32_t operand_count);

static inline void body_push(Body *body, IrValue value) {
  if (UNLIKELY(body->operands.count == body->operands.capacity)) body_make_room(body, body->operands.count + 1);
  body->operands.items[body->operands.count++] = value;
}

/* Appends an instruction whose operands have been pushed, or else are for the caller to fill in. The result holds until
 * the next value is made. */
static ALWAYS_INLINE IrInst *body_append(Body *body, IrOp op, const IrType *type, uint32_t operand_count) {
  IrFunction *function = body->function;
  if (UNLIKELY(body->operands.capacity < operand_count || function->insts.count == function->insts.capacity))
    body_make_room(body, operand_count);
  IrValue *operands = body->operands.items;
  body->operands = (IndexVec){operands + operand_count, 0, body->operands.capacity - operand_count};
  IrValue value = function->insts.count++;
  function->insts.items[body->last].next = value; /* Value 0 holds the first, until the block ends. */
  IrInst *inst = &function->insts.items[value];
  *inst = (IrInst){.op = (uint8_t)op,
                   .operand_count = operand_count,
                   .block = body->block,
                   .previous = body->last,
                   .position = body->reader.position,
                   .type = type,
                   .operands = operands};
  body->last = value;
  return inst;
}

static inline IrInst *body_emit(Body *body, IrOp op, const IrType *type) {
  return body_append(body, op, type, body->operands.count);
}

static ALWAYS_INLINE IrInst *body_emit1(Body *body, IrOp op, const IrType *type, IrValue operand) {
  IrInst *inst = body_append(body, op, type, 1);
  inst->operands[0] = operand;
  return inst;
}

static ALWAYS_INLINE IrInst *body_emit2(Body *body, IrOp op, const IrType *type, IrValue left, IrValue right) {
  IrInst *inst = body_append(body, op, type, 2);
  inst->operands[0] = left;
  inst->operands[1] = right;
  return inst;
}

#endif
