/* Promotion of allocas. One whose accesses all have one type and place is a variable as it stands. For the others,
 * copies, fills and accesses of whole aggregates are first expanded into scalar loads and stores. The alloca is then
 * cut wherever an access starts or ends, each piece becomes a variable, and an access that spans several pieces
 * joins or parts them with shifts. What is accessed as a long vector is not cut: its parts are lanes. */
#include "ir/edit.h"
#include "ir/records.h"
#include "opt/opt.h"
#include "opt/scalar/chosen_copies.h"
#include "opt/scalar/split_access.h"
#include "support/padded.h"
#include "support/sort.h"

enum {
  MAX_ADDRESS_DEPTH = 32, /* Of getelementptrs that are each used before they are defined. */
  MAX_JOINED_BYTES = 8,   /* Of an access that spans pieces. */
  MAX_JOINED_INTEGER = 16,
  MAX_FORGOTTEN_PIECES = 16,
  MAX_VECTOR_BYTES = 64, /* Of one whose lanes are accessed too. */
  /* A round promotes the variables that hold allocas' addresses, and so enables the next. */
  MAX_ROUNDS = 5,
};

typedef struct Access {
  IrValue inst;
  uint32_t offset, candidate;
} Access;
typedef VEC(Access) AccessList;

typedef struct Candidate {
  IrValue alloca;
  const IrType *type;
  const IrType *access_type; /* Of the first load or store. */
  const IrType *vector;      /* Of one that is a long vector, if any. */
  bool escapes, is_stored;   /* Its address goes where we cannot follow; into memory, among other places. */
  bool is_mixed, has_bulk_access, is_promoted;
  AccessList accesses;
  uint32_t first_piece, piece_count; /* Among the variables, if it has been cut. */
} Candidate;

/* Where in a candidate a pointer points. */
typedef struct Spot {
  uint32_t candidate; /* Its index plus 1, or 0. */
  uint32_t offset;
} Spot;

typedef struct Piece {
  const IrType *type;
  IrValue variable;
  bool has_lanes;
} Piece;

typedef struct Promotion {
  IrFunction *function;
  Arena *scratch;
  VEC(Candidate) candidates;
  uint32_t hopeful_count; /* The candidates that have not escaped. */
  bool is_lost;           /* Some address could not be followed to its start. */
  uint32_t old_count;
  Spot *places;
  bool has_idle_step;    /* One that adds nothing to an address in a candidate. */
  IndexVec steps;        /* All that may compute one address from another. */
  IndexVec users;        /* All else that uses a candidate. */
  AccessList accesses;   /* Of all the candidates, */
  AccessList leftovers;  /* and their addresses and lifetime markers, which go with them. */
  IrValue *replacements; /* NULL until there is one. */
  IndexVec variables;
  IndexVec phis; /* Those by which candidates have escaped. */
} Promotion;

/* ---- Which allocas can go ---- */

/* One in a loop will do as well. Unless its address escapes, only the memory of its latest run can be reached. */
static void consider(Promotion *p, IrValue value) {
  const IrInst *inst = ir_inst(p->function, value);
  uint64_t count;
  if (!ir_match_bits(p->function, inst->operands[0], &count)) return;
  if (!count || count > INT32_MAX || MIN(inst->element_type->size, UINT32_MAX) * count > INT32_MAX) return;
  if (inst->flags & IR_ROOTED || inst->detail == OPT_LEFT_IN_MEMORY) return;
  const IrType *type = inst->element_type;
  if (count > 1) type = ir_array_type(p->function->module, p->scratch->trap, type, count);
  VEC_PUSH(p->scratch, &p->candidates, (Candidate){.alloca = value, .type = type});
}

static bool may_be_step(const IrInst *inst) { return (inst->op == IR_GEP) | (inst->op == IR_BITCAST); }

static void find_candidates(Promotion *p) {
  IrValue *allocas = ARENA_ARRAY(p->scratch, IrValue, p->old_count),
          *steps = ARENA_ARRAY(p->scratch, IrValue, p->old_count);
  uint32_t count = 0, step_count = 0;
  const IrInst *insts = p->function->insts.items;
  for (IrValue value = 1, end = p->old_count; value < end; value++) {
    push_if(insts[value].op == IR_ALLOCA, allocas, &count, value);
    push_if(may_be_step(&insts[value]), steps, &step_count, value);
  }
  p->steps = (IndexVec){steps, step_count, step_count};
  VEC_START(p->scratch, &p->candidates, count);
  for (uint32_t i = 0; i < count; i++) consider(p, allocas[i]);
  p->hopeful_count = p->candidates.count;
}

