/* On x86-64 a signal comes after every instruction. Elsewhere a timer sends them. */
#include <belay/runtime.h>

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

void outer(int rounds, int bytes);

enum { LEAF, MIDDLE, OUTER, NATIVE, KINDS };
static volatile int samples[KINDS], is_native, is_marking;

static void do_nothing(belay_return *event, const belay_frame *frame, void *user) {
  (void)event, (void)frame, (void)user;
}
static bool mark(const belay_frame *frame, void *unused) { return belay_frame_mark(frame, do_nothing, unused); }

/* The frames above it stay marked while later samples pass them. */
static void wait_a_little(void) {
  is_native = true;
  for (volatile int i = 0; i < 3; i++) {
  }
  is_native = false;
  static bool has_marked;
  is_marking = !has_marked;
  if (!has_marked) belay_visit_frames(belay_current_anchor(), mark, NULL);
  is_marking = false;
  has_marked = true;
}
BELAY_NATIVE_ENTRY(native, wait_a_little);

/* Lists the functions that have an address map, with the lines of those that wait for a call. */
static void describe_stack(void *context, char *text) {
  const void *addresses[32];
  size_t count = belay_sample_stack(context, addresses, 32);
  *text = 0;
  for (size_t i = 0; i < count; i++) {
    belay_source sources[4];
    size_t depth = belay_describe_address((const char *)addresses[i] - (i > 0), sources, 4);
    for (size_t j = i || !depth ? 0 : depth - 1; j < depth; j++) {
      text += sprintf(text, "%s", sources[j].function);
      if (i && sources[j].line) text += sprintf(text, "@%s:%u:%u", sources[j].file, sources[j].line, sources[j].column);
      text += sprintf(text, " ");
    }
    if (!depth && i + 1 == count && count > 1) sprintf(text, "...");
  }
}

static void sample(int number, siginfo_t *information, void *context) {
  (void)number, (void)information;
  static const char *const stacks[KINDS] = {
      [LEAF] = "leaf lambda@main.lang:31:7 each@library.lang:22:5 Middle@main.lang:12:2 outer ...",
      [MIDDLE] = "Middle outer ...",
      [OUTER] = "outer ...",
      [NATIVE] = "Middle@main.lang:13:3 outer ..."};
  char text[400];
  describe_stack(context, text);
  for (int kind = is_native ? NATIVE : 0; kind < KINDS; kind++) {
    if (strcmp(text, stacks[kind]) != 0) continue;
    samples[kind]++;
    return;
  }
  if (is_native || (*text && *text != '.' && !is_marking)) { /* A sample may end at a frame that is half marked. */
    fprintf(stderr, "a wrong stack: %s\n", text);
    _Exit(1);
  }
}

int main(void) {
  if (belay_find_maps(BELAY_MAP_COMPACT) || belay_describe_address((const void *)main, NULL, 0)) return 2;
  struct sigaction action = {.sa_sigaction = sample, .sa_flags = SA_SIGINFO};
#ifdef __x86_64__
  enum { TRAP_FLAG = 0x100 };
  sigaction(SIGTRAP, &action, NULL);
  __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() | TRAP_FLAG);
  outer(6, 100);
  __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() & ~TRAP_FLAG);
#else
  sigaction(SIGALRM, &action, NULL);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
  while (samples[LEAF] < 5 || samples[MIDDLE] < 30 || samples[OUTER] < 5 || samples[NATIVE] < 5) outer(100, 100);
  setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
#endif
  return !samples[LEAF] || !samples[MIDDLE] || !samples[OUTER] || !samples[NATIVE];
}
