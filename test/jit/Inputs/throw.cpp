// Throws through a frame of the JIT's, which has a clean-up if the program exports a personality routine.
#include <belay/jit.h>

#include <cstring>

static void throw_answer() { throw 42; }

int main() {
#ifdef SHARED_UNWINDER
  const char *text = "declare i32 @__gxx_personality_v0(...)\n"
                     "define void @between(ptr %callee, ptr %passed) personality ptr @__gxx_personality_v0 {\n"
                     "  invoke void %callee() to label %done unwind label %pad\n"
                     "pad: %exception = landingpad {ptr, i32} cleanup\n"
                     "  store i32 1, ptr %passed  resume {ptr, i32} %exception\n"
                     "done: ret void }";
#else
  const char *text = "define void @between(ptr %callee, ptr %passed) {\n"
                     "  store i32 1, ptr %passed  notail call void %callee()  ret void }";
#endif
  belay_context *context = belay_context_create();
  belay_jit *jit = belay_jit_create(0);
  if (!belay_jit_add(jit, belay_module_read(context, "text", text, std::strlen(text)))) return 2;
  int passed = 0;
  try {
    reinterpret_cast<void (*)(void (*)(), int *)>(belay_jit_lookup(jit, "between"))(throw_answer, &passed);
  } catch (int thrown) {
    return thrown != 42 || !passed;
  }
  return 3;
}
