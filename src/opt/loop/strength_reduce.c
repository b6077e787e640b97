/* Strength reduction, in the loops of analysis/inductions.h.
 *
 * Accesses whose addresses differ by constants form a stream. Each stream gets the cheapest of three forms that the
 * target's addresses allow: a base computed before the loop, indexed by the induction as it is; such a base, indexed
 * by a new induction that counts bytes; or a pointer of its own. An induction that is then left with nothing to do but
 * end the loop is made to count towards zero, which needs no comparison and no register for the bound.
 *
 * Nothing is removed here. What is no longer used is never selected. */
#include "analysis/inductions.h"
#include "analysis/uses.h"
#include "ir/edit.h"
#include "opt/opt.h"

/* Each stream takes a register, and an offset within one should fit any target's instructions. */
enum { STREAM_LIMIT = 8, STREAM_REACH = 256 };

/* Where an access can step its pointer, this many pointers are worth setting up to be rid of one index. */
enum { STEPPED_POINTERS = 3 };

typedef enum StreamForm { AS_WRITTEN, BY_INDEX, BY_BYTES, BY_POINTER } StreamForm;

typedef struct Stream {
  const OptLinear *first; /* The address of its first access. */
  StreamForm form;
  uint64_t size;       /* Of its accesses, or 0 if they differ in place or size. */
  bool is_unskipped;   /* Every trip makes one of them. */
  bool ends_in_latch;  /* So the last of them can step a pointer. */
  IrValue base, index; /* What its addresses are to be made of. A pointer of its own has no index. */
} Stream;

typedef struct Access {
  IrValue inst;
  const OptLinear *address;
  Stream *stream;
} Access;

typedef struct Reduction {
  IrFunction *function;
  OptLoops loops;
  OptAddressing addressing;
  uint32_t *uses; /* For each value. Those of the loop at hand lose the uses that need not stay. */
  VEC(Access) accesses;
  Stream streams[STREAM_LIMIT];
  uint32_t stream_count;
} Reduction;

/* ---- Streams ---- */

static bool have_same_stride(const OptLinear *a, const OptLinear *b) {
  return a->induction == b->induction && a->scale == b->scale && a->factor == b->factor;
}

/* Each mention of a global is a value of its own. */
static bool is_same_pointer(const IrFunction *function, IrValue a, IrValue b) {
  const IrConstant *first = ir_as_constant(function, a), *second = ir_as_constant(function, b);
  return a == b || (first && second && first->kind == IR_CONSTANT_ADDRESS && second->kind == IR_CONSTANT_ADDRESS &&
                    first->global == second->global && first->offset == second->offset);
}

static bool is_in_stream(const Reduction *r, const OptLinear *a, const OptLinear *b) {
  if (!have_same_stride(a, b) || a->term_count != b->term_count ||
      !is_same_pointer(r->function, a->pointer, b->pointer))
    return false;
  for (uint32_t i = 0; i < a->term_count; i++)
    if (a->terms[i].value != b->terms[i].value || a->terms[i].weight != b->terms[i].weight) return false;
  return r->addressing == OPT_INDEX_AND_OFFSET || a->offset - b->offset + STREAM_REACH < 2 * (uint64_t)STREAM_REACH;
}

/* Returns false if there are too many streams. */
static bool add_access(Reduction *r, IrValue value, const OptLinear *address, bool is_unskipped) {
  const IrInst *inst = ir_inst(r->function, value);
  uint64_t size = (inst->op == IR_LOAD ? inst->type : ir_type_of(r->function, inst->operands[1]))->size;
  Stream *stream = r->streams, *end = stream + r->stream_count;
  while (stream < end && !is_in_stream(r, address, stream->first)) stream++;
  if (stream == end) {
    if (r->stream_count++ == STREAM_LIMIT) return false;
    *stream = (Stream){.first = address, .size = size};
  }
  if (size != stream->size || address->offset != stream->first->offset) stream->size = 0;
  stream->is_unskipped |= is_unskipped;
  stream->ends_in_latch = inst->block == r->loops.loop.latch;
  VEC_PUSH(r->loops.arena, &r->accesses, (Access){value, address, stream});
  return true;
}

