/* What the parts of the bitcode writer share. Private to this folder.
 *
 * A file lists its types, constants and metadata before anything that names them by number. So the module is written
 * twice by the same code: the first time nothing comes out, and each thing is entered in its list as it is met. */
#ifndef BELAY_WRITE_WRITER_H
#define BELAY_WRITE_WRITER_H

#include "ir/schema.h"
#include "read/bitcode/format.h"
#include "write/bits.h"

/* Distinct strings of bytes, in the order in which they were met. Many are records: a code, and then operands. */
typedef struct Catalog {
  Table places;
  IrStringList keys;
} Catalog;

typedef struct WrittenBody {
  const IrFunction *function;
  uint32_t *numbers;           /* Of each of its constants, plus 1, once that is known. */
  IrBlockId *addressed_blocks; /* By `address_id`. */
} WrittenBody;

typedef struct Writer {
  IrModule *module;
  Arena *arena;
  BitWriter bits;
  VEC(uint64_t) words; /* The records that are being made, one on top of another. */

  WrittenBody *bodies; /* For each global. */
  VEC(const IrGlobal *)
  intrinsics; /* The undeclared ones, which are numbered after the globals and before constants. */
  Catalog intrinsic_keys;
  uint32_t *intrinsic_numbers; /* For each of those keys. */
  Buffer intrinsic_key;
  Catalog constants;

  Table type_numbers, group_numbers; /* By address. */
  IrStringList type_records;
  Catalog attribute_groups, attribute_lists;
  Catalog sections, collectors, attachment_kinds, bundle_tags, scopes;

  Catalog strings, wrapped_constants, node_keys; /* Metadata is numbered in this order. */
  VEC(const WholeNode *) nodes;
  Buffer names;
} Writer;

/* ---- records.c ---- */

uint32_t catalog_enter(Catalog *catalog, Arena *arena, String key); /* Returns its place. The key is copied. */

static inline void write_word(Writer *writer, uint64_t word) { VEC_PUSH(writer->arena, &writer->words, word); }
void write_letters(Writer *writer, String text);

/* Starts a record, and returns what to end it with. */
static inline uint32_t write_begin(Writer *writer, uint32_t code) {
  write_word(writer, code);
  return writer->words.count - 1;
}

/* These end a record: by writing it, or by giving its bytes, which last until the next word. */
void write_end(Writer *writer, uint32_t start);
String write_take(Writer *writer, uint32_t start);

void write_taken(Writer *writer, String record);
void write_text(Writer *writer, uint32_t code, String text);
void write_each(Writer *writer, BlockId block, const IrStringList *records);

/* An integer's words, each as a signed number. */
void write_wide(Writer *writer, const uint64_t *words, uint32_t bits);

/* ---- types.c ---- */
uint32_t write_type_number(Writer *writer, const IrType *type);
void write_types(Writer *writer);

/* ---- attributes.c ---- */
uint32_t write_attributes_number(Writer *writer, const IrSignature *signature, uint32_t parameter_count);
void write_attributes(Writer *writer);

/* ---- intrinsics.c ---- */
void write_declare_intrinsics(Writer *writer);
uint32_t write_global_number(Writer *writer, const IrGlobal *global);

/* ---- constants.c ---- */
uint32_t write_constant_number(Writer *writer, const IrConstant *constant);
uint32_t write_assembly_number(Writer *writer, const IrInlineAsm *assembly, const IrType *function);
uint32_t write_value_count(const Writer *writer);
void write_constants(Writer *writer);

/* ---- metadata.c ---- */
uint32_t write_node_number(Writer *writer, MetadataId id);
uint32_t write_string_number(Writer *writer, String text);
uint32_t write_empty_node_number(Writer *writer, MetadataKind kind); /* Of a tuple or an expression. */
uint32_t write_metadata_count(const Writer *writer);
void write_attachment_words(Writer *writer, const IrAttachments *list);
void write_location_words(Writer *writer, DebugLocation location, bool is_node);
void write_metadata(Writer *writer);

/* ---- function.c, and the two files that it calls ---- */

typedef struct BodyWriter {
  Writer *writer;
  const IrFunction *function;
  uint32_t *numbers;
  uint32_t next_number;                 /* Of the instruction at hand. */
  uint32_t *first_record, *next_record; /* Before each instruction, and after each record; plus 1. */
  String *records;
} BodyWriter;

void write_function(Writer *writer, WrittenBody *body);
uint32_t write_value_number(BodyWriter *body, IrValue value);

/* instructions.c */
void write_instruction(BodyWriter *body, const IrInst *inst, const IrBlock *block);

/* debug.c: the first writes the metadata that only this body's records name. */
void write_prepare_records(BodyWriter *body);
void write_records(BodyWriter *body, IrValue before);

#endif
