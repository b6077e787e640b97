/* Shows that the checker can fail: compiles a function, plants one fault in it, and expects to hear of that fault.
 * Each is tried on every target, with each format of map. */
#include "driver/passes.h"
#include "read/read.h"

#include <stdarg.h>

#include <cmocka.h>

static const char source[2048 + READ_PADDING] =
    "declare void @collect()\n"
    "define i32 @f(ptr addrspace(1) %a, ptr addrspace(1) %b, ptr addrspace(1) %inner.start, i32 %n) gc \"coreclr\" {\n"
    "entry:\n"
    "  %local = alloca i32\n"
    "  br label %loop\n"
    "loop:\n"
    "  %i = phi i32 [ %n, %entry ], [ %next, %loop ]\n"
    "  %inner = phi ptr addrspace(1) [ %inner.start, %entry ], [ %further, %loop ]\n"
    "  call void @collect() [ \"deopt\"(i32 %n) ]\n"
    "  store volatile ptr addrspace(1) %a, ptr addrspace(1) %b\n"
    "  store volatile i32 %i, ptr addrspace(1) %inner\n"
    "  %further = getelementptr i8, ptr addrspace(1) %inner, i32 %i\n"
    "  %less = sub i32 %i, %n\n"
    "  %next = xor i32 %less, 24\n"
    "  store volatile i32 %n, ptr %local\n"
    "  %more = icmp ne i32 %next, 0\n"
    "  br i1 %more, label %loop, label %done\n"
    "done:\n"
    "  call void @collect()\n"
    "  store volatile ptr addrspace(1) %a, ptr addrspace(1) %b\n"
    "  call void @collect()\n"
    "  store volatile ptr addrspace(1) %a, ptr addrspace(1) %b\n"
    "  ret i32 77\n"
    "}\n";

