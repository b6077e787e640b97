/* Runs each function on a stack that has a guard page, with memory beyond it that would take the overflow. */
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

enum { PAGE = 4096, PAGES = 80, FAULTED = 7 };

void fixed(int), dynamic(int), unprobed(int);
void use(char *memory) { *(volatile char *)memory = 1; }

static void on_fault(int number) { _exit(number == SIGSEGV ? FAULTED : 1); }

static int status_of(void (*function)(int), int pages_above_guard) {
  static char handler_stack[16 * PAGE];
  int status;
  if (fork()) return wait(&status) < 0 || !WIFEXITED(status) ? -1 : WEXITSTATUS(status);
  char *stack = mmap(0, PAGES * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(stack + (PAGES - pages_above_guard - 1) * PAGE, PAGE, PROT_NONE);
  sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, 0);
  sigaction(SIGSEGV, &(struct sigaction){.sa_handler = on_fault, .sa_flags = SA_ONSTACK}, 0);
  ucontext_t here, there;
  getcontext(&there);
  there.uc_stack = (stack_t){.ss_sp = stack, .ss_size = PAGES * PAGE};
  there.uc_link = &here;
  makecontext(&there, (void (*)(void))function, 1, 100000);
  swapcontext(&here, &there);
  _exit(0);
}

int main(void) {
  return !(status_of(unprobed, 8) == 0 && status_of(fixed, 8) == FAULTED && status_of(dynamic, 8) == FAULTED &&
           status_of(fixed, 40) == 0 && status_of(dynamic, 40) == 0);
}
