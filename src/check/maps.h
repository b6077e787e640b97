/* The maps that were written for a function, as the checker holds them. */
#ifndef BELAY_CHECK_MAPS_H
#define BELAY_CHECK_MAPS_H

#include "check/checker.h"

enum { FORMAT_LIMIT = 2 };

/* A location that a map may name. A spill slot and a register are places; the others are words of other slots. */
typedef struct RootHome {
  MirPlace place;
  bool is_permanent; /* Every statepoint must report it, */
  bool is_narrow;    /* and as this. */
} RootHome;

typedef enum Naming { NOT_NAMED, NAMED_BY_PAIR, NAMED_BY_SET } Naming;

/* What a record says of a location. */
typedef struct Root {
  Naming naming;
  uint32_t base; /* Its number, or TABLE_ABSENT for a constant. */
  uint32_t size;
} Root;

typedef struct WrittenMap {
  MapTable table;
  uint32_t *entries; /* For each of the code's records; TABLE_ABSENT if this format leaves it out. */
  CompactFrame frame;

  /* As of the last statepoint that was checked. */
  Root *roots;     /* By number. */
  IndexVec paired; /* The numbers that its pairs name. */
  uint64_t slots;
  uint32_t permanent_count;
} WrittenMap;

/* That a statepoint's site lists a virtual register. It holds if `visit` is the current one. */
typedef struct Listing {
  uint32_t visit;
  Vreg base; /* 0 if that is no operand. */
} Listing;

typedef struct WrittenMaps {
  WrittenMap formats[FORMAT_LIMIT];
  unsigned format_count;
  Table record_of_call;
  uint32_t *twins; /* For each record, another of the same call, if that was emitted twice; or TABLE_ABSENT. */

  LocationNumbers numbers;
  VEC(RootHome) homes;
  uint32_t *number_of_place;
  uint32_t permanent_count;

  uint32_t visit;
  Listing *listings;     /* By virtual register. */
  bool has_listed_bases; /* The last site gave some reference another base than its usual one. */
  MapRecord record;      /* Scratch, */
  MapPairVec changes;    /* likewise, */
  DemandVec added;       /* and likewise. */
} WrittenMaps;

MapLocation check_slot_location(const Checker *checker, LocationKind kind, SlotId slot, int64_t offset);

#endif
