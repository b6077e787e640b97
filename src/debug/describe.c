/* From metadata to entries. Nodes refer to each other in cycles and in long chains, so an entry is made empty when its
 * node is first named, and waits in a queue to be filled in. */
#include "debug/writer.h"

/* An entry that is being filled in. */
typedef struct Subject {
  DebugWriter *writer;
  Output *output;
  Die *die;
  Metadata node;
} Subject;

/* `copy` tells a node's entries apart. */
static inline Die *find_entry(DebugWriter *writer, MetadataId node, uint32_t copy) {
  uint32_t *index = copy ? pair_map_enter(&writer->copy_indices, writer->arena, node, copy)
                         : node_map_enter(&writer->die_indices, writer->arena, node);
  if (*index == TABLE_ABSENT) {
    *index = writer->dies.count;
    VEC_PUSH(writer->arena, &writer->dies, die_create(&writer->output, DW_TAG_unspecified_type));
    VEC_PUSH(writer->arena, &writer->queue, (Undescribed){node, VEC_LAST(&writer->dies), writer->unit});
  }
  return writer->dies.items[*index];
}

Die *describe_node(DebugWriter *writer, MetadataId node) { return node ? find_entry(writer, node, 0) : NULL; }

Die *describe_scope_in_unit(DebugWriter *writer, MetadataId id) {
  enum { MAX_SCOPES = 64 };
  Die *innermost = NULL, *inner = NULL;
  Metadata node = metadata_load(writer->module, id, writer->scratch);
  bool is_outside = metadata_node(&node, FIELD_DECLARATION);
  for (int left = MAX_SCOPES; left && !is_outside && (id = metadata_node(&node, FIELD_SCOPE)); left--) {
    node = metadata_load(writer->module, id, writer->scratch);
    if (node.kind != METADATA_NAMESPACE && node.kind != METADATA_MODULE) continue;
    Die *die = find_entry(writer, id, writer->unit->number);
    if (inner && die != inner) die_adopt(die, inner);
    if (!innermost) innermost = die;
    inner = die;
    if (die->parent) break;
  }
  if (inner) die_adopt(writer->unit->die, inner);
  arena_reset(writer->scratch);
  return innermost ? innermost : writer->unit->die;
}

static Metadata load(const Subject *subject, MetadataId id) {
  return metadata_load(subject->writer->module, id, subject->writer->scratch);
}
static MetadataKind kind_of(const Subject *subject, MetadataId id) {
  return metadata_load_kind(subject->writer->module, id, subject->writer->scratch);
}
static Metadata load_list(const Subject *subject, MetadataField field) {
  return metadata_load_tuple(subject->writer->module, metadata_node(&subject->node, field), subject->writer->scratch);
}
static uint64_t number(const Subject *subject, MetadataField field) { return metadata_number(&subject->node, field); }

static void add_reference(Subject *subject, DieAttributeName name, MetadataField field) {
  die_add_reference(subject->output, subject->die, name,
                    describe_node(subject->writer, metadata_node(&subject->node, field)));
}
static void add_string(Subject *subject, DieAttributeName name, MetadataField field) {
  die_add_string(subject->output, subject->die, name, metadata_string(&subject->node, field));
}
static void add_number(Subject *subject, DieAttributeName name, uint64_t value) {
  die_add(subject->output, subject->die, name, FORM_UDATA, 0, value);
}
static void add_flag(Subject *subject, DieAttributeName name, bool flag) {
  die_add_flag(subject->output, subject->die, name, flag);
}

static void add_expression(Subject *subject, DieAttributeName name, String before, uint64_t operand, String after) {
  Buffer out = {.arena = subject->writer->arena};
  buffer_put_string(&out, before);
  buffer_put8(&out, DW_OP_constu);
  buffer_put_uleb(&out, operand);
  buffer_put_string(&out, after);
  die_add_block(subject->output, subject->die, name, (DieBlock){.bytes = buffer_string(&out)});
}

