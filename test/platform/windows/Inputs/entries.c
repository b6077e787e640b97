#include <belay/runtime.h>

void throw_now(void), raise_now(void);
BELAY_NATIVE_ENTRY(throw_native, throw_now);
BELAY_NATIVE_ENTRY(raise_native, raise_now);
