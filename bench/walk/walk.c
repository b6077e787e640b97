/* Walks one stack both ways, and prints the best time of each. Both must find the same roots. */
#include "../../runtime/map_format.h"

#include <belay/runtime.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unwind.h>

enum { FRAMES = 10000, ROUNDS = 200, BUCKET_BITS = 14, BUCKETS = 1 << BUCKET_BITS };

extern const LlvmHeader llvm_map __asm__("__LLVM_StackMaps");
void f0(int64_t depth, int32_t seed);

static struct {
  uintptr_t return_address;
  const LlvmRecordHeader *record;
} buckets[BUCKETS];

static size_t find_bucket(uintptr_t return_address) {
  size_t index = (size_t)(return_address * 0x9e3779b97f4a7c15U >> (64 - BUCKET_BITS));
  while (buckets[index].record && buckets[index].return_address != return_address) index = (index + 1) % BUCKETS;
  return index;
}

static void index_llvm_map(void) {
  if (llvm_map.record_count > BUCKETS / 2) abort();
  const LlvmFunction *functions = (const LlvmFunction *)(&llvm_map + 1);
  const uint64_t *next = (const uint64_t *)(functions + llvm_map.function_count) + llvm_map.constant_count;
  for (const LlvmFunction *function = functions; function < functions + llvm_map.function_count; function++) {
    for (uint64_t i = 0; i < function->record_count; i++) {
      const LlvmRecordHeader *record = (const LlvmRecordHeader *)next;
      size_t bucket = find_bucket((uintptr_t)function->address + record->offset);
      buckets[bucket].return_address = (uintptr_t)function->address + record->offset;
      buckets[bucket].record = record;
      next += (sizeof *record + record->location_count * sizeof(LlvmLocation) + 7) / 8 + 1;
    }
  }
}

__attribute__((noinline)) static void add_root(void **root, void *sum) { *(uintptr_t *)sum += (uintptr_t)root; }

/* Every root here is its own base, in a slot that is counted from the stack pointer. */
static _Unwind_Reason_Code visit_unwound_frame(struct _Unwind_Context *context, void *sum) {
  const LlvmRecordHeader *record = buckets[find_bucket(_Unwind_GetIP(context))].record;
  if (!record) return _URC_NO_REASON;
  const LlvmLocation *locations = (const LlvmLocation *)(record + 1);
  for (unsigned i = LLVM_STATEPOINT_PREFIX + 1; i < record->location_count; i += 2)
    add_root((void **)((char *)_Unwind_GetCFA(context) + locations[i].value), sum);
  return _URC_NO_REASON;
}

static void walk_by_unwinding(uintptr_t *sum) { _Unwind_Backtrace(visit_unwound_frame, sum); }

static void walk_by_compact_map(uintptr_t *sum) {
  if (belay_visit_roots(belay_current_anchor(), add_root, sum) != FRAMES) abort();
}

static double microseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static void time_walk(void (*walk)(uintptr_t *), uintptr_t *sum, double *best) {
  double start = microseconds();
  walk(sum);
  double time = microseconds() - start;
  if (!*best || time < *best) *best = time;
}

/* The two take turns, so that a busy machine slows both. */
static void compare_walks(void) {
  uintptr_t their_sum = 0, our_sum = 0;
  double theirs = 0, ours = 0;
  for (int round = 0; round < ROUNDS; round++) {
    time_walk(walk_by_unwinding, &their_sum, &theirs);
    time_walk(walk_by_compact_map, &our_sum, &ours);
  }
  if (their_sum != our_sum) abort();
  printf("unwinder %.0f us, belay %.0f us, %.1f times as fast\n", theirs, ours, theirs / ours);
}
BELAY_NATIVE_ENTRY(measure, compare_walks);

int main(void) {
  if (belay_find_maps(BELAY_MAP_COMPACT) != BELAY_MAP_OK) return 1;
  index_llvm_map();
  f0(FRAMES, 1);
  return 0;
}
