/* The algebra of scalar integers. A test proves each rule against the evaluator, for all values at small widths.
 *
 * X, Y and Z stand for any values, C and D for constants, and ROOT for the instruction itself. An operation that
 * commutes matches in either order, as does a comparison. A condition is worked out from what is known of the values,
 * and must be certain. A cast in a replacement is to the type that its place calls for, and ZEXT and SEXT truncate if
 * that is narrower. Constants are on the right by the time that a rule is tried. */
#include "ir/intrinsics.h"
#include "ir/predicate.h"
#include "opt/scalar/combine/pattern.h"

// clang-format off
#define NODE(kind, detail, ...) 0, kind, detail, sizeof((uint8_t[]){__VA_ARGS__}), __VA_ARGS__
#define LEAF(kind, detail)      0, kind, (uint8_t)(detail), 0
#define RULE(...) NODE(PATTERN_RULE, 0, __VA_ARGS__)
#define IF(...)   __VA_ARGS__

#define X    LEAF(PATTERN_VALUE, 0)
#define Y    LEAF(PATTERN_VALUE, 1)
#define Z    LEAF(PATTERN_VALUE, 2)
#define C    LEAF(PATTERN_CONSTANT, 3)
#define D    LEAF(PATTERN_CONSTANT, 4)
#define ROOT LEAF(PATTERN_VALUE, PATTERN_ROOT)
#define N(number)  LEAF(PATTERN_NUMBER, number)
#define SIGN_BIT   LEAF(PATTERN_SIGN_BIT, 0)
#define WIDTH      LEAF(PATTERN_WIDTH, 0)
#define LAST_BIT   LEAF(PATTERN_WIDTH, -1)

#define ONLY(...)     PATTERN_ONE_USE | __VA_ARGS__
#define SAME(...)     PATTERN_SAME_FLAGS | __VA_ARGS__
#define NUW(...)      IR_NO_UNSIGNED_WRAP | __VA_ARGS__
#define NSW(...)      IR_NO_SIGNED_WRAP | __VA_ARGS__
#define EXACT(...)    IR_EXACT | __VA_ARGS__
#define DISJOINT(...) IR_DISJOINT | __VA_ARGS__
#define NNEG(...)     IR_NON_NEGATIVE | __VA_ARGS__

#define ADD(...)    NODE(IR_ADD, 0, __VA_ARGS__)
#define SUB(...)    NODE(IR_SUB, 0, __VA_ARGS__)
#define MUL(...)    NODE(IR_MUL, 0, __VA_ARGS__)
#define UDIV(...)   NODE(IR_UDIV, 0, __VA_ARGS__)
#define SDIV(...)   NODE(IR_SDIV, 0, __VA_ARGS__)
#define UREM(...)   NODE(IR_UREM, 0, __VA_ARGS__)
#define SREM(...)   NODE(IR_SREM, 0, __VA_ARGS__)
#define SHL(...)    NODE(IR_SHL, 0, __VA_ARGS__)
#define LSHR(...)   NODE(IR_LSHR, 0, __VA_ARGS__)
#define ASHR(...)   NODE(IR_ASHR, 0, __VA_ARGS__)
#define AND(...)    NODE(IR_AND, 0, __VA_ARGS__)
#define OR(...)     NODE(IR_OR, 0, __VA_ARGS__)
#define XOR(...)    NODE(IR_XOR, 0, __VA_ARGS__)
#define TRUNC(...)  NODE(IR_TRUNC, 0, __VA_ARGS__)
#define ZEXT(...)   NODE(IR_ZEXT, 0, __VA_ARGS__)
#define SEXT(...)   NODE(IR_SEXT, 0, __VA_ARGS__)
#define SELECT(...) NODE(IR_SELECT, 0, __VA_ARGS__)
#define ICMP(predicate, ...) NODE(IR_ICMP, predicate, __VA_ARGS__)
#define CALL(name, ...)      NODE(IR_CALL, IR_INTRINSIC_##name, __VA_ARGS__)
#define SAME_TYPE(...)       NODE(PATTERN_SAME_TYPE, 0, __VA_ARGS__)

