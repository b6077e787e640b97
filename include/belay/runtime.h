/* belay's runtime: finds the roots on a thread's stack for a collector, and its frames for a VM. Link with
 * -lbelay_runtime.
 *
 * Managed code is code with safepoints; all other code is native. Native code that may collect, park its thread or
 * call managed code is entered through BELAY_NATIVE_ENTRY, which leaves an anchor on the stack. A walk starts at an
 * anchor, and goes from each run of managed frames to the anchor before it.
 *
 *   static void move_root(void **root, void *heap) { *root = forward(heap, *root); }
 *
 *   void *allocate_slowly(size_t size) {
 *     belay_visit_roots(belay_current_anchor(), move_root, &heap);
 *     ...
 *   }
 *   BELAY_NATIVE_ENTRY(allocate, allocate_slowly);    // managed code calls `allocate`
 *
 * Call belay_find_maps once before the first walk. Any number of walks may run at once, also while maps are added and
 * removed. One that comes to a frame whose map is of no use stops the program with a message, since it could only go
 * on by losing roots. docs/runtime.md says more.
 */
#ifndef BELAY_RUNTIME_H
#define BELAY_RUNTIME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* ---- Maps ---- */

typedef enum belay_map_status {
  BELAY_MAP_OK,
  BELAY_MAP_NO_MEMORY,
  BELAY_MAP_UNSUPPORTED, /* Another version of the format, or LLVM's for a frame whose unwind table is no help. */
  BELAY_MAP_UNREADABLE,  /* The map is damaged, or the file that says where it is cannot be read. */
} belay_map_status;

typedef enum belay_map_format {
  BELAY_MAP_COMPACT = 1, /* Written by --gc-map=compact, and used where it lies. */
  BELAY_MAP_LLVM = 2,    /* .llvm_stackmaps, which is converted when it is added. */
} belay_map_format;

/* Finds the maps of the executable and of the shared libraries that are loaded, and forgets those of libraries that
 * have gone. It takes both formats, and reports trouble with those in `formats`, a sum of belay_map_format; those of
 * earlier calls stay wanted. Call it again after dlopen and dlclose. */
belay_map_status belay_find_maps(unsigned formats);

/* Adds the maps of code that no ELF file describes; belay's JIT does this for its own. `section` holds the relocated
 * notes (.belay_gcmap_index) or tables (.llvm_stackmaps) of code that overlaps no other's. It must stay in place, as
 * must the code and its unwind tables, until the maps are removed. */
typedef struct belay_maps belay_maps;
belay_map_status belay_add_maps(belay_map_format format, const void *section, size_t size, belay_maps **added);

/* The same, but where only some frames cannot be described, the maps are added in spite of BELAY_MAP_UNSUPPORTED.
 * A walk that comes to such a frame stops the program. */
belay_map_status belay_add_usable_maps(belay_map_format format, const void *section, size_t size, belay_maps **added);

/* Says that such code is all described by maps that are added, and lets a signal's handler find its frames. `index` is
 * what PT_GNU_EH_FRAME or PT_ARM_EXIDX would point to. */
belay_map_status belay_add_unwind_index(const void *code, size_t code_size, const void *index, size_t index_size,
                                        belay_maps **added);

/* No stack may still hold a frame of their code. Accepts NULL. */
void belay_remove_maps(belay_maps *maps);

/* ---- Leaving managed code ---- */

typedef struct belay_anchor belay_anchor;

/* The calling thread's newest anchor, or NULL if no managed code is waiting for it. This is a thread's whole saved
 * context: another thread may walk from it for as long as this one stays inside the native call. */
belay_anchor *belay_current_anchor(void);

/* For code that switches stacks, or leaves native entries by longjmp: makes `anchor`, which belay_current_anchor gave
 * at the destination, the newest again. Returns and exceptions need no such help. */
void belay_set_current_anchor(belay_anchor *anchor);

/* At file scope: defines the global function `entry`, which links an anchor and calls the C function `function` with
 * the same arguments and result. The arguments may take up to BELAY_NATIVE_STACK_BYTES of stack. */
#define BELAY_NATIVE_STACK_BYTES 64
// clang-format off
#ifdef _WIN32
#define BELAY_NATIVE_ENTRY(entry, function) \
  __attribute__((naked, used)) void belay_entry_##entry(void) __asm__(#entry); \
  void belay_entry_##entry(void) { __asm__("leaq belay_route_" #entry "(%rip), %r11\n jmp belay_native_stub"); } \
  __attribute__((used)) void (*belay_route_##entry[2])(void) __asm__("belay_route_" #entry) = { \
      NULL, (void (*)(void))(function)}
