/* What belay_add_maps says of sections that it cannot use. */
#include "../../runtime/map_format.h"

#include <belay/runtime.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static belay_map_status add(belay_map_format format, const void *section, size_t size) {
  belay_maps *maps;
  belay_map_status status = belay_add_maps(format, section, size, &maps);
  assert_true(status == BELAY_MAP_OK || !maps);
  belay_remove_maps(maps);
  return status;
}

static void test_compact_version(void **state) {
  (void)state;
  struct {
    CompactNote note;
    CompactHeader header;
  } section = {{sizeof COMPACT_NOTE_NAME, 8, COMPACT_NOTE_TYPE, COMPACT_NOTE_NAME, 0, sizeof(int32_t)},
               {.version = COMPACT_NARROW_VERSION + 1, .pointer_bytes = sizeof(void *)}};
  assert_int_equal(add(BELAY_MAP_COMPACT, &section, sizeof section.note), BELAY_MAP_UNSUPPORTED);
  section.note.type++; /* Someone else's note. */
  assert_int_equal(add(BELAY_MAP_COMPACT, &section, sizeof section.note), BELAY_MAP_OK);
}

static void test_llvm_tables(void **state) {
  (void)state;
  struct {
    LlvmHeader header;
    LlvmFunction function;
    LlvmRecordHeader record;
    LlvmLocation locations[LLVM_STATEPOINT_PREFIX];
    uint32_t padding[3];
  } section = {{.version = LLVM_VERSION, .function_count = 1, .record_count = 1},
               {.address = 0, .record_count = 1},
               {.offset = 4, .location_count = LLVM_STATEPOINT_PREFIX},
               {{.kind = LLVM_CONSTANT}, {.kind = LLVM_CONSTANT}, {.kind = LLVM_CONSTANT}},
               {0}};
  assert_int_equal(add(BELAY_MAP_LLVM, &section, sizeof section), BELAY_MAP_OK); /* The linker dropped the function. */
  for (size_t size = 1; size < sizeof section; size++)
    assert_int_equal(add(BELAY_MAP_LLVM, &section, size), BELAY_MAP_UNREADABLE);
  section.function.address = 16; /* It has no unwind table. */
  assert_int_equal(add(BELAY_MAP_LLVM, &section, sizeof section), BELAY_MAP_UNSUPPORTED);
  section.function.address = 0;
  section.header.version = 2;
  assert_int_equal(add(BELAY_MAP_LLVM, &section, sizeof section), BELAY_MAP_UNSUPPORTED);
}

static void test_unknown_formats(void **state) {
  (void)state;
  assert_int_equal(add((belay_map_format)3, "", 1), BELAY_MAP_UNSUPPORTED);
  assert_int_equal(belay_find_maps(4), BELAY_MAP_UNSUPPORTED);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_compact_version), cmocka_unit_test(test_llvm_tables),
                                     cmocka_unit_test(test_unknown_formats)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
