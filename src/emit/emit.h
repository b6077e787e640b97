/* Emission: turns allocated MIR into bytes, and text if that is asked for.
 *
 * The walk is shared. It lays the blocks out, falls through or jumps between them, and records what calls and
 * sites need; the target encodes each instruction as real ones. Branches and padding, whose sizes depend on
 * distances, are written last, by relaxation, so a target knows a place by its label and never by its offset.
 *
 * Requires    Allocated registers and a laid-out frame.
 * Guarantees  The MIR is unchanged, and each branch has the shortest form that reaches.
 * Cost        Linear, times the few rounds that relaxation takes.
 */
#ifndef BELAY_EMIT_EMIT_H
#define BELAY_EMIT_EMIT_H

#include "emit/code.h"

typedef uint32_t Label; /* Label n is the start of block n. */

typedef struct EmitTarget EmitTarget;

typedef struct Emitter {
  const EmitTarget *target;
  const MirFunction *function;
  Buffer *bytes;   /* A target appends to this, */
  Buffer *listing; /* and to this unless it is NULL: one line, indented by a tab, for each real instruction. */
  const MirBlock *block;
  struct EmitterState *state;
  bool may_fault;            /* The instruction stands in for a null check, and is not to be paired. */
  const MirInst *predicate;  /* If not NULL, what is emitted runs only if this branch would be taken, */
  bool is_predicate_negated; /* or would not. */
} Emitter;

MachineCode *emit_function(MirFunction *function, const EmitTarget *target, Arena *arena);

Label emit_new_label(Emitter *emitter);
void emit_label(Emitter *emitter, Label label); /* Binds it here. */

/* A jump to a label. `form` is the target's: it comes back to `branch_size` and `put_branch`. */
void emit_jump(Emitter *emitter, uint32_t form, Label label);
Label emit_landing_label(const Emitter *emitter); /* That of the invoke at hand. */

/* Marks a field that starts `skip` bytes from the end of `bytes`, which may be negative. */
void emit_relocation(Emitter *emitter, int skip, unsigned type, MirSymbolKind symbol, uint32_t index, int64_t addend);

/* Likewise, for a block of the function `index` in the DAG's `globals`. */
void emit_block_relocation(Emitter *emitter, int skip, unsigned type, uint32_t index, uint32_t address_id,
                           int64_t addend);

/* The index in the DAG's `globals` of a runtime function, such as __tls_get_addr. */
uint32_t emit_runtime_symbol(Emitter *emitter, const char *name);

/* States a rule for the code from here on. */
void emit_unwind_rule(Emitter *emitter, UnwindRuleKind kind, Register reg, int64_t value);

/* Append names to the listing, quoted if need be. For MIR_BLOCK_ADDRESS, `addend` is the address_id;
 * for the others it is not printed. */
void emit_print_label(Emitter *emitter, Label label);
void emit_print_symbol(Emitter *emitter, MirSymbolKind symbol, uint32_t index, int64_t addend);
void emit_print_pointer(Emitter *emitter, uint32_t global); /* See pointer_name. */

#endif
