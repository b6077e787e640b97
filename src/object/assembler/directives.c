/* The lines of module assembly that only concern symbols. They are applied here and not by the assembler, which
 * never sees the symbols that the IR defines. */
#include "object/assembler/output.h"
#include "support/words.h"

typedef enum DirectiveKind {
  DIRECTIVE_NONE, /* A blank line. */
  DIRECTIVE_OTHER,
  DIRECTIVE_BINDING,
  DIRECTIVE_VISIBILITY,
  DIRECTIVE_RETENTION,
  DIRECTIVE_ALIAS,   /* new, existing */
  DIRECTIVE_VERSION, /* existing, name@version */
} DirectiveKind;

typedef struct Directive {
  DirectiveKind kind;
  uint8_t value;
  String line, names; /* The names have commas between them. */
} Directive;

static const struct {
  const char *word;
  DirectiveKind kind;
  uint8_t value;
} words[] = {
    {".globl", DIRECTIVE_BINDING, SYMBOL_GLOBAL},
    {".global", DIRECTIVE_BINDING, SYMBOL_GLOBAL},
    {".weak", DIRECTIVE_BINDING, SYMBOL_WEAK},
    {".local", DIRECTIVE_BINDING, SYMBOL_LOCAL},
    {".hidden", DIRECTIVE_VISIBILITY, SYMBOL_HIDDEN},
    {".protected", DIRECTIVE_VISIBILITY, SYMBOL_PROTECTED},
    {".internal", DIRECTIVE_VISIBILITY, SYMBOL_INTERNAL},
    {RETAIN_DIRECTIVE, DIRECTIVE_RETENTION, 0},
    {".set", DIRECTIVE_ALIAS, 0},
    {".equ", DIRECTIVE_ALIAS, 0},
    {".symver", DIRECTIVE_VERSION, 0},
};

static bool names_two_symbols(DirectiveKind kind) { return kind == DIRECTIVE_ALIAS || kind == DIRECTIVE_VERSION; }

static void skip(String *text, const char *characters) {
  while (text->length && *text->bytes && strchr(characters, *text->bytes))
    *text = (String){text->bytes + 1, text->length - 1};
}

static bool is_in_name(char c) {
  return ((c | 32) >= 'a' && (c | 32) <= 'z') || (c >= '0' && c <= '9') || (c && strchr("_.$@", c));
}

/* Takes a name, which may be in quotes, and the separators after it. The result is empty if there is none. */
static String take_name(String *text) {
  bool is_quoted = text->length && *text->bytes == '"';
  String name = {text->bytes + is_quoted, 0};
  for (size_t room = text->length - is_quoted; name.length < room; name.length++) {
    char c = name.bytes[name.length];
    if (is_quoted ? c == '"' || c == '\\' : !is_in_name(c)) break;
  }
  size_t length = name.length + (is_quoted ? 2 : 0);
  if (length > text->length || (is_quoted && text->bytes[length - 1] != '"')) return (String){0};
  *text = (String){text->bytes + length, text->length - length};
  skip(text, " \t\r,");
  return name;
}

static const IrGlobal *find_in_ir(const ModuleAssembly *own, String name) {
  return words_take_prefix(&name, own->format->mangling.global_prefix) ? ir_find_global(own->module, name) : NULL;
}

static bool is_defined_in_ir(const ModuleAssembly *own, String name) {
  const IrGlobal *global = find_in_ir(own, name);
  return global && object_defines(global);
}