static bool is_address_step(const IrInst *inst) { return may_be_step(inst) && inst->type->kind == IR_TYPE_POINTER; }

/* The values before `user` have been located already. */
static Spot locate(Promotion *p, IrValue value, IrValue user, unsigned depth) {
  const IrInst *inst = ir_inst(p->function, value);
  if (value < user || !is_address_step(inst) || p->places[value].candidate) return p->places[value];
  p->is_lost |= depth == MAX_ADDRESS_DEPTH;
  if (p->is_lost) return (Spot){0};
  Spot place = locate(p, inst->operands[0], user, depth + 1);
  int64_t bytes = 0;
  if (!place.candidate || (inst->op == IR_GEP && !ir_match_offset(p->function, inst, &bytes))) return (Spot){0};
  Candidate *candidate = &p->candidates.items[place.candidate - 1];
  if ((uint64_t)bytes + place.offset > candidate->type->size) return (Spot){0};
  p->has_idle_step |= !bytes;
  VEC_PUSH(p->scratch, &p->leftovers, (Access){value, 0, place.candidate - 1});
  return p->places[value] = (Spot){place.candidate, (uint32_t)(place.offset + bytes)};
}

static const IrType *accessed_type(const IrFunction *function, const IrInst *access) {
  return access->op == IR_LOAD ? access->type : ir_type_of(function, access->operands[1]);
}

static bool is_long_vector(const IrType *type) {
  return type->kind == IR_TYPE_VECTOR && type->size > MAX_JOINED_BYTES && type->size <= MAX_VECTOR_BYTES &&
         type->bits == 8 * type->size && type->element->kind != IR_TYPE_POINTER && type->element->bits >= 8;
}

/* Records a use of a pointer into a candidate, or returns false if it is one that keeps the alloca in memory. */
static bool note_use(Promotion *p, IrValue user, uint32_t operand, Spot place) {
  const IrInst *inst = ir_inst(p->function, user);
  Candidate *candidate = &p->candidates.items[place.candidate - 1];
  Access access = {user, place.offset, place.candidate - 1};
  IrIntrinsic intrinsic = ir_intrinsic_of(inst);
  uint64_t size;
  if (inst->op == IR_CALL && (intrinsic == IR_INTRINSIC_LIFETIME_START || intrinsic == IR_INTRINSIC_LIFETIME_END)) {
    VEC_PUSH(p->scratch, &p->leftovers, access);
    return true;
  }
  if (inst->op == IR_LOAD || inst->op == IR_STORE) {
    candidate->is_stored |= operand == 1;
    if (operand == 1 || (inst->flags & IR_VOLATILE) || inst->ordering != IR_NOT_ATOMIC) return false;
    const IrType *type = accessed_type(p->function, inst);
    if (!candidate->access_type) candidate->access_type = type;
    candidate->is_mixed |= access.offset || type != candidate->access_type;
    candidate->has_bulk_access |= opt_is_bulk_type(type);
    if (UNLIKELY(is_long_vector(type)) && !candidate->type->has_references) candidate->vector = type;
    size = ir_store_size(type);
  } else if (opt_match_bulk_call(p->function, inst, &size)) {
    candidate->is_mixed = candidate->has_bulk_access = true;
  } else {
    if (inst->op == IR_PHI) VEC_PUSH(p->scratch, &p->phis, user);
    return false;
  }
  VEC_PUSH(p->scratch, &p->accesses, access);
  candidate->accesses.capacity++;
  return size <= candidate->type->size - access.offset;
}

static void note_uses(Promotion *p, IrValue user) {
  const IrInst *inst = ir_inst(p->function, user);
  for (uint32_t i = 0; i < inst->operand_count; i++) {
    Spot place = p->places[inst->operands[i]];
    if (!place.candidate) continue;
    Candidate *candidate = &p->candidates.items[place.candidate - 1];
    if (candidate->escapes || note_use(p, user, i, place)) continue;
    candidate->escapes = true;
    p->hopeful_count--;
  }
}

