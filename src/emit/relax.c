/* Labels, and branch relaxation. Every jump starts at its shortest and only ever grows,
 * so relaxation ends. */
#include "emit/emitter.h"

/* A chain of jumps that each push the next out of range could take a round apiece. After this many, jumps are
 * sized as if their labels were twice as far, which settles any such chain. */
enum { EXACT_ROUNDS = 12 };

Label emit_new_label(Emitter *emitter) {
  EmitterState *state = emitter->state;
  VEC_PUSH(state->arena, &state->labels, (LabelPosition){0});
  return state->labels.count - 1;
}

void emit_label(Emitter *emitter, Label label) {
  EmitterState *state = emitter->state;
  state->labels.items[label] = (LabelPosition){emit_offset(emitter), state->relaxables.count};
  if (!emitter->listing) return;
  emit_print_label(emitter, label);
  buffer_print(emitter->listing, ":\n");
}

static void add_relaxable(Emitter *emitter, uint32_t form, Label label, uint32_t size) {
  uint32_t listing_offset = emitter->listing ? (uint32_t)emitter->listing->size : 0;
  VEC_PUSH(emitter->state->arena, &emitter->state->relaxables,
           (Relaxable){emit_offset(emitter), listing_offset, form, label, 0, size});
  buffer_put8(emitter->bytes, 0);
}

void emit_jump(Emitter *emitter, uint32_t form, Label label) {
  add_relaxable(emitter, form, label, emitter->target->branch_size(form, 0));
}

void emit_alignment(Emitter *emitter, uint32_t alignment) {
  add_relaxable(emitter, alignment, NO_LABEL, 0);
  emitter->state->code->alignment = MAX(emitter->state->code->alignment, alignment);
}

uint32_t emit_label_offset(const EmitterState *state, Label label) {
  return state->labels.items[label].draft_offset + state->growth[state->labels.items[label].relaxables_before];
}

static int64_t jump_distance(const EmitterState *state, const Relaxable *relaxable) {
  return (int64_t)emit_label_offset(state, relaxable->label) - relaxable->offset;
}

/* Moves the code up to the next relaxable too. Returns how far that now is from its place in the draft. */
static uint32_t resize(EmitterState *state, uint32_t index, uint32_t size) {
  Relaxable *relaxable = &state->relaxables.items[index];
  relaxable->size = size;
  return state->growth[index + 1] = relaxable->offset + size - (relaxable->draft_offset + 1);
}

/* The bytes of the loop that starts just after some padding, if it fits in a line; otherwise 0. */
static uint32_t short_loop_size(const Emitter *emitter, uint32_t padding, uint32_t line) {
  const EmitterState *state = emitter->state;
  const Relaxable *relaxables = state->relaxables.items;
  uint32_t block_count = emitter->function->blocks.count, top = relaxables[padding].draft_offset + 1, grown = 0,
           size = 0;
  for (uint32_t i = padding + 1; i < state->relaxables.count && relaxables[i].label != NO_LABEL; i++) {
    uint32_t end = relaxables[i].draft_offset - top + grown + relaxables[i].size;
    if (end > line) break;
    Label to = relaxables[i].label;
    if (to < block_count && state->layout.is_aligned[to] && state->labels.items[to].draft_offset == top) size = end;
    grown += relaxables[i].size - 1;
  }
  return size;
}

/* A short loop takes up to twice as long if it straddles two lines. Where it is within one does not matter. */
static uint32_t padding_size(const Emitter *emitter, uint32_t index) {
  const EmitterState *state = emitter->state;
  const Relaxable *relaxable = &state->relaxables.items[index];
  uint32_t line = emitter->target->fetched_line, loop = line ? short_loop_size(emitter, index, line) : 0;
  if (!loop) return -relaxable->offset & (relaxable->form - 1);
  state->code->alignment = MAX(state->code->alignment, line);
  uint32_t room = -relaxable->offset & (line - 1);
  return room < loop ? room : 0;
}

static void size_relaxables(const Emitter *emitter) {
  const EmitTarget *target = emitter->target;
  EmitterState *state = emitter->state;
  Relaxable *relaxables = state->relaxables.items;
  uint32_t count = state->relaxables.count;
  bool grew = true;
  for (unsigned round = 0; grew; round++) {
    for (uint32_t i = 0, growth = 0; i < count; i++) {
      relaxables[i].offset = relaxables[i].draft_offset + growth;
      growth = resize(state, i, relaxables[i].label == NO_LABEL ? padding_size(emitter, i) : relaxables[i].size);
    }
    grew = false;
    for (uint32_t i = 0; i < count; i++) {
      Relaxable *relaxable = &relaxables[i];
      if (relaxable->label == NO_LABEL) continue;
      uint32_t size =
          target->branch_size(relaxable->form, jump_distance(state, relaxable) * (round < EXACT_ROUNDS ? 1 : 2));
      grew |= size > relaxable->size;
      resize(state, i, MAX(relaxable->size, size));
    }
  }
}

