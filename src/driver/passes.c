/* All that happens to a function, from its source to its bytes. The table is at the end; what comes before it only
 * hands each pass its arguments, and notes what the pass has found. */
#include "driver/passes.h"

#include "check/check.h"
#include "dag/walk.h"
#include "lower/aggregates.h"
#include "lower/intrinsics/lower.h"
#include "opt/opt.h"
#include "regalloc/demote.h"
#include "regalloc/frame.h"
#include "regalloc/regalloc.h"
#include "select/scrub.h"

uint32_t passes_first_traits(const Options *options, const IrGlobal *function) {
  const IrAttributes *attributes = function->signature.function;
  uint32_t traits = 0;
  if (options->level && !ir_has(attributes, IR_OPTNONE)) traits |= OPTIMIZING;
  if (traits && !ir_has(attributes, IR_OPTSIZE) && !ir_has(attributes, IR_MINSIZE)) traits |= FOR_SPEED;
  if (!options->exports_ir) traits |= COMPILING;
  if (options->check) traits |= CHECKING;
  if (options->verify_safepoints) traits |= VERIFYING_SAFEPOINTS;
  if (options->place_safepoints && gc_is_collected(function))
    traits |= POLLING | RARE_INTRINSICS | ASSEMBLY | LARGE_VALUES;
  if (gc_may_be_rewritten(function, options)) traits |= MAY_REWRITE;
  if (function->strategy == IR_GC_SHADOW_STACK) traits |= SHADOW_STACK;
  if (ir_has_frame_tables(function->strategy)) traits |= FRAME_TABLE;
  if (function->requests.flags & IR_CALL_HOOKS) traits |= RARE_INTRINSICS;
  if (function->requests.flags & IR_SCRUB_GENERAL) traits |= SCRUBBING;
  return traits;
}

static void note_rarities(Unit *u, IrRarities rarities) {
  u->traits |= (rarities.needs_lowering ? RARE_INTRINSICS : 0) | (rarities.has_assembly ? ASSEMBLY : 0);
  if (rarities.has_large_values && (u->traits & COMPILING || gc_is_collected(u->task->global)))
    u->traits |= LARGE_VALUES;
}

static void read_body(Unit *u) {
  IrModule *module = u->worker->compilation->module;
  u->body = module->load_body(module, u->task->global, u->arena);
}

static void verify(Unit *u) {
  note_rarities(u, ir_verify_function(u->body, u->scratch));
  if (u->options->output != OUTPUT_LLVM && !object_defines(u->task->global))
    u->traits |= FINISHED;
  else
    u->machine = machine_for_function(u->worker, u->task->global);
}

static void lower_intrinsics(Unit *u) {
  IrRarities rarities = {0};
  intrinsics_lower_function(u->body, u->target->architecture->intrinsics, u->machine->dag.reserved, u->options,
                            &rarities, u->scratch);
  note_rarities(u, rarities);
}

static void lower_assembly(Unit *u) {
  AsmFunction *assembly = &u->task->assembly;
  asm_lower_function(u->body, u->target->architecture->assembly, &u->machine->dag, &u->machine->mir, assembly, u->keep,
                     u->scratch);
  if (assembly->statements.count && !assembly->is_assembled) u->traits |= FINISHED;
}

static void lower_aggregates(Unit *u) { lower_large_aggregates(u->body, u->scratch); }

static void plan_safepoints(Unit *u) {
  u->gc = gc_plan_function(u->body, u->options, u->traits & OPTIMIZING, u->scratch);
  u->traits |= u->gc.needs;
}

static void type_allocas(Unit *u) { u->traits |= gc_type_allocas(u->body, &u->gc, u->scratch); }
static void promote_allocas(Unit *u) { u->traits |= opt_promote_allocas(u->body, u->scratch) ? GC_PROMOTED : 0; }
static void simplify(Unit *u) { opt_simplify(u->body, u->scratch); }
static void root_allocas(Unit *u) { gc_settle_allocas(u->body, &u->gc, u->scratch); }
static void verify_safepoints(Unit *u) { gc_verify_safepoints(u->body, u->scratch); }
static void place_polls(Unit *u) { gc_place_polls(u->body, u->options, u->scratch); }
static void bypass_assembly(Unit *u) { gc_bypass_assembly(u->body, u->scratch); }
static void lower_shadow_stack(Unit *u) { gc_lower_shadow_stack(u->body, u->options, u->scratch); }
static void lower_gcroots(Unit *u) { gcroot_keep_in_frame(u->body, u->scratch); }
static void rewrite_statepoints(Unit *u) { gc_rewrite_calls(u->body, &u->gc, u->scratch); }
static void export_statepoints(Unit *u) { gc_export_statepoints(u->body, u->scratch); }
static void list_statepoints(Unit *u) { gc_list_roots(u->body, &u->gc, u->scratch); }
static void retype_pads(Unit *u) { gc_retype_token_pads(u->body); }

static void reduce_strength(Unit *u) {
  if (u->body->bases) return;
  u->flow = ir_flow(u->body, u->arena);
  opt_reduce_strength(u->body, &u->flow, u->machine->dag.addressing, u->arena);
}

static void build_dag(Unit *u) { u->dag = dag_build(u->body, &u->flow, &u->machine->dag, u->options, u->arena); }

static void select_instructions(Unit *u) {
  u->mir = select_function(u->dag, &u->machine->mir, &u->machine->select, u->arena);
  frame_reserve_registers(u->mir);
}

