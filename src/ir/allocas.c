#include "ir/allocas.h"

#include "ir/edit.h"

IrValue ir_gather_allocas(IrFunction *function) {
  IrValue anchor = 0;
  for (IrValue value = ir_block(function, 0)->first, next; value; value = next) {
    next = ir_inst(function, value)->next;
    if (!ir_is_static_alloca(function, ir_inst(function, value)))
      anchor = anchor ? anchor : value;
    else if (anchor)
      ir_move_before(function, anchor, value);
  }
  return anchor;
}