/* What nodes of many kinds say in the same way. */
static void add_common(Subject *subject) {
  static const struct {
    uint32_t flag;
    DieAttributeName name;
  } flags[] = {{DI_ARTIFICIAL, AT_ARTIFICIAL}, {DI_DECLARATION, AT_DECLARATION}, {DI_PROTOTYPED, AT_PROTOTYPED},
               {DI_EXPLICIT, AT_EXPLICIT},     {DI_VECTOR, AT_GNU_VECTOR},       {DI_EXPORT_SYMBOLS, AT_EXPORT_SYMBOLS},
               {DI_NO_RETURN, AT_NORETURN},    {DI_ENUM_CLASS, AT_ENUM_CLASS}};
  add_string(subject, AT_NAME, FIELD_NAME);
  add_string(subject, AT_LINKAGE_NAME, FIELD_LINKAGE_NAME);
  if (number(subject, FIELD_LINE)) {
    add_number(subject, AT_DECL_FILE, lines_find_file(subject->writer, metadata_node(&subject->node, FIELD_FILE)));
    add_number(subject, AT_DECL_LINE, number(subject, FIELD_LINE));
  }
  die_add_nonzero(subject->output, subject->die, AT_ALIGNMENT, number(subject, FIELD_ALIGN) / 8);
  uint64_t set = number(subject, FIELD_FLAGS);
  if (!set) return;
  for (size_t i = 0; i < COUNT_OF(flags); i++) add_flag(subject, flags[i].name, set & flags[i].flag);
  if (set & DI_ACCESS)
    add_number(subject, AT_ACCESSIBILITY, DI_PUBLIC + 1 - (set & DI_ACCESS)); /* DWARF counts from public. */
}

/* Whether a type, through typedefs and qualifiers, is an unsigned one; and if it is narrower than 64 bits, its mask. */
static uint64_t unsigned_mask(const Subject *subject, MetadataId type) {
  for (int depth = 0; type && depth < 16; depth++) {
    Metadata node = load(subject, type);
    uint64_t encoding = metadata_number(&node, FIELD_ENCODING), size = metadata_number(&node, FIELD_SIZE);
    if (node.kind == METADATA_BASIC_TYPE)
      return encoding == DW_ATE_signed || encoding == DW_ATE_signed_char
                 ? 0
                 : low_bits(size ? (unsigned)MIN(size, 64) : 64);
    type = metadata_node(&node, FIELD_BASE_TYPE);
  }
  return 0;
}

static void add_constant(Subject *subject, DieAttributeName name, MetadataField field, MetadataId type) {
  MetadataValue value = metadata_field(&subject->node, field);
  if (value.kind != VALUE_NUMBER) return;
  uint64_t mask = unsigned_mask(subject, type);
  die_add(subject->output, subject->die, name, mask ? FORM_UDATA : FORM_SDATA, 0,
          mask ? value.number & mask : value.number);
}

/* Starts an entry that is one parent's own. Equal nodes are one, so several parents may list it. */
static Subject begin_child(const Subject *parent, unsigned tag, Metadata node) {
  Subject child = {parent->writer, parent->output, die_create(parent->output, tag), node};
  die_adopt(parent->die, child.die);
  add_common(&child);
  return child;
}

static void add_template_parameters(Subject *subject, MetadataField field, bool is_pack) {
  Metadata parameters = load_list(subject, field);
  VEC_FOR_EACH (item, &parameters.items) {
    Metadata node = load(subject, metadata_as_node(*item));
    uint64_t tag =
        node.kind == METADATA_TEMPLATE_TYPE ? DW_TAG_template_type_parameter : metadata_number(&node, FIELD_TAG);
    if (node.kind != METADATA_TEMPLATE_TYPE && node.kind != METADATA_TEMPLATE_VALUE) continue;
    Subject child = begin_child(subject, tag ? (unsigned)tag : DW_TAG_template_value_parameter, node);
    add_reference(&child, AT_TYPE, FIELD_TYPE);
    add_constant(&child, AT_CONST_VALUE, FIELD_VALUE, metadata_node(&node, FIELD_TYPE));
    add_string(&child, AT_GNU_TEMPLATE_NAME, FIELD_VALUE);
    if (tag == DW_TAG_GNU_template_parameter_pack && !is_pack) add_template_parameters(&child, FIELD_VALUE, true);
  }
}

