// 24 references, 10 doubles and 4 integers live across calls, some of which pass arguments of
// every class on the stack.
// sizes: stress=30 bench=9000000
#include "managed.h"

// clang-format off
#define EACH_REF(DO) \
  DO(a) DO(b) DO(c) DO(d) DO(e) DO(f) DO(g) DO(h) DO(i) DO(j) DO(k) DO(l) \
  DO(m) DO(n) DO(o) DO(p) DO(q) DO(r) DO(s) DO(t) DO(u) DO(v) DO(w) DO(x)
// clang-format on
#define EACH_DOUBLE(DO) DO(f0) DO(f1) DO(f2) DO(f3) DO(f4) DO(f5) DO(f6) DO(f7) DO(f8) DO(f9)

NOINLINE Box combine(Box a, Box b) { return box((a->value * 3 + b->value) & 0xfffff); }

// Collects before reading its arguments, so those on the stack must be relocated too.
NOINLINE Box combine_many(Box a, Box b, int8_t small, Box c, Box d, Box e, Box f, Box g, Box h, int16_t medium, Box i,
                          Box j) {
  Box result = combine(a, j);
  result->value += b->value + 2 * c->value + 3 * d->value + 5 * e->value + 7 * f->value + 11 * g->value +
                   13 * h->value + 17 * i->value + small * medium;
  return combine(result, i);
}

NOINLINE double blend(double f0, double f1, double f2, double f3, Box a, double f4, double f5, double f6, double f7,
                      float f8, double f9, Box b) {
  Box both = combine(a, b);
  return (f0 - f1 + f2 - f3 + f4 - f5 + f6 - f7 + f8 - f9) / 16 + (both->value ^ b->value) % 64;
}

void managed_main(int64_t rounds) {
  uint64_t seed = 7, i0 = 1, i1 = 2, i2 = 3, digest = 0;
#define DECLARE_REF(name) Box name = box(next_random(&seed) & 0xffff);
#define DECLARE_DOUBLE(name) double name = next_random(&seed) % 100;
  EACH_REF(DECLARE_REF)
  EACH_DOUBLE(DECLARE_DOUBLE)
  for (int64_t round = 0; round < rounds; round++) {
    a = combine(b, x);
    f0 = f1 * 0.5 + a->value % 8;
    i0 += c->value;
    if (round % 3) {
      e = combine_many(f, g, (int8_t)round, h, i, j, k, l, m, (int16_t)i0, n, f);
      i1 ^= i0 + o->value;
    } else {
      p = combine(q, r);
      f5 = blend(f0, f1, f2, f3, s, f4, f6, f7, f8, (float)f9, f5, t);
    }
    u = combine(v, w);
    i2 = mix(i2, i1 + d->value);
    // Rotating everything makes the loop's phis one long cycle.
    Box first = a;
    a = b, b = c, c = d, d = e, e = f, f = g, g = h, h = i, i = j, j = k, k = l, l = m;
    m = n, n = o, o = p, p = q, q = r, r = s, s = t, t = u, u = v, v = w, w = x, x = first;
    double carry = f0;
    f0 = f1, f1 = f2, f2 = f3, f3 = f4, f4 = f5, f5 = f6, f6 = f7, f7 = f8, f8 = f9, f9 = carry;
  }
#define MIX_REF(name) digest = mix(digest, name->value);
#define MIX_DOUBLE(name) digest = mix(digest, (int64_t)(name * 4096));
  EACH_REF(MIX_REF)
  report("references", digest);
  EACH_DOUBLE(MIX_DOUBLE)
  report("doubles", digest);
  report("integers", mix(mix(i0, i1), i2));
}
