// C++20 coroutines of many shapes. It prints what happens, in order.
#include <coroutine>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <utility>

using std::coroutine_handle, std::suspend_always, std::suspend_never;

static int frames;

// A frame is spoiled as it is freed, so that a late read shows.
struct Allocating {
  static void *operator new(size_t size) { return frames++, malloc(size); }
  static void operator delete(void *frame, size_t size) {
    for (size_t i = 0; i < size; i++) ((volatile char *)frame)[i] = 0x55;
    frames--, free(frame);
  }
};

struct Noisy {
  int id;
  explicit Noisy(int id) : id(id) { printf("make %d\n", id); }
  Noisy(const Noisy &other) : id(other.id + 100) { printf("copy %d\n", id); }
  ~Noisy() { printf("drop %d\n", id); }
};

template <class T> struct Generator {
  struct promise_type : Allocating {
    T value;
    Generator get_return_object() { return Generator{coroutine_handle<promise_type>::from_promise(*this)}; }
    suspend_always initial_suspend() { return {}; }
    suspend_always final_suspend() noexcept { return {}; }
    suspend_always yield_value(T next) { return value = next, suspend_always{}; }
    void return_void() {}
    void unhandled_exception() { throw; }
  };
  coroutine_handle<promise_type> handle;
  explicit Generator(coroutine_handle<promise_type> handle) : handle(handle) {}
  Generator(Generator &&other) : handle(std::exchange(other.handle, nullptr)) {}
  ~Generator() {
    if (handle) handle.destroy();
  }
  bool next() { return handle.resume(), !handle.done(); }
  T value() { return handle.promise().value; }
};

struct Task {
  struct promise_type : Allocating {
    long result = 0;
    coroutine_handle<> waiter = std::noop_coroutine();
    struct Final : suspend_always {
      coroutine_handle<> await_suspend(coroutine_handle<promise_type> self) noexcept { return self.promise().waiter; }
    };
    Task get_return_object() { return Task{coroutine_handle<promise_type>::from_promise(*this)}; }
    suspend_always initial_suspend() { return {}; }
    Final final_suspend() noexcept { return {}; }
    void return_value(long value) { result = value; }
    void unhandled_exception() { result = -1; }
  };
  coroutine_handle<promise_type> handle;
  explicit Task(coroutine_handle<promise_type> handle) : handle(handle) {}
  Task(Task &&other) : handle(std::exchange(other.handle, nullptr)) {}
  ~Task() {
    if (handle) handle.destroy();
  }
  bool await_ready() { return false; }
  coroutine_handle<> await_suspend(coroutine_handle<> waiter) { return handle.promise().waiter = waiter, handle; }
  long await_resume() { return handle.promise().result; }
  long run() { return handle.resume(), handle.promise().result; }
};

// Starts at once, frees itself, and returns something that is converted after its frame may have gone.
struct Eager {
  long first, second;
  struct promise_type : Allocating {
    struct Receipt {
      long number;
      operator Eager() { return {number, number + 1}; }
    };
    Receipt get_return_object() { return {41}; }
    suspend_never initial_suspend() { return {}; }
    suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { throw; }
  };
};

static Generator<long> fibonacci() {
  for (long a = 0, b = 1;; a = std::exchange(b, a + b)) co_yield a;
}

static Generator<double> filtered(Generator<long> source, int divisor, double scale) {
  while (source.next())
    if (source.value() % divisor == 0) co_yield source.value() * scale;
}

static Generator<int> scoped(Noisy argument) {
  Noisy outer(1);
  for (int i = 0; i < 3; i++) {
    Noisy inner(10 + i);
    co_yield inner.id + argument.id;
  }
}

struct Large {
  int items[20];
};

static Generator<int> addressed(Large large, int count) {
  alignas(16) int squares[8];
  int *cursor = count & 1 ? squares : large.items;
  for (int i = 0; i < 8; i++) squares[i] = i * i;
  for (int i = 0; i < count; i++) co_yield *cursor++ + large.items[19 - i] + (int)((uintptr_t)squares % 16);
}

static Generator<int> throwing() {
  Noisy guard(2);
  try {
    co_yield 1;
    throw 7;
  } catch (int caught) {
    printf("caught %d\n", caught);
  }
  co_yield 2;
  throw 8;
}

static Task leaf(long n) {
  if (n < 0) throw n;
  co_return n;
}

// Without tail calls this would take far more than the stack.
static Task sum(long count) {
  long total = co_await leaf(-5);
  for (long i = 0; i < count; i++) total += co_await leaf(i & 3);
  co_return total;
}

static Task tree(int depth) { co_return depth ? co_await tree(depth - 1) + co_await tree(depth - 1) : 1; }

static coroutine_handle<> parked;

struct Maybe : suspend_always {
  bool suspends;
  bool await_suspend(coroutine_handle<> self) { return suspends && (parked = self); }
};

// The frame is gone before await_suspend returns.
struct Finishing : suspend_always {
  void await_suspend(coroutine_handle<> self) { self.resume(); }
};

static Eager eager(int n) {
  Noisy local(n);
  co_await Maybe{{}, false};
  printf("not suspended %d\n", n);
  if (n == 4) co_await Maybe{{}, true};
  if (n == 5) co_await Finishing{};
  printf("finished %d\n", n);
}

int main() {
  {
    auto evens = filtered(fibonacci(), 2, 0.5);
    for (int i = 0; i < 6 && evens.next(); i++) printf("even %g\n", evens.value());
    auto abandoned = scoped(Noisy(7)), unstarted = scoped(Noisy(8));
    for (int i = 0; i < 2 && abandoned.next(); i++) printf("scoped %d\n", abandoned.value());
    Large large;
    for (int i = 0; i < 20; i++) large.items[i] = 1000 * i;
    for (int count = 3; count <= 4; count++)
      for (auto each = addressed(large, count); each.next();) printf("addressed %d\n", each.value());
    auto thrower = throwing();
    try {
      while (thrower.next()) printf("yielded %d\n", thrower.value());
    } catch (int caught) {
      printf("escaped %d, done %d\n", caught, thrower.handle.done());
    }
    printf("sum %ld\n", sum(1000000).run());
    printf("tree %ld\n", tree(8).run());
    for (int n = 3; n <= 5; n++) {
      Eager receipt = eager(n);
      printf("receipt %ld %ld\n", receipt.first, receipt.second);
    }
    parked.resume();
  }
  printf("frames %d\n", frames);
}