/* A bound is a number or a variable. */
static void add_bound(Subject *subject, DieAttributeName name, MetadataField field) {
  MetadataValue value = metadata_field(&subject->node, field);
  if (value.kind == VALUE_NUMBER && (name != AT_COUNT || (int64_t)value.number >= 0))
    die_add(subject->output, subject->die, name, name == AT_COUNT ? FORM_UDATA : FORM_SDATA, 0, value.number);
  MetadataKind kind = kind_of(subject, metadata_as_node(value));
  if (kind == METADATA_LOCAL_VARIABLE || kind == METADATA_GLOBAL_VARIABLE) add_reference(subject, name, field);
}

/* Before version 4, bits are counted from the most significant one of some bytes that hold them all. */
static void add_bit_field(Subject *member, uint64_t offset, uint64_t bits) {
  add_number(member, AT_BIT_SIZE, bits);
  if (member->output->version >= 4) {
    add_number(member, AT_DATA_BIT_OFFSET, offset);
    return;
  }
  uint64_t end = offset % 8 + bits, bytes = (end + 7) / 8;
  add_number(member, AT_BYTE_SIZE, bytes);
  add_number(member, AT_BIT_OFFSET, 8 * bytes - end);
  add_number(member, AT_DATA_MEMBER_LOCATION, offset / 8);
}

static Die *add_member(const Subject *parent, Metadata node) {
  uint64_t tag = metadata_number(&node, FIELD_TAG), flags = metadata_number(&node, FIELD_FLAGS);
  Subject member = begin_child(parent, (unsigned)tag, node);
  add_reference(&member, tag == DW_TAG_friend ? AT_FRIEND : AT_TYPE, FIELD_BASE_TYPE);
  uint64_t offset = number(&member, FIELD_OFFSET);
  if (tag == DW_TAG_inheritance &&
      (flags & DI_VIRTUAL)) { /* The offset is of the place in the vtable that has the base's. */
    static const char before[] = {DW_OP_dup, DW_OP_deref}, after[] = {DW_OP_minus, DW_OP_deref, DW_OP_plus};
    add_expression(&member, AT_DATA_MEMBER_LOCATION, (String){before, sizeof before}, offset,
                   (String){after, sizeof after});
    add_number(&member, AT_VIRTUALITY, SP_VIRTUAL);
  } else if (flags & DI_BIT_FIELD) {
    add_bit_field(&member, offset, number(&member, FIELD_SIZE));
  } else if (tag != DW_TAG_friend) {
    add_number(&member, AT_DATA_MEMBER_LOCATION, offset / 8);
  }
  return member.die;
}

/* The members of a variant part are alternatives, each chosen by a value of the discriminator. */
static void add_alternative(const Subject *part, Metadata node, MetadataId discriminator_type) {
  Subject variant = begin_child(part, DW_TAG_variant, (Metadata){0});
  variant.node = node;
  add_constant(&variant, AT_DISCR_VALUE, FIELD_EXTRA_DATA, discriminator_type);
  add_member(&variant, node);
}

