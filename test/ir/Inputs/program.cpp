// Makes clang write many kinds of IR and of debug information. It is only compiled.
#define SCALE 3

namespace shapes {
enum class Kind : unsigned long { round = 1, huge = ~0UL };
enum Sign { negative = -1 };

struct Shape {
  virtual ~Shape() = default;
  virtual double area() const = 0;
  static int count;
  unsigned visible : 1, layer : 7;
};
int Shape::count;

template <typename Number, int Sides, typename... Rest> struct Polygon : virtual Shape {
  Number lengths[Sides];
  double area() const override {
    double sum = 0;
    for (Number length : lengths) sum += length * SCALE;
    return sum;
  }
};
} // namespace shapes

using shapes::Shape;
using namespace shapes;
typedef float Lanes __attribute__((vector_size(16)));

thread_local Kind kind = Kind::huge;
double (Shape::*measure)() const = &Shape::area;
Polygon<float, 5, char> pentagon;
void may_throw(Shape &, Sign, const char *, ...);

__int128 work(Lanes *__restrict lanes, int *counter, int n, long double weight) {
  char buffer[n];
  for (int i = 0; i < n; i++) lanes[i] = __builtin_shufflevector(lanes[i], lanes[0] * 2, 0, 5, 2, 7);
  try {
    may_throw(pentagon, negative, buffer, weight);
  } catch (int code) {
    if (__builtin_expect(code == 7, 0)) goto out;
    __atomic_fetch_add(counter, code, __ATOMIC_ACQ_REL);
  }
  asm volatile("" : "+r"(n));
out:
  return (__int128)n << 70;
}
