/* A function's variables. One that is declared in a slot is there throughout. For the others, what records
 * say of IR values is put in terms of virtual registers, which are then followed through the code. */
#include "dag/build/pieces.h"
#include "debug/track.h"
#include "ir/edit.h"
#include "support/bitset.h"
#include "support/sort.h"

typedef struct Locator {
  Condenser *condenser;
  Dag *dag;
  unsigned word_bits;
  CodeSurvey survey;
  PairMap variable_indices;
  AssignmentVec assignments;
} Locator;

/* The index of a variable, which is added if it is new; TABLE_ABSENT if the node is none. */
static uint32_t find_variable(Locator *locator, MetadataId id, MetadataId inlined_at) {
  Condenser *condenser = locator->condenser;
  if (!id) return TABLE_ABSENT;
  uint32_t *index = pair_map_enter(&locator->variable_indices, condenser->scratch, id, inlined_at);
  if (*index != TABLE_ABSENT) return *index;
  NodeSummary node = nodes_summarize(condenser->nodes, id);
  if (node.kind != METADATA_LOCAL_VARIABLE) return TABLE_ABSENT;
  Variable variable = {
      .node = id, .scope = condenser_find_scope(condenser, node.scope, inlined_at), .argument = node.argument};
  *index = condenser->function->variables.count;
  VEC_PUSH(condenser->scratch, &condenser->function->variables, variable);
  return *index;
}

/* ---- Values ---- */

static bool is_named(const Locator *locator, DagValue value) { return locator->survey.named_until[value]; }

/* An argument that came on the stack stays there. No collector updates it, though. */
static bool is_on_stack(const Locator *locator, const IrInst *source, const DagNode *node) {
  if (source->op != IR_ARGUMENT || source->type->has_references || node->op != DAG_LOAD) return false;
  const DagNode *address = dag_node(locator->dag, node->a);
  return address->op == DAG_SLOT && address->a == INCOMING_SLOT;
}

/* `value` is all or part of `source`. */
static void set_node(const Locator *locator, Assignment *assignment, const IrInst *source, DagValue value) {
  if (dag_op(locator->dag, value) == DAG_TRUNCATE && !is_named(locator, value))
    value = dag_node(locator->dag, value)->a;
  const DagNode *node = dag_node(locator->dag, value);
  int64_t addend;
  if (is_on_stack(locator, source, node)) {
    assignment->is_fixed = true;
    assignment->where =
        (Where){IN_MEMORY, assignment->where.bits, FRAME_TOP, 0, (int32_t)dag_node(locator->dag, node->a)->b};
  } else if (node->op == DAG_CONSTANT) {
    assignment->is_fixed = true;
    assignment->where.offset = dag_integer(node);
  } else if (node->op == DAG_SLOT && bitset_has(locator->survey.has_address, node->a)) {
    assignment->is_fixed = true;
    assignment->where = survey_locate(locator->survey.function, REGISTER_LIMIT + node->a);
    assignment->where.kind = IS_ADDRESS;
    assignment->where.offset += (int32_t)node->b;
  } else if (dag_is_leaf(node->op)) {
    return;
  } else if (is_named(locator, value) || node->op == DAG_INCOMING) {
    assignment->vreg = value;
  } else if (node->op == DAG_ADD && dag_match_constant(locator->dag, node->b, &addend) && fits_signed(addend, 32) &&
             is_named(locator, node->a)) { /* It was absorbed into addresses. */
    assignment->vreg = node->a;
    assignment->where.addend = (int32_t)addend;
  }
}

/* The pieces of a value that takes several registers are those of the variable. They replace the last assignment. */
static void assign_pieces(Locator *locator, IrValue value) {
  DagPiece pieces[DAG_MAX_PIECES];
  uint32_t count = dag_pieces_of(locator->dag, value, pieces);
  if (!count) return;
  Assignment whole = VEC_POP(&locator->assignments);
  for (uint32_t i = 0; i < count; i++) {
    Assignment piece = whole;
    uint32_t room = whole.fragment.bits ? whole.fragment.bits : UINT32_MAX;
    if (pieces[i].first_bit >= room) break;
    piece.fragment =
        (Fragment){whole.fragment.first_bit + pieces[i].first_bit, MIN(pieces[i].bits, room - pieces[i].first_bit)};
    set_node(locator, &piece, ir_inst(locator->dag->source, value), pieces[i].value);
    VEC_PUSH(locator->condenser->scratch, &locator->assignments, piece);
  }
}

