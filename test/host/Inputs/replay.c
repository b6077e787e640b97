/* Stands in for an assembler on Windows: replay -o FILE copies recorded.o there, if its input is recorded.s. */
#include <fcntl.h>
#include <io.h>
#include <stdio.h>

int main(int count, char **arguments) {
  FILE *text = fopen("recorded.s", "rb"), *object = fopen("recorded.o", "rb"), *out = fopen(arguments[count - 1], "wb");
  _setmode(0, _O_BINARY);
  for (int c = 0; c != EOF;)
    if ((c = getchar()) != getc(text)) return 1;
  for (int c; (c = getc(object)) != EOF;) putc(c, out);
  return fclose(out);
}
