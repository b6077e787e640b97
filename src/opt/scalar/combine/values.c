/* The notes on values, their counts of uses, and their numbering. */
#include "ir/equal.h"
#include "opt/scalar/combine/combiner.h"

enum { DEEPEST_RELEASE = 8 };

/* ---- Uses. An instruction with none does not count as a use itself, but it stays: it may yet be found again. ---- */

static void add_uses(Combiner *c, IrValue value, uint32_t count, unsigned depth) {
  Note *note = &c->notes[value];
  note->uses += count;
  if (LIKELY(!note->is_released) || depth == DEEPEST_RELEASE) return;
  note->is_released = false;
  const IrInst *inst = inst_of(c, value);
  for (uint32_t i = 0; i < inst->operand_count; i++) add_uses(c, resolved(c, inst->operands[i]), 1, depth + 1);
}

static void drop_use(Combiner *c, IrValue value, unsigned depth) {
  Note *note = &c->notes[value = resolved(c, value)];
  const IrInst *inst = inst_of(c, value);
  if (!note->uses || --note->uses || depth == DEEPEST_RELEASE || !ir_op_has(inst->op, IR_OP_COMPUTES)) return;
  note->is_released = true;
  for (uint32_t i = 0; i < inst->operand_count; i++) drop_use(c, inst->operands[i], depth + 1);
}

IrValue values_set_operand(Combiner *c, IrValue user, uint32_t index, IrValue operand) {
  values_catch_up(c);
  IrValue *place = &inst_of(c, user)->operands[index], old = *place;
  add_uses(c, *place = resolved(c, operand), 1, 0);
  drop_use(c, old, 0);
  return user;
}

IrValue values_remove(Combiner *c, IrValue value) {
  values_catch_up(c);
  const IrInst *inst = inst_of(c, value);
  for (uint32_t i = 0; i < inst->operand_count && !c->notes[value].is_released; i++) drop_use(c, inst->operands[i], 0);
  ir_remove(c->function, value);
  return value;
}

void values_replace(Combiner *c, IrValue value, IrValue replacement) {
  values_catch_up(c);
  add_uses(c, c->replacements[value] = resolved(c, replacement), c->notes[value].uses, 0);
  c->notes[value].may_differ = true;
  values_remove(c, value);
}

/* ---- Numbers ---- */

static inline uint32_t mix(uint64_t a, uint64_t b) {
  return (uint32_t)(((a * 0x9e3779b97f4a7c15U) ^ b) * 0xbf58476d1ce4e5b9U >> 32);
}

static inline bool is_numbered_constant(const IrConstant *constant) {
  unsigned kinds = 1 << IR_CONSTANT_BITS | 1 << IR_CONSTANT_ADDRESS | 1 << IR_CONSTANT_UNDEF;
  return kinds >> constant->kind & ((constant->type->bits <= 64) | (constant->kind != IR_CONSTANT_BITS));
}

/* With its kind and type, these tell one that is numbered from any other. */
static inline uint64_t word_of(const IrConstant *constant) {
  uint64_t word = constant->kind == IR_CONSTANT_ADDRESS ? (uintptr_t)constant->global : constant->word;
  return UNLIKELY(constant->kind == IR_CONSTANT_UNDEF) ? constant->is_poison : word;
}

static inline uint64_t offset_of(const IrConstant *constant) {
  return (uint64_t)constant->offset & -(uint64_t)(constant->kind == IR_CONSTANT_ADDRESS);
}

static inline uint32_t hash_constant(const IrConstant *constant) {
  return mix((uintptr_t)constant->type, word_of(constant) + offset_of(constant));
}

static inline bool are_same_constant(const IrConstant *a, const IrConstant *b) {
  return a->kind == b->kind && a->type == b->type && word_of(a) == word_of(b) && offset_of(a) == offset_of(b);
}

static inline uint32_t hash_operation(const IrInst *inst, uint32_t digest) {
  uint32_t place =
      UNLIKELY(inst->op == IR_EXTRACTVALUE) ? inst->path->indices[0] : either(inst->op == IR_PHI, inst->block, 0);
  return mix((uint64_t)place << 8 | inst->op, digest);
}

