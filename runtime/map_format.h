/* The layouts of the maps, shared by the compiler that writes them and the runtime that walks by them.
 * docs/maps.md explains both. Numbers are little-endian. */
#ifndef BELAY_RUNTIME_MAP_FORMAT_H
#define BELAY_RUNTIME_MAP_FORMAT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* ---- LLVM's format ---- */

enum { LLVM_VERSION = 3, LLVM_ALIGNMENT = 8 };
enum { LLVM_REGISTER = 1, LLVM_DIRECT, LLVM_INDIRECT, LLVM_CONSTANT, LLVM_CONSTANT_INDEX };
enum { LLVM_STATEPOINT_PREFIX = 3 }; /* Locations: the convention, the flags and the number of deopt values. */
enum { LLVM_LAST_CONVENTION = 1023, LLVM_STATEPOINT_FLAGS = 3 };
#define LLVM_UNKNOWN_FRAME_SIZE UINT64_MAX

typedef struct LlvmHeader {
  uint8_t version, reserved[3];
  uint32_t function_count, constant_count, record_count;
} LlvmHeader;

typedef struct LlvmFunction {
  uint64_t address, frame_size, record_count;
} LlvmFunction;

typedef struct LlvmRecordHeader {
  uint64_t id;
  uint32_t offset;
  uint16_t reserved, location_count;
} LlvmRecordHeader;

typedef struct LlvmLocation {
  uint8_t kind, reserved;
  uint16_t size, reg, unused;
  int32_t value;
} LlvmLocation;

typedef struct LlvmLiveOut {
  uint16_t reg;
  uint8_t reserved, size;
} LlvmLiveOut;

/* ---- LLVM's fault map, in which nothing is aligned ---- */

enum { LLVM_FAULT_VERSION = 1 };
enum { LLVM_FAULTING_LOAD = 1, LLVM_FAULTING_UPDATE, LLVM_FAULTING_STORE };

/* It is followed by its functions, and each of those by its faults. */
typedef struct LlvmFaultHeader {
  uint8_t version, reserved[3];
  uint32_t function_count;
} LlvmFaultHeader;

typedef struct LlvmFaultFunction {
  uint64_t address;
  uint32_t fault_count, reserved;
} LlvmFaultFunction;

typedef struct LlvmFault {
  uint32_t kind, offset, destination;
} LlvmFault;

/* ---- The compact format, in which all but the heap is aligned ---- */

#define COMPACT_NOTE_NAME "belay"
#define COMPACT_DEFAULT_ID 0xABCDEF00U

enum {
  COMPACT_NOTE_TYPE = 0x70616d67, /* "gmap" */
  FAULT_NOTE_TYPE = 0x746c6667,   /* "gflt" */
  ADDRESS_NOTE_TYPE = 0x72646167, /* "gadr" */
  COMPACT_VERSION = 1,
  COMPACT_SIGNED_VERSION = 2, /* The same, but a frame may hold a signed return address, */
  COMPACT_NARROW_VERSION = 3, /* and references of 32 bits. */
  COMPACT_PAGE_BITS = 8,
  COMPACT_LEAF_SLOTS = 32, /* A tree of slots has this many bits in a leaf, */
  COMPACT_FAN_OUT = 4,     /* and this many children in any other node. */
  COMPACT_DEPTH_LIMIT = 16,
};

/* An ELF note, one for each table of each text section. Each distance counts from the field that holds it. */
typedef struct CompactNote {
  uint32_t name_size, description_size, type;
  char name[8];
  int32_t code, table;
} CompactNote;

#define COMPACT_NOTE_START                                                                                             \
  { sizeof COMPACT_NOTE_NAME, 2 * sizeof(int32_t), COMPACT_NOTE_TYPE, COMPACT_NOTE_NAME, 0, 0 }

/* A library with this note is a JIT's memory, whose maps are added by the JIT. It is not searched for any. */
typedef struct LoaderNote {
  uint32_t name_size, description_size, type;
  char name[8];
} LoaderNote;

#define LOADER_NOTE                                                                                                    \
  { sizeof COMPACT_NOTE_NAME, 0, 0x74696a67 /* "gjit" */, COMPACT_NOTE_NAME }

/* After it come:
 *   index  pages[page_count + 1]    the number of safepoints before each page of code
 *   index  shapes[safepoint_count]  the shape of each
 *   byte   places[safepoint_count]  where in its page each returns to, rising
 *   byte   heap[]                   the shapes, each named by its offset here, which is never 0 */
typedef struct CompactHeader {
  uint8_t version, index_bytes, pointer_bytes, reserved;
  uint32_t size;
  uint32_t first_offset; /* Of the first page, in the text section. */
  uint32_t page_count, safepoint_count;
} CompactHeader;

static inline bool is_compact_version(unsigned version) {
  return version >= COMPACT_VERSION && version <= COMPACT_NARROW_VERSION;
}

/* The `top_register` of a frame that cannot be walked. */
enum { UNUSABLE_FRAME = UINT8_MAX };

/* The shape of a frame. Its top is the caller's stack pointer. Registers have their DWARF numbers. */
typedef struct CompactFrame {
  int32_t top;            /* From `top_register`. */
  int32_t first_slot;     /* From `slot_register`. */
  int32_t return_address; /* From the top. At a fault, 0 means that it is in the link register. */
  uint8_t top_register, slot_register;
  uint8_t depth;      /* Of its safepoints' trees of slots. */
  uint8_t save_count; /* So many CompactSave follow. */
} CompactFrame;

typedef struct CompactSave {
  uint16_t reg;
  int16_t words; /* From the top. */
} CompactSave;

/* The shape of a safepoint is a run of ULEB128 numbers:
 *   frame, registers << 2 | flags, slots, [pairs], [details] */
enum { COMPACT_HAS_PAIRS = 1, COMPACT_HAS_DETAILS = 2, COMPACT_FLAG_BITS = 2 };

/* A location is `register << 2 | kind`, and then, unless it is the register itself, an SLEB128 number. */
enum { COMPACT_REGISTER, COMPACT_DIRECT, COMPACT_INDIRECT, COMPACT_CONSTANT, COMPACT_KIND_BITS = 2 };

/* A narrow reference is always in a pair, and this is added to the register of that pair's base. */
enum { COMPACT_NARROW = 128 };

/* A table of faults is a compact one. Each is entered one byte after the start of its instruction, and has one deopt
 * value: the distance from that start to where the code goes on. */

/* ---- The address map. Its rows are followed by a heap, in which offset 0 is none and the empty string. ---- */

enum { ADDRESS_VERSION = 1 };

typedef struct AddressHeader {
  uint8_t version, reserved, pointer_bytes, unused;
  uint32_t size, row_count; /* The rows follow. */
} AddressHeader;

static inline const char *address_heap(const AddressHeader *header) {
  return (const char *)(header + 1) + (size_t)header->row_count * 2 * sizeof(uint32_t);
}

/* By rising offset in the text section. Each holds until the next, and the last has no source. */
typedef struct AddressRow {
  uint32_t offset, source;
} AddressRow;

typedef struct AddressSource {
  uint32_t function, file; /* Strings. */
  uint32_t line, column;
  uint32_t caller; /* Where it was inlined. */
  uint32_t rules;  /* Its AddressRules, where the system's unwind tables are true only at calls. */
} AddressSource;

/* Followed by DWARF's call frame instructions, with the factors 1 and -4, for a function that starts with no frame. */
typedef struct AddressRules {
  uint32_t start, size; /* Of the function in the text section, and of the instructions. */
} AddressRules;

#endif
