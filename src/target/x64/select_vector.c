/* Selection of what runs in vector registers, and of the nodes that name their own instruction. */
#include "target/x64/select.h"

/* Whether an instruction's m can only be a register. */
static bool takes_no_memory(X64Opcode opcode) {
  return x64_descriptions[opcode].shape == SHAPE_VM_BYTE || opcode == X64_MOVSS_MERGE || opcode == X64_MOVSD_MERGE ||
         (opcode >= X64_PMOVMSKB && opcode <= X64_MOVMSKPD) || opcode == X64_PEXTRW;
}

static unsigned bytes_read(const Selector *selector, X64Opcode opcode, DagValue value) {
  unsigned width = x64_descriptions[opcode].width;
  return width ? width : type_size(dag_type(selector->dag, value));
}

static X64Operand source_for(Selector *selector, X64Opcode opcode, DagValue value) {
  /* From a register, insertps picks a lane that it would not from memory. */
  if (takes_no_memory(opcode) || opcode == X64_INSERTPS) return x64_in_register(x64_value(selector, value));
  return x64_source(selector, value, bytes_read(selector, opcode, value));
}

static MirInst *add_unary(Selector *selector, X64Opcode opcode, MachineType type, Vreg result, X64Operand m) {
  MirOperand definition = mir_def(result);
  if (x64_descriptions[opcode].shape == SHAPE_VM_BYTE && !x64_has(selector->dag, FEATURE_AVX))
    definition = mir_def_tied(result, 1);
  else if (m.form == FORM_VALUE && !type_is_integer((MachineType)mir_vreg(selector->function, m.base)->type) &&
           !type_is_integer((MachineType)mir_vreg(selector->function, result)->type))
    definition = mir_def_hinted(result, 1);
  return x64_add(selector, opcode, type, definition, 0, m, 0);
}

static MirInst *select_unary(Selector *selector, X64Opcode opcode, MachineType type, DagValue operand) {
  return add_unary(selector, opcode, type, selector->root, source_for(selector, opcode, operand));
}

static MirInst *select_binary(Selector *selector, X64Opcode opcode, MachineType type, DagValue a, DagValue b) {
  unsigned size = bytes_read(selector, opcode, b);
  bool swaps = (x64_descriptions[opcode].traits & COMMUTES) && x64_is_in_memory(selector, a, size) &&
               !x64_is_in_memory(selector, b, size);
  Vreg source = x64_value(selector, swaps ? b : a);
  return x64_add_binary(selector, opcode, type, selector->root, source, source_for(selector, opcode, swaps ? a : b));
}

/* The x of ~x. */
static DagValue match_not(const Selector *selector, DagValue value) {
  const DagNode *node = x64_match(selector, value, DAG_XOR), *mask = node ? dag_node(selector->dag, node->b) : NULL;
  if (!mask || mask->op != DAG_WIDE_CONSTANT) return 0;
  for (unsigned i = 0; i < 16; i++)
    if (selector->dag->pool.items[mask->a].bytes[i] != UINT8_MAX) return 0;
  return node->a;
}

static void select_and(Selector *selector, const DagNode *node, X64Opcode opcode) {
  DagValue inverse;
  if ((inverse = match_not(selector, node->a)))
    select_binary(selector, X64_PANDN, (MachineType)node->type, inverse, node->b);
  else if ((inverse = match_not(selector, node->b)))
    select_binary(selector, X64_PANDN, (MachineType)node->type, inverse, node->a);
  else
    select_binary(selector, opcode, (MachineType)node->type, node->a, node->b);
}

static void select_shift(Selector *selector, const DagNode *node, X64Opcode opcode) {
  MachineType type = (MachineType)node->type;
  int64_t count;
  if (dag_match_constant(selector->dag, node->b, &count)) {
    select_unary(selector, opcode, type, node->a)->immediate = count & UINT8_MAX;
    return;
  }
  Vreg amount = select_temporary(selector, TYPE_V2I64);
  add_unary(selector, X64_MOVD, TYPE_I32, amount, x64_source(selector, node->b, 4));
  x64_add_binary(selector, opcode + X64_BY_REGISTER, type, selector->root, x64_value(selector, node->a),
                 x64_in_register(amount));
}

