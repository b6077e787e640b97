/* What a function's processor and features mean for its inline assembly: which instructions it may have, and of which
 * set. */
#include "asm/statement.h"
#include "support/words.h"

static String take_feature(String *list, bool *is_on) {
  String name = words_take(list, ',');
  *is_on = !string_starts_with(name, STRING("-"));
  size_t sign = !*is_on || string_starts_with(name, STRING("+"));
  return (String){name.bytes + sign, name.length - sign};
}

/* An extension only permits, so one that is turned off again does no harm. */
static bool turns_on(String list, const char *names) {
  for (bool is_on; list.length;)
    if (words_contain(names, take_feature(&list, &is_on)) && is_on) return true;
  return false;
}

static bool last_word_on(String list, const char *feature, bool so_far) {
  for (bool is_on; list.length;)
    if (words_contain(feature, take_feature(&list, &is_on))) so_far = is_on;
  return so_far;
}

static void print_extension(Buffer *out, const AsmExtension *extension) {
  if (extension->least_version)
    buffer_printf(out, "\t.ifdef .gasversion.\n\t.if .gasversion. >= %u00\n", extension->least_version);
  buffer_printf(out, "\t%s\n", extension->directive);
  if (extension->least_version) buffer_print(out, "\t.endif\n\t.endif\n");
}

void statement_read_features(Statement *statement) {
  MachineNames names = statement->dag->names;
  Buffer directives = {.arena = statement->scratch};
  for (const AsmExtension *extension = statement->target->extensions; extension && extension->names; extension++)
    if (words_contain(extension->names, names.cpu) || turns_on(names.features, extension->names))
      print_extension(&directives, extension);
  statement->directives = buffer_string(&directives);

  const AsmInstructionSet *set = statement->target->other_set;
  if (set &&
      last_word_on(names.features, set->feature, string_starts_with(names.triple, string_of(set->triple_prefix))))
    statement->other_set = set;
}
