// Sorting, searching, hashing, parsing, arithmetic, dynamic programming and interpreters.
#include "kernel.h"

static inline u32 rotl(u32 x, int k) { return x << k | x >> (32 - k); }
static inline u64 rotl64(u64 x, int k) { return x << k | x >> (64 - k); }
static void ascending(u32 *out, int count) { if (!out[1]) FOR(i, count) out[i] = i * (~0u / count); }

BITS(insertion_sort, i32, i32) { n /= 32; FOR(i, n) { int x = a[i], j = i; for (; j > 0 && out[j - 1] > x; j--) out[j] = out[j - 1]; out[j] = x; } return 0; }
BITS(bubble_sort, i32, i32) { n /= 64; memcpy(out, a, n * 4); FOR(i, n) FOR(j, n - 1 - i) if (out[j] > out[j + 1]) SWAP(int, out[j], out[j + 1]); return 0; }
BITS(selection_sort, i32, i32) { n /= 32; memcpy(out, a, n * 4); FOR(i, n) { int m = i; for (int j = i + 1; j < n; j++) if (out[j] < out[m]) m = j; SWAP(int, out[i], out[m]); } return 0; }
BITS(shell_sort, i32, i32) { n /= 8; memcpy(out, a, n * 4); for (int g = n / 2; g; g /= 2) for (int i = g; i < n; i++) { int x = out[i], j = i; for (; j >= g && out[j - g] > x; j -= g) out[j] = out[j - g]; out[j] = x; } return 0; }
static void quick(i32 *v, int lo, int hi) { while (lo < hi) { int p = v[(lo + hi) / 2], i = lo, j = hi; while (i <= j) { while (v[i] < p) i++; while (v[j] > p) j--; if (i <= j) { SWAP(int, v[i], v[j]); i++, j--; } } quick(v, lo, j); lo = i; } }
BITS(quick_sort, i32, i32) { n /= 4; memcpy(out, a, n * 4); quick(out, 0, n - 1); return 0; }
static void sift(i32 *v, int i, int n) { for (int c; (c = 2 * i + 1) < n; i = c) { if (c + 1 < n && v[c + 1] > v[c]) c++; if (v[i] >= v[c]) break; SWAP(int, v[i], v[c]); } }
BITS(heap_sort, i32, i32) { n /= 4; memcpy(out, a, n * 4); for (int i = n / 2; i--;) sift(out, i, n); while (--n) { SWAP(int, out[0], out[n]); sift(out, 0, n); } return 0; }
BITS(merge, i32, i32) { int i = 0, j = 0, k = 0; while (i < n && j < n) out[k++] = (a[i] ^ k << 28) <= b[j] ? a[i++] : b[j++]; return k; }
BITS(merge_sort, i32, i32) { n /= 4; i32 *v = out, *t = out + n; memcpy(v, a, n * 4); for (int w = 1; w < n; w *= 2) { for (int s = 0; s < n; s += 2 * w) { int i = s, j = s + w, k = s; while (i < s + w && j < s + 2 * w) { if (v[i] <= v[j]) t[k++] = v[i++]; else t[k++] = v[j++]; } while (i < s + w) t[k++] = v[i++]; while (j < s + 2 * w) t[k++] = v[j++]; } SWAP(i32 *, v, t); } return 0; }
BITS(radix_sort, u32, u32) { u32 *v = out, *t = out + n; memcpy(v, a, n * 4); for (int s = 0; s < 32; s += 8) { u32 c[257] = {0}; FOR(i, n) c[(v[i] >> s & 255) + 1]++; FOR(i, 256) c[i + 1] += c[i]; FOR(i, n) t[c[v[i] >> s & 255]++] = v[i]; SWAP(u32 *, v, t); } return 0; }
BITS(partition, i32, i32) { memcpy(out, a, n * 4); int k = 0; FOR(i, n) { int x = out[i]; out[i] = out[k]; out[k] = x; k += x < 0; } return k; }
BITS(binary_search, u32, u32) { ascending(out, n); u64 s = 0; FOR(i, 256) { int lo = 0, hi = n; while (lo < hi) { int m = (lo + hi) / 2; if (out[m] < a[i]) lo = m + 1; else hi = m; } s += lo; } return s; }
BITS(binary_search_near, u32, u32) { ascending(out, 64 * n); u64 s = 0; FOR(i, 256) { size_t lo = 0, hi = 64 * n; while (lo < hi) { size_t m = (lo + hi) / 2; if (out[m] < i * 4096 + (s & 1)) lo = m + 1; else hi = m; } s += lo; } return s; }
BITS(binary_search_exact, u32, u32) { ascending(out, n); u64 s = 0; FOR(i, 256) { int lo = 0, hi = n - 1; u32 key = out[a[i] % 4096]; while (lo <= hi) { int m = lo + (hi - lo) / 2; if (out[m] == key) { s += m; break; } if (out[m] < key) lo = m + 1; else hi = m - 1; } } return s; }
BITS(linear_search, u32, u8) { FOR(i, n) if (a[i] == b[0]) return i; return 0; }
typedef struct Tree { struct Tree *left, *right; u32 key; } Tree;
static int depth(const Tree *t) { if (!t) return 0; int l = depth(t->left), r = depth(t->right); return 1 + MAX(l, r); }
BITS(tree, u32, u8) { static Tree nodes[512]; Tree *root = 0; FOR(i, n / 8) { Tree **p = &root; while (*p) p = a[i] < (*p)->key ? &(*p)->left : &(*p)->right; *(*p = nodes + i) = (Tree){0, 0, a[i]}; } return depth(root); }
BITS(union_find, u16, i32) { FOR(i, n) out[i] = i; int joined = 0; FOR(i, n) { int x = a[i] % 4096, y = b[i] % 4096; while (out[x] != x) x = out[x] = out[out[x]]; while (out[y] != y) y = out[y] = out[out[y]]; if (x != y) out[x] = y, joined++; } return joined; }
BITS(fenwick, u16, u32) { u64 s = 0; FOR(k, 512) { for (int i = a[k] % 4096 + 1; i <= n; i += i & -i) out[i] += k; for (int i = b[k] % 4096; i; i -= i & -i) s += out[i]; } return s; }
BITS(hash_table, u32, u32) { memset(out, 0, n * 8); u32 mask = 2 * n - 1, probes = 0; FOR(i, n) { u32 h = a[i] * 2654435761u >> 12 & mask; while (out[h] && out[h] != a[i]) h = (h + 1) & mask, probes++; out[h] = a[i]; } return probes; }
BITS(breadth_first, u16, i32) { i32 *queue = out + n; int head = 0, tail = 1; FOR(i, n) out[i] = -1; out[0] = queue[0] = 0; while (head < tail) { int v = queue[head++]; FOR(k, 3) { int w = a[3 * v + k] % 4096; if (out[w] < 0) out[w] = out[v] + 1, queue[tail++] = w; } } return tail; }
BITS(dijkstra, u8, i32) { n /= 64; u8 done[64] = {0}; FOR(i, n) out[i] = i ? 1 << 20 : 0; FOR(k, n) { int u = -1; FOR(i, n) if (!done[i] && (u < 0 || out[i] < out[u])) u = i; done[u] = 1; FOR(v, n) if (out[u] + a[u * n + v] < out[v]) out[v] = out[u] + a[u * n + v]; } return 0; }
BITS(floyd, u8, i32) { n /= 128; FOR(i, n * n) out[i] = a[i]; FOR(k, n) FOR(i, n) FOR(j, n) out[i * n + j] = MIN(out[i * n + j], out[i * n + k] + out[k * n + j]); return 0; }