#define NOT(...)  XOR(__VA_ARGS__, N(-1))
#define NEG(...)  SUB(N(0), __VA_ARGS__)
#define EQ(...)   ICMP(IR_EQ, __VA_ARGS__)
#define NE(...)   ICMP(IR_NE, __VA_ARGS__)
#define ULT(...)  ICMP(IR_ULT, __VA_ARGS__)
#define ULE(...)  ICMP(IR_ULE, __VA_ARGS__)
#define UGT(...)  ICMP(IR_UGT, __VA_ARGS__)
#define UGE(...)  ICMP(IR_UGE, __VA_ARGS__)
#define SLT(...)  ICMP(IR_SLT, __VA_ARGS__)
#define SLE(...)  ICMP(IR_SLE, __VA_ARGS__)
#define SGT(...)  ICMP(IR_SGT, __VA_ARGS__)
#define SGE(...)  ICMP(IR_SGE, __VA_ARGS__)
#define ANY(...)      ICMP(ANY_PREDICATE, __VA_ARGS__)
#define EQUALITY(...) ICMP(ANY_EQUALITY, __VA_ARGS__)
#define UNSIGNED(...) ICMP(ANY_UNSIGNED, __VA_ARGS__)
#define SIGNED(...)   ICMP(ANY_SIGNED, __VA_ARGS__)
#define THAT(...)     ICMP(THAT_PREDICATE, __VA_ARGS__)
#define NEGATED(...)  ICMP(THAT_NEGATED, __VA_ARGS__)
#define SWAPPED(...)  ICMP(THAT_SWAPPED, __VA_ARGS__)

#define IS_TRUTH(...)        NODE(PATTERN_IS_TRUTH, 0, __VA_ARGS__)
#define IS_NON_NEGATIVE(...) SGE(__VA_ARGS__, N(0))
#define IS_POWER_OF_TWO(...) EQ(CALL(CTPOP, __VA_ARGS__), N(1))
#define SHARE_NO_BITS(...)   EQ(AND(__VA_ARGS__), N(0))
#define LOG2(...)            CALL(CTTZ, __VA_ARGS__)

static const uint8_t add_rules[] = {
  RULE(ADD(X, N(0)),                           X),
  RULE(NSW(ADD(NSW(ADD(X, C)), D)),            NSW(ADD(X, ADD(C, D))), IF(EQ(CALL(SADD_SAT, C, D), ADD(C, D)))),
  RULE(NUW(ADD(NUW(ADD(X, C)), D)),            NUW(ADD(X, ADD(C, D)))),
  RULE(ADD(ADD(X, C), D),                      ADD(X, ADD(C, D))),
  RULE(ADD(DISJOINT(OR(X, C)), D),             ADD(X, ADD(C, D))),
  RULE(ADD(SUB(C, X), D),                      SUB(ADD(C, D), X)),
  RULE(ADD(NOT(X), C),                         SUB(SUB(C, N(1)), X)),
  RULE(ADD(SUB(X, Y), Y),                      X),
  RULE(ADD(NEG(Y), X),                         SUB(X, Y)),
  RULE(ADD(SUB(X, Y), SUB(Y, Z)),              SUB(X, Z)),
  RULE(ADD(X, X),                              XOR(X, X), IF(IS_TRUTH(X))),
  RULE(ADD(X, X),                              SAME(SHL(X, N(1)))),
  RULE(ADD(ONLY(MUL(X, C)), X),                MUL(X, ADD(C, N(1)))),
  RULE(ADD(ONLY(MUL(X, C)), ONLY(MUL(X, D))),  MUL(X, ADD(C, D))),
  RULE(ADD(ONLY(MUL(X, Y)), ONLY(MUL(X, Z))),  MUL(X, ADD(Y, Z))),
  RULE(ADD(MUL(UDIV(X, Y), Y), UREM(X, Y)),    X),
  RULE(ADD(ONLY(ADD(X, C)), ONLY(ADD(Y, D))),  ADD(ADD(X, Y), ADD(C, D))),
};

