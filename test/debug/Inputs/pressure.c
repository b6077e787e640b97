/* More variables than registers, changing on some paths and not on others, with calls between. */
static volatile long sink;

__attribute__((noinline)) long observe(long value) { return sink = value * 3 + 1; }

struct pair {
  long first;
  int second;
};

static inline __attribute__((always_inline)) long mix(long left, short right) {
  long both = left ^ right;
  return observe(both) + both + right;
}

__attribute__((noinline)) long churn(long a, int b, short c, double d) {
  long e = observe(a), f = observe(b), g = observe(c), h = a - b, j = 7;
  long long wide = (long long)e << 33;
  struct pair pair = {e + f, b + 1};
  for (int i = 0; i < b; i++) {
    long old = e;
    if (observe(i) & 1) {
      e = f;
      f = old;
      j = 8;
    } else {
      g += mix(h, c);
      pair.second += i;
    }
    for (unsigned char k = 250; k != 2; k++) h += observe(k + old) & 15;
    d *= 1.5;
    wide += wide / 4 + g;
    observe(g);
  }
  observe(j);
  return a + b + c + (long)d + e + f + g + h + pair.first + pair.second + (long)(wide >> 30);
}

int main(int count, char **arguments) {
  (void)arguments;
  long first = churn(count + 100, count + 3, -5, 0.25);
  return churn(first, count + 1, 9, 2) == 0;
}