static bool find_streams(Reduction *r) {
  const OptLoop *loop = &r->loops.loop;
  r->accesses.count = r->stream_count = 0;
  for (uint32_t i = 0; i < loop->block_count; i++)
    IR_FOR_EACH_INST (value, r->function, loop->blocks[i]) {
      const IrInst *inst = ir_inst(r->function, value);
      const OptLinear *address =
          inst->op == IR_LOAD || inst->op == IR_STORE ? opt_linear(&r->loops, inst->operands[0]) : NULL;
      if (address && !add_access(r, value, address, loop->unskipped & BIT(i))) return false;
    }
  return true;
}

/* Whether an access can do the multiplication of the induction by itself. */
static bool can_index(const Reduction *r, const Stream *stream) {
  uint64_t scale = stream->first->scale;
  if (stream->first->factor) return false;
  if (r->addressing == OPT_INDEX_AND_OFFSET) return scale <= 8 && is_power_of_two(scale);
  return stream->size && stream->size <= 16 && (scale == 1 || scale == stream->size);
}

static StreamForm choose_form(const Reduction *r, const Stream *stream) {
  const OptLinear *address = stream->first;
  if (r->uses[address->value]) return AS_WRITTEN; /* It has to be computed anyway. */
  if (can_index(r, stream))
    return address->term_count || (address->offset && r->addressing == OPT_INDEX_OR_STEP) ? BY_INDEX : AS_WRITTEN;
  for (const Stream *other = r->streams; other < r->streams + r->stream_count; other++)
    if (r->addressing == OPT_INDEX_AND_OFFSET && other != stream && have_same_stride(other->first, address) &&
        (stream->is_unskipped || other->is_unskipped))
      return BY_BYTES;
  return stream->is_unskipped ? BY_POINTER : AS_WRITTEN;
}

/* Returns whether an induction can be done without, as far as its streams go, and arranges that if so. */
static bool release_induction(Reduction *r, IrValue induction) {
  uint32_t indexed = 0;
  for (uint32_t i = 0; i < r->stream_count; i++) {
    const Stream *stream = &r->streams[i];
    if (stream->first->induction != induction || stream->form > BY_INDEX) continue;
    if (r->addressing != OPT_INDEX_OR_STEP || !stream->ends_in_latch) return false;
    indexed |= (uint32_t)BIT(i);
  }
  if (count_bits(indexed) > STEPPED_POINTERS) return false;
  FOR_EACH_BIT (i, indexed) r->streams[i].form = BY_POINTER;
  return true;
}

/* ---- Uses ---- */

/* The comparison for equality of a linear integer, perhaps truncated, with an invariant. */
typedef struct ExitTest {
  IrValue comparison, bound;
  const OptLinear *linear;
} ExitTest;

static ExitTest find_exit_test(const Reduction *r) {
  const OptLoop *loop = &r->loops.loop;
  FOR_EACH_BIT (i, loop->unskipped) {
    const IrInst *branch = ir_inst(r->function, ir_block(r->function, loop->blocks[i])->last);
    if (branch->op != IR_BR || !branch->operand_count) continue;
    const IrInst *test = ir_inst(r->function, branch->operands[0]);
    if (test->op != IR_ICMP || test->detail > IR_NE || test->block != loop->blocks[i]) continue;
    unsigned side = opt_is_invariant(&r->loops, test->operands[0]);
    const IrInst *tested = ir_inst(r->function, test->operands[side]);
    const OptLinear *linear =
        opt_linear(&r->loops, tested->op == IR_TRUNC ? tested->operands[0] : test->operands[side]);
    const IrConstant *bound = ir_as_constant(r->function, test->operands[!side]);
    if (!linear || linear->pointer || linear->factor || !opt_is_invariant(&r->loops, test->operands[!side])) continue;
    if (!bound || !ir_constant_is_zero(bound)) return (ExitTest){branch->operands[0], test->operands[!side], linear};
  }
  return (ExitTest){0};
}

