/* What selection asks of a target. */
#ifndef BELAY_SELECT_TARGET_H
#define BELAY_SELECT_TARGET_H

#include "mir/target.h"
#include "select/select.h"

/* Adds the instructions for `selector->root`, which is the node. They define value v in virtual register v. A
 * terminator's last instruction ends the block. */
typedef void SelectNode(Selector *selector, const DagNode *node);

struct SelectTarget {
  SelectNode *select[UINT8_MAX + 1]; /* By operation. */

  /* How many low bits of its register a target's instruction can set in operand 0, an integer. If the result also has
   * no higher bit than some operand has, sets `bound` to that operand. */
  unsigned (*result_width)(const MirInst *inst, Vreg *bound);

  /* Joins `peephole->inst` with others of its block, before allocation. May be NULL. */
  void (*combine)(Peephole *peephole);

  /* Move a value out of a special register just after a call, or into one just before a return. `receive` is
   * called even if the value is not wanted. Receiving goes from the first result on, sending from the last. */
  void (*receive)(Selector *selector, Register special, DagValue value);
  void (*send)(Selector *selector, Register special, DagValue value);
};

/* Fills in `select`, with `general` for each operation that is not understood without the target. */
void select_configure(SelectTarget *target, SelectNode *general);

#endif
