/* What the user asked of a compilation. Every stage may read it. */
#ifndef BELAY_SUPPORT_OPTIONS_H
#define BELAY_SUPPORT_OPTIONS_H

#include "support/base.h"

typedef enum OutputKind { OUTPUT_OBJECT, OUTPUT_ASSEMBLY, OUTPUT_NULL, OUTPUT_LLVM, OUTPUT_DAG, OUTPUT_MIR } OutputKind;

/* Which functions keep a frame pointer. Where its register is reserved, the others leave their caller's in place. */
typedef enum FramePointer {
  FRAME_POINTER_NONE = 0,
  FRAME_POINTER_RESERVED = 1 << 0,
  FRAME_POINTER_IF_CALLING = 1 << 1,
  FRAME_POINTER_IN_LEAVES = 1 << 2,
  FRAME_POINTER_NON_LEAF = FRAME_POINTER_RESERVED | FRAME_POINTER_IF_CALLING,
  FRAME_POINTER_ALL = FRAME_POINTER_NON_LEAF | FRAME_POINTER_IN_LEAVES,
} FramePointer;

typedef enum MapFormats { MAP_LLVM = 1, MAP_COMPACT = 2 } MapFormats;

typedef enum SizeGoal { SIZE_AFTER_SPEED, SIZE_SMALL, SIZE_SMALLEST } SizeGoal; /* -O2, -Os and -Oz */

/* A flag whose default depends on the input, or on other options. */
typedef enum Choice { CHOICE_NO, CHOICE_YES, CHOICE_UNSTATED } Choice;

/* How far apart code and data may be. The tiny model's promise is of no use to us, so it is the small one. */
typedef enum CodeModel {
  CODE_MODEL_UNSTATED,
  CODE_MODEL_SMALL,
  CODE_MODEL_KERNEL, /* All is in the last 2 GiB of addresses. */
  CODE_MODEL_MEDIUM, /* Large variables may be anywhere. */
  CODE_MODEL_LARGE,  /* Any section may. */
} CodeModel;

#define THRESHOLD_UNSTATED UINT32_MAX

/* What an object promises the loader, by the bits of its GNU property. */
typedef enum Protection { PROTECTS_BRANCHES = 1, PROTECTS_RETURNS = 2, SUITS_GUARDED_STACK = 4 } Protection;

typedef struct Options {
  OutputKind output;
  bool exports_ir; /* OUTPUT_LLVM is to be IR that LLVM accepts, and not what some pass leaves. */
  unsigned level;  /* 0 to 3 */
  bool optimizes;  /* The optimizer runs, at that level. */
  SizeGoal size_goal;
  String remarks;        /* The passes that are to say what they did, with commas between. */
  bool promotes_allocas; /* Even at level 0. */
  bool drops_unused;     /* Likewise. */
  String triple, cpu, features;
  bool position_independent;
  FramePointer frame_pointer; /* For functions with no "frame-pointer" attribute. */
  bool function_sections, data_sections;
  unsigned function_alignment_log; /* In place of the target's; 0 if unstated. */
  bool lists_stack_sizes, strict_dwarf;
  unsigned dwarf_version; /* In place of the module's; 0 if unstated. */
  bool realigns_stack, disables_tail_calls, guarantees_tail_calls, traps_unreachable;
  bool emulates_tls; /* A thread-local variable's address is what belay_thread_address returns for its symbol. */

  /* The module's flags may set these. */
  CodeModel code_model;
  unsigned large_data_threshold; /* Or THRESHOLD_UNSTATED. */
  unsigned stack_alignment;      /* 0 if unstated. */
  unsigned protections;          /* Protection */

  Choice rewrite_statepoints, deopt_in_registers;
  bool place_safepoints, verify_safepoints, check;
  bool omits_entry_polls, omits_loop_polls, polls_all_loops, distrusts_calls;
  bool has_implicit_null_checks, writes_address_map;
  MapFormats maps;
  bool is_for_collector; /* Set by the driver: the module or the options show that a collector will walk the stack. */
  unsigned max_register_roots;

  unsigned threads;
} Options;

#endif
