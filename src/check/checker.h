/* What the checker's parts share. */
#ifndef BELAY_CHECK_CHECKER_H
#define BELAY_CHECK_CHECKER_H

#include "check/check.h"
#include "map/decode.h"
#include "mir/target.h"

/* Stands for a virtual register in the demand of a root that no code reads: any reference will do. */
#define ANY_REFERENCE UINT32_MAX

/* At the point that the walk has come back to, `place` must hold the first `bytes` of `vreg`. */
typedef struct Demand {
  MirPlace place;
  Vreg vreg;
  uint32_t bytes;
  uint32_t next; /* In the place's chain; 0 ends it. */
  const MirInst *reader;
} Demand;

typedef VEC(Demand) DemandVec;

typedef struct DemandChain {
  uint32_t first;
  uint32_t position; /* In `wanted`, while it has any. */
  bool has_changed;
} DemandChain;

/* A set of demands, which can be looked up by place and listed in time for its own size. */
typedef struct DemandSet {
  Arena *arena;
  DemandVec pool; /* Item 0 is unused. */
  uint32_t unused;
  DemandChain *places;
  IndexVec wanted;  /* The places with demands. */
  IndexVec changed; /* Those to be looked at again, at the next statepoint. */
  uint32_t *counts; /* For each virtual register. */
} DemandSet;

typedef struct Checker {
  const Snapshot *snapshot;
  const MachineCode *code;
  const MirFunction *function;
  const MirTarget *target;
  Arena *arena;
  Flow flow;
  uint32_t pointer_bytes, place_count;
  DemandSet demands;
  DemandVec taken;          /* Scratch. */
  uint64_t *listed;         /* The virtual registers that some site lists as roots. */
  uint64_t *used_slots;     /* Those that an instruction names. */
  struct WrittenMaps *maps; /* NULL if the function has no sites. */
} Checker;

/* Text for a message, which lives in the checker's arena. */
const char *check_place_name(const Checker *checker, MirPlace place);
const char *check_inst_name(const Checker *checker, const MirInst *inst);
const char *check_demand_name(const Checker *checker, const Demand *demand);

/* `inst` is NULL for a fault of the whole function. */
_Noreturn void check_fail(const Checker *checker, const MirInst *inst, const char *format, ...) PRINTF_LIKE(3);

/* MIR_NO_PLACE for an operand with no value to speak of. */
MirPlace check_operand_place(const Checker *checker, const MirInst *inst, const MirOperand *operand);

void demands_add(DemandSet *set, Demand demand);
void demands_take(DemandSet *set, MirPlace place, DemandVec *out); /* Moves the place's demands to the end of `out`. */
void demands_take_all(DemandSet *set, DemandVec *out);

static inline void demands_touch(DemandSet *set, MirPlace place) {
  if (!set->places[place].has_changed) VEC_PUSH(set->arena, &set->changed, place);
  set->places[place].has_changed = true;
}

/* That the instructions and edges are the snapshot's, but for what allocation may do to them. */
void check_against_snapshot(const Checker *checker);

/* The rules that hold of each instruction, block and slot by itself. */
void check_form(Checker *checker);

/* Opens the maps, and checks all in them that does not depend on what places hold. */
void check_open_maps(Checker *checker, FunctionMaps maps);

/* With the demands that must survive a statepoint: checks them against its roots, and adds those of the collector. */
void check_roots(Checker *checker, const MirInst *call);

static inline const Site *site_of(const MirInst *inst) { return inst->opcode == MIR_CALL ? inst->call->site : NULL; }

static inline bool check_is_narrowing(const Checker *checker, const MirInst *inst) {
  return mir_is_target_inst(inst) && inst->opcode == checker->target->narrowing_opcode;
}

static inline bool vreg_has(const Checker *checker, Vreg vreg, VregFlag flag) {
  return vreg != ANY_REFERENCE && (mir_vreg(checker->function, vreg)->flags & flag);
}

static inline uint32_t vreg_bytes(const Checker *checker, Vreg vreg) {
  return type_size((MachineType)mir_vreg(checker->function, vreg)->type);
}

#endif
