/* The little of Microsoft's static C runtime that the programs need; the rest comes from msvcrt.dll. */
typedef void (*Initializer)(void);

int main(int, char **);
int __getmainargs(int *count, char ***arguments, char ***environment, int expand, int *mode);
_Noreturn void exit(int);
Initializer _onexit(Initializer);
void *SetUnhandledExceptionFilter(long (*filter)(void *));

#define IN(name) __attribute__((section(name), used))

/* The linker sorts sections by what follows the dollar sign. */
IN(".CRT$XCA") const Initializer first_initializer = 0;
IN(".CRT$XCZ") const Initializer last_initializer = 0;
IN(".tls") char _tls_start;
IN(".tls$ZZZ") char _tls_end;

unsigned _tls_index;
typedef struct {
  void *start, *end, *index, *callbacks;
  unsigned zeros, flags;
} TlsDirectory;
const TlsDirectory _tls_used = {&_tls_start, &_tls_end, &_tls_index};

int _fltused;
void *const type_info_methods __asm__("??_7type_info@@6B@") = 0;

int atexit(Initializer function) { return !_onexit(function); }

void __main(void) {} /* For a main that was compiled with MinGW's headers. */

/* Left to Wine, an exception that nothing catches may end the program with status 0. */
static long fail(void *exception) {
  (void)exception;
  exit(99);
}

void mainCRTStartup(void) {
  int count, mode = 0;
  char **arguments, **environment;
  SetUnhandledExceptionFilter(fail);
  __getmainargs(&count, &arguments, &environment, 0, &mode);
  for (const Initializer *volatile at = &first_initializer; at != &last_initializer; at++)
    if (*at) (*at)();
  exit(main(count, arguments));
}