static bool are_same_inst(const Combiner *c, const IrInst *a, const IrInst *b) {
  if (a->op != b->op || a->type != b->type || a->operand_count != b->operand_count) return false;
  uint32_t same = 0;
  while (same < a->operand_count && a->operands[same] == b->operands[same]) same++;
  if (same == a->operand_count) return a->detail == b->detail && ir_are_same_kind(c->function, a, b);
  bool compares = a->op == IR_ICMP || a->op == IR_FCMP;
  return (compares ? a->detail == ir_swap_predicate(b->detail) : ir_op_has(a->op, IR_OP_COMMUTES)) &&
         a->operands[0] == b->operands[1] && a->operands[1] == b->operands[0] && ir_are_same_kind(c->function, a, b);
}

static void grow_numbers(Combiner *c, uint32_t wanted) {
  const IrValue *old = c->numbers;
  uint32_t old_size = old ? c->number_mask + 1 : 0;
  c->number_mask = (uint32_t)low_bits(highest_bit(wanted) + 1);
  c->numbers = ARENA_ZEROED(c->scratch, IrValue, (uint64_t)c->number_mask + 1);
  for (uint32_t i = 0; i < old_size; i++) {
    if (!old[i]) continue;
    const IrInst *inst = inst_of(c, old[i]);
    uint32_t slot = inst->op == IR_CONSTANT ? hash_constant(inst->constant) : hash_operation(inst, digest_of(inst));
    while (c->numbers[slot & c->number_mask]) slot++;
    c->numbers[slot & c->number_mask] = old[i];
  }
}

static inline void enter(Combiner *c, IrValue *slot, IrValue value) {
  c->number_count += !*slot;
  *slot = value;
  if (UNLIKELY(c->number_count > c->number_mask / 2)) grow_numbers(c, 4 * c->number_count);
}

/* Where it is, or would go. */
static inline IrValue *find_constant(const Combiner *c, const IrConstant *constant) {
  for (uint32_t hash = hash_constant(constant);; hash++) {
    IrValue *slot = &c->numbers[hash & c->number_mask];
    if (!*slot || (is_constant(c, *slot) && are_same_constant(inst_of(c, *slot)->constant, constant))) return slot;
  }
}

IrValue values_integer(Combiner *c, const IrType *type, uint64_t word) {
  IrConstant wanted = {.kind = IR_CONSTANT_BITS, .type = type, .word = word & low_bits(type->bits)};
  IrValue found = type->bits <= 64 ? *find_constant(c, &wanted) : 0;
  if (found) return found;
  IrValue value = ir_integer(c->function, type, word);
  values_catch_up(c);
  return value;
}

/* Such an address has kept its promises. */
static bool is_accessed_at_once(const Combiner *c, IrValue address) {
  const IrInst *next = inst_of(c, inst_of(c, address)->next);
  return (next->op == IR_LOAD || next->op == IR_STORE) && next->operands[0] == address;
}

/* A sign extension becomes one with zeros where its operand is known not to be negative. The two are still the same. */
static IrValue find_sign_extension(Combiner *c, IrInst wanted) {
  wanted.op = IR_SEXT;
  wanted.flags = 0;
  IrValue earlier;
  for (uint32_t hash = hash_operation(&wanted, c->digest); (earlier = c->numbers[hash & c->number_mask]); hash++)
    if (are_same_inst(c, inst_of(c, earlier), &wanted))
      return flow_dominates(&c->flow, inst_of(c, earlier)->block, c->block) ? earlier : 0;
  return 0;
}

/* An earlier value can do for a later one that promises less only by promising less itself, and others may have been
 * simplified by what followed from those promises. */
IrValue values_number(Combiner *c, IrValue value) {
  const IrInst *inst = inst_of(c, value);
  IrValue *slot;
  for (uint32_t hash = hash_operation(inst, c->digest); *(slot = &c->numbers[hash & c->number_mask]); hash++) {
    IrValue earlier = *slot;
    IrInst *found = inst_of(c, earlier);
    if (!are_same_inst(c, found, inst)) continue;
    if (!flow_dominates(&c->flow, found->block, c->block)) break; /* Nor will it any later block. */
    if (found->flags & ~inst->flags && is_accessed_at_once(c, earlier)) return earlier;
    if (found->flags & ~inst->flags && c->notes[earlier].leans_on_flags) break;
    ir_intersect(c->function, found, inst);
    const Known *known = &c->knowns[value];
    if (c->notes[value].is_described && !(inst->flags & ~found->flags))
      facts_narrow(c, earlier, known->range, known->zeros, known->ones);
    return earlier;
  }
  IrValue extension = inst->op == IR_ZEXT && inst->flags & IR_NON_NEGATIVE ? find_sign_extension(c, *inst) : 0;
  if (!extension) enter(c, slot, value);
  return extension;
}

