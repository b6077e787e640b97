/* The floating-point environment: the rounding mode, and the whole of it. */
#include "lower/intrinsics/call.h"

/* Maps each number below 4 to another, by a table of four pairs of bits. */
static IrValue look_up(const CallSite *site, unsigned table, IrValue index) {
  IrValue shift = site_binary_constant(site, IR_SHL, site_binary_constant(site, IR_AND, index, 3), 1);
  IrValue entries = site_integer(site, site_type_of(site, index), table);
  return site_binary_constant(site, IR_AND, site_binary(site, IR_LSHR, entries, shift), 3);
}

static IrValue get_rounding(const CallSite *site) {
  const RoundingControl *control = site->target->controls;
  unsigned table = 0;
  for (unsigned mode = 0; mode < COUNT_OF(control->settings); mode++) table |= mode << 2 * control->settings[mode];
  IrValue bits = site_snippet(site, &control->read, site->type, NULL, 0);
  return look_up(site, table, site_binary_constant(site, IR_LSHR, bits, control->shift));
}

static void set_rounding(const CallSite *site, const RoundingControl *control) {
  unsigned table = 0;
  for (unsigned mode = 0; mode < COUNT_OF(control->settings); mode++)
    table |= (unsigned)control->settings[mode] << 2 * mode;
  IrValue setting = site_binary_constant(site, IR_SHL, look_up(site, table, site->arguments[0]), control->shift);
  IrValue old = site_snippet(site, &control->read, site_type_of(site, setting), NULL, 0);
  IrValue bits = site_binary(site, IR_OR, site_binary_constant(site, IR_AND, old, ~(3U << control->shift)), setting);
  site_snippet(site, &control->write, site->type, &bits, 1);
}

/* The C library saves and restores the rest, through a buffer that any of its types fits. */
static IrValue save(const CallSite *site, const char *getter, const IrType *state) {
  enum { BUFFER_BITS = 256 };
  site_require(site, state->bits <= BUFFER_BITS, "is not supported on more than 256 bits");
  IrValue buffer = ir_insert_alloca(site->function, ir_bits_type(site->function, BUFFER_BITS));
  site_call(site, getter, ir_bits_type(site->function, 32), &buffer, 1);
  return buffer;
}

/* With no operand, restores FE_DFL_ENV or FE_DFL_MODE, which are the address -1. */
static void restore(const CallSite *site, const char *getter, const char *setter) {
  IrFunction *function = site->function;
  IrValue buffer;
  if (site->argument_count) {
    buffer = save(site, getter, site_type_of(site, site->arguments[0])); /* The operand may not fill it. */
    site_store(site, buffer, site->arguments[0]);
  } else {
    const IrType *pointer = ir_pointer_type(function->module, function->arena->trap, 0);
    buffer = site_cast(site, IR_INTTOPTR, ir_integer(function, ir_word_type(function), UINT64_MAX), pointer);
  }
  site_call(site, setter, ir_bits_type(function, 32), &buffer, 1);
}

IrValue expand_environment(const CallSite *site) {
  bool is_mode = site->intrinsic >= IR_INTRINSIC_GET_FPMODE;
  const char *getter = is_mode ? "fegetmode" : "fegetenv";
  switch (site->intrinsic) {
  case IR_INTRINSIC_GET_ROUNDING: return get_rounding(site);
  case IR_INTRINSIC_SET_ROUNDING:
    for (size_t i = 0; i < COUNT_OF(site->target->controls); i++)
      if (site->target->controls[i].read.text) set_rounding(site, &site->target->controls[i]);
    return 0;
  case IR_INTRINSIC_GET_FPENV:
  case IR_INTRINSIC_GET_FPMODE: {
    IrValue buffer = save(site, getter, site->type);
    return IR_INSERT(site->function, site->call, IR_LOAD, site->type, buffer);
  }
  default: restore(site, getter, is_mode ? "fesetmode" : "fesetenv"); return 0;
  }
}
