/* Keeping debug records true while a body is edited.
 *
 * While the records are open, each instruction has a list of those that come just before it, and the editing functions
 * look after the lists. So a pass need not know of them, unless it copies instructions. Where an edit takes away a
 * block in which a variable was assigned, the variable is unknown from there until its next assignment, unless it never
 * gets any other value.
 *
 * Nothing here adds an instruction or changes one, so none of it can change the code.
 */
#ifndef BELAY_IR_RECORDS_H
#define BELAY_IR_RECORDS_H

#include "ir/debug.h"

/* A list is a ring through the records' `next`, and is known by its last record's index plus 1. */
typedef struct RecordLists {
  IndexVec of_values;
  IndexVec of_blocks; /* Those that wait for the next instruction that is appended. */
  uint32_t lost;      /* Those whose effects are not known, so that nothing can be said of their variables. */
  uint64_t displaced_count;
  IndexVec tenants; /* By alloca: the first declaration of a chain through `next_tenant`. */
} RecordLists;

static inline bool ir_has_open_records(const IrFunction *function) {
  return UNLIKELY(function->debug != NULL) && function->debug->lists;
}

/* Each does nothing if there is nothing to do. Closing puts the records in the order of the code, and leaves out those
 * that can say nothing. Both are linear in the body. */
void ir_open_records(const IrFunction *function);
void ir_close_records(const IrFunction *function, Arena *scratch);

/* ---- For passes ---- */

/* Once a block and all that goes with it have been copied, gives each copy the records of its original. Each value
 * below `count` that has an item in `copies` is named by that. */
void ir_copy_records(IrFunction *function, IrBlockId original, const IrValue *copies, uint32_t count);

/* Memory. The first finds the variables that are declared in each alloca, and must come before the others. */
void ir_find_tenants(IrFunction *function);
void ir_note_store(IrFunction *function, IrValue alloca, IrValue value, IrValue before);
void ir_note_piece(IrFunction *function, IrValue piece, IrValue whole, uint64_t offset); /* They may be one alloca. */
void ir_forget_tenants(IrFunction *function, IrValue home); /* It no longer always holds what the source says. */

/* ---- For the editing functions, while the records are open ---- */

/* The record's operands must be in the body's list. */
void records_append(IrFunction *function, IrBlockId block, DebugRecord record);

void records_leave_behind(IrFunction *function, IrValue value); /* It is about to be removed or moved. */
void records_hand_over(IrFunction *function, IrValue from, IrValue to);
void records_wait(IrFunction *function, IrValue value); /* Its records are to end its block. */
void records_end_wait(IrFunction *function, IrValue appended);

/* Some path that went through one block now goes to another instead. */
void records_bypass(IrFunction *function, IrBlockId passed, IrBlockId target);

/* Before the blocks that cannot be reached are emptied. What they assign is lost if they follow one that was bypassed,
 * as any may have been if `is_bypassed` is NULL. */
void records_lose_unreachable(IrFunction *function, const bool *is_reached, const bool *is_bypassed, Arena *scratch);

#endif