typedef struct Subject {
  MirFunction *function;
  CodeRecord *record; /* That of the statepoint in the loop; two more follow it. */
  MirBlock *block;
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
  inst->symbol = opcode == MIR_MOVE ? MIR_NO_SYMBOL : MIR_SLOT;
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

/* The demands are the same there as at the last statepoint, which the checker meets first. */
static void drop_root_for_a_while(Subject *subject) {
  Arena *arena = subject->function->arena;
  for (int i = 1; i <= 2; i++) {
    CodeRecord *record = subject->record + i;
    RootChange *changes = ARENA_ARRAY(arena, RootChange, record->change_count + 1);
    for (uint32_t k = 0; k < record->change_count; k++) changes[k] = record->changes[k];
    changes[record->change_count++] = (RootChange){i == 2, lone_root(subject)->base, lone_root(subject)->base};
    record->changes = changes;
  }
}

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

static void misplace_deopt_value(Subject *subject) {
  *(MapLocation *)subject->record->values = lone_root(subject)->base;
}

/* The first instruction of the loop that stands for an operation of the source. */
static MirInst *selected_for(const Subject *subject, IrOp op) {
  MirInst *inst = subject->call;
  while (!mir_is_target_inst(inst) || ir_inst(subject->function->dag->source, inst->origin)->op != op)
    inst = inst->next;
  return inst;
}

static MirInst *find_last(const Subject *subject, unsigned opcode) {
  MirInst *found = NULL;
  VEC_FOR_EACH (block, &subject->function->blocks)
    MIR_FOR_EACH_INST (inst, block)
      if (inst->opcode == opcode) found = inst;
  assert_non_null(found);
  return found;
}

static void exchange_registers(Subject *subject) {
  MirOperand *operands = selected_for(subject, IR_STORE)->operands;
  Register first = operands[0].reg;
  operands[0].reg = operands[1].reg;
  operands[1].reg = first;
}

/* Each value is still in the place that its operand names. */
static void exchange_operands(Subject *subject) {
  MirOperand *operands = selected_for(subject, IR_SUB)->operands, first = operands[1];
  operands[1] = operands[2];
  operands[2] = first;
}

static void claim_commuting(Subject *subject) {
  selected_for(subject, IR_SUB)->flags |= MIR_COMMUTES;
  exchange_operands(subject);
}

static void delete_store(Subject *subject) { mir_remove(subject->block, selected_for(subject, IR_STORE)); }

static void repeat_store(Subject *subject) {
  MirInst *store = selected_for(subject, IR_STORE);
  size_t size = sizeof *store + store->operand_count * sizeof *store->operands;
  mir_insert_before(subject->block, store, arena_copy(subject->function->arena, store, size));
}

static void spill_over_local(Subject *subject) {
  MirInst *reload = reload_of_reference(subject);
  MirInst *spill = add_move(subject, reload->next, MIR_SPILL, reload->operands[0].reg, 0);
  spill->index = FIRST_LOCAL_SLOT;
  spill->type = TYPE_I32;
}

static void reorder_stores(Subject *subject) {
  MirInst *first = selected_for(subject, IR_STORE);
  mir_remove(subject->block, first);
  mir_insert_before(subject->block, selected_for(subject, IR_STORE)->next, first);
}

static void change_opcode(Subject *subject) {
  selected_for(subject, IR_SUB)->opcode = selected_for(subject, IR_XOR)->opcode;
}

static void change_width(Subject *subject) { selected_for(subject, IR_STORE)->type = TYPE_I8; }
static void change_immediate(Subject *subject) { selected_for(subject, IR_XOR)->immediate ^= 1; }
static void change_displacement(Subject *subject) { selected_for(subject, IR_STORE)->offset += 8; }
static void change_condition(Subject *subject) { subject->block->last->condition ^= 1; }
static void change_constant(Subject *subject) { find_last(subject, MIR_CONSTANT)->immediate++; }

static void change_recipe(Subject *subject) {
  MirInst *constant = find_last(subject, MIR_CONSTANT);
  ((MirInst *)mir_vreg(subject->function, constant->operands[0].vreg)->recipe)->immediate = ++constant->immediate;
}

static void change_clobbers(Subject *subject) { mir_site(subject->call)->call.clobbers = 0; }

static void exchange_targets(Subject *subject) {
  MirBlockId *successors = subject->block->successors.items, first = successors[0];
  successors[0] = successors[1];
  successors[1] = first;
}

static void skip_loop(Subject *subject) {
  VEC_FOR_EACH (block, &subject->function->blocks)
    if (block->last->opcode == MIR_RETURN)
      subject->function->blocks.items->successors.items[0] = (MirBlockId)(block - subject->function->blocks.items);
}

static void hide_reference(Subject *subject) {
  mir_vreg(subject->function, reload_of_reference(subject)->operands[0].vreg)->flags = 0;
  drop_root(subject);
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
    {"a root that one statepoint drops", drop_root_for_a_while, "leaves stale"},
    {"a reference that is taken for a number", hide_reference, "another kind of value"},
    {"a wrong assignment", exchange_registers, "check failed"},
    {"a wrong base", name_wrong_base, "which CALL"},
    {"a derived pointer as its own base", forget_base, "which CALL"},
    {"a misplaced deopt value", misplace_deopt_value, "where its map says"},
    {"a reload from the wrong slot", reload_from_wrong_slot, "check failed"},
    {"a dropped spill", drop_spill, "nothing puts"},
    {"a reload of half a value", reload_too_little, "moves only part"},
    {"exchanged inputs of a phi", exchange_phi_inputs, "as operand 1"},
    {"a value in a clobbered register", keep_in_clobbered_register, "overwrites v"},
    {"a register that is not saved", forget_to_save, "is not saved"},
    {"overlapping slots", overlap_slots, "overlap"},
    {"a frame that is never made", leave_frame_down, "outside the frame"},
    {"exchanged operands of a subtraction", exchange_operands, "as operand 1"},
    {"a subtraction that is said to commute", claim_commuting, "another form"},
    {"a deleted store", delete_store, "stands where there was"},
    {"an added store", repeat_store, "stands where there was"},
    {"a spill over a local variable", spill_over_local, "stands where there was"},
    {"stores in another order", reorder_stores, "stands where there was"},
    {"another opcode", change_opcode, "another opcode"},
    {"another width", change_width, "another type"},
    {"another immediate", change_immediate, "another immediate"},
    {"another displacement", change_displacement, "another address"},
    {"another condition", change_condition, "another condition"},
    {"another constant", change_constant, "stands where there was"},
    {"another recipe for a constant", change_recipe, "another call, constant"},
    {"a call that clobbers less", change_clobbers, "another call, constant"},
    {"exchanged targets of a branch", exchange_targets, "led to block"},
    {"a jump to another block", skip_loop, "led to block"},
};

static void plant(void *fault, const char *pass, Unit *unit) {
  if (strcmp(pass, "emit") != 0) return;
  assert_int_equal(unit->code->records.count, 3);
  CodeRecord *record = unit->code->records.items;
  Subject subject = {unit->mir, record, NULL, (MirInst *)record->inst, (RootChange *)record->changes};
  VEC_FOR_EACH (block, &subject.function->blocks)
    MIR_FOR_EACH_INST (inst, block)
      if (inst == subject.call) subject.block = block;
  ((const Fault *)fault)->plant(&subject);
}

static void test_fault(void **state) {
  static const char *const triples[] = {"x86_64-linux-gnu", "aarch64-linux-gnu", "armv7-linux-gnueabihf"};
  const Fault *fault = *state;
  for (size_t i = 0; i < 2 * COUNT_OF(triples); i++) {
    Settings settings = settings_default();
    settings.options.triple = string_of(triples[i / 2]);
    settings.options.maps = i % 2 ? MAP_COMPACT : MAP_LLVM;
    settings.options.max_register_roots = 0;
    settings.options.check = true;
    Compilation compilation = {.settings = &settings, .observe = plant, .observer = *state};
    Error *error = &compilation.trap.error;
    compilation.module = driver_read(STRING("test"), string_of(source), &settings, &compilation.target, error);
    assert_non_null(compilation.module);
    bool is_content = driver_compile(&compilation);
    bool is_heard = !is_content && strstr(error->message, "check failed") && fault->complaint &&
                    strstr(error->message, fault->complaint);
    if (fault->complaint ? !is_heard : !is_content)
      fail_msg("on %s: %s", triples[i / 2], is_content ? "the checker is content" : error->message);
    driver_release(&compilation);
    ir_module_destroy(compilation.module);
  }
}

int main(void) {
  struct CMUnitTest tests[COUNT_OF(faults)];
  for (size_t i = 0; i < COUNT_OF(faults); i++)
    tests[i] =
        (struct CMUnitTest){.name = faults[i].name, .test_func = test_fault, .initial_state = (void *)&faults[i]};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