BITS(fnv, u8, u8) { u64 h = 14695981039346656037u; FOR(i, n) h = (h ^ a[i]) * 1099511628211u; return h; }
BITS(djb, u8, u8) { u32 h = 5381; FOR(i, n) h = h * 33 + a[i]; return h; }
BITS(java_hash, u16, u8) { u32 h = 0; FOR(i, n) h = h * 31 + a[i]; return h; }
BITS(murmur, u32, u8) { u32 h = 0; FOR(i, n) h = rotl(h ^ rotl(a[i] * 0xcc9e2d51, 15) * 0x1b873593, 13) * 5 + 0xe6546b64; return h; }
BITS(four_lanes, u64, u8) { u64 v[4] = {1, 2, 3, 4}; FOR(i, n / 4) FOR(k, 4) v[k] = rotl64(v[k] + a[4 * i + k] * 0xc2b2ae3d27d4eb4f, 31) * 0x9e3779b185ebca87; return v[0] ^ v[1] ^ v[2] ^ v[3]; }
BITS(folded_product, u64, u8) { u64 h = 1; FOR(i, n) { u128 p = (u128)(a[i] ^ h) * (b[i] | 1); h = p ^ p >> 64; } return h; }
BITS(crc_bits, u8, u8) { u32 c = ~0u; FOR(i, n / 4) { c ^= a[i]; FOR(k, 8) c = c & 1 ? c >> 1 ^ 0xedb88320 : c >> 1; } return c; }
BITS(crc_table, u32, u8) { u32 c = ~0u; FOR(i, n) c = b[(c ^ ((const u8 *)a)[i]) & 255] ^ c >> 8; return c; }
BITS(crc_sliced, u32, u8) { u32 c = ~0u; FOR(i, n) { c ^= a[i]; c = b[c & 255] ^ b[256 + (c >> 8 & 255)] ^ b[512 + (c >> 16 & 255)] ^ b[768 + (c >> 24)]; } return c; }
BITS(adler, u8, u8) { u32 s = 1, t = 0; FOR(i, n) s = (s + a[i]) % 65521, t = (t + s) % 65521; return t << 16 | s; }
#define QUARTER(a, b, c, d) x[a] += x[b], x[d] = rotl(x[d] ^ x[a], 16), x[c] += x[d], x[b] = rotl(x[b] ^ x[c], 12), x[a] += x[b], x[d] = rotl(x[d] ^ x[a], 8), x[c] += x[d], x[b] = rotl(x[b] ^ x[c], 7)
BITS(chacha, u32, u32) { FOR(k, n / 64) { u32 x[16]; FOR(i, 16) x[i] = a[16 * k + i]; FOR(r, 10) { QUARTER(0, 4, 8, 12); QUARTER(1, 5, 9, 13); QUARTER(2, 6, 10, 14); QUARTER(3, 7, 11, 15); QUARTER(0, 5, 10, 15); QUARTER(1, 6, 11, 12); QUARTER(2, 7, 8, 13); QUARTER(3, 4, 9, 14); } FOR(i, 16) out[16 * k + i] = x[i] + a[16 * k + i]; } return 0; }
BITS(sha256, u32, u32) { FOR(k, n / 256) { u32 w[64], s[8]; FOR(i, 16) w[i] = __builtin_bswap32(a[16 * k + i]); for (int i = 16; i < 64; i++) w[i] = w[i - 16] + (rotl(w[i - 15], 25) ^ rotl(w[i - 15], 14) ^ w[i - 15] >> 3) + w[i - 7] + (rotl(w[i - 2], 15) ^ rotl(w[i - 2], 13) ^ w[i - 2] >> 10); FOR(i, 8) s[i] = out[i];
  FOR(i, 64) { u32 t = s[7] + (rotl(s[4], 26) ^ rotl(s[4], 21) ^ rotl(s[4], 7)) + ((s[4] & s[5]) ^ (~s[4] & s[6])) + b[i] + w[i], u = (rotl(s[0], 30) ^ rotl(s[0], 19) ^ rotl(s[0], 10)) + ((s[0] & s[1]) ^ (s[0] & s[2]) ^ (s[1] & s[2])); s[7] = s[6], s[6] = s[5], s[5] = s[4], s[4] = s[3] + t, s[3] = s[2], s[2] = s[1], s[1] = s[0], s[0] = t + u; } FOR(i, 8) out[i] += s[i]; } return 0; }
