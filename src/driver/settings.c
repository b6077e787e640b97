#include "driver/settings.h"
#include "belay/belay.h"
#include "driver/diagnostic.h"
#include "driver/pass_text.h"

#include <stdlib.h>

enum { MOST_THREADS = 1024 };

typedef enum ValueKind {
  VALUE_FLAG,
  VALUE_FALSE, /* A flag that must be off. */
  VALUE_TEXT,
  VALUE_PASSES,
  VALUE_NUMBER, /* Up to `limit`. */
  VALUE_CHOICE, /* One of the words in the description's `value`, which stand for `meanings`. */
  VALUE_LEVEL,  /* Likewise, for a level and a SizeGoal above it. */
} ValueKind;

typedef struct Option {
  belay_option info;
  ValueKind kind;
  uint16_t offset, size; /* Of its field in Settings. With no field, the option is only checked. */
  uint32_t limit;
  uint8_t meanings[6];
} Option;

#define FIELD(member) .offset = offsetof(Settings, member), .size = sizeof(((Settings *)0)->member)

// clang-format off
static const Option options[] = {
  {{"O", "0|1|2|3|s|z", "optimization level (default 2)"},
   VALUE_LEVEL, .meanings = {0, 1, 2, 3, 2 | SIZE_SMALL << 2, 2 | SIZE_SMALLEST << 2}},
  {{"optimize", NULL, "run the optimizer first, at that level"},
   VALUE_FLAG, FIELD(options.optimizes)},
  {{"remarks", "PASS,...|all", "have its passes say what they did or declined"},
   VALUE_TEXT, FIELD(options.remarks)},
  {{"filetype", "asm|obj|null", "what to write"},
   VALUE_CHOICE, FIELD(options.output), .meanings = {OUTPUT_ASSEMBLY, OUTPUT_OBJECT, OUTPUT_NULL}},
  {{"emit", "llvm|dag|mir", "print that stage instead of compiling on"},
   VALUE_CHOICE, FIELD(options.output), .meanings = {OUTPUT_LLVM, OUTPUT_DAG, OUTPUT_MIR}},
  {{"bitcode", NULL, "write any IR as bitcode, not text"},
   VALUE_FLAG, FIELD(writes_bitcode)},
  {{"passes", "PASS,...", "print the IR as opt would leave it after these"}, .kind = VALUE_PASSES},
  {{"internalize-public-api-list", "NAME,...", "what the pass 'internalize' leaves public"},
   VALUE_TEXT, FIELD(edits.kept_names)},
  {{"mtriple", "TRIPLE", "the target, in place of the module's"},
   VALUE_TEXT, FIELD(options.triple)},
  {{"march", "x86-64|aarch64|arm", "the architecture, in place of the triple's"},
   VALUE_TEXT, FIELD(architecture)},
  {{"mcpu", "CPU", "the processor, for functions that name none"},
   VALUE_TEXT, FIELD(options.cpu)},
  {{"mattr", "+A,-B,...", "features to turn on and off"},
   VALUE_TEXT, FIELD(options.features)},
  {{"relocation-model", "static|pic", "whether code is position-independent (default static)"},
   VALUE_CHOICE, FIELD(options.position_independent), .meanings = {false, true}},
  {{"frame-pointer", "none|reserved|non-leaf-no-reserve|non-leaf|all", "which functions keep one, if they do not say"},
   VALUE_CHOICE, FIELD(options.frame_pointer),
   .meanings = {FRAME_POINTER_NONE, FRAME_POINTER_RESERVED, FRAME_POINTER_IF_CALLING, FRAME_POINTER_NON_LEAF,
                FRAME_POINTER_ALL}},
  {{"code-model", "tiny|small|kernel|medium|large", "how far apart code and data may be"},
   VALUE_CHOICE, FIELD(options.code_model),
   .meanings = {CODE_MODEL_SMALL, CODE_MODEL_SMALL, CODE_MODEL_KERNEL, CODE_MODEL_MEDIUM, CODE_MODEL_LARGE}},
  {{"large-data-threshold", "N", "in the medium model, the most bytes that a near variable has"},
   VALUE_NUMBER, FIELD(options.large_data_threshold), .limit = INT32_MAX},
  {{"stackrealign", NULL, "do not trust callers to align the stack"},
   VALUE_FLAG, FIELD(options.realigns_stack)},
  {{"stack-alignment", "N", "how far callers align it, if less than the ABI says"},
   VALUE_NUMBER, FIELD(options.stack_alignment), .limit = INT32_MAX},
  {{"tailcallopt", NULL, "guarantee the tail calls of fastcc, as tailcc does"},
   VALUE_FLAG, FIELD(options.guarantees_tail_calls)},
  {{"disable-tail-calls", NULL, "make only the tail calls that are guaranteed"},
   VALUE_FLAG, FIELD(options.disables_tail_calls)},
  {{"trap-unreachable", NULL, "trap wherever 'unreachable' is reached"},
   VALUE_FLAG, FIELD(options.traps_unreachable)},
  {{"function-sections", NULL, "give each function a section of its own"},
   VALUE_FLAG, FIELD(options.function_sections)},
  {{"data-sections", NULL, "give each variable a section of its own"},
   VALUE_FLAG, FIELD(options.data_sections)},
  {{"align-all-functions", "N", "align each function to 2 to the power of N bytes"},
   VALUE_NUMBER, FIELD(options.function_alignment_log), .limit = 24},
  {{"stack-size-section", NULL, "list the sizes of frames in .stack_sizes"},
   VALUE_FLAG, FIELD(options.lists_stack_sizes)},
  {{"dwarf-version", "0|2|3|4|5", "the version of DWARF, or 0 for the module's"},
   VALUE_CHOICE, FIELD(options.dwarf_version), .meanings = {0, 2, 3, 4, 5}},
  {{"strict-dwarf", NULL, "leave out what only a later version has"},
   VALUE_FLAG, FIELD(options.strict_dwarf)},

  {{"rewrite-statepoints", NULL, "make calls safepoints (default: in gc functions that have none)"},
   VALUE_FLAG, FIELD(options.rewrite_statepoints)},
  {{"gc-strategy", "NAME,...", "strategies of the front end's own that stand for statepoints"},
   VALUE_TEXT, FIELD(strategies)},
  {{"place-safepoints", NULL, "inline gc.safepoint_poll at entries and in loops"},
   VALUE_FLAG, FIELD(options.place_safepoints)},
  {{"spp-all-backedges", NULL, "poll even in the loops that have a safepoint"},
   VALUE_FLAG, FIELD(options.polls_all_loops)},
  {{"spp-no-call", NULL, "the same: do not count on calls to poll"},
   VALUE_FLAG, FIELD(options.distrusts_calls)},
  {{"spp-no-backedge", NULL, "place no polls in loops"},
   VALUE_FLAG, FIELD(options.omits_loop_polls)},
  {{"spp-no-entry", NULL, "place no polls at entries"},
   VALUE_FLAG, FIELD(options.omits_entry_polls)},
  {{"verify-safepoints", NULL, "refuse uses of references that were not relocated"},
   VALUE_FLAG, FIELD(options.verify_safepoints)},
  {{"gc-map", "llvm|compact|both", "which maps to write (default llvm)"},
   VALUE_CHOICE, FIELD(options.maps), .meanings = {MAP_LLVM, MAP_COMPACT, MAP_LLVM | MAP_COMPACT}},
  {{"max-registers-for-gc-values", "N", "roots allowed in registers (default 0; all with a compact map)"},
   VALUE_NUMBER, FIELD(options.max_register_roots), .limit = INT32_MAX},
  {{"use-registers-for-deopt-values", NULL, "allow deopt state there (default: if roots are allowed)"},
   VALUE_FLAG, FIELD(options.deopt_in_registers)},
  {{"enable-implicit-null-checks", NULL, "let loads and stores fault in place of !make.implicit branches"},
   VALUE_FLAG, FIELD(options.has_implicit_null_checks)},
  {{"address-map", NULL, "let the runtime tell each address's function, line and inlined calls"},
   VALUE_FLAG, FIELD(options.writes_address_map)},
  {{"check", NULL, "prove register allocation, frames and maps right"},
   VALUE_FLAG, FIELD(options.check)},

  {{"j", "N", "threads, or 0 for the cores available; the output is the same"},
   VALUE_NUMBER, FIELD(options.threads), .limit = MOST_THREADS},
  {{"jobserver", NULL, "borrow threads from make, if it offers them"},
   VALUE_FLAG, FIELD(uses_jobserver)},
  {{"assembler", "PROGRAM", "the GNU assembler to run on inline assembly"},
   VALUE_TEXT, FIELD(assembler)},

  {{"time-passes", NULL, "report the time that each pass takes"},
   VALUE_FLAG, FIELD(time_passes)},
  {{"print-after", "PASS", "print what that pass leaves, instead of compiling on"},
   VALUE_TEXT, FIELD(print_after)},
  {{"disable-pass", "PASS,...", "leave out optional passes"},
   VALUE_TEXT, FIELD(disabled_passes)},
  {{"verify-each", NULL, "verify the IR after each pass"},
   VALUE_FLAG, FIELD(verifies_each)},
  {{"opt-bisect-limit", "N", "take only the first N steps, each an optional pass on one function"},
   VALUE_NUMBER, FIELD(bisect_limit), .limit = INT32_MAX},

  {{"verify-machineinstrs", NULL, "the same as --check"},
   VALUE_FLAG, FIELD(options.check)},
  {{"float-abi", "default|hard", "with hard, the triple need not say so"},
   VALUE_CHOICE, FIELD(has_hard_float), .meanings = {false, true}},
  {{"x86-asm-syntax", "att", "the only syntax"}, .kind = VALUE_CHOICE},
  {{"exception-model", "default|dwarf", "the only model"}, .kind = VALUE_CHOICE},
  {{"thread-model", "posix", "the only model"}, .kind = VALUE_CHOICE},
  {{"opaque-pointers", NULL, "accepted; both kinds of pointer are always read"}, .kind = VALUE_FLAG},
  {{"fast-isel", NULL, "accepted; there is one instruction selector"}, .kind = VALUE_FLAG},
  {{"global-isel", NULL, "likewise"}, .kind = VALUE_FLAG},
  {{"asm-verbose", NULL, "accepted; it would only add comments"}, .kind = VALUE_FLAG},
  {{"addrsig", NULL, "accepted; linkers take every address as significant"}, .kind = VALUE_FLAG},
  {{"disable-verify", NULL, "accepted; the input is verified all the same"}, .kind = VALUE_FLAG},
  {{"enable-tbaa", NULL, "accepted; it only permits an optimization"}, .kind = VALUE_FLAG},
  {{"enable-no-infs-fp-math", NULL, "likewise"}, .kind = VALUE_FLAG},
  {{"enable-no-nans-fp-math", NULL, "likewise"}, .kind = VALUE_FLAG},
  {{"enable-no-signed-zeros-fp-math", NULL, "likewise"}, .kind = VALUE_FLAG},
  {{"enable-no-trapping-fp-math", NULL, "likewise"}, .kind = VALUE_FLAG},
  {{"enable-unsafe-fp-math", NULL, "likewise"}, .kind = VALUE_FLAG},
  {{"fp-contract", "fast|on", "likewise"}, .kind = VALUE_CHOICE},
  {{"regalloc", "default|fast|basic|greedy", "accepted; there is one register allocator"}, .kind = VALUE_CHOICE},
  {{"debugger-tune", "gdb|lldb", "accepted; both read the same DWARF"}, .kind = VALUE_CHOICE},
  {{"no-x86-call-frame-opt", NULL, "accepted; arguments are never pushed"}, .kind = VALUE_FLAG},
  {{"no-integrated-as", NULL, "accepted; assembly text is always for the system's assembler"}, .kind = VALUE_FLAG},
  {{"x", "ir", "the only language"}, .kind = VALUE_CHOICE},
  {{"meabi", "default|gnu", "the only ABI"}, .kind = VALUE_CHOICE},
  {{"spp-split-backedge", NULL, "accepted; a poll is always on the edge itself"}, .kind = VALUE_FLAG},
  {{"spp-counted-loop-trip-width", "N", "accepted; it only permits a loop to go without polls"},
   VALUE_NUMBER, .limit = INT32_MAX},
  {{"spp-rematerialization-threshold", "N", "accepted; constant offsets are always computed again"},
   VALUE_NUMBER, .limit = INT32_MAX},
  {{"rs4gc-remat-derived-at-uses", NULL, "likewise"}, .kind = VALUE_FLAG},
  {{"fixup-allow-gcptr-in-csr", NULL, "accepted; -max-registers-for-gc-values alone decides"}, .kind = VALUE_FLAG},
  {{"emulated-tls", NULL, "accepted only as false"}, VALUE_FALSE, FIELD(may_emulate_tls)},
};
// clang-format on

