/* Sweeps over many short lists, such as operands or successors.
 *
 * No processor can guess where a loop over each will end, and a wrong guess costs more than the work. So a list is
 * taken as if it had a few items at least, the last one repeated, and only a longer one takes a branch. */
#ifndef BELAY_SUPPORT_PADDED_H
#define BELAY_SUPPORT_PADDED_H

#include "support/base.h"

/* Runs a statement with `index` at each of `count` places, in order, and at the last again to make `width`, which is 2
 * or 3. With none, place 0 is taken all the same. The statement can tell a repeat by `is_padding`. */
#define FOR_EACH_PADDED(index, count, width, ...)                                                                      \
  do {                                                                                                                 \
    const uint32_t padded_count = (count);                                                                             \
    PADDED_STEP_(index, 0, padded_count < 1, __VA_ARGS__)                                                              \
    PADDED_STEP_(index, padded_count > 1, padded_count < 2, __VA_ARGS__)                                               \
    if ((width) > 2) PADDED_STEP_(index, (padded_count > 1) + (padded_count > 2), padded_count < 3, __VA_ARGS__)       \
    for (uint32_t padded_place = (width); UNLIKELY(padded_place < padded_count); padded_place++)                       \
      PADDED_STEP_(index, padded_place, false, __VA_ARGS__)                                                            \
  } while (0)

#define PADDED_STEP_(index, place, repeats, ...)                                                                       \
  {                                                                                                                    \
    const uint32_t index = (place);                                                                                    \
    const bool is_padding = (repeats);                                                                                 \
    (void)is_padding;                                                                                                  \
    __VA_ARGS__;                                                                                                       \
  }

/* Adds an item to a list if it is wanted, without a branch. There must be room for it either way. */
static inline void push_if(bool is_wanted, uint32_t *list, uint32_t *count, uint32_t item) {
  list[*count] = item;
  *count += is_wanted;
}

/* Likewise if it has not been seen, which it then has. */
static inline void push_unseen(uint32_t *list, uint32_t *count, bool *is_seen, uint32_t item) {
  push_if(!is_seen[item], list, count, item);
  is_seen[item] = true;
}

/* A choice for which a compiler might otherwise branch. */
static inline uint32_t either(bool condition, uint32_t if_true, uint32_t if_false) {
  return if_false ^ ((if_true ^ if_false) & -(uint32_t)condition);
}

/* The items, or a lone 0 if there are none. Of any other way to choose, compilers make a branch. */
static inline const uint32_t *or_zero(const uint32_t *items, uint32_t count) {
  static const uint32_t zero = 0;
  return (const uint32_t *const[]){&zero, items}[count != 0];
}

#endif
