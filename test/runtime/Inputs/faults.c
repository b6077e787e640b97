#include "heap.h"

#include <signal.h>
#ifdef _WIN32
#include <windows.h>
#endif

int32_t with_cells(bool is_null, bool stores), plain(const int32_t *pointer);

static int32_t faults, walks;

static void never(belay_return *event, const belay_frame *frame, void *user) { expect(event && frame && user, false); }

static bool check_first(const belay_frame *frame, void *unused) {
  expect((int32_t)belay_frame_id(frame), 5);
  expect((int32_t)belay_frame_deopt_count(frame), 0);
  expect(belay_frame_mark(frame, never, unused), false);
  expect(belay_fault_destination((const char *)belay_frame_return_address(frame) - 1) != NULL, true);
  return false;
}

static void walk(void *unused) {
  belay_visit_frames(belay_current_anchor(), check_first, unused);
  heap_collect((belay_anchor *[]){belay_current_anchor()}, 1);
  walks++;
}

static void resume(void *context) {
  faults++;
  belay_enter_fault(context, walk, NULL);
  expect(belay_resume_fault(context), true);
  expect(belay_resume_fault(context), false);
}

#ifdef _WIN32
static LONG handle(EXCEPTION_POINTERS *exception) {
  resume(exception->ContextRecord);
  return EXCEPTION_CONTINUE_EXECUTION;
}

static void catch_faults(void) { AddVectoredExceptionHandler(1, handle); }
#else
static void handle(int number, siginfo_t *information, void *context) {
  expect(number == SIGSEGV && (uintptr_t)information->si_addr < 4096, true);
  resume(context);
}

static void catch_faults(void) {
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = handle, .sa_flags = SA_SIGINFO}, NULL);
}
#endif

static void expect_fault(int32_t result, int32_t wanted, int32_t wanted_walks) {
  expect(result, wanted);
  expect(faults, 1);
  expect(walks, wanted_walks);
  faults = walks = 0;
}

void test(void) {
  catch_faults();
  expect(with_cells(false, false), 601);
  expect(with_cells(false, true), 7);
  expect(plain(&(int32_t){3}), 3);
  expect(faults, 0);
  expect_fault(plain(NULL), -1, 0);
  expect_fault(with_cells(true, false), 1 - 320, 1);
  expect_fault(with_cells(true, true), 7 - 12102, 1);
}
