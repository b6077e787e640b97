/* How the runtime's assembly, and the JIT's, is spelled in ELF, Mach-O and COFF. */
#ifndef BELAY_RUNTIME_ASSEMBLY_H
#define BELAY_RUNTIME_ASSEMBLY_H

#include <stdint.h>

/* An inner label is a place in a function's assembly whose address C needs. PUBLISH_INNER follows the function. */
// clang-format off
#ifdef __APPLE__
#define SYMBOL(name) "_" #name
#define HIDE(name) ".private_extern " SYMBOL(name) "\n"
#define FUNCTION_TYPE(name) ""
#define FUNCTION_SIZE(name) ""
#define PUSH_TEXT ".pushsection __TEXT,__text,regular,pure_instructions\n.balign 16\n"
#define POP_TEXT ".popsection\n"

/* A linked file has room for three personalities in all, so the runtime has only one. */
#define PERSONALITY(name) ".cfi_personality 0x9b, " SYMBOL(belay_stub_personality) "\n"

/* A symbol would end the function, as linkers and their unwind tables see it. So a word holds the address. */
#define INNER_LABEL(name) "L" #name ":\n"
#define PUBLISH_INNER(name) \
  ".pushsection __DATA,__const\n.balign 8\n" HIDE(name) SYMBOL(name) ": .quad L" #name "\n.popsection\n"
#define DECLARE_INNER(name) extern const uintptr_t name __attribute__((visibility("hidden")))
#elif defined _WIN32
#define SYMBOL(name) #name
#define HIDE(name) ""
#define FUNCTION_TYPE(name) ".def " #name "; .scl 2; .type 32; .endef\n"
#define FUNCTION_SIZE(name) ""

/* GNU as cannot go back to a section here. So such assembly comes where the compiler is in .text, or has yet to be. */
#define PUSH_TEXT ".text\n.balign 16\n"
#define POP_TEXT ""
#define INNER_LABEL(name) ".globl " #name "\n" #name ":\n"
#define PUBLISH_INNER(name) ""
#define DECLARE_INNER(name) void name(void)
#else
#define SYMBOL(name) #name
#define HIDE(name) ".hidden " #name "\n"
#define FUNCTION_TYPE(name) ".type " #name ", %function\n"
#define FUNCTION_SIZE(name) ".size " #name ", . - " #name "\n"
#define PUSH_TEXT ".pushsection .text\n.balign 16\n"
#define POP_TEXT ".popsection\n"
#define PERSONALITY(name) ".cfi_personality 0x1b, " #name "\n"
#define INNER_LABEL(name) ".globl " #name "\n" HIDE(name) #name ":\n"
#define PUBLISH_INNER(name) ""
#define DECLARE_INNER(name) void name(void) __attribute__((visibility("hidden")))
#endif

#ifdef __thumb__
#define FUNCTION_STATE ".syntax unified\n.thumb_func\n"
#elif defined __arm__
#define FUNCTION_STATE ".syntax unified\n"
#else
#define FUNCTION_STATE ""
#endif

#define FUNCTION(name) ".globl " SYMBOL(name) "\n" FUNCTION_TYPE(name) FUNCTION_STATE SYMBOL(name) ":\n"
// clang-format on

#endif
