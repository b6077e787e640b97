/* Runs the assembler. Its input, output and messages are files in memory, and its command line is always the same,
 * so no name or text from the module ever reaches a shell or a directory. */
#include "object/assembler/output.h"

#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { INPUT, MESSAGES, OUTPUT, FILE_COUNT };

/* A statement, and where it starts in the input. */
typedef struct Listed {
  AsmStatement *statement;
  size_t start;
} Listed;

typedef VEC(Listed) ListedVec;

typedef struct Run {
  int problem; /* An errno value. */
  bool has_succeeded;
  String results[FILE_COUNT];
} Run;

static int spawn_and_wait(const char *program, const int files[FILE_COUNT], int *status) {
  char *const arguments[] = {(char *)program, "-o", "/dev/fd/3", NULL};
  posix_spawn_file_actions_t actions;
  int problem = posix_spawn_file_actions_init(&actions);
  if (problem) return problem;
  const int sources[] = {files[INPUT], files[MESSAGES], files[MESSAGES], files[OUTPUT]};
  for (int descriptor = 0; !problem && descriptor < (int)COUNT_OF(sources); descriptor++)
    problem = posix_spawn_file_actions_adddup2(&actions, sources[descriptor], descriptor);
  pid_t child = 0;
  if (!problem) problem = posix_spawnp(&child, program, &actions, NULL, arguments, environ);
  posix_spawn_file_actions_destroy(&actions);
  while (!problem && waitpid(child, status, 0) < 0)
    if (errno != EINTR) problem = errno;
  return problem;
}

/* Raises no error, since descriptors are open. */
static int read_result(int file, String *result, Arena *arena) {
  off_t size = lseek(file, 0, SEEK_END);
  char *bytes = size >= 0 && size < INT32_MAX ? arena_try_allocate(arena, (size_t)size + 1) : NULL;
  if (!bytes) return ENOMEM;
  if (pread(file, bytes, (size_t)size, 0) != size) return EIO;
  bytes[size] = 0;
  *result = (String){bytes, (size_t)size};
  return 0;
}

static Run run_assembler(const char *program, String input, Arena *arena) {
  Run run = {0};
  int files[FILE_COUNT], status = 1;
  for (int i = 0; i < FILE_COUNT; i++)
    if ((files[i] = memfd_create("belay", MFD_CLOEXEC)) < 0) run.problem = errno;
  if (!run.problem && pwrite(files[INPUT], input.bytes, input.length, 0) != (ssize_t)input.length) run.problem = EIO;
  if (!run.problem) run.problem = spawn_and_wait(program, files, &status);
  for (int i = 0; i < FILE_COUNT; i++) {
    if (!run.problem && i != INPUT) run.problem = read_result(files[i], &run.results[i], arena);
    if (files[i] >= 0) close(files[i]);
  }
  run.has_succeeded = status == 0;
  return run;
}

/* Reports the first line like "{standard input}:12: Error: ...", at the statement that it is about. */
static _Noreturn void reject_input(Trap *trap, const char *messages, String input, const ListedVec *listed) {
  const char *message = strstr(messages, "Error: "), *digits = message;
  while (digits && digits > messages && digits[-1] != '\n' && digits[-1] != '}') digits--;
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

static void take_code(AsmOutput *output, const ListedVec *listed) {
  for (uint32_t header = 1; header < output->header_count; header++) {
    String name = output_section_name(output, header);
    if (!string_starts_with(name, STRING(STATEMENT_PREFIX))) continue;
    bool has_marks = string_starts_with(name, STRING(MARKS_PREFIX));
    unsigned long index = strtoul(name.bytes + strlen(has_marks ? MARKS_PREFIX : STATEMENT_PREFIX), NULL, 10);
    if (index >= listed->count) continue;
    AsmStatement *statement = listed->items[index].statement;
    if (has_marks) {
      statement->frame_marks = output_contents(output, header);
      continue;
    }
    statement->code = output_contents(output, header);
    statement->alignment = (uint32_t)output->headers[header].sh_addralign;
    statement->section = header;
  }
  VEC_FOR_EACH (item, listed)
    if (!item->statement->section)
      trap_reject(output->trap, item->statement->position, "the assembler never reached this inline assembly");
}

AsmOutput *asm_assemble(const IrModule *module, const AsmTarget *target, const char *program,
                        AsmFunction *const *functions, uint32_t count, Arena *arena) {
  Buffer input = {.arena = arena}, own = input;
  ListedVec listed = {0};
  buffer_print(&input, target->preamble);
  directives_print_rest(&own, module);
  asm_print_text(&input, buffer_string(&own), target);
  if (target->resumption) buffer_print(&input, target->resumption);
  for (uint32_t i = 0; i < count; i++) {
    functions[i]->is_assembled = true;
    VEC_FOR_EACH (statement, &functions[i]->statements) {
      uint32_t number = listed.count;
      VEC_PUSH(arena, &listed, (Listed){statement, input.size});
      buffer_printf(&input, "\t.section " STATEMENT_PREFIX "%u,\"ax\",%%progbits\n.Lstatement%u:\n", number, number);
      bool has_marks = memmem(statement->text.bytes, statement->text.length, "belay_frame_mark", 16);
      if (has_marks)
        buffer_printf(&input,
                      ".macro belay_frame_mark number\n.Lmark\\@:\n.pushsection " MARKS_PREFIX "%u\n"
                      ".long \\number, .Lmark\\@-.Lstatement%u\n.popsection\n.endm\n",
                      number, number);
      buffer_put_string(&input, statement->text);
      if (has_marks) buffer_print(&input, ".purgem belay_frame_mark\n");
      /* This does nothing, but is an error if the text has not come back to its own section. */
      buffer_printf(&input, "\t.org .Lstatement%u+(.-.Lstatement%u)\n", number, number);
    }
  }

  Run run = run_assembler(program, buffer_string(&input), arena);
  if (run.problem == ENOMEM) trap_out_of_memory(arena->trap);
  if (run.problem)
    trap_raise(arena->trap, ERROR_SYSTEM, listed.count ? listed.items[0].statement->position : NO_POSITION,
               "assembly text needs the assembler '%s', which cannot be run: %s\n"
               "install GNU binutils for the target, or name the assembler with --assembler",
               program, strerror(run.problem));
  if (!run.has_succeeded) reject_input(arena->trap, run.results[MESSAGES].bytes, buffer_string(&input), &listed);
  AsmOutput *output = output_open(run.results[OUTPUT], arena);
  take_code(output, &listed);
  return output;
}
