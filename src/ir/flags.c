/* A module's flags. There are few, so they are searched in order. */
#include "ir/module.h"

const IrModuleFlag *ir_find_flag(const IrModule *module, const char *key) {
  VEC_FOR_EACH (flag, &module->flags)
    if (string_equal(flag->key, string_of(key))) return flag;
  return NULL;
}

int64_t ir_flag_number(const IrModule *module, const char *key) {
  const IrModuleFlag *flag = ir_find_flag(module, key);
  return flag ? flag->number : 0;
}