static void drop_operands(Reduction *r, IrValue value) {
  const IrInst *inst = ir_inst(r->function, value);
  for (uint32_t i = 0; i < inst->operand_count; i++)
    if (inst->operands[i] < r->loops.value_count && !opt_is_invariant(&r->loops, inst->operands[i]))
      r->uses[inst->operands[i]]--;
}

/* Leaves the linear values with the uses that they would have if every access and the test were rewritten. */
static void drop_uses(Reduction *r, ExitTest test) {
  const OptLoop *loop = &r->loops.loop;
  VEC_FOR_EACH (access, &r->accesses) r->uses[access->address->value]--;
  VEC_FOR_EACH (induction, &loop->inductions) r->uses[induction->next]--;
  if (test.comparison) {
    drop_operands(r, test.comparison);
    const IrInst *comparison = ir_inst(r->function, test.comparison);
    IrValue tested = comparison->operands[comparison->operands[0] == test.bound];
    if (tested != test.linear->value && !r->uses[tested]) drop_operands(r, tested);
  }
  for (uint32_t i = loop->linears.count; i-- > loop->inductions.count;)
    if (!r->uses[loop->linears.items[i].value]) drop_operands(r, loop->linears.items[i].value);
}

/* ---- Rewriting ---- */

static IrValue end_of(const Reduction *r, IrBlockId block) { return ir_block(r->function, block)->last; }

static IrValue insert_sum(Reduction *r, IrValue anchor, IrValue a, IrValue b) {
  const IrType *type = ir_type_of(r->function, a);
  return type->kind == IR_TYPE_POINTER ? ir_insert_offset(r->function, anchor, a, b)
                                       : IR_INSERT(r->function, anchor, IR_ADD, type, a, b);
}

static IrValue insert_multiple(Reduction *r, IrValue anchor, IrValue value, uint64_t weight) {
  const IrType *type = ir_type_of(r->function, value);
  return weight == 1 ? value
                     : IR_INSERT(r->function, anchor, IR_MUL, type, value, ir_integer(r->function, type, weight));
}

static const OptInduction *induction_of(const Reduction *r, const OptLinear *linear) {
  return &r->loops.loop.inductions.items[r->loops.places[linear->induction]];
}

/* Before the loop: all of a linear value but what depends on the induction. */
static IrValue make_base(Reduction *r, const OptLinear *linear) {
  IrValue anchor = end_of(r, r->loops.loop.entry);
  IrValue sum = ir_integer(r->function, ir_type_of(r->function, linear->induction), linear->offset);
  for (uint32_t i = 0; i < linear->term_count; i++)
    sum = insert_sum(r, anchor, insert_multiple(r, anchor, linear->terms[i].value, linear->terms[i].weight), sum);
  return linear->pointer ? insert_sum(r, anchor, linear->pointer, sum) : sum;
}

/* Before the loop: the rest of it, on the first trip. */
static IrValue make_start(Reduction *r, const OptLinear *linear) {
  IrValue anchor = end_of(r, r->loops.loop.entry);
  IrValue start = insert_multiple(r, anchor, induction_of(r, linear)->start, linear->scale);
  if (!linear->factor) return start;
  return IR_INSERT(r->function, anchor, IR_MUL, ir_type_of(r->function, start), start, linear->factor);
}

/* Before the loop: what each trip adds to it. */
static IrValue make_stride(Reduction *r, const OptLinear *linear) {
  uint64_t weight = linear->scale * induction_of(r, linear)->step;
  return linear->factor ? insert_multiple(r, end_of(r, r->loops.loop.entry), linear->factor, weight)
                        : ir_integer(r->function, ir_type_of(r->function, linear->induction), weight);
}

