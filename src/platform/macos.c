/* macOS: Mach-O, compact unwind tables, and Apple's changes to each architecture's conventions. */
#include "object/macho/macho.h"
#include "object/unwind/formats.h"
#include "platform/platform.h"

/* "darwin" is followed by the kernel's number. */
static uint32_t translate_version(String word, uint32_t version) {
  uint32_t kernel = version >> 16;
  if (!string_equal(word, STRING("darwin")))
    return version == SYSTEM_VERSION(10, 16, 0) ? SYSTEM_VERSION(11, 0, 0) : version;
  if (kernel < 20) return SYSTEM_VERSION(10, MAX(kernel, 4) - 4, 0);
  return SYSTEM_VERSION(kernel < 25 ? kernel - 9 : MIN(kernel + 1, UINT16_MAX), 0, 0);
}

// clang-format off
const Platform macos_platform = {
  "macOS", "macos macosx darwin", &macho_format, FAMILY_APPLE, &macho_memory_format, &eh_frame_format,
  .is_always_pic = true, .guard_page_bytes = 4096,
  .translate_version = translate_version, .ports = (const Port[]){
    /* 10.7 brought thread-local variables. */
    {&x64_architecture, IR_CC_X86_64_SYSV, &compact_unwind_format, {.symbol = USUAL_GUARD_SYMBOL}, .cpu = "core2",
     .first_version = SYSTEM_VERSION(10, 7, 0)},
    /* The kernel may overwrite x18 at any time, and x29 must always lead to a frame record. */
    {&a64_architecture, IR_CC_C, &compact_unwind_format, {.symbol = USUAL_GUARD_SYMBOL}, "+reserve-x18", "apple-m1",
     FRAME_POINTER_NON_LEAF, SYSTEM_VERSION(11, 0, 0), .comment = ";", .separator = "%%"},
    {0},
}};
// clang-format on
