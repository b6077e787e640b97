/* The checker's messages. They name blocks, registers and slots as --emit=mir does. */
#include "check/checker.h"

#include <stdarg.h>
#include <stdio.h>

static const char *finish(Buffer *text) {
  buffer_put8(text, 0);
  return (const char *)text->bytes;
}

const char *check_place_name(const Checker *checker, MirPlace place) {
  if (place < REGISTER_LIMIT) return checker->target->registers[place].name;
  Buffer text = {.arena = checker->arena};
  buffer_printf(&text, "slot %u", mir_place_slot(place));
  return finish(&text);
}

const char *check_inst_name(const Checker *checker, const MirInst *inst) {
  Buffer text = {.arena = checker->arena};
  buffer_print(&text, mir_opcode_name(checker->function, inst->opcode));
  for (MirBlockId block = 0; block < checker->function->blocks.count; block++) {
    uint32_t position = 1;
    MIR_FOR_EACH_INST (other, mir_block(checker->function, block)) {
      if (other == inst) buffer_printf(&text, " (instruction %u of block %u)", position, block);
      position++;
    }
  }
  return finish(&text);
}

const char *check_demand_name(const Checker *checker, const Demand *demand) {
  Buffer text = {.arena = checker->arena};
  if (demand->vreg == ANY_REFERENCE)
    buffer_print(&text, "the root");
  else
    buffer_printf(&text, "v%u", demand->vreg);
  buffer_printf(&text, " in %s, which %s needs", check_place_name(checker, demand->place),
                check_inst_name(checker, demand->reader));
  return finish(&text);
}

void check_fail(const Checker *checker, const MirInst *inst, const char *format, ...) {
  Trap *trap = checker->arena->trap;
  char problem[sizeof trap->error.message];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(problem, sizeof problem, format, arguments);
  va_end(arguments);
  trap_bug(trap, "check failed: %s %s", inst ? check_inst_name(checker, inst) : "the function", problem);
}
