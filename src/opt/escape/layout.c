/* A web's fields are what its accesses show. One that does not fit with the others becomes an escape: most such are on
 * a path that a type test keeps the object from. */
#include "opt/escape/web.h"
#include "opt/scalar/split_access.h"

enum { MOST_FIELDS = 40, WIDEST_MERGED_FIELD = 16 };

typedef struct Layout {
  Escape *escape;
  Web *web;
  uint32_t size;
  const IrType *reference; /* If some are reached by an index, their type. */
} Layout;

static uint32_t field_end(const Field *field) { return field->offset + (uint32_t)ir_store_size(field->type); }

/* The number of the first field that ends after an offset. */
static uint32_t field_from(const Web *web, uint32_t offset) {
  uint32_t i = 0;
  while (i < web->fields.count && field_end(&web->fields.items[i]) <= offset) i++;
  return i;
}

/* Fields that overlap become one integer, unless a reference is among them. */
static bool add_field(const Layout *layout, Field field) {
  Web *web = layout->web;
  uint32_t first = field_from(web, field.offset), end = first, start = field.offset, limit = field_end(&field);
  bool has_references = field.type->has_references;
  for (; end < web->fields.count && web->fields.items[end].offset < field_end(&field); end++) {
    const Field *old = &web->fields.items[end];
    start = MIN(start, old->offset);
    limit = MAX(limit, field_end(old));
    has_references |= old->type->has_references;
    field.is_written |= old->is_written;
    field.log_alignment = old->offset == field.offset ? MIN(field.log_alignment, old->log_alignment) : 0;
  }
  if (end > first && (web->fields.items[first].type != field.type || web->fields.items[first].offset != field.offset)) {
    if (has_references || limit - start > WIDEST_MERGED_FIELD) return false;
    field.offset = start;
    field.type = ir_bits_type(layout->escape->function, 8 * (limit - start));
  }
  if (end == first && web->fields.count == MOST_FIELDS) return false;
  VEC_RESERVE(layout->escape->scratch, &web->fields, 1);
  Field *fields = web->fields.items;
  memmove(fields + first + 1, fields + end, (web->fields.count - end) * sizeof(Field));
  web->fields.count += first + 1 - end;
  fields[first] = field;
  return true;
}

/* Gives fields of up to a word, or of a reference, to all the bytes that have none. */
static bool fill_gaps(const Layout *layout, const IrType *reference, bool is_written) {
  IrFunction *function = layout->escape->function;
  Web *web = layout->web;
  uint32_t word = reference ? (uint32_t)reference->size : function->module->layout.pointer_size;
  for (uint32_t offset = 0, i = 0; offset < layout->size; offset = field_end(&web->fields.items[i++])) {
    uint32_t next = i < web->fields.count ? web->fields.items[i].offset : layout->size;
    if (next > offset) {
      uint32_t size = (uint32_t)BIT(MIN(highest_bit(next - offset), lowest_bit(offset | word)));
      if (!add_field(layout,
                     (Field){offset, .type = reference && size == word ? reference : ir_bits_type(function, 8 * size)}))
        return false;
    }
    Field *field = &web->fields.items[i];
    if (is_written && !reference && field->type->bits % 8)
      field->type = ir_bits_type(function, 8 * (uint32_t)ir_store_size(field->type));
    field->is_written |= is_written && (!reference || field->type->has_references);
  }
  return true;
}

/* An alloca that stays in memory can hold only bases, whatever the collector allows in its heap. */
static bool may_store_interior_pointer(const Layout *layout) {
  const IrFunction *function = layout->escape->function;
  VEC_FOR_EACH (inst, &function->insts) {
    if (--layout->escape->steps_left < 0) return true;
    if (inst->op != IR_PHI && inst->op != IR_SELECT && inst->op != IR_STORE) continue;
    for (uint32_t i = inst->op == IR_STORE; i < inst->operand_count; i++)
      if (ir_inst(function, inst->operands[i])->op == IR_GEP && ir_type_of(function, inst->operands[i])->has_references)
        return true;
  }
  return false;
}

/* Any word that is copied into a managed object may be a reference. Clearing one is harmless, and copying from it. */
static bool add_range(const Layout *layout, const Use *use) {
  const IrFunction *function = layout->escape->function;
  const IrInst *call = ir_inst(function, use->user);
  bool writes = use->operand == 1;
  uint64_t byte;
  if (ir_type_of(function, call->operands[use->operand])->has_references &&
      (use->stride || (writes && (!ir_match_bits(function, ir_arguments(call)[1], &byte) || byte ||
                                  ir_intrinsic_has(call->call->intrinsic, IR_READS)))))
    return false;
  return !layout->reference && fill_gaps(layout, NULL, writes);
}

static bool add_access(Layout *layout, const Use *use) {
  const IrFunction *function = layout->escape->function;
  const IrInst *inst = ir_inst(function, use->user);
  const IrType *type = use->kind == USE_BULK ? NULL : accessed_type(function, inst);
  uint64_t size = type ? ir_store_size(type) : ir_as_constant(function, ir_arguments(inst)[2])->word;
  if (use->offset < 0 || !size || size > layout->size || (uint64_t)use->offset > layout->size - size) return false;
  if (!type) return add_range(layout, use);
  if (opt_is_bulk_type(type)) return false;
  Field field = {(uint32_t)use->offset, inst->log_alignment, use->kind == USE_STORE, type};
  if (!use->stride) return add_field(layout, field);
  if (!type->has_references) return !layout->reference && fill_gaps(layout, NULL, field.is_written);
  if (use->stride != type->size || field.offset % type->size ||
      (!layout->reference && may_store_interior_pointer(layout)))
    return false;
  field.log_alignment = 0;
  if (!add_field(layout, field) || !fill_gaps(layout, layout->reference = type, field.is_written)) return false;
  /* What follows an array of references could be taken for more of it. */
  for (uint32_t i = field_from(layout->web, field.offset); i < layout->web->fields.count; i++)
    if (!layout->web->fields.items[i].type->has_references) return false;
  return true;
}