static inline bool is_user(const IrFunction *function, const Spot *places, IrValue value) {
  const IrInst *inst = ir_inst(function, value);
  const IrValue *operands = or_zero(inst->operands, inst->operand_count);
  uint32_t used = 0;
  FOR_EACH_PADDED(i, inst->operand_count, 2, used |= places[operands[i]].candidate);
  return (used != 0) & !places[value].candidate;
}

/* Of the values before `first_new`, only those that were users already are looked at. */
static void find_uses(Promotion *p, IrValue first_new) {
  const IrFunction *function = p->function;
  Spot *places = p->places = ARENA_ZEROED(p->scratch, Spot, p->old_count);
  for (uint32_t i = 0; i < p->candidates.count; i++) places[p->candidates.items[i].alloca].candidate = i + 1;
  VEC_START(p->scratch, &p->leftovers, p->steps.count + 2 * p->candidates.count);
  VEC_FOR_EACH (step, &p->steps) {
    IrValue base = ir_inst(function, *step)->operands[0];
    if (places[base].candidate | ((base >= *step) & may_be_step(ir_inst(function, base)))) locate(p, *step, *step, 0);
  }
  IrValue *users = ARENA_ARRAY(p->scratch, IrValue, p->old_count);
  uint32_t count = 0;
  VEC_FOR_EACH (user, &p->users) push_if(is_user(function, places, *user), users, &count, *user);
  for (IrValue value = first_new, end = p->old_count; value < end; value++)
    push_if(is_user(function, places, value), users, &count, value);
  p->users = (IndexVec){users, count, count};
  VEC_START(p->scratch, &p->accesses, count);
  for (uint32_t i = 0; i < count && p->hopeful_count; i++) note_uses(p, users[i]);
}

/* Starts again with the candidates that are left, now that their copies have been expanded. */
static void find_uses_again(Promotion *p) {
  IrValue first_new = p->old_count;
  p->old_count = p->function->insts.count;
  for (IrValue value = first_new; value < p->old_count; value++)
    if (may_be_step(ir_inst(p->function, value))) VEC_PUSH(p->scratch, &p->steps, value);
  p->hopeful_count = 0;
  VEC_FOR_EACH (old, &p->candidates) {
    Candidate fresh = {.alloca = old->alloca, .type = old->type};
    if (!old->escapes && !old->is_promoted) p->candidates.items[p->hopeful_count++] = fresh;
  }
  p->candidates.count = p->hopeful_count;
  p->accesses.count = p->leftovers.count = 0;
  p->replacements = NULL;
  find_uses(p, first_new);
}

static void group_accesses(Promotion *p) {
  VEC_FOR_EACH (candidate, &p->candidates) VEC_START(p->scratch, &candidate->accesses, candidate->accesses.capacity);
  VEC_FOR_EACH (access, &p->accesses) {
    AccessList *list = &p->candidates.items[access->candidate].accesses;
    list->items[list->count++] = *access;
  }
}

static void replace(Promotion *p, IrValue old, IrValue new) {
  if (!p->replacements) p->replacements = ARENA_ZEROED(p->scratch, IrValue, p->old_count);
  p->replacements[old] = new;
}

static bool is_variable(const Candidate *candidate) {
  const IrType *type = candidate->access_type;
  if (!type) return !candidate->accesses.count;
  if (candidate->is_mixed || (ir_is_aggregate(type) && !opt_can_expand(type, 0, type->size))) return false;
  return type == candidate->type || !candidate->type->has_references;
}

/* ---- Copies, fills and whole aggregates ---- */

static bool can_expand_accesses(const Promotion *p, const Candidate *candidate) {
  VEC_FOR_EACH (access, &candidate->accesses) {
    const IrInst *inst = ir_inst(p->function, access->inst);
    uint64_t size;
    if (opt_match_bulk_call(p->function, inst, &size)) {
      if (!opt_can_expand(candidate->type, access->offset, size)) return false;
    } else if (inst->op != IR_NOP) {
      const IrType *type = accessed_type(p->function, inst);
      if (opt_is_bulk_type(type) && !opt_can_expand(type, 0, type->size)) return false;
    }
  }
  return true;
}

