/* What the parts of the printer share. Private to this folder. */
#ifndef BELAY_IR_PRINT_PRINTER_H
#define BELAY_IR_PRINT_PRINTER_H

#include "ir/print/print.h"

/* The printing of one body. */
typedef struct Printer {
  Buffer *out;
  const IrFunction *function;
  const IrInst *inst; /* At hand. */
  bool is_verbatim;
  bool has_statepoints; /* That passes may have made, and so outdated what the source promises about references. */
  uint32_t *value_numbers, *block_numbers; /* Of those that have no names. */

  const DebugBody *debug; /* NULL if it is not to be printed. */
  uint32_t *first_record; /* For each instruction, the first debug record before it, plus 1; */
  uint32_t *next_record;  /* and for each record, likewise the next. */
} Printer;

static inline bool print_is_verbatim(const IrModule *module) { return module->detail == IR_DETAIL_VERBATIM; }

/* constant.c */
const IrSpelling *print_spelling(const IrConstant *constant);  /* NULL unless it is to be printed. */
void print_address_space(Buffer *out, uint32_t address_space); /* Nothing, or starts with a space. */

/* attributes.c. These too print nothing, or start with a space. */
void print_convention(Buffer *out, uint32_t convention);
void print_attributes(Buffer *out, const IrAttributes *attributes, uint64_t omitted);
void print_function_attributes(Buffer *out, const IrAttributes *attributes, uint64_t omitted);

/* What no longer holds of a value of this type, or of a function if that is NULL. `printer` may be NULL. */
uint64_t print_outdated_attributes(const Printer *printer, const IrType *type);

/* module.c: what follows `define` or `declare`, up to the body. `body` is NULL for a declaration. */
void print_prototype(Buffer *out, const IrGlobal *function, const Printer *body);

/* locals.c */
Printer print_begin_body(Buffer *out, const IrFunction *function);
void print_block_name(const Printer *printer, IrBlockId block); /* With no sigil, */
void print_addressed_block(Buffer *out, const IrGlobal *function, uint32_t address_id,
                           bool is_verbatim); /* nor this. */

/* A printf for IR: $t takes a type, $v a value, $o a value and prints its type too, $b a block, $s a string and
 * $u a uint32_t. */
void print_format(const Printer *printer, const char *format, ...);
void print_operands(const Printer *printer, const IrValue *operands, uint32_t count);
void print_labels(const Printer *printer, const IrBlockId *blocks, uint32_t count);

/* call.c */
void print_call(const Printer *printer, const IrBlock *block); /* What follows the opcode and its flags. */
void print_projection(const Printer *printer);                 /* A whole gc.result or gc.relocate. */

/* metadata.c */
void print_global_attachments(Buffer *out, const IrGlobal *global, const IrAttachments *list, const char *separator);
void print_attachments(const Printer *printer, const IrBlock *block);
void print_place_records(Printer *printer);
void print_sites(const Printer *printer);
void print_records(const Printer *printer, IrValue before);
void print_named_metadata(Buffer *out, const IrModule *module);

/* Bodies are printed apart, with the ids of nodes. Those become numbers as the texts are joined. */
typedef struct Numbering {
  Table numbers;
  IndexVec ids;    /* By number. */
  uint32_t bodies; /* How many have begun. Each has sites of its own, which it defines itself. */
} Numbering;

void print_renumbered(Buffer *out, Numbering *numbering, String text);
void print_numbered_nodes(Buffer *out, const IrModule *module, Numbering *numbering);

#endif
