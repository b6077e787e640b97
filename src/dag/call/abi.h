/* Passing values by a calling convention: from IR types to the parts that a target places, and between those parts
 * and the pieces that it puts in registers and on the stack. Callers and callees use it alike. */
#ifndef BELAY_DAG_CALL_ABI_H
#define BELAY_DAG_CALL_ABI_H

#include "dag/build/builder.h"

/* The arguments of a call, or its results. */
typedef struct Passing {
  VEC(AbiPart) parts;
  VEC(DagValue) values; /* For each part; of byval, the address. */
  AbiLayout layout;
  bool extends; /* zeroext and signext reach to 32 bits. */

  struct LargeArguments *large; /* NULL if it has none. */
  DagValue stack_shift;         /* If not 0, it is added to the address of each piece on the stack. */
} Passing;

/* A register that pieces arrive in. */
typedef struct Arrival {
  Register reg;
  MachineType type;
} Arrival;
typedef VEC(Arrival) ArrivalVec;

/* The function's own side of its convention. */
typedef struct DagEntry {
  AbiConvention convention;
  AbiLayout named;
  Passing *results;
  bool pops;
  uint32_t popped_bytes;
  DagValue result_address;      /* Its sret argument, hidden or not. */
  DagValue kept_result_address; /* If not 0, a slot that holds that, since no value lasts until a re-entry. */
  bool has_hidden_result, gives_address_back;
  SlotId saved_variadic;
  VEC(CallOperand) forwarded; /* The registers that may hold variadic arguments. */
  DagValue error_address;     /* Where its swifterror argument is kept, or 0. */
  Register error_register;
  DagValue context_address; /* Likewise its swiftasync one, if anything may ask for that. */
  Passing *large_arguments; /* Its arguments, if any is large. Such a one is read only when it is stored. */
  SlotId large_result;      /* Where its callees put large results, or 0. */
} DagEntry;

#define ASYNC_CONTEXT_INTRINSIC "llvm.swift.async.context.addr"

extern const IrAttributes abi_hidden_result;

/* Takes NULL as the empty set, without a branch. */
static inline const IrAttributes *attributes_or_none(const IrAttributes *attributes) {
  static const IrAttributes none;
  const IrAttributes *const choices[] = {&none, attributes};
  return choices[attributes != NULL];
}
static inline uint64_t attribute_flags(const IrAttributes *attributes) { return attributes_or_none(attributes)->flags; }

/* `requests` are the IrRequests of the function that is called or compiled. Refuses what the target does not have. */
AbiConvention abi_convention(Dag *dag, uint32_t number, unsigned requests);
uint32_t abi_popped_bytes(const Dag *dag, AbiConvention convention, const AbiLayout *arguments);

/* What a variadic argument of this type is converted to, which is nearly always the same. */
const IrType *abi_variadic_type(Dag *dag, const IrType *type);

/* Adds the parts of one argument or result. */
void abi_describe(Dag *dag, Passing *passing, const IrType *type, const IrAttributes *attributes, bool is_variadic);

/* Adds those of one scalar or vector in it. `part` says what they all have in common. */
void abi_describe_member(Dag *dag, Passing *passing, AbiPart part, const IrType *type);

/* Describes and places a result. Returns false if it goes through a hidden pointer. */
bool abi_place_result(Dag *dag, Passing *passing, uint32_t convention, const IrSignature *signature,
                      const IrType *type);
void abi_place_arguments(Dag *dag, Passing *passing, uint32_t convention, bool is_variadic);

/* Sending: adds the values of the next argument's or result's parts; and then puts all where the layout says. */
void abi_split(Dag *dag, Passing *passing, Value value, const IrAttributes *attributes);
void abi_store_pieces(Dag *dag, const Passing *passing, SlotId area, int32_t offset);
void abi_add_operands(Dag *dag, const Passing *passing, DagCall *call);

/* Receiving: lists the registers; given a node for each, in a row from `first`, sets the values of the parts; and then
 * makes each argument or result in turn from those at `*next`. */
ArrivalVec abi_arrivals(Dag *dag, const Passing *passing);
void abi_gather(Dag *dag, Passing *passing, ArrivalVec arrivals, DagValue first);
ValueHandle abi_join(Dag *dag, const Passing *passing, uint32_t *next, const IrType *type,
                     const IrAttributes *attributes);

/* A swifterror argument is an address in the IR; what is stored there goes in and comes back in this register. */
Register abi_error_register(Dag *dag, const Passing *arguments);

DagCall *abi_new_call(Dag *dag);
DagValue abi_append_call(Dag *dag, DagOp op, DagCall *call, ArrivalVec arrivals);

#endif
