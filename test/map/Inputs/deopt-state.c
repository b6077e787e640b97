/* Reads the "deopt" values of the calling frame. */
#include "../../gc/Inputs/moving-gc.c"

static uint8_t state[256];
static unsigned state_size;

static _Unwind_Reason_Code read_state(Frame *frame, void *sizes) {
  const Record *r = record_at(frame);
  const char *size = sizes;
  if (!r) return _URC_NO_REASON;
  if ((size_t)r->at[2].offset != strlen(size)) die("wrong number of deopt values");
  for (const Location *l = r->at + 3; *size; l++, size++) {
    unsigned n = (unsigned)(*size - '0');
    uint64_t value = 0;
    if (l->kind == INDIRECT)
      memcpy(&value, (void *)(register_value(frame, l->reg) + l->offset), n);
    else if (l->kind == CONSTANT)
      value = (uint64_t)(int64_t)l->offset;
    else if (l->kind == CONSTANT_INDEX)
      value = r->constants[l->offset];
    else
      value = read_word(frame, r, l, 0);
    memcpy(state + state_size, &value, n);
    state_size += n;
  }
  return _URC_END_OF_STACK;
}

/* sizes has one digit for each value: its bytes.  expected has them packed. */
int deopt_state_differs(const char *sizes, const void *expected) {
  state_size = 0;
  _Unwind_Backtrace(read_state, (void *)sizes);
  return !state_size || memcmp(state, expected, state_size) != 0;
}
