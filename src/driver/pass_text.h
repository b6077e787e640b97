/* The text by which opt and LLVMRunPasses name passes, such as "default<O2>" or "always-inline,function(mem2reg)".
 *
 * It is taken as a request for a result, so neither the order nor the nesting counts. A pass that changes what the IR
 * means does its job; one that only optimizes calls for belay's optimizer, or for nothing; any other is an error. */
#ifndef BELAY_DRIVER_PASS_TEXT_H
#define BELAY_DRIVER_PASS_TEXT_H

#include "driver/settings.h"

/* Sets up a compilation that gives IR, and changes it in no way that the text does not ask for. The text must outlive
 * the settings, which stay as they were if it is wrong. */
bool pass_text_apply(Settings *settings, String text, Error *error);

#endif
