/* All that happens to a function, from its source to its bytes. The table is at the end; what comes before it only
 * hands each pass its arguments, and notes what the pass has found. */
#include "driver/passes.h"

#include "analysis/inductions.h"
#include "check/check.h"
#include "dag/walk.h"
#include "driver/optimize.h"
#include "gc/frame/locals.h"
#include "gc/references/canonicalize.h"
#include "lower/aggregates.h"
#include "lower/coroutines/coroutines.h"
#include "lower/intrinsics/lower.h"
#include "object/unwind.h"
#include "opt/escape/escape.h"
#include "opt/escape/unboxing.h"
#include "opt/ipo/ipo.h"
#include "opt/ipo/signatures.h"
#include "opt/loop/loop.h"
#include "opt/opt.h"
#include "opt/scalar/cfg/cfg.h"
#include "opt/scalar/combine/combine.h"
#include "opt/scalar/memory/memory.h"
#include "opt/vector/vector.h"
#include "regalloc/demote.h"
#include "regalloc/frame.h"
#include "regalloc/regalloc.h"
#include "select/scrub.h"

uint64_t passes_first_traits(const Options *options, const IrGlobal *function) {
  const IrAttributes *attributes = function->signature.function;
  uint64_t traits = 0;
  if (options->level && !ir_has(attributes, IR_OPTNONE)) traits |= OPTIMIZING;
  if (traits && !options->size_goal && !ir_has(attributes, IR_OPTSIZE) && !ir_has(attributes, IR_MINSIZE))
    traits |= FOR_SPEED;
  if (!options->exports_ir) traits |= COMPILING;
  if (options->optimizes) traits |= OPTIMIZER;
  if (gc_is_collected(function)) traits |= COLLECTED;
  if (options->check) traits |= CHECKING;
  if (options->verify_safepoints) traits |= VERIFYING_SAFEPOINTS;

  if (gc_may_be_rewritten(function, options)) traits |= MAY_REWRITE;
  if (function->coroutine) traits |= COROUTINES;
  if (function->strategy == IR_GC_SHADOW_STACK) traits |= SHADOW_STACK;
  if (ir_has_frame_tables(function->strategy)) traits |= FRAME_TABLE;
  if (function->requests.flags & IR_CALL_HOOKS) traits |= RARE_INTRINSICS;
  if (function->requests.flags & IR_SCRUB_GENERAL) traits |= SCRUBBING;
  return traits;
}

void passes_note_rarities(Unit *u, IrRarities rarities) {
  u->traits |= (rarities.needs_lowering ? RARE_INTRINSICS : 0) | (rarities.has_assembly ? ASSEMBLY : 0);
  if (rarities.casts_to_base) u->traits |= CASTS_TO_BASE;
  if (rarities.has_coroutines) u->traits |= COROUTINES;
  if (rarities.needs_anchor || rarities.has_funclets) u->traits |= ANCHORED;
  if (rarities.has_large_values && (u->traits & COMPILING || gc_is_collected(u->task->global)))
    u->traits |= LARGE_VALUES;
}

static void read_body(Unit *u) {
  IrModule *module = u->worker->compilation->module;
  const IrGlobal *function = u->task->global;
  u->body = (function->coroutine ? coroutines_load_body : module->load_body)(module, function, u->arena);
}

static void verify(Unit *u) {
  if (u->options->place_safepoints && gc_takes_polls(u->body->module, u->task->global)) u->traits |= POLLING;
  passes_note_rarities(u, u->rarities = ir_verify_function(u->body, u->scratch));
  if (u->traits & OPTIMIZER ? u->task->is_dead : u->options->output != OUTPUT_LLVM && !object_defines(u->task->global))
    u->traits |= FINISHED;
  else
    u->machine = machine_for_function(u->worker, u->task->global);
}

static void refuse_funclets(const Unit *u, bool is_refused, const char *reason) {
  if (is_refused && ir_has_funclets(u->body))
    trap_reject(u->scratch->trap, NO_POSITION, "funclets do not go with %s", reason);
}

static void lower_coroutines(Unit *u) {
  refuse_funclets(u, u->task->global->coroutine, "coroutines");
  /* Splitting starts by promoting allocas. */
  if (u->task->global->coroutine && u->traits & COLLECTED && u->traits & OPTIMIZING)
    gc_type_locals(u->body, true, u->scratch);
  u->body = coroutines_lower(u->body, u->task->global, u->traits & OPTIMIZING, u->scratch);
}

static void lower_intrinsics(Unit *u) {
  IrRarities rarities = {0};
  intrinsics_lower_function(u->body, u->target->architecture->intrinsics, u->machine->dag.reserved, u->options,
                            &rarities, u->scratch);
  passes_note_rarities(u, rarities);
}

