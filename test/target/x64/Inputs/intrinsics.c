/* Prints what the intrinsics make of a few inputs. */
#include <cpuid.h>
#include <immintrin.h>
#include <stdio.h>
#include <string.h>

static void show(const char *text, const void *bytes, size_t size) {
  printf("%s ", text);
  for (size_t i = 0; i < size; i++) printf("%02x", ((const unsigned char *)bytes)[i]);
  printf("\n");
}

#define SHOW(expression)                                                                                               \
  do {                                                                                                                 \
    __auto_type value = (expression);                                                                                  \
    show(#expression, &value, sizeof value);                                                                           \
  } while (0)

// clang-format off
#define FLOATS(name) SHOW(_mm_##name##_ps(f, g)); SHOW(_mm_##name##_pd(d, e))
#define SCALARS(name) SHOW(_mm_##name##_ss(f, g)); SHOW(_mm_##name##_sd(d, e))
#define PAIR(name) SHOW(_mm_##name(a, b))
#define WIDE(name) PAIR(name); SHOW(_mm256_##name(_mm256_set_m128i(a, b), _mm256_set_m128i(b, b)))
#define SHIFT(name, lanes) SHOW(_mm_##name##_##lanes(a, _mm_cvtsi32_si128(n))); \
  SHOW(_mm_##name##i_##lanes(a, n)); SHOW(_mm_##name##i_##lanes(a, 5))
#define SEARCH(name) SHOW(_mm_cmpistr##name(a, b, 0x08)); SHOW(_mm_cmpestr##name(a, n, b, 11, 0x44))

__attribute__((noinline)) void floats(__m128 f, __m128 g, __m128d d, __m128d e) {
  FLOATS(min); FLOATS(max); FLOATS(addsub); FLOATS(hadd); FLOATS(hsub); FLOATS(cmpnlt); FLOATS(cmpunord);
  SCALARS(min); SCALARS(max); SCALARS(cmple); SCALARS(cmpneq); SCALARS(floor); SCALARS(ceil); SCALARS(add);
  SCALARS(comieq); SCALARS(comilt); SCALARS(comige); SCALARS(ucomineq); SCALARS(ucomigt); SCALARS(ucomile);
  SHOW(_mm_rcp_ps(f)); SHOW(_mm_rcp_ss(f)); SHOW(_mm_rsqrt_ps(f)); SHOW(_mm_rsqrt_ss(f)); SHOW(_mm_sqrt_pd(e));
  SHOW(_mm_cvtss_si32(f)); SHOW(_mm_cvtss_si64(f)); SHOW(_mm_cvttss_si32(f)); SHOW(_mm_cvttss_si64(f));
  SHOW(_mm_cvtsd_si32(d)); SHOW(_mm_cvtsd_si64(d)); SHOW(_mm_cvttsd_si32(d)); SHOW(_mm_cvttsd_si64(d));
  SHOW(_mm_cvtpd_epi32(d)); SHOW(_mm_cvttpd_epi32(d)); SHOW(_mm_cvtpd_ps(d)); SHOW(_mm_cvtps_epi32(f));
  SHOW(_mm_cvttps_epi32(f)); SHOW(_mm_cvtsd_ss(f, d)); SHOW(_mm_cvtps_pd(f)); SHOW(_mm_movemask_ps(f));
  SHOW(_mm_movemask_pd(d)); SHOW(_mm_blendv_ps(f, g, f)); SHOW(_mm_blendv_pd(d, e, d)); SHOW(_mm_dp_ps(f, g, 0x73));
  SHOW(_mm_dp_pd(d, e, 0x31)); SHOW(_mm_insert_ps(f, g, 0x94)); SHOW(_mm_round_ps(f, 8)); SHOW(_mm_round_pd(d, 11));
}

__attribute__((noinline)) void integers(__m128i a, __m128i b, int n) {
  WIDE(packs_epi16); WIDE(packs_epi32); WIDE(packus_epi16); WIDE(packus_epi32); WIDE(avg_epu8); WIDE(avg_epu16);
  WIDE(mulhi_epi16); WIDE(mulhi_epu16); WIDE(madd_epi16); WIDE(sad_epu8); WIDE(shuffle_epi8); WIDE(mulhrs_epi16);
  WIDE(hadd_epi16); WIDE(hadd_epi32); WIDE(hadds_epi16); WIDE(hsub_epi16); WIDE(hsub_epi32); WIDE(hsubs_epi16);
  WIDE(sign_epi8); WIDE(sign_epi16); WIDE(sign_epi32); WIDE(maddubs_epi16);
  PAIR(mul_epu32); PAIR(mul_epi32); PAIR(adds_epi8); PAIR(subs_epu16); PAIR(cmpgt_epi64); PAIR(min_epu32);
  PAIR(testz_si128); PAIR(testc_si128); PAIR(testnzc_si128);
  PAIR(aesenc_si128); PAIR(aesenclast_si128); PAIR(aesdec_si128); PAIR(aesdeclast_si128);
  SHIFT(sll, epi16); SHIFT(sll, epi32); SHIFT(sll, epi64); SHIFT(srl, epi16); SHIFT(srl, epi32); SHIFT(srl, epi64);
  SHIFT(sra, epi16); SHIFT(sra, epi32);
  SEARCH(m); SEARCH(i); SEARCH(a); SEARCH(c); SEARCH(o); SEARCH(s); SEARCH(z);
  SHOW(_mm_movemask_epi8(a)); SHOW(_mm256_movemask_epi8(_mm256_set_m128i(a, b))); SHOW(_mm_blendv_epi8(a, b, a));
  SHOW(_mm_minpos_epu16(a)); SHOW(_mm_mpsadbw_epu8(a, b, 5)); SHOW(_mm_aesimc_si128(a));
  SHOW(_mm_aeskeygenassist_si128(a, 7)); SHOW(_mm_clmulepi64_si128(a, b, 0x10)); SHOW(_mm_lddqu_si128(&b));
  SHOW(_mm256_testz_si256(_mm256_set_m128i(a, b), _mm256_set_m128i(~b, ~b)));
  _mm_maskmoveu_si128(a, a, (char *)&b);
  SHOW(b);
}

#define LONG_FLOATS(name, ...) SHOW(_mm256_##name##_ps(f, ##__VA_ARGS__)); SHOW(_mm256_##name##_pd(d, ##__VA_ARGS__))
#define LONG_PAIRS(name, ...) SHOW(_mm256_##name##_ps(f, g, ##__VA_ARGS__)); \
  SHOW(_mm256_##name##_pd(d, e, ##__VA_ARGS__))
#define FUSED(name) SHOW(_mm256_##name##_ps(f, g, f)); SHOW(_mm256_##name##_pd(d, e, *(__m256d *)table)); \
  SHOW(_mm_##name##_ps(*(__m128 *)table, low, _mm256_extractf128_ps(g, 1)))
#define LONG(name, ...) SHOW(_mm256_##name(a, ##__VA_ARGS__))
#define LONG_SHIFT(name, lanes) LONG(name##_##lanes, _mm_cvtsi32_si128(n)); LONG(name##i_##lanes, n); \
  LONG(name##i_##lanes, 5)
#define GATHER(index, lanes, base, indices, scale) SHOW(_mm256_##index##gather_##lanes((base *)table, indices, scale))

static float table[64] __attribute__((aligned(32)));

__attribute__((noinline)) void long_floats(__m256 f, __m256 g, __m256d d, __m256d e, __m256i a) {
  __m128 low = _mm256_castps256_ps128(f);
  LONG_PAIRS(min); LONG_PAIRS(max); LONG_PAIRS(addsub); LONG_PAIRS(hadd); LONG_PAIRS(hsub);
  LONG_PAIRS(cmp, _CMP_NGE_UQ);
  LONG_PAIRS(testz); LONG_PAIRS(testc); LONG_PAIRS(testnzc); LONG_PAIRS(blend, 6); LONG_PAIRS(permute2f128, 0x21);
  LONG_FLOATS(movemask); LONG_FLOATS(round, 9); LONG_FLOATS(permutevar, a);
  FUSED(fmadd); FUSED(fmsub); FUSED(fnmadd); FUSED(fnmsub); FUSED(fmaddsub); FUSED(fmsubadd);
  SHOW(_mm256_rcp_ps(f)); SHOW(_mm256_rsqrt_ps(f * f)); SHOW(_mm256_dp_ps(f, g, 0x73)); SHOW(_mm256_cvtpd_ps(d));
  SHOW(_mm256_cvtpd_epi32(d)); SHOW(_mm256_cvttpd_epi32(d)); SHOW(_mm256_cvtps_epi32(f)); SHOW(_mm256_cvttps_epi32(f));
  SHOW(_mm256_blendv_ps(f, g, f)); SHOW(_mm256_blendv_pd(d, e, d)); SHOW(_mm256_permutevar8x32_ps(f, a));
  SHOW(_mm256_cvtps_ph(f, 0)); SHOW(_mm_cvtps_ph(low, 3)); SHOW(_mm256_cvtph_ps(_mm256_cvtps_ph(g, 0)));
  _mm256_maskstore_ps(table + 8, a, f);
  _mm_maskstore_pd((double *)table + 8, _mm256_castsi256_si128(a), _mm256_castpd256_pd128(d));
  SHOW(_mm256_maskload_ps(table + 10, ~a)); SHOW(_mm256_maskload_pd((double *)table + 7, a));
  _mm256_zeroupper();
  SHOW(f + g);
}

__attribute__((noinline)) void long_integers(__m256i a, __m256i b, int n) {
  LONG_SHIFT(sll, epi16); LONG_SHIFT(srl, epi32); LONG_SHIFT(sll, epi64); LONG_SHIFT(sra, epi16);
  LONG(sllv_epi32, b & 0x3f0000003f); LONG(srlv_epi64, b & 127); LONG(srav_epi32, b & 0x3f0000003f);
  LONG(permutevar8x32_epi32, b); LONG(blendv_epi8, b, a); LONG(mpsadbw_epu8, b, 29); LONG(testnzc_si256, b);
  LONG(mul_epu32, b); LONG(mul_epi32, b); LONG(alignr_epi8, b, 5); LONG(permute4x64_epi64, 0x1e);
  SHOW(_mm256_lddqu_si256(&b)); SHOW(_mm256_maskload_epi32((int *)table + 9, b));
  __m256i words = a & 0xf0000000f, longs = b & 15;
  GATHER(i32, epi32, int, words, 4); GATHER(i64, epi32, int, longs, 2); GATHER(i64, epi64, long long, longs, 8);
  GATHER(i32, epi64, long long, _mm256_castsi256_si128(words), 1);
  SHOW(_mm256_mask_i32gather_epi32(words, (int *)table, words, b, 4));
  SHOW(_mm256_mask_i32gather_epi32(b, (int *)table, words, b, 4));
  __asm__("vpaddd %1, %0, %0" : "+x"(a) : "x"(b));
  SHOW(a);
}

__attribute__((noinline, target("sha"))) void hashes(__m128i a, __m128i b) {
  PAIR(sha1msg1_epu32); PAIR(sha1msg2_epu32); PAIR(sha1nexte_epu32); PAIR(sha256msg1_epu32); PAIR(sha256msg2_epu32);
  SHOW(_mm_sha1rnds4_epu32(a, b, 2)); SHOW(_mm_sha256rnds2_epu32(a, b, a + b));
}

__attribute__((noinline)) void scalars(unsigned long long x, unsigned long long y, int n) {
  unsigned long long sum;
  SHOW(_mm_crc32_u8(x, y)); SHOW(_mm_crc32_u16(x, y)); SHOW(_mm_crc32_u32(x, y)); SHOW(_mm_crc32_u64(x, y));
  SHOW(_pdep_u64(x, y)); SHOW(_pext_u32(x, y)); SHOW(_bzhi_u64(x, n)); SHOW(_bextr_u32(x, n, 9));
  SHOW(_addcarry_u64(n, x, y, &sum)); SHOW(sum); SHOW(_subborrow_u64(n, x, y, &sum)); SHOW(sum);
  _mm_setcsr(_mm_getcsr());
  _mm_clflush(&sum);
  _mm_lfence(); _mm_sfence(); _mm_mfence(); _mm_pause(); _mm_empty();
  SHOW(_mm_getcsr() & _MM_ROUND_MASK); SHOW(_xgetbv(0) & 3); SHOW(__rdtsc() != 0);
}
// clang-format on

int main(void) {
  unsigned long long words[4] = {1};
  for (int round = 0; round < 6; round++) {
    for (int i = 0; i < 4; i++) words[i] = words[(i + 3) % 4] * 6364136223846793005U + 1442695040888963407U;
    __m128i a, b;
    memcpy(&a, words, 16);
    memcpy(&b, words + 2 * (round % 3 != 0), 16);
    __m128 f = _mm_cvtepi32_ps(a) / 70000, g = _mm_cvtepi32_ps(b) / 70000;
    floats(f, g, _mm_cvtps_pd(f), _mm_cvtps_pd(g));
    integers(a, b, round * round * 3);
    __m256 both = _mm256_set_m128(f, g);
    long_floats(both, _mm256_set_m128(g, f * 3), _mm256_cvtps_pd(f), _mm256_cvtps_pd(g), _mm256_set_m128i(a, b));
    long_integers(_mm256_set_m128i(a, b), _mm256_set_m128i(b * 3, a), round * round * 3);
    unsigned registers[4];
    if (__get_cpuid_count(7, 0, registers, registers + 1, registers + 2, registers + 3) && registers[1] & bit_SHA)
      hashes(a, b);
    scalars(words[0], words[1], round * 9);
  }
}
