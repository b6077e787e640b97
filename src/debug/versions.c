/* What differs in the older versions of DWARF. */
#include "debug/writer.h"

enum { OLDEST_VERSION = 2, LATEST_VERSION = 5, FIRST_VENDOR_ATTRIBUTE = 0x2000 };

uint32_t debug_version(const IrModule *module, const Options *options) {
  uint32_t asked = options->dwarf_version ? options->dwarf_version : module->metadata->dwarf_version;
  return MAX(MIN(asked, LATEST_VERSION), OLDEST_VERSION);
}

bool debug_allows_computed_values(const IrModule *module, const Options *options) {
  return !options->strict_dwarf || debug_version(module, options) >= 4;
}

/* Each version numbered its new attributes after those of the last. */
static bool is_too_new(const Output *output, unsigned name) {
  static const uint16_t last_names[] = {[2] = AT_VTABLE_ELEM_LOCATION, [3] = 0x68, [4] = AT_LINKAGE_NAME};
  return output->version < LATEST_VERSION && name > last_names[output->version] && name < FIRST_VENDOR_ATTRIBUTE;
}

static void fit_attribute(Output *output, DieAttribute *attribute) {
  if (attribute->form == FORM_FLAG_PRESENT) attribute->form = FORM_FLAG;
  if (attribute->name == AT_LINKAGE_NAME) attribute->name = AT_MIPS_LINKAGE_NAME;
  if (attribute->name == AT_HIGH_PC) { /* It follows the low one. */
    *attribute = (DieAttribute){AT_HIGH_PC, FORM_ADDR, attribute[-1].base, {attribute[-1].number + attribute->number}};
  } else if (attribute->name == AT_DATA_MEMBER_LOCATION && attribute->form == FORM_UDATA && output->version == 2) {
    Buffer addition = {.arena = output->arena};
    buffer_put8(&addition, DW_OP_plus_uconst);
    buffer_put_uleb(&addition, attribute->number);
    attribute->form = FORM_EXPRLOC;
    attribute->block = arena_copy(output->arena, &(DieBlock){.bytes = buffer_string(&addition)}, sizeof(DieBlock));
  }
}

void die_fit_version(Output *output, Die *die) {
  uint32_t kept = 0;
  VEC_FOR_EACH (attribute, &die->attributes) {
    DieAttribute *fitted = &die->attributes.items[kept];
    *fitted = *attribute;
    if (output->version < 4) fit_attribute(output, fitted);
    kept += !output->object->options->strict_dwarf || !is_too_new(output, fitted->name);
  }
  die->attributes.count = kept;
}

/* The older forms have the same bytes. */
uint16_t die_written_form(const Output *output, DieForm form) {
  if (output->version >= 4) return form;
  return form == FORM_EXPRLOC ? FORM_BLOCK : form == FORM_SEC_OFFSET ? FORM_DATA4 : form;
}