/* Without SSE4.1, lanes are interleaved with zeros or with their signs. */
static void select_extension(Selector *selector, const DagNode *node) {
  MachineType type = (MachineType)node->type;
  unsigned width = type - TYPE_V8I16;
  bool is_signed = node->op == DAG_SIGN_EXTEND_HALF;
  if (!node->detail && x64_has(selector->dag, FEATURE_SSE41)) {
    select_unary(selector, (is_signed ? X64_PMOVSXBW : X64_PMOVZXBW) + width, type, node->a);
    return;
  }
  X64Opcode interleave = (node->detail ? X64_PUNPCKHBW : X64_PUNPCKLBW) + width;
  Vreg source = x64_value(selector, node->a), step = is_signed ? select_temporary(selector, type) : 0;
  if (is_signed && type != TYPE_V2I64) {
    x64_add_binary(selector, interleave, type, step, source, x64_in_register(source));
    add_unary(selector, width ? X64_PSRAD : X64_PSRAW, type, selector->root, x64_in_register(step))->immediate =
        8 << width;
    return;
  }
  if (is_signed) add_unary(selector, X64_PSRAD, type, step, x64_in_register(source))->immediate = 31;
  x64_add_binary(selector, interleave, type, selector->root, source,
                 x64_in_register(is_signed ? step : select_constant(selector, TYPE_F64, 0)));
}

static void select_to_vector(Selector *selector, DagValue integer) {
  bool is_wide = dag_type(selector->dag, integer) == TYPE_I64;
  select_unary(selector, is_wide ? X64_MOVQ_GENERAL : X64_MOVD, is_wide ? TYPE_I64 : TYPE_I32, integer);
}

static void select_from_vector(Selector *selector, const DagNode *node, unsigned lane) {
  static const uint16_t extracts[] = {[TYPE_I8] = X64_PEXTRB, [TYPE_I32] = X64_PEXTRD, [TYPE_I64] = X64_PEXTRQ};
  MachineType type = (MachineType)node->type;
  if (!lane && x64_is_in_memory(selector, node->a, type_size(type))) {
    X64Operand address = x64_source(selector, node->a, type_size(type));
    x64_add(selector, x64_load_instruction(type, false), x64_widened(type), mir_def(selector->root), 0, address, 0);
    return;
  }
  if (lane && type == TYPE_I16) {
    select_unary(selector, X64_PEXTRW, TYPE_I32, node->a)->immediate = lane;
    return;
  }
  X64Opcode opcode = lane ? (X64Opcode)extracts[type] : type == TYPE_I64 ? X64_MOVQ_TO_GENERAL : X64_MOVD_TO;
  x64_add(selector, opcode, x64_widened(type), mir_def(selector->root), x64_value(selector, node->a), NO_OPERAND, 0)
      ->immediate = lane;
}

static void select_fused(Selector *selector, const DagNode *node, X64Opcode opcode) {
  Vreg factor = x64_value(selector, node->a), addend = x64_value(selector, node->c);
  MirInst *inst = x64_add(selector, opcode, (MachineType)node->type, mir_def(selector->root), factor,
                          source_for(selector, opcode, node->b), 1);
  *x64_more(inst, 1) = mir_use(addend);
  inst->operands[0] = mir_def_tied(selector->root, (uint8_t)(inst->operand_count - 1));
}

static unsigned rounding_mode(DagOp op) {
  enum { NEAREST, DOWN, UP, TOWARD_ZERO, CURRENT, QUIETLY = 8 };
  switch (op) {
  case DAG_FLOOR: return DOWN | QUIETLY;
  case DAG_CEIL: return UP | QUIETLY;
  case DAG_FTRUNC: return TOWARD_ZERO | QUIETLY;
  case DAG_RINT: return CURRENT;
  case DAG_NEARBYINT: return CURRENT | QUIETLY;
  default: return NEAREST | QUIETLY;
  }
}

static void select_direct(Selector *selector, const DagNode *node) {
  MachineType type = (MachineType)node->type;
  DagOp op = (DagOp)node->op;
  X64Opcode opcode = x64_direct_instruction(selector->dag->target->features, op, type);
  if (!opcode)
    trap_bug(selector->function->arena->trap, "x86-64 cannot select operation %d at %s", op, machine_types[type].name);
  if (op == DAG_AND)
    select_and(selector, node, opcode);
  else if (op == DAG_FMA)
    select_fused(selector, node, opcode);
  else if (op >= DAG_SHL_LANES && op <= DAG_ASHR_LANES)
    select_shift(selector, node, opcode);
  else if (op >= DAG_FLOOR && op <= DAG_ROUNDEVEN)
    select_unary(selector, opcode, type, node->a)->immediate = rounding_mode(op);
  else if (op == DAG_ABS || op == DAG_FSQRT)
    select_unary(selector, opcode, type, node->a);
  else
    select_binary(selector, opcode, type, node->a, node->b);
}

