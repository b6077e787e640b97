/* The table from which a personality routine learns where a call's exceptions land, in the format of GCC's
 * .gcc_except_table:
 *
 *   header, call sites, actions, type infos in reverse order, exception specifications
 *
 * A call site names a chain of actions. An action is a type info's number to catch it, the negative place of a
 * specification to filter by it, or 0 to clean up. */
#include "object/builder.h"
#include "object/unwind.h"
#include "support/words.h"

enum { ENCODING_ABSOLUTE = 0x00, ENCODING_ULEB = 0x01, ENCODING_OMITTED = 0xff };

typedef struct TableWriter {
  const IrFunction *function;
  Arena *arena;
  bool names_types_directly;
  VEC(const IrGlobal *) type_infos; /* NULL catches everything. */
  Table type_numbers, chains;
  uint32_t *pad_actions; /* For each landingpad that has been seen, its action plus 1. */
  Buffer sites, actions;
  IndexVec specifications; /* Lists of type numbers, each ending in 0. */
  int64_t specification_size;
} TableWriter;

static const IrGlobal *named_global(Trap *trap, const IrConstant *constant, const char *role) {
  if (constant->kind == IR_CONSTANT_ADDRESS && !constant->offset) return constant->global;
  if (!ir_constant_is_zero(constant)) trap_reject(trap, NO_POSITION, "%s must be a global or null", role);
  return NULL;
}

static uint32_t *enter_type(TableWriter *writer, const IrGlobal *type_info) {
  String key = {arena_copy(writer->arena, &type_info, sizeof(void *)), sizeof(void *)};
  return table_enter(&writer->type_numbers, writer->arena, key);
}

static uint32_t add_type(TableWriter *writer, const IrGlobal *type_info) {
  VEC_PUSH(writer->arena, &writer->type_infos, type_info);
  uint32_t *number = enter_type(writer, type_info);
  if (*number == TABLE_ABSENT) *number = writer->type_infos.count;
  return *number;
}

static uint32_t type_number(TableWriter *writer, const IrConstant *constant) {
  const IrGlobal *type_info = named_global(writer->arena->trap, constant, "a type info");
  uint32_t number = *enter_type(writer, type_info);
  return number == TABLE_ABSENT ? add_type(writer, type_info) : number;
}

static uint32_t uleb_size(uint64_t value) { return value ? highest_bit(value) / 7 + 1 : 1; }

/* A specification's place counts bytes of LEB128, or under EHABI, words. */
static int64_t add_specification(TableWriter *writer, const IrConstant *filter) {
  int64_t place = -1 - writer->specification_size;
  for (uint64_t i = 0; i <= filter->type->count; i++) {
    uint32_t number = i < filter->type->count ? type_number(writer, ir_constant_member(writer->arena, filter, i)) : 0;
    VEC_PUSH(writer->arena, &writer->specifications, number);
    writer->specification_size += writer->names_types_directly ? 1 : uleb_size(number);
  }
  return place;
}

/* The offset of the pad's chain plus 1, or 0 if all it does is clean up. */
static uint32_t add_chain(TableWriter *writer, const IrInst *pad) {
  if (!pad->operand_count) return 0;
  Buffer chain = {.arena = writer->arena};
  uint32_t count = pad->operand_count + ((pad->flags & IR_CLEANUP) != 0);
  for (uint32_t i = 0; i < count; i++) {
    const IrConstant *clause = i < pad->operand_count ? ir_as_constant(writer->function, pad->operands[i]) : NULL;
    int64_t action = 0;
    if (clause)
      action = clause->type->kind == IR_TYPE_ARRAY ? add_specification(writer, clause) : type_number(writer, clause);
    buffer_put_sleb(&chain, action);
    buffer_put8(&chain, i + 1 < count); /* The distance to the next action. */
  }
  uint32_t *start = table_enter(&writer->chains, writer->arena, buffer_string(&chain));
  if (*start == TABLE_ABSENT) {
    *start = (uint32_t)writer->actions.size + 1;
    buffer_put(&writer->actions, chain.bytes, chain.size);
  }
  return *start;
}

static uint32_t action_of(TableWriter *writer, const CodeCall *call) {
  if (!call->landing) return 0;
  uint32_t *known = &writer->pad_actions[call->pad - writer->function->insts.items];
  if (!*known) *known = add_chain(writer, call->pad) + 1;
  return *known - 1;
}

/* Neighbours that land in the same place share a site, since nothing between them can throw. */
static void add_sites(TableWriter *writer, const MachineCode *code) {
  const CodeCall *calls = code->calls.items;
  for (uint32_t first = 0, last = 0; first < code->calls.count; first = ++last) {
    uint32_t action = action_of(writer, &calls[first]);
    while (last + 1 < code->calls.count && calls[last + 1].landing == calls[first].landing &&
           action_of(writer, &calls[last + 1]) == action)
      last++;
    buffer_put_uleb(&writer->sites, calls[first].start);
    buffer_put_uleb(&writer->sites, calls[last].end - calls[first].start);
    buffer_put_uleb(&writer->sites, calls[first].landing);
    buffer_put_uleb(&writer->sites, action);
  }
}

static void put_type(ExceptionTable *table, Arena *keep, const IrGlobal *type_info) {
  if (type_info) VEC_PUSH(keep, &table->types, (TypeReference){(uint32_t)table->bytes.size, type_info});
  buffer_put32(&table->bytes, 0);
}

