/* Runs each case on the same inputs, and prints a hash of what it stores. */
#include <arm_neon.h>
#include <stdio.h>
#include <string.h>
#ifdef __aarch64__
#include <arm_acle.h>
#endif

// clang-format off
typedef uint8_t *restrict Bytes;
typedef struct Case { const char *name; void (*run)(Bytes out, Bytes in); } Case;
extern const Case __start_cases[], __stop_cases[];

#define CASE(name, ...) \
  static void run_##name(Bytes out, Bytes in) { __VA_ARGS__; } \
  __attribute__((used, section("cases"))) static const Case case_##name = {#name, run_##name};

/* Input k, as a vector of 16 bytes or of 8. */
#define Q(t, k) vld1q_##t((void *)(in + 16 * (k)))
#define D(t, k) vld1_##t((void *)(in + 16 * (k)))
#define KEEP(value) { __auto_type kept = value; memcpy(out, &kept, sizeof kept); }
#define CALL(f, ...) CASE(f, KEEP(f(__VA_ARGS__)))

/* A lane's type, its signed and unsigned forms, and the type twice as wide. */
#define MIDDLE(X, f) X(f, s16, s16, u16, s32) X(f, s32, s32, u32, s64)
#define SIGNED(X, f) X(f, s8, s8, u8, s16) MIDDLE(X, f)
#define SHORT(X, f) SIGNED(X, f) X(f, u8, s8, u8, u16) X(f, u16, s16, u16, u32) X(f, u32, s32, u32, u64)
#define SOME(X, f) X(f, u8, s8, u8, u16) X(f, s16, s16, u16, s32) X(f, u32, s32, u32, u64)
#define SINGLE(X, f) X(f, f32, s32, u32, f64)

