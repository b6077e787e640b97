/* Memory buffers, and files. */
#include "host/file.h"
#include "llvm/llvm.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

static MemoryBuffer *wrap(String bytes, char *owned, const char *name) {
  String copy = text_of(name);
  MemoryBuffer *buffer = llvm_allocate(sizeof *buffer + copy.length + 1);
  buffer->bytes = bytes;
  buffer->owned = owned;
  memcpy(buffer->name, copy.bytes, copy.length);
  return buffer;
}

MemoryBuffer *llvm_buffer(String bytes, const char *name) {
  char *copy = llvm_message(bytes);
  return wrap((String){copy, bytes.length}, copy, name);
}

static Bool read_stream(FILE *stream, const char *name, MemoryBuffer **buffer, char **message) {
  char *bytes = NULL;
  size_t size = 0;
  for (size_t room = 1 << 16; stream && !feof(stream) && !ferror(stream); room *= 2) {
    if (!(bytes = realloc(bytes, room + 1))) llvm_fatal("out of memory");
    size += fread(bytes + size, 1, room - size, stream);
    bytes[size] = 0;
  }
  if (!stream || ferror(stream)) {
    llvm_fail(message, "%s", strerror(errno));
    free(bytes);
    return true;
  }
  *buffer = wrap((String){bytes ? bytes : "", size}, bytes, name);
  return false;
}

API Bool LLVMCreateMemoryBufferWithContentsOfFile(const char *path, MemoryBuffer **buffer, char **message) {
  FILE *stream = fopen(path, "rb");
  Bool has_failed = read_stream(stream, path, buffer, message);
  if (stream) fclose(stream);
  return has_failed;
}

API Bool LLVMCreateMemoryBufferWithSTDIN(MemoryBuffer **buffer, char **message) {
  return read_stream(stdin, "<stdin>", buffer, message);
}

API MemoryBuffer *LLVMCreateMemoryBufferWithMemoryRange(const char *bytes, size_t size, const char *name,
                                                        Bool ends_with_zero) {
  (void)ends_with_zero;
  return wrap((String){bytes, size}, NULL, name);
}

API MemoryBuffer *LLVMCreateMemoryBufferWithMemoryRangeCopy(const char *bytes, size_t size, const char *name) {
  return llvm_buffer((String){bytes, size}, name);
}

API const char *LLVMGetBufferStart(MemoryBuffer *buffer) { return buffer->bytes.bytes; }
API size_t LLVMGetBufferSize(MemoryBuffer *buffer) { return buffer->bytes.length; }

void LLVMDisposeMemoryBuffer(MemoryBuffer *buffer) {
  if (buffer) free(buffer->owned);
  free(buffer);
}

Bool llvm_write_file(const char *path, String bytes, char **message) {
  OutputFile file = {.path = path};
  host_write_file(&file, bytes.bytes, bytes.length);
  int problem = host_commit_file(&file);
  return problem && llvm_fail(message, "%s", strerror(problem));
}
