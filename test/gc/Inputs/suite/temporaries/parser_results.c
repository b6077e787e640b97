// A functional parser: immutable cursors, options and results, which escape only when they report an error.
// sizes: stress=1 bench=24000
#include "managed.h"

enum { LINES = 100 };
typedef GC struct {
  Header header;
  IntArray text;
  int64_t offset;
} * Cursor;
typedef GC struct {
  Header header;
  Cursor rest;
  int64_t character;
} * Step; // Null if nothing matches.
typedef GC struct {
  Header header;
  Ref value;
  Cursor rest;
  int64_t expected;
} * Result; // An error if `expected`.
typedef GC struct {
  Header header;
  IntArray text;
  int64_t start, end;
} * Slice;
typedef struct List GC *List;
struct List {
  Header header;
  Ref head;
  List tail;
};
typedef GC struct {
  Header header;
  Slice name;
  List values;
} * Setting;
typedef GC struct {
  Header header;
  List settings, errors;
} * File;

static Cursor cursor(IntArray text, int64_t offset) {
  Cursor result = NEW(Cursor, 1);
  result->text = text, result->offset = offset;
  return result;
}

static Result result(Ref value, Cursor rest, int64_t expected) {
  Result made = NEW(Result, 2);
  made->value = value, made->rest = rest, made->expected = expected;
  return made;
}

static Result ok(Ref value, Cursor rest) { return result(value, rest, 0); }
static Result error(int64_t expected, Cursor at) { return result(0, at, expected); }
static int failed(Result outcome) { return NONNULL(outcome)->expected != 0; }

static List cons(Ref head, List tail) {
  List list = NEW(List, 2);
  list->head = head, list->tail = tail;
  return list;
}

static Step step_in(Cursor at, int64_t low, int64_t high) {
  if (NONNULL(at)->offset >= length(NONNULL(NONNULL(at)->text))) return 0;
  int64_t character = ELEMENT(NONNULL(at)->text, NONNULL(at)->offset);
  if (character < low || character > high) return 0;
  Cursor rest = cursor(NONNULL(at)->text, NONNULL(at)->offset + 1);
  Step step = NEW(Step, 1);
  step->rest = rest, step->character = character;
  return step;
}

static Result symbol(Cursor at, int64_t character) {
  Step step = step_in(at, character, character);
  return step ? ok(0, step->rest) : error(character, at);
}

static Result integer(Cursor at) {
  Step step = step_in(at, '0', '9');
  if (!step) return error('0', at);
  int64_t value = 0;
  for (; step; step = step_in(at, '0', '9')) value = 10 * value + step->character - '0', at = step->rest;
  return ok(box(value), at);
}

static Result name(Cursor start) {
  Cursor at = start;
  for (Step step; (step = step_in(at, 'a', 'z'));) at = step->rest;
  if (at == start) return error('a', at);
  Slice slice = NEW(Slice, 1);
  slice->text = NONNULL(start)->text, slice->start = NONNULL(start)->offset, slice->end = NONNULL(at)->offset;
  return ok(slice, at);
}

// setting = name "=" integer {"," integer} newline
static Result setting(Cursor at) {
  Result key = name(at);
  if (failed(key)) return key;
  Result separator = symbol(NONNULL(key)->rest, '=');
  if (failed(separator)) return separator;
  List values = 0;
  while (!failed(separator)) {
    Result item = integer(NONNULL(separator)->rest);
    if (failed(item)) return item;
    values = cons(NONNULL(item)->value, values);
    separator = symbol(NONNULL(item)->rest, ',');
  }
  Result end = symbol(NONNULL(separator)->rest, '\n');
  if (failed(end)) return end;
  Setting made = NEW(Setting, 2);
  made->name = NONNULL(key)->value, made->values = values;
  return ok(made, NONNULL(end)->rest);
}

// Records the error and returns the offset of the next line.
static NOINLINE int64_t recover(File file, Result problem) {
  NONNULL(file)->errors = cons(problem, NONNULL(file)->errors);
  Cursor at = NONNULL(NONNULL(problem)->rest);
  int64_t offset = at->offset;
  while (ELEMENT(at->text, offset) != '\n') offset++;
  return offset + 1;
}

static NOINLINE File parse(IntArray text) {
  File file = NEW(File, 2);
  for (Cursor at = cursor(text, 0); step_in(at, 1, 127); gc_poll()) {
    Result line = setting(at);
    if (failed(line)) {
      at = cursor(text, recover(file, line));
    } else {
      file->settings = cons(NONNULL(line)->value, file->settings);
      at = NONNULL(line)->rest;
    }
  }
  return file;
}

static NOINLINE uint64_t summarize(File file, uint64_t digest) {
  for (List list = NONNULL(file)->settings; list; list = list->tail) {
    Setting entry = NONNULL((Setting)list->head);
    Slice key = NONNULL(entry->name);
    int64_t sum = ELEMENT(key->text, key->start) * (key->end - key->start);
    for (List values = entry->values; values; values = values->tail) sum += unbox(NONNULL(values->head));
    digest = mix(digest, sum);
  }
  for (List list = NONNULL(file)->errors; list; list = list->tail) {
    Result problem = NONNULL((Result)list->head);
    digest = mix(digest, problem->expected * NONNULL(problem->rest)->offset);
  }
  return digest;
}

// One line in 25 holds a stray character. Zeros follow the last line.
static NOINLINE IntArray sample_text(uint64_t seed) {
  IntArray text = new_ints(LINES * 32);
  int64_t end = 0;
  for (int64_t line = 0; line < LINES; line++) {
    int64_t start = end;
    for (int64_t i = 2 + next_random(&seed) % 5; i; i--) ELEMENT(text, end++) = 'a' + next_random(&seed) % 26;
    for (int64_t count = 1 + next_random(&seed) % 5, i = 0; i < count; i++) {
      ELEMENT(text, end++) = i ? ',' : '=';
      for (int64_t j = 1 + next_random(&seed) % 3; j; j--) ELEMENT(text, end++) = '0' + next_random(&seed) % 10;
    }
    if (line % 25 == 7) ELEMENT(text, start + next_random(&seed) % (end - start)) = '?';
    ELEMENT(text, end++) = '\n';
  }
  return text;
}

void managed_main(int64_t rounds) {
  RefArray texts = new_refs(3);
  for (int64_t i = 0; i < length(texts); i++) ELEMENT(texts, i) = sample_text(i + 1);
  uint64_t digest = 0;
  for (int64_t round = 0; round < rounds; round++) digest = summarize(parse(ELEMENT(texts, round % 3)), digest);
  report("digest", digest);
}
