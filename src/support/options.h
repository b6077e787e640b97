/* What the user asked of a compilation. Every stage may read it. */
#ifndef BELAY_SUPPORT_OPTIONS_H
#define BELAY_SUPPORT_OPTIONS_H

#include "support/base.h"

typedef enum OutputKind { OUTPUT_OBJECT, OUTPUT_ASSEMBLY, OUTPUT_NULL, OUTPUT_LLVM, OUTPUT_DAG, OUTPUT_MIR } OutputKind;
typedef enum FramePointer { FRAME_POINTER_NONE, FRAME_POINTER_NON_LEAF, FRAME_POINTER_ALL } FramePointer;
typedef enum MapFormats { MAP_LLVM = 1, MAP_COMPACT = 2 } MapFormats;

typedef struct Options {
  OutputKind output;
  unsigned level; /* 0 to 3 */
  String triple, cpu, features;
  bool position_independent;
  FramePointer frame_pointer; /* For functions with no "frame-pointer" attribute. */
  bool function_sections, data_sections;
  bool emulates_tls; /* A thread-local variable's address is what belay_thread_address returns for its symbol. */

  bool rewrite_statepoints, place_safepoints, verify_safepoints, check;
  MapFormats maps;
  unsigned max_register_roots;

  unsigned threads;
} Options;

#endif
