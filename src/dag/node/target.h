/* What the DAG asks of a target: which types and operations it has, and where calls put their values. */
#ifndef BELAY_DAG_NODE_TARGET_H
#define BELAY_DAG_NODE_TARGET_H

#include "dag/node/dag.h"
#include "opt/opt.h"

typedef enum DagAction {
  DAG_EXPAND,  /* Say it with other operations: lane by lane, or by a library call, if nothing better is legal. */
  DAG_LEGAL,   /* The target selects it. */
  DAG_PROMOTE, /* Do it at the next wider integer type that has it. */
  DAG_HALVE,   /* Do it on each half of a long vector. */
  DAG_CUSTOM,  /* Ask `lower`. */
} DagAction;

/* Arguments and results reach the target as parts: aggregates flattened, and each member split into machine types,
 * low part first. Narrow integers marked zeroext or signext have been extended to I32. */
typedef struct AbiPart {
  MachineType type;
  uint32_t size;         /* The bytes that matter: fewer than the type's for a short vector; of byval, the pointee's. */
  uint32_t alignment;    /* Of the member that it is part of, or of what byval copies. */
  uint32_t member_parts; /* On a member's first part, how many it has; 0 on the others. */
  uint32_t value_parts;  /* Likewise, for the whole argument. */
  const IrType *member, *whole;   /* The member's type and the argument's; NULL in a library call. */
  const IrAttributes *attributes; /* A hidden result pointer is a first argument marked sret. */
  const IrType *scattered;        /* On every part of a vector that goes element by element: its type. */
  bool starts_scattered;
  bool is_variadic;
} AbiPart;

/* Some bytes of a part, and where they go. Most parts are one piece, of their own type. ARM cuts up a double that
 * goes in core registers, or a vector that goes in D registers, and puts two floats in one D register. */
typedef struct AbiPiece {
  uint32_t part, offset;
  MachineType type;   /* VOID for the rest of a byval part, which is copied to the stack. */
  Register reg;       /* Or NO_REGISTER for the stack. */
  bool in_upper_half; /* An F32 in the upper half of an F64 register. */
  bool is_by_address; /* It is the address of a copy of the part, which the caller makes. */
  uint32_t stack_offset;
} AbiPiece;

typedef struct AbiLayout {
  VEC(AbiPiece) pieces;
  uint32_t stack_bytes; /* Up to the end of the last stack argument. */
  bool has_copies;      /* Some piece is by address. */
  RegisterSet taken;    /* The argument registers used or skipped; variadic functions save the rest. */
} AbiLayout;

/* What a target makes of an IrConvention. Numbers from the limit on are C's. */
typedef enum AbiSupport { ABI_AS_C, ABI_OWN, ABI_REFUSED } AbiSupport;
enum { ABI_CONVENTION_LIMIT = 128 };

typedef struct AbiConvention {
  uint32_t number;        /* One that is the target's own. */
  RegisterSet preserved;  /* Before results are allowed for. */
  RegisterSet distrusted; /* Of those, a caller keeps nothing in these: some callees preserve only a part. */
  RegisterSet also_saved; /* The callee preserves these too, but no caller counts on it. */
  bool extends_nothing;   /* A callee cannot count on zeroext or signext beyond a byte. */
  bool callee_pops;       /* Its stack arguments, rounded up to the stack's alignment. */
  uint8_t va_list_bytes;
} AbiConvention;

/* Where a convention puts the values of some signature, if each is one whole register: see dag/call/plain.c. */
enum { PLAIN_ARGUMENTS = 12, PLAIN_LAYOUTS = 512 };
typedef struct PlainLayout {
  uint64_t signature;
  RegisterSet clobbers;
  Register arguments[PLAIN_ARGUMENTS], result;
  uint8_t result_type; /* MachineType */
  bool extends_result;
  bool is_plain;        /* Otherwise the rest means nothing. */
  uint32_t stack_bytes; /* What the caller leaves free all the same. */
} PlainLayout;

/* Where the stack protector's guard is: in a variable, or if that is NULL, at an offset from the thread pointer. */
typedef struct StackGuard {
  const char *symbol;
  int32_t offset;
  const char *checker; /* If not NULL, the guard is mixed with the frame's address, and this is given a wrong one. */
} StackGuard;
#define USUAL_GUARD_SYMBOL "__stack_chk_guard"

/* Whose rules a system follows, where an architecture's own leave a choice. Only target/ asks. */
typedef enum AbiFamily { FAMILY_SYSTEM_V, FAMILY_APPLE, FAMILY_WINDOWS } AbiFamily;

struct NamedCall;
struct Value;

/* A function's machine as its user spelled it. Inline assembly may need features that belay has no bit for. */
typedef struct MachineNames {
  String triple, cpu;
  String features; /* With commas between. A later one overrides an earlier. */
} MachineNames;

struct DagTarget {
  MachineNames names;
  uint64_t features;        /* The target's own bits, for this function. */
  uint32_t types;           /* BIT(MachineType) for those that registers hold. Always I8, I16, I32, F32 and F64. */
  uint32_t forbidden_types; /* Of those, what the function's features leave no register for, */
  const char *forbidding_feature; /* and a name for those features. */
  MachineType pointer_type;
  OptAddressing addressing;
  uint8_t banks[TYPE_COUNT]; /* Types of one bank go in the same registers. */

