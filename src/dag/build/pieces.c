#include "dag/build/pieces.h"

#include "dag/build/builder.h"

DagValue dag_value_of(const Dag *dag, IrValue name) {
  ValueHandle handle = dag->builder->values[name];
  return handle & COMPOUND_HANDLE ? 0 : handle;
}

uint32_t dag_pieces_of(Dag *dag, IrValue name, DagPiece pieces[DAG_MAX_PIECES]) {
  ValueHandle handle = dag->builder->values[name];
  if (!(handle & COMPOUND_HANDLE)) return 0;
  Value value = dag_unpack(dag, handle, ir_type_of(dag->source, name));
  if (value.count > DAG_MAX_PIECES || value.type->size > DAG_MAX_PIECES * 64) return 0;
  uint32_t count = 0;
  MemberVec members = value_members(dag, value.type);
  VEC_FOR_EACH (member, &members) {
    const IrType *type = member->type;
    bool is_vector = type->kind == IR_TYPE_VECTOR;
    if (is_vector && !value_is_packed(dag, type)) return 0;
    if (is_vector && ir_is_truth(type->element)) return 0;
    uint32_t bit = 8 * (uint32_t)member->offset, end = bit + 8 * (uint32_t)ir_store_size(type);
    for (uint32_t left = value_part_count(dag, type); left && count < value.count && bit < end; left--, count++) {
      uint32_t bits = MIN(8 * type_size(dag_type(dag, value.parts[count])), end - bit);
      pieces[count] = (DagPiece){value.parts[count], bit, bits};
      bit += bits;
    }
  }
  return count == value.count ? count : 0;
}
