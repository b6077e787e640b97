#include "driver/pass_text.h"

#include "driver/diagnostic.h"
#include "support/words.h"

#include <ctype.h>

typedef enum Request {
  NOTHING = 0,
  NESTS = 1 << 0,     /* It runs the passes in the parentheses after it. */
  HAS_LEVEL = 1 << 1, /* A whole pipeline. */
  LOWERS = 1 << 2,    /* What any compilation does first. */
  PROMOTES = 1 << 3,  /* Allocas. */
  TIDIES = 1 << 4,    /* The optimizer inlines what it must. */
  OPTIMIZES = 1 << 5,
  POLLS = 1 << 6,
  REWRITES = 1 << 7,
  VERIFIES = 1 << 8,
  INTERNALIZES = 1 << 9,
  STRIPS_DEBUG = 1 << 10,
  STRIPS_NAMES = 1 << 11,
  DROPS_UNUSED = 1 << 12,
} Request;

/* With the names that the legacy pass manager had. */
static const struct {
  uint32_t requests;
  const char *names;
} rows[] = {
    {NESTS, "module cgscc function loop loop-mssa devirt repeat coro-cond"},
    {HAS_LEVEL, "default lto lto-pre-link thinlto thinlto-pre-link"},
    {POLLS, "place-safepoints"},
    {REWRITES, "rewrite-statepoints-for-gc"},
    {VERIFIES, "verify-safepoint-ir"},
    {INTERNALIZES, "internalize"},
    {STRIPS_DEBUG | STRIPS_NAMES, "strip"},
    {STRIPS_DEBUG, "strip-debug"},
    {STRIPS_NAMES, "strip-nondebug"},
    {LOWERS, "coro-early coro-split coro-cleanup shadow-stack-gc-lowering"},
    {PROMOTES, "mem2reg sroa scalarrepl"},
    {TIDIES, "always-inline elim-avail-extern"},
    {TIDIES | DROPS_UNUSED, "globaldce"},
    {DROPS_UNUSED, "globalopt"},
    {OPTIMIZES | DROPS_UNUSED,
     "inline inliner-wrapper inliner-wrapper-no-mandatory-first module-inline scc-oz-module-inliner "
     "partial-inliner ipsccp argpromotion deadargelim attributor attributor-cgscc attributor-light "
     "attributor-light-cgscc"},
    {OPTIMIZES, "instcombine aggressive-instcombine instsimplify simplifycfg early-cse "
                "early-cse-memssa gvn newgvn dse memcpyopt jump-threading correlated-propagation reassociate "
                "tailcallelim adce bdce dce licm lnicm indvars loop-rotate loop-deletion loop-idiom loop-unroll "
                "loop-unroll-full loop-unswitch simple-loop-unswitch loop-vectorize slp-vectorizer irce"},

    /* Analyses and checks; the input is always verified. */
    {NOTHING, "verify require invalidate no-op-* annotation-remarks transform-warning recompute-globalsaa tbaa basicaa "
              "basic-aa globals-aa scoped-noalias scoped-noalias-aa domtree loops lazy-value-info lazy-block-freq "
              "memdep memoryssa scalar-evolution targetlibinfo tti"},
    /* What code generation does in any case. */
    {NOTHING, "lower-expect lower-constant-intrinsics lower-guard-intrinsic lower-widenable-condition "
              "scalarize-masked-mem-intrin expand-reductions codegenprepare loop-reduce unreachableblockelim"},
    /* Preparations for other passes, and optimizations that alone are not worth a run of the optimizer. */
    {NOTHING, "annotation2metadata forceattrs inferattrs function-attrs functionattrs rpo-function-attrs "
              "rpo-functionattrs prune-eh ee-instrument loop-simplify lcssa name-anon-globals canonicalize-aliases "
              "instnamer assume-builder assume-simplify inject-tli-mappings add-discriminators cg-profile "
              "memprof-remove-attributes drop-unnecessary-assumes alloc-token globalsplit constmerge mergefunc "
              "strip-dead-prototypes strip-dead-debug-info sccp constprop die called-value-propagation "
              "callsite-splitting speculative-execution libcalls-shrinkwrap partially-inline-libcalls chr "
              "constraint-elimination mldst-motion gvn-hoist gvn-sink sink consthoist nary-reassociate slsr "
              "separate-const-offset-from-gep float2int div-rem-pairs mergeicmps flatten-cfg dfa-jump-threading "
              "jump-table-to-switch guard-widening move-auto-init infer-alignment alignment-from-assumptions "
              "infer-address-spaces redundant-dbg-inst-elim rel-lookup-table-converter hotcoldsplit iroutliner "
              "pgo-memop-opt openmp-opt openmp-opt-cgscc coro-elide coro-annotation-elide vector-combine "
              "load-store-vectorizer extra-vector-passes extra-simple-loop-unswitch-passes loop-instsimplify "
              "loop-simplifycfg loop-predication loop-distribute loop-fusion loop-flatten loop-interchange "
              "loop-load-elim loop-sink loop-versioning loop-versioning-licm loop-bound-split loop-data-prefetch "
              "loop-unroll-and-jam loop-idiom-vectorize loop-term-fold"},
};

