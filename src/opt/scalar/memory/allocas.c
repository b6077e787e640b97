#include "opt/opt.h"
#include "opt/scalar/memory/memory.h"

OptWork opt_split_allocas(Optimizer *optimizer) {
  uint32_t count = optimizer->function->insts.count;
  bool is_promoted = opt_promote_allocas(optimizer->function, optimizer->scratch);
  if (!is_promoted && optimizer->function->insts.count == count) return 0;
  return OPT_CHANGED | OPT_VALUES | OPT_BLOCKS | OPT_JUMPS | OPT_MEMORY;
}