Settings settings_default(void) {
  return (Settings){.may_emulate_tls = true,
                    .options = {.output = OUTPUT_OBJECT,
                                .level = 2,
                                .large_data_threshold = THRESHOLD_UNSTATED,
                                .rewrite_statepoints = CHOICE_UNSTATED,
                                .deopt_in_registers = CHOICE_UNSTATED,
                                .maps = MAP_LLVM,
                                .max_register_roots = ROOTS_AS_MAPS_ALLOW,
                                .threads = 1},
                    .bisect_limit = NO_BISECT_LIMIT};
}

const belay_option *belay_describe_option(size_t index) {
  return index < COUNT_OF(options) ? &options[index].info : NULL;
}

/* The place of a word among "a|b|c", or -1. */
static int find_choice(const char *choices, const char *word) {
  for (int index = 0;; index++) {
    size_t length = strcspn(choices, "|");
    if (string_equal((String){choices, length}, string_of(word))) return index;
    if (!choices[length]) return -1;
    choices += length + 1;
  }
}

static bool is_flag(const Option *option) { return option->kind == VALUE_FLAG || option->kind == VALUE_FALSE; }

static bool parse_value(const Option *option, const char *value, uint64_t *number) {
  if (option->kind == VALUE_NUMBER) {
    char *end;
    *number = strtoull(value, &end, 10);
    return *value >= '0' && *value <= '9' && !*end && *number <= option->limit;
  }
  int index = find_choice(is_flag(option) ? "0|1|false|true|False|True|FALSE|TRUE" : option->info.value, value);
  if (index < 0) return false;
  *number = is_flag(option) ? (unsigned)index % 2 : option->meanings[index];
  return true;
}

