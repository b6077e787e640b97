/* Gives the module's assembly text to the system's assembler, and takes each statement's code from the result. */
#include "host/process.h"
#include "object/assembler/output.h"
#include "object/elf/elf.h"

#include <errno.h>
#include <stdlib.h>

/* A statement, and where it starts in the input. */
typedef struct Listed {
  AsmStatement *statement;
  size_t start;
} Listed;

typedef VEC(Listed) ListedVec;

/* Reports the first line like GNU's "{standard input}:12: Error: ..." or LLVM's "<stdin>:12:5: error: ...", at the
 * statement that it is about. */
static _Noreturn void reject_input(Trap *trap, const char *messages, String input, const ListedVec *listed) {
  const char *message = strstr(messages, "Error: ");
  if (!message) message = strstr(messages, "error: ");
  const char *digits = message;
  while (digits && digits > messages && !strchr("\n}>", digits[-1])) digits--;
  unsigned long line = digits && *digits == ':' ? strtoul(digits + 1, NULL, 10) : 0;
  size_t offset = 0;
  for (; offset < input.length && line > 1; offset++) line -= input.bytes[offset] == '\n';

  const AsmStatement *blamed = NULL;
  VEC_FOR_EACH (item, listed)
    if (item->start <= offset) blamed = item->statement;
  message = message ? message + strlen("Error: ") : messages;
  trap_reject(trap, blamed ? blamed->position : NO_POSITION, "the assembler refuses %s: %.*s",
              blamed ? "this inline assembly" : "the module's assembly", (int)strcspn(message, "\n"), message);
}

static void take_code(const ObjectFile *file, const ListedVec *listed, Trap *trap) {
  for (SectionId id = 1; id < file->sections.count; id++) {
    const FileSection *section = &file->sections.items[id];
    String name = section->key.name;
    if (!string_starts_with(name, STRING(STATEMENT_PREFIX))) continue;
    bool has_marks = string_starts_with(name, STRING(MARKS_PREFIX));
    unsigned long index = strtoul(name.bytes + strlen(has_marks ? MARKS_PREFIX : STATEMENT_PREFIX), NULL, 10);
    if (index >= listed->count) continue;
    AsmStatement *statement = listed->items[index].statement;
    if (has_marks) {
      statement->frame_marks = section->bytes;
      continue;
    }
    statement->code = section->bytes;
    statement->alignment = section->alignment;
    statement->section = id;
  }
  VEC_FOR_EACH (item, listed)
    if (!item->statement->section)
      trap_reject(trap, item->statement->position, "the assembler never reached this inline assembly");
}

const ObjectFormat *assembler_format(const ObjectFormat *format) { return format->dialect ? &elf_format : format; }

static void translate(Buffer *out, String text, const ObjectFormat *format) {
  if (format->dialect)
    format->dialect->translate(out, text);
  else
    buffer_put_string(out, text);
}

ModuleAssembly assembler_read_module(const IrModule *module, const AsmTarget *target, const ObjectFormat *format,
                                     Arena *arena) {
  Buffer plain = {.arena = arena}, translated = plain;
  asm_print_text(&plain, module->assembly, target);
  translate(&translated, buffer_string(&plain), format);
  return (ModuleAssembly){module, format, buffer_string(&translated)};
}

AssemblerOutput *assembler_run(const ModuleAssembly *own, const AsmTarget *target, const char *program,
                               AsmFunction *const *functions, uint32_t count, Arena *arena) {
  Buffer input = {.arena = arena};
  ListedVec listed = {0};
  buffer_print(&input, target->preamble);
  directives_print_rest(&input, own);
  if (target->resumption) buffer_print(&input, target->resumption);
  for (uint32_t i = 0; i < count; i++) {
    functions[i]->is_assembled = true;
    VEC_FOR_EACH (statement, &functions[i]->statements) {
      uint32_t number = listed.count;
      VEC_PUSH(arena, &listed, (Listed){statement, input.size});
      buffer_printf(&input, "\t.section " STATEMENT_PREFIX "%u,%s\n.Lstatement%u:\n", number,
                    assembler_format(own->format)->packed_code_flags, number);
      bool has_marks = string_find(statement->text, STRING("belay_frame_mark"));
      if (has_marks)
        buffer_printf(&input,
                      ".macro belay_frame_mark number\n.Lmark\\@:\n.pushsection " MARKS_PREFIX "%u\n"
                      ".long \\number, .Lmark\\@-.Lstatement%u\n.popsection\n.endm\n",
                      number, number);
      translate(&input, statement->text, own->format);
      if (has_marks) buffer_print(&input, ".purgem belay_frame_mark\n");
      /* This does nothing, but is an error if the text has not come back to its own section. */
      buffer_printf(&input, "\t.org .Lstatement%u+(.-.Lstatement%u)\n", number, number);
    }
  }

  ToolRun run = host_run_tool(program, buffer_string(&input), arena);
  if (run.problem == ENOMEM) trap_out_of_memory(arena->trap);
  if (run.problem)
    trap_raise(arena->trap, ERROR_SYSTEM, listed.count ? listed.items[0].statement->position : NO_POSITION,
               "assembly text needs the assembler '%s', which cannot be run: %s\n"
               "install GNU binutils for the target, or name the assembler with --assembler",
               program, strerror(run.problem));
  if (!run.has_succeeded) reject_input(arena->trap, run.messages.bytes, buffer_string(&input), &listed);
  const ObjectFile *file = assembler_format(own->format)->read(run.output, ERROR_SYSTEM, arena);
  if (!file || file->is_linked) assembler_reject_output(arena->trap, own->format);
  take_code(file, &listed, arena->trap);
  AssemblerOutput *output = ARENA_NEW(arena, AssemblerOutput);
  *output = (AssemblerOutput){file, ARENA_ZEROED(arena, Placement, file->sections.count)};
  return output;
}
