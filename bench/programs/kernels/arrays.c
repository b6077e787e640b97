// Loops over arrays, most of which can be vectorized: images, signals, matrices, stencils.
#include "kernel.h"

static inline u8 clamp(int x) { return x < 0 ? 0 : x > 255 ? 255 : x; }
typedef struct { u8 r, g, b; } Rgb;
typedef struct { u8 r, g, b, a; } Rgba;
typedef struct { float x, y, z; } Point;

BITS(sad, u8, u8) { int s = 0; FOR(i, n) s += abs(a[i] - b[i]); return s; }
BITS(sad_16x16, u8, u32) { FOR(k, 64) { int s = 0; FOR(y, 16) FOR(x, 16) s += abs(a[y * (n >> 6) + x + k] - b[y * (n >> 6) + x]); out[k] = s; } return 0; }
BITS(sad_8x8, u8, u32) { FOR(k, 64) { int s = 0; FOR(y, 8) FOR(x, 8) s += abs(a[y * (n >> 6) + x + k] - b[y * (n >> 6) + x]); out[k] = s; } return 0; }
BITS(squared_error, u8, u8) { u32 s = 0; FOR(i, n) { int d = a[i] - b[i]; s += d * d; } return s; }
BITS(dot_i16, i16, u8) { u32 s = 0; FOR(i, n) s += a[i] * b[i]; return s; }
BITS(dot_i8, i8, u8) { int s = 0; FOR(i, n) s += a[i] * b[i]; return s; }
BITS(dot_u8, u8, u8) { u32 s = 0; FOR(i, n) s += a[i] * b[i]; return s; }
BITS(dot_i32, i32, u8) { u64 s = 0; FOR(i, n) s += (i64)a[i] * b[i]; return s; }
BITS(dot_u32, u32, u8) { u32 s = 0; FOR(i, n) s += a[i] * b[i]; return s; }
BITS(sum_u8, u8, u8) { u32 s = 0; FOR(i, n) s += a[i]; return s; }
BITS(sum_u8_wide, u8, u8) { u64 s = 0; FOR(i, n) s += a[i]; return s; }
BITS(sum_i16, i16, u8) { int s = 0; FOR(i, n) s += a[i]; return s; }
BITS(sum_i32_wide, i32, u8) { i64 s = 0; FOR(i, n) s += a[i]; return s; }
BITS(sum_positive, i32, u8) { i64 s = 0; FOR(i, n) if (a[i] > 0) s += a[i]; return s; }
BITS(count_equal, u8, u8) { size_t s = 0; FOR(i, n) s += a[i] == b[i]; return s; }
BITS(count_range, i32, u8) { int s = 0; FOR(i, n) if (a[i] > -1000000 && a[i] < 500000000) s++; return s; }
BITS(min_max, i32, u8) { int lo = a[0], hi = a[0]; FOR(i, n) { lo = MIN(lo, a[i]); hi = MAX(hi, a[i]); } return lo ^ hi; }
BITS(max_u16, u16, u8) { u16 m = 0; FOR(i, n) m = MAX(m, a[i]); return m; }
BITS(min_i64, i64, u8) { i64 m = a[0]; FOR(i, n) m = MIN(m, a[i]); return m; }
BITS(arg_max, i32, u8) { int at = 0; FOR(i, n) if (a[i] > a[at]) at = i; return at; }
BITS(arg_min, u32, u8) { int at = 0; u32 m = ~0u; FOR(i, n) if (a[i] < m) m = a[i], at = i; return at; }
BITS(last_match, i32, u8) { int at = -1; FOR(i, n) if (a[i] > b[i]) at = i; return at; }
BITS(add_saturated, u8, u8) { FOR(i, n) out[i] = MIN(a[i] + b[i], 255); return 0; }
BITS(sub_saturated, u8, u8) { FOR(i, n) out[i] = a[i] > b[i] ? a[i] - b[i] : 0; return 0; }
BITS(mix_audio, i16, i16) { FOR(i, n) { int s = a[i] + b[i]; out[i] = s > 32767 ? 32767 : s < -32768 ? -32768 : s; } return 0; }
BITS(average, u8, u8) { FOR(i, n) out[i] = (a[i] + b[i] + 1) >> 1; return 0; }
BITS(abs_difference, u8, u8) { FOR(i, n) out[i] = abs(a[i] - b[i]); return 0; }
BITS(gain_q15, i16, i16) { FOR(i, n) out[i] = a[i] * b[i] >> 15; return 0; }
BITS(multiply_high, i16, i16) { FOR(i, n) out[i] = a[i] * b[i] >> 16; return 0; }
BITS(widen_product, i16, i32) { FOR(i, n) out[i] = a[i] * b[i]; return 0; }
BITS(pack_clamped, i32, u8) { FOR(i, n) out[i] = clamp(a[i] >> 22); return 0; }
BITS(brighten, u8, u8) { FOR(i, n) out[i] = clamp((a[i] - 128) * (n >> 4) / 200 + 140); return 0; }
BITS(threshold, u8, u8) { FOR(i, n) out[i] = a[i] > 100 ? 255 : 0; return 0; }
BITS(blend, u8, u8) { int w = n / 41; FOR(i, n) out[i] = (a[i] * w + b[i] * (255 - w)) / 255; return 0; }
BITS(gray_rgb, Rgb, u8) { FOR(i, n) out[i] = (77 * a[i].r + 150 * a[i].g + 29 * a[i].b) >> 8; return 0; }
BITS(gray_rgba, Rgba, u8) { FOR(i, n) out[i] = (77 * a[i].r + 150 * a[i].g + 29 * a[i].b) >> 8; return 0; }
BITS(swap_rgb, Rgb, Rgb) { FOR(i, n) out[i] = (Rgb){a[i].b, a[i].g, a[i].r}; return 0; }
BITS(rgb_to_rgba, Rgb, Rgba) { FOR(i, n) out[i] = (Rgba){a[i].r, a[i].g, a[i].b, 255}; return 0; }
BITS(rgba_to_rgb, Rgba, Rgb) { FOR(i, n) out[i] = (Rgb){a[i].r, a[i].g, a[i].b}; return 0; }
BITS(gray_to_rgb, u8, Rgb) { FOR(i, n) out[i] = (Rgb){a[i], a[i], a[i]}; return 0; }
BITS(sepia, Rgb, Rgb) { FOR(i, n) { Rgb p = a[i]; out[i] = (Rgb){MIN(255, (100 * p.r + 196 * p.g + 48 * p.b) >> 8), MIN(255, (89 * p.r + 175 * p.g + 43 * p.b) >> 8), (69 * p.r + 136 * p.g + 33 * p.b) >> 8}; } return 0; }
BITS(yuv_to_rgb, u8, Rgb) { FOR(i, n) { int y = a[i] << 8, u = b[i] - 128, v = b[i + n] - 128; out[i] = (Rgb){clamp((y + 359 * v) >> 8), clamp((y - 88 * u - 183 * v) >> 8), clamp((y + 454 * u) >> 8)}; } return 0; }
BITS(premultiply, Rgba, Rgba) { FOR(i, n) out[i] = (Rgba){a[i].r * a[i].a / 255, a[i].g * a[i].a / 255, a[i].b * a[i].a / 255, a[i].a}; return 0; }
BITS(rgb565, u32, u16) { FOR(i, n) out[i] = (a[i] >> 8 & 0xf800) | (a[i] >> 5 & 0x7e0) | (a[i] >> 3 & 0x1f); return 0; }
BITS(halve, u8, u8) { FOR(i, n) out[i] = (a[2 * i] + a[2 * i + 1] + b[2 * i] + b[2 * i + 1] + 2) >> 2; return 0; }
BITS(interleave, i16, i16) { FOR(i, n) out[2 * i] = a[i], out[2 * i + 1] = b[i]; return 0; }
BITS(reverse_bytes, u8, u8) { FOR(i, n) out[i] = a[n - 1 - i]; return 0; }
BITS(reverse_in_place, u8, u32) { for (int i = 0, j = n - 1; i < j; i++, j--) SWAP(u32, out[i], out[j]); return 0; }
BITS(swap_bytes, u32, u32) { FOR(i, n) out[i] = __builtin_bswap32(a[i]); return 0; }
BITS(blur, u8, u8) { int w = n >> 5; FOR(y, 32) FOR(x, w - 2) { int s = 0; FOR(j, 3) FOR(i, 3) s += a[(y + j) * w + x + i]; out[y * w + x] = s / 9; } return 0; }
BITS(sobel, u8, u8) { int w = n >> 5; FOR(y, 32) FOR(x, w - 2) { const u8 *p = a + y * w + x; int h = p[0] - p[2] + 2 * (p[w] - p[w + 2]) + p[2 * w] - p[2 * w + 2], v = p[0] + 2 * p[1] + p[2] - p[2 * w] - 2 * p[2 * w + 1] - p[2 * w + 2]; out[y * w + x] = MIN(abs(h) + abs(v), 255); } return 0; }
BITS(median_of_three, u8, u8) { FOR(i, n) out[i] = MAX(MIN(a[i], a[i + 1]), MIN(MAX(a[i], a[i + 1]), a[i + 2])); return 0; }
BITS(paeth, u8, u8) { FOR(i, n) { int l = out[i], u = b[i + 1], c = b[i], p = l + u - c, x = abs(p - l), y = abs(p - u), z = abs(p - c); out[i + 1] = a[i] + (x <= y && x <= z ? l : y <= z ? u : c); } return 0; }
BITS(fir_i16, i16, i16) { FOR(i, n / 8) { u32 s = 0; FOR(k, 32) s += a[i + k] * b[k]; out[i] = s >> 15; } return 0; }
BITS(histogram, u8, u32) { FOR(i, n) out[a[i]]++; return 0; }
BITS(look_up, u8, u8) { FOR(i, n) out[i] = b[a[i]]; return 0; }
BITS(gather, u32, u8) { u32 s = 0; FOR(i, n) s += b[a[i] & 1023]; return s; }
BITS(prefix_sum, u32, u32) { out[0] = 0; FOR(i, n) out[i + 1] = out[i] + a[i]; return 0; }
BITS(deltas, u32, u32) { u32 last = 0; FOR(i, n) out[i] = a[i] - last, last = a[i]; return 0; }
BITS(filter, i32, i32) { int k = 0; FOR(i, n) if (a[i] > 0) out[k++] = a[i]; return k; }
BITS(store_if, i32, i32) { FOR(i, n) if (a[i] > b[i]) out[i] = a[i]; return 0; }
BITS(divide_by_7, i32, i32) { FOR(i, n) out[i] = a[i] / 7; return 0; }
BITS(remainder_u16, u16, u16) { FOR(i, n) out[i] = a[i] % 10; return 0; }
BITS(shift_each, u32, u32) { FOR(i, n) out[i] = a[i] >> (b[i] & 31); return 0; }
BITS(multiply_u64, u64, u64) { FOR(i, n) out[i] = a[i] * b[i] + 1; return 0; }
BITS(population, u64, u8) { u64 s = 0; FOR(i, n) s += __builtin_popcountll(a[i] & b[i]); return s; }
BITS(iota, u8, i32) { FOR(i, n) out[i] = i * i + 3; return 0; }
BITS(short_rows, u32, u32) { FOR(k, 256) FOR(i, 3 + k % 13) out[k * 16 + i] = a[k + i] + b[i]; return 0; }
BITS(transpose, u32, u32) { int m = n / 68; FOR(i, m) FOR(j, m) out[j * m + i] = a[i * m + j]; return 0; }
BITS(matrix_u32, u32, u32) { int m = n >> 7; FOR(i, m) FOR(j, m) { u32 s = 0; FOR(k, m) s += a[i * m + k] * b[k * m + j]; out[i * m + j] = s; } return 0; }
BITS(life, u8, u8) { int w = n >> 6; FOR(y, 62) FOR(x, w - 2) { int s = 0; FOR(j, 3) FOR(i, 3) s += a[(y + j) * w + x + i] & 1; out[y * w + x] = s == 3 || (s == 4 && a[(y + 1) * w + x + 1] & 1); } return 0; }
BITS(hadamard, i16, i16) { FOR(k, n / 8) { const i16 *p = a + 8 * k; int t[8]; FOR(i, 4) t[i] = p[i] + p[i + 4], t[i + 4] = p[i] - p[i + 4]; FOR(i, 4) out[8 * k + 2 * i] = t[2 * i] + t[2 * i + 1], out[8 * k + 2 * i + 1] = t[2 * i] - t[2 * i + 1]; } return 0; }
BITS(bytes_to_floats, u8, float) { FOR(i, n) out[i] = a[i] * (1.0f / 255); return 0; }
BITS(u64_to_double, u64, double) { FOR(i, n) out[i] = a[i]; return 0; }
BITS(u32_to_float, u32, float) { FOR(i, n) out[i] = a[i]; return 0; }

