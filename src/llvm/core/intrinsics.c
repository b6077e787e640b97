/* Intrinsics by number. The numbers are belay's own, as they differ between LLVM's releases too. */
#include "graph/attribute.h"
#include "llvm/core/core.h"

/* Signatures are as ir/intrinsics.h writes them. The first capital, and each of i, n, p, q and *, is a type that the
 * caller chooses and the name spells. Here, besides, r is the plain pointer, and = is the type that was last chosen. */
// clang-format off
static const char *const usual_signatures[IR_INTRINSIC_COUNT] = {
#define X(name, stem, signature, properties) [IR_INTRINSIC_##name] = (signature),
  IR_INTRINSICS(X)
#undef X
};

#define ROW(name, text) [IR_INTRINSIC_##name] = (text)
static const char *const other_signatures[IR_INTRINSIC_COUNT] = {
  ROW(MASKED_EXPANDLOAD, "V:rmV"), ROW(MASKED_COMPRESSSTORE, "v:Vrm"), ROW(VA_COPY, "v:p="), ROW(RETURNADDRESS, "r:#w"),
  ROW(THREADLOCAL_ADDRESS, "p:="), ROW(LOAD_RELATIVE, "r:rn"), ROW(INVARIANT_START, "r:#xp"), ROW(INVARIANT_END, "v:r#xp"),
  ROW(DBG_DECLARE, "v:ttt"), ROW(DBG_VALUE, "v:ttt"), ROW(DBG_ASSIGN, "v:tttttt"), ROW(CLEAR_CACHE, "v:rr"),
  ROW(STACKGUARD, "r:"), ROW(STACKPROTECTOR, "v:rr"), ROW(LOCALRECOVER, "r:rr#w"), ROW(ANNOTATION, "I:Ip=w"),
  ROW(PTR_ANNOTATION, "P:Pp=w="), ROW(VAR_ANNOTATION, "v:pp=w="), ROW(GCROOT, "v:rr"), ROW(GCREAD, "r:rr"),
  ROW(GCWRITE, "v:rrr"), ROW(GC_STATEPOINT, "k:#x#wp#w#w."), ROW(GC_RESULT, "*:k"), ROW(GC_RELOCATE, "*:k#w#w"),
  ROW(GC_GET_POINTER_BASE, "p:p"), ROW(PATCHPOINT, "*:#x#wr#w."), ROW(ACTIVE_LANE_MASK, "J:n="),
  ROW(PRESERVE_STATIC_OFFSET, "r:r"), ROW(ADJUST_TRAMPOLINE, "r:r"), ROW(INIT_TRAMPOLINE, "v:rrr"), ROW(SETJMP, "w:r"),
  ROW(LONGJMP, "v:r"),
};

/* Targets' intrinsics that front ends ask for by number; theirs follow the IR's. The others are declared by name.
 * A digit is a row of `vectors`. */
static const struct { uint8_t kind, count; } vectors[] = {
  {IR_TYPE_INTEGER, 8}, {IR_TYPE_INTEGER, 16}, {IR_TYPE_INTEGER, 32}, {IR_TYPE_FLOAT, 4}, {IR_TYPE_FLOAT, 8}};
static const struct { const char *name, *signature; } of_targets[] = {
  {"llvm.x86.ssse3.pshuf.b.128", "1:11"}, {"llvm.x86.avx2.pshuf.b", "2:22"}, {"llvm.x86.sse.rcp.ps", "3:3"},
  {"llvm.x86.sse.rsqrt.ps", "3:3"}, {"llvm.x86.avx.rcp.ps.256", "4:4"}, {"llvm.x86.avx.rsqrt.ps.256", "4:4"},
  {"llvm.aarch64.neon.tbl1", "V:1V"}, {"llvm.aarch64.neon.tbl2", "V:11V"}, {"llvm.aarch64.neon.tbl3", "V:111V"},
  {"llvm.aarch64.neon.tbl4", "V:1111V"}, {"llvm.arm.neon.vtbl1", "0:00"}, {"llvm.arm.neon.vtbl2", "0:000"},
  {"llvm.arm.neon.vtbl3", "0:0000"}, {"llvm.arm.neon.vtbl4", "0:00000"},
};

