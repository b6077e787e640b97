#include "platform/triple.h"

#include "host/cpu.h"
#include "support/words.h"

static const Platform *const platforms[] = {&linux_platform,   &android_platform, &fuchsia_platform,
                                            &bsd_platform,     &netbsd_platform,  &macos_platform,
                                            &windows_platform, &mingw_platform,   &bare_platform};

/* Environments that change nothing but, on some architectures, how floats are passed; and words that say nothing. */
static const char hard_float_words[] = "eabihf gnueabihf gnueabihft64 musleabihf uclibceabihf";
static const char plain_words[] = "gnu musl uclibc eabi gnueabi gnueabit64 musleabi uclibceabi pc unknown none";

typedef struct Words {
  const Platform *platform;
  const ObjectFormat *format;
  uint32_t version;
  bool has_hard_float, has_vendor, is_gnu;
} Words;

static String without_version(String word) {
  while (word.length && (word.bytes[word.length - 1] == '.' || (unsigned)(word.bytes[word.length - 1] - '0') < 10))
    word.length--;
  return word;
}

static bool is_among(const char *list, String word) {
  String name = without_version(word);
  return words_contain(list, word) || (name.length < word.length && words_contain(list, name));
}

static uint32_t read_version(const Platform *platform, String word) {
  String name = without_version(word), numbers = {word.bytes + name.length, word.length - name.length};
  uint64_t major = 0, minor = 0, patch = 0;
  if (!word_to_number(words_take(&numbers, '.'), UINT16_MAX, &major)) return 0;
  if (!word_to_number(words_take(&numbers, '.'), UINT8_MAX, &minor)) minor = 0;
  if (!word_to_number(words_take(&numbers, '.'), UINT8_MAX, &patch)) patch = 0;
  uint32_t version = SYSTEM_VERSION(major, (uint32_t)minor, (uint32_t)patch);
  return platform->translate_version ? platform->translate_version(name, version) : version;
}

/* An environment that is a platform of its own, as Android is, follows the system that it builds on. */
static bool read_word(Words *words, String word) {
  words->is_gnu |= string_starts_with(word, STRING("gnu"));
  if (words->platform && words_contain(plain_words, word)) return true;
  for (size_t i = 0; i < COUNT_OF(platforms); i++) {
    if (string_equal(word, string_of(platforms[i]->format->triple_word))) {
      words->format = platforms[i]->format;
      return true;
    }
    if (!is_among(platforms[i]->triple_words, word)) continue;
    if (words->platform && words->platform != &linux_platform)
      return platforms[i] == &linux_platform || platforms[i] == words->platform;
    words->platform = platforms[i];
    words->version = read_version(platforms[i], word);
    return true;
  }
  words->has_hard_float |= is_among(hard_float_words, word);
  return !word.length || is_among(hard_float_words, word) || is_among(plain_words, word);
}

TripleVerdict triple_read(String triple, bool has_hard_float, Target *target) {
  const Architecture *architecture = architecture_named(triple);
  if (architecture) triple = string_of(architecture->default_triple);
  architecture = architecture_named(words_take(&triple, '-'));
  *target = (Target){.architecture = architecture};
  if (!architecture) return TRIPLE_OTHER_ARCHITECTURE;

  Words words = {.has_hard_float = has_hard_float};
  words.has_vendor = !read_word(&words, words_take(&triple, '-'));
  while (triple.length)
    if (!read_word(&words, words_take(&triple, '-'))) return TRIPLE_OTHER_SYSTEM;
  if (words.has_vendor && !words.platform) return TRIPLE_OTHER_SYSTEM; /* That word may have been the system. */

  if (words.is_gnu && words.platform && words.platform->with_gnu) words.platform = words.platform->with_gnu;
  const Platform *platform = target->platform = words.platform ? words.platform : &bare_platform;
  if (words.format && strcmp(words.format->triple_word, platform->format->triple_word) != 0) return TRIPLE_OTHER_SYSTEM;
  if (architecture->has_soft_float_abi && !words.has_hard_float) return TRIPLE_SOFT_FLOAT;
  const Port *port = platform->ports;
  while (port->architecture != architecture)
    if (!(++port)->architecture) return TRIPLE_NO_PORT;

  target->port = port;
  target->has_tls = words.version >> 16 >= platform->first_tls_version;
  target->layout = architecture->layout;
  target->object = architecture->object;
  target->object.format = platform->format;
  target->object.unwind = port->unwind;
  target->object.system_version = MAX(words.version, port->first_version);
  if (platform->format->adapt) platform->format->adapt(&target->object);
  target->in_memory = platform->memory_format ? architecture->object : target->object;
  if (platform->memory_format) {
    target->in_memory.format = platform->memory_format;
    target->in_memory.unwind = platform->memory_unwind;
  }
  target->assembly = *architecture->assembly;
  if (port->comment) target->assembly.comment = port->comment;
  target->assembly.separator = port->separator;
  return TRIPLE_ACCEPTED;
}

bool target_suits_host(const Target *target) {
  if (target->is_host) return true;
  Target host;
  return triple_read(host_triple(), false, &host) == TRIPLE_ACCEPTED && host.architecture == target->architecture &&
         host.platform->family == target->platform->family;
}

const char *target_assembler(const Target *target) {
  Target host;
  if (triple_read(host_triple(), false, &host) == TRIPLE_ACCEPTED && host.architecture == target->architecture &&
      !host.port->assembler == !target->port->assembler)
    return "as";
  return target->port->assembler ? target->port->assembler : target->assembly.cross_assembler;
}

const ObjectFile *platform_read_file(String bytes, const Architecture **architecture, Arena *arena) {
  for (size_t i = 0; i < COUNT_OF(platforms); i++) {
    const ObjectFile *file = platforms[i]->format->read(bytes, ERROR_INPUT, arena);
    if (!file) continue;
    *architecture = architecture_named(string_of(file->architecture));
    return file;
  }
  trap_reject(arena->trap, NO_POSITION, "not an object, executable or library in a format that belay knows");
}
