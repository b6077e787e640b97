/* What the vectorizers are told of a target, all of it from the tables that legalization goes by. */
#ifndef BELAY_DAG_VECTOR_COSTS_H
#define BELAY_DAG_VECTOR_COSTS_H

#include "dag/node/target.h"
#include "opt/vector_target.h"

VectorTarget dag_describe_vectors(const DagTarget *target);

#endif
