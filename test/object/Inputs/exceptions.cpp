extern "C" int printf(const char *, ...);
namespace std {
void (*set_unexpected(void (*)()))();
}

struct Base {
  int number;
};
struct Derived : Base {};

struct Cleanup {
  int number;
  ~Cleanup() { printf("cleanup %d\n", number); }
};

static Cleanup at_exit{100};

inline __attribute__((noinline)) void raise(int kind) {
  Cleanup cleanup{kind};
  Derived derived;
  derived.number = 8;
  if (kind == 0) throw 7;
  if (kind == 1) throw derived;
  if (kind == 2) throw 'c';
  if (kind == 3) throw 1.0;
}

__attribute__((noinline)) static void filter(int kind) throw(int, char, Base) { raise(kind); }

int main() {
  std::set_unexpected([] {
    printf("unexpected\n");
    throw 9;
  });
  double kept = 0.5; // In a callee-saved register, where there is one.
  for (int kind = 0; kind < 5; kind++, kept += 1) {
    try {
      filter(kind);
      printf("nothing %.1f\n", kept);
    } catch (int number) {
      printf("int %d\n", number);
    } catch (Base &base) {
      printf("base %d\n", base.number);
    } catch (...) {
      printf("other\n");
    }
  }
}