/* A statement ends at a newline, or at a semicolon if it is one of ours. */
static Directive take_directive(const ModuleAssembly *own, String *text) {
  const char *newline = memchr(text->bytes, '\n', text->length);
  Directive directive = {DIRECTIVE_OTHER,
                         .line = {text->bytes, newline ? (size_t)(newline - text->bytes) : text->length}};
  String rest = directive.line;
  skip(&rest, " \t\r;");
  if (!rest.length) directive.kind = DIRECTIVE_NONE;
  String word = take_name(&rest), names = rest;
  String first = take_name(&rest), second = take_name(&rest);
  size_t count = !first.length ? 0 : second.length ? 2 : 1;
  while (take_name(&rest).length) count++;

  for (size_t i = 0; count && (!rest.length || *rest.bytes == ';') && i < COUNT_OF(words); i++) {
    DirectiveKind kind = words[i].kind;
    if (!string_equal(word, string_of(words[i].word)) || (names_two_symbols(kind) && count != 2)) continue;
    if (kind == DIRECTIVE_ALIAS && !is_defined_in_ir(own, second)) continue;
    if (kind == DIRECTIVE_VERSION && !find_in_ir(own, first)) continue;
    directive = (Directive){kind,
                            words[i].value,
                            {text->bytes, (size_t)(rest.bytes - text->bytes)},
                            {names.bytes, (size_t)(rest.bytes - names.bytes)}};
  }
  size_t length = MIN(directive.line.length + 1, text->length);
  *text = (String){text->bytes + length, text->length - length};
  return directive;
}

bool assembler_is_needed(const ModuleAssembly *own) {
  for (String text = own->text; text.length;)
    if (take_directive(own, &text).kind == DIRECTIVE_OTHER) return true;
  return false;
}

void directives_print_rest(Buffer *out, const ModuleAssembly *own) {
  for (String text = own->text; text.length;) {
    Directive directive = take_directive(own, &text);
    if (!names_two_symbols(directive.kind) && directive.kind != DIRECTIVE_RETENTION)
      buffer_put_string(out, directive.line);
    buffer_put8(out, '\n');
  }
}

/* The new symbol is local unless a directive says otherwise. */
static SymbolId add_alias(Object *object, String name, SymbolId existing) {
  Symbol model = *object_symbol_at(object, existing);
  SymbolId id = object_define_local(object, object_assembler_symbol(object, name), model.section, model.value);
  object_symbol_at(object, id)->type = model.type;
  object_symbol_at(object, id)->size = model.size;
  object_symbol_at(object, id)->is_inner = model.is_inner;
  return id;
}

static void add_version(Object *object, SymbolId id, String name) {
  Symbol model = *object_symbol_at(object, id);
  const char *at = string_find(name, STRING("@@@"));
  if (at) { /* The default version of a definition, or a plain reference. */
    Buffer shortened = {.arena = object->arena};
    buffer_put(&shortened, name.bytes, (size_t)(at - name.bytes) + (model.section ? 2 : 1));
    buffer_put(&shortened, at + 3, name.length - (size_t)(at + 3 - name.bytes));
    name = buffer_string(&shortened);
  }
  if (at || !model.section) {
    object_symbol_at(object, id)->name = name;
    return;
  }
  Symbol *versioned = object_symbol_at(object, add_alias(object, name, id));
  versioned->binding = model.binding;
  versioned->visibility = model.visibility;
}

static void apply(Object *object, Directive directive) {
  for (String name; (name = take_name(&directive.names)).length;) {
    if (directive.kind == DIRECTIVE_ALIAS) {
      add_alias(object, name, object_assembler_symbol(object, take_name(&directive.names)));
      continue;
    }
    SymbolId id = object_assembler_symbol(object, name);
    Symbol *symbol = object_symbol_at(object, id);
    if (directive.kind == DIRECTIVE_VERSION) add_version(object, id, take_name(&directive.names));
    if (directive.kind == DIRECTIVE_RETENTION) symbol->is_retained = true;
    if (directive.kind == DIRECTIVE_VISIBILITY) symbol->visibility = directive.value;
    if (directive.kind == DIRECTIVE_BINDING && !symbol->is_temporary && symbol->binding != SYMBOL_WEAK)
      symbol->binding = directive.value;
  }
}

/* Aliases come first, so that they can be exported; versions last, since they copy a symbol's binding. */
void assembler_apply_directives(const ModuleAssembly *own, Object *object) {
  static const DirectiveKind order[] = {DIRECTIVE_ALIAS, DIRECTIVE_BINDING, DIRECTIVE_VISIBILITY, DIRECTIVE_RETENTION,
                                        DIRECTIVE_VERSION};
  for (size_t i = 0; i < COUNT_OF(order); i++) {
    for (String text = own->text; text.length;) {
      Directive directive = take_directive(own, &text);
      if (directive.kind == order[i]) apply(object, directive);
    }
  }
}
