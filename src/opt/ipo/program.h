/* What the optimizer knows of the module as a whole.
 *
 * Each function is worked on three times, on any thread. First alone; then bottom-up over the call graph, where it
 * inlines its callees; and last, if anything still needs it, on its way to the back end. After each of the first two it
 * publishes a version of itself. In the second, a function sees the final versions of those that are before it in the
 * order, and waits for them if it must; of the rest it sees the early ones. So nothing depends on the threads.
 *
 * The steps between run on one thread, and may change the module's globals. All that is undone in the end. */
#ifndef BELAY_OPT_IPO_PROGRAM_H
#define BELAY_OPT_IPO_PROGRAM_H

#include "host/thread.h"
#include "ir/linkage.h"
#include "opt/optimizer.h"

#include <stdatomic.h>

enum { WEIGHED_ARGUMENTS = 8 };

/* How the live part of the module uses a global. */
typedef struct Usage {
  uint32_t call_count;
  bool is_live, is_read, is_written;
  bool is_newly_constant, is_result_used;
  bool has_fixed_caller; /* Some call of it cannot be changed. */
  bool is_lent;          /* To a call, which only reads it. */
  bool has_partner;      /* In its comdat, which may keep it live. */
  bool escapes;          /* It is used for something else as well. */
} Usage;

/* What one body adds to that. A global may have several of these. */
typedef struct Mention {
  const IrGlobal *global;
  Usage usage;
} Mention;
typedef VEC(Mention) MentionList;

typedef struct Version {
  const IrPacked *packed; /* NULL if nothing may look at it any more. */
  MentionList mentions;
  IrRarities rarities;
  IrPromises promises;
  const IrConstant *result; /* What it always returns, or NULL. */

  /* For inlining. */
  const char *obstacle;  /* Why it never can be, or NULL. */
  const char *objection; /* Why it is only if it must be. */
  uint32_t cost;
  uint64_t copied_count; /* Of the instructions that inlining has copied to make it, in its callees too. */
  uint64_t frame_size;
  uint8_t accesses[WEIGHED_ARGUMENTS]; /* How many would go if an argument were an alloca that can be promoted. */
  bool has_hints;                      /* Such as assumptions, which the last combining removes. */
  bool is_straight, is_recursive, has_pads, has_lifetimes, has_dynamic_frame;
  bool needs_frame_pointer;
  bool spends_frame_pointer; /* It has or calls a convention that may take that register for an argument. */
  bool has_guards;           /* One that fails returns for it. */
  bool catches;              /* With funclets. */
  uint8_t reads_objects;     /* A bit for each argument that it accesses at all. */
  bool allocates, returns_new_object;
} Version;

typedef struct Summary {
  Version early, final;
  const IrPacked *draft;          /* The early body, even if others may not see it. */
  Arena early_home, final_home;   /* Of the bodies. */
  uint64_t features;              /* The target's, which its code may use. */
  bool names_frame_register;      /* Its assembly has one that a frame may be addressed from. */
  uint32_t number, order;         /* Among the definitions, and bottom-up. */
  const IrConstant **arguments;   /* NULL, or for each: the constant that all its callers pass, if they do. */
  const struct Unboxed **unboxed; /* NULL, or for the result and each parameter: see opt/escape/unboxing.h. */
  const struct Passing *passings; /* Likewise: see opt/ipo/signatures.c. */
  Lock lock;                      /* Held while its final version is being made. */
  atomic_bool is_finished;
  atomic_uint holder_count; /* See release.c. */
} Summary;

typedef enum Stage { STAGE_ALONE, STAGE_BOTTOM_UP, STAGE_LATE } Stage;

typedef struct Program {
  IrModule *module;
  const Options *options;
  Arena *arena;
  Stage stage;
  uint32_t global_count; /* At the start. Each of these three lists has an item for each. */
  IrPromises *declared;
  Summary **summaries; /* NULL but for the functions that are defined. */
  Usage *usages;
  bool has_gc_allocator;
  Table guessed_types; /* Numbers in `guesses`. */
  const struct Guesses *guesses;
  IndexVec order; /* The live functions, callees first. */
  IndexVec wanted;
  struct Survey *survey;
  IrGlobal **as_found; /* For each global that has been changed, a copy from before. */
} Program;

/* program.c */
Program *program_create(IrModule *module, const Options *options, Arena *arena);
void program_restore_module(Program *program);
IrGlobal *program_edit(Program *program, const IrGlobal *global);

static inline Summary *program_summary(const Program *program, const IrGlobal *global) {
  return global && global->index < program->global_count ? program->summaries[global->index] : NULL;
}

/* Allocators, barriers and the poll are inlined in the last stage, as they were before it. */
bool program_is_copied_late(const Program *program, const IrGlobal *function);

/* The version of a function that the one at hand may see. */
const Version *program_version(const Optimizer *optimizer, Summary *callee);

/* The latest version of the function at hand. */
static inline const Version *program_own_version(const Optimizer *optimizer) {
  const Summary *summary = program_summary(optimizer->program, optimizer->function->global);
  return optimizer->is_late ? &summary->final : &summary->early;
}

/* Gives the optimizer a copy of the latest version of a function, to go on with. */
void program_resume(Optimizer *optimizer, const IrGlobal *function, Arena *arena);

/* Publishes the body as it is now, or again as it was. Even a function that has failed must be published. */
void program_publish(Optimizer *optimizer, bool is_changed);
void program_abandon(Optimizer *optimizer);

/* mentions.c */
MentionList program_list_mentions(Optimizer *optimizer, const IrPacked *packed);
void program_mention_all(const IrConstant *constant, MentionList *mentions, Arena *arena); /* As escaping. */

/* usage.c: finds `usages` from the latest versions. Returns false if it has come to functions that have none yet: those
 * are `wanted`, and it goes on from there the next time. */
bool program_find_usages(Program *program);
void program_drop_unused(Program *program);

bool program_knows_callers(const Program *program, const IrGlobal *function);

/* Whether inlining one call of it would leave no need for it. */
static inline bool program_has_one_call(const Program *program, const IrGlobal *function) {
  const Usage *usage = &program->usages[function->index];
  return usage->call_count == 1 && !usage->escapes && ir_is_local(function);
}

/* module.c: the two steps between the stages. The first comes once the usages have been found. */
void program_plan(Program *program, Arena *scratch);
void program_prune(Program *program);

/* release.c */
void release_plan(Program *program, const bool *closes_cycle); /* Once the order is known. */
void release_after(Optimizer *optimizer, Summary *summary);    /* As it finishes the second stage. */
void release_early_bodies(Program *program);                   /* Once all have. */
void release_bodies(Summary *summary);
void release_all_bodies(Program *program);

/* summary.c */
void summarize_effects(Optimizer *optimizer, Version *version);

#endif