/* ---- Notes ---- */

static inline void note_constant(Combiner *c, IrValue value) {
  const IrConstant *constant = inst_of(c, value)->constant;
  c->notes[value].is_nonzero = constant->word;
  if (UNLIKELY(!is_numbered_constant(constant))) return;
  IrValue *slot = find_constant(c, constant);
  c->replacements[value] = *slot;
  enter(c, slot, either(*slot, *slot, value));
}

/* Gives empty notes to the values that have none. */
static void extend_notes(Combiner *c) {
  uint32_t first = c->noted_count, count = c->noted_count = c->function->insts.count;
  if (count <= c->capacity) return;
  c->capacity = c->aliases.replacement_count = count + count / 2 + 16;
  Note *notes = ARENA_ARRAY(c->scratch, Note, c->capacity);
  IrValue *replacements = ARENA_ARRAY(c->scratch, IrValue, c->capacity);
  Known *knowns = ARENA_ARRAY(c->scratch, Known, c->capacity);
  c->knowns = first ? memcpy(knowns, c->knowns, first * sizeof *knowns) : knowns;
  c->notes = first ? memcpy(notes, c->notes, first * sizeof *notes) : notes;
  c->replacements = first ? memcpy(replacements, c->replacements, first * sizeof *replacements) : replacements;
  c->aliases.replacements = replacements;
  memset(notes + first, 0, (c->capacity - first) * sizeof *notes);
  memset(replacements + first, 0, (c->capacity - first) * sizeof *replacements);
}

void values_note_new(Combiner *c) {
  IrValue value = c->noted_count;
  for (extend_notes(c); value < c->noted_count; value++) {
    const IrInst *inst = inst_of(c, value);
    c->notes[value].may_differ = inst->op == IR_SELECT;
    if (inst->op == IR_CONSTANT) note_constant(c, value);
    for (uint32_t i = 0; i < inst->operand_count; i++)
      if (UNLIKELY(!c->notes[inst->operands[i]].uses++)) add_uses(c, inst->operands[i], 0, 0);
  }
}

void values_start(Combiner *c) {
  uint32_t count = c->first_count = c->function->insts.count, user_count = 0, constant_count = 0;
  IrValue *users = ARENA_ARRAY(c->scratch, IrValue, count), *constants = ARENA_ARRAY(c->scratch, IrValue, count);
  const IrInst *insts = c->function->insts.items;
  for (IrValue value = 1; value < count; value++) {
    push_if(insts[value].operand_count, users, &user_count, value);
    push_if(insts[value].op == IR_CONSTANT, constants, &constant_count, value);
  }
  extend_notes(c);
  Note *notes = c->notes;
  for (uint32_t i = 0; i < user_count; i++) {
    const IrInst *user = &insts[users[i]];
    const IrValue *operands = user->operands;
    notes[users[i]].may_differ = user->op == IR_SELECT;
    FOR_EACH_PADDED(k, user->operand_count, 3, notes[operands[k]].uses += !is_padding);
  }
  grow_numbers(c, 2 * (user_count + constant_count) + 16);
  c->constants = (IndexVec){constants, constant_count, constant_count};
  VEC_FOR_EACH (constant, &c->constants) note_constant(c, *constant);
  for (IrValue argument = 1; argument <= c->function->global->signature.type->count; argument++)
    if (is_tracked(type_of(c, argument))) describe(c, argument, describe_argument);
}

/* A constant that was there twice is no longer used, and later passes need not look at it. */
void values_finish(Combiner *c) {
  VEC_FOR_EACH (constant, &c->constants)
    inst_of(c, *constant)->op = (uint8_t)either(c->replacements[*constant], IR_NOP, IR_CONSTANT);
}
