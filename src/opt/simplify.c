#include "opt/edit.h"
#include "opt/opt.h"

void opt_simplify(IrFunction *function, Arena *scratch) {
  IrValue *replacements = ARENA_ZEROED(scratch, IrValue, function->insts.count);
  opt_find_trivial_phis(function, replacements, scratch);
  opt_apply_replacements(function, replacements, function->insts.count);
  opt_remove_dead_code(function, scratch);
}