/* The attributes that LLVM gives a declaration: letters for those of the function, and after each comma, for those of
 * the result and then of each parameter. One that only computes, and is in no row, has the first row's. */
static const uint8_t lettered[128] = {
  ['c'] = IR_NOCALLBACK, ['f'] = IR_NOFREE, ['s'] = IR_NOSYNC, ['u'] = IR_NOUNWIND, ['w'] = IR_WILLRETURN,
  ['p'] = IR_SPECULATABLE, ['n'] = IR_NOCREATEUNDEFORPOISON, ['k'] = IR_COLD, ['x'] = IR_NORETURN, ['v'] = IR_CONVERGENT,
  ['A'] = IR_NOALIAS, ['R'] = IR_READONLY, ['W'] = IR_WRITEONLY, ['C'] = IR_CAPTURES, ['N'] = IR_NONNULL,
  ['U'] = IR_NOUNDEF, ['Z'] = IR_READNONE,
};

enum { READS = 1, WRITES = 2, BOTH = 3, ARGUMENTS = 1, HIDDEN = 4, ALL = IR_EACH_MEMORY_KIND, UNSTATED = BOTH * ALL };

typedef struct Profile {
  const char *letters;
  uint16_t memory;
  const uint16_t *intrinsics; /* Ends with 0. */
} Profile;

#define I(name) IR_INTRINSIC_##name,
#define PROFILE(letters, memory, list) {letters, memory, (const uint16_t[]){list 0}}
static const Profile profiles[] = {
  PROFILE("cfsuwpn", 0, ),
  PROFILE("cfsuwp", 0, I(ABS) I(CTLZ) I(CTTZ) I(SSHL_SAT) I(USHL_SAT) I(TAN) I(ASIN) I(ACOS) I(ATAN) I(ATAN2) I(SINH) I(COSH)
    I(TANH) I(SINCOS) I(MODF) I(REDUCE_ADD) I(REDUCE_MUL) I(REDUCE_AND) I(REDUCE_OR) I(REDUCE_XOR) I(REDUCE_SMAX)
    I(REDUCE_SMIN) I(REDUCE_UMAX) I(REDUCE_UMIN) I(REDUCE_FADD) I(REDUCE_FMUL) I(REDUCE_FMAX) I(REDUCE_FMIN)
    I(REDUCE_FMAXIMUM) I(REDUCE_FMINIMUM) I(OBJECTSIZE) I(STRIP_INVARIANT_GROUP) I(VECTOR_REVERSE) I(SMUL_FIX)
    I(SMUL_FIX_SAT) I(UMUL_FIX) I(UMUL_FIX_SAT) I(DBG_DECLARE) I(DBG_VALUE) I(DBG_LABEL) I(DBG_ASSIGN)),
  PROFILE("cfsuw", 0, I(FRAMEADDRESS) I(RETURNADDRESS) I(ADDRESSOFRETURNADDRESS) I(THREAD_POINTER) I(EXPECT)
    I(EXPECT_WITH_PROBABILITY) I(DONOTHING) I(STEPVECTOR) I(LOCALRECOVER) I(SDIV_FIX) I(SDIV_FIX_SAT) I(UDIV_FIX)
    I(UDIV_FIX_SAT) I(COMPRESS) I(GC_RESULT) I(GC_RELOCATE)),
  PROFILE("cfsuw", UNSTATED, I(VA_START) I(VA_END) I(VA_COPY) I(STACKSAVE) I(STACKRESTORE) I(READCYCLECOUNTER) I(STACKGUARD)
    I(STACKPROTECTOR) I(LOCALESCAPE) I(STACKADDRESS)),
  PROFILE("cfsuw", BOTH * HIDDEN, I(SIDEEFFECT) I(FAKE_USE) I(NOALIAS_SCOPE_DECL) I(ANNOTATION) I(VAR_ANNOTATION)
    I(GET_ROUNDING) I(SET_ROUNDING)),
  PROFILE("cfuw,,AWC,ARC", BOTH * ARGUMENTS, I(MEMCPY) I(MEMCPY_INLINE)),
  PROFILE("cfuw,,WC,RC", BOTH * ARGUMENTS, I(MEMMOVE)),
  PROFILE("cfuw,,WC", WRITES * ARGUMENTS, I(MEMSET) I(MEMSET_INLINE)),
  PROFILE("cfsuw,,C", BOTH * ARGUMENTS, I(LIFETIME_START) I(LIFETIME_END)),
  PROFILE("cfsuw,,C", READS * ARGUMENTS, I(MASKED_LOAD)),
  PROFILE("cfsuw,,,C", WRITES * ARGUMENTS, I(MASKED_STORE) I(MASKED_COMPRESSSTORE)),
  PROFILE("cfsuw", READS * ALL, I(MASKED_GATHER) I(READ_REGISTER)),
  PROFILE("cfsuw", WRITES * ALL, I(MASKED_SCATTER)),
  PROFILE("cfsuw,,RC", BOTH * (ARGUMENTS | HIDDEN), I(PREFETCH)),
  PROFILE("cfsuwp,N,N", 0, I(THREADLOCAL_ADDRESS)),
  PROFILE("cfsuw,,U", WRITES * HIDDEN, I(ASSUME)),
  PROFILE("cfsuw,,ZC", 0, I(GC_GET_POINTER_BASE) I(GC_GET_POINTER_OFFSET)),
  PROFILE("vcfsuw", 0, I(IS_CONSTANT)),
  PROFILE("kxu", WRITES * HIDDEN, I(TRAP) I(UBSANTRAP)),
  PROFILE("u", UNSTATED, I(DEBUGTRAP) I(READ_VOLATILE_REGISTER) I(CLEAR_CACHE) I(GCROOT) I(SETJMP)),
  PROFILE("u", 0, I(EH_TYPEID_FOR)),
  PROFILE("xu", UNSTATED, I(LONGJMP)),
  PROFILE("cfsw", UNSTATED, I(STACKMAP)),
};
// clang-format on

