// Hot loops whose only safepoint is a rarely taken poll: a matrix product and a pointer chase.
// sizes: stress=2 bench=150000
#include "managed.h"

enum { ORDER = 10, RING = 64 };
typedef struct Link GC *Link;
struct Link {
  Header header;
  Link next;
  Box weight;
};

INLINE IntArray row(RefArray matrix, int64_t i) { return matrix->at[i]; }

static RefArray random_matrix(uint64_t seed) {
  RefArray matrix = new_refs(ORDER);
  for (int i = 0; i < ORDER; i++) {
    matrix->at[i] = new_ints(ORDER);
    for (int j = 0; j < ORDER; j++) row(matrix, i)->at[j] = next_random(&seed) & 0xff;
  }
  return matrix;
}

static NOINLINE void multiply(RefArray product, RefArray a, RefArray b) {
  int64_t order = length(a);
  for (int64_t i = 0; i < order; i++) {
    IntArray left = row(a, i), out = row(product, i);
    for (int64_t j = 0; j < order; j++) {
      int64_t sum = i + 1;
      for (int64_t k = 0; k < order; k++) {
        sum += left->at[k] * row(b, k)->at[j];
        gc_poll();
      }
      out->at[j] = sum >> 3 & 0xffff;
    }
  }
}

static NOINLINE double chase(Link slow, IntArray histogram, int64_t steps) {
  double mean = 0;
  for (Link fast = slow->next; steps--; slow = slow->next, fast = fast->next->next) {
    int64_t weight = slow->weight->value + fast->weight->value;
    histogram->at[weight & 7]++;
    mean += weight * 0.25;
    gc_poll();
  }
  return mean;
}

void managed_main(int64_t rounds) {
  RefArray a = random_matrix(1), b = random_matrix(2), c = random_matrix(3);
  IntArray histogram = new_ints(8);
  Link last = NEW(Link, 2), ring = last;
  last->weight = box(1);
  for (int i = 1; i < RING; i++) {
    Link link = NEW(Link, 2);
    link->next = ring;
    link->weight = box(i * i);
    ring = link;
  }
  last->next = ring;

  uint64_t digest = 0;
  for (int64_t round = 0; round < rounds; round++, ring = ring->next) {
    multiply(c, a, b);
    digest = mix(digest, row(c, round % ORDER)->at[3] + (int64_t)chase(ring, histogram, 300));
    RefArray spare = a;
    a = c;
    c = spare;
  }
  report("digest", digest);
  for (int i = 0; i < 8; i++) report("bucket", histogram->at[i]);
}