static void add_element(Subject *subject, MetadataId id, MetadataId discriminator_type) {
  MetadataKind kind = kind_of(subject, id);
  if (kind == METADATA_SUBPROGRAM || kind == METADATA_COMPOSITE_TYPE) {
    die_adopt(subject->die, describe_node(subject->writer, id));
    return;
  }
  Metadata node = load(subject, id);
  uint64_t tag = metadata_number(&node, FIELD_TAG);
  bool is_member = node.kind == METADATA_DERIVED_TYPE && !(metadata_number(&node, FIELD_FLAGS) & DI_STATIC_MEMBER) &&
                   (tag == DW_TAG_member || tag == DW_TAG_inheritance || tag == DW_TAG_friend);
  if (is_member && subject->die->tag == DW_TAG_variant_part) {
    add_alternative(subject, node, discriminator_type);
  } else if (is_member) {
    add_member(subject, node);
  } else if (node.kind == METADATA_SUBRANGE) {
    Subject range = begin_child(subject, DW_TAG_subrange_type, node);
    add_bound(&range, AT_LOWER_BOUND, FIELD_LOWER_BOUND);
    add_bound(&range, AT_UPPER_BOUND, FIELD_UPPER_BOUND);
    add_bound(&range, AT_COUNT, FIELD_COUNT);
  } else if (node.kind == METADATA_ENUMERATOR) {
    Subject enumerator = begin_child(subject, DW_TAG_enumerator, node);
    die_add(subject->output, enumerator.die, AT_CONST_VALUE,
            number(&enumerator, FIELD_IS_UNSIGNED) ? FORM_UDATA : FORM_SDATA, 0, number(&enumerator, FIELD_VALUE));
  } else if (node.kind == METADATA_DERIVED_TYPE) {
    die_adopt(subject->die, describe_node(subject->writer, id));
  }
}

static void fill_composite(Subject *subject) {
  enum { BY_REFERENCE = 4, BY_VALUE };
  uint64_t tag = subject->die->tag, flags = number(subject, FIELD_FLAGS);
  add_reference(subject, AT_TYPE, FIELD_BASE_TYPE);
  add_reference(subject, AT_CONTAINING_TYPE, FIELD_VTABLE_HOLDER);
  bool has_size = tag == DW_TAG_array_type
                      ? flags & DI_VECTOR
                      : tag != DW_TAG_variant_part && (number(subject, FIELD_SIZE) || !(flags & DI_DECLARATION));
  if (has_size) add_number(subject, AT_BYTE_SIZE, (number(subject, FIELD_SIZE) + 7) / 8);
  if (flags & (DI_PASS_BY_VALUE | DI_PASS_BY_REFERENCE))
    add_number(subject, AT_CALLING_CONVENTION, flags & DI_PASS_BY_VALUE ? BY_VALUE : BY_REFERENCE);
  Metadata discriminator = load(subject, metadata_node(&subject->node, FIELD_DISCRIMINATOR));
  if (discriminator.kind == METADATA_DERIVED_TYPE)
    die_add_reference(subject->output, subject->die, AT_DISCR, add_member(subject, discriminator));
  add_template_parameters(subject, FIELD_TEMPLATE_PARAMS, false);
  Metadata elements = load_list(subject, FIELD_ELEMENTS);
  VEC_FOR_EACH (item, &elements.items)
    add_element(subject, metadata_as_node(*item), metadata_node(&discriminator, FIELD_BASE_TYPE));
}

static void fill_derived(Subject *subject) {
  add_reference(subject, AT_TYPE, FIELD_BASE_TYPE);
  if (subject->die->tag == DW_TAG_ptr_to_member_type) add_reference(subject, AT_CONTAINING_TYPE, FIELD_EXTRA_DATA);
  if (!(number(subject, FIELD_FLAGS) & DI_STATIC_MEMBER)) return;
  subject->die->tag = subject->output->version >= 5 ? DW_TAG_variable : DW_TAG_member;
  add_flag(subject, AT_EXTERNAL, true);
  add_flag(subject, AT_DECLARATION, true);
  add_constant(subject, AT_CONST_VALUE, FIELD_EXTRA_DATA, metadata_node(&subject->node, FIELD_BASE_TYPE));
}

static void fill_basic(Subject *subject) {
  if (subject->die->tag == DW_TAG_unspecified_type) return;
  die_add_nonzero(subject->output, subject->die, AT_ENCODING, number(subject, FIELD_ENCODING));
  add_number(subject, AT_BYTE_SIZE, (number(subject, FIELD_SIZE) + 7) / 8);
}