F32(axpy, float) { FOR(i, n) out[i] = 1.5f * a[i] + b[i]; return 0; }
F32(dot, u8) { float s = 0; FOR(i, n) s += a[i] * b[i]; return bits_of(s); }
F32(relu, float) { FOR(i, n) out[i] = a[i] > 0 ? a[i] : 0.1f * a[i]; return 0; }
F32(clamp, float) { FOR(i, n) out[i] = fminf(fmaxf(a[i], -0.5f), 0.5f); return 0; }
F32(largest, u8) { float m = 0; FOR(i, n) if (fabsf(a[i]) > m) m = fabsf(a[i]); return bits_of(m); }
F32(quantize, i16) { FOR(i, n) out[i] = (i16)(a[i] * 32767); return 0; }
F32(to_bytes, u8) { FOR(i, n) out[i] = clamp((int)(a[i] * 300 + 0.5f)); return 0; }
F32(floor, i32) { FOR(i, n) out[i] = (int)floorf(a[i] * 100); return 0; }
F32(polynomial, float) { FOR(i, n) { float x = a[i]; out[i] = 1 + x * (1 + x * (0.5f + x * (0.1667f + x * 0.0417f))); } return 0; }
F32(complex_product, float) { FOR(i, n / 2) { float r = a[2 * i], m = a[2 * i + 1], s = b[2 * i], t = b[2 * i + 1]; out[2 * i] = r * s - m * t; out[2 * i + 1] = r * t + m * s; } return 0; }
F32(cross, Point) { FOR(i, n / 2) { Point p = ((const Point *)a)[i], q = ((const Point *)b)[i]; out[i] = (Point){p.y * q.z - p.z * q.y, p.z * q.x - p.x * q.z, p.x * q.y - p.y * q.x}; } return 0; }
F32(normalize, Point) { FOR(i, n / 2) { Point p = ((const Point *)a)[i]; float r = 1 / sqrtf(p.x * p.x + p.y * p.y + p.z * p.z); out[i] = (Point){p.x * r, p.y * r, p.z * r}; } return 0; }
F32(matrix_4x4, float) { FOR(m, n / 16) { float t[16]; FOR(i, 4) FOR(j, 4) { float s = 0; FOR(k, 4) s += a[16 * m + 4 * i + k] * b[4 * k + j]; t[4 * i + j] = s; } memcpy(out + 16 * m, t, sizeof t); } return 0; }
F32(convolve, float) { FOR(i, n) { float s = 0; FOR(k, 5) s += a[i + k] * b[k]; out[i] = s; } return 0; }
F32(biquad, float) { float x1 = 0, x2 = 0, y1 = 0, y2 = 0; FOR(i, n) { float y = 0.2f * a[i] + 0.4f * x1 + 0.2f * x2 + 0.3f * y1 - 0.1f * y2; x2 = x1, x1 = a[i], y2 = y1, y1 = out[i] = y; } return 0; }
F32(nearest, u8) { FOR(i, n / 8) { int at = 0; float best = 1e9f; FOR(k, 8) { float x = a[2 * i] - b[2 * k], y = a[2 * i + 1] - b[2 * k + 1], d = x * x + y * y; if (d < best) best = d, at = k; } out[i] = at; } return 0; }
F32(bilinear, float) { FOR(i, n) { float x = (a[i] + 1) * 30, y = (a[i + n] + 1) * 30; int u = x, v = y; x -= u, y -= v; const float *p = b + v * 64 + u; out[i] = (p[0] * (1 - x) + p[1] * x) * (1 - y) + (p[64] * (1 - x) + p[65] * x) * y; } return 0; }
F32(ray_box, u8) { int hits = 0; FOR(i, n / 2) { float near = -1e9f, far = 1e9f; FOR(k, 3) { float s = (a[6 * i + k] - b[k]) * b[k + 3], t = (a[6 * i + k + 3] - b[k]) * b[k + 3]; near = MAX(near, MIN(s, t)); far = MIN(far, MAX(s, t)); } hits += near <= far; } return hits; }
F64(matrix, double) { int m = n >> 7; FOR(i, m) { FOR(j, m) out[i * m + j] = 0; FOR(k, m) FOR(j, m) out[i * m + j] += a[i * m + k] * b[k * m + j]; } return 0; }
F64(matrix_vector, double) { int m = n >> 6; FOR(i, m) { double s = 0; FOR(j, m) s += a[i * m + j] * b[j]; out[i] = s; } return 0; }
F64(jacobi, double) { int w = n >> 6; for (int y = 1; y < w - 1; y++) for (int x = 1; x < w - 1; x++) out[y * w + x] = 0.25 * (a[y * w + x - 1] + a[y * w + x + 1] + a[(y - 1) * w + x] + a[(y + 1) * w + x]); return 0; }
F64(eliminate, double) { int m = n >> 7; FOR(i, m * m) out[i] = a[i] + (i % (m + 1) ? 0 : 40); FOR(k, m) for (int i = k + 1; i < m; i++) { double f = out[i * m + k] / out[k * m + k]; for (int j = k; j < m; j++) out[i * m + j] -= f * out[k * m + j]; } return 0; }
F64(variance, u8) { double mean = 0, m2 = 0; FOR(i, n) { double d = a[i] - mean; mean += d / (i + 1); m2 += d * (a[i] - mean); } return bits_of(m2); }
F64(kahan, u8) { double s = 0, c = 0; FOR(i, n) { double y = a[i] - c, t = s + y; c = t - s - y; s = t; } return bits_of(s); }
F64(sum_if, u8) { double s = 0; FOR(i, n) if (a[i] > b[i]) s += a[i]; return bits_of(s); }
F64(bins, u32) { FOR(i, n) out[(int)((a[i] + 1) * 50)]++; return 0; }
F64(mandelbrot, u8) { FOR(i, n / 16) { double x = 0, y = 0; int k = 0; for (; k < 50 && x * x + y * y < 4; k++) { double t = x * x - y * y + a[i]; y = 2 * x * y + b[i]; x = t; } out[i] = k; } return 0; }
F64(bodies, double) { FOR(i, n >> 7) { double f[3] = {0}; FOR(j, n >> 7) { double d[3], r = 0.01; FOR(k, 3) d[k] = a[3 * j + k] - a[3 * i + k], r += d[k] * d[k]; r = b[j] / (r * sqrt(r)); FOR(k, 3) f[k] += d[k] * r; } FOR(k, 3) out[3 * i + k] = f[k]; } return 0; }
F64(spectral, double) { FOR(i, n >> 6) { double s = 0; FOR(j, n >> 6) s += a[j] / ((i + j) * (i + j + 1) / 2 + i + 1); out[i] = s; } return 0; }
F64(butterflies, double) { n /= 8; memcpy(out, a, n * 16); for (int h = 1; h < n; h *= 2) for (int s = 0; s < n; s += 2 * h) FOR(k, h) { double *p = out + 2 * (s + k), *q = p + 2 * h, r = q[0] * b[2 * k] - q[1] * b[2 * k + 1], m = q[0] * b[2 * k + 1] + q[1] * b[2 * k]; q[0] = p[0] - r, q[1] = p[1] - m, p[0] += r, p[1] += m; } return 0; }
F64(in_polygon, u8) { int in = 0; for (int i = 0, j = n - 1; i < n; j = i++) if ((b[i] > 0.1) != (b[j] > 0.1) && 0.2 < (a[j] - a[i]) * (0.1 - b[i]) / (b[j] - b[i]) + a[i]) in = !in; return in; }
F64(signs, double) { FOR(i, n) out[i] = a[i] < -0.3 ? -1 : a[i] > 0.3 ? 1 : copysign(b[i], a[i]); return 0; }
