// A ray tracer whose vectors are immutable objects; rays escape into virtual calls, colours into the image.
// sizes: stress=16 bench=1300
#include "managed.h"

typedef GC struct {
  Header header;
  double x, y, z;
} * Vector;
typedef GC struct {
  Header header;
  Vector origin, direction;
} * Ray;
typedef GC struct {
  Header header;
  Vector position, colour;
} * Light;
typedef struct Shape GC *Shape;
struct Shape {
  Header header;
  Vector position, colour;
  double (*distance)(Shape, Ray); // Not positive for a miss.
  Vector (*normal)(Shape, Vector);
  double radius, shine;
};
typedef GC struct {
  Header header;
  Shape shape;
  double distance;
} * Hit;
typedef struct Glint GC *Glint;
struct Glint {
  Header header;
  Glint next;
  Hit hit;
  Vector direction;
};
typedef GC struct {
  Header header;
  RefArray shapes, lights;
  Glint glints;
} * Scene;

static Vector vector(double x, double y, double z) {
  Vector v = NEW(Vector, 0);
  v->x = x, v->y = y, v->z = z;
  return v;
}

static double x_of(Vector v) { return NONNULL(v)->x; }
static double y_of(Vector v) { return NONNULL(v)->y; }
static double z_of(Vector v) { return NONNULL(v)->z; }
static Vector plus(Vector a, Vector b) { return vector(x_of(a) + x_of(b), y_of(a) + y_of(b), z_of(a) + z_of(b)); }
static Vector minus(Vector a, Vector b) { return vector(x_of(a) - x_of(b), y_of(a) - y_of(b), z_of(a) - z_of(b)); }
static Vector tint(Vector a, Vector b) { return vector(x_of(a) * x_of(b), y_of(a) * y_of(b), z_of(a) * z_of(b)); }
static Vector times(double k, Vector v) { return vector(k * x_of(v), k * y_of(v), k * z_of(v)); }
static double dot(Vector a, Vector b) { return x_of(a) * x_of(b) + y_of(a) * y_of(b) + z_of(a) * z_of(b); }
static Vector unit(Vector v) { return times(1 / __builtin_sqrt(dot(v, v)), v); }

static Ray new_ray(Vector origin, Vector direction) {
  Ray ray = NEW(Ray, 2);
  ray->origin = origin, ray->direction = direction;
  return ray;
}

static Hit new_hit(Shape shape, double distance) {
  Hit hit = NEW(Hit, 1);
  hit->shape = shape, hit->distance = distance;
  return hit;
}

static double sphere_distance(Shape self, Ray ray) {
  Vector to_centre = minus(self->position, NONNULL(ray)->origin);
  double along = dot(to_centre, NONNULL(ray)->direction);
  double inside = self->radius * self->radius - dot(to_centre, to_centre) + along * along;
  return inside < 0 ? 0 : along - __builtin_sqrt(inside);
}

static double floor_distance(Shape self, Ray ray) {
  double descent = y_of(NONNULL(ray)->direction);
  return descent < 0 ? y_of(minus(self->position, NONNULL(ray)->origin)) / descent : 0;
}

static Vector sphere_normal(Shape self, Vector point) { return unit(minus(point, self->position)); }
static Vector floor_normal(Shape self, Vector point) { return vector(0, 1, 0); }

static Hit nearest(Scene scene, Ray ray) {
  Hit best = 0;
  for (int64_t i = 0; i < length(NONNULL(NONNULL(scene)->shapes)); i++) {
    Shape shape = ELEMENT(NONNULL(scene)->shapes, i);
    double distance = NONNULL(shape)->distance(shape, ray);
    if (distance > 1e-6 && (!best || distance < NONNULL(best)->distance)) best = new_hit(shape, distance);
  }
  return best;
}

static NOINLINE void add_glint(Scene scene, Hit hit, Vector direction) {
  Glint glint = NEW(Glint, 3);
  glint->next = NONNULL(scene)->glints, glint->hit = hit, glint->direction = direction;
  NONNULL(scene)->glints = glint;
}

