/* An alloca is cut wherever an access starts or ends. Each piece becomes a variable, and an access that spans several
 * joins or parts them with shifts. What is accessed as a long vector is not cut: its parts are lanes. */
#include "ir/edit.h"
#include "ir/records.h"
#include "opt/scalar/split_access.h"
#include "opt/scalar/sroa/promotion.h"
#include "support/sort.h"

enum { MAX_JOINED_INTEGER = 16, MAX_FORGOTTEN_PIECES = 16 };

typedef struct Piece {
  const IrType *type;
  IrValue variable;
  bool has_lanes;
} Piece;

typedef VEC(uint64_t) Cuts; /* Sorted offsets. Piece i lies between cuts i and i + 1. */

/* ---- Where to cut ---- */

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

/* ---- Rewriting the accesses ---- */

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

void promotion_cut(Promotion *p, Candidate *candidate) {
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

void promotion_forget_at_start(Promotion *p, const Candidate *candidate, Access leftover) {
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