BITS(siphash, u64, u8) { u64 p = 1, q = 2, r = 3, s = 4; FOR(i, n / 2) { s ^= a[i]; FOR(k, 2) { p += q, q = rotl64(q, 13) ^ p, p = rotl64(p, 32), r += s, s = rotl64(s, 16) ^ r, p += s, s = rotl64(s, 21) ^ p, r += q, q = rotl64(q, 17) ^ r, r = rotl64(r, 32); } p ^= a[i]; } return p ^ q ^ r ^ s; }
BITS(rc4, u8, u8) { u8 s[256], i = 0, j = 0; memcpy(s, b, 256); FOR(k, n) { j += s[++i]; SWAP(u8, s[i], s[j]); out[k] = a[k] ^ s[(u8)(s[i] + s[j])]; } return 0; }
BITS(xorshift, u64, u64) { u64 x = a[0] | 1; FOR(i, n) x ^= x << 13, x ^= x >> 7, out[i] = x ^= x << 17; return 0; }
BITS(pcg, u64, u32) { u64 s = a[0]; FOR(i, n) { u32 x = (s >> 18 ^ s) >> 27, r = s >> 59; out[i] = x >> r | x << (-r & 31); s = s * 6364136223846793005u + 11; } return 0; }
BITS(twister, u32, u32) { memcpy(out, a, 624 * 4); FOR(i, 624) { u32 y = (out[i] & 0x80000000) | (out[(i + 1) % 624] & 0x7fffffff); out[i] = out[(i + 397) % 624] ^ y >> 1 ^ (y & 1 ? 0x9908b0df : 0); } return 0; }