static Vector trace(Scene scene, Ray ray, int bounces) {
  Hit hit = nearest(scene, ray);
  if (!hit) return vector(0.1, 0.2, 0.4);
  Vector incoming = NONNULL(ray)->direction;
  Vector point = plus(NONNULL(ray)->origin, times(NONNULL(hit)->distance, incoming));
  Vector normal = NONNULL(NONNULL(hit)->shape)->normal(NONNULL(hit)->shape, point);
  Vector mirrored = minus(incoming, times(2 * dot(normal, incoming), normal));
  Vector colour = vector(0.05, 0.05, 0.05);
  for (int64_t i = 0; i < length(NONNULL(NONNULL(scene)->lights)); i++) {
    Light light = ELEMENT(NONNULL(scene)->lights, i);
    Vector to_light = unit(minus(NONNULL(light)->position, point));
    double facing = dot(to_light, normal);
    if (facing <= 0 || nearest(scene, new_ray(point, to_light))) continue;
    colour = plus(colour, times(facing, tint(NONNULL(light)->colour, NONNULL(NONNULL(hit)->shape)->colour)));
    if (dot(to_light, mirrored) > 0.96) add_glint(scene, hit, mirrored);
  }
  double shine = NONNULL(NONNULL(hit)->shape)->shine;
  if (!bounces || shine == 0) return colour;
  return plus(colour, times(shine, trace(scene, new_ray(point, mirrored), bounces - 1)));
}

static NOINLINE Shape new_shape(Vector position, Vector colour, double radius, double shine) {
  Shape shape = NEW(Shape, 2);
  shape->position = position, shape->colour = colour, shape->radius = radius, shape->shine = shine;
  shape->distance = radius ? sphere_distance : floor_distance;
  shape->normal = radius ? sphere_normal : floor_normal;
  return shape;
}

static NOINLINE Scene new_scene(void) {
  RefArray shapes = new_refs(5), lights = new_refs(2);
  ELEMENT(shapes, 0) = new_shape(vector(0, -1, 0), vector(0.8, 0.8, 0.7), 0, 0.3);
  for (int i = 1; i < 5; i++)
    ELEMENT(shapes, i) =
        new_shape(vector(2.1 * i - 5.2, 0.1 * i, 4 + i % 2), vector(0.2 * i, 0.5, 0.9), 1, i % 3 * 0.4);
  for (int i = 0; i < 2; i++) {
    Light light = NEW(Light, 2);
    light->position = vector(9 * i - 4, 5, 12 * i - 2), light->colour = vector(0.7, 0.3 + 0.4 * i, 0.5);
    ELEMENT(lights, i) = light;
  }
  Scene scene = NEW(Scene, 3);
  scene->shapes = shapes, scene->lights = lights;
  return scene;
}

void managed_main(int64_t side) {
  Scene scene = new_scene();
  Vector eye = vector(0, 0.5, -1), right = vector(1, 0, 0), up = vector(0, 1, 0), forward = vector(0, -0.1, 0.8);
  uint64_t image = 0, glints = 0;
  for (int64_t y = 0; y < side; y++) {
    RefArray row = new_refs(side);
    for (int64_t x = 0; x < side; x++) {
      Vector offset = plus(times((x + 0.5) / side - 0.5, right), times(0.5 - (y + 0.5) / side, up));
      ELEMENT(row, x) = trace(scene, new_ray(eye, unit(plus(forward, offset))), 3);
      gc_poll();
    }
    for (int64_t x = 0; x < side; x++) image = mix(image, 1e6 * dot(ELEMENT(row, x), vector(0.3, 0.6, 0.1)));
    for (; NONNULL(scene)->glints; NONNULL(scene)->glints = NONNULL(scene->glints)->next) {
      Glint glint = NONNULL(scene->glints);
      double radius = NONNULL(NONNULL(glint->hit)->shape)->radius;
      glints = mix(glints, 1e6 * (2 + radius + NONNULL(glint->hit)->distance + y_of(glint->direction)));
    }
  }
  report("image", image);
  report("glints", glints);
}