/* The order in which accesses get their say. */
typedef enum Turn { STORES, LOADS, INDEXED_REFERENCES, OTHER_RANGES, TURN_COUNT } Turn;

static Turn turn_of(const IrFunction *function, const Use *use) {
  if (use->kind == USE_BULK) return OTHER_RANGES;
  if (use->kind != USE_LOAD && use->kind != USE_STORE) return TURN_COUNT;
  if (!use->stride) return use->kind == USE_STORE ? STORES : LOADS;
  return accessed_type(function, ir_inst(function, use->user))->has_references ? INDEXED_REFERENCES : OTHER_RANGES;
}

/* The collector would change such a word in the heap, but not in a register. */
static bool moves_bits(Escape *e, const Use *use) {
  if (use->kind != USE_LOAD && use->kind != USE_STORE) return false;
  return escape_is_bits(e, use->kind == USE_LOAD ? use->user : ir_inst(e->function, use->user)->operands[1]);
}

/* Only its references matter. Neighbours make one array, so that an index is known to find a reference. */
static const IrType *make_type(const Layout *layout) {
  IrFunction *function = layout->escape->function;
  Trap *trap = layout->escape->scratch->trap;
  const IrType *members[2 * MOST_FIELDS + 1], *byte = ir_bits_type(function, 8);
  const Field *field = layout->web->fields.items, *end = field + layout->web->fields.count;
  uint32_t count = 0, done = 0;
  while (field != end) {
    const Field *first = field++;
    if (!first->type->has_references) continue;
    while (field != end && field->type == first->type && field->offset == field_end(field - 1)) field++;
    if (first->offset > done) members[count++] = ir_array_type(function->module, trap, byte, first->offset - done);
    members[count++] = ir_array_type(function->module, trap, first->type, (uint64_t)(field - first));
    done = field_end(field - 1);
  }
  if (done < layout->size) members[count++] = ir_array_type(function->module, trap, byte, layout->size - done);
  return ir_struct_type(function->module, trap, members, count, true);
}

static IrValue find_constant_header(const Escape *e, const Web *web) {
  const IrInst *model = ir_inst(e->function, web->model->allocation);
  if (!ir_is_gc_allocation(model)) return 0;
  IrValue header = ir_arguments(model)[1];
  const IrConstant *constant = ir_as_constant(e->function, header);
  if (!constant || web->fields.items[0].is_written || web->fields.items[0].type != constant->type) return 0;
  VEC_FOR_EACH (name, &web->names) {
    const IrInst *call = ir_inst(e->function, (*name)->allocation);
    if (!(*name)->size) continue;
    uint64_t own, other;
    if (!ir_is_gc_allocation(call)) return 0;
    if (ir_arguments(call)[1] != header && (!ir_match_bits(e->function, ir_arguments(call)[1], &own) ||
                                            !ir_match_bits(e->function, header, &other) || own != other))
      return 0;
  }
  return header;
}

static bool add_allocation(Layout *layout, const Name *name) {
  const IrInst *call = ir_inst(layout->escape->function, name->allocation);
  layout->size = MAX(layout->size, name->size);
  if (!ir_is_gc_allocation(call)) return true;
  if (layout->escape->has_casts && escape_is_bits(layout->escape, ir_arguments(call)[1])) return false;
  const IrType *header = ir_type_of(layout->escape->function, ir_arguments(call)[1]);
  return ir_store_size(header) <= name->size && add_field(layout, (Field){.type = header});
}

/* An object that is indexed stays in the frame, where LLVM's back end would overlook its references. */
static bool hides_roots_from_llvm(const Web *web) {
  bool is_indexed = false;
  VEC_FOR_EACH (name, &web->names)
    VEC_FOR_EACH (use, &(*name)->uses) is_indexed |= use->stride && use->kind != USE_ESCAPE;
  if (!is_indexed || !web->type->has_references) return false;
  VEC_FOR_EACH (name, &web->names) (*name)->is_pinned = true;
  return true;
}

bool escape_lay_out(Escape *e, Web *web) {
  Layout layout = {.escape = e, .web = web};
  bool is_managed = ir_type_of(e->function, web->model->value)->has_references, is_possible = true, is_unchanged = true;
  VEC_FOR_EACH (name, &web->names) {
    if ((*name)->size) is_possible &= add_allocation(&layout, *name);
    VEC_FOR_EACH (use, &(*name)->uses) is_possible &= !(is_managed && e->has_casts && moves_bits(e, use));
  }
  for (Turn turn = 0; turn < TURN_COUNT; turn++)
    VEC_FOR_EACH (name, &web->names) {
      (*name)->is_pinned |= !is_possible;
      VEC_FOR_EACH (use, &(*name)->uses)
        if (turn_of(e->function, use) == turn && !add_access(&layout, use))
          use->kind = USE_ESCAPE, is_unchanged = false;
    }
  if (!is_possible || !is_unchanged) return false;
  web->type = make_type(&layout);
  web->header = find_constant_header(e, web);
  return !e->is_exported || !hides_roots_from_llvm(web);
}