static const uint8_t sub_rules[] = {
  RULE(SUB(X, X),                              N(0)),
  RULE(NSW(SUB(X, C)),                         NSW(ADD(X, NEG(C))), IF(NE(C, SIGN_BIT))),
  RULE(SUB(X, C),                              ADD(X, NEG(C))),
  RULE(SUB(N(-1), X),                          NOT(X)),
  RULE(SUB(X, NEG(Y)),                         ADD(X, Y)),
  RULE(SUB(ADD(X, Y), X),                      Y),
  RULE(SUB(X, ADD(X, Y)),                      NEG(Y)),
  RULE(SUB(X, SUB(X, Y)),                      Y),
  RULE(SUB(SUB(X, Y), X),                      NEG(Y)),
  RULE(SUB(ADD(X, Y), ADD(X, Z)),              SUB(Y, Z)),
  RULE(SUB(SUB(X, Z), SUB(Y, Z)),              SUB(X, Y)),
  RULE(SUB(C, ADD(X, D)),                      SUB(SUB(C, D), X)),
  RULE(SUB(C, SUB(D, X)),                      ADD(X, SUB(C, D))),
  RULE(SUB(C, NOT(X)),                         ADD(X, ADD(C, N(1)))),
  RULE(NEG(ONLY(SUB(X, Y))),                   SUB(Y, X)),
  RULE(NEG(ONLY(MUL(X, C))),                   MUL(X, NEG(C))),
  RULE(NEG(ZEXT(X)),                           SEXT(X), IF(IS_TRUTH(X))),
  RULE(NEG(LSHR(X, LAST_BIT)),                 ASHR(X, LAST_BIT)),
  RULE(SUB(X, ONLY(AND(X, C))),                AND(X, NOT(C))),
};

static const uint8_t mul_rules[] = {
  RULE(MUL(X, N(1)),                           X),
  RULE(MUL(X, N(-1)),                          NEG(X)),
  RULE(MUL(MUL(X, C), D),                      MUL(X, MUL(C, D))),
  RULE(MUL(EXACT(SDIV(X, Y)), Y),              X),
  RULE(MUL(EXACT(UDIV(X, Y)), Y),              X),
  RULE(MUL(X, C),                              SAME(SHL(X, LOG2(C))), IF(AND(IS_POWER_OF_TWO(C), SGT(C, N(0))))),
  RULE(MUL(ONLY(SHL(X, C)), D),                MUL(X, SHL(D, C))),
  RULE(MUL(ONLY(NEG(X)), C),                   MUL(X, NEG(C))),
  RULE(MUL(ONLY(SHL(N(1), Y)), X),             SHL(X, Y)),
};

static const uint8_t udiv_rules[] = {
  RULE(UDIV(X, C),                             SAME(LSHR(X, LOG2(C))), IF(IS_POWER_OF_TWO(C))),
  RULE(UDIV(X, X),                             N(1)),
  RULE(UDIV(NUW(MUL(X, Y)), Y),                X),
  RULE(UDIV(X, SHL(N(1), Y)),                  SAME(LSHR(X, Y))),
  RULE(UDIV(ZEXT(X), ZEXT(Y)),                 ZEXT(UDIV(X, Y)), IF(SAME_TYPE(X, Y))),
};

static const uint8_t sdiv_rules[] = {
  RULE(SDIV(X, N(1)),                          X),
  RULE(SDIV(X, N(-1)),                         NSW(NEG(X))),
  RULE(SDIV(NSW(MUL(X, Y)), Y),                X),
  RULE(EXACT(SDIV(X, C)),                      EXACT(ASHR(X, LOG2(C))), IF(AND(IS_POWER_OF_TWO(C), SGT(C, N(0))))),
  RULE(SDIV(X, Y),                             SAME(UDIV(X, Y)), IF(AND(IS_NON_NEGATIVE(X), IS_NON_NEGATIVE(Y)))),
};

static const uint8_t urem_rules[] = {
  RULE(UREM(X, C),                             AND(X, SUB(C, N(1))), IF(IS_POWER_OF_TWO(C))),
  RULE(UREM(X, Y),                             X, IF(ULT(X, Y))),
  RULE(UREM(X, SHL(N(1), Y)),                  AND(X, NOT(SHL(N(-1), Y)))),
  RULE(UREM(ZEXT(X), ZEXT(Y)),                 ZEXT(UREM(X, Y)), IF(SAME_TYPE(X, Y))),
};

static const uint8_t srem_rules[] = {
  RULE(SREM(X, N(-1)),                         N(0)),
  RULE(SREM(X, Y),                             UREM(X, Y), IF(AND(IS_NON_NEGATIVE(X), IS_NON_NEGATIVE(Y)))),
};

#define BOTH_SHIFT_LESS AND(AND(ULT(C, WIDTH), ULT(D, WIDTH)), ULT(CALL(UADD_SAT, C, D), WIDTH))

