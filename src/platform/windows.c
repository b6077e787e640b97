/* Windows, with Microsoft's tools and runtime or with MinGW's. */
#include "object/coff/coff.h"
#include "object/unwind/formats.h"
#include "platform/platform.h"

/* A vectorcall function's name ends in the size of its arguments, unless the front end has seen to that. */
static void decorate(IrModule *module, IrGlobal *function, Trap *trap) {
  const IrType *type = function->signature.type;
  if (string_starts_with(function->name, STRING(VERBATIM_MARK)) || string_starts_with(function->name, STRING("?")))
    return;
  unsigned long long bytes = 0;
  for (uint32_t i = 0; i < type->count; i++) {
    const IrAttributes *attributes = ir_parameter_attributes(&function->signature, i);
    if (!ir_has(attributes, IR_SRET))
      bytes += align_up((ir_has(attributes, IR_BYVAL) ? attributes->type : type->members[i])->size, 8);
  }
  Trap *own = module->arena.trap;
  module->arena.trap = trap;
  Buffer name = {.arena = &module->arena};
  buffer_printf(&name, VERBATIM_MARK "%.*s@@%llu", STRING_ARGS(function->name), bytes);
  function->name = buffer_string(&name);
  module->arena.trap = own;
}

/* Nothing can be preempted, and what comes from a DLL says so. */
static void settle_global(IrModule *module, IrGlobal *global, Trap *trap) {
  bool is_imported = global->marks & BIT(IR_MARK_DLL_IMPORT);
  if (is_imported && global->tls_model)
    trap_reject(trap, global->position, "a thread-local variable cannot be imported from a DLL");
  global->is_dso_local = !is_imported;
  if (global->kind == IR_GLOBAL_FUNCTION && global->signature.convention == IR_CC_X86_VECTORCALL)
    decorate(module, global, trap);
}

/* But MinGW's linkers import a variable that does not, by having the runtime patch a pointer to it. */
static void settle_gnu_global(IrModule *module, IrGlobal *global, Trap *trap) {
  bool may_be_imported = global->kind == IR_GLOBAL_VARIABLE && !object_defines(global) && !global->is_dso_local;
  settle_global(module, global, trap);
  global->is_dso_local &= !may_be_imported;
}

// clang-format off
#define WINDOWS FAMILY_WINDOWS, &coff_memory_format, &windows_unwind_format, .is_always_pic = true, .guard_page_bytes = 4096
#define ON_X86_64 &x64_architecture, IR_CC_WIN64, &windows_unwind_format, .assembler = "x86_64-w64-mingw32-as"

const Platform windows_platform = {
  "Windows", "windows win32 msvc", &coff_format, WINDOWS, .probe_routine = "__chkstk", .with_gnu = &mingw_platform,
  .settle_global = settle_global, .ports = (const Port[]){
    {ON_X86_64, .guard = {"__security_cookie", .checker = "__security_check_cookie"}},
    {0},
}};

const Platform mingw_platform = {
  "Windows", "mingw32", &gnu_coff_format, WINDOWS, .probe_routine = "___chkstk_ms", .startup_routine = "__main",
  .settle_global = settle_gnu_global, .ports = (const Port[]){
    {ON_X86_64, .guard = {.symbol = USUAL_GUARD_SYMBOL}},
    {0},
}};
// clang-format on