/* NULL for a number that is none, and for a row of the IR's table that stands for a whole family. */
static const char *signature_of(unsigned id) {
  if (id >= IR_INTRINSIC_COUNT)
    return id - IR_INTRINSIC_COUNT < COUNT_OF(of_targets) ? of_targets[id - IR_INTRINSIC_COUNT].signature : NULL;
  const char *signature = other_signatures[id] ? other_signatures[id] : usual_signatures[id];
  return signature && !strchr(signature, '~') ? signature : NULL;
}

static const char *plain_name(unsigned id) {
  static const char *const names[IR_INTRINSIC_COUNT] = {
#define X(name, stem, ...) [IR_INTRINSIC_##name] = "llvm." stem,
      IR_INTRINSICS(X)
#undef X
  };
  return !signature_of(id)         ? "not_intrinsic"
         : id < IR_INTRINSIC_COUNT ? names[id]
                                   : of_targets[id - IR_INTRINSIC_COUNT].name;
}

static const char *require_signature(unsigned id) {
  if (!signature_of(id)) llvm_fatal("%u is the number of no intrinsic", id);
  return signature_of(id);
}

static bool is_capital(char letter) { return letter >= 'A' && letter <= 'Z'; }

static const Profile *find_profile(IrIntrinsic intrinsic) {
  for (const Profile *profile = profiles; profile < profiles + COUNT_OF(profiles); profile++)
    for (const uint16_t *listed = profile->intrinsics; *listed; listed++)
      if (*listed == intrinsic) return profile;
  return ir_intrinsic_has(intrinsic, IR_OP_COMPUTES) ? profiles : NULL;
}