static const uint8_t shl_rules[] = {
  RULE(SHL(X, N(0)),                           X),
  RULE(SHL(EXACT(LSHR(X, Y)), Y),              X),
  RULE(SHL(EXACT(ASHR(X, Y)), Y),              X),
  RULE(SHL(SHL(X, C), D),                      SHL(X, ADD(C, D)), IF(BOTH_SHIFT_LESS)),
  RULE(SHL(ONLY(LSHR(X, C)), C),               AND(X, SHL(N(-1), C))),
  RULE(SHL(ONLY(ASHR(X, C)), C),               AND(X, SHL(N(-1), C))),
  RULE(SHL(EXACT(ASHR(X, C)), D),              SHL(X, SUB(D, C)), IF(ULT(C, D))),
  RULE(SHL(ONLY(MUL(X, C)), D),                MUL(X, SHL(C, D))),
};

static const uint8_t lshr_rules[] = {
  RULE(LSHR(X, N(0)),                          X),
  RULE(LSHR(NUW(SHL(X, Y)), Y),                X),
  RULE(LSHR(LSHR(X, C), D),                    LSHR(X, ADD(C, D)), IF(BOTH_SHIFT_LESS)),
  RULE(LSHR(NUW(SHL(X, C)), D),                LSHR(X, SUB(D, C)), IF(ULT(C, D))),
  RULE(LSHR(NUW(SHL(X, C)), D),                NUW(SHL(X, SUB(C, D))), IF(UGT(C, D))),
  RULE(LSHR(ONLY(SHL(X, C)), C),               AND(X, LSHR(N(-1), C))),
  RULE(LSHR(ASHR(X, Y), LAST_BIT),             LSHR(X, LAST_BIT)),
  RULE(LSHR(ONLY(AND(X, C)), D),               AND(LSHR(X, D), LSHR(C, D))),
};

static const uint8_t ashr_rules[] = {
  RULE(ASHR(X, N(0)),                          X),
  RULE(ASHR(NSW(SHL(X, Y)), Y),                X),
  RULE(ASHR(ASHR(X, C), D),                    ASHR(X, ADD(C, D)), IF(BOTH_SHIFT_LESS)),
  RULE(ASHR(NSW(SHL(X, C)), D),                NSW(SHL(X, SUB(C, D))), IF(UGT(C, D))),
  RULE(ASHR(X, Y),                             SAME(LSHR(X, Y)), IF(IS_NON_NEGATIVE(X))),
};

static const uint8_t and_rules[] = {
  RULE(AND(X, X),                              X),
  RULE(AND(X, C),                              X, IF(SHARE_NO_BITS(X, NOT(C)))),
  RULE(AND(AND(X, C), D),                      AND(X, AND(C, D))),
  RULE(AND(NOT(X), X),                         N(0)),
  RULE(AND(OR(X, Y), X),                       X),
  RULE(AND(AND(X, Y), X),                      AND(X, Y)),
  RULE(AND(ONLY(NOT(X)), ONLY(NOT(Y))),        NOT(OR(X, Y))),
  RULE(AND(ONLY(ZEXT(X)), ZEXT(Y)),            ZEXT(AND(X, Y)), IF(SAME_TYPE(X, Y))),
  RULE(AND(ONLY(EQ(X, N(0))), ONLY(EQ(Y, N(0)))),  EQ(OR(X, Y), N(0)), IF(SAME_TYPE(X, Y))),
  RULE(AND(SGT(X, N(-1)), SLT(X, Y)),          ULT(X, Y), IF(IS_NON_NEGATIVE(Y))),
};

static const uint8_t or_rules[] = {
  RULE(OR(X, X),                               X),
  RULE(OR(X, C),                               X, IF(EQ(AND(X, C), C))),
  RULE(OR(OR(X, C), D),                        OR(X, OR(C, D))),
  RULE(OR(NOT(X), X),                          N(-1)),
  RULE(OR(AND(X, Y), X),                       X),
  RULE(OR(OR(X, Y), X),                        OR(X, Y)),
  RULE(OR(AND(X, C), AND(X, D)),               AND(X, OR(C, D))),
  RULE(OR(ONLY(AND(X, Y)), ONLY(AND(X, Z))),   AND(X, OR(Y, Z))),
  RULE(OR(ONLY(NOT(X)), ONLY(NOT(Y))),         NOT(AND(X, Y))),
  RULE(OR(ONLY(ZEXT(X)), ZEXT(Y)),             ZEXT(OR(X, Y)), IF(SAME_TYPE(X, Y))),
  RULE(OR(ONLY(NE(X, N(0))), ONLY(NE(Y, N(0)))),   NE(OR(X, Y), N(0)), IF(SAME_TYPE(X, Y))),
  RULE(OR(SHL(X, C), LSHR(X, D)),              CALL(FSHL, X, X, C), IF(EQ(ADD(C, D), WIDTH))),
  RULE(OR(SHL(X, Y), LSHR(X, SUB(WIDTH, Y))),  CALL(FSHL, X, X, Y)),
  RULE(OR(LSHR(X, Y), SHL(X, SUB(WIDTH, Y))),  CALL(FSHR, X, X, Y)),
  RULE(OR(SHL(X, AND(Y, C)), LSHR(X, AND(NEG(Y), C))),  CALL(FSHL, X, X, Y),
       IF(AND(EQ(C, LAST_BIT), IS_POWER_OF_TWO(ADD(C, N(1)))))),
  RULE(OR(LSHR(X, AND(Y, C)), SHL(X, AND(NEG(Y), C))),  CALL(FSHR, X, X, Y),
       IF(AND(EQ(C, LAST_BIT), IS_POWER_OF_TWO(ADD(C, N(1)))))),
};