BITS(set_bits, u64, u32) { int k = 0; FOR(i, n / 16) for (u64 w = a[i]; w; w &= w - 1) out[k++] = 64 * i + __builtin_ctzll(w); return k; }
BITS(count_by_clearing, u32, u8) { int s = 0; FOR(i, n / 4) for (u32 w = a[i]; w; w &= w - 1) s++; return s; }
BITS(count_by_shifting, u32, u8) { int s = 0; FOR(i, n / 4) for (u32 w = a[i] >> (b[i] & 15); w; w >>= 1) s++; return s; }
BITS(logarithms, u64, u8) { FOR(i, n) out[i] = a[i] ? 63 - __builtin_clzll(a[i]) : 0; return 0; }
BITS(reverse_bits, u32, u32) { FOR(i, n) { u32 x = a[i]; x = (x >> 1 & 0x55555555) | (x & 0x55555555) << 1; x = (x >> 2 & 0x33333333) | (x & 0x33333333) << 2; x = (x >> 4 & 0x0f0f0f0f) | (x & 0x0f0f0f0f) << 4; x = (x >> 8 & 0xff00ff) | (x & 0xff00ff) << 8; out[i] = x >> 16 | x << 16; } return 0; }
BITS(big_endian, u8, u8) { u64 s = 0; FOR(i, n / 4) { const u8 *p = a + 4 * i + (s & 1); s += (u32)p[0] << 24 | p[1] << 16 | p[2] << 8 | p[3]; } return s; }
BITS(write_big_endian, u64, u8) { FOR(i, n) FOR(k, 8) out[9 * i + k] = a[i] >> (56 - 8 * k); return 0; }
BITS(bit_reader, u8, u16) { u64 held = 0; int count = 0, k = 0; for (const u8 *end = a + n; a < end;) { while (count <= 56) held |= (u64)*a++ << count, count += 8; int width = (b[held & 255] & 7) + 3; out[k++] = held & ((1 << width) - 1); held >>= width, count -= width; } return k; }
BITS(varints, u32, u8) { u8 *p = out; FOR(i, n / 2) { u32 x = a[i] >> (b[i] & 31); for (; x > 127; x >>= 7) *p++ = x | 128; *p++ = x; } u64 s = 0; for (u8 *q = out; q < p;) { u32 x = 0; int shift = 0; do x |= (u32)(*q & 127) << shift, shift += 7; while (*q++ & 128); s += x; } return s; }
BITS(bit_set, u16, u64) { int s = 0; FOR(i, n) { out[a[i] >> 6] ^= 1ull << (a[i] & 63); s += out[b[i] >> 6] >> (b[i] & 63) & 1; } return s; }
typedef struct { u32 kind : 3, size : 13, mark : 1; i32 offset : 15; } Fields;
BITS(bit_fields, Fields, Fields) { FOR(i, n) { out[i].size = a[i].size + b[i].kind; out[i].offset = a[i].offset / 2; out[i].mark = !a[i].mark; } return 0; }
static int queens(int all, int columns, int left, int right) { if (columns == all) return 1; int s = 0; for (int free = all & ~(columns | left | right); free; free &= free - 1) { int bit = free & -free; s += queens(all, columns | bit, (left | bit) << 1, (right | bit) >> 1); } return s; }
BITS(queens, u8, u8) { return queens(n / 8 - 1, 0, 0, 0); }
static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
BITS(fibonacci, u8, u8) { return fibonacci(n / 220); }
static int ackermann(int m, int n) { return !m ? n + 1 : !n ? ackermann(m - 1, 1) : ackermann(m - 1, ackermann(m, n - 1)); }
BITS(ackermann, u8, u8) { return ackermann(n / 1300, 4); }