static bool expand_accesses(Promotion *p, const Candidate *candidate) {
  if (!can_expand_accesses(p, candidate)) return false;
  const IrType *layout = candidate->type, *vector = candidate->vector;
  if (vector && layout->size % vector->size == 0)
    layout = ir_array_type(p->function->module, p->scratch->trap, vector, layout->size / vector->size);
  VEC_FOR_EACH (access, &candidate->accesses) {
    const IrInst *inst = ir_inst(p->function, access->inst);
    if (inst->op == IR_CALL)
      opt_expand_bulk_call(p->function, access->inst, layout, access->offset);
    else if (inst->op != IR_NOP && opt_is_bulk_type(accessed_type(p->function, inst)))
      replace(p, access->inst, opt_expand_access(p->function, access->inst));
  }
  return true;
}

/* ---- Cutting into pieces ---- */

typedef VEC(uint64_t) Cuts; /* Sorted offsets. Piece i lies between cuts i and i + 1. */

/* A declared reference is never cut. An access to a part of it takes in the whole. */
static void add_cut(Promotion *p, const Candidate *candidate, Cuts *cuts, uint64_t offset) {
  uint64_t start;
  const IrType *reference = opt_find_reference(candidate->type, offset, &start);
  if (reference && start != offset) {
    VEC_PUSH(p->scratch, cuts, start);
    offset = start + reference->size;
  }
  VEC_PUSH(p->scratch, cuts, offset);
}

static Cuts find_cuts(Promotion *p, const Candidate *candidate) {
  Cuts cuts = {0};
  VEC_START(p->scratch, &cuts, 2 * candidate->accesses.count);
  VEC_FOR_EACH (access, &candidate->accesses) {
    uint64_t end = access->offset + ir_store_size(accessed_type(p->function, ir_inst(p->function, access->inst)));
    add_cut(p, candidate, &cuts, access->offset);
    add_cut(p, candidate, &cuts, end);
  }
  sort_words(p->scratch, cuts.items, cuts.count);
  uint32_t kept = 0;
  for (uint32_t i = 0; i < cuts.count; i++)
    if (!kept || cuts.items[i] != cuts.items[kept - 1]) cuts.items[kept++] = cuts.items[i];
  cuts.count = kept;
  return cuts;
}

static uint32_t piece_at(const Cuts *cuts, uint64_t offset) {
  uint32_t low = 0, high = cuts->count;
  while (high - low > 1) {
    uint32_t middle = low + (high - low) / 2;
    *(cuts->items[middle] <= offset ? &low : &high) = middle;
  }
  return low;
}

/* Takes out the cuts within long vectors, and gives their pieces those types. */
static void keep_vectors_whole(Promotion *p, const Candidate *candidate, Cuts *cuts, Piece *pieces) {
  bool *is_within = ARENA_ZEROED(p->scratch, bool, cuts->count);
  VEC_FOR_EACH (access, &candidate->accesses) {
    const IrType *type = accessed_type(p->function, ir_inst(p->function, access->inst));
    if (!is_long_vector(type)) continue;
    uint32_t first = piece_at(cuts, access->offset);
    pieces[first] = (Piece){.type = type, .has_lanes = true};
    for (uint32_t i = first + 1; cuts->items[i] < access->offset + type->size; i++) is_within[i] = true;
  }
  uint32_t kept = 0;
  for (uint32_t i = 0; i < cuts->count; i++) {
    pieces[kept] = pieces[i];
    cuts->items[kept] = cuts->items[i];
    kept += !is_within[i];
  }
  cuts->count = kept;
}

/* An integer would hide where a pointer points. */
static bool is_lane(const IrType *type, uint64_t offset) {
  return ir_scalar_type(type)->kind != IR_TYPE_POINTER && type->size <= MAX_JOINED_BYTES &&
         type->bits == 8 * type->size && offset % type->size == 0;
}

static bool is_pointer_vector(const IrType *type) {
  return type->kind == IR_TYPE_VECTOR && type->element->kind == IR_TYPE_POINTER;
}