static void demote(Unit *u) { demote_long_lived(u->mir, u->scratch); }
static void scrub(Unit *u) { scrub_returns(u->mir); }
static void take_snapshot(Unit *u) { u->snapshot = snapshot_take(u->mir, u->arena); }
static void allocate_registers(Unit *u) { regalloc_function(u->mir, u->scratch); }
static void lay_out_frame(Unit *u) { frame_lay_out(u->mir, &u->machine->frame, u->scratch); }
static void emit(Unit *u) { u->code = emit_function(u->mir, &u->machine->emit, u->arena); }
static void encode_maps(Unit *u) { u->task->maps = map_encode_function(u->code, u->keep, u->scratch); }
static void check(Unit *u) { check_function(u->snapshot, u->code, u->task->maps, u->scratch); }

static void encode_tables(Unit *u) {
  u->task->code = object_condense(u->code, &u->target->object, u->keep, u->scratch);
  u->task->debug = debug_condense(u->code, &u->worker->debug_nodes, u->keep, u->scratch);
  if (u->options->writes_address_map)
    u->task->maps.sources = debug_list_sources(u->code, u->task->debug, &u->target->object, u->keep, u->scratch);
}

/* An optional pass only improves the code, and so may be left out. */
#define REQUIRED(name, help)                                                                                           \
  { name, help, false }
#define OPTIONAL(name, help)                                                                                           \
  { name, help, true }

// clang-format off
const Pass passes[] = {
  {REQUIRED("read", "read a body"),                                 read_body,           FORM_IR, 0},
  {REQUIRED("verify", "verify it"),                                 verify,              FORM_IR, 0},
  {REQUIRED("verify-safepoints", "refuse unrelocated references"),  verify_safepoints,   FORM_IR, VERIFYING_SAFEPOINTS},
  {REQUIRED("place-safepoints", "inline polls"),                    place_polls,         FORM_IR, POLLING},
  {REQUIRED("lower-intrinsics", "rewrite rare intrinsics"),         lower_intrinsics,    FORM_IR, RARE_INTRINSICS},
  {REQUIRED("bypass-asm", "follow references through assembly"),    bypass_assembly,     FORM_IR, ASSEMBLY | MAY_REWRITE},
  {REQUIRED("lower-asm", "give inline assembly its registers"),     lower_assembly,      FORM_IR, ASSEMBLY | COMPILING},
  {REQUIRED("lower-aggregates", "keep large values in memory"),     lower_aggregates,    FORM_IR, LARGE_VALUES},
  {REQUIRED("lower-shadow-stack", "link gcroots into a list"),      lower_shadow_stack,  FORM_IR, SHADOW_STACK},
  {REQUIRED("lower-gcroots", "keep gcroots in the frame"),          lower_gcroots,       FORM_IR, FRAME_TABLE | COMPILING},
  {REQUIRED("plan-safepoints", "find what the collector needs"),    plan_safepoints,     FORM_IR, 0},
  {REQUIRED("type-allocas", "find the references in allocas"),      type_allocas,        FORM_IR, GC_REWRITING},
  {OPTIONAL("promote-allocas", "turn allocas into values"),         promote_allocas,     FORM_IR, GC_PROMOTION},
  {OPTIONAL("simplify", "clean up after promotion"),                simplify,            FORM_IR, GC_PROMOTED | OPTIMIZING},
  {REQUIRED("root-allocas", "report the allocas that are left"),    root_allocas,        FORM_IR, GC_REWRITING},
  {REQUIRED("rewrite-statepoints", "make calls safepoints"),        rewrite_statepoints, FORM_IR, GC_REWRITING},
  {REQUIRED("export-statepoints", "write them as LLVM does"),       export_statepoints,  FORM_IR, GC_EXPORTING},
  {REQUIRED("list-statepoints", "relocate explicit ones in place"), list_statepoints,    FORM_IR, GC_LISTING},
  {REQUIRED("retype-pads", "give token landing pads a value"),      retype_pads,         FORM_IR, GC_TOKEN_PADS},
  {OPTIONAL("reduce-strength", "suit loops' addresses to targets"), reduce_strength,     FORM_IR, FOR_SPEED | COMPILING},
  {REQUIRED("build-dag", "build and legalize the DAG"),             build_dag,           FORM_DAG, 0},
  {REQUIRED("select", "select instructions"),                       select_instructions, FORM_MIR, 0},
  {OPTIONAL("demote", "keep huge live sets in the frame"),          demote,              FORM_MIR, 0},
  {REQUIRED("scrub", "clear registers at returns"),                 scrub,               FORM_MIR, SCRUBBING},
  {REQUIRED("snapshot", "copy the code, for the check"),            take_snapshot,       FORM_MIR, CHECKING},
  {REQUIRED("regalloc", "allocate registers"),                      allocate_registers,  FORM_MIR, 0},
  {REQUIRED("frame", "lay out the frame"),                          lay_out_frame,       FORM_MIR, 0},
  {REQUIRED("emit", "lay out blocks and encode them"),              emit,                FORM_CODE, 0},
  {REQUIRED("maps", "encode the stack maps"),                       encode_maps,         FORM_CODE, 0},
  {REQUIRED("tables", "encode unwind and debug tables"),            encode_tables,       FORM_CODE, 0},
  {REQUIRED("check", "prove the code and its maps"),                check,               FORM_CODE, CHECKING},
};
// clang-format on

const uint32_t pass_count = COUNT_OF(passes);
_Static_assert(COUNT_OF(passes) <= MOST_PASSES, "a schedule has room for every pass");

const belay_pass *belay_describe_pass(size_t index) { return index < pass_count ? &passes[index].info : NULL; }