BITS(long_add, u64, u64) { u64 carry = 0; FOR(i, n) { u128 s = (u128)a[i] + b[i] + carry; out[i] = s; carry = s >> 64; } return carry; }
BITS(long_add_by_comparing, u64, u64) { u64 carry = 0; FOR(i, n) { u64 s = a[i] + carry; carry = s < carry; s += b[i]; carry += s < b[i]; out[i] = s; } return carry; }
BITS(long_multiply, u64, u64) { n /= 64; FOR(i, n) { u64 carry = 0; FOR(j, n) { u128 p = (u128)a[i] * b[j] + out[i + j] + carry; out[i + j] = p; carry = p >> 64; } out[i + n] = carry; } return 0; }
BITS(long_divide, u32, u32) { u64 r = 0; FOR(i, n) { r = r << 32 | a[i]; out[i] = r / 1000000000; r %= 1000000000; } return r; }
BITS(field_multiply, u64, u64) { FOR(k, n / 16) { const u64 *x = a + 5 * k, *y = b + 5 * k, m = (1ull << 51) - 1; u128 t[5] = {0}; FOR(i, 5) FOR(j, 5) t[(i + j) % 5] += (u128)(x[i] & m) * ((y[j] & m) * (i + j > 4 ? 19 : 1)); FOR(i, 4) t[i + 1] += t[i] >> 51; FOR(i, 5) out[5 * k + i] = t[i] & m; } return 0; }
BITS(shift_128, u64, u64) { u128 x = 1; FOR(i, n) x = (x << (a[i] & 127)) + (x >> (b[i] & 127)) + a[i]; return x ^ x >> 64; }
BITS(max_128, i64, u8) { i128 m = 0, s = 0; FOR(i, n) { s += (i128)(a[i] >> 8) * b[i]; m = MAX(m, s); } return m >> 40; }
BITS(power_modulo, u32, u8) { u64 s = 0; FOR(i, n / 32) { u64 r = 1, x = a[i]; for (u32 e = b[i]; e; e >>= 1, x = x * x % 1000000007) if (e & 1) r = r * x % 1000000007; s += r; } return s; }
BITS(add_modulo, u32, u8) { int s = 0; FOR(i, n) { s += a[i] >> 3; if (s >= 998244353) s -= 998244353; } return s; }
BITS(gcd, u32, u8) { u64 s = 0; FOR(i, n / 16) { u64 x = a[i], y = b[i]; while (y) { u64 t = x % y; x = y, y = t; } s += x; } return s; }
BITS(binary_gcd, u32, u8) { u64 s = 0; FOR(i, n / 16) { u32 x = a[i] | 1, y = b[i] | 1; do { y >>= __builtin_ctz(y); if (x > y) SWAP(u32, x, y); y -= x; } while (y); s += x; } return s; }
BITS(divide, i64, i64) { FOR(i, n) { i64 x = a[i] >> 34 & 0xfffffff, y = (b[i] >> 54) + 513; out[i] = x / y + x % y; } return 0; }
BITS(square_root, u32, u16) { FOR(i, n / 8) { u32 x = a[i], r = 0; for (u32 bit = 1 << 30; bit; bit >>= 2) if (x >= r + bit) x -= r + bit, r = (r >> 1) + bit; else r >>= 1; out[i] = r; } return 0; }
BITS(collatz, u16, u8) { u64 s = 0; FOR(i, n / 64) for (u64 x = a[i] + 1; x != 1; s++) x = x % 2 ? 3 * x + 1 : x / 2; return s; }
BITS(sieve, u8, u8) { n *= 4; memset(out, 1, n); int s = 0; for (int i = 2; i < n; i++) if (out[i]) { s++; for (int j = 2 * i; j < n; j += i) out[j] = 0; } return s; }
BITS(dates, u16, u32) { FOR(i, n) { int z = a[i] + 719468, era = z / 146097, d = z % 146097, y = (d - d / 1460 + d / 36524 - d / 146096) / 365, t = d - (365 * y + y / 4 - y / 100), m = (5 * t + 2) / 153; out[i] = (y + era * 400) * 512 + (m < 10 ? m + 3 : m - 9) * 32 + t - (153 * m + 2) / 5; } return 0; }
BITS(checked, i32, u8) { i64 s = 0, p; FOR(i, n) if (__builtin_mul_overflow((i64)a[i], b[i] >> 12, &p) || __builtin_add_overflow(s, p, &s)) return 0; return s; }
BITS(print_decimal, u32, char) { char *p = out; FOR(i, n / 4) { char t[10]; int k = 0; u32 x = a[i]; do t[k++] = '0' + x % 10; while (x /= 10); while (k) *p++ = t[--k]; } return p - out; }

