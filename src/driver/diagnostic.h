/* Errors and warnings as people read them. */
#ifndef BELAY_DRIVER_DIAGNOSTIC_H
#define BELAY_DRIVER_DIAGNOSTIC_H

#include "ir/module.h"

/* Fills in an error that has no position, and returns false. */
bool diagnostic_fail(Error *error, ErrorKind kind, const char *format, ...) PRINTF_LIKE(3);

/* Both count from 1, and are 0 if the position is not in the source. */
typedef struct SourcePlace {
  uint32_t line, column;
} SourcePlace;

SourcePlace diagnostic_place(String source, SourcePosition position);

/* The module in whose source an error lies, which is another if this one was linked. Makes the error's position one in
 * that source or, if it has no text, has the message name the global. */
const IrModule *diagnostic_trace(const IrModule *module, Error *error);

/* Long lines are shown in part, so that a diagnostic has a bounded size and needs no allocation. */
enum { DIAGNOSTIC_SIZE = 2048 };

/* Writes `name:line:column: severity: message`, the line, a caret and any note; then a newline and a zero. */
void diagnostic_format(char text[DIAGNOSTIC_SIZE], String name, String source, const char *severity,
                       const Error *error);

#endif
