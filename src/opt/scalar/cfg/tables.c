#include "analysis/range.h"
#include "ir/calls.h"
#include "ir/edges.h"
#include "opt/scalar/cfg/cfg.h"

enum { LEAST_CASES = 3, LEAST_DENSITY_PERCENT = 35, MOST_ENTRIES = 1 << 12, MOST_PHIS = 4 };

typedef struct Tabulation {
  IrFunction *function;
  IrEdges *edges;
  Arena *scratch;
  IrBlockId join;
  uint64_t low, count;
  uint32_t *columns; /* For each entry, the join's column; UINT32_MAX if it does not matter. */
} Tabulation;

static IrEdge past_empty_block(const IrEdges *edges, IrEdge edge) {
  const IrBlock *block = ir_block(edges->function, edge.to);
  return ir_is_jump(ir_inst(edges->function, block->first)) ? ir_edge(edges, edge.to, 0) : edge;
}

static bool suits_table(const IrConstant *constant) {
  if (!constant || constant->type->has_references) return false;
  if (constant->kind == IR_CONSTANT_ADDRESS)
    return !constant->global->tls_model && !(constant->global->marks & BIT(IR_MARK_DLL_IMPORT));
  return (constant->kind == IR_CONSTANT_BITS || constant->kind == IR_CONSTANT_UNDEF) && constant->type->bits - 1 < 64 &&
         constant->type->kind != IR_TYPE_VECTOR;
}

static bool brings_constants(const Tabulation *t, IrEdge edge) {
  unsigned count = 0;
  if (edge.to != t->join) return false;
  IR_FOR_EACH_PHI (phi, t->function, edge.to)
    if (++count > MOST_PHIS ||
        !suits_table(ir_as_constant(t->function, ir_inst(t->function, phi)->operands[edge.column])))
      return false;
  return true;
}

static bool lay_out(Tabulation *t, IrBlockId block) {
  const IrFunction *function = t->function;
  const IrInst *inst = ir_terminator(function, block);
  unsigned bits = ir_type_of(function, inst->operands[0])->bits;
  uint32_t case_count = inst->operand_count - 1;
  int64_t low = INT64_MAX, high = INT64_MIN;
  t->join = past_empty_block(t->edges, ir_edge(t->edges, block, 1)).to;
  for (uint32_t i = 1; i <= case_count; i++) {
    if (!brings_constants(t, past_empty_block(t->edges, ir_edge(t->edges, block, i)))) return false;
    int64_t label = sign_extend(ir_as_constant(function, inst->operands[i])->word, bits);
    low = MIN(low, label);
    high = MAX(high, label);
  }
  if ((uint64_t)high - (uint64_t)low >= MOST_ENTRIES) return false;
  t->low = (uint64_t)low;
  t->count = (uint64_t)(high - low) + 1;
  IrEdge fallback = past_empty_block(t->edges, ir_edge(t->edges, block, 0));
  bool has_no_default = ir_inst(function, ir_block(function, fallback.to)->first)->op == IR_UNREACHABLE;
  if (case_count < t->count && !has_no_default && !brings_constants(t, fallback)) return false;
  if (100 * (uint64_t)case_count < LEAST_DENSITY_PERCENT * t->count ||
      (!ir_has_phis(function, t->join) && case_count < t->count))
    return false;
  t->columns = ARENA_ARRAY(t->scratch, uint32_t, t->count);
  for (uint64_t i = 0; i < t->count; i++)
    t->columns[i] = has_no_default ? past_empty_block(t->edges, ir_edge(t->edges, block, 1)).column : fallback.column;
  for (uint32_t i = 1; i <= case_count; i++)
    t->columns[(ir_as_constant(function, inst->operands[i])->word - t->low) & low_bits(bits)] =
        past_empty_block(t->edges, ir_edge(t->edges, block, i)).column;
  return true;
}

static IrValue resize(IrFunction *function, IrValue anchor, IrValue value, const IrType *type) {
  unsigned bits = ir_type_of(function, value)->bits;
  return bits == type->bits ? value : IR_INSERT(function, anchor, bits < type->bits ? IR_ZEXT : IR_TRUNC, type, value);
}

