/* What the parts of the builder share.
 *
 * Each public function starts with ENTER, which arms the module's trap. From then on it converts its arguments with
 * the helpers below, and any of them, or any allocation, may end it by raising an error. */
#ifndef BELAY_API_BUILDER_H
#define BELAY_API_BUILDER_H

#include "api/api.h"
#include "belay/builder.h"
#include "ir/print/print.h"

#ifndef __clang__
#pragma GCC diagnostic ignored "-Wclobbered" /* After an error, ENTER reads only a variable that never changes. */
#endif

typedef enum ValueKind { VALUE_CONSTANT, VALUE_GLOBAL, VALUE_LOCAL, VALUE_ASSEMBLY, VALUE_METADATA } ValueKind;

struct belay_value {
  belay_module *module;
  ValueKind kind;
  union {
    const IrConstant *constant; /* A global's is its address. */
    const IrInlineAsm *assembly;
    const String *text;
  };
  IrFunction *body; /* Of a local, or of a function once it has been asked for a parameter or a block. */
  union {
    struct {
      IrGlobal *global;
      belay_value *parameters;
      bool said_dso_local;
    };
    struct {
      belay_block *block; /* NULL for a parameter. */
      IrValue id;
      uint32_t room; /* For the operands of an instruction that grows. */
    };
  };
};

struct belay_block {
  belay_module *module;
  belay_value *function;
  IrBlockId id;
};

struct belay_builder {
  belay_module *module;
  belay_block *block;
  IrValue before; /* 0 for the end. */
  uint32_t line, column;
};

/* Declares `self`, the module, and its `arena`. After `owner` comes what to return on failure, if anything. */
#define ENTER(owner, ...)                                                                                              \
  belay_module *const self = builder_enter(owner, __func__);                                                           \
  if (!self) return __VA_ARGS__;                                                                                       \
  if (TRAP_CAUGHT(&self->trap)) {                                                                                      \
    builder_spoil(self);                                                                                               \
    return __VA_ARGS__;                                                                                                \
  }                                                                                                                    \
  Arena *const arena __attribute__((unused)) = &self->ir->arena

#define OWNER(handle) ((handle) ? (handle)->module : NULL)
static inline belay_module *type_owner(belay_type *type) {
  return type ? ((const IrType *)type)->module->loader : NULL;
}

/* NULL if there is no module to work on. */
belay_module *builder_enter(belay_module *module, const char *request);
void builder_spoil(belay_module *module);

#define NEED(module, condition, ...)                                                                                   \
  (LIKELY(condition) ? (void)0 : trap_reject(&(module)->trap, NO_POSITION, __VA_ARGS__))

/* The public enumerations repeat the IR's, in order from `first`. */
uint32_t builder_choice(belay_module *module, unsigned given, uint32_t first, uint32_t last);

String builder_string(belay_module *module, const char *text); /* A copy. */
const IrType *builder_type(belay_module *module, belay_type *type);
const IrType *builder_sized_type(belay_module *module, belay_type *type);
const IrType *builder_function_type(belay_module *module, belay_type *type);
belay_value *builder_value(belay_module *module, belay_value *value);
const IrConstant *builder_constant(belay_module *module, belay_value *value);
IrGlobal *builder_global(belay_module *module, belay_value *value);
IrGlobal *builder_function(belay_module *module, belay_value *value);

/* The pointer holds until something is added to the function. */
IrInst *builder_inst(belay_module *module, belay_value *value);

IrFunction *builder_function_body(belay_module *module, belay_value *function);

/* As an operand or a successor in `body`. */
IrValue builder_operand(belay_module *module, IrFunction *body, belay_value *value);
IrBlockId builder_block(belay_module *module, const IrFunction *body, belay_block *block);

static inline belay_type *wrap_type(const IrType *type) { return (belay_type *)type; }
belay_value *wrap_constant(belay_module *module, const IrConstant *constant);

/* The function that a builder is positioned in. */
IrFunction *builder_body(const belay_builder *builder);

/* Adds an instruction at the builder's position. */
belay_value *builder_insert(belay_builder *builder, IrOp op, const IrType *type, belay_value *const *operands,
                            uint32_t count);
belay_value *builder_insert_converted(belay_builder *builder, IrOp op, const IrType *type, const IrValue *operands,
                                      uint32_t count);
void builder_set_successors(belay_value *terminator, belay_block *const *targets, uint32_t count);

/* The builder's place in the source, as an instruction's debug_location. */
uint32_t builder_location(const belay_builder *builder);

static inline IrInst *inst_of(const belay_value *local) { return ir_inst(local->body, local->id); }
const IrType *value_type(belay_module *module, belay_value *value);

static inline const IrType *void_type(const belay_module *module) { return ir_simple_type(module->ir, IR_TYPE_VOID); }

#endif