static const uint8_t xor_rules[] = {
  RULE(XOR(X, N(0)),                           X),
  RULE(XOR(X, X),                              N(0)),
  RULE(XOR(XOR(X, C), D),                      XOR(X, XOR(C, D))),
  RULE(XOR(XOR(X, Y), X),                      Y),
  RULE(NOT(ONLY(ANY(X, Y))),                   NEGATED(X, Y)),
  RULE(NOT(ONLY(ADD(X, C))),                   SUB(NOT(C), X)),
  RULE(NOT(ONLY(SUB(C, X))),                   ADD(X, NOT(C))),
  RULE(XOR(ONLY(ZEXT(X)), N(1)),               ZEXT(NOT(X)), IF(IS_TRUTH(X))),
  RULE(XOR(ONLY(ZEXT(X)), ZEXT(Y)),            ZEXT(XOR(X, Y)), IF(SAME_TYPE(X, Y))),
  RULE(XOR(ONLY(AND(X, Y)), ONLY(AND(X, Z))),  AND(X, XOR(Y, Z))),
  RULE(XOR(SHL(X, C), LSHR(X, D)),             CALL(FSHL, X, X, C), IF(EQ(ADD(C, D), WIDTH))),
};

/* An operation that was only done wide because C says so is done at the width of its result. */
#define NARROWED(OP)                                                                                                   \
  RULE(TRUNC(ONLY(OP(ZEXT(X), Y))),            OP(X, TRUNC(Y)), IF(SAME_TYPE(X, ROOT))),                               \
  RULE(TRUNC(ONLY(OP(SEXT(X), Y))),            OP(X, TRUNC(Y)), IF(SAME_TYPE(X, ROOT)))

static const uint8_t trunc_rules[] = {
  RULE(TRUNC(ZEXT(X)),                         ZEXT(X)),
  RULE(TRUNC(SEXT(X)),                         SEXT(X)),
  RULE(TRUNC(TRUNC(X)),                        TRUNC(X)),
  RULE(NUW(TRUNC(X)),                          NE(X, N(0)), IF(IS_TRUTH(ROOT))),
  NARROWED(ADD), NARROWED(SUB), NARROWED(MUL), NARROWED(AND), NARROWED(OR), NARROWED(XOR),
};

static const uint8_t zext_rules[] = {
  RULE(ZEXT(ZEXT(X)),                          ZEXT(X)),
  RULE(ZEXT(NUW(TRUNC(X))),                    ZEXT(X)),
  RULE(ZEXT(NE(X, N(0))),                      ZEXT(X), IF(ULE(X, N(1)))),
  RULE(ZEXT(ONLY(SLT(X, N(0)))),               LSHR(X, LAST_BIT), IF(SAME_TYPE(X, ROOT))),
};

static const uint8_t sext_rules[] = {
  RULE(SEXT(SEXT(X)),                          SEXT(X)),
  RULE(SEXT(NSW(TRUNC(X))),                    SEXT(X)),
  RULE(SEXT(X),                                NNEG(ZEXT(X)), IF(IS_NON_NEGATIVE(X))),
  RULE(SEXT(ONLY(SLT(X, N(0)))),               ASHR(X, LAST_BIT), IF(SAME_TYPE(X, ROOT))),
};