bool settings_set(Settings *settings, const char *name, const char *value, Error *error) {
  const Option *option = options;
  while (strcmp(option->info.name, name) != 0)
    if (++option == options + COUNT_OF(options))
      return diagnostic_fail(error, ERROR_INPUT, "unknown option '%s'", name);
  const char *expected = option->info.value ? option->info.value : "true|false";
  if (!value && !is_flag(option))
    return diagnostic_fail(error, ERROR_INPUT, "option '%s' needs a value: %s", name, expected);

  if (option->kind == VALUE_PASSES) return pass_text_apply(settings, string_of(value), error);
  char *field = (char *)settings + option->offset;
  uint64_t number = 1;
  if (option->kind == VALUE_TEXT) {
    *(String *)field = string_of(value);
  } else if (!value || parse_value(option, value, &number)) {
    if (option->kind == VALUE_FALSE && number)
      return diagnostic_fail(error, ERROR_INPUT, "option '%s' is not supported", name);
    if (option->kind == VALUE_LEVEL) settings->options.level = number & 3, settings->options.size_goal = number >> 2;
    memcpy(field, &number, option->size);
  } else if (option->kind == VALUE_NUMBER) {
    return diagnostic_fail(error, ERROR_INPUT, "option '%s' takes a number from 0 to %u, not '%s'", name, option->limit,
                           value);
  } else {
    return diagnostic_fail(error, ERROR_INPUT, "option '%s' takes %s, not '%s'", name, expected, value);
  }
  return true;
}