/* Most runs of code between two jumps are shorter than this, and a copy of a fixed size takes no branch. */
enum { SHORT_RUN = 64 };

/* The draft has SHORT_RUN bytes to spare. */
static void copy_code(Buffer *out, const Buffer *draft, size_t start, size_t end) {
  uint8_t *to = buffer_reserve(out, end - start + SHORT_RUN);
  memcpy(to, draft->bytes + start, SHORT_RUN);
  if (end - start > SHORT_RUN) memcpy(to, draft->bytes + start, end - start);
  out->size += end - start;
}

static void copy_listing(Buffer *out, const Buffer *draft, size_t start, size_t end) {
  if (end > start) buffer_put(out, draft->bytes + start, end - start);
}

static void write_relaxables(Emitter *emitter) {
  const EmitterState *state = emitter->state;
  const EmitTarget *target = emitter->target;
  MachineCode *code = state->code;
  buffer_reserve(&code->bytes, SHORT_RUN);
  Buffer bytes = code->bytes, listing = code->listing;
  code->bytes = code->listing = (Buffer){.arena = state->arena};
  buffer_reserve(&code->bytes, (uint64_t)((uint32_t)bytes.size + state->growth[state->relaxables.count]) + SHORT_RUN);
  size_t bytes_copied = 0, listing_copied = 0;
  VEC_FOR_EACH (relaxable, &state->relaxables) {
    copy_code(&code->bytes, &bytes, bytes_copied, relaxable->draft_offset);
    if (emitter->listing) copy_listing(&code->listing, &listing, listing_copied, relaxable->listing_offset);
    bytes_copied = relaxable->draft_offset + 1;
    listing_copied = relaxable->listing_offset;
    if (relaxable->label != NO_LABEL)
      target->put_branch(emitter, relaxable->form, relaxable->size, jump_distance(state, relaxable), relaxable->label);
    else if (relaxable->size)
      target->emit_padding(emitter, relaxable->size);
  }
  copy_code(&code->bytes, &bytes, bytes_copied, bytes.size);
  copy_listing(&code->listing, &listing, listing_copied, listing.size);
}

/* For each draft offset, how many relaxables lie before it: so many before its span, and those that a mask shows. */
enum { SPAN_BYTES = 64 };
typedef struct Span {
  uint64_t relaxables;
  uint32_t before;
} Span;

static const Span *find_spans(const EmitterState *state) {
  size_t count = state->code->bytes.size / SPAN_BYTES + 1;
  Span *spans = ARENA_ZEROED(state->arena, Span, count + 1);
  for (uint32_t i = 0; i < state->relaxables.count; i++) {
    uint32_t offset = state->relaxables.items[i].draft_offset;
    spans[offset / SPAN_BYTES].relaxables |= BIT(offset % SPAN_BYTES);
    spans[offset / SPAN_BYTES + 1].before = i + 1;
  }
  for (size_t i = 1; i < count; i++) spans[i].before = MAX(spans[i].before, spans[i - 1].before);
  return spans;
}

static void correct(const EmitterState *state, const Span *spans, uint32_t *offset) {
  size_t within = MIN(*offset, state->code->bytes.size); /* Inline assembly's rules say where they hold. */
  const Span *span = &spans[within / SPAN_BYTES];
  *offset += state->growth[span->before + count_bits(span->relaxables & low_bits(within % SPAN_BYTES))];
}

void emit_relax(Emitter *emitter) {
  EmitterState *state = emitter->state;
  state->growth = ARENA_ARRAY(state->arena, uint32_t, state->relaxables.count + 1);
  state->growth[0] = 0;
  if (!state->relaxables.count) return;
  size_relaxables(emitter);
  MachineCode *code = state->code;
  const Span *spans = find_spans(state);
  correct(state, spans, &code->prologue_end);
  VEC_FOR_EACH (relocation, &code->relocations) correct(state, spans, &relocation->offset);
  VEC_FOR_EACH (rule, &code->unwind_rules) correct(state, spans, &rule->offset);
  VEC_FOR_EACH (record, &code->records) correct(state, spans, &record->offset);
  VEC_FOR_EACH (fault, &code->faults) correct(state, spans, &fault->offset);
  VEC_FOR_EACH (line, &code->lines) correct(state, spans, &line->offset);
  VEC_FOR_EACH (call, &code->calls) {
    correct(state, spans, &call->start);
    correct(state, spans, &call->end);
  }
  write_relaxables(emitter);
}