void give_intrinsic_attributes(Value *function) {
  Graph *graph = graph_of(function);
  IrIntrinsic intrinsic = function->global->traits.intrinsic;
  const char *signature = signature_of(intrinsic);
  if (!signature) return;
  uint32_t place = PLACE_FIRST_PARAMETER;
  for (const char *letter = strchr(signature, ':') + 1; *letter && *letter != '.'; place += *letter++ != '#')
    if (*letter == '#' && place - PLACE_FIRST_PARAMETER < function->inner->count)
      graph_add_attribute(function, place, graph_attribute(graph, IR_IMMARG, 0));
  const Profile *profile = find_profile(intrinsic);
  if (place != PLACE_FIRST_PARAMETER + function->inner->count) function->attributes = NULL;
  if (place != PLACE_FIRST_PARAMETER + function->inner->count || !profile) return;
  if (profile->memory != UNSTATED)
    graph_add_attribute(function, PLACE_FUNCTION, graph_attribute(graph, IR_MEMORY, profile->memory));
  place = PLACE_FUNCTION;
  for (const char *letter = profile->letters; *letter; place += *letter++ == ',')
    if (*letter != ',') graph_add_attribute(function, place, graph_attribute(graph, lettered[(int)*letter], 0));
}

API unsigned LLVMLookupIntrinsicID(const char *name, size_t length) {
  IrIntrinsic intrinsic = ir_find_intrinsic((String){name, length});
  for (unsigned i = 0; intrinsic == IR_UNKNOWN_INTRINSIC && i < COUNT_OF(of_targets); i++) {
    String known = string_of(of_targets[i].name);
    bool may_go_on = is_capital(*of_targets[i].signature) && length > known.length && name[known.length] == '.';
    if (string_equal((String){name, may_go_on ? known.length : length}, known)) return IR_INTRINSIC_COUNT + i;
  }
  return signature_of(intrinsic) ? intrinsic : 0;
}

API unsigned LLVMGetIntrinsicID(Value *value) {
  if (!graph_is_function(value) || !value->global->traits.intrinsic) return 0;
  return LLVMLookupIntrinsicID(graph_name(value).bytes, graph_name(value).length);
}

API Bool LLVMIntrinsicIsOverloaded(unsigned id) { return strpbrk(require_signature(id), "TIFPVJGinpq*") != NULL; }

static Type *fixed_type(Graph *graph, char letter, Type *capital) {
  static const uint8_t bits[128] = {['b'] = 1, ['c'] = 8, ['w'] = 32, ['x'] = 64};
  static const uint8_t kinds[128] = {
      ['d'] = IR_TYPE_DOUBLE, ['r'] = IR_TYPE_POINTER, ['t'] = IR_TYPE_METADATA, ['k'] = IR_TYPE_TOKEN};
  if (letter >= '0' && letter <= '9') {
    Type *element = vectors[letter - '0'].kind == IR_TYPE_FLOAT ? graph_simple_type(graph, IR_TYPE_FLOAT)
                                                                : graph_integer_type(graph, 8);
    return graph_sequence_type(IR_TYPE_VECTOR, element, vectors[letter - '0'].count);
  }
  if (letter == 'e') return graph_scalar_type(capital);
  if (letter == 'm') return graph_lanewise_type(graph_integer_type(graph, 1), capital);
  return bits[(int)letter] ? graph_integer_type(graph, bits[(int)letter])
                           : graph_simple_type(graph, kinds[(int)letter]);
}

enum { MOST_TYPES = 16 };

static bool stands_for_type(char letter) { return !strchr("{}:#.", letter); }
static bool is_overload(char letter, bool follows_capital) {
  return is_capital(letter) ? !follows_capital : strchr("inpq*", letter) != NULL;
}

API Type *LLVMIntrinsicGetType(Graph *graph, unsigned id, Type *const *overloads, size_t overload_count) {
  const char *signature = require_signature(id);
  char letters[MOST_TYPES];
  Type *types[MOST_TYPES], *capital = NULL;
  uint32_t count = 0, chosen = 0, result_count = 0;
  for (const char *letter = signature; *letter; letter++) {
    if (*letter == ':') result_count = count;
    if (!stands_for_type(*letter)) continue;
    bool is_chosen = is_overload(*letter, capital);
    if (is_chosen && chosen++ == overload_count)
      llvm_fatal("%s needs more types than %zu", plain_name(id), overload_count);
    types[count] = is_chosen || *letter == '=' ? overloads[chosen - 1] : is_capital(*letter) ? capital : NULL;
    if (is_capital(*letter)) capital = types[count];
    letters[count++] = *letter;
  }
  for (uint32_t i = 0; i < count; i++)
    if (!types[i]) types[i] = fixed_type(graph, letters[i], capital);
  Type *result = result_count == 1 ? types[0] : graph_struct_type(graph, types, result_count, false);
  return graph_function_type(result, types + result_count, count - result_count, strchr(signature, '.'));
}

