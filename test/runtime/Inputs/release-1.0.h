/* Makes native entries as release 1.0's header did on x86-64. */
#include <belay/runtime.h>

#undef BELAY_NATIVE_ENTRY
#undef BELAY_ENTRY_CODE_
// clang-format off
#define BELAY_ENTRY_CODE_(entry, route) entry ": endbr64\n leaq " route "(%rip), %r11\n jmp *(%r11)\n"
#define BELAY_NATIVE_ENTRY(entry, function) \
  __attribute__((used, visibility("hidden"))) void (*belay_route_##entry[2])(void) __asm__("belay_route_" #entry) = { \
      belay_native_stub, (void (*)(void))(function)}; \
  __asm__(".pushsection .text." #entry ",\"ax\",%progbits\n" \
          ".balign 16\n" \
          ".globl " #entry "\n" \
          ".type " #entry ",%function\n" \
          BELAY_ENTRY_CODE_(#entry, "belay_route_" #entry) \
          ".size " #entry ",.-" #entry "\n" \
          ".popsection")
// clang-format on