TEXT(common_subsequence, i32) { n /= 32; FOR(i, n) FOR(j, n) { i32 *p = out + (i + 1) * (n + 1) + j + 1; *p = a[i] == b[j] ? p[-n - 2] + 1 : MAX(p[-1], p[-n - 1]); } return 0; }
TEXT(edit_distance, i32) { n /= 32; FOR(j, n + 1) out[j] = j; FOR(i, n) { int corner = out[0]++; FOR(j, n) { int best = MIN(MIN(out[j], out[j + 1]) + 1, corner + (a[i] != b[j])); corner = out[j + 1]; out[j + 1] = best; } } return out[n]; }
BITS(knapsack, u8, i32) { memset(out, 0, n); FOR(i, 16) for (int w = n / 4 - 1; w >= a[i]; w--) out[w] = MAX(out[w], out[w - a[i]] + b[i]); return 0; }
BITS(coins, u8, u32) { memset(out, 0, n); out[0] = 1; FOR(i, 16) for (int c = a[i] % 32 + 1, w = c; w < n / 4; w++) out[w] += out[w - c]; return 0; }
BITS(increasing, i32, i32) { n /= 32; FOR(i, n) { out[i] = 1; FOR(j, i) if (a[j] < a[i] && out[j] + 1 > out[i]) out[i] = out[j] + 1; } return 0; }
BITS(best_run, i8, u8) { int best = 0, s = 0; FOR(i, n) { s = MAX(s + a[i], 0); best = MAX(best, s); } return best; }
BITS(pancakes, u8, u8) { int flips = 0; FOR(r, n / 32) { int p[10]; FOR(i, 10) { int j = a[10 * r + i] % (i + 1); p[i] = i; SWAP(int, p[i], p[j]); } for (int k; (k = p[0]); flips++) for (int i = 0; i < k; i++, k--) SWAP(int, p[i], p[k]); } return flips; }

