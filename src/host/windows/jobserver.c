/* Here make's tokens are the count of a semaphore, which MAKEFLAGS names. */
#include "host/jobserver.h"

#include "host/windows/system.h"

bool host_open_jobserver(Jobserver *jobserver) {
  const char *value = jobserver_find_name();
  if (!value) return false;
  char name[MAX_PATH];
  snprintf(name, sizeof name, "%.*s", (int)strcspn(value, " "), value);
  jobserver->handle = (intptr_t)OpenSemaphoreA(SYNCHRONIZE | SEMAPHORE_MODIFY_STATE, FALSE, name);
  return true;
}

void host_close_jobserver(Jobserver jobserver) {
  if (jobserver.handle) CloseHandle((HANDLE)jobserver.handle);
}

int host_take_token(Jobserver jobserver) {
  return jobserver.handle && WaitForSingleObject((HANDLE)jobserver.handle, 0) == WAIT_OBJECT_0 ? 0 : -1;
}

void host_return_token(Jobserver jobserver, int token) {
  (void)token;
  ReleaseSemaphore((HANDLE)jobserver.handle, 1, NULL);
}
