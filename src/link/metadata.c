/* The result's metadata. Each input has a run of the ids, and after those come the tuples that linking made. */
#include "ir/print/print.h"
#include "link/linker.h"
#include "read/common/reader.h"
#include "support/words.h"

#include <ctype.h>

static Input *input_of(const Linker *linker, MetadataId id) {
  uint32_t low = 0, high = linker->inputs.count;
  while (high - low > 1) {
    uint32_t middle = low + (high - low) / 2;
    *(linker->inputs.items[middle].id_offset < id ? &low : &high) = middle;
  }
  return &linker->inputs.items[low];
}

static const Metadata *own_tuple(const Linker *linker, MetadataId id) {
  return id >= linker->first_tuple ? &linker->tuples.items[id - linker->first_tuple] : NULL;
}

MetadataId link_add_tuple(Linker *linker, Metadata tuple) {
  tuple.kind = METADATA_TUPLE;
  VEC_PUSH(linker->arena, &linker->tuples, tuple);
  return linker->first_tuple + linker->tuples.count - 1;
}

/* A question for an input, and its answer. */
typedef struct Query {
  Input *input;
  MetadataId id;
  Arena *arena;
  Metadata *node;
  DebugLocation location;
  Buffer text;
} Query;

static void ask(const Linker *linker, MetadataId id, Query *query, void (*question)(void *)) {
  query->input = input_of(linker, id);
  query->id = id - query->input->id_offset;
  link_call_input(query->input, query->arena, question, query);
}

static void ask_for_node(void *argument) {
  Query *query = argument;
  *query->node = metadata_load(query->input->module, query->id, query->arena);
}

static void ask_for_location(void *argument) {
  Query *query = argument;
  const IrModule *module = query->input->module;
  if (module->metadata->load_location)
    query->location = module->metadata->load_location(module, query->id, query->arena);
}

static void ask_for_text(void *argument) {
  Query *query = argument;
  const IrModule *module = query->input->module;
  module->metadata->print(module, query->id, &query->text);
}

static void load_node(const IrModule *module, MetadataId id, Arena *arena, Metadata *node) {
  const Metadata *own = own_tuple(module->loader, id);
  Query query = {.arena = arena, .node = node};
  if (own)
    *node = *own;
  else
    ask(module->loader, id, &query, ask_for_node);
  node->items.items = arena_copy(arena, node->items.items, node->items.count * sizeof(MetadataValue));
  node->items.capacity = node->items.count;
  if (own) return;
  Translator translator = {.input = query.input, .arena = arena};
  VEC_FOR_EACH (item, &node->items) {
    if (item->kind == VALUE_NODE)
      item->node = link_id(query.input, item->node);
    else if (item->kind != VALUE_STRING && item->constant)
      *item = metadata_of_constant(link_constant(&translator, item->constant));
  }
}

static DebugLocation load_location(const IrModule *module, MetadataId id, Arena *arena) {
  Query query = {.arena = arena};
  if (own_tuple(module->loader, id)) return query.location;
  ask(module->loader, id, &query, ask_for_location);
  query.location.scope = link_id(query.input, query.location.scope);
  query.location.inlined_at = link_id(query.input, query.location.inlined_at);
  return query.location;
}

/* ---- Printing ---- */

void link_note_spelling(Input *input, String old_spelling, String spelling) {
  Arena *arena = input->linker->arena;
  if (string_equal(old_spelling, spelling)) return;
  *table_enter(&input->respellings, arena, old_spelling) = input->spellings.count;
  VEC_PUSH(arena, &input->spellings, spelling);
}

/* A string, or a name with any sigil before it, or else one character. A printed string has no quote within it. */
static String take_token(String *text) {
  const char *at = text->bytes, *end = at + text->length;
  at += *at == '!' || *at == '@' || *at == '%';
  const char *quote = at < end && *at == '"' ? memchr(at + 1, '"', (size_t)(end - at - 1)) : NULL;
  while (at < end && (isalnum((unsigned char)*at) || (*at && strchr("-$._", *at)))) at++;
  String token = {text->bytes, MAX((size_t)((quote ? quote + 1 : at) - text->bytes), 1)};
  *text = (String){text->bytes + token.length, text->length - token.length};
  return token;
}

static void print_node(const IrModule *module, MetadataId id, Buffer *out) {
  const Metadata *own = own_tuple(module->loader, id);
  if (own) {
    buffer_print(out, "!{");
    VEC_FOR_EACH (item, &own->items) {
      if (item != own->items.items) buffer_print(out, ", ");
      ir_print_metadata_value(out, *item);
    }
    buffer_put8(out, '}');
    return;
  }
  Query query = {.arena = out->arena, .text.arena = out->arena};
  ask(module->loader, id, &query, ask_for_text);
  for (String text = buffer_string(&query.text); text.length;) {
    String token = take_token(&text);
    uint64_t number;
    uint32_t place = table_find(&query.input->respellings, token);
    if (*token.bytes == '!' && word_to_number((String){token.bytes + 1, token.length - 1}, UINT32_MAX, &number))
      buffer_printf(out, "!%u", link_id(query.input, (MetadataId)number));
    else
      buffer_put_string(out, place == TABLE_ABSENT ? token : query.input->spellings.items[place]);
  }
}

/* ---- Named lists ---- */

static void add_items(Arena *arena, Metadata *list, Metadata more) {
  VEC_FOR_EACH (item, &more.items) VEC_PUSH(arena, &list->items, *item);
}

static Metadata *list_named(Linker *linker, Table *names, String name) {
  uint32_t *id = table_enter(names, linker->arena, name);
  if (*id == TABLE_ABSENT) {
    *id = link_add_tuple(linker, (Metadata){0});
    VEC_PUSH(linker->arena, &linker->module->named_metadata, (IrNamedMetadata){name, *id});
  }
  return &linker->tuples.items[*id - linker->first_tuple];
}

void link_merge_metadata(Linker *linker) {
  const String of_flags = STRING("llvm.module.flags"), of_units = STRING("llvm.dbg.cu");
  IrModule *module = linker->module;
  Arena *arena = linker->arena;
  linker->source = (MetadataSource){.load = load_node, .load_location = load_location, .print = print_node};
  module->metadata = &linker->source;
  Table names = {0};
  Metadata *flags = ARENA_ZEROED(arena, Metadata, linker->inputs.count);
  VEC_FOR_EACH (input, &linker->inputs) {
    VEC_FOR_EACH (named, &input->module->named_metadata) {
      if (string_equal(named->name, of_units) && !input->module->metadata->units) continue;
      Metadata *list = list_named(linker, &names, named->name);
      add_items(arena, string_equal(named->name, of_flags) ? &flags[input - linker->inputs.items] : list,
                metadata_load_tuple(module, link_id(input, named->tuple), arena));
    }
  }
  Metadata merged = link_merge_flags(linker, flags);
  if (merged.items.count) add_items(arena, list_named(linker, &names, of_flags), merged);
  linker->source.id_limit = linker->first_tuple + linker->tuples.count;
  reader_read_lists(module, &linker->source);
}
