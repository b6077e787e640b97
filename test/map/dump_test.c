/* The map printer answers every damaged form of an object with text or with an error, and never reads outside it. */
#include "driver/driver.h"
#include "map/map.h"
#include "read/read.h"

#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

static const char source[1024 + READ_PADDING] = "declare void @g()\n"
                                                "define void @f(ptr addrspace(1) %a, i32 %n) gc \"coreclr\" {\n"
                                                "  %local = alloca [40 x ptr addrspace(1)]\n"
                                                "  %offset = load volatile i32, ptr addrspace(1) %a\n"
                                                "  %inner = getelementptr i8, ptr addrspace(1) %a, i32 %offset\n"
                                                "  call void @g() [ \"deopt\"(i32 %n, i64 5000000000) ]\n"
                                                "  store ptr %local, ptr addrspace(1) %inner\n"
                                                "  ret void\n"
                                                "}\n";

typedef struct File {
  char bytes[1 << 14];
  size_t size;
} File;

static int append(void *context, const void *bytes, size_t size) {
  File *file = context;
  assert_true(size <= sizeof file->bytes - file->size);
  memcpy(file->bytes + file->size, bytes, size);
  file->size += size;
  return 0;
}

static void compile(const char *triple, File *file) {
  Settings settings = settings_default();
  settings.options.triple = string_of(triple);
  settings.options.maps = MAP_LLVM | MAP_COMPACT;
  settings.options.rewrite_statepoints = true;
  Error error;
  Compilation compilation = {.settings = &settings};
  compilation.module = driver_read(STRING("test"), string_of(source), &settings, &compilation.target, &error);
  assert_non_null(compilation.module);
  assert_true(driver_compile(&compilation) && driver_write(&compilation, (Sink){append, file}));
  driver_release(&compilation);
  ir_module_destroy(compilation.module);
}

static bool try_dump(String file, Arena *arena) {
  if (TRAP_CAUGHT(arena->trap)) return false;
  driver_dump_maps(&(Buffer){.arena = arena}, file, arena);
  return true;
}

/* From a copy of exactly that size, so that a sanitizer sees any read past it. */
static bool dumps(const char *bytes, size_t size) {
  Trap trap = {0};
  Arena arena = {.trap = &trap};
  char *copy = memcpy(malloc(size + !size), bytes, size);
  bool is_printed = try_dump((String){copy, size}, &arena);
  free(copy);
  arena_release(&arena);
  assert_int_equal(trap.error.kind, ERROR_INPUT);
  return is_printed;
}

static void test_damage(void **state) {
  static File file;
  file.size = 0;
  compile(*state, &file);
  assert_true(dumps(file.bytes, file.size));
  for (size_t i = 0; i < file.size; i++) {
    assert_false(dumps(file.bytes, i));
    for (const char *mask = "\x01\x80\xff"; *mask; mask++) {
      file.bytes[i] ^= *mask;
      dumps(file.bytes, file.size);
      file.bytes[i] ^= *mask;
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test_prestate(test_damage, "x86_64-linux-gnu"),
                                     cmocka_unit_test_prestate(test_damage, "armv7-linux-gnueabihf")};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
