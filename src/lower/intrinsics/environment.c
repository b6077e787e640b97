/* The floating-point environment: the rounding mode, and the whole of it. */
#include "lower/intrinsics/lowering.h"

/* Maps each number below 4 to another, by a table of four pairs of bits. */
static IrValue look_up(const Lowering *self, unsigned table, IrValue index) {
  IrValue shift = lowering_binary_constant(self, IR_SHL, lowering_binary_constant(self, IR_AND, index, 3), 1);
  IrValue entries = lowering_integer(self, lowering_type_of(self, index), table);
  return lowering_binary_constant(self, IR_AND, lowering_binary(self, IR_LSHR, entries, shift), 3);
}

static IrValue get_rounding(const Lowering *self) {
  const RoundingControl *control = self->target->controls;
  unsigned table = 0;
  for (unsigned mode = 0; mode < COUNT_OF(control->settings); mode++) table |= mode << 2 * control->settings[mode];
  IrValue bits = lowering_snippet(self, &control->read, self->type, NULL, 0);
  return look_up(self, table, lowering_binary_constant(self, IR_LSHR, bits, control->shift));
}

static void set_rounding(const Lowering *self, const RoundingControl *control) {
  unsigned table = 0;
  for (unsigned mode = 0; mode < COUNT_OF(control->settings); mode++)
    table |= (unsigned)control->settings[mode] << 2 * mode;
  IrValue setting = lowering_binary_constant(self, IR_SHL, look_up(self, table, self->arguments[0]), control->shift);
  IrValue old = lowering_snippet(self, &control->read, lowering_type_of(self, setting), NULL, 0);
  IrValue bits =
      lowering_binary(self, IR_OR, lowering_binary_constant(self, IR_AND, old, ~(3U << control->shift)), setting);
  lowering_snippet(self, &control->write, self->type, &bits, 1);
}

/* The C library saves and restores the rest, through a buffer that any of its types fits. */
static IrValue save(const Lowering *self, const char *getter, const IrType *state) {
  enum { BUFFER_BITS = 256 };
  lowering_require(self, state->bits <= BUFFER_BITS, "is not supported on more than 256 bits");
  IrValue buffer = ir_insert_alloca(self->function, ir_bits_type(self->function, BUFFER_BITS));
  lowering_call(self, getter, ir_bits_type(self->function, 32), &buffer, 1);
  return buffer;
}

/* With no operand, restores FE_DFL_ENV or FE_DFL_MODE, which are the address -1. */
static void restore(const Lowering *self, const char *getter, const char *setter) {
  IrFunction *function = self->function;
  IrValue buffer;
  if (self->argument_count) {
    buffer = save(self, getter, lowering_type_of(self, self->arguments[0])); /* The operand may not fill it. */
    lowering_store(self, buffer, self->arguments[0]);
  } else {
    const IrType *pointer = ir_pointer_type(function->module, function->arena->trap, 0);
    buffer = lowering_cast(self, IR_INTTOPTR, ir_integer(function, ir_word_type(function), UINT64_MAX), pointer);
  }
  lowering_call(self, setter, ir_bits_type(function, 32), &buffer, 1);
}

IrValue lower_environment(const Lowering *self) {
  bool is_mode = strstr(ir_intrinsic_stem(self->intrinsic), "fpmode");
  const char *getter = is_mode ? "fegetmode" : "fegetenv";
  switch (self->intrinsic) {
  case IR_INTRINSIC_GET_ROUNDING: return get_rounding(self);
  case IR_INTRINSIC_SET_ROUNDING:
    for (size_t i = 0; i < COUNT_OF(self->target->controls); i++)
      if (self->target->controls[i].read.text) set_rounding(self, &self->target->controls[i]);
    return 0;
  case IR_INTRINSIC_GET_FPENV:
  case IR_INTRINSIC_GET_FPMODE: {
    IrValue buffer = save(self, getter, self->type);
    return IR_INSERT(self->function, self->call, IR_LOAD, self->type, buffer);
  }
  default: restore(self, getter, is_mode ? "fesetmode" : "fesetenv"); return 0;
  }
}