#else
#define BELAY_NATIVE_ENTRY(entry, function) \
  __attribute__((used, visibility("hidden"))) void (*belay_route_##entry[2])(void) __asm__("belay_route_" #entry) = { \
      NULL, (void (*)(void))(function)}; \
  __asm__(BELAY_ENTRY_TEXT_(#entry, "belay_route_" #entry))
#endif

/* For the macro alone. The route's address travels in a scratch register, which lazy binding would overwrite. So the
 * jump goes through the global offset table, and C never takes the stub's address, which could give it a PLT entry. */
void belay_native_stub(void);
#ifdef __APPLE__
#define BELAY_ENTRY_TEXT_(entry, route) \
  ".pushsection __TEXT,__text,regular,pure_instructions\n.balign 16\n.globl _" entry "\n" \
  BELAY_ENTRY_CODE_("_" entry, route) ".popsection"
#else
#define BELAY_ENTRY_TEXT_(entry, route) \
  ".pushsection .text." entry ",\"ax\",%progbits\n.balign 16\n.globl " entry "\n.type " entry ",%function\n" \
  BELAY_ENTRY_CODE_(entry, route) ".size " entry ",.-" entry "\n.popsection"
#endif
#if defined __APPLE__ && defined __x86_64__
#define BELAY_ENTRY_CODE_(entry, route) entry ": leaq " route "(%rip), %r11\n jmp *_belay_native_stub@GOTPCREL(%rip)\n"
#elif defined __APPLE__
#define BELAY_ENTRY_CODE_(entry, route) \
  entry ": adrp x17, " route "@PAGE\n add x17, x17, " route "@PAGEOFF\n" \
  " adrp x16, _belay_native_stub@GOTPAGE\n ldr x16, [x16, _belay_native_stub@GOTPAGEOFF]\n br x16\n"
#elif defined __x86_64__
#define BELAY_ENTRY_CODE_(entry, route) \
  entry ": endbr64\n leaq " route "(%rip), %r11\n jmp *belay_native_stub@GOTPCREL(%rip)\n"
#elif defined __aarch64__
#define BELAY_ENTRY_CODE_(entry, route) \
  entry ": hint #34\n adrp x17, " route "\n add x17, x17, :lo12:" route "\n" \
  " adrp x16, :got:belay_native_stub\n ldr x16, [x16, :got_lo12:belay_native_stub]\n br x16\n"
#elif defined __arm__
#ifdef __thumb__
#define BELAY_ENTRY_CODE_(entry, route) ".syntax unified\n.thumb_func\n" BELAY_ARM_ENTRY_(entry, route, "4")
#else
#define BELAY_ENTRY_CODE_(entry, route) BELAY_ARM_ENTRY_(entry, route, "8")
#endif
#define BELAY_ARM_ENTRY_(entry, route, bias) \
  entry ": ldr ip, 3f\n 1: add ip, pc\n ldr ip, [ip]\n push {ip}\n ldr ip, 4f\n 2: add ip, pc\n pop {pc}\n .balign 4\n" \
  " 3: .word belay_native_stub(GOT_PREL)+(.-1b-" bias ")\n 4: .word " route "-2b-" bias "\n"
#endif
// clang-format on

/* ---- Walking ---- */

/* `root` is a stack slot, or the place where a register is saved. It holds null or whatever the program keeps in a
 * reference, and the visitor may overwrite it. No root is visited twice, and none is a derived pointer: those are
 * moved along with their bases. */
typedef void belay_root_visitor(void **root, void *context);

/* Visits the roots of every managed frame from `anchor` outwards. Returns the number of frames. */
size_t belay_visit_roots(belay_anchor *anchor, belay_root_visitor *visit, void *context);

/* The same, for a program that also has 32-bit references on a 64-bit machine. Without a visitor for those, a walk that
 * meets one stops the program. */
typedef void belay_narrow_root_visitor(uint32_t *root, void *context);
size_t belay_visit_mixed_roots(belay_anchor *anchor, belay_root_visitor *visit, belay_narrow_root_visitor *visit_narrow,
                               void *context);

/* A managed frame, stopped at a safepoint. It lasts until its visitor returns. */
typedef struct belay_frame belay_frame;

/* Returns false to end the walk. */
typedef bool belay_frame_visitor(const belay_frame *frame, void *context);

/* Visits every managed frame from `anchor` outwards. Returns the number visited. */
size_t belay_visit_frames(belay_anchor *anchor, belay_frame_visitor *visit, void *context);

void belay_frame_visit_roots(const belay_frame *frame, belay_root_visitor *visit, void *context);
void belay_frame_visit_mixed_roots(const belay_frame *frame, belay_root_visitor *visit,
                                   belay_narrow_root_visitor *visit_narrow, void *context);
const void *belay_frame_return_address(const belay_frame *frame); /* In the frame's own function. */
uint64_t belay_frame_id(const belay_frame *frame);                /* The statepoint's. */
size_t belay_frame_deopt_count(const belay_frame *frame);

/* Copies up to `capacity` bytes of a deopt value, and returns its size; a constant's is 8. Returns 0 if there is no
 * such value, or if it was passed live-in in a register that the call has overwritten. */
size_t belay_frame_deopt_value(const belay_frame *frame, size_t index, void *value, size_t capacity);

/* Overwrites a deopt value where it is kept, and so any others that are the same value of the IR. Returns false if its
 * size is not `size`, or if it is kept nowhere: it is a constant, an alloca's address, or lost. */
bool belay_frame_set_deopt_value(const belay_frame *frame, size_t index, const void *value, size_t size);

/* The allocas that the statepoint lists in "gc-live". Only the language knows what they hold, so they are not
 * visited as roots. Returns NULL if there is no such object. */
size_t belay_frame_object_count(const belay_frame *frame);
void *belay_frame_object(const belay_frame *frame, size_t index);

/* ---- Return barriers and deoptimization ---- */

/* A call that is coming back to a marked frame. It lasts until the handler returns. */
typedef struct belay_return belay_return;

/* Runs on the frame's own thread, as if the frame had called it through a native entry: it may collect, park, throw,
 * and call managed code. The frame's roots and deopt values are as they were during the call. */
typedef void belay_return_handler(belay_return *event, const belay_frame *frame, void *user);

/* Has `handler` run once, when the call that the frame waits for returns or throws. Several run in the order in which
 * they were given, and giving the same pair again does nothing. The frame's thread must be stopped, or be this one.
 * Returns false if memory runs out, or if the frame waits at a fault; and always on Windows. */
bool belay_frame_mark(const belay_frame *frame, belay_return_handler *handler, void *user);

/* Takes a mark back, as is needed before a longjmp past the frame. Returns whether it had that one. */
bool belay_frame_unmark(const belay_frame *frame, belay_return_handler *handler, void *user);

/* Where the registers that hold a result are saved: the first or the second, of the general or the floating-point ones.
 * The handler may change them. They are no roots: one that collects visits a reference there itself. */
void **belay_return_word(belay_return *event, unsigned index);
void *belay_return_float(belay_return *event, unsigned index);

/* The _Unwind_Exception that is on its way to the frame, or NULL if the call has returned. */
void *belay_return_exception(const belay_return *event);

/* Once the handlers have returned, the frame is to be dropped, and `function` called in its place, through a native
 * entry and with `argument`. Cast it from a C function of one pointer whose result has the type of the frame's own.
 * An exception goes no further, and is the program's to dispose of or raise again. */
void belay_return_replace_frame(belay_return *event, void (*function)(void), void *argument);

/* ---- Signals. `signal_context` is a handler's third argument. All of these are async-signal-safe. ---- */

/* Where code goes on if the instruction at `address` is an implicit null check that has faulted; otherwise NULL. */
const void *belay_fault_destination(const void *address);

/* Has the thread go on there once the handler returns. Returns false if it has not stopped at such a check. */
bool belay_resume_fault(void *signal_context);

/* Calls `function` as if the faulting frame had called it through a native entry, so walks start at that frame, with
 * its roots. Returns false at once unless the fault is a null check whose path leads straight to a safepoint. */
bool belay_enter_fault(void *signal_context, void (*function)(void *user), void *user);

/* For a profiler, at any instruction: stores its address, and then the return addresses of the frames that called it,
 * managed or native. Returns how many it has stored. */
size_t belay_sample_stack(void *signal_context, const void **addresses, size_t capacity);

/* The strings last as long as the code. Without debug information there is only the symbol's name. */
typedef struct belay_source {
  const char *function, *file; /* "" if unknown */
  unsigned line, column;       /* 0 if unknown */
} belay_source;

/* For code that was compiled with --address-map: what the instruction at `address` is part of, from the innermost
 * inlined function out. For a return address, ask about the byte before. Returns how many there are, which may be more
 * than `capacity`, or 0. */
size_t belay_describe_address(const void *address, belay_source *sources, size_t capacity);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
