/* Works out the features that each function may use. As in llc, a function's "target-cpu" overrides -mcpu, and
 * -mattr is applied after its "target-features". The platform has the last word. */
#include "driver/pipeline.h"
#include "support/words.h"

/* Names in a module come from compilers that know more of them than we do, so only the user is warned. */
static void apply_features(const Architecture *architecture, uint64_t *features, String list, Trap *trap,
                           Compilation *to_warn) {
  while (list.length) {
    String name = words_take(&list, ',');
    if (!name.length) continue;
    bool enable = *name.bytes != '-';
    if (*name.bytes == '+' || *name.bytes == '-') name = (String){name.bytes + 1, name.length - 1};
    bool is_known = architecture->change_feature(features, name, enable);
    bool is_demand = words_contain(architecture->refused_features, name) ||
                     (!is_known && string_starts_with(name, STRING("reserve-")));
    if (enable && is_demand) trap_reject(trap, NO_POSITION, "the feature '%.*s' is not supported", STRING_ARGS(name));
    if (!is_known && to_warn)
      driver_warn(to_warn, NO_POSITION, "'%.*s' is no feature that belay uses on %s", STRING_ARGS(name),
                  architecture->name);
  }
}

static uint64_t cpu_features(const Architecture *architecture, String cpu, Trap *trap, Compilation *to_warn) {
  uint64_t features = 0;
  if (architecture->cpu_features(cpu, &features)) return features;
  if (words_contain(architecture->refused_cpus, cpu))
    trap_reject(trap, NO_POSITION, "the processor '%.*s' cannot run the code that belay writes", STRING_ARGS(cpu));
  if (to_warn)
    driver_warn(to_warn, NO_POSITION, "'%.*s' is no processor that belay knows; compiling for any %s", STRING_ARGS(cpu),
                architecture->name);
  features = 0;
  architecture->cpu_features(STRING(""), &features);
  return features;
}

uint64_t machine_module_features(Compilation *compilation) {
  const Architecture *architecture = compilation->target->architecture;
  uint64_t features = cpu_features(architecture, compilation->options.cpu, &compilation->trap, compilation);
  apply_features(architecture, &features, compilation->options.features, &compilation->trap, compilation);
  return features;
}

static const Machine *make_machine(Worker *worker, String cpu, String changes, RegisterSet kept) {
  const Compilation *compilation = worker->compilation;
  const Target *target = compilation->target;
  const Architecture *architecture = target->architecture;
  uint64_t features = cpu_features(architecture, cpu, &worker->trap, NULL);
  Buffer all = {.arena = &worker->keep};
  buffer_printf(&all, "%.*s,%.*s,%s", STRING_ARGS(changes), STRING_ARGS(compilation->options.features),
                target->port->features ? target->port->features : "");
  apply_features(architecture, &features, buffer_string(&all), &worker->trap, NULL);

  Machine *machine = ARENA_NEW(&worker->keep, Machine);
  String triple = compilation->options.triple.length ? compilation->options.triple : compilation->module->triple;
  machine->dag.names = (MachineNames){triple, cpu, buffer_string(&all)};
  machine->dag.family = target->platform->family;
  machine->dag.mangling = &target->object.format->mangling;
  machine->dag.has_tls_models = target->platform->has_tls_models;
  machine->dag.frame_pointer = target->port->frame_pointer;
  machine->dag.c_convention = target->port->c_convention;
  machine->dag.probe_routine = target->platform->probe_routine;
  machine->dag.startup_routine = target->platform->startup_routine;
  machine->dag.guard = compilation->guard;
  machine->dag.guard_page_bytes = target->platform->guard_page_bytes;
  machine->dag.reserved = kept;
  machine->dag.module_pops_arguments = arena_copy(&worker->keep, &(Choice){CHOICE_UNSTATED}, sizeof(Choice));
  machine->dag.plain_layouts = ARENA_ZEROED(&worker->keep, PlainLayout, PLAIN_LAYOUTS);
  architecture->configure(machine, features, &worker->trap);
  if (target->port->long_double) machine->dag.long_double = target->port->long_double;
  return machine;
}

static const Machine *find_machine(Worker *worker, const IrGlobal *function) {
  const Compilation *compilation = worker->compilation;
  const String *own_cpu = ir_string_attribute(function->signature.function, "target-cpu");
  const String *own_features = ir_string_attribute(function->signature.function, "target-features");
  String cpu = own_cpu ? *own_cpu : compilation->options.cpu, changes = own_features ? *own_features : STRING("");
  bool is_graal = function->signature.convention == IR_CC_GRAAL;

  Buffer name = {.arena = &worker->scratch};
  buffer_put32(&name, 2 * (uint32_t)cpu.length + is_graal);
  buffer_put_string(&name, cpu);
  buffer_put_string(&name, changes);
  uint32_t known = table_find(&worker->machine_names, buffer_string(&name));
  if (known != TABLE_ABSENT) return worker->machines.items[known];

  Arena *keep = &worker->keep;
  const Machine *machine =
      make_machine(worker, cpu, changes, is_graal ? compilation->target->architecture->graal_registers : 0);
  *table_enter(&worker->machine_names, keep, arena_copy_string(keep, buffer_string(&name))) = worker->machines.count;
  VEC_PUSH(keep, &worker->machines, machine);
  return machine;
}

/* Neighbours mostly share their attributes, and Zig's list of features is long enough that looking it up shows. */
const Machine *machine_for_function(Worker *worker, const IrGlobal *function) {
  const IrSignature *own = &function->signature;
  if (!worker->last.machine || worker->last.attributes != own->function || worker->last.convention != own->convention)
    worker->last = (MachineChoice){own->function, own->convention, find_machine(worker, function)};
  return worker->last.machine;
}
