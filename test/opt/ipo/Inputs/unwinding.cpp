// Cleanups and handlers in small functions, which all end up in main.
extern "C" int printf(const char *, ...);

struct Noisy {
  int id;
  ~Noisy() { printf("~%d ", id); }
};

__attribute__((noinline)) static void raise(int kind) {
  if (kind == 1) throw 1;
  if (kind == 2) throw 2.0;
  if (kind == 3) throw 'c';
}

static inline int innermost(int kind) {
  Noisy noisy{1};
  raise(kind);
  return 10;
}

static inline int middle(int kind) {
  Noisy noisy{2};
  try {
    return innermost(kind) + innermost(0);
  } catch (int) {
    raise(kind + 2);
    return -1;
  }
}

int main() {
  for (int kind = 0; kind < 4; kind++) {
    int progress = 0;
    try {
      Noisy noisy{3};
      progress = 1;
      progress += middle(kind);
      printf("returned %d\n", progress);
    } catch (double) {
      printf("double %d\n", progress);
    } catch (...) {
      printf("other %d\n", progress);
    }
  }
}