static String name_of(Graph *graph, unsigned id, Type *const *overloads, size_t count) {
  Buffer name = {.arena = graph_scratch(graph)};
  require_signature(id);
  buffer_print(&name, plain_name(id));
  for (size_t i = 0; i < count; i++) {
    buffer_put8(&name, '.');
    graph_mangle_type(&name, overloads[i]);
  }
  return buffer_string(&name);
}

API const char *LLVMIntrinsicGetName(unsigned id, size_t *length) {
  return GIVE_TEXT(string_of(plain_name(id)), length);
}

API char *LLVMIntrinsicCopyOverloadedName(unsigned id, Type **overloads, size_t count, size_t *length) {
  String name =
      count ? name_of(overloads[0]->graph, id, overloads, count) : string_of(LLVMIntrinsicGetName(id, length));
  *length = name.length;
  return llvm_message(name);
}

API char *LLVMIntrinsicCopyOverloadedName2(Module *module, unsigned id, Type **overloads, size_t count,
                                           size_t *length) {
  (void)module;
  return LLVMIntrinsicCopyOverloadedName(id, overloads, count, length);
}

Value *declare_intrinsic(Module *module, unsigned intrinsic, Type *const *overloads, size_t count) {
  String name = name_of(module->graph, intrinsic, overloads, count);
  Value *known = graph_find_name(&module->names, name);
  return known ? known
               : LLVMGetOrInsertFunction(module, name.bytes, name.length,
                                         LLVMIntrinsicGetType(module->graph, intrinsic, overloads, count));
}

API Value *LLVMGetIntrinsicDeclaration(Module *module, unsigned id, Type **overloads, size_t count) {
  return declare_intrinsic(module, id, overloads, count);
}

/* The declaration that a call of this type should have, or NULL if no choice of types gives it. */
static Value *declare_for_type(Module *module, unsigned id, Type *type) {
  Type *overloads[MOST_TYPES], *result = type->element;
  const char *signature = signature_of(id);
  uint64_t place = 0, result_count = *signature == '{' ? result->count : 1;
  size_t count = 0;
  bool follows_capital = false;
  for (const char *letter = signature; *letter; letter++) {
    if (!stands_for_type(*letter)) continue;
    if (place == result_count + type->count) return NULL;
    Type *given = place >= result_count ? type->members[place - result_count]
                  : *signature == '{'   ? graph_member_type(result, place)
                                        : result;
    if (is_overload(*letter, follows_capital)) overloads[count++] = given;
    follows_capital |= is_capital(*letter);
    place++;
  }
  if (LLVMIntrinsicGetType(module->graph, id, overloads, count) != type) return NULL;
  Value *declaration = declare_intrinsic(module, id, overloads, count);
  return declaration->inner == type ? declaration : NULL;
}

void spell_out_intrinsics(Value *first) {
  for (Value *function = first, *next; function; function = next) {
    unsigned id = function->global->traits.intrinsic;
    bool is_vague = id && signature_of(id) && LLVMIntrinsicIsOverloaded(id) &&
                    string_equal(graph_name(function), string_of(plain_name(id)));
    for (Use *use = is_vague ? function->uses : NULL, *later; use; use = later) {
      later = use->next;
      Value *exact = graph_has(use->user, IR_OP_CALL) && graph_callee(use->user) == function
                         ? declare_for_type(function->global->module, id, use->user->inner)
                         : NULL;
      if (exact) graph_set_use(use, exact);
    }
    next = function->next;
    if (is_vague && !function->uses) graph_delete(function);
  }
}