void x64_select_vector(Selector *selector, const DagNode *node) {
  MachineType type = (MachineType)node->type, from = dag_type(selector->dag, node->a);
  switch (node->op) {
  case DAG_FLOAT_TO_FLOAT: select_unary(selector, type == TYPE_F64 ? X64_CVTSS2SD : X64_CVTSD2SS, type, node->a); break;
  case DAG_FLOAT_TO_SIGNED:
    select_unary(selector, from == TYPE_F32 ? X64_CVTTSS2SI : X64_CVTTSD2SI, type, node->a);
    break;
  case DAG_SIGNED_TO_FLOAT:
    select_unary(selector, type == TYPE_F32 ? X64_CVTSI2SS : X64_CVTSI2SD, from, node->a);
    break;
  case DAG_SCALAR_TO_VECTOR: select_to_vector(selector, node->a); break;
  case DAG_EXTRACT_LANE: select_from_vector(selector, node, node->detail); break;
  case DAG_BITCAST:
    if (type_is_integer(from))
      select_to_vector(selector, node->a);
    else
      select_from_vector(selector, node, 0);
    break;
  case DAG_ZERO_EXTEND_HALF:
  case DAG_SIGN_EXTEND_HALF: select_extension(selector, node); break;
  default: select_direct(selector, node);
  }
}

static void select_counter(Selector *selector, const DagNode *node) {
  Vreg number = x64_value(selector, node->a);
  MirOperand *operands = select_add(selector, node->c, TYPE_VOID, 3)->operands;
  operands[0] = mir_def_fixed(selector->root, RAX);
  operands[1] = mir_def_fixed(selector->root + 1, RDX);
  operands[2] = mir_use_fixed(number, RCX);
}

static void select_masked_store(Selector *selector, const DagNode *node) {
  Vreg bytes = x64_value(selector, node->a), mask = x64_value(selector, node->b),
       address = x64_value(selector, node->c);
  MirInst *inst = x64_add(selector, X64_MASKMOVDQU, TYPE_V16I8, NO_RESULT, bytes, x64_in_register(mask), 1);
  *x64_more(inst, 1) = mir_use_fixed(address, RDI);
}

static void select_string_search(Selector *selector, const DagNode *node) {
  const DagValue *arguments = selector->dag->lists.items + node->a;
  bool has_lengths = node->b == 4;
  Vreg source = x64_value(selector, arguments[0]), other = x64_value(selector, arguments[node->b / 2]);
  Vreg lengths[2] = {0};
  for (unsigned i = 0; has_lengths && i < 2; i++) lengths[i] = x64_value(selector, arguments[2 * i + 1]);
  MirInst *inst = x64_add(selector, node->c & UINT16_MAX, TYPE_V16I8, NO_RESULT, source, x64_in_register(other),
                          has_lengths ? 3 : 1);
  inst->immediate = node->detail;
  inst->operands[2] = mir_def_fixed(selector->root, node->type == TYPE_I32 ? RCX : XMM0);
  for (unsigned i = 0; has_lengths && i < 2; i++) inst->operands[3 + i] = mir_use_fixed(lengths[i], i ? RDX : RAX);
  if (select_is_wanted(selector, selector->root + 1)) x64_add_set(selector, selector->root + 1, node->c >> 16);
}

void x64_select_instruction(Selector *selector, const DagNode *node) {
  X64Opcode opcode = (X64Opcode)node->c;
  MachineType type = (MachineType)node->type;
  switch (node->op) {
  case X64_NODE_NULLARY: select_add(selector, opcode, TYPE_VOID, 0); break;
  case X64_NODE_UNARY: select_unary(selector, opcode, type, node->a)->immediate = node->detail; break;
  case X64_NODE_BINARY:
    if (x64_descriptions[opcode].traits & SIZED) type = dag_type(selector->dag, node->b);
    select_binary(selector, opcode, type, node->a, node->b)->immediate = node->detail;
    break;
  case X64_NODE_TO_MEMORY: x64_add(selector, opcode, TYPE_I32, NO_RESULT, 0, x64_address(selector, node->a), 0); break;
  case X64_NODE_MASKED_STORE: select_masked_store(selector, node); break;
  case X64_NODE_FLAG_OF: {
    Vreg source = x64_value(selector, node->a);
    x64_add(selector, opcode, TYPE_V2I64, NO_RESULT, source, source_for(selector, opcode, node->b), 0);
    x64_add_set(selector, selector->root, (X64Condition)node->detail);
    break;
  }
  case X64_NODE_READ_COUNTER: select_counter(selector, node); break;
  default: select_string_search(selector, node);
  }
}