/* Gives a type to each piece that is accessed, or returns false if that would lose a reference or cost too much. */
static bool choose_types(Promotion *p, const Candidate *candidate, const Cuts *cuts, Piece *pieces) {
  VEC_FOR_EACH (access, &candidate->accesses) {
    const IrType *type = accessed_type(p->function, ir_inst(p->function, access->inst));
    uint64_t size = ir_store_size(type);
    for (uint32_t i = piece_at(cuts, access->offset); cuts->items[i] < access->offset + size; i++) {
      uint64_t piece_size = cuts->items[i + 1] - cuts->items[i];
      bool is_exact = cuts->items[i] == access->offset && piece_size == size;
      if (pieces[i].has_lanes) {
        if (piece_size != pieces[i].type->size || is_pointer_vector(type) || type->has_references) return false;
        if (is_exact) continue;
        if (access->offset < cuts->items[i] || !is_lane(type, access->offset - cuts->items[i])) return false;
        continue;
      }
      if (!is_exact && (type->has_references || is_pointer_vector(type))) return false;
      if (!is_exact && size > (type->kind == IR_TYPE_INTEGER ? MAX_JOINED_INTEGER : MAX_JOINED_BYTES)) return false;
      const IrType *old = pieces[i].type, *new = is_exact ? type : ir_bits_type(p->function, 8 * (uint32_t)piece_size);
      if (opt_overlaps_reference(candidate->type, cuts->items[i], piece_size)) {
        /* What is declared a reference is one, however it is accessed. */
        uint64_t start;
        new = opt_find_reference(candidate->type, cuts->items[i], &start);
        if (is_pointer_vector(type) || !new || start != cuts->items[i] || piece_size != new->size) return false;
        if (type->has_references && ir_scalar_type(type) != new) return false;
      }
      if (old && old != new && (is_pointer_vector(old) || is_pointer_vector(new))) return false;
      /* An integer beside a pointer is mostly a copy of it, and would hide where it points. */
      bool is_pointer = old && old->kind == IR_TYPE_INTEGER && new->kind == IR_TYPE_POINTER;
      if (!old || new->has_references || is_pointer || new->bits > old->bits) pieces[i].type = new;
    }
  }
  return true;
}

/* The bytes of a value that starts at one offset, as they fall in an integer that starts at another. */
static IrValue displace(IrFunction *function, IrValue anchor, IrValue value, uint64_t from, const IrType *type,
                        uint64_t to) {
  if (from < to) {
    const IrType *bits = ir_bits_type(function, 8 * (uint32_t)ir_store_size(ir_type_of(function, value)));
    value = opt_reinterpret(function, anchor, value, bits);
    value = IR_INSERT(function, anchor, IR_LSHR, bits, value, ir_integer(function, bits, 8 * (to - from)));
  }
  value = opt_reinterpret(function, anchor, value, type);
  return from > to ? IR_INSERT(function, anchor, IR_SHL, type, value, ir_integer(function, type, 8 * (from - to)))
                   : value;
}

static IrValue read_piece(IrFunction *function, IrValue anchor, const Piece *piece) {
  return ir_insert(function, anchor, IR_LOAD, piece->type, &piece->variable, 1);
}

/* What a piece holds once a store at `offset` has written all or some of it. */
static IrValue overwrite(IrFunction *function, IrValue anchor, const Piece *piece, uint64_t start, IrValue stored,
                         uint64_t offset) {
  uint64_t size = ir_store_size(piece->type), end = offset + ir_store_size(ir_type_of(function, stored));
  if (offset == start && end == start + size) return stored;
  const IrType *type = ir_bits_type(function, 8 * (uint32_t)size);
  IrValue bits = displace(function, anchor, stored, offset, type, start);
  if (offset <= start && end >= start + size) return bits;
  uint64_t written = low_bits(8 * (unsigned)(end - start)) & ~low_bits(8 * (unsigned)(MAX(offset, start) - start));
  IrValue old = opt_reinterpret(function, anchor, read_piece(function, anchor, piece), type);
  old = IR_INSERT(function, anchor, IR_AND, type, old, ir_integer(function, type, ~written));
  return IR_INSERT(function, anchor, IR_OR, type, old, bits);
}

