/* What belay does about each attribute, convention, kind of metadata and module flag that LLVM gives a meaning to.
 * Front ends make up others for their own use; LLVM ignores those, and so does belay. */
#ifndef BELAY_IR_VOCABULARY_H
#define BELAY_IR_VOCABULARY_H

#include "support/base.h"

typedef enum IrWordKind {
  IR_KEYWORD_ATTRIBUTE,
  IR_STRING_ATTRIBUTE,
  IR_CONVENTION,
  IR_METADATA_KIND,
  IR_MODULE_FLAG,
} IrWordKind;

typedef enum IrTreatment {
  IR_NOT_LLVMS,
  IR_HONOURED, /* Or refused where it asks for what the target lacks. */
  IR_IGNORED,  /* The code is right without it. It is kept and printed, and the optimizer may use it. */
  IR_REFUSED,
} IrTreatment;

IrTreatment ir_treatment(IrWordKind kind, String name);

/* Some words are refused only with one value, and none is with "false". */
bool ir_is_refused_word(IrWordKind kind, String name, String value);

#endif
