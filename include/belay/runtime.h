/* belay's runtime: finds the roots on a thread's stack, for a collector. Link with -lbelay_runtime.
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
#define BELAY_NATIVE_ENTRY(entry, function) \
  __attribute__((used, visibility("hidden"))) void (*belay_route_##entry[2])(void) __asm__("belay_route_" #entry) = { \
      NULL, (void (*)(void))(function)}; \
  __asm__(".pushsection .text." #entry ",\"ax\",%progbits\n" \
          ".balign 16\n" \
          ".globl " #entry "\n" \
          ".type " #entry ",%function\n" \
          BELAY_ENTRY_CODE_(#entry, "belay_route_" #entry) \
          ".size " #entry ",.-" #entry "\n" \
          ".popsection")

/* For the macro alone. The route's address travels in a scratch register, which lazy binding would overwrite. So the
 * jump goes through the global offset table, and C never takes the stub's address, which could give it a PLT entry. */
void belay_native_stub(void);
#if defined __x86_64__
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

/* A managed frame, stopped at a safepoint. It lasts until its visitor returns. */
typedef struct belay_frame belay_frame;

/* Returns false to end the walk. */
typedef bool belay_frame_visitor(const belay_frame *frame, void *context);

/* Visits every managed frame from `anchor` outwards. Returns the number visited. */
size_t belay_visit_frames(belay_anchor *anchor, belay_frame_visitor *visit, void *context);

void belay_frame_visit_roots(const belay_frame *frame, belay_root_visitor *visit, void *context);
const void *belay_frame_return_address(const belay_frame *frame); /* In the frame's own function. */
uint64_t belay_frame_id(const belay_frame *frame);                /* The statepoint's. */
size_t belay_frame_deopt_count(const belay_frame *frame);

/* Copies up to `capacity` bytes of a deopt value, and returns its size; a constant's is 8. Returns 0 if there is no
 * such value, or if it was passed live-in in a register that the call has overwritten. */
size_t belay_frame_deopt_value(const belay_frame *frame, size_t index, void *value, size_t capacity);

/* The allocas that the statepoint lists in "gc-live". Only the language knows what they hold, so they are not
 * visited as roots. Returns NULL if there is no such object. */
size_t belay_frame_object_count(const belay_frame *frame);
void *belay_frame_object(const belay_frame *frame, size_t index);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
