/* Each rule of the verifier, by a module that breaks it on the line marked `;!`, or that comes close and is valid. */
#include "belay/belay.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

typedef struct Case {
  const char *message; /* Part of it; NULL if the module is valid. */
  const char *source;
} Case;

#define BODY(text)                                                                                                     \
  "define void @f(i1 %c, i32 %n, ptr %p, double %d, ptr addrspace(1) %r) gc \"coreclr\" personality ptr @g "           \
  "{\nentry:\n" text "\n}\ndeclare i32 @g()\n"
#define THEN_RETURN(text) BODY(text " ;!\nret void")
#define STATEPOINT(rest)                                                                                               \
  "%t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, " rest
#define CALL_G STATEPOINT("i32 0, ptr elementtype(i32 ()) @g, i32 0, i32 0, i32 0, i32 0)")
#define INVOKE "%x = invoke i32 @g() to label %ok unwind label %pad\n"
#define PAD "pad:\n%e = landingpad { ptr, i32 } cleanup\n"

// clang-format off
static const Case cases[] = {
  /* Dominance and phis */
  {"before it is defined", BODY("%a = add i32 %b, 1 ;!\n%b = add i32 %n, 1\nret void")},
  {"before it is defined", THEN_RETURN("%a = add i32 %a, 1")},
  {NULL, BODY("ret void\ndead:\n%a = add i32 %a, 1\nbr label %dead")},
  {"every path", BODY("br i1 %c, label %a, label %b\na:\n%x = add i32 %n, 1\nbr label %b\nb:\nstore i32 %x, ptr %p ;!\nret void")},
  {"every path", BODY("br label %b\ndead:\n%x = add i32 %n, 1\nbr label %b\nb:\nstore i32 %x, ptr %p ;!\nret void")},
  {"every path", BODY(INVOKE "ok:\nret void\n" PAD "store i32 %x, ptr %p ;!\nret void")},
  {"every path", BODY(INVOKE "ok:\nstore i32 %x, ptr %p ;!\nret void\n" PAD "br label %ok")},
  {NULL, BODY(INVOKE "ok:\nstore i32 %x, ptr %p\nbr label %ok\n" PAD "ret void")},
  {NULL, BODY(INVOKE "ok:\n%y = phi i32 [%x, %entry], [0, %pad]\nret void\n" PAD "br label %ok")},
  {"unwind edge", BODY(INVOKE "ok:\nret void\npad:\n%y = phi i32 [%x, %entry] ;!\n%e = landingpad token cleanup\nret void")},
  {"one entry for each edge", BODY("br i1 %c, label %a, label %a\na:\n%x = phi i32 [0, %entry] ;!\nret void")},
  {"different values", BODY("br i1 %c, label %a, label %a\na:\n%x = phi i32 [0, %entry], [1, %entry] ;!\nret void")},
  {NULL, BODY("br i1 %c, label %a, label %a\na:\n%x = phi <2 x i8> [zeroinitializer, %entry], [<i8 0, i8 0>, %entry]\nret void")},
  {"does not match an edge", BODY("br label %a\na:\n%x = phi i32 [0, %a] ;!\nret void")},
  {"must come first", BODY("br label %a\na:\nfence acquire\n%x = phi i32 [0, %entry] ;!\nret void")},
  {"entry block cannot have predecessors", BODY("br label %entry ;!")},
  {"cannot have type 'token'", BODY(CALL_G "\nbr label %a\na:\n%x = phi token [%t, %entry] ;!\nret void")},

  /* Types */
  {"needs integers", THEN_RETURN("%x = add double %d, %d")},
  {"needs floats", THEN_RETURN("%x = fmul i32 %n, %n")},
  {"needs integers or pointers", THEN_RETURN("%x = icmp eq double %d, %d")},
  {"invalid cast", THEN_RETURN("%x = zext i32 %n to i32")},
  {"invalid cast", THEN_RETURN("%x = bitcast ptr %p to ptr addrspace(1)")},
  {"invalid cast", THEN_RETURN("%x = addrspacecast ptr %p to ptr addrspace(270)")},
  {"needs an i1", THEN_RETURN("%x = select i32 %n, i32 1, i32 2")},
  {"type mismatch", THEN_RETURN("%x = insertvalue { i8 } undef, i32 %n, 0")},
  {"type mismatch", THEN_RETURN("%x = insertelement <2 x i8> undef, i32 %n, i32 0")},
  {"i32 constant", THEN_RETURN("%x = getelementptr { i8 }, ptr %p, i32 0, i32 %n")},
  {"invalid getelementptr index", THEN_RETURN("%x = getelementptr { i8 }, ptr %p, i32 0, i32 1")},
  {"invalid getelementptr index", THEN_RETURN("%x = getelementptr i8, ptr %p, i32 0, i32 0")},
  {"segments", THEN_RETURN("%x = atomicrmw add ptr addrspace(257) null, i8 1 monotonic")},
  {"narrow", THEN_RETURN("%x = load i8, ptr addrspace(270) null")},
  {"ordering 'release'", THEN_RETURN("%x = load atomic i32, ptr %p release, align 4")},
  {"power of two", THEN_RETURN("store atomic i24 0, ptr %p release, align 4")},
  {"ordering 'acq_rel'", THEN_RETURN("%x = cmpxchg ptr %p, i32 0, i32 1 seq_cst acq_rel")},
  {"needs a float", THEN_RETURN("%x = atomicrmw fadd ptr %p, i32 1 seq_cst")},
  {"result type is 'void'", BODY("ret i32 %n ;!")},
  {"duplicate case", BODY("switch i32 %n, label %a [i32 1, label %a i32 1, label %a] ;!\na:\nret void")},
  {"too many empty elements", THEN_RETURN("store [100000 x {}] zeroinitializer, ptr %p")},

  /* Exceptions */
  {"must start with a landingpad", BODY("invoke i32 @g() to label %a unwind label %a ;!\na:\nret void")},
  {"only the unwind edge", BODY("br label %pad ;!\n" PAD "ret void")},
  {"personality", "define void @f() {\nresume i32 0 ;!\n}"},

  /* Calls */
  {"'returned' parameter", THEN_RETURN("call void %p(i32 returned %n)")},
  {"does not apply", THEN_RETURN("call void %p(double zeroext %d)")},
  {"followed by a 'ret'", "define i32 @f() {\n%x = musttail call i32 @f() ;!\nret i32 0\n}"},
  {"its caller's type", "define void @f(ptr %p) {\nmusttail call void %p() ;!\nret void\n}"},
  {NULL, "define tailcc void @f(ptr %p) {\nmusttail call tailcc void %p()\nret void\n}"},
  {"calling convention", "define void @f(ptr %p) {\nmusttail call fastcc void %p(ptr %p) ;!\nret void\n}"},
  {"address of an intrinsic", THEN_RETURN("store ptr @llvm.trap, ptr %p") "declare void @llvm.trap()"},
  {"llvm.smax cannot have type", THEN_RETURN("%x = call i32 @llvm.smax.i32(i32 %n, i64 0)")},
  {"llvm.sqrt cannot have type 'i32'", THEN_RETURN("%x = call i32 @llvm.sqrt.i32(i32 %n)")},
  {"result type", THEN_RETURN("%x = call { i32, i8 } @llvm.sadd.with.overflow.i32(i32 %n, i32 %n)")},
  {"takes 3 arguments", THEN_RETURN("%x = call i32 @llvm.fshl.i32(i32 %n)")},
  {"must be a constant", THEN_RETURN("%x = call i32 @llvm.abs.i32(i32 %n, i1 %c)")},
  {"even number of bytes", THEN_RETURN("%x = call i24 @llvm.bswap.i24(i24 0)")},
  {"out of range", THEN_RETURN("call void (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.void(i64 0, i32 16, ptr null, i32 1)")},
  {"\"deopt\" operand bundle", THEN_RETURN("call void (...) @llvm.experimental.deoptimize.isVoid()")},
  {"followed by a 'ret'", BODY("call void (...) @llvm.experimental.deoptimize.isVoid() [\"deopt\"()] ;!\nunreachable")},

  /* Statepoints */
  {"number of arguments", THEN_RETURN(STATEPOINT("i32 0, ptr elementtype(void (i32)) @g, i32 0, i32 0, i32 0, i32 0)"))},
  {"argument 1 has type", THEN_RETURN(STATEPOINT("i32 0, ptr elementtype(void (i32)) @g, i32 1, i32 0, i8 0, i32 0, i32 0)"))},
  {"flags", THEN_RETURN(STATEPOINT("i32 0, ptr elementtype(i32 ()) @g, i32 0, i32 4, i32 0, i32 0)"))},
  {"name a collector", "define void @g() {\n" CALL_G " ;!\nret void\n}"},
  {"callee returns 'i32'", THEN_RETURN(CALL_G "\n%x = call i64 @llvm.experimental.gc.result.i64(token %t)")},
  {"out of range", THEN_RETURN(CALL_G " [\"gc-live\"(ptr addrspace(1) %r)]\n%x = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %t, i32 0, i32 1)")},
  {"that it relocates has type", THEN_RETURN(CALL_G " [\"gc-live\"(ptr addrspace(1) %r)]\n%x = call ptr @llvm.experimental.gc.relocate.p0(token %t, i32 0, i32 0)")},
  {NULL, BODY("%x = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token poison, i32 0, i32 0)\nret void")},

  /* Globals */
  {"cycle", "@a = alias i8, ptr @b ;!\n@b = alias i8, ptr @a"},
  {"must name a definition", "@a = alias i8, ptr @b ;!\n@b = external global i8"},
  {"must be zero", "@a = common global i8 1 ;!"},
  {"array of { i32, ptr, ptr }", "@llvm.global_ctors = appending global [1 x i8] zeroinitializer ;!"},
  {"cannot be defined", "define void @llvm.trap() { ;!\nret void\n}"},
  {"only an intrinsic", "declare void @f(token) ;!"},

  /* Limits */
  {"patch bytes is out of range", THEN_RETURN(STATEPOINT("i32 67108865, ptr elementtype(i32 ()) @g, i32 0, i32 0, i32 0, i32 0)"))},
  {"integer width", "@a = external global i65537 ;!"},
  {"vector is too large", "@a = external global <16385 x i1> ;!"},
  {"type is too large", "@a = external global [4294967296 x [4294967296 x i8]] ;!"},
};
// clang-format on

static unsigned marked_line(const char *source) {
  unsigned line = 1;
  for (const char *mark = strstr(source, ";!"); source < mark; source++) line += *source == '\n';
  return line;
}

static void each_rule_holds(void **state) {
  (void)state;
  unsigned failures = 0;
  for (const Case *test = cases; test < cases + sizeof cases / sizeof cases[0]; test++) {
    belay_context *context = belay_context_create();
    belay_set_option(context, "mtriple", "x86_64-linux-gnu");
    belay_status status = belay_verify(belay_module_read(context, "case.ll", test->source, strlen(test->source)));
    const belay_diagnostic *error = belay_error(context);
    bool is_right = test->message
                        ? status == BELAY_ERROR_INPUT && strstr(belay_diagnostic_message(error), test->message) &&
                              belay_diagnostic_line(error) == marked_line(test->source)
                        : status == BELAY_OK;
    if (!is_right)
      print_error("%s\nwanted: %s\n%s\n", test->source, test->message ? test->message : "no error",
                  belay_diagnostic_text(error));
    failures += !is_right;
    belay_context_destroy(context);
  }
  assert_int_equal(failures, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(each_rule_holds)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