static void rewrite_access(Promotion *p, Access access, const Cuts *cuts, const Piece *pieces) {
  IrFunction *function = p->function;
  IrValue anchor = access.inst, result = 0;
  const IrType *type = accessed_type(function, ir_inst(function, anchor));
  IrValue stored = ir_inst(function, anchor)->op == IR_STORE ? ir_inst(function, anchor)->operands[1] : 0;
  uint64_t size = ir_store_size(type);
  uint32_t first = piece_at(cuts, access.offset);
  if (pieces[first].type == type && cuts->items[first] == access.offset &&
      cuts->items[first + 1] == access.offset + size) {
    IrInst *inst = ir_inst(function, anchor);
    inst->operands[0] = pieces[first].variable;
    inst->log_alignment = 0;
    inst->attachments = NULL;
    return;
  }
  if (pieces[first].has_lanes && size < pieces[first].type->size) {
    result = opt_access_lane(function, anchor, pieces[first].variable, access.offset - cuts->items[first]);
    if (result) replace(p, anchor, result);
    return;
  }
  for (uint32_t i = first; cuts->items[i] < access.offset + size; i++) {
    if (stored) {
      IrValue value = overwrite(function, anchor, &pieces[i], cuts->items[i], stored, access.offset);
      value = opt_reinterpret(function, anchor, value, pieces[i].type);
      IR_INSERT(function, anchor, IR_STORE, ir_void_type(function), pieces[i].variable, value);
      continue;
    }
    IrValue part = read_piece(function, anchor, &pieces[i]);
    /* LLVM would let poison in one piece, such as padding, spread to the others of a copy. */
    if (function->module->detail >= IR_DETAIL_NAMES && cuts->items[first + 1] < access.offset + size)
      part = IR_INSERT(function, anchor, IR_FREEZE, pieces[i].type, part);
    if (cuts->items[i] != access.offset || cuts->items[i + 1] != access.offset + size)
      part =
          displace(function, anchor, part, cuts->items[i], ir_bits_type(function, 8 * (uint32_t)size), access.offset);
    result = result ? IR_INSERT(function, anchor, IR_OR, ir_type_of(function, part), result, part) : part;
  }
  if (result) replace(p, anchor, opt_reinterpret(function, anchor, result, type));
  ir_remove(function, anchor);
}

static void cut_into_variables(Promotion *p, Candidate *candidate) {
  Cuts cuts = find_cuts(p, candidate);
  Piece *pieces = ARENA_ZEROED(p->scratch, Piece, cuts.count);
  if (candidate->vector) keep_vectors_whole(p, candidate, &cuts, pieces);
  if (!choose_types(p, candidate, &cuts, pieces)) return;
  candidate->first_piece = p->variables.count;
  for (uint32_t i = 0; i < cuts.count; i++) {
    if (!pieces[i].type) continue;
    pieces[i].variable = ir_insert_alloca(p->function, pieces[i].type);
    VEC_PUSH(p->scratch, &p->variables, pieces[i].variable);
    ir_note_piece(p->function, pieces[i].variable, candidate->alloca, cuts.items[i]);
  }
  candidate->piece_count = p->variables.count - candidate->first_piece;
  VEC_FOR_EACH (access, &candidate->accesses) rewrite_access(p, *access, &cuts, pieces);
  candidate->is_promoted = true;
  ir_remove(p->function, candidate->alloca);
}

/* Otherwise the pieces that one trip of a loop leaves unwritten would be carried round from the last. */
static void forget_at_start(Promotion *p, const Candidate *candidate, Access leftover) {
  const IrInst *inst = ir_inst(p->function, leftover.inst);
  if (ir_intrinsic_of(inst) != IR_INTRINSIC_LIFETIME_START || !inst->block || leftover.offset ||
      candidate->piece_count > MAX_FORGOTTEN_PIECES || candidate->type->has_references)
    return;
  for (uint32_t i = 0; i < candidate->piece_count; i++) {
    IrValue variable = p->variables.items[candidate->first_piece + i];
    IrValue nothing = ir_undef(p->function, ir_inst(p->function, variable)->element_type);
    IR_INSERT(p->function, leftover.inst, IR_STORE, ir_void_type(p->function), variable, nothing);
  }
}

static void take_as_variable(Promotion *p, Candidate *candidate) {
  if (candidate->access_type) ir_inst(p->function, candidate->alloca)->element_type = candidate->access_type;
  if (candidate->access_type && candidate->access_type->size < candidate->type->size)
    ir_note_piece(p->function, candidate->alloca, candidate->alloca, 0);
  VEC_FOR_EACH (access, &candidate->accesses) ir_inst(p->function, access->inst)->operands[0] = candidate->alloca;
  candidate->is_promoted = true;
  VEC_PUSH(p->scratch, &p->variables, candidate->alloca);
}

