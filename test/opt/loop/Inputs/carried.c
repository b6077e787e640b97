/* Loops that carry a value from one trip to the next, as programs write them. */
typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned u32;
typedef unsigned long long u64;
int printf(const char *, ...);
#define KEPT __attribute__((noinline))

#define REGISTER(name, Type, trips, step)                                                                              \
  KEPT u64 name(Type c) {                                                                                              \
    for (int k = 0; k < trips; k++) c = step;                                                                          \
    return c;                                                                                                          \
  }
REGISTER(by_choice, u32, 8, c & 1 ? c >> 1 ^ 0xedb88320 : c >> 1)
REGISTER(by_mask, u32, 16, c >> 1 ^ (0x82f63b78 & -(c & 1)))
REGISTER(by_product, u64, 8, c >> 1 ^ (c & 1) * 0xc96c5795d7870f42)
REGISTER(by_sign, u32, 32, c << 1 ^ ((int)c >> 31 & 0x04c11db7))
REGISTER(of_short, u16, 8, c & 0x8000 ? c << 1 ^ 0x1021 : c << 1)
REGISTER(of_byte, u8, 8, c & 0x80 ? c << 1 ^ 7 : c << 1)
REGISTER(inverted, u32, 8, c & 1 ? c >> 1 : c >> 1 ^ 0xa001)
REGISTER(with_sum, u32, 8, c & 1 ? (c >> 1) + 0xedb88320 : c >> 1)
REGISTER(with_two_bits, u32, 8, c & 3 ? c >> 1 ^ 0xedb88320 : c >> 1)
REGISTER(too_short, u32, 7, c & 1 ? c >> 1 ^ 0xedb88320 : c >> 1)

KEPT int last_above(const u8 *a, int n, int limit, int at) {
  for (int i = 0; i < n; i++)
    if (a[i] > limit) at = i;
  return at;
}

KEPT int lowest_above(const u8 *a, int n, int limit, int at) {
  for (int i = n - 1; i >= 0; i--)
    if (a[i] > limit) at = i;
  return at;
}

KEPT u32 inclusive(const u8 *a, u32 last) {
  u32 sum = 0, i = 0;
  _Bool goes_on;
  do {
    sum += a[i] ^ i;
    goes_on = i < last;
    i += goes_on;
  } while (goes_on);
  return sum + 1000000 * i;
}

KEPT u32 distances(const u8 *a, const u8 *b, int n) {
  u32 sum = 0;
  for (int i = 0; i < n; i++) sum += a[i] < b[i] ? b[i] - a[i] : a[i] - b[i];
  return sum;
}

KEPT u32 block_distances(const u8 *a, const u8 *b, int rows) {
  u32 sum = 0;
  for (int y = 0; y < rows; y++)
    for (int x = 0; x < 8; x++) sum += __builtin_abs(a[16 * y + x] - b[16 * y + x]);
  return sum;
}

KEPT int stride(int first, int step, int end) {
  int sum = 0;
  for (int i = first & 255; i < end && i > -end; i += step) sum += i / 4;
  for (int i = first & 255; i < end; i += (step & 255) + 1) sum += i / 8;
  return sum;
}

KEPT u32 logarithms(u64 x) { return (63 - __builtin_clzll(x | 1)) * 100 + (31 ^ __builtin_clz(x | 1)); }

int main(void) {
  static u8 bytes[256];
  u64 x = 1, hash = 0;
  for (int i = 0; i < 256; i++) bytes[i] = (x = x * 6364136223846793005 + 1) >> 56;
  for (int n = 0; n < 120; n++) {
    x = x * 6364136223846793005 + 1442695040888963407;
    u64 c = x ^ x >> 32;
    u64 results[] = {by_choice(c),
                     by_mask(c),
                     by_product(c),
                     by_sign(c),
                     of_short(c),
                     of_byte(c),
                     inverted(c),
                     with_sum(c),
                     with_two_bits(c),
                     too_short(c),
                     last_above(bytes, n, 200 + c % 60, c % 3 ? -1 : 999),
                     lowest_above(bytes, n, 240, -1),
                     inclusive(bytes, n),
                     distances(bytes, bytes + 99, n),
                     block_distances(bytes + n, bytes, n % 8),
                     stride(c, n % 2 ? n : -n - 1, 300),
                     logarithms(c >> n % 64)};
    for (unsigned i = 0; i < sizeof results / sizeof *results; i++)
      hash = (hash ^ results[i]) * 1099511628211 + (hash >> 40);
  }
  printf("%llx\n", hash);
}
