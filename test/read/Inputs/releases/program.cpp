// Much of what has changed in bitcode between releases: constant expressions, asm goto, attributes, debug information.
extern "C" int printf(const char *, ...);

typedef int Lanes __attribute__((vector_size(16)));

struct Base {
  virtual int id() { return 1; }
};
struct Derived : Base {
  int id() override { return 2; }
  long row[4] = {1, 2, 3, 4};
  unsigned small : 3;
};

Derived global;
long *inner = &global.row[2];
thread_local __int128 wide = -(__int128(1) << 100);

[[gnu::noinline]] void fail(int count) {
  if (count) throw global;
}

[[gnu::noinline]] int jump(int value) {
  int next;
  asm goto("leal 1(%1), %0; cmpl $5, %0; je %l[five]" : "=r"(next) : "r"(value) : "cc" : five);
  return next;
five:
  return -5;
}

[[gnu::noinline]] long observe(Derived copy, Lanes lanes) {
  static void *const labels[] = {&&even, &&odd};
  lanes = __builtin_shufflevector(lanes, lanes, 3, 2, 1, 0) + 1;
  goto *labels[lanes[0] & 1];
even:
  return copy.row[lanes[3] & 3];
odd:
  return -copy.row[lanes[2] & 3];
}

int main(int count, char **) {
  int caught = 0;
  try {
    fail(count);
  } catch (Base &base) {
    caught = base.id();
  }
  __atomic_fetch_add(inner, 10, __ATOMIC_SEQ_CST);
  printf("%d %d %d %ld %ld %d\n", caught, jump(count), jump(count + 3), *inner, observe(global, Lanes{count, 2, 3, 4}),
         int(wide >> 98));
}
