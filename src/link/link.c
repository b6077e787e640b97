#include "link/link.h"

#include "link/linker.h"

void link_call_input(const Input *input, Arena *arena, void (*work)(void *), void *argument) {
  Trap *outer = arena->trap, inner;
  inner.context = NO_POSITION;
  arena->trap = &inner;
  if (TRAP_CAUGHT(&inner)) {
    arena->trap = outer;
    trap_raise(outer, inner.error.kind, link_position(input, inner.error.position), "%s", inner.error.message);
  }
  work(argument);
  arena->trap = outer;
}

/* Every position in a module is less. */
static uint64_t position_limit(const IrModule *module) {
  if (module->parts.count) return VEC_LAST(&module->parts).first + position_limit(VEC_LAST(&module->parts).module);
  return (uint64_t)MAX(module->source.length, module->globals.count) + 1;
}

static void add_inputs(Linker *linker, IrModule *const *inputs, uint32_t count) {
  uint64_t position = 0, id = 0;
  for (uint32_t i = 0; i < count; i++) {
    IrModule *module = inputs[i];
    VEC_PUSH(linker->arena, &linker->module->parts, (IrPart){module, (SourcePosition)position});
    VEC_PUSH(linker->arena, &linker->inputs,
             (Input){linker, module, (SourcePosition)position, .id_offset = (MetadataId)id});
    position += position_limit(module);
    id += module->metadata ? module->metadata->id_limit : 0;
    if (MAX(position, id) > INT32_MAX)
      trap_reject(linker->arena->trap, NO_POSITION, "modules that are linked must be smaller than 2 GiB together");
  }
  linker->first_tuple = (MetadataId)id + 1;
}

/* The first that says counts. Layouts may differ for as long as the types that are used do not. */
static void merge_directives(Linker *linker) {
  IrModule *module = linker->module;
  Buffer assembly = {.arena = linker->arena};
  VEC_FOR_EACH (input, &linker->inputs) {
    const IrModule *from = input->module;
    if (!module->source_filename.length) module->source_filename = from->source_filename;
    if (!module->triple.length) module->triple = from->triple;
    if (!module->own_strategies.length) module->own_strategies = from->own_strategies;
    if (!module->data_layout.length) ir_set_data_layout(module, from->data_layout, linker->arena->trap, NO_POSITION);
    buffer_put_string(&assembly, from->assembly);
    if (assembly.size && assembly.bytes[assembly.size - 1] != '\n') buffer_put8(&assembly, '\n');
  }
  module->assembly = buffer_string(&assembly);
}

void link_modules(IrModule *module, IrModule *const *inputs, uint32_t count) {
  Linker *linker = ARENA_NEW(&module->arena, Linker);
  linker->module = module;
  linker->arena = &module->arena;
  module->loader = linker;
  module->load_body = link_load_body;
  add_inputs(linker, inputs, count);
  merge_directives(linker);
  VEC_FOR_EACH (input, &linker->inputs) link_merge_structs(input);
  link_resolve_symbols(linker);
  module->arena.trap->context = NO_POSITION;
  link_merge_metadata(linker);
}
