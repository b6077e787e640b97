/* Shows that the checker can fail: compiles a function, plants one fault in it, and expects to hear of that fault.
 * Each is tried on every target, with each format of map. */
#include "check/check.h"
#include "dag/walk.h"
#include "driver/driver.h"
#include "gc/gc.h"
#include "ir/verify/verify.h"
#include "read/read.h"
#include "regalloc/frame.h"
#include "regalloc/regalloc.h"

#include <stdarg.h>

#include <cmocka.h>

static const char source[1024 + READ_PADDING] =
    "declare void @collect()\n"
    "define i32 @f(ptr addrspace(1) %a, ptr addrspace(1) %b, ptr addrspace(1) %inner.start, i32 %n) gc \"coreclr\" {\n"
    "entry:\n"
    "  br label %loop\n"
    "loop:\n"
    "  %i = phi i32 [ %n, %entry ], [ %next, %loop ]\n"
    "  %inner = phi ptr addrspace(1) [ %inner.start, %entry ], [ %further, %loop ]\n"
    "  call void @collect() [ \"deopt\"(i32 %n) ]\n"
    "  store volatile ptr addrspace(1) %a, ptr addrspace(1) %b\n"
    "  store volatile i32 %i, ptr addrspace(1) %inner\n"
    "  %further = getelementptr i8, ptr addrspace(1) %inner, i32 %i\n"
    "  %next = mul i32 %i, %n\n"
    "  %more = icmp ne i32 %next, 0\n"
    "  br i1 %more, label %loop, label %done\n"
    "done:\n"
    "  ret i32 %i\n"
    "}\n";

typedef struct Subject {
  MirFunction *function;
  CodeRecord *record;
  MirBlock *block; /* The statepoint's. */
  MirInst *call;
  RootChange *changes;
} Subject;

typedef struct Fault {
  const char *name;
  void (*plant)(Subject *subject);
  const char *complaint; /* NULL if there is to be none. */
} Fault;

static bool is_own_base(const RootChange *change) { return change->base.value == change->derived.value; }

static RootChange *derived_root(const Subject *subject) {
  RootChange *change = subject->changes;
  while (is_own_base(change)) change++;
  return change;
}

/* A base that no derived pointer depends on. */
static RootChange *lone_root(const Subject *subject) {
  RootChange *change = subject->changes;
  while (!is_own_base(change) || change->base.value == derived_root(subject)->base.value) change++;
  return change;
}

static MirInst *reload_of_reference(const Subject *subject) {
  MirInst *inst = subject->call;
  while (inst->opcode != MIR_RELOAD ||
         mir_slot_address(subject->function, inst->index).offset != lone_root(subject)->base.value)
    inst = inst->next;
  return inst;
}

static Register spare_preserved_register(const Subject *subject) {
  const MirFunction *function = subject->function;
  RegisterSet kept = function->dag->frame.preserved & ~subject->call->call->clobbers;
  return (Register)lowest_bit(function->target->banks[0].allocatable & kept & ~function->frame.saved);
}

static MirInst *add_move(Subject *subject, MirInst *anchor, unsigned opcode, Register to, Register from) {
  MirInst *inst = mir_new_inst(subject->function, opcode, opcode == MIR_MOVE ? 2 : 1);
  inst->type = (uint8_t)subject->function->dag->target->pointer_type;
  inst->operands[0] = mir_def_fixed(0, to);
  if (opcode == MIR_MOVE) inst->operands[1] = mir_use_fixed(0, from);
  mir_insert_before(subject->block, anchor, inst);
  return inst;
}

/* Has a reference cross the statepoint in a register, in place of its slot. */
static void carry_in_register(Subject *subject, Register reg) {
  MirInst *reload = reload_of_reference(subject);
  add_move(subject, subject->call, MIR_RELOAD, reg, 0)->index = reload->index;
  add_move(subject, reload, MIR_MOVE, reload->operands[0].reg, reg);
  mir_remove(subject->block, reload);
}

static void plant_nothing(Subject *subject) { (void)subject; }

static void drop_root(Subject *subject) { *lone_root(subject) = subject->changes[--subject->record->change_count]; }

static void use_stale_copy(Subject *subject) {
  Register reg = spare_preserved_register(subject);
  carry_in_register(subject, reg);
  /* As far as the checker can tell, the function need not preserve it. */
  subject->function->dag->frame.preserved &= ~BIT(reg);
}

static void forget_to_save(Subject *subject) { carry_in_register(subject, spare_preserved_register(subject)); }

static void keep_in_clobbered_register(Subject *subject) {
  carry_in_register(
      subject, (Register)lowest_bit(subject->function->target->banks[0].allocatable & subject->call->call->clobbers));
}

static void shift_offset(Subject *subject) {
  RootChange *root = lone_root(subject);
  root->derived.value = root->base.value += 256;
}

static void name_wrong_base(Subject *subject) { derived_root(subject)->base = lone_root(subject)->base; }

static void forget_base(Subject *subject) {
  RootChange *root = derived_root(subject);
  root->base = root->derived;
}

static void misplace_deopt_value(Subject *subject) { *(Location *)subject->record->values = lone_root(subject)->base; }

static void exchange_operands(Subject *subject) {
  MirInst *store = reload_of_reference(subject);
  while (store->opcode < MIR_FIRST_TARGET_OPCODE) store = store->next;
  Register first = store->operands[0].reg;
  store->operands[0].reg = store->operands[1].reg;
  store->operands[1].reg = first;
}