/* ---- Rounds ---- */

/* An optimizer leaves a few allocas that are copied, hardly any other that could go, and no idle step. */
static bool looks_optimized(const Promotion *p) {
  enum { SMALL_BODY = 128, VALUES_PER_COPY = 24, VALUES_PER_ACCESS = 256 };
  uint64_t accounted = SMALL_BODY;
  VEC_FOR_EACH (candidate, &p->candidates)
    if (!candidate->escapes)
      accounted += (uint64_t)MAX(candidate->accesses.capacity, 1) *
                   (candidate->has_bulk_access ? VALUES_PER_COPY : VALUES_PER_ACCESS);
  return accounted < p->old_count && !p->has_idle_step;
}

static void leave_copied_allocas(Promotion *p) {
  VEC_FOR_EACH (candidate, &p->candidates) {
    p->hopeful_count -= candidate->has_bulk_access && !candidate->escapes;
    candidate->escapes |= candidate->has_bulk_access;
  }
}

/* Makes variables of the candidates that are ready, and returns whether it has expanded the accesses of others. */
static bool split_candidates(Promotion *p) {
  bool expanded = false;
  ir_find_tenants(p->function);
  group_accesses(p);
  /* A copy between two allocas is expanded along the one that knows where the references are. */
  for (int with_references = 1; with_references >= 0; with_references--)
    VEC_FOR_EACH (candidate, &p->candidates) {
      if (candidate->type->has_references != with_references || candidate->escapes) continue;
      if (is_variable(candidate))
        take_as_variable(p, candidate);
      else if (candidate->has_bulk_access)
        expanded |= expand_accesses(p, candidate);
      else
        cut_into_variables(p, candidate);
    }
  VEC_FOR_EACH (leftover, &p->leftovers) {
    const Candidate *candidate = &p->candidates.items[leftover->candidate];
    if (candidate->piece_count) forget_at_start(p, candidate, *leftover);
    if (candidate->is_promoted) ir_remove(p->function, leftover->inst);
  }
  if (p->replacements) ir_replace_values(p->function, p->replacements, p->old_count);
  return expanded;
}

/* Returns whether another round could do more. `flow` is found when it is first needed. If `is_optimized` is given and
 * comes to be true, only the allocas that are never copied have gone. */
static bool promote_once(IrFunction *function, Flow *flow, bool *is_optimized, Arena *scratch) {
  Promotion p = {.function = function, .scratch = scratch, .old_count = function->insts.count};
  find_candidates(&p);
  if (p.hopeful_count) find_uses(&p, 1);
  if (is_optimized && (*is_optimized = looks_optimized(&p)))
    leave_copied_allocas(&p);
  else if (p.phis.count && opt_copy_before_choosing(function, &p.phis, scratch))
    return true;
  if (!p.hopeful_count || p.is_lost) return false;

  bool any_stored = false;
  VEC_FOR_EACH (candidate, &p.candidates) any_stored |= candidate->is_stored;
  VEC_START(scratch, &p.variables, p.candidates.count);
  for (unsigned round = 0; round < MAX_ROUNDS && !p.is_lost && split_candidates(&p); round++) find_uses_again(&p);
  if (!p.variables.count) return false;
  if (!flow->node_count) *flow = ir_prune_blocks(function, scratch);
  opt_build_ssa(function, flow, &p.variables, scratch);
  return any_stored;
}

static bool promote(IrFunction *function, bool *is_optimized, Arena *scratch) {
  Flow flow = {0};
  bool goes_on = promote_once(function, &flow, is_optimized, scratch);
  if (is_optimized && *is_optimized) return false;
  for (unsigned round = 1; round < MAX_ROUNDS && goes_on; round++)
    goes_on = promote_once(function, &flow, NULL, scratch);
  return flow.node_count;
}

bool opt_promote_allocas(IrFunction *function, Arena *scratch) { return promote(function, NULL, scratch); }

bool opt_promote_if_raw(IrFunction *function, Arena *scratch) { return promote(function, &(bool){false}, scratch); }
