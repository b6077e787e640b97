/* Works out the features that each function may use. As in llc, a function's "target-cpu" overrides -mcpu, and
 * -mattr is applied after its "target-features". */
#include "driver/pipeline.h"

/* Most features only permit instructions, and can be left unused. Those that start so demand other code. */
static bool is_demand(String name, bool is_known) {
  static const char *const prefixes[] = {"retpoline",   "lvi-",         "seses",          "harden-sls", "soft-float",
                                         "call-saved-", "execute-only", "tagged-globals", "tpidr-"};
  for (size_t i = 0; i < COUNT_OF(prefixes); i++)
    if (string_starts_with(name, string_of(prefixes[i]))) return true;
  return !is_known && string_starts_with(name, STRING("reserve-"));
}

/* Names in a module come from compilers that know more of them than we do, so only the user is warned. */
static void apply_features(const Target *target, uint64_t *features, String list, Trap *trap, Compilation *to_warn) {
  for (const char *next = list.bytes; list.length && next <= list.bytes + list.length;) {
    const char *comma = memchr(next, ',', list.length - (size_t)(next - list.bytes));
    String name = {next, (size_t)((comma ? comma : list.bytes + list.length) - next)};
    next += name.length + 1;
    if (!name.length) continue;
    bool enable = *name.bytes != '-';
    if (*name.bytes == '+' || *name.bytes == '-') name = (String){name.bytes + 1, name.length - 1};
    bool is_known = target->change_feature(features, name, enable);
    if (enable && is_demand(name, is_known))
      trap_reject(trap, NO_POSITION, "the feature '%.*s' is not supported", STRING_ARGS(name));
    if (!is_known && to_warn)
      driver_warn(to_warn, NO_POSITION, "'%.*s' is no feature that belay uses on %s", STRING_ARGS(name), target->name);
  }
}

static uint64_t cpu_features(const Target *target, String cpu, Compilation *to_warn) {
  uint64_t features = 0;
  if (target->cpu_features(cpu, &features)) return features;
  if (to_warn)
    driver_warn(to_warn, NO_POSITION, "'%.*s' is no processor that belay knows; compiling for any %s", STRING_ARGS(cpu),
                target->name);
  features = 0;
  target->cpu_features(STRING(""), &features);
  return features;
}

uint64_t machine_module_features(Compilation *compilation) {
  uint64_t features = cpu_features(compilation->target, compilation->options.cpu, compilation);
  apply_features(compilation->target, &features, compilation->options.features, &compilation->trap, compilation);
  return features;
}

const Machine *machine_for_function(Worker *worker, const IrGlobal *function) {
  const Target *target = worker->compilation->target;
  const Options *options = &worker->compilation->options;
  const String *own_cpu = ir_string_attribute(function->signature.function, "target-cpu");
  const String *own_features = ir_string_attribute(function->signature.function, "target-features");
  String cpu = own_cpu ? *own_cpu : options->cpu, changes = own_features ? *own_features : STRING("");

  Buffer name = {.arena = &worker->scratch};
  buffer_put32(&name, (uint32_t)cpu.length);
  buffer_put_string(&name, cpu);
  buffer_put_string(&name, changes);
  uint32_t known = table_find(&worker->machine_names, buffer_string(&name));
  if (known != TABLE_ABSENT) return worker->machines.items[known];

  uint64_t features = cpu_features(target, cpu, NULL);
  apply_features(target, &features, changes, &worker->trap, NULL);
  apply_features(target, &features, options->features, &worker->trap, NULL);
  Arena *keep = &worker->keep;
  Machine *machine = ARENA_NEW(keep, Machine);
  target->configure(machine, features, &worker->trap);
  *table_enter(&worker->machine_names, keep, arena_copy_string(keep, buffer_string(&name))) = worker->machines.count;
  VEC_PUSH(keep, &worker->machines, machine);
  return machine;
}
