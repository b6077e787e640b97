/* A sampling profiler. Each sample counts for the innermost line of compiled code on the stack. */
#include "vm.h"

#include <signal.h>
#include <stdio.h>
#include <sys/time.h>

enum { MOST_LINES = 4096, SAMPLED_FRAMES = 16 };

static struct {
  _Atomic(const char *) function;
  atomic_int count;
} lines[MOST_LINES];

static void take_sample(int number, siginfo_t *information, void *context) {
  (void)number, (void)information;
  const void *addresses[SAMPLED_FRAMES];
  size_t count = belay_sample_stack(context, addresses, SAMPLED_FRAMES);
  for (size_t i = 0; i < count; i++) {
    belay_source source;
    if (!belay_describe_address((const char *)addresses[i] - (i > 0), &source, 1) || !source.line) continue;
    if (source.line >= MOST_LINES) return;
    lines[source.line].function = source.function;
    lines[source.line].count++;
    return;
  }
}

void profile_start(void) {
  sigaction(SIGPROF, &(struct sigaction){.sa_sigaction = take_sample, .sa_flags = SA_SIGINFO | SA_RESTART}, NULL);
  setitimer(ITIMER_PROF, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL);
}

void profile_print(void) {
  setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
  for (int line = 0; line < MOST_LINES; line++)
    if (lines[line].count) printf("%6d  %s:%d, in %s\n", lines[line].count, program.path, line, lines[line].function);
}
