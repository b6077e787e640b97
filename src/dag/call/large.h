/* Large aggregates, which are only ever in memory: see lower/aggregates.h. What stands for one is its address.
 *
 * As a result, one goes through a hidden pointer. As an argument it is flattened like any other, since that is LLVM's
 * ABI; but once the registers have run out, each element of an array takes the same room on the stack as the one
 * before. So the target is shown an abridged value, the stack arguments are moved up to make room for the elements
 * that were left out, and a loop carries those. */
#ifndef BELAY_DAG_CALL_LARGE_H
#define BELAY_DAG_CALL_LARGE_H

#include "dag/call/abi.h"

/* Adds the parts of an argument, and returns how many. `name` is the IR value that is sent or received. */
uint32_t large_describe(Dag *dag, Passing *passing, IrValue name, const IrAttributes *attributes, bool is_variadic);

/* Follows the placing of a Passing that has any. The stack pieces of large arguments leave its layout. */
void large_spread(Dag *dag, Passing *passing);

/* Stores those pieces, and sets the values of the other parts. */
void large_send(Dag *dag, Passing *passing, SlotId area, int32_t offset);

/* Writes a constant, one of the function's own arguments, or what has an address, to memory. */
void large_store(Dag *dag, DagValue to, IrValue name);

/* The address of a slot for a call's result, which the next such call will use again. */
DagValue large_result_slot(Dag *dag, uint64_t size, uint32_t alignment);

#endif