static void lower_assembly(Unit *u) {
  AsmFunction *assembly = &u->task->assembly;
  asm_lower_function(u->body, &u->target->assembly, &u->machine->dag, &u->machine->mir, assembly, u->keep, u->scratch);
  if (assembly->statements.count && !assembly->is_assembled) u->traits |= FINISHED;
}

static void keep_bases(Unit *u) { gc_keep_marked_bases(u->body); }

static void dissolve(Unit *u) {
  if (!(u->traits & ANCHORED)) gc_dissolve_statepoints(u->body, u->options, u->scratch);
}

/* The poll's body may have anything in it. */
static void place_polls(Unit *u) {
  if (u->traits & OPTIMIZER) {
    gc_mark_polls(u->body, u->options, u->scratch);
    return;
  }
  gc_place_polls(u->body, u->options, u->scratch);
  u->rarities.has_assembly = u->rarities.has_large_values = u->rarities.needs_lowering = true;
  passes_note_rarities(u, u->rarities);
}

static void type_locals(Unit *u) {
  gc_type_locals(u->body, true, u->scratch);
  u->traits |= WORK(OPT_CHANGED);
}

static void lower_shadow_stack(Unit *u) {
  refuse_funclets(u, u->traits & ANCHORED, "a shadow stack");
  gc_lower_shadow_stack(u->body, u->options, u->scratch);
}

/* IR that is to be printed keeps its funclets, which the passes from here on do not know. */
static void outline_funclets(Unit *u) {
  refuse_funclets(u, u->traits & FRAME_TABLE, "a frame table");
  if (u->traits & COMPILING) {
    refuse_funclets(u, !u->target->object.unwind->has_funclets, "a system other than Windows");
    u->funclets = funclets_outline(u->body, u->traits & MAY_REWRITE, u->keep, u->scratch);
    return;
  }
  refuse_funclets(u, u->traits & MAY_REWRITE, "printing rewritten statepoints");
  if (ir_has_funclets(u->body)) u->traits &= ~(uint64_t)(OPTIMIZING | LARGE_VALUES);
}

static void lower_aggregates(Unit *u) { lower_large_aggregates(u->body, u->scratch); }

static void plan_safepoints(Unit *u) {
  bool promotes = (u->traits & (OPTIMIZING | IMPROVING)) == OPTIMIZING ||
                  (u->options->promotes_allocas && !ir_has(u->task->global->signature.function, IR_OPTNONE));
  const IrSightings *sightings = u->latest && u->latest->run == verify ? &u->rarities.sightings : NULL;
  u->gc = gc_plan_function(u->body, sightings, u->options, promotes, u->scratch);
  u->traits |= u->gc.needs;
}

static void type_allocas(Unit *u) { u->traits |= gc_type_allocas(u->body, &u->gc, u->scratch); }

static void promote_allocas(Unit *u) {
  bool is_for_speed_alone = (u->traits & (COMPILING | COLLECTED)) == COMPILING;
  if ((is_for_speed_alone ? opt_promote_if_raw : opt_promote_allocas)(u->body, u->scratch)) u->traits |= GC_PROMOTED;
}

static void simplify(Unit *u) { opt_simplify(u->body, !(u->traits & COMPILING), u->scratch); }
static void root_allocas(Unit *u) { gc_settle_allocas(u->body, &u->gc, u->scratch); }
static void verify_safepoints(Unit *u) { gc_verify_safepoints(u->body, u->scratch); }
static void bypass_assembly(Unit *u) { gc_bypass_assembly(u->body, u->scratch); }
static void lower_gcroots(Unit *u) { gcroot_keep_in_frame(u->body, u->scratch); }
static void rewrite_statepoints(Unit *u) { gc_rewrite_calls(u->body, &u->gc, u->scratch); }
static void export_statepoints(Unit *u) { gc_export_statepoints(u->body, u->scratch); }
static void list_statepoints(Unit *u) { gc_list_roots(u->body, &u->gc, u->scratch); }
static void retype_pads(Unit *u) { gc_retype_token_pads(u->body); }

/* The passes that follow share one search, since only the last of them changes the graph. */
static bool has_loops_to_tune(Unit *u) {
  if (!u->flow.node_count && !u->body->bases) {
    u->flow = ir_flow(u->body, u->arena);
    u->headers = opt_find_headers(&u->flow, u->arena);
  }
  return u->headers.count;
}

static void reduce_strength(Unit *u) {
  if (has_loops_to_tune(u)) opt_reduce_strength(u->body, &u->flow, u->headers, u->machine->dag.addressing, u->arena);
}