/* An address that only accesses have used, or nothing, is never computed. Its base may be known. */
static void set_address(const Locator *locator, Assignment *assignment, const IrInst *inst) {
  const IrFunction *source = locator->dag->source;
  int64_t offset;
  if (inst->op != IR_GEP || !ir_match_offset(source, inst, &offset)) return;
  DagValue base = dag_value_of(locator->dag, inst->operands[0]);
  Assignment found = *assignment;
  if (base) set_node(locator, &found, ir_inst(source, inst->operands[0]), base);
  if (!base || !fits_signed(offset, 31) || !fits_signed(found.where.addend, 31)) return;
  if (found.is_fixed && found.where.kind != IN_MEMORY)
    found.where.offset = (int64_t)((uint64_t)found.where.offset + (uint64_t)offset);
  else
    found.where.addend += (int32_t)offset;
  *assignment = found;
}

/* Gives the last assignment its value. */
static void assign(Locator *locator, DebugOperand operand) {
  Assignment *assignment = &VEC_LAST(&locator->assignments);
  const IrInst *inst = ir_inst(locator->dag->source, operand.value);
  if (inst->op == IR_CONSTANT) operand = metadata_as_operand(inst->constant);
  assignment->is_fixed = operand.is_number;
  assignment->where = (Where){.kind = IS_NUMBER, .offset = (int64_t)operand.number};
  if (!operand.value || inst->op == IR_NOP) return;
  const IrType *type = inst->type;
  bool is_word = type->kind == IR_TYPE_POINTER || (type->kind == IR_TYPE_INTEGER && type->bits <= locator->word_bits);
  bool is_plain = expression_is_plain(assignment->formula) && !assignment->is_declaration;
  DagValue value = dag_value_of(locator->dag, operand.value);
  if (is_word && type->bits < locator->word_bits) assignment->where.bits = (uint8_t)type->bits;
  if (value && (is_word || is_plain)) set_node(locator, assignment, inst, value);
  if (!value && is_word) set_address(locator, assignment, inst);
  if (!value && is_plain) assign_pieces(locator, operand.value);
}

/* ---- Records ---- */

static bool has_operands(const Formula *formula, uint32_t count) {
  for (uint32_t i = 0; i < formula->use_count; i++)
    if (formula->uses[i].operand >= count) return false;
  return formula->is_valid && count <= FORMULA_MAX_OPERANDS;
}

/* Makes the last assignment, which declares a variable at a fixed address, the variable's only entry. */
static void settle_down(Locator *locator, Variable *variable) {
  DebugFunction *function = locator->condenser->function;
  const Assignment *assignment = &VEC_POP(&locator->assignments);
  uint32_t start = (uint32_t)function->expressions.size;
  expression_write(&function->expressions, assignment->formula, &assignment->where, true);
  variable->first_entry = function->entries.count;
  variable->entry_count = variable->stays = true;
  VEC_PUSH(locator->condenser->scratch, &function->entries,
           (LocationEntry){.start = start, .length = (uint32_t)function->expressions.size - start});
}

/* What promotion has made of a declaration: a piece of it, or what is stored in it. Returns false if that is of no use.
 */
static bool follow_promotion(Assignment *assignment, const DebugRecord *record) {
  const Formula *formula = assignment->formula;
  Fragment whole = formula->fragment, piece = record->piece;
  /* What is passed by reference is declared to be where the alloca points. */
  bool is_pointed_to = formula->ends_in_load && formula->operations.length == 1 && !piece.bits;
  if (!formula->is_valid || (!expression_is_plain(formula) && !is_pointed_to)) return false;
  if (whole.bits && piece.first_bit + piece.bits > whole.bits) return false;
  if (piece.bits) assignment->fragment = (Fragment){whole.first_bit + piece.first_bit, piece.bits};
  assignment->formula = &expression_identity;
  assignment->is_declaration |= is_pointed_to;
  return true;
}