TEXT(words, u8) { int words = 0, lines = 0, in = 0; FOR(i, n) { lines += a[i] == '\n'; if (a[i] == ' ' || a[i] == '\n' || a[i] == '\t') in = 0; else if (!in) in = 1, words++; } return words * 4096 + lines; }
TEXT(upper, char) { FOR(i, n) out[i] = a[i] >= 'a' && a[i] <= 'z' ? a[i] - 32 : a[i]; return 0; }
TEXT(rot13, char) { FOR(i, n) { char c = a[i]; if (c >= 'a' && c <= 'z') c = (c - 'a' + 13) % 26 + 'a'; out[i] = c; } return 0; }
TEXT(length, char) { memcpy(out, a, n); const char *p = out; while (*p) p++; return p - out; }
TEXT(compare, char) { memcpy(out, a, n); int i = 0; while (a[i] && a[i] == out[i]) i++; return i; }
TEXT(find, u8) { int s = 0; FOR(i, n) { int k = 0; while (k < 4 && a[i + k] == b[k]) k++; s += k == 4; } return s; }
TEXT(prefix_function, i32) { for (int i = 1, k = 0; i < n; i++) { while (k && a[i] != a[k]) k = out[k - 1]; if (a[i] == a[k]) k++; out[i] = k; } return 0; }
TEXT(numbers, u8) { u64 s = 0; for (const char *end = a + n; a < end; a++) { u32 x = 0; while (*a >= '0' && *a <= '9') x = x * 10 + (*a++ - '0'); s += x; } return s; }
TEXT(escape, char) { char *p = out; FOR(i, n) switch (a[i]) { case '"': *p++ = '\\', *p++ = '"'; break; case '\n': *p++ = '\\', *p++ = 'n'; break; case '<': memcpy(p, "&lt;", 4), p += 4; break; default: *p++ = a[i]; } return p - out; }
TEXT(vowels, u8) { int s = 0; FOR(i, n) switch (a[i]) { case 'a': case 'e': case 'i': case 'o': case 'u': s++; } return s; }
TEXT(tokens, u8) { int k = 0; for (const char *end = a + n; a < end;) switch (*a++) { case ' ': case '\n': break; case '0' ... '9': while (*a >= '0' && *a <= '9') a++; out[k++] = 1; break; case 'a' ... 'z': case 'A' ... 'Z': while ((*a >= 'a' && *a <= 'z') || (*a >= 'A' && *a <= 'Z') || *a == '_') a++; out[k++] = 2; break; case '"': out[k++] = 3; break; case '(': out[k++] = 4; break; case ')': out[k++] = 5; break; case ',': out[k++] = 6; break; default: out[k++] = 7; } return k; }
TEXT(runs, u8) { int k = 0; for (int i = 0, j; i < n; i = j) { for (j = i + 1; j < n && a[j] == a[i];) j++; out[k++] = j - i, out[k++] = a[i]; } return k; }
TEXT(matches, u16) { int s = 0; memset(out, 0, 8192); FOR(i, n) { u32 w; memcpy(&w, a + i, 4); u32 h = (w << 16) * 2654435761u >> 20; int from = out[h], k = 0; out[h] = i; while (k < 32 && a[from + k] == a[i + k]) k++; s += k; } return s; }
BITS(base64, u8, char) { static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"; FOR(i, n / 3) { u32 w = a[3 * i] << 16 | a[3 * i + 1] << 8 | a[3 * i + 2]; FOR(k, 4) out[4 * i + k] = digits[w >> (18 - 6 * k) & 63]; } return 0; }
BITS(hex, u8, char) { FOR(i, n) { int h = a[i] >> 4, l = a[i] & 15; out[2 * i] = h < 10 ? '0' + h : 'a' + h - 10; out[2 * i + 1] = l < 10 ? '0' + l : 'a' + l - 10; } return 0; }
BITS(utf8, u16, u8) { u8 *p = out; FOR(i, n) { u32 c = a[i] >> (b[i] & 7 ? 9 : b[i] >> 13); if (c < 128) *p++ = c; else if (c < 2048) *p++ = 192 | c >> 6, *p++ = 128 | (c & 63); else *p++ = 224 | c >> 12, *p++ = 128 | (c >> 6 & 63), *p++ = 128 | (c & 63); } return p - out; }
BITS(automaton, u8, u8) { u32 s = 0, found = 0; FOR(i, n) s = b[s * 256 + a[i]] & 15, found += s == 3; return found; }
BITS(range_coder, u8, u8) { u32 range = ~0u, code = 12345, s = 0; u16 p[256]; FOR(i, 256) p[i] = 1024; FOR(i, n) { u16 *q = p + (s & 255); u32 bound = (range >> 11) * *q; if (code < bound) range = bound, *q += (2048 - *q) >> 5, s *= 2; else range -= bound, code -= bound, *q -= *q >> 5, s = 2 * s + 1; if (range < 1 << 24) range <<= 8, code = code << 8 | *a++; } return s; }

enum { PUSH, LOAD, STORE, ADD, MULTIPLY, XOR, LESS, JUMP_IF, HALT };
u8 bytecode[] = {LOAD, 1, PUSH, 3, MULTIPLY, LOAD, 0, XOR, STORE, 1, LOAD, 0, PUSH, 1, ADD, STORE, 0, LOAD, 0, LOAD, 2, LESS, JUMP_IF, 0, HALT};
BITS(switch_interpreter, u8, u64) { u64 v[3] = {0, 1, n / 8}, *top = out; for (const u8 *pc = bytecode;;) switch (*pc++) { case PUSH: *++top = *pc++; break; case LOAD: *++top = v[*pc++]; break; case STORE: v[*pc++] = *top--; break; case ADD: top--, *top += top[1]; break; case MULTIPLY: top--, *top *= top[1]; break; case XOR: top--, *top ^= top[1]; break; case LESS: top--, *top = *top < top[1]; break; case JUMP_IF: pc = *top-- ? bytecode + *pc : pc + 1; break; case HALT: return v[1]; } }
#define NEXT goto *labels[*pc++]
BITS(threaded_interpreter, u8, u64) { static void *const labels[] = {&&push, &&load, &&store, &&add, &&multiply, &&xor, &&less, &&jump_if, &&halt}; u64 v[3] = {0, 1, n / 8}, *top = out; const u8 *pc = bytecode; NEXT; push: *++top = *pc++; NEXT; load: *++top = v[*pc++]; NEXT; store: v[*pc++] = *top--; NEXT; add: top--, *top += top[1]; NEXT; multiply: top--, *top *= top[1]; NEXT; xor: top--, *top ^= top[1]; NEXT; less: top--, *top = *top < top[1]; NEXT; jump_if: pc = *top-- ? bytecode + *pc : pc + 1; NEXT; halt: return v[1]; }
typedef struct { int tag; union { i64 integer; double real; }; } Value;
static NOINLINE Value add_values(Value x, Value y) { if (!x.tag && !y.tag) return (Value){0, {x.integer + y.integer}}; return (Value){1, {.real = (x.tag ? x.real : x.integer) + (y.tag ? y.real : y.integer)}}; }
BITS(tagged_values, u8, u8) { Value s = {0}; FOR(i, n) s = add_values(i & 63 ? s : (Value){0}, a[i] ? (Value){0, {a[i]}} : (Value){1, {.real = 0.5}}); return s.integer; }
