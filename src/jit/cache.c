/* The bytes are a magic word, the writer's identity, the object, and a checksum of all those. Each part is described
 * once, by a function that either writes or reads it. */
#include "jit/cache.h"
#include "belay/belay.h"
#include "host/cpu.h"
#include "section/format.h"

/* The last byte changes with the layout. */
#define CACHE_MAGIC                                                                                                    \
  STRING("\x7f"                                                                                                        \
         "belayJ\1")

typedef struct Codec {
  bool is_reading;
  Arena *arena;
  Buffer out;
  String in;
} Codec;

/* Each step is one-to-one, so no change within a word goes unseen. */
static uint64_t checksum(String bytes) {
  uint64_t sum = bytes.length;
  for (size_t at = 0; at < bytes.length; at += sizeof sum) {
    uint64_t word = 0;
    memcpy(&word, bytes.bytes + at, MIN(sizeof word, bytes.length - at));
    sum = (sum ^ word) * 0x9e3779b97f4a7c15U;
    sum ^= sum >> 29;
  }
  return sum;
}

static void require(const Codec *codec, bool condition) {
  if (!condition) trap_reject(codec->arena->trap, NO_POSITION, "the compiled module is damaged or cut short");
}

static const char *take(Codec *codec, uint64_t size) {
  require(codec, size <= codec->in.length);
  codec->in = (String){codec->in.bytes + size, codec->in.length - (size_t)size};
  return codec->in.bytes - size;
}

static void transfer(Codec *codec, void *field, size_t size) {
  if (codec->is_reading)
    memcpy(field, take(codec, size), size);
  else
    buffer_put(&codec->out, field, size);
}

#define TRANSFER(codec, field) transfer(codec, &(field), sizeof(field))

static void transfer_flag(Codec *codec, bool *flag) {
  uint8_t byte = *flag;
  TRANSFER(codec, byte);
  *flag = byte;
}

static void transfer_string(Codec *codec, String *string) {
  uint64_t length = string->length;
  TRANSFER(codec, length);
  if (codec->is_reading)
    *string = (String){take(codec, length), (size_t)length};
  else
    buffer_put_string(&codec->out, *string);
}

/* Makes a vector as long as the one that was written, with zeroed items. Each takes at least a byte. */
#define TRANSFER_COUNT(codec, vec)                                                                                     \
  do {                                                                                                                 \
    TRANSFER(codec, (vec)->count);                                                                                     \
    if (!(codec)->is_reading) break;                                                                                   \
    require(codec, (vec)->count <= (codec)->in.length);                                                                \
    (vec)->items = arena_allocate_zeroed((codec)->arena, (uint64_t)(vec)->count * sizeof *(vec)->items);               \
    (vec)->capacity = (vec)->count;                                                                                    \
  } while (false)

static void transfer_identity(Codec *codec, const char *what, String own) {
  String found = own;
  transfer_string(codec, &found);
  if (!string_equal(found, own))
    trap_reject(codec->arena->trap, NO_POSITION, "the module was compiled for %s '%.*s', and this is '%.*s'", what,
                STRING_ARGS(found), STRING_ARGS(own));
}

static void transfer_contents(Codec *codec, const Object *object, Section *section) {
  TRANSFER_COUNT(codec, &section->pieces);
  uint64_t end = 0;
  VEC_FOR_EACH (piece, &section->pieces) {
    String bytes = {(const char *)piece->bytes, piece->size};
    TRANSFER(codec, piece->offset);
    transfer_string(codec, &bytes);
    piece->bytes = (const uint8_t *)bytes.bytes;
    piece->size = bytes.length;
    require(codec,
            end <= piece->offset && piece->offset <= section->size && piece->size <= section->size - piece->offset);
    end = piece->offset + piece->size;
  }
  TRANSFER_COUNT(codec, &section->relocations);
  VEC_FOR_EACH (relocation, &section->relocations) {
    TRANSFER(codec, relocation->offset);
    TRANSFER(codec, relocation->addend);
    TRANSFER(codec, relocation->symbol);
    TRANSFER(codec, relocation->type);
    require(codec, relocation->symbol < object->symbols.count && relocation->offset <= section->size);
  }
}

static void transfer_section(Codec *codec, const Object *object, Section *section) {
  SectionKey *key = &section->key;
  transfer_string(codec, &key->name);
  TRANSFER(codec, key->flags);
  TRANSFER(codec, key->type);
  TRANSFER(codec, key->entry_size);
  TRANSFER(codec, key->group);
  TRANSFER(codec, key->link);
  TRANSFER(codec, key->native_type);
  TRANSFER(codec, key->native_flags);
  TRANSFER(codec, section->size);
  TRANSFER(codec, section->alignment);
  TRANSFER(codec, section->start);
  require(codec, key->group < object->groups.count && key->link < object->sections.count &&
                     section->start < object->symbols.count);
  transfer_contents(codec, object, section);
}

static void transfer_symbol(Codec *codec, const Object *object, Symbol *symbol) {
  transfer_string(codec, &symbol->name);
  TRANSFER(codec, symbol->value);
  TRANSFER(codec, symbol->size);
  TRANSFER(codec, symbol->section);
  TRANSFER(codec, symbol->binding);
  TRANSFER(codec, symbol->type);
  TRANSFER(codec, symbol->visibility);
  transfer_flag(codec, &symbol->is_temporary);
  transfer_flag(codec, &symbol->is_used);
  require(codec, !object_is_in_section(symbol) || symbol->section < object->sections.count);
}

static void transfer_object(Codec *codec, Object *object, MapFormats *maps) {
  transfer_identity(codec, "belay", string_of(belay_version()));
  transfer_identity(codec, "the architecture", string_of(object->target->architecture));
  transfer_identity(codec, "the format", string_of(object->target->format->name));
  transfer_identity(codec, "the processor", host_cpu_name());
  TRANSFER(codec, *maps);
  TRANSFER_COUNT(codec, &object->groups);
  TRANSFER_COUNT(codec, &object->symbols);
  TRANSFER_COUNT(codec, &object->sections);
  VEC_FOR_EACH (group, &object->groups) {
    TRANSFER(codec, group->signature);
    transfer_flag(codec, &group->deduplicates);
    require(codec, group->signature < object->symbols.count);
  }
  VEC_FOR_EACH (symbol, &object->symbols) transfer_symbol(codec, object, symbol);
  VEC_FOR_EACH (section, &object->sections) transfer_section(codec, object, section);
}

String cache_save(const Object *object) {
  Codec codec = {.arena = object->arena, .out = {.arena = object->arena}};
  Object same = *object;
  MapFormats maps = object->options->maps;
  buffer_put_string(&codec.out, CACHE_MAGIC);
  transfer_object(&codec, &same, &maps);
  buffer_put64(&codec.out, checksum(buffer_string(&codec.out)));
  return buffer_string(&codec.out);
}

void cache_restore(Object *object, Options *options, String bytes) {
  Codec codec = {.is_reading = true, .arena = object->arena, .in = bytes};
  if (!string_starts_with(bytes, CACHE_MAGIC))
    trap_reject(object->arena->trap, NO_POSITION, "this is not a module that belay_jit_compile has compiled");
  uint64_t sum;
  require(&codec, bytes.length >= CACHE_MAGIC.length + sizeof sum);
  codec.in.length -= sizeof sum;
  memcpy(&sum, bytes.bytes + codec.in.length, sizeof sum);
  require(&codec, sum == checksum(codec.in));
  take(&codec, CACHE_MAGIC.length);
  transfer_object(&codec, object, &options->maps);
  require(&codec, !codec.in.length);
}