/* The methods of a class come together, and have one or two types of `this` between them. */
static bool is_this(const Subject *subject, MetadataId type) {
  MetadataId *recent = subject->writer->recent_this;
  if (!type || type == recent[0] || type == recent[1]) return type;
  Metadata node = load(subject, type);
  if (!(metadata_number(&node, FIELD_FLAGS) & DI_ARTIFICIAL)) return false;
  recent[1] = recent[0];
  recent[0] = type;
  return true;
}

/* The result comes first among a subroutine's types, and a null at the end stands for "...". A definition has
 * variables in place of its parameters' types. */
static void add_signature(Subject *subject, const Metadata *type, bool has_parameters) {
  Metadata types =
      metadata_load_tuple(subject->writer->module, metadata_node(type, FIELD_TYPES), subject->writer->scratch);
  for (uint32_t i = 0; i < types.items.count; i++) {
    MetadataId id = metadata_as_node(types.items.items[i]);
    if (i && id && !has_parameters) continue;
    Die *die = i ? begin_child(subject, id ? DW_TAG_formal_parameter : DW_TAG_unspecified_parameters, (Metadata){0}).die
                 : subject->die;
    die_add_reference(subject->output, die, AT_TYPE, describe_node(subject->writer, id));
    if (i == 1) die_add_flag(subject->output, die, AT_ARTIFICIAL, is_this(subject, id));
  }
}

static void fill_subroutine(Subject *subject) {
  add_flag(subject, AT_PROTOTYPED, !(number(subject, FIELD_FLAGS) & DI_PROTOTYPED));
  add_signature(subject, &subject->node, true);
}

static void fill_subprogram(Subject *subject) {
  enum { INLINED = 1 };
  uint64_t flags = number(subject, FIELD_SP_FLAGS);
  bool is_definition = (flags & SP_DEFINITION) || number(subject, FIELD_IS_DEFINITION) || subject->die->is_placed;
  if (subject->die->is_abstract) {
    add_number(subject, AT_INLINE, INLINED);
    Metadata retained = load_list(subject, FIELD_RETAINED_NODES);
    VEC_FOR_EACH (item, &retained.items) {
      Metadata variable = load(subject, metadata_as_node(*item));
      if (metadata_number(&variable, FIELD_ARG)) die_adopt(subject->die, describe_node(subject->writer, item->node));
    }
  }
  add_reference(subject, AT_SPECIFICATION, FIELD_DECLARATION);
  Metadata type = load(subject, metadata_node(&subject->node, FIELD_TYPE));
  add_signature(subject, &type, !is_definition);
  add_template_parameters(subject, FIELD_TEMPLATE_PARAMS, false);
  add_flag(subject, AT_DECLARATION, !is_definition && !(number(subject, FIELD_FLAGS) & DI_DECLARATION));
  add_flag(subject, AT_EXTERNAL, !(flags & SP_LOCAL) && !number(subject, FIELD_IS_LOCAL));
  add_flag(subject, AT_MAIN_SUBPROGRAM, flags & SP_MAIN);
  if (!(flags & SP_VIRTUALITY)) return;
  add_number(subject, AT_VIRTUALITY, flags & SP_VIRTUALITY);
  add_expression(subject, AT_VTABLE_ELEM_LOCATION, STRING(""), number(subject, FIELD_VIRTUAL_INDEX), STRING(""));
  add_reference(subject, AT_CONTAINING_TYPE, FIELD_CONTAINING_TYPE);
}

static void fill_local_variable(Subject *subject) {
  if (number(subject, FIELD_ARG)) subject->die->tag = DW_TAG_formal_parameter;
  add_reference(subject, AT_TYPE, FIELD_TYPE);
}

static void fill_global_variable(Subject *subject) {
  add_reference(subject, AT_TYPE, FIELD_TYPE);
  add_reference(subject, AT_SPECIFICATION, FIELD_DECLARATION);
  add_flag(subject, AT_EXTERNAL, !number(subject, FIELD_IS_LOCAL));
  add_flag(subject, AT_DECLARATION, subject->node.places[FIELD_IS_DEFINITION] && !number(subject, FIELD_IS_DEFINITION));
  add_template_parameters(subject, FIELD_TEMPLATE_PARAMS, false);
}