/* compare.c knows what ranges can say of a comparison with a constant. */
static const uint8_t icmp_rules[] = {
  RULE(UNSIGNED(ZEXT(X), ZEXT(Y)),             THAT(X, Y), IF(SAME_TYPE(X, Y))),
  RULE(SIGNED(ZEXT(X), ZEXT(Y)),               ICMP(THAT_UNSIGNED, X, Y), IF(SAME_TYPE(X, Y))),
  RULE(ANY(SEXT(X), SEXT(Y)),                  THAT(X, Y), IF(SAME_TYPE(X, Y))),
  RULE(EQUALITY(SUB(X, Y), N(0)),              THAT(X, Y)),
  RULE(EQUALITY(XOR(X, Y), N(0)),              THAT(X, Y)),
  RULE(EQUALITY(XOR(X, C), D),                 THAT(X, XOR(C, D))),
  RULE(EQUALITY(ADD(X, Y), X),                 THAT(Y, N(0))),
  RULE(EQUALITY(SUB(X, Y), X),                 THAT(Y, N(0))),
  RULE(EQUALITY(ADD(X, Y), ADD(X, Z)),         THAT(Y, Z)),
  RULE(SIGNED(NSW(ADD(X, Y)), X),              THAT(Y, N(0))),
  RULE(UNSIGNED(NUW(ADD(X, Y)), X),            THAT(Y, N(0))),
  RULE(UNSIGNED(NUW(SUB(X, Y)), X),            SWAPPED(Y, N(0))),
  RULE(SIGNED(NSW(ADD(X, Y)), NSW(ADD(X, Z))), THAT(Y, Z)),
  RULE(UNSIGNED(NUW(ADD(X, Y)), NUW(ADD(X, Z))),   THAT(Y, Z)),
  RULE(SIGNED(NSW(SUB(X, Y)), N(0)),           THAT(X, Y)),
  RULE(SGT(NSW(SUB(X, Y)), N(-1)),             SGE(X, Y)),
  RULE(SLT(NSW(SUB(X, Y)), N(1)),              SLE(X, Y)),
  RULE(SLE(ONLY(NSW(ADD(X, N(1)))), Y),        SLT(X, Y)),
  RULE(SGT(ONLY(NSW(ADD(X, N(1)))), Y),        SGE(X, Y)),
  RULE(ULE(NUW(ADD(X, N(1))), Y),              ULT(X, Y)),
  RULE(UGT(NUW(ADD(X, N(1))), Y),              UGE(X, Y)),
  RULE(EQUALITY(CALL(BSWAP, X), CALL(BSWAP, Y)),   THAT(X, Y)),
  RULE(EQUALITY(CALL(BSWAP, X), C),            THAT(X, CALL(BSWAP, C))),
  RULE(ANY(NOT(X), NOT(Y)),                    SWAPPED(X, Y)),
  RULE(EQUALITY(NUW(SHL(X, Y)), N(0)),         THAT(X, N(0))),
  RULE(SIGNED(NSW(SHL(X, Y)), N(0)),           THAT(X, N(0))),
  RULE(UNSIGNED(NUW(SHL(X, Z)), NUW(SHL(Y, Z))),   THAT(X, Y)),
  RULE(EQUALITY(EXACT(LSHR(X, Y)), N(0)),      THAT(X, N(0))),
  RULE(SIGNED(EXACT(ASHR(X, Y)), N(0)),        THAT(X, N(0))),
  RULE(EQUALITY(EXACT(SDIV(X, Y)), N(0)),      THAT(X, N(0))),
  RULE(EQUALITY(EXACT(UDIV(X, Y)), N(0)),      THAT(X, N(0))),
  RULE(EQUALITY(NUW(MUL(X, C)), N(0)),         THAT(X, N(0)), IF(NE(C, N(0)))),
  RULE(SIGNED(NSW(MUL(X, C)), N(0)),           THAT(X, N(0)), IF(SGT(C, N(0)))),
  RULE(EQUALITY(AND(X, C), C),                 NEGATED(AND(X, C), N(0)), IF(IS_POWER_OF_TWO(C))),
  RULE(EQ(ONLY(AND(X, SIGN_BIT)), N(0)),       SGE(X, N(0))),
  RULE(NE(ONLY(AND(X, SIGN_BIT)), N(0)),       SLT(X, N(0))),
  RULE(EQUALITY(ONLY(AND(ONLY(LSHR(X, C)), D)), N(0)),  THAT(AND(X, SHL(D, C)), N(0))),
  RULE(EQUALITY(ONLY(AND(ZEXT(X), C)), N(0)),  THAT(AND(X, TRUNC(C)), N(0))),
  RULE(EQUALITY(ONLY(SREM(X, C)), N(0)),       THAT(AND(X, SUB(C, N(1))), N(0)), IF(IS_POWER_OF_TWO(C))),
  RULE(ULT(UREM(X, Y), Y),                     N(1)),
  RULE(UGE(UREM(X, Y), Y),                     N(0)),
  RULE(ULE(AND(X, Y), X),                      N(1)),
  RULE(UGT(AND(X, Y), X),                      N(0)),
  RULE(ULE(LSHR(X, Y), X),                     N(1)),
  RULE(UGT(LSHR(X, Y), X),                     N(0)),
  RULE(ULE(CALL(UMIN, X, Y), X),               N(1)),
  RULE(UGT(CALL(UMIN, X, Y), X),               N(0)),
  RULE(UGE(CALL(UMAX, X, Y), X),               N(1)),
  RULE(ULT(CALL(UMAX, X, Y), X),               N(0)),
};

