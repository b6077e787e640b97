#include <belay/runtime.h>

#include <signal.h>
#include <stdlib.h>

int load(const int *pointer);
static volatile int faults;

static void handle(int number, siginfo_t *information, void *context) {
  (void)number, (void)information;
  faults++;
  if (belay_enter_fault(context, NULL, NULL) || !belay_resume_fault(context)) _Exit(3);
}

int main(void) {
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = handle, .sa_flags = SA_SIGINFO}, NULL);
  return belay_find_maps(BELAY_MAP_LLVM) || load(NULL) != -1 || faults != 1;
}