static void order_lanes(Unit *u) {
  if (u->machine->dag.actions[DAG_JOIN][TYPE_V32I8] == DAG_LEGAL && has_loops_to_tune(u))
    opt_order_lanes(u->body, &u->flow, u->headers, u->arena);
}

static void branch_for_selects(Unit *u) {
  if (u->machine->dag.guesses_branches_well && has_loops_to_tune(u))
    opt_branch_for_selects(u->body, &u->flow, u->headers, u->arena);
}

static void build_dag(Unit *u) { u->dag = dag_build(u->body, &u->flow, &u->machine->dag, u->options, u->arena); }

static void select_instructions(Unit *u) {
  u->mir = select_function(u->dag, &u->machine->mir, &u->machine->select, u->arena, u->scratch);
  frame_reserve_registers(u->mir);
}

static void demote(Unit *u) { demote_long_lived(u->mir, u->scratch); }
static void scrub(Unit *u) { scrub_returns(u->mir); }
static void take_snapshot(Unit *u) { u->snapshot = snapshot_take(u->mir, u->arena); }
static void allocate_registers(Unit *u) {
  u->traits |= regalloc_function(u->mir, !(u->traits & CROWDED), u->scratch) ? 0 : CROWDED;
}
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

/* A pass that only improves the code may be left out. */
// clang-format off
#define MUST(form, name, help, pass, when) {{name, help, false}, when, FORM_##form, .run = (pass)}
#define MAY(form, name, help, pass, when)  {{name, help, true}, when, FORM_##form, .run = (pass)}
#define OPT(name, help, pass, when)        {{name, help, true}, when, FORM_IR, .optimize = (pass)}
#define LOOP(name, help, pass, when)       OPT(name, help, pass, IMPROVING | WORK(OPT_LOOPS) | (when))
#define KEEP_UP(form, name, help, pass)    {{name, help, false}, OPTIMIZER, FORM_##form, .optimize = (pass)}
#define MODULE(name, help, step)           {{name, help, false}, OPTIMIZER, FORM_PUBLISHED, .run_on_module = (step)}
#define REPEAT(from, limit, when, work)    {{"repeat", "go back to '" from "' while there is work", true}, \
                                            IMPROVING | (when) | WORK(work), FORM_IR, .repeat = {from, limit}}

/* The rows that come more than once. */
#define PUBLISH        MUST(PUBLISHED, "publish", "let other functions see it", optimize_publish, OPTIMIZER)
#define RESUME         MUST(PUBLISHED, "resume", "take it up again", optimize_resume, OPTIMIZER)
#define TYPE_LOCALS    MUST(IR, "type-locals", "find the references in allocas", type_locals, \
                            COLLECTED | IMPROVING | PROMOTING | WORK(OPT_ALLOCAS))
#define DESCRIBE_CALLS OPT("describe-calls", "note what each call promises", opt_describe_calls, INLINING | WORK(OPT_CALLS))
#define APPLY_GLOBALS  OPT("apply-globals", "use constant arguments and variables", opt_apply_globals, IMPROVING)
#define SROA           OPT("sroa", "turn allocas into values", opt_split_allocas, IMPROVING | PROMOTING | WORK(OPT_ALLOCAS))
#define COMBINE        OPT("combine", "fold, number and forward values", opt_combine, IMPROVING | WORK(OPT_VALUES))
#define SIMPLIFY_CFG   OPT("simplify-cfg", "merge blocks, and make selects", opt_simplify_cfg, IMPROVING | WORK(OPT_BLOCKS))
#define CLEANUPS       OPT("cleanups", "drop and join funclets", opt_simplify_cleanups, IMPROVING | ANCHORED)
#define THREAD_JUMPS   OPT("thread-jumps", "skip branches that are decided", opt_thread_jumps, IMPROVING | LASTING | WORK(OPT_JUMPS))
#define ELIDE_COPIES   OPT("elide-copies", "make values where they are wanted", opt_elide_copies, IMPROVING | WORK(OPT_COPIES))
#define REMOVE_STORES  OPT("dead-stores", "remove stores that nothing reads", opt_remove_dead_stores, IMPROVING | LASTING | WORK(OPT_STORES))
#define SHORT_LOOPS    OPT("short-loops", "remove their polls", opt_remove_short_polls, IMPROVING | POLLING)
#define ESCAPE         OPT("escape", "keep objects out of the heap", opt_remove_allocations, IMPROVING | PROMOTING | WORK(OPT_OBJECTS))
#define SIMPLIFY       TYPE_LOCALS, SROA, COMBINE, SIMPLIFY_CFG
#define SIMPLIFY_ALL   SIMPLIFY, CLEANUPS, THREAD_JUMPS, ELIDE_COPIES, REMOVE_STORES, ESCAPE, REPEAT("type-locals", 24, 0, OPT_OBJECTS)