#define CHOOSES(LESS, AT_MOST, least, most)                                                                            \
  RULE(SELECT(LESS(X, Y), X, Y),               CALL(least, X, Y)),                                                     \
  RULE(SELECT(LESS(X, Y), Y, X),               CALL(most, X, Y)),                                                      \
  RULE(SELECT(AT_MOST(X, Y), X, Y),            CALL(least, X, Y)),                                                     \
  RULE(SELECT(AT_MOST(X, Y), Y, X),            CALL(most, X, Y)),                                                      \
  RULE(SELECT(LESS(X, C), X, D),               CALL(least, X, D), IF(AND(LESS(D, C), EQ(ADD(D, N(1)), C)))),           \
  RULE(SELECT(LESS(X, C), D, X),               CALL(most, X, D), IF(AND(LESS(D, C), EQ(ADD(D, N(1)), C)))),            \
  RULE(SELECT(LESS(C, X), X, D),               CALL(most, X, D), IF(AND(LESS(C, D), EQ(ADD(C, N(1)), D)))),            \
  RULE(SELECT(LESS(C, X), D, X),               CALL(least, X, D), IF(AND(LESS(C, D), EQ(ADD(C, N(1)), D))))

/* A clamp that is written with two tests of the same value. */
#define CLAMPS(LESS, AT_MOST, least, most)                                                                             \
  RULE(SELECT(LESS(C, X), C, CALL(most, X, D)),    CALL(least, CALL(most, X, D), C), IF(AT_MOST(D, C))),               \
  RULE(SELECT(LESS(X, C), C, CALL(least, X, D)),   CALL(most, CALL(least, X, D), C), IF(AT_MOST(C, D)))

#define GAP(a, b) SUB(ZEXT(a), ZEXT(b))

static const uint8_t select_rules[] = {
  RULE(SELECT(X, N(1), N(0)),                  ZEXT(X)),
  RULE(SELECT(X, N(0), N(1)),                  ZEXT(NOT(X))),
  RULE(SELECT(X, N(-1), N(0)),                 SEXT(X)),
  RULE(SELECT(X, N(0), N(-1)),                 SEXT(NOT(X))),
  RULE(SELECT(X, ONLY(ZEXT(Y)), N(0)),         ZEXT(SELECT(X, Y, N(0))), IF(IS_TRUTH(Y))),
  RULE(SELECT(X, N(1), ONLY(ZEXT(Y))),         ZEXT(SELECT(X, N(1), Y)), IF(IS_TRUTH(Y))),
  RULE(SELECT(X, N(0), ONLY(ZEXT(Y))),         ZEXT(SELECT(NOT(X), Y, N(0))), IF(IS_TRUTH(Y))),
  RULE(SELECT(X, ONLY(ZEXT(Y)), N(1)),         ZEXT(SELECT(NOT(X), N(1), Y)), IF(IS_TRUTH(Y))),
  RULE(SELECT(X, X, Y),                        SELECT(X, N(1), Y)),
  RULE(SELECT(X, Y, X),                        SELECT(X, Y, N(0))),
  RULE(SELECT(EQ(X, Y), X, Y),                 Y),
  RULE(SELECT(NE(X, Y), X, Y),                 X),
  RULE(SELECT(X, ONLY(ADD(Y, N(1))), Y),       ADD(Y, ZEXT(X))),
  RULE(SELECT(X, Y, ONLY(ADD(Y, N(1)))),       ADD(Y, ZEXT(NOT(X)))),
  RULE(SELECT(X, ONLY(ADD(Y, N(-1))), Y),      SUB(Y, ZEXT(X))),
  RULE(SELECT(SLT(X, N(0)), NEG(X), X),        CALL(ABS, X)),
  RULE(SELECT(SGT(X, N(-1)), X, NEG(X)),       CALL(ABS, X)),
  RULE(SELECT(SGT(X, N(0)), X, NEG(X)),        CALL(ABS, X)),
  RULE(SELECT(ULT(X, Y), NEG(GAP(X, Y)), GAP(X, Y)),  CALL(ABS, GAP(X, Y))),
  RULE(SELECT(ULT(X, Y), GAP(Y, X), GAP(X, Y)),       CALL(ABS, GAP(X, Y))),
  RULE(SELECT(UGT(X, Y), SUB(X, Y), N(0)),     CALL(USUB_SAT, X, Y)),
  RULE(SELECT(ULT(X, Y), N(0), SUB(X, Y)),     CALL(USUB_SAT, X, Y)),
  RULE(SELECT(UGT(X, Y), GAP(X, Y), N(0)),    ZEXT(CALL(USUB_SAT, X, Y))),
  CHOOSES(SLT, SLE, SMIN, SMAX),
  CHOOSES(ULT, ULE, UMIN, UMAX),
  CLAMPS(SLT, SLE, SMIN, SMAX),
  CLAMPS(ULT, ULE, UMIN, UMAX),
};