/* Returns the phi. Its next value is made before `anchor`. */
static IrValue make_induction(Reduction *r, IrValue start, IrValue stride, IrValue anchor) {
  const OptLoop *loop = &r->loops.loop;
  IrValue phi = ir_insert_phi(r->function, loop->header, ir_type_of(r->function, start), 2);
  IrValue next = insert_sum(r, anchor, phi, stride);
  const IrInst *inst = ir_inst(r->function, phi);
  inst->operands[0] = start;
  inst->incoming[0] = loop->entry;
  inst->operands[1] = next;
  inst->incoming[1] = loop->latch;
  return phi;
}

static IrValue find_byte_count(Reduction *r, const Stream *stream) {
  for (const Stream *other = r->streams; other < stream; other++)
    if (other->form == BY_BYTES && have_same_stride(other->first, stream->first)) return other->index;
  IrValue start = make_start(r, stream->first);
  return make_induction(r, start, make_stride(r, stream->first), end_of(r, r->loops.loop.latch));
}

static void prepare_stream(Reduction *r, Stream *stream) {
  const OptLoop *loop = &r->loops.loop;
  stream->base = make_base(r, stream->first);
  if (stream->form == BY_INDEX) {
    stream->index = stream->first->induction;
  } else if (stream->form == BY_BYTES) {
    stream->index = find_byte_count(r, stream);
  } else {
    IrValue start = make_start(r, stream->first);
    start = insert_sum(r, end_of(r, loop->entry), stream->base, start);
    stream->base = make_induction(r, start, make_stride(r, stream->first), end_of(r, loop->latch));
  }
}

static void rewrite_access(Reduction *r, const Access *access) {
  const Stream *stream = access->stream;
  IrValue address = stream->base;
  if (stream->index) {
    IrValue bytes =
        insert_multiple(r, access->inst, stream->index, stream->form == BY_INDEX ? stream->first->scale : 1);
    address = insert_sum(r, access->inst, address, bytes);
  }
  int64_t offset = (int64_t)(access->address->offset - stream->first->offset);
  address = ir_insert_constant_offset(r->function, access->inst, address, offset);
  ir_inst(r->function, access->inst)->operands[0] = address;
}

/* The new induction is what is left between the tested value and its bound. */
static void count_towards_zero(Reduction *r, ExitTest test) {
  IrFunction *function = r->function;
  const IrType *type = ir_type_of(function, test.bound);
  IrValue anchor = end_of(r, r->loops.loop.entry);
  uint64_t stride = test.linear->scale * induction_of(r, test.linear)->step;
  OptLinear previous = *test.linear; /* As it would have been on the trip before. */
  previous.offset -= stride;
  IrValue from = make_base(r, &previous);
  from = insert_sum(r, anchor, make_start(r, &previous), from);
  if (type != ir_type_of(function, from)) from = IR_INSERT(function, anchor, IR_TRUNC, type, from);
  IrValue distance = IR_INSERT(function, anchor, IR_SUB, type, test.bound, from);
  IrValue left = make_induction(r, distance, ir_integer(function, type, -stride), test.comparison);
  IrValue zero = ir_zero(function, type);
  ir_inst(function, test.comparison)->operands[0] = ir_inst(function, left)->operands[1];
  ir_inst(function, test.comparison)->operands[1] = zero;
}

/* Most loops index as the target can, and so need no count of uses. */
static bool may_gain(const Reduction *r, ExitTest test) {
  bool is_test_alone = test.comparison;
  for (const Stream *stream = r->streams; stream < r->streams + r->stream_count; stream++) {
    if (r->addressing == OPT_INDEX_OR_STEP || stream->first->term_count || !can_index(r, stream)) return true;
    is_test_alone = is_test_alone && stream->first->induction != test.linear->induction;
  }
  return is_test_alone;
}

