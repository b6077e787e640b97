namespace shapes {
enum class Kind : unsigned char { Square = 200, Round };
struct Counted {
  static constexpr int limit = -4;
  static int made;
  long serial = ++made;
};
int Counted::made;

template <class T, int N> class Shape : public virtual Counted {
public:
  virtual ~Shape() = default;
  virtual T area() const { return sides[0] * sides[N - 1]; }

protected:
  T sides[N] = {3, 4};
  Kind kind = Kind::Square;
};
} // namespace shapes

using namespace shapes;

int main() {
  Shape<int, 2> shape;
  long Counted::*member = &Counted::serial;
  Counted &base = shape;
  return shape.area() + base.*member != 13;
}
