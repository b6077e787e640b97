/* Vectors whose lanes take turns in memory, as the fields of an array of structures do. */
#ifndef BELAY_DAG_BUILD_INTERLEAVE_H
#define BELAY_DAG_BUILD_INTERLEAVE_H

#include "dag/legalize/value.h"

enum { MOST_INTERLEAVED = 4 };

/* `count` is from 2 to MOST_INTERLEAVED, and the vectors have one type. */
void value_load_interleaved(Dag *dag, const IrType *type, DagValue address, Value vectors[], unsigned count);
void value_store_interleaved(Dag *dag, DagValue address, const Value vectors[], unsigned count);

/* A vectorizer says these with one long load and the shuffles that take it apart, or with a shuffle and a long store.
 * Each returns false if the instruction is no such thing, or the target has nothing better for it. The first defines
 * the shuffles, and not the load. */
bool dag_build_interleaved_load(Dag *dag, IrValue name, DagValue address);
bool dag_build_interleaved_store(Dag *dag, const IrInst *store, DagValue address);

/* Where a target has no such accesses, fields that are taken apart only to be put together again go there directly. */
Value dag_build_shuffle(Dag *dag, const IrInst *shuffle);

#endif
