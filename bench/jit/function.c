/* Times one function of 50 instructions from the first call of the builder until it can be called. Compiled once for
 * belay and once, with -DLLVM, for ORC. Prints the median in microseconds of CPU time, and what the functions computed.
 *
 * Each round makes a context and a module, and adds the module to a JIT that exists already. Both JITs generate code
 * at -O2. With an argument, each first runs its optimizer. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#ifdef LLVM
#include "with_orc.h"
#else
#include "with_belay.h"
#endif

typedef int64_t Hash(const int64_t *items, int64_t count);

enum { ROUNDS = 300, MIXES = 8 };

/* A loop that hashes an array: 1 + 7 + 4 × MIXES + 1 + 2 + 5 + 2 instructions. */
static void build(Unit *u) {
  Block entry = block(u), loop = block(u), positive = block(u), next = block(u), done = block(u);
  at(u, entry);
  jump(u, loop);

  at(u, loop);
  Value index = phi(u), hash = phi(u);
  Value item = load(u, element(u, parameter(u, 0), index));
  Value mixed = ADD(u, XOR(u, hash, item), index);
  Value is_positive = is_less(u, constant(u, 0), item);
  for (int i = 0; i < MIXES; i++) {
    Value shifted = LSHR(u, mixed, constant(u, 7 + i));
    mixed = ADD(u, MUL(u, XOR(u, mixed, shifted), constant(u, 0x9e3779b1 + 2 * i)), item);
  }
  branch(u, is_positive, positive, next);

  at(u, positive);
  Value adjusted = XOR(u, mixed, hash);
  jump(u, next);

  at(u, next);
  Value result = phi(u), following = ADD(u, index, constant(u, 1));
  Value stirred = ADD(u, result, following);
  branch(u, is_less(u, following, parameter(u, 1)), loop, done);

  at(u, done);
  finish(u, XOR(u, stirred, following));

  incoming(index, constant(u, 0), entry);
  incoming(index, following, next);
  incoming(hash, constant(u, 1), entry);
  incoming(hash, stirred, next);
  incoming(result, mixed, loop);
  incoming(result, adjusted, positive);
}

static double microseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static int compare(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int count, char **arguments) {
  bool optimizes = count > 1 && *arguments[1];
  static const int64_t items[] = {3, -1, 4, -1, 5, -9, 2, -6};
  Jit jit = create_jit();
  double times[ROUNDS];
  uint64_t checksum = 0;
  for (int round = 0; round < ROUNDS; round++) {
    char name[32];
    snprintf(name, sizeof name, "hash%d", round);
    double start = microseconds();
    Unit unit = begin_unit(name);
    build(&unit);
    Hash *hash = (Hash *)load_unit(jit, &unit, name, optimizes);
    times[round] = microseconds() - start;
    checksum += (uint64_t)hash(items, 1 + round % 8);
  }
  qsort(times, ROUNDS, sizeof times[0], compare);
  printf("%.1f %llu\n", times[ROUNDS / 2], (unsigned long long)checksum);
  return 0;
}
