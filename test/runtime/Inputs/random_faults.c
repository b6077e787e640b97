#include "heap.h"

#include <signal.h>
#include <stdio.h>

void run(void);
static int faults, walks;

static void walk(void *unused) {
  (void)unused;
  heap_collect((belay_anchor *[]){belay_current_anchor()}, 1);
}

static void handle(int number, siginfo_t *information, void *context) {
  (void)number, (void)information;
  faults++;
  walks += belay_enter_fault(context, walk, NULL);
  expect(belay_resume_fault(context), true);
}

void test(void) {
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = handle, .sa_flags = SA_SIGINFO}, NULL);
  run();
  fprintf(stderr, "%d faults, %d walked\n", faults, walks);
  expect(walks > 20, true);
}
