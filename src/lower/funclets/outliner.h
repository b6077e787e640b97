/* What the steps of outlining share. */
#ifndef BELAY_LOWER_FUNCLETS_OUTLINER_H
#define BELAY_LOWER_FUNCLETS_OUTLINER_H

#include "ir/calls.h"
#include "lower/funclets/outline.h"

/* The function itself, or one of its funclets. */
typedef struct Part {
  IrBlockId entry; /* Its first block, which is new, */
  IrBlockId tail;  /* and the one that ends in the jump to what it had. The re-entries' invokes lie between. */
} Part;

/* A block, as the function had it. */
typedef struct BlockInfo {
  IrValue pad;       /* Its catchswitch, catchpad or cleanuppad, or 0. */
  IrBlockId unwind;  /* Of a catchswitch or a cleanuppad: where its exceptions go on to, or IR_NO_BLOCK. */
  uint32_t scope;    /* Likewise: that of the calls that unwind to it. */
  uint32_t part;     /* Of a catchpad or a cleanuppad: the one that it runs in. */
  IrValue exit;      /* The invoke or cleanupret that leads from it to a pad, */
  IrValue exit_work; /* and the first store that has been put before that. */
  IrValue code;      /* Of an __except: the exception's. */
  bool returns;      /* Of a cleanuppad: it has a cleanupret. */
} BlockInfo;

/* Some bytes of the anchor that hold a value. */
typedef struct Home {
  uint32_t offset;
  bool has_distances; /* They follow the value, which has only bases, and are laid out as it is. */
} Home;

typedef struct Outliner {
  IrFunction *function;
  Arena *keep, *scratch;
  bool finds_bases;
  IrHandlers *handlers;
  Flow flow; /* Of the function as it was. */
  BlockInfo *blocks;
  VEC(Part) parts;
  bool has_reentries;

  IrValue anchor;
  VEC(const IrType *) anchor_members;
  uint32_t anchor_size;
  uint32_t value_count; /* As the function had them. */
  Home *homes;          /* Of each of those that is a pad's phi, or an alloca that has moved into the anchor. */
} Outliner;

#define outliner_reject(outliner, value, ...)                                                                          \
  trap_reject((outliner)->scratch->trap, ir_inst((outliner)->function, value)->position, __VA_ARGS__)

/* scopes.c: finds the pads, and fills in the tables but for catches' objects and re-entries. */
void funclets_number_scopes(Outliner *outliner);

/* anchor.c */
uint32_t anchor_reserve(Outliner *outliner, const IrType *type, uint32_t alignment); /* Returns the offset. */
IrValue anchor_address(const Outliner *outliner, IrValue before, uint32_t offset);
void anchor_put(const Outliner *outliner, IrValue before, uint32_t offset, IrValue value);
IrValue anchor_get(const Outliner *outliner, IrValue before, uint32_t offset, const IrType *type);
Home anchor_add_home(Outliner *outliner, IrValue value);
void anchor_store(const Outliner *outliner, IrValue before, Home home, IrValue value);
IrValue anchor_load(const Outliner *outliner, IrValue before, Home home, const IrType *type);
void anchor_finish(Outliner *outliner);

/* share.c: the first comes while pads still have their edges, and the second once all have been cut. */
void funclets_store_pad_phis(Outliner *outliner);
void funclets_share_values(Outliner *outliner);

/* extract.c */
FuncletBodies funclets_extract(const Outliner *outliner);

#endif