/* A line through the entries, or a word that holds them all; or 0. */
static IrValue compute(const Tabulation *t, IrValue anchor, IrValue index, const IrConstant *const *entries) {
  IrFunction *function = t->function;
  const IrType *type = entries[0]->type, *word = ir_word_type(function);
  if (type->kind != IR_TYPE_INTEGER) return 0;
  uint64_t step = entries[1]->word - entries[0]->word, packed = 0;
  bool is_linear = true;
  for (uint64_t i = 0; i < t->count; i++) {
    is_linear &= entries[i]->word == ((entries[0]->word + i * step) & low_bits(type->bits));
    packed |= entries[i]->word << i * type->bits % 64;
  }
  if (is_linear) {
    IrValue product = IR_INSERT(function, anchor, IR_MUL, type, resize(function, anchor, index, type),
                                ir_integer(function, type, step));
    return IR_INSERT(function, anchor, IR_ADD, type, product, ir_add_constant(function, entries[0]));
  }
  if (t->count * type->bits > word->bits) return 0;
  IrValue shift = IR_INSERT(function, anchor, IR_MUL, word, index, ir_integer(function, word, type->bits));
  return resize(function, anchor, IR_INSERT(function, anchor, IR_LSHR, word, ir_integer(function, word, packed), shift),
                type);
}

static IrValue look_up(const Tabulation *t, Optimizer *optimizer, IrValue anchor, IrValue index, IrValue phi) {
  IrFunction *function = t->function;
  const IrType *type = ir_type_of(function, phi);
  const IrConstant **entries = ARENA_ARRAY(function->arena, const IrConstant *, t->count);
  for (uint64_t i = 0; i < t->count; i++) {
    entries[i] = ir_as_constant(function, ir_inst(function, phi)->operands[t->columns[i]]);
    if (entries[i]->kind == IR_CONSTANT_UNDEF) entries[i] = ir_constant_zero(function->arena, type);
  }
  IrValue computed = compute(t, anchor, index, entries);
  if (computed) return computed;
  const IrType *array = ir_array_type(function->module, function->arena->trap, type, t->count);
  IrConstant whole = {.kind = IR_CONSTANT_AGGREGATE, .type = array, .elements = entries};
  IrValue table = opt_add_constant_variable(optimizer, arena_copy(function->arena, &whole, sizeof whole));
  IrValue address = IR_INSERT(function, anchor, IR_GEP, ir_type_of(function, table), table, index);
  ir_inst(function, address)->element_type = type;
  return ir_insert_load(function, anchor, type, address, highest_bit(type->alignment));
}

static void tabulate(Tabulation *t, Optimizer *optimizer, IrBlockId block) {
  IrFunction *function = t->function;
  IrValue branch = ir_block(function, block)->last, value = ir_inst(function, branch)->operands[0];
  const IrType *type = ir_type_of(function, value);
  IrValue distance = IR_INSERT(function, branch, IR_SUB, type, value, ir_integer(function, type, t->low));
  IrValue is_inside = ir_insert_compare(function, branch, IR_ULE, distance, ir_integer(function, type, t->count - 1));
  opt_remark(optimizer, branch, "a switch with %u cases is now a table or a range",
             ir_inst(function, branch)->operand_count - 1);

  IrBlockId inside = ir_edges_add_block(t->edges, 1);
  IrEdge edge = ir_edges_add_column(t->edges, (IrEdge){t->join, t->columns[0]});
  ir_edges_jump(t->edges, inside, edge);
  IrValue anchor = ir_block(function, inside)->last;
  ir_inst(function, anchor)->debug_location = ir_inst(function, branch)->debug_location;
  IrValue index = resize(function, anchor, distance, ir_word_type(function));
  IR_FOR_EACH_PHI (phi, function, t->join) {
    IrValue result = look_up(t, optimizer, anchor, index, phi);
    ir_inst(function, phi)->operands[edge.column] = result;
  }
  ir_edges_branch(t->edges, block, is_inside, (IrEdge){inside, 0}, ir_edge(t->edges, block, 0));
}

OptWork opt_tabulate_switches(Optimizer *optimizer) {
  IrFunction *function = optimizer->function;
  IrEdges edges = {0};
  const String *refusal = ir_string_attribute(function->global->signature.function, "no-jump-tables");
  if (refusal && string_equal(*refusal, STRING("true"))) return 0;
  for (IrBlockId block = 0, count = function->blocks.count; block < count; block++) {
    const IrInst *inst = ir_terminator(function, block);
    if (inst->op != IR_SWITCH || inst->operand_count <= LEAST_CASES ||
        ir_type_of(function, inst->operands[0])->bits > 64)
      continue;
    if (!edges.function) edges = ir_open_edges(function, optimizer->scratch);
    Tabulation t = {function, &edges, optimizer->scratch, 0, 0, 0, NULL};
    if (lay_out(&t, block)) tabulate(&t, optimizer, block);
  }
  return ir_close_edges(&edges) ? OPT_CHANGED | OPT_VALUES | OPT_BLOCKS : 0;
}