static void fill_namespace(Subject *subject) {
  add_flag(subject, AT_EXPORT_SYMBOLS, number(subject, FIELD_EXPORT_SYMBOLS));
}
static void fill_import(Subject *subject) { add_reference(subject, AT_IMPORT, FIELD_ENTITY); }

static const struct {
  uint16_t tag; /* Unless the node has its own. */
  void (*fill)(Subject *subject);
} kinds[METADATA_KIND_COUNT] = {
    [METADATA_BASIC_TYPE] = {DW_TAG_base_type, fill_basic},
    [METADATA_STRING_TYPE] = {DW_TAG_string_type, fill_basic},
    [METADATA_DERIVED_TYPE] = {DW_TAG_typedef, fill_derived},
    [METADATA_COMPOSITE_TYPE] = {DW_TAG_structure_type, fill_composite},
    [METADATA_SUBROUTINE_TYPE] = {DW_TAG_subroutine_type, fill_subroutine},
    [METADATA_SUBPROGRAM] = {DW_TAG_subprogram, fill_subprogram},
    [METADATA_LOCAL_VARIABLE] = {DW_TAG_variable, fill_local_variable},
    [METADATA_GLOBAL_VARIABLE] = {DW_TAG_variable, fill_global_variable},
    [METADATA_NAMESPACE] = {DW_TAG_namespace, fill_namespace},
    [METADATA_IMPORTED_ENTITY] = {DW_TAG_imported_declaration, fill_import},
    [METADATA_MODULE] = {DW_TAG_module, NULL},
    [METADATA_LEXICAL_BLOCK] = {DW_TAG_lexical_block, NULL},
};

/* The entry that a node's goes in. A definition that has a declaration is outside the scope that that is in. */
static Die *find_parent(Subject *subject) {
  DebugWriter *writer = subject->writer;
  MetadataId scope = metadata_node(&subject->node, FIELD_DECLARATION) ? 0 : metadata_node(&subject->node, FIELD_SCOPE);
  for (int depth = 0; scope && depth < IR_MAX_NESTING; depth++) {
    uint32_t *index = node_map_enter(&writer->die_indices, writer->arena, scope);
    if (*index != TABLE_ABSENT) return writer->dies.items[*index];
    if (kinds[kind_of(subject, scope)].tag) return describe_node(writer, scope);
    Metadata node = load(subject, scope);
    scope = node.kind == METADATA_LEXICAL_BLOCK_FILE ? metadata_node(&node, FIELD_SCOPE) : 0;
  }
  return writer->unit->die;
}

void describe_all(DebugWriter *writer) {
  enum { ENTRIES_PER_RESET = 32, VARIABLE_ATTRIBUTES = 4 };
  for (uint32_t i = 0; i < writer->queue.count; i++) {
    Undescribed next = writer->queue.items[i];
    writer->unit = next.unit;
    Subject subject = {writer, &writer->output, next.die, metadata_load(writer->module, next.node, writer->scratch)};
    MetadataKind kind = subject.node.kind;
    if (!next.die->parent) die_adopt(find_parent(&subject), next.die);
    uint64_t tag = kind == METADATA_LOCAL_VARIABLE ? 0 : number(&subject, FIELD_TAG);
    if (kind == METADATA_LOCAL_VARIABLE) VEC_RESERVE(writer->arena, &next.die->attributes, VARIABLE_ATTRIBUTES);
    if (kinds[kind].tag)
      die_set_tag(subject.output, next.die, tag && tag <= UINT16_MAX ? (unsigned)tag : kinds[kind].tag);
    if (kinds[kind].tag && kind != METADATA_LEXICAL_BLOCK) add_common(&subject);
    if (kinds[kind].fill) kinds[kind].fill(&subject);
    if (i % ENTRIES_PER_RESET == 0) arena_reset(writer->scratch);
  }
}