const Pass passes[] = {
  MUST(IR, "read",                  "read a body",                            read_body,           0),
  MUST(IR, "verify",                "verify it",                              verify,              0),
  MUST(IR, "lower-coroutines",      "split coroutines into their parts",      lower_coroutines,    COROUTINES),
  MUST(IR, "verify-safepoints",     "refuse unrelocated references",          verify_safepoints,   VERIFYING_SAFEPOINTS),
  MUST(IR, "keep-bases",            "keep the marks of casts that are bases", keep_bases,          COLLECTED | CASTS_TO_BASE),
  MUST(IR, "dissolve-statepoints",  "make explicit ones plain calls",         dissolve,            OPTIMIZER | OPTIMIZING | MAY_REWRITE),
  MUST(IR, "place-safepoints",      "inline polls, or mark their places",     place_polls,         POLLING),
  MUST(IR, "lower-shadow-stack",    "link gcroots into a list",               lower_shadow_stack,  SHADOW_STACK),

  /* The optimizer: each function alone, */
  MUST(IR, "begin",                 "hand it to the optimizer",               optimize_begin,      OPTIMIZER),
  DESCRIBE_CALLS, TYPE_LOCALS, SROA,
  OPT("expectations",               "make branch weights of them",            opt_weigh_expectations, IMPROVING | WORK(OPT_EXPECTATIONS)),
  SIMPLIFY_CFG,
  PUBLISH,
  MODULE("plan",                    "find what is live, constant and first",  optimize_plan),

  /* then each after its callees, */
  RESUME, APPLY_GLOBALS, DESCRIBE_CALLS,
  OPT("inline",                     "inline calls",                           opt_inline,          INLINING | WORK(OPT_INLINING)),
  SIMPLIFY_ALL,
  OPT("closures",                   "find what new objects call",             opt_resolve_closures,      IMPROVING),
  OPT("tail-recursion",             "turn it into loops",                     opt_remove_tail_recursion, IMPROVING),
  OPT("switch-tables",              "look constants up",                      opt_tabulate_switches,     IMPROVING),
  REPEAT("describe-calls", 10, 0, OPT_CALLS | OPT_INLINING),
  REPEAT("describe-calls", 1, LASTING, OPT_VALUES),
  REPEAT("describe-calls", 3, LASTING | SMALL, OPT_VALUES),
  OPT("barriers",                   "remove those of new objects",            opt_remove_barriers,       IMPROVING),
  SHORT_LOOPS,
  PUBLISH,
  MODULE("prune",                   "drop what is no longer needed",          optimize_prune),

  /* and then those that are left. */
  RESUME,
  KEEP_UP(PUBLISHED, "unbox",       "pass objects as their fields",           opt_unbox),
  KEEP_UP(IR, "arguments",          "drop them, or pass them by value",       opt_apply_signatures),
  APPLY_GLOBALS, DESCRIBE_CALLS, SIMPLIFY_ALL,
  LOOP("rotate",                    "put loops' tests at the bottom",         opt_rotate_loops,       WORK(OPT_NESTS)),
  LOOP("hoist",                     "move invariants out of loops",           opt_hoist_invariants,   0),
  LOOP("promote",                   "keep what loops update in registers",    opt_promote_in_loops,   0),
  COMBINE, SIMPLIFY_CFG,
  LOOP("loop-checks",               "remove checks that inductions pass",     opt_remove_loop_checks, 0),
  SHORT_LOOPS,
  LOOP("widen",                     "make inductions as wide as addresses",   opt_widen_inductions,   0),
  LOOP("replace-loops",             "by library calls, or their results",     opt_replace_loops,      0),
  LOOP("unroll-fully",              "unroll loops of few trips",              opt_unroll_fully,       0),
  LOOP("unswitch",                  "test invariants before loops",           opt_unswitch_loops,     0),
  COMBINE, SIMPLIFY_ALL,
  REPEAT("rotate", 3, 0, OPT_NESTS),
  OPT("escape",                     "say why the other objects stay",         opt_explain_allocations, IMPROVING),
  LOOP("carry-stores",              "forward stores to the next trip",        opt_carry_stores,       0),
  LOOP("vectorize",                 "make several trips at once",             opt_vectorize_loops,    0),
  LOOP("unroll",                    "unroll small counted loops",             opt_unroll_partly,      0),
  KEEP_UP(IR, "end-loops",          "release the work that they put off",     opt_end_loops),
  OPT("vectorize-blocks",           "pack like computations",                 opt_vectorize_blocks,   IMPROVING | FOR_SPEED),
  OPT("fold-allocations",           "make neighbours together",               opt_fold_allocations,   IMPROVING),
  OPT("inline",                     "inline allocators and barriers",         opt_inline_marked,      INLINING),
  SIMPLIFY,
  OPT("sink",                       "compute values where they are needed",   opt_sink,            IMPROVING),
  OPT("tail-calls",                 "mark them",                              opt_mark_tail_calls, IMPROVING),
  MUST(IR, "end",                   "hand it to the back end",                optimize_end,        OPTIMIZER),
  MUST(IR, "expand-polls",          "inline those that are still needed",     optimize_expand_polls, OPTIMIZER | POLLING),

  MUST(IR, "lower-intrinsics",      "rewrite rare intrinsics",                lower_intrinsics,    RARE_INTRINSICS),
  MUST(IR, "bypass-asm",            "follow references through assembly",     bypass_assembly,     ASSEMBLY | MAY_REWRITE),
  MUST(IR, "lower-asm",             "give inline assembly its registers",     lower_assembly,      ASSEMBLY | COMPILING),
  MUST(IR, "outline-funclets",      "make handlers functions",                outline_funclets,    ANCHORED),
  MUST(IR, "lower-aggregates",      "keep large values in memory",            lower_aggregates,    LARGE_VALUES),
  MUST(IR, "lower-gcroots",         "keep gcroots in the frame",              lower_gcroots,       FRAME_TABLE | COMPILING),
  MUST(IR, "plan-safepoints",       "find what the collector needs",          plan_safepoints,     0),
  MUST(IR, "type-allocas",          "find the references in allocas",         type_allocas,        GC_REWRITING),
  MAY(IR, "promote-allocas",        "turn allocas into values",               promote_allocas,     GC_PROMOTION),
  MAY(IR, "simplify",               "clean up after promotion",               simplify,            GC_PROMOTED | OPTIMIZING),
  MUST(IR, "root-allocas",          "report the allocas that are left",       root_allocas,        GC_REWRITING),
  MUST(IR, "rewrite-statepoints",   "make calls safepoints",                  rewrite_statepoints, GC_REWRITING),
  MUST(IR, "export-statepoints",    "write them as LLVM does",                export_statepoints,  GC_EXPORTING),
  MUST(IR, "list-statepoints",      "relocate explicit ones in place",        list_statepoints,    GC_LISTING),
  MUST(IR, "retype-pads",           "give token landing pads a value",        retype_pads,         GC_TOKEN_PADS),
  MAY(IR, "reduce-strength",        "suit loops' addresses to targets",       reduce_strength,     FOR_SPEED | COMPILING),
  MAY(IR, "order-lanes",            "build long vectors a lane at a time",    order_lanes,         FOR_SPEED | COMPILING),
  MAY(IR, "branch-selects",         "branch where selects hold loops up",     branch_for_selects,  FOR_SPEED | COMPILING),
  MUST(DAG, "build-dag",            "build and legalize the DAG",             build_dag,           0),
  MUST(MIR, "select",               "select instructions",                    select_instructions, 0),
  MUST(MIR, "scrub",                "clear registers at returns",             scrub,               SCRUBBING),
  MUST(MIR, "snapshot",             "copy the code, for the check",           take_snapshot,       CHECKING),
  MUST(MIR, "regalloc",             "allocate registers",                     allocate_registers,  0),
  MAY(MIR, "demote",                "keep huge live sets in the frame",       demote,              CROWDED),
  MUST(MIR, "snapshot",             "copy it again",                          take_snapshot,       CROWDED | CHECKING),
  MUST(MIR, "regalloc",             "allocate them at any cost",              allocate_registers,  CROWDED),
  MUST(MIR, "frame",                "lay out the frame",                      lay_out_frame,       0),
  MUST(CODE, "emit",                "lay out blocks and encode them",         emit,                0),
  MUST(CODE, "maps",                "encode the stack maps",                  encode_maps,         0),
  MUST(CODE, "tables",              "encode unwind and debug tables",         encode_tables,       0),
  MUST(CODE, "check",               "prove the code and its maps",            check,               CHECKING),
};
// clang-format on

const uint32_t pass_count = COUNT_OF(passes);
_Static_assert(COUNT_OF(passes) <= MOST_PASSES, "a schedule has room for every pass");

const belay_pass *belay_describe_pass(size_t index) { return index < pass_count ? &passes[index].info : NULL; }
