// Bouncing balls in a dynamic language: every number is a box, and the loops carry boxes through phis.
// sizes: stress=2 bench=21000
#include "managed.h"

enum { BALLS = 40, STEPS = 16 };
typedef GC struct {
  Header header;
  double value;
} * Number;
typedef GC struct {
  Header header;
  Ref height, speed, drag;
  RefArray trail;
} * Ball;
typedef GC struct {
  Header header;
  Ball ball;
  Ref height, speed;
} * Impact;
typedef struct World GC *World;
struct World {
  Header header;
  RefArray balls;
  Impact last;
  Ref gravity;
  Ref (*wind)(Ref);
  int64_t impacts;
};

static Ref number(double value) {
  Number result = NEW(Number, 0);
  result->value = value;
  return result;
}

// The header serves as the type tag.
static double value_of(Ref object) {
  CHECK(NONNULL((Number)object)->header == HEADER(0, 2));
  return ((Number)object)->value;
}

static Ref add(Ref a, Ref b) { return number(value_of(a) + value_of(b)); }
static Ref subtract(Ref a, Ref b) { return number(value_of(a) - value_of(b)); }
static Ref multiply(Ref a, Ref b) { return number(value_of(a) * value_of(b)); }
static int less(Ref a, Ref b) { return value_of(a) < value_of(b); }
static Ref maximum(Ref a, Ref b) { return less(a, b) ? b : a; }

static Ref breeze(Ref height) { return multiply(height, number(0.02)); }
static Ref gale(Ref height) { return subtract(number(0.5), multiply(height, number(0.01))); }

static NOINLINE void on_impact(World world, Impact impact) {
  NONNULL(world)->last = impact;
  NONNULL(world)->impacts++;
}

// Returns the greatest height reached.
static Ref advance(World world, Ball ball, Ref interval) {
  Ref height = NONNULL(ball)->height, speed = NONNULL(ball)->speed, peak = height, pull = NONNULL(world)->gravity;
  for (int64_t step = 0; step < STEPS; step++) {
    if (step % 8 == 0) pull = add(NONNULL(world)->gravity, NONNULL(world)->wind(height));
    speed = add(speed, multiply(interval, subtract(pull, multiply(NONNULL(ball)->drag, speed))));
    height = add(height, multiply(interval, speed));
    if (value_of(height) < 0) {
      Impact impact = NEW(Impact, 3);
      impact->ball = ball, impact->height = height, impact->speed = speed;
      on_impact(world, impact);
      speed = subtract(number(3), multiply(speed, number(0.9)));
      height = number(0);
    }
    peak = maximum(peak, height);
    ELEMENT(NONNULL(ball)->trail, step) = height;
    gc_poll();
  }
  NONNULL(ball)->height = height, NONNULL(ball)->speed = speed;
  return peak;
}

static Ref mean(RefArray values) {
  Ref sum = number(0);
  for (int64_t i = 0; i < length(NONNULL(values)); i++) sum = add(sum, ELEMENT(values, i));
  return multiply(sum, number(1.0 / length(NONNULL(values))));
}

static NOINLINE World new_world(void) {
  World world = NEW(World, 3);
  world->balls = new_refs(BALLS), world->gravity = number(-9.8);
  for (int64_t i = 0; i < BALLS; i++) {
    Ball ball = NEW(Ball, 4);
    ball->height = number(0.1 + 0.5 * i), ball->speed = number(i % 5 - 2), ball->drag = number(0.01 * (i % 7));
    ball->trail = new_refs(STEPS);
    ELEMENT(world->balls, i) = ball;
  }
  return world;
}

void managed_main(int64_t frames) {
  World world = new_world();
  Ref interval = number(0.01), total = number(0);
  uint64_t digest = 0;
  for (int64_t frame = 0; frame < frames; frame++) {
    NONNULL(world)->wind = frame % 64 ? breeze : gale;
    for (int64_t i = 0; i < length(NONNULL(NONNULL(world)->balls)); i++) {
      Ball ball = ELEMENT(NONNULL(world)->balls, i);
      Ref peak = advance(world, ball, interval);
      total = add(total, subtract(peak, mean(NONNULL(ball)->trail)));
    }
    Impact last = NONNULL(world)->last;
    if (last) digest = mix(digest, (int64_t)(1e6 * value_of(add(last->speed, last->height))));
  }
  report("impacts", NONNULL(world)->impacts);
  report("digest", digest);
  report("total", 1000 * value_of(total));
}
