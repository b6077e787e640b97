/* The rows of the table that hand a function to the optimizer, and keep it between the optimizer's stages. */
#ifndef BELAY_DRIVER_OPTIMIZE_H
#define BELAY_DRIVER_OPTIMIZE_H

#include "driver/passes.h"

void optimize_begin(Unit *unit);
void optimize_publish(Unit *unit);
void optimize_resume(Unit *unit);
void optimize_end(Unit *unit);
void optimize_expand_polls(Unit *unit);

bool optimize_plan(Compilation *compilation);
bool optimize_prune(Compilation *compilation);

/* Runs one of the optimizer's own passes, and notes the work that it leaves. */
void optimize_run(Unit *unit, const Pass *pass, bool makes_remarks);

#endif