typedef struct Reading {
  String text; /* What is left. */
  uint32_t requests;
  String level, kept_names;
  Error *error;
} Reading;

static bool accept(Reading *reading, char c) {
  String *text = &reading->text;
  while (text->length && isspace((unsigned char)*text->bytes)) *text = (String){text->bytes + 1, text->length - 1};
  if (!text->length || *text->bytes != c || !c) return false;
  *text = (String){text->bytes + 1, text->length - 1};
  return true;
}

static String take_until(Reading *reading, const char *stops) {
  String *text = &reading->text, word = {text->bytes, 0};
  while (word.length < text->length && !strchr(stops, text->bytes[word.length])) word.length++;
  *text = (String){text->bytes + word.length, text->length - word.length};
  return word;
}

static bool reject_syntax(Reading *reading, const char *expected) {
  return diagnostic_fail(reading->error, ERROR_INPUT, "expected %s in the list of passes, %s'%.*s'", expected,
                         reading->text.length ? "at " : "after ", (int)MIN(reading->text.length, 40),
                         reading->text.bytes);
}

/* Takes a name and its parameters. Returns false, or else sets whether other passes follow in parentheses. */
static bool take_pass(Reading *reading, bool *nests) {
  accept(reading, 0);
  String name = take_until(reading, "<>(), \t\r\n"), parameters = {0};
  if (!name.length) return reject_syntax(reading, "a name");
  if (accept(reading, '<')) {
    parameters = take_until(reading, ">");
    if (!accept(reading, '>')) return reject_syntax(reading, "'>'");
  }
  size_t row = 0;
  while (row < COUNT_OF(rows) && !words_contain(rows[row].names, name)) row++;
  if (row == COUNT_OF(rows))
    return diagnostic_fail(reading->error, ERROR_INPUT, "belay has no pass '%.*s', nor one that does its job",
                           (int)MIN(name.length, 80), name.bytes);
  uint32_t requests = rows[row].requests;
  if (requests & HAS_LEVEL) {
    if (!words_contain("O0 O1 O2 O3 Os Oz", parameters))
      return diagnostic_fail(reading->error, ERROR_INPUT, "the pipeline '%.*s' takes a level, as in '<O2>'",
                             STRING_ARGS(name));
    requests = parameters.bytes[1] == '0' ? TIDIES : OPTIMIZES | DROPS_UNUSED;
    if (requests & OPTIMIZES) reading->level = parameters;
  }
  if (requests & INTERNALIZES) reading->kept_names = parameters;
  if (string_equal(parameters, STRING("safepoint-ir"))) requests |= VERIFIES;
  if (string_equal(parameters, STRING("only-mandatory"))) requests = TIDIES;
  *nests = (requests & NESTS) != 0 || string_starts_with(name, STRING("extra-"));
  reading->requests |= requests & ~(uint32_t)NESTS;
  return true;
}

static bool read_passes(Reading *reading) {
  size_t depth = 0;
  for (accept(reading, ','); reading->text.length;) {
    bool nests = false;
    if (!take_pass(reading, &nests)) return false;
    if (nests && accept(reading, '(') && !accept(reading, ')')) {
      depth++;
      continue;
    }
    while (depth && accept(reading, ')')) depth--;
    if (!accept(reading, ',') && reading->text.length) return reject_syntax(reading, "','");
  }
  return !depth || reject_syntax(reading, "')'");
}

bool pass_text_apply(Settings *settings, String text, Error *error) {
  Reading reading = {.text = text, .level = STRING("O2"), .error = error};
  if (!read_passes(&reading)) return false;
  uint32_t requests = reading.requests;
  const char level[] = {requests & OPTIMIZES ? reading.level.bytes[1] : '0', 0};
  settings_set(settings, "O", level, error);
  Options *options = &settings->options;
  options->output = OUTPUT_LLVM;
  options->optimizes = requests & (TIDIES | OPTIMIZES);
  options->promotes_allocas = (requests & (PROMOTES | OPTIMIZES)) == PROMOTES;
  options->drops_unused = requests & DROPS_UNUSED;
  options->place_safepoints = requests & POLLS;
  options->verify_safepoints = requests & VERIFIES;
  options->rewrite_statepoints = requests & REWRITES ? CHOICE_YES : CHOICE_NO;
  settings->edits = (ModuleEdits){.is_for_opt = true,
                                  .lowers = requests & LOWERS,
                                  .internalizes = requests & INTERNALIZES,
                                  .strips_debug = requests & STRIPS_DEBUG,
                                  .strips_names = requests & STRIPS_NAMES,
                                  .kept_parameters = reading.kept_names,
                                  .kept_names = settings->edits.kept_names};
  return true;
}