static void read_record(Locator *locator, const DebugRecord *record) {
  Condenser *condenser = locator->condenser;
  const DebugBody *body = condenser->body;
  if (!record->location) return;
  uint32_t index = find_variable(locator, record->variable, body->locations.items[record->location - 1].inlined_at);
  if (index == TABLE_ABSENT) return;
  Variable *variable = &condenser->function->variables.items[index];
  if (variable->stays || !condenser->function->scopes.items[variable->scope].spans.count) return;
  const Formula *formula = nodes_find_formula(condenser->nodes, record->expression);
  Assignment assignment = {.variable = index,
                           .fragment = formula->fragment,
                           .before = record->before,
                           .formula = formula,
                           .operand_count = (uint8_t)record->operand_count,
                           .is_declaration = record->is_declaration};
  if ((record->is_store || record->piece.bits) && !follow_promotion(&assignment, record)) return;
  if (!has_operands(formula, record->operand_count)) {
    VEC_PUSH(condenser->scratch, &locator->assignments, assignment);
    return;
  }
  const DebugOperand *operands = &body->operands.items[record->first_operand];
  for (uint8_t i = 0; i < record->operand_count; i++) {
    VEC_PUSH(condenser->scratch, &locator->assignments, assignment);
    VEC_LAST(&locator->assignments).operand = i;
    assign(locator, operands[i]);
  }
  bool is_home = record->is_declaration && record->operand_count == 1 && !assignment.fragment.bits;
  if (is_home && VEC_LAST(&locator->assignments).where.kind == IS_ADDRESS) settle_down(locator, variable);
}

/* ---- The whole ---- */

static void put_parameters_first(Condenser *condenser) {
  DebugFunction *function = condenser->function;
  uint32_t count = function->variables.count, parameter_count = 0;
  uint64_t *order = ARENA_ARRAY(condenser->scratch, uint64_t, count);
  Variable *sorted = ARENA_ARRAY(condenser->scratch, Variable, count), *next = sorted + count;
  for (uint32_t i = count; i--;)
    if (!function->variables.items[i].argument) *--next = function->variables.items[i];
  for (uint32_t i = 0; i < count; i++) {
    const Variable *variable = &function->variables.items[i];
    if (variable->argument)
      order[parameter_count++] = sort_word(variable->scope << 8 | MIN(variable->argument, 255), i);
  }
  sort_words(condenser->scratch, order, parameter_count);
  for (uint32_t i = 0; i < parameter_count; i++) sorted[i] = function->variables.items[(uint32_t)order[i]];
  function->variables.items = sorted;
}

static void locate(Locator *locator) {
  Condenser *condenser = locator->condenser;
  const DebugBody *body = condenser->body;
  locator->survey = survey_code(condenser->code->function, condenser->scratch);
  VEC_RESERVE(condenser->scratch, &locator->assignments, body->operands.count);
  VEC_FOR_EACH (record, &body->records) read_record(locator, record);
  if (!locator->assignments.count) return;
  IntervalVec intervals = track_assignments(condenser, &locator->survey, &locator->assignments);
  lists_make(condenser, &locator->assignments, &intervals);
}

void condenser_locate_variables(Condenser *condenser, MetadataId retained) {
  const IrModule *module = condenser->source->module;
  Locator locator = {
      .condenser = condenser, .dag = condenser->code->function->dag, .word_bits = 8U * module->layout.pointer_size};
  Metadata all = metadata_load_tuple(module, retained, condenser->scratch);
  uint32_t expected = all.items.count + condenser->body->records.count;
  pair_map_grow(&locator.variable_indices, condenser->scratch, expected);
  VEC_RESERVE(condenser->scratch, &condenser->function->variables, expected);
  VEC_FOR_EACH (item, &all.items) find_variable(&locator, metadata_as_node(*item), 0);
  if (condenser->body->records.count) locate(&locator);
  put_parameters_first(condenser);
}
