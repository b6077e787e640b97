/* Calls, arguments and returns, with their conventions applied. */
#ifndef BELAY_DAG_CALL_CALL_H
#define BELAY_DAG_CALL_CALL_H

#include "dag/call/abi.h"

/* A call on its way to being made. */
typedef struct Call {
  DagCall *node;
  const IrSignature *signature;
  const IrType *result_type;
  AbiConvention convention;
  Passing arguments, results;
  DagValue address; /* Of the callee, if it is indirect. */
  bool forwards_variadic;
  DagValue error_address;  /* Of its swifterror argument, or 0. */
  bool has_hidden_result;  /* Its address is the first part. */
  uint32_t returned_part;  /* 1 + the index of the part marked `returned`, or 0. */
  DagValue returned_value; /* That argument, before any extension. */
} Call;

/* call.c: the steps, in order. The call's node is appended between the last two. */
void call_start(Dag *dag, Call *call, const IrSignature *signature, const IrType *result, uint32_t argument_count);
void call_set_callee(Dag *dag, Call *call, const IrGlobal *callee);
void call_add_argument(Dag *dag, Call *call, Value value, const IrAttributes *attributes, bool is_variadic);
void call_place_arguments(Dag *dag, Call *call);
void call_send_arguments(Dag *dag, Call *call);
ValueHandle call_receive_result(Dag *dag, Call *call, ArrivalVec arrivals, DagValue node);

/* The part of sending that concerns registers. */
void call_add_operands(Dag *dag, Call *call, Register address_place);

/* Appends the node of a call in the IR, whose operands are complete, and leads an invoke's exceptions to their pad. */
DagValue call_append(Dag *dag, DagCall *node, IrValue name, ArrivalVec arrivals, bool callee_pops);
/* The attributes of a call's argument or result, and of the callee's if the call agrees with it about their types. */
const IrAttributes *call_merge_attributes(Dag *dag, const IrAttributes *own, const IrAttributes *declared);
/* The global that a call can name, or else NULL, and then `*address` is set. */
const IrGlobal *call_find_callee(Dag *dag, IrValue callee, DagValue *address);

/* plain.c: builds a call that passes whole registers only, or returns false having made nothing. */
bool call_build_plain(Dag *dag, IrValue name, const IrSignature *declared);

/* tail_call.c: these follow the placing of the arguments, and take the place of the steps after it. */
bool call_may_be_tail(const Dag *dag, IrValue name); /* As far as can be told before any step. */
bool call_is_tail(Dag *dag, const Call *call, IrValue name);
void call_make_tail(Dag *dag, Call *call);

/* call.c: the calls that the IR has, but for other intrinsics. */
void dag_build_call(Dag *dag, IrValue name);
void dag_build_patchpoint(Dag *dag, IrValue name);
void dag_build_reentry(Dag *dag, IrValue name);

/* entry.c */
void dag_build_arguments(Dag *dag);
DagValue entry_result_address(Dag *dag);
void dag_build_return(Dag *dag, const IrInst *inst);

/* record.c: each adds to the call the operands that its site names. */
void dag_record_safepoint(Dag *dag, DagCall *call, const IrInst *inst);
void dag_record_patchpoint(Dag *dag, DagCall *call, const IrInst *inst, uint32_t first_live);
void dag_build_stackmap(Dag *dag, const IrInst *inst);

/* library.c: the legalizer's LibraryCaller. */
Value call_runtime_function(Dag *dag, const char *name, const Value *arguments, unsigned count, const IrType *result);

static inline bool call_is_variadic(const Call *call) {
  return call->signature->type && call->signature->type->is_variadic;
}

/* Whether any function that the module defines or declares pops arguments that it gets on the stack. */
bool call_module_pops_arguments(Dag *dag);

#endif
