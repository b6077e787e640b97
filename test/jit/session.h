/* What the JIT's tests share. They use the public headers alone. */
#ifndef SESSION_H
#define SESSION_H

#include <belay/jit.h>
#include <belay/runtime.h>

#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <unwind.h>

#include <cmocka.h>

#ifdef _WIN32
#define IS_ON_WINDOWS true
#else
#define IS_ON_WINDOWS false
#endif

typedef struct Session {
  belay_context *context;
  belay_jit *jit;
} Session;

static inline Session open_session(unsigned flags) {
  Session session = {belay_context_create(), belay_jit_create(flags)};
  assert_int_equal(belay_set_option(session.context, "check", NULL), BELAY_OK);
  return session;
}

static inline void close_session(Session session) {
  belay_context_destroy(session.context);
  belay_jit_destroy(session.jit);
}

static inline belay_image *try_to_add(Session session, const char *text) {
  belay_module *module = belay_module_read(session.context, "test.ll", text, strlen(text));
  belay_image *image = belay_jit_add(session.jit, module);
  belay_module_destroy(module);
  return image;
}

static inline belay_image *add(Session session, const char *text) {
  belay_image *image = try_to_add(session, text);
  if (!image) fail_msg("%s", belay_diagnostic_text(belay_error(session.context)));
  return image;
}

static inline int call(Session session, const char *name) {
  int (*function)(void) = (int (*)(void))belay_jit_lookup(session.jit, name);
  assert_non_null(function);
  return function();
}

static inline void assert_error(Session session, const char *start) {
  assert_memory_equal(belay_diagnostic_text(belay_error(session.context)), start, strlen(start));
}

static inline void *resolve_one(const char *name, void *function) {
  return strcmp(name, "host") == 0 ? function : NULL;
}

/* Runs `count` threads with the same argument, and `meanwhile` on this one. */
static inline void run_threads(int count, void *(*run)(void *), void (*meanwhile)(void *), void *argument) {
  pthread_t threads[8];
  for (int i = 0; i < count; i++) assert_int_equal(pthread_create(&threads[i], NULL, run, argument), 0);
  if (meanwhile) meanwhile(argument);
  for (int i = 0; i < count; i++) {
    void *failure;
    pthread_join(threads[i], &failure);
    if (failure) fail_msg("%s", (char *)failure);
  }
}

#endif