  /* Looked up by the node's type, or as its traits say. Leaves and terminators are always legal.
   * The integer side of a scalar conversion is I32 or I64, and arithmetic on F128 always calls the library. */
  uint8_t actions[DAG_FIRST_TARGET_OP][TYPE_COUNT]; /* DagAction */

  /* Called once for a node. Sets every one of its results and returns true, or declines, and the node is expanded,
   * or halved if it is long. To keep the node after all, as for conversions that are legal from some types only, pass
   * it to dag_append. */
  bool (*lower)(Dag *dag, const DagNode *node, DagValue results[]);

  /* For an intrinsic that only the target knows. Returns false if it does not either. */
  bool (*build_intrinsic)(Dag *dag, const struct NamedCall *call, struct Value *result);

  /* Of the target's own nodes, from DAG_FIRST_TARGET_OP. */
  const struct DagTargetOp {
    const char *name;
    uint8_t operand_count;
  } * ops;

  /* The target's name for a runtime function, such as __aeabi_ldivmod for __divdi3, and its convention.
   * NULL if the usual names serve. */
  const char *(*library_name)(const char *usual_name, uint32_t *convention);

  uint32_t stack_alignment;
  uint32_t return_address_bytes; /* What a call pushes, just below INCOMING_SLOT. */
  uint32_t max_atomic_bytes;     /* Wider atomics call the library. Those wider than a pointer are pairs. */
  uint32_t far_offset;           /* An access cannot add this much to a register, or more; 0 if it can add anything. */
  bool calls_probe_routines;     /* "probe-stack" may name one. */
  bool extends_results;          /* A result marked zeroext or signext is extended to I32, as an argument is. */
  bool returns_bits_as_bytes;    /* But an i1 is not. */
  bool shuffles_bytes;           /* One instruction puts those of a vector in any order. */
  bool guesses_branches_well;    /* So a loop had better branch than wait for a select. */
  bool divides_words_slowly;     /* So it pays to see whether the operands fit in 32 bits. */
  bool vectors_flush_denormals;  /* Though scalars do not. */
  bool has_short_vectors;        /* Vectors of 8 bytes have registers of their own in calls. */
  Register exception_registers[2]; /* The exception and its selector, in a landing block. */
  Register tail_call_register;     /* Neither preserved nor an argument: holds an indirect tail call's address. */
  Register returned_pointer;       /* Where a function with an sret argument returns it, or NO_REGISTER. */
  Register vector_count_register;  /* Tells a variadic callee how many float registers are used, or NO_REGISTER. */
  const char *cxx_resume_function; /* If not NULL, what ends a cleanup that C++'s personality began. */

  MachineType long_double;       /* What the library's functions with an 'l' take. */
  bool has_vector_integers;      /* Its functions take and give an i128 as a vector. */
  bool has_only_c89_scaling;     /* It has no exp10 or powi, and ldexp and frexp only for doubles. */
  bool lacks_frame_chain;        /* A frame pointer points at the function's anchor, and leads to no other frame. */
  bool promotes_variadic_floats; /* A variadic float of fewer bits is passed as a double. */

  /* From the platform. */
  Choice *module_pops_arguments; /* Its thread's note of what call_module_pops_arguments finds. */
  PlainLayout *plain_layouts;    /* Its thread's cache, of PLAIN_LAYOUTS. */
  AbiFamily family;
  const struct Mangling *mangling;
  bool has_tls_models;        /* Otherwise every thread-local variable is reached as the most general is. */
  FramePointer frame_pointer; /* The least that any function keeps. */
  uint32_t c_convention;
  uint32_t guard_page_bytes;
  const char *probe_routine;   /* If not NULL, the stack grows only page by page, and this makes it. */
  const char *startup_routine; /* If not NULL, `main` calls this first. */
  StackGuard guard;

  /* The function never allocates these, nor does a call pass anything in one. It saves one that it changes by name, as
   * its convention asks, unless the register is also global. */
  RegisterSet reserved, global_registers;

  uint8_t conventions[ABI_CONVENTION_LIMIT]; /* AbiSupport */

  /* Fills in the rest, given the number and the IrRequests of the function that is called or compiled. */
  void (*describe_convention)(Dag *dag, AbiConvention *convention, unsigned requests);
  void (*place_arguments)(Dag *dag, uint32_t convention, bool is_variadic, const AbiPart *parts, uint32_t count,
                          AbiLayout *layout);

  /* Returns false if they do not fit in registers, and so go through a hidden pointer. */
  bool (*place_results)(Dag *dag, uint32_t convention, bool is_variadic, const AbiPart *parts, uint32_t count,
                        AbiLayout *layout);

  /* On entry to a function that uses va_start, after its last dag_incoming: saves the argument registers that
   * `named` leaves. What it returns is passed to `start_va_list`. */
  SlotId (*save_variadic)(Dag *dag, const AbiLayout *named);
  void (*start_va_list)(Dag *dag, DagValue list, const AbiLayout *named, SlotId saved);

  /* For the va_arg instruction: advances the list, and returns the argument's address. */
  DagValue (*next_variadic)(Dag *dag, DagValue list, const IrType *type);
};

#endif