#define UNARY(f, t, s, u, w) CALL(f##q_##t, Q(t, 0)) CALL(f##_##t, D(t, 0))
#define BINARY(f, t, s, u, w) CALL(f##q_##t, Q(t, 0), Q(t, 1)) CALL(f##_##t, D(t, 0), D(t, 1))
#define SHORT_BINARY(f, t, s, u, w) CALL(f##_##t, D(t, 0), D(t, 1))
#define SHIFT(f, t, s, u, w) CALL(f##q_##t, Q(t, 0), vshrq_n_##s(Q(s, 1), sizeof(Q(s, 1)[0]) * 8 - 4))
#define BY_COUNT(f, t, s, u, w) CALL(f##q_n_##t, Q(t, 0), 3)
#define INSERTION(f, t, s, u, w) CALL(f##q_n_##t, Q(t, 0), Q(t, 1), 3)
#define WIDE(f, t, s, u, w) CALL(f##_##t, Q(w, 0), D(t, 1))
#define ADDING(f, t, s, u, w) CALL(f##_##t, Q(w, 0), D(t, 1), D(t, 2))
#define HIGH(f, t, s, u, w) CASE(high_##f##t, KEEP(f##_##t(vget_high_##t(Q(t, 0)), vget_high_##t(Q(t, 1))))) \
  CASE(mixed_##f##t, KEEP(f##_##t(vget_low_##t(Q(t, 0)), vget_high_##t(Q(t, 1))))) \
  CASE(constant_##f##t, KEEP(f##_##t(D(t, 0), vdup_n_##t(-77))))
#define PAIRS(f, t, s, u, w) CALL(f##q_##t, Q(w, 0), Q(t, 1))
#define NARROW(f, t, s, u, w) CASE(f##_##w, KEEP(f##_##w(Q(w, 0))))
#define NARROW_TWO(f, t, s, u, w) CASE(f##_##w, KEEP(f##_##w(Q(w, 0), Q(w, 1))))
#define NARROW_BY(f, t, s, u, w) CASE(f##_n_##w, KEEP(f##_n_##w(Q(w, 0), 7)))
#define MOVES(n, t) CALL(vld##n##q_##t, (void *)in) CALL(vld##n##_##t, (void *)in) CALL(vld##n##_dup_##t, (void *)in) \
  CALL(vld##n##_lane_##t, (void *)(in + 64), vld##n##_##t((void *)in), 1) CALL(vld1q_##t##_x##n, (void *)in) \
  CASE(st##n##q##t, vst##n##q_##t((void *)out, vld1q_##t##_x##n((void *)in))) \
  CASE(st##n##t, vst##n##_##t((void *)out, vld1_##t##_x##n((void *)in))) \
  CASE(st##n##lane##t, vst##n##_lane_##t((void *)out, vld1_##t##_x##n((void *)in), 1))
#define STRUCTURES(f, t, s, u, w) MOVES(2, t) MOVES(3, t) MOVES(4, t)
#define LOOK_UPS(n, table) CALL(vtbl##n##_u8, table, vshr_n_u8(D(u8, 4), 2)) \
  CALL(vtbx##n##_u8, D(u8, 5), table, vshr_n_u8(D(u8, 4), 2))

SHORT(BINARY, vhadd) SHORT(BINARY, vrhadd) SHORT(BINARY, vhsub) SHORT(BINARY, vabd) SHORT(BINARY, vmax)
SHORT(BINARY, vmin) SHORT(BINARY, vqadd) SHORT(BINARY, vqsub) MIDDLE(BINARY, vqdmulh) MIDDLE(BINARY, vqrdmulh)
SOME(BINARY, vzip) SOME(BINARY, vuzp) SOME(BINARY, vtrn) SOME(BINARY, vtst) SOME(BINARY, vbic) SOME(BINARY, vorn)
SHORT(SHIFT, vshl) SHORT(SHIFT, vrshl) SHORT(SHIFT, vqshl) SHORT(SHIFT, vqrshl) SIGNED(BY_COUNT, vqshlu)
SOME(BY_COUNT, vrshr) SOME(INSERTION, vsli) SOME(INSERTION, vsri) SOME(INSERTION, vsra) SOME(SHORT_BINARY, vcombine)
SHORT(SHORT_BINARY, vpadd) SHORT(SHORT_BINARY, vpmax) SHORT(SHORT_BINARY, vpmin) SHORT(UNARY, vpaddl)
SHORT(PAIRS, vpadal) SIGNED(UNARY, vabs) SIGNED(UNARY, vqabs) SIGNED(UNARY, vqneg) SIGNED(UNARY, vneg)
SIGNED(UNARY, vcls) SOME(UNARY, vrev64) UNARY(vrev32, u8, , , ) UNARY(vrev32, u16, , , ) UNARY(vrev16, u8, , , )
SHORT(SHORT_BINARY, vmull) SHORT(SHORT_BINARY, vaddl) SHORT(SHORT_BINARY, vsubl) SOME(SHORT_BINARY, vabdl)
SHORT(WIDE, vaddw) SHORT(WIDE, vsubw) SHORT(ADDING, vmlal) SHORT(ADDING, vmlsl) SOME(HIGH, vmull) SOME(HIGH, vsubl)
MIDDLE(SHORT_BINARY, vqdmull) BINARY(vmul, p8, , , ) SHORT_BINARY(vmull, p8, , , )
SHORT(NARROW, vqmovn) SIGNED(NARROW, vqmovun) SOME(NARROW_TWO, vraddhn) SOME(NARROW_TWO, vrsubhn) SOME(NARROW_TWO, vaddhn)
SOME(NARROW_BY, vrshrn) SHORT(NARROW_BY, vqshrn) SHORT(NARROW_BY, vqrshrn) SIGNED(NARROW_BY, vqshrun)
SIGNED(NARROW_BY, vqrshrun)
SINGLE(BINARY, vabd) SINGLE(BINARY, vmax) SINGLE(BINARY, vmin) SINGLE(BINARY, vrecps) SINGLE(BINARY, vrsqrts)
SINGLE(UNARY, vrecpe) SINGLE(UNARY, vrsqrte) SINGLE(SHORT_BINARY, vpadd) SINGLE(SHORT_BINARY, vpmax)
SINGLE(SHORT_BINARY, vpmin) SOME(STRUCTURES, )
LOOK_UPS(1, D(u8, 0)) LOOK_UPS(2, vld1_u8_x2(in)) LOOK_UPS(3, vld1_u8_x3(in)) LOOK_UPS(4, vld1_u8_x4(in))
BINARY(vrshl, s64, , , ) BINARY(vqadd, u64, , , ) CALL(vld2_u64, (void *)in)
CALL(vbslq_u8, Q(u8, 0), Q(u8, 1), Q(u8, 2)) CALL(vmlsq_u16, Q(u16, 0), Q(u16, 1), Q(u16, 2))
CALL(vmulq_lane_f32, Q(f32, 0), D(f32, 1), 1) CALL(vld1q_lane_u16, (void *)(in + 16), Q(u16, 0), 5)
CASE(constants, KEEP(vaddq_u32(veorq_u32(Q(u32, 0), vdupq_n_u32(0x2a0000)), vdupq_n_u32(0xffff35ff))))

#ifdef __aarch64__
#define LONG_BINARY(f, t, s, u, w) CALL(f##q_##t, Q(t, 0), Q(t, 1))
SHORT(UNARY, vaddv) SHORT(UNARY, vaddlv) SHORT(UNARY, vmaxv) SHORT(UNARY, vminv) SINGLE(UNARY, vaddv)
SINGLE(UNARY, vmaxv) SINGLE(UNARY, vminnmv) SINGLE(BINARY, vmulx) SOME(LONG_BINARY, vpadd) SOME(LONG_BINARY, vpmax)
CALL(vaddvq_u64, Q(u64, 0)) CALL(vpaddq_u64, Q(u64, 0), Q(u64, 1)) CALL(vpaddq_f64, Q(f64, 0), Q(f64, 1))
CALL(vcvtnq_s32_f32, Q(f32, 0)) CALL(vcvtaq_u32_f32, Q(f32, 0)) CALL(vcvtq_s64_f64, Q(f64, 0))
CALL(vfmsq_laneq_f32, Q(f32, 0), Q(f32, 1), Q(f32, 2), 3) CALL(vfmaq_laneq_f64, Q(f64, 0), Q(f64, 1), Q(f64, 2), 1)
CALL(vqtbl1q_u8, Q(u8, 0), vshrq_n_u8(Q(u8, 4), 3)) CALL(vqtbl4q_u8, vld1q_u8_x4(in), vshrq_n_u8(Q(u8, 4), 1))
CALL(vqtbx3q_u8, Q(u8, 5), vld1q_u8_x3(in), vshrq_n_u8(Q(u8, 4), 2)) CALL(vld3q_u64, (void *)in)
CALL(vdotq_u32, Q(u32, 0), Q(u8, 1), Q(u8, 2)) CALL(vdot_s32, D(s32, 0), D(s8, 1), D(s8, 2))
CALL(vaeseq_u8, Q(u8, 0), Q(u8, 1)) CALL(vaesdq_u8, Q(u8, 0), Q(u8, 1)) CALL(vaesmcq_u8, Q(u8, 0))
CALL(vaesimcq_u8, Q(u8, 0)) CALL(vsha256hq_u32, Q(u32, 0), Q(u32, 1), Q(u32, 2))
CALL(vsha256h2q_u32, Q(u32, 0), Q(u32, 1), Q(u32, 2)) CALL(vsha256su0q_u32, Q(u32, 0), Q(u32, 1))
CALL(vsha256su1q_u32, Q(u32, 0), Q(u32, 1), Q(u32, 2))
CASE(crc, KEEP(__crc32b(__crc32h(__crc32w(__crc32d(1, Q(u64, 0)[0]), Q(u32, 1)[0]), Q(u16, 2)[0]), in[50])))
CASE(crcc, KEEP(__crc32cb(__crc32ch(__crc32cw(__crc32cd(1, Q(u64, 0)[0]), Q(u32, 1)[0]), Q(u16, 2)[0]), in[50])))
#endif

#define EACH(count) _Pragma("clang loop vectorize(enable) unroll(disable)") for (int i = 0; i < (count); i++)
CASE(gray_to_color, EACH(32) out[3 * i] = out[3 * i + 1] = out[3 * i + 2] = in[i])
CASE(interleave, EACH(32) {
  out[4 * i] = in[3 * i + 2], out[4 * i + 1] = in[3 * i + 1], out[4 * i + 2] = in[3 * i], out[4 * i + 3] = 255; })
CASE(luma, EACH(32) out[i] = (77 * in[4 * i] + 150 * in[4 * i + 1] + 29 * in[4 * i + 2]) >> 8)
CASE(differences, int sum = 0; EACH(64) sum += __builtin_abs(in[i] - in[i + 64]); KEEP(sum))
CASE(largest, int most = 0; EACH(32) most = ((int *)in)[i] > most ? ((int *)in)[i] : most; KEEP(most));
// clang-format on

/* Some rounds have only the extremes of each byte. None has a NaN, whose bits are not defined. */
int main(void) {
  for (const Case *c = __start_cases; c < __stop_cases; c++) {
    uint32_t state = 1, hash = 0;
    for (int round = 0; round < 24; round++) {
      _Alignas(16) uint8_t in[160], out[128] = {0};
      for (size_t i = 0; i < sizeof in; i++) {
        state = state * 1664525 + 1013904223;
        in[i] = round % 3 ? state >> 24 : "\0\1\x7f\x80\xff\xff\0\x80"[state >> 29];
        if (i % 4 == 3 && strstr(c->name, "_f")) in[i] = (in[i] & 0x83) | 0x40;
      }
      c->run(out, in);
      for (size_t i = 0; i < sizeof out; i++) hash = hash * 31 + out[i];
    }
    printf("%s %08x\n", c->name, hash);
  }
}