static void put_table(const TableWriter *writer, ExceptionTable *table, Arena *keep) {
  Buffer *out = &table->bytes;
  uint64_t body = 1 + uleb_size(writer->sites.size) + writer->sites.size + writer->actions.size;
  bool has_types = writer->type_infos.count || writer->specifications.count;
  buffer_put8(out, ENCODING_OMITTED); /* Landing pads count from the function's start. */
  buffer_put8(out, !has_types                     ? ENCODING_OMITTED
                   : writer->names_types_directly ? ENCODING_ABSOLUTE
                                                  : ENCODING_INDIRECT_RELATIVE);
  if (has_types) {
    /* The distance to the end of the type infos, spelled at whatever length leaves them aligned. */
    uint64_t distance = body + 4 * (uint64_t)writer->type_infos.count;
    uint64_t length = align_up(out->size + uleb_size(distance) + body, 4) - out->size - body;
    for (; length; length--, distance >>= 7) buffer_put8(out, (uint8_t)((distance & 0x7f) | (length > 1 ? 0x80 : 0)));
  }
  buffer_put8(out, ENCODING_ULEB);
  buffer_put_uleb(out, writer->sites.size);
  buffer_put(out, writer->sites.bytes, writer->sites.size);
  buffer_put(out, writer->actions.bytes, writer->actions.size);
  for (uint32_t i = writer->type_infos.count; i--;) put_type(table, keep, writer->type_infos.items[i]);
  VEC_FOR_EACH (number, &writer->specifications) {
    if (writer->names_types_directly)
      put_type(table, keep, *number ? writer->type_infos.items[*number - 1] : NULL);
    else
      buffer_put_uleb(out, *number);
  }
}

/* A personality that we do not know may have work to do even in a function with no landing pad. */
static bool needs_table(const MachineCode *code, const IrGlobal *personality) {
  bool wants_funclets = words_contain("__CxxFrameHandler* __C_specific_handler", personality->name);
  VEC_FOR_EACH (call, &code->calls) {
    if (call->landing && wants_funclets)
      trap_reject(code->function->arena->trap, call->pad->position,
                  "this personality has funclets, and no landingpads");
    if (call->landing) return true;
  }
  return !wants_funclets && !words_contain("__gxx_personality_v0 __gcc_personality_v0 __gxx_personality_seh0 "
                                           "__gcc_personality_seh0 rust_eh_personality",
                                           personality->name);
}

/* An exception that leaves a cleanup is the end of the program, so no routine is called for a cleanup's frame. */
static ExceptionTable keep_calls(const MachineCode *code, const IrGlobal *personality, Arena *keep) {
  const IrFunction *source = code->function->dag->source;
  ExceptionTable table = {.handlers = source->handlers};
  if (source->global->funclet && !source->handlers->catches.items[source->global->funclet]) return table;
  table.personality = personality;
  VEC_FOR_EACH (call, &code->calls)
    VEC_PUSH(keep, &table.calls, (CodeCall){call->start, call->end, call->landing, call->scope, NULL});
  return table;
}

ExceptionTable exception_table_build(const MachineCode *code, const ObjectTarget *target, Arena *keep, Arena *scratch) {
  const Dag *dag = code->function->dag;
  const IrConstant *routine = dag->source->global->personality;
  const IrGlobal *personality = routine && routine->kind == IR_CONSTANT_ADDRESS ? routine->global : NULL;
  if (dag->source->handlers) return keep_calls(code, personality, keep);
  if (!personality || !needs_table(code, personality)) return (ExceptionTable){0};

  TableWriter writer = {.function = dag->source,
                        .arena = scratch,
                        .names_types_directly = target->unwind->names_types_directly,
                        .pad_actions = ARENA_ZEROED(scratch, uint32_t, dag->source->insts.count),
                        .sites.arena = scratch,
                        .actions.arena = scratch};
  VEC_FOR_EACH (type_info, &dag->type_infos) add_type(&writer, named_global(scratch->trap, *type_info, "a type info"));
  add_sites(&writer, code);

  ExceptionTable table = {.personality = personality, .bytes.arena = scratch};
  put_table(&writer, &table, keep);
  table.bytes = (Buffer){.bytes = arena_copy(keep, table.bytes.bytes, table.bytes.size), .size = table.bytes.size};
  return table;
}

uint64_t exception_table_append(Object *object, SectionId section, const ExceptionTable *table) {
  uint64_t start = object_append(object, section, table->bytes.bytes, table->bytes.size, 4);
  VEC_FOR_EACH (type, &table->types) {
    SymbolId symbol = object_global_symbol(object, type->type_info);
    if (object->target->unwind->names_types_directly)
      object_relocate(object, section, start + type->offset, object->target->type_info, symbol, 0);
    else
      object_relocate(object, section, start + type->offset, object->target->relative32,
                      data_pointer_to(object, symbol), 0);
  }
  return start;
}

void exception_table_add(Object *object, PlacedFunction *function, const ExceptionTable *table) {
  SectionId tables = place_beside(object, function, ROLE_EXCEPTION_TABLES);
  function->exception_table = object_subsection(object, tables, exception_table_append(object, tables, table));
}
