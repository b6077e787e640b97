/* The benchmark's vocabulary, in belay's API. */
#include <belay/builder.h>
#include <belay/jit.h>

typedef belay_jit *Jit;
typedef belay_value *Value;
typedef belay_block *Block;

typedef struct Unit {
  belay_context *context;
  belay_module *module;
  belay_builder *builder;
  belay_type *i64;
  Value function;
} Unit;

static Jit create_jit(void) { return belay_jit_create(0); }

static Unit begin_unit(const char *name) {
  Unit u = {.context = belay_context_create()};
  u.module = belay_module_create(u.context, name);
  u.builder = belay_builder_create(u.module);
  u.i64 = belay_int_type(u.module, 64);
  belay_type *parameters[] = {belay_pointer_type(u.module, 0), u.i64};
  u.function = belay_add_function(u.module, name, belay_function_type(u.i64, parameters, 2, false));
  return u;
}

static void *load_unit(Jit jit, Unit *u, const char *name, bool optimizes) {
  if (optimizes) belay_set_option(u->context, "optimize", NULL);
  if (!belay_jit_add(jit, u->module)) {
    fputs(belay_diagnostic_text(belay_error(u->context)), stderr);
    exit(1);
  }
  belay_context_destroy(u->context);
  return belay_jit_lookup(jit, name);
}

#define ADD(u, a, b) belay_build_add((u)->builder, a, b)
#define MUL(u, a, b) belay_build_mul((u)->builder, a, b)
#define XOR(u, a, b) belay_build_xor((u)->builder, a, b)
#define LSHR(u, a, b) belay_build_lshr((u)->builder, a, b)

static Block block(Unit *u) { return belay_append_block(u->function); }
static void at(Unit *u, Block block) { belay_position_at_end(u->builder, block); }
static Value parameter(Unit *u, unsigned index) { return belay_param(u->function, index); }
static Value constant(Unit *u, int64_t number) { return belay_const_int(u->i64, number); }
static Value phi(Unit *u) { return belay_build_phi(u->builder, u->i64); }
static void incoming(Value phi, Value value, Block from) { belay_add_incoming(phi, value, from); }
static Value element(Unit *u, Value array, Value index) {
  return belay_build_gep(u->builder, u->i64, array, &index, 1);
}
static Value load(Unit *u, Value address) { return belay_build_load(u->builder, u->i64, address); }
static Value is_less(Unit *u, Value a, Value b) { return belay_build_icmp(u->builder, BELAY_SLT, a, b); }
static void jump(Unit *u, Block target) { belay_build_br(u->builder, target); }
static void branch(Unit *u, Value test, Block yes, Block no) { belay_build_cond_br(u->builder, test, yes, no); }
static void finish(Unit *u, Value result) { belay_build_ret(u->builder, result); }