static void reload_from_wrong_slot(Subject *subject) {
  MirInst *reload = reload_of_reference(subject), *other = subject->call;
  while (other->opcode != MIR_RELOAD || other->index == reload->index || other->type != reload->type)
    other = other->next;
  reload->index = other->index;
}

static void drop_spill(Subject *subject) {
  SlotId slot = reload_of_reference(subject)->index;
  VEC_FOR_EACH (block, &subject->function->blocks)
    MIR_FOR_EACH_INST (inst, block)
      if (inst->opcode == MIR_SPILL && inst->index == slot) mir_remove(block, inst);
}

static void reload_too_little(Subject *subject) { reload_of_reference(subject)->type = TYPE_I16; }

static void exchange_phi_inputs(Subject *subject) {
  MirOperand *inputs = subject->block->first->operands + 1, first = inputs[0];
  inputs[0] = inputs[1];
  inputs[1] = first;
}

static void overlap_slots(Subject *subject) {
  Slot *slot = &subject->function->dag->slots.items[reload_of_reference(subject)->index];
  VEC_FOR_EACH (other, &subject->function->dag->slots)
    if (other->offset == slot->offset + (int64_t)slot->size || other->offset + (int64_t)other->size == slot->offset)
      if (other->size == slot->size) {
        slot->offset = other->offset;
        return;
      }
}

static void leave_frame_down(Subject *subject) {
  VEC_FOR_EACH (block, &subject->function->blocks) block->in_frame = block->opens_frame = false;
}

static const Fault faults[] = {
    {"no fault", plant_nothing, NULL},
    {"a dropped root", drop_root, "leaves stale"},
    {"a stale copy", use_stale_copy, "leaves stale"},
    {"a wrong offset", shift_offset, "where no reference is kept"},
    {"a wrong assignment", exchange_operands, "check failed"},
    {"a wrong base", name_wrong_base, "which CALL"},
    {"a derived pointer as its own base", forget_base, "which CALL"},
    {"a misplaced deopt value", misplace_deopt_value, "where its map says"},
    {"a reload from the wrong slot", reload_from_wrong_slot, "check failed"},
    {"a dropped spill", drop_spill, "nothing puts"},
    {"a reload of half a value", reload_too_little, "moves only part"},
    {"exchanged inputs of a phi", exchange_phi_inputs, "which PHI"},
    {"a value in a clobbered register", keep_in_clobbered_register, "overwrites v"},
    {"a register that is not saved", forget_to_save, "is not saved"},
    {"overlapping slots", overlap_slots, "overlap"},
    {"a frame that is never made", leave_frame_down, "outside the frame"},
};

static MachineCode *compile(IrModule *module, const Target *target, const Options *options, Arena *arena) {
  Machine *machine = ARENA_NEW(arena, Machine);
  uint64_t features = 0;
  target->cpu_features(STRING(""), &features);
  target->configure(machine, features, arena->trap);
  IrFunction *body = module->load_body(module, ir_find_global(module, STRING("f")), arena);
  ir_verify_function(body, arena);
  gc_prepare_function(body, options, arena);
  MirFunction *function =
      select_function(dag_build(body, &machine->dag, options, arena), &machine->mir, &machine->select, arena);
  frame_reserve_registers(function);
  regalloc_function(function, arena);
  frame_lay_out(function, &machine->frame, arena);
  return emit_function(function, &machine->emit, arena);
}

static void plant(const Fault *fault, MachineCode *code) {
  assert_int_equal(code->records.count, 1);
  CodeRecord *record = code->records.items;
  Subject subject = {(MirFunction *)code->function, record, NULL, (MirInst *)record->inst,
                     (RootChange *)record->changes};
  VEC_FOR_EACH (block, &subject.function->blocks)
    MIR_FOR_EACH_INST (inst, block)
      if (inst == subject.call) subject.block = block;
  fault->plant(&subject);
}

/* Returns whether the checker was content. */
static bool try_fault(const Fault *fault, IrModule *module, const Target *target, const Options *options,
                      Arena *arena) {
  if (TRAP_CAUGHT(arena->trap)) return false;
  MachineCode *code = compile(module, target, options, arena);
  plant(fault, code);
  check_function(code, map_encode_function(code, arena, arena), arena);
  return true;
}

static void test_fault(void **state) {
  static const char *const triples[] = {"x86_64-linux-gnu", "aarch64-linux-gnu", "armv7-linux-gnueabihf"};
  const Fault *fault = *state;
  for (size_t i = 0; i < 2 * COUNT_OF(triples); i++) {
    Settings settings = settings_default();
    settings.options.triple = string_of(triples[i / 2]);
    settings.options.maps = i % 2 ? MAP_COMPACT : MAP_LLVM;
    settings.options.rewrite_statepoints = true;
    settings.options.max_register_roots = 0;
    Trap trap = {0};
    const Target *target;
    IrModule *module = driver_read(STRING("test"), string_of(source), &settings, &target, &trap.error);
    assert_non_null(module);
    Arena arena = {.trap = module->arena.trap = &trap};
    bool is_content = try_fault(fault, module, target, &settings.options, &arena);
    arena_release(&arena);
    ir_module_destroy(module);
    if (fault->complaint ? is_content || !strstr(trap.error.message, fault->complaint) : !is_content)
      fail_msg("on %s: %s", triples[i / 2], is_content ? "the checker is content" : trap.error.message);
  }
}

int main(void) {
  struct CMUnitTest tests[COUNT_OF(faults)];
  for (size_t i = 0; i < COUNT_OF(faults); i++)
    tests[i] =
        (struct CMUnitTest){.name = faults[i].name, .test_func = test_fault, .initial_state = (void *)&faults[i]};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