static const uint8_t call_rules[] = {
  RULE(CALL(UMIN, X, Y),                       X, IF(ULE(X, Y))),
  RULE(CALL(UMIN, X, Y),                       Y, IF(UGE(X, Y))),
  RULE(CALL(UMAX, X, Y),                       X, IF(UGE(X, Y))),
  RULE(CALL(UMAX, X, Y),                       Y, IF(ULE(X, Y))),
  RULE(CALL(SMIN, X, Y),                       X, IF(SLE(X, Y))),
  RULE(CALL(SMIN, X, Y),                       Y, IF(SGE(X, Y))),
  RULE(CALL(SMAX, X, Y),                       X, IF(SGE(X, Y))),
  RULE(CALL(SMAX, X, Y),                       Y, IF(SLE(X, Y))),
  RULE(CALL(SMIN, ZEXT(X), ZEXT(Y)),           ZEXT(CALL(UMIN, X, Y)), IF(SAME_TYPE(X, Y))),
  RULE(CALL(SMAX, ZEXT(X), ZEXT(Y)),           ZEXT(CALL(UMAX, X, Y)), IF(SAME_TYPE(X, Y))),
  RULE(CALL(ABS, X),                           X, IF(IS_NON_NEGATIVE(X))),
  RULE(CALL(USUB_SAT, X, Y),                   NUW(SUB(X, Y)), IF(UGE(X, Y))),
  RULE(CALL(UADD_SAT, X, N(0)),                X),
  RULE(CALL(BSWAP, CALL(BSWAP, X)),            X),
  RULE(CALL(FSHL, X, Y, N(0)),                 X),
  RULE(CALL(FSHR, X, Y, N(0)),                 Y),
};
// clang-format on

RuleTable rules_for(IrOp op) {
#define TABLE(rules)                                                                                                   \
  (RuleTable) { (const Pattern *)rules, (const Pattern *)(rules + sizeof rules) }
  switch (op) {
  case IR_ADD: return TABLE(add_rules);
  case IR_SUB: return TABLE(sub_rules);
  case IR_MUL: return TABLE(mul_rules);
  case IR_UDIV: return TABLE(udiv_rules);
  case IR_SDIV: return TABLE(sdiv_rules);
  case IR_UREM: return TABLE(urem_rules);
  case IR_SREM: return TABLE(srem_rules);
  case IR_SHL: return TABLE(shl_rules);
  case IR_LSHR: return TABLE(lshr_rules);
  case IR_ASHR: return TABLE(ashr_rules);
  case IR_AND: return TABLE(and_rules);
  case IR_OR: return TABLE(or_rules);
  case IR_XOR: return TABLE(xor_rules);
  case IR_TRUNC: return TABLE(trunc_rules);
  case IR_ZEXT: return TABLE(zext_rules);
  case IR_SEXT: return TABLE(sext_rules);
  case IR_ICMP: return TABLE(icmp_rules);
  case IR_SELECT: return TABLE(select_rules);
  case IR_CALL: return TABLE(call_rules);
  default: return (RuleTable){0};
  }
}
