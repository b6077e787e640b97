#include <fenv.h>

void round_up(void) { fesetround(FE_UPWARD); }
void round_down(void) { fesetround(FE_DOWNWARD); }
