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

static uint32_t final_offset(const EmitterState *state, uint32_t draft_offset, uint32_t relaxables_before) {
  if (!relaxables_before) return draft_offset;
  const Relaxable *relaxable = &state->relaxables.items[relaxables_before - 1];
  return relaxable->offset + relaxable->size + (draft_offset - relaxable->draft_offset - 1);
}

uint32_t emit_label_offset(const EmitterState *state, Label label) {
  return final_offset(state, state->labels.items[label].draft_offset, state->labels.items[label].relaxables_before);
}

static int64_t jump_distance(const EmitterState *state, const Relaxable *relaxable) {
  return (int64_t)emit_label_offset(state, relaxable->label) - relaxable->offset;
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
  bool grew = true;
  for (unsigned round = 0; grew; round++) {
    for (uint32_t i = 0; i < state->relaxables.count; i++) {
      Relaxable *relaxable = &state->relaxables.items[i];
      relaxable->offset = final_offset(state, relaxable->draft_offset, i);
      if (relaxable->label == NO_LABEL) relaxable->size = padding_size(emitter, i);
    }
    grew = false;
    VEC_FOR_EACH (relaxable, &state->relaxables) {
      if (relaxable->label == NO_LABEL) continue;
      uint32_t size =
          target->branch_size(relaxable->form, jump_distance(state, relaxable) * (round < EXACT_ROUNDS ? 1 : 2));
      grew |= size > relaxable->size;
      relaxable->size = MAX(relaxable->size, size);
    }
  }
}

static void copy_draft(Buffer *out, const Buffer *draft, size_t start, size_t end) {
  if (end > start) buffer_put(out, draft->bytes + start, end - start);
}

static void write_relaxables(Emitter *emitter) {
  const EmitterState *state = emitter->state;
  const EmitTarget *target = emitter->target;
  MachineCode *code = state->code;
  Buffer bytes = code->bytes, listing = code->listing;
  code->bytes = code->listing = (Buffer){.arena = state->arena};
  buffer_reserve(&code->bytes, final_offset(state, (uint32_t)bytes.size, state->relaxables.count) + 32);
  size_t bytes_copied = 0, listing_copied = 0;
  VEC_FOR_EACH (relaxable, &state->relaxables) {
    copy_draft(&code->bytes, &bytes, bytes_copied, relaxable->draft_offset);
    copy_draft(&code->listing, &listing, listing_copied, relaxable->listing_offset);
    bytes_copied = relaxable->draft_offset + 1;
    listing_copied = relaxable->listing_offset;
    if (relaxable->label != NO_LABEL)
      target->put_branch(emitter, relaxable->form, relaxable->size, jump_distance(state, relaxable), relaxable->label);
    else if (relaxable->size)
      target->emit_padding(emitter, relaxable->size);
  }
  copy_draft(&code->bytes, &bytes, bytes_copied, bytes.size);
  copy_draft(&code->listing, &listing, listing_copied, listing.size);
}

/* `cursor` counts the relaxables before the offset last corrected, which is never far away. */
static void correct(const EmitterState *state, uint32_t *cursor, uint32_t *offset) {
  while (*cursor && state->relaxables.items[*cursor - 1].draft_offset >= *offset) --*cursor;
  while (*cursor < state->relaxables.count && state->relaxables.items[*cursor].draft_offset < *offset) ++*cursor;
  *offset = final_offset(state, *offset, *cursor);
}

void emit_relax(Emitter *emitter) {
  EmitterState *state = emitter->state;
  if (!state->relaxables.count) return;
  size_relaxables(emitter);
  MachineCode *code = state->code;
  uint32_t cursor = 0;
  correct(state, &cursor, &code->prologue_end);
  VEC_FOR_EACH (relocation, &code->relocations) correct(state, &cursor, &relocation->offset);
  VEC_FOR_EACH (rule, &code->unwind_rules) correct(state, &cursor, &rule->offset);
  VEC_FOR_EACH (record, &code->records) correct(state, &cursor, &record->offset);
  VEC_FOR_EACH (fault, &code->faults) correct(state, &cursor, &fault->offset);
  VEC_FOR_EACH (line, &code->lines) correct(state, &cursor, &line->offset);
  VEC_FOR_EACH (call, &code->calls) {
    correct(state, &cursor, &call->start);
    correct(state, &cursor, &call->end);
  }
  write_relaxables(emitter);
}
