/* Built twice, with OURS and THEIRS the other way round, so that each side calls the other. */
typedef float Long __attribute__((vector_size(32)));

Long THEIRS(double, Long, Long, Long, Long, Long, Long, Long, Long, float, Long);

Long OURS(double depth, Long a, Long b, Long c, Long d, Long e, Long f, Long g, Long on_stack, float x, Long last) {
  Long sum = a + b * 2 + c * 3 + d * 4 + e * 5 + f * 6 + g * 7 + on_stack * 8 + last * x;
  return depth > 0 ? THEIRS(depth - 1, b, c, d, e, f, g, on_stack, last, x, a) - sum : sum;
}

#ifdef MAIN
int printf(const char *, ...);

int main(void) {
  Long v = {1, 2, 3, 4, 5, 6, 7, 8};
  Long result = THEIRS(4, v, v * v, v + 1, -v, v * 3, v - 2, v * v * v, v + 7, 2, v * 5);
  for (int i = 0; i < 8; i++) printf("%g\n", result[i]);
}
#endif