static void reduce_loop(Reduction *r) {
  ExitTest test = find_exit_test(r);
  if (!find_streams(r) || !may_gain(r, test)) return;
  if (!r->uses) r->uses = uses_count(r->function, r->loops.arena);
  drop_uses(r, test);
  for (Stream *stream = r->streams; stream < r->streams + r->stream_count; stream++)
    stream->form = choose_form(r, stream);
  bool counts = test.comparison && !r->uses[test.linear->induction] && release_induction(r, test.linear->induction);

  for (Stream *stream = r->streams; stream < r->streams + r->stream_count; stream++)
    if (stream->form != AS_WRITTEN) prepare_stream(r, stream);
  VEC_FOR_EACH (access, &r->accesses)
    if (access->stream->form != AS_WRITTEN) rewrite_access(r, access);
  if (counts) count_towards_zero(r, test);
}

/* ---- Bounds checks ---- */

/* An index that is a multiple of a row's length is kept up by adding, as its address is. */
static void reduce_checks(Reduction *r) {
  const OptLoop *loop = &r->loops.loop;
  FOR_EACH_BIT (i, loop->unskipped) {
    const IrInst *branch = ir_inst(r->function, end_of(r, loop->blocks[i]));
    if (branch->op != IR_BR || !branch->operand_count) continue;
    const IrInst *test = ir_inst(r->function, branch->operands[0]);
    if (test->op != IR_ICMP || ir_is_equality(test->detail) || test->block != loop->blocks[i]) continue;
    IrValue tested = test->operands[opt_is_invariant(&r->loops, test->operands[0])];
    const OptLinear *index = opt_linear(&r->loops, tested);
    if (!index || !index->factor || ir_inst(r->function, tested)->op != IR_ADD ||
        ir_type_of(r->function, tested) != ir_type_of(r->function, index->induction))
      continue;
    IrValue start = make_start(r, index);
    start = insert_sum(r, end_of(r, loop->entry), make_base(r, index), start);
    IrValue phi = make_induction(r, start, make_stride(r, index), end_of(r, loop->latch));
    IrValue zero = ir_zero(r->function, ir_type_of(r->function, phi));
    ir_inst(r->function, tested)->operands[0] = phi;
    ir_inst(r->function, tested)->operands[1] = zero;
  }
}

/* ---- Steps ---- */

/* Some front ends step a counter as they take its value. The two then need a register each, and a move on each trip. */
static void step_in_latch(Reduction *r, IrValue phi) {
  IrFunction *function = r->function;
  const OptLoop *loop = &r->loops.loop;
  const IrInst *inst = ir_inst(function, phi);
  IrValue next = inst->operands[inst->incoming[0] != loop->latch], first_user = 0;
  const IrInst *step = ir_inst(function, next);
  if (step->block == loop->latch || (step->op != IR_ADD && step->op != IR_GEP) || step->operands[0] != phi ||
      step->operand_count != 2 || !ir_as_constant(function, step->operands[1]) || step->type->has_references)
    return;
  if (!r->uses) r->uses = uses_count(r->function, r->loops.arena);
  uint32_t uses = 1;
  for (IrValue at = end_of(r, loop->latch); at && ir_inst(function, at)->op != IR_PHI;
       at = ir_inst(function, at)->previous)
    for (uint32_t i = 0; i < ir_inst(function, at)->operand_count; i++)
      if (ir_inst(function, at)->operands[i] == next) first_user = at, uses++;
  if (uses == r->uses[next]) ir_move_before(function, first_user ? first_user : end_of(r, loop->latch), next);
}

void opt_reduce_strength(IrFunction *function, const Flow *flow, IndexVec headers, OptAddressing addressing,
                         Arena *arena) {
  Reduction r = {
      .function = function, .loops = {.function = function, .flow = flow, .arena = arena}, .addressing = addressing};
  VEC_FOR_EACH (header, &headers) {
    if (!opt_enter_loop(&r.loops, *header)) continue;
    IR_FOR_EACH_PHI (phi, function, *header) step_in_latch(&r, phi);
    if (!opt_find_linears(&r.loops)) continue;
    reduce_checks(&r);
    reduce_loop(&r);
  }
}
