/* Apple's C library in terms of glibc, where the two differ: in names, numbers, structures and variadic calls. */
#include "loader.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <pthread.h>
#include <setjmp.h>
#include <spawn.h>
#include <stdarg.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* ---- Memory ---- */

enum { APPLE_JIT = 0x800, APPLE_ANONYMOUS = 0x1000, JIT_MAPPING_LIMIT = 256 };

static struct {
  void *start;
  size_t bytes;
} jit_mappings[JIT_MAPPING_LIMIT];

static void *shim_mmap(void *address, size_t bytes, int access, int flags, int fd, off_t offset) {
  if (flags & APPLE_JIT && (flags & MAP_FIXED || !(flags & APPLE_ANONYMOUS))) return errno = EINVAL, MAP_FAILED;
  if (access & PROT_EXEC && !(flags & APPLE_JIT)) return errno = EACCES, MAP_FAILED;
  void *start =
      mmap(address, bytes, access, (flags & 0x13) | (flags & APPLE_ANONYMOUS ? MAP_ANONYMOUS : 0), fd, offset);
  for (size_t i = 0; flags & APPLE_JIT && start != MAP_FAILED && i < JIT_MAPPING_LIMIT; i++) {
    if (jit_mappings[i].start) continue;
    jit_mappings[i].start = start, jit_mappings[i].bytes = bytes;
    break;
  }
  return start;
}

static int shim_munmap(void *start, size_t bytes) {
  for (size_t i = 0; i < JIT_MAPPING_LIMIT; i++)
    if (jit_mappings[i].start == start) jit_mappings[i].start = 0;
  return munmap(start, bytes);
}

/* On AArch64 a JIT's pages are either writable or executable, for each thread by itself. Here they can only be so for
 * all threads, so with several they stay executable, and are writable while any thread wants that. */
static void shim_write_protect(int is_protected) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static _Thread_local bool is_writing;
  static int writers;
  hold_suspension(true);
  pthread_mutex_lock(&lock);
  writers += !is_protected - is_writing;
  is_writing = !is_protected;
  int access = PROT_READ | (writers ? PROT_WRITE : 0) | (!writers || has_had_threads ? PROT_EXEC : 0);
  for (size_t i = 0; i < JIT_MAPPING_LIMIT; i++)
    if (jit_mappings[i].start) mprotect(jit_mappings[i].start, jit_mappings[i].bytes, access);
  pthread_mutex_unlock(&lock);
  hold_suspension(false);
}

static void shim_invalidate(char *start, size_t bytes) { __builtin___clear_cache(start, start + bytes); }

static void shim_memset_pattern16(char *to, const char *pattern, size_t bytes) {
  for (size_t i = 0; i < bytes; i++) to[i] = pattern[i % 16];
}

/* ---- Files and processes ---- */

static int open_flags(int apple) {
  static const int flags[][2] = {{0x4, O_NONBLOCK}, {0x8, O_APPEND},  {0x100, O_NOFOLLOW},
                                 {0x200, O_CREAT},  {0x400, O_TRUNC}, {0x1000000, O_CLOEXEC}};
  int ours = apple & O_ACCMODE;
  for (size_t i = 0; i < sizeof flags / sizeof *flags; i++) ours |= apple & flags[i][0] ? flags[i][1] : 0;
  return ours;
}

static int shim_open(const char *path, int flags, int mode) { return open(path, open_flags(flags), mode); }
static int shim_mkostemp(char *path, int flags) { return mkostemp(path, open_flags(flags)); }
static int shim_fcntl(int file, int command, int word) {
  return fcntl(file, command == 67 ? F_DUPFD_CLOEXEC : command, word);
}

typedef struct {
  int32_t device;
  uint16_t mode, links;
  uint64_t inode, unused[10];
  int64_t size, more[5];
} Status;

static int translate_status(int result, const struct stat *ours, Status *status) {
  if (!result) *status = (Status){(int32_t)ours->st_dev, ours->st_mode, .inode = ours->st_ino, .size = ours->st_size};
  return result;
}

static int shim_stat(const char *path, Status *status) {
  struct stat ours;
  return translate_status(stat(path, &ours), &ours, status);
}

static int shim_fstat(int file, Status *status) {
  struct stat ours;
  return translate_status(fstat(file, &ours), &ours, status);
}

static int shim_actions_init(posix_spawn_file_actions_t **actions) {
  return posix_spawn_file_actions_init(*actions = malloc(sizeof **actions));
}

static int shim_actions_dup(posix_spawn_file_actions_t **actions, int from, int to) {
  return posix_spawn_file_actions_adddup2(*actions, from, to);
}

static int shim_spawn(pid_t *child, char *file, posix_spawn_file_actions_t **actions, void *attributes,
                      char **arguments, char **variables) {
  (void)attributes;
  return posix_spawnp(child, file, *actions, 0, arguments, variables);
}

static long shim_sysconf(int name) { return name == 58 ? sysconf(_SC_NPROCESSORS_ONLN) : -1; }
static int shim_clock(int name, struct timespec *now) {
  return clock_gettime(name == 16 ? CLOCK_THREAD_CPUTIME_ID : 0, now);
}

/* ---- Arithmetic ---- */

typedef struct {
  double sin, cos;
} DoublePair;
typedef struct {
  float sin, cos;
} FloatPair;
static DoublePair shim_sincos(double x) { return (DoublePair){sin(x), cos(x)}; }
static FloatPair shim_sincosf(float x) { return (FloatPair){sinf(x), cosf(x)}; }

/* ---- Variadic functions. On AArch64, Apple's va_list is the address of the arguments, which are on the stack. ---- */

#ifdef __aarch64__
#define LIST(stack) ((va_list){.__stack = (stack)})

/* Defines NAME_entry, which passes that address to NAME in the register after the named arguments. */
#define ENTRY(name, reg)                                                                                               \
  void name##_entry(void);                                                                                             \
  __asm__(".text\n.p2align 2\n" #name "_entry: mov " #reg ", sp\n b " #name);                                          \
  __attribute__((used)) static int name

ENTRY(with_printf, x1)(char *format, void *stack) { return vprintf(format, LIST(stack)); }
ENTRY(with_fprintf, x2)(FILE *to, char *format, void *stack) { return vfprintf(to, format, LIST(stack)); }
ENTRY(with_dprintf, x2)(int to, char *format, void *stack) { return vdprintf(to, format, LIST(stack)); }
ENTRY(with_asprintf, x2)(char **to, char *format, void *stack) { return vasprintf(to, format, LIST(stack)); }
ENTRY(with_sprintf, x2)(char *to, char *format, void *stack) { return vsprintf(to, format, LIST(stack)); }
ENTRY(with_snprintf, x3)(char *to, size_t size, char *format, void *stack) {
  return vsnprintf(to, size, format, LIST(stack));
}
ENTRY(with_open, x2)(char *path, int flags, const int *stack) { return shim_open(path, flags, *stack); }
ENTRY(with_fcntl, x2)(int file, int command, const int *stack) { return shim_fcntl(file, command, *stack); }
#endif

static uintptr_t stack_guard = 0x5eed0fca11ab1e00;

// clang-format off
const Shim libc_shims[] = {
#ifdef __aarch64__
  {"printf", with_printf_entry}, {"fprintf", with_fprintf_entry}, {"dprintf", with_dprintf_entry},
  {"asprintf", with_asprintf_entry}, {"sprintf", with_sprintf_entry}, {"snprintf", with_snprintf_entry},
  {"open", with_open_entry}, {"fcntl", with_fcntl_entry}, {"vfprintf", with_fprintf}, {"vsnprintf", with_snprintf},
#endif
  {"__stdinp", &stdin}, {"__stdoutp", &stdout}, {"__stderrp", &stderr}, {"__error", __errno_location},
  {"__stack_chk_guard", &stack_guard}, {"atexit", atexit}, {"setjmp", _setjmp}, {"longjmp", _longjmp},

  {"mmap", shim_mmap}, {"munmap", shim_munmap}, {"pthread_jit_write_protect_np", shim_write_protect},
  {"sys_icache_invalidate", shim_invalidate}, {"memset_pattern16", shim_memset_pattern16}, {"__bzero", bzero},

  {"open", shim_open}, {"mkostemp", shim_mkostemp}, {"fcntl", shim_fcntl}, {"stat", shim_stat}, {"fstat", shim_fstat},
  {"sysconf", shim_sysconf}, {"clock_gettime", shim_clock},
  {"posix_spawn_file_actions_init", shim_actions_init}, {"posix_spawn_file_actions_adddup2", shim_actions_dup},
  {"posix_spawn_file_actions_destroy", succeed}, {"posix_spawnattr_init", succeed}, {"posix_spawnattr_destroy", succeed},
  {"posix_spawnattr_setflags", succeed}, {"posix_spawnattr_setsigmask", succeed},
  {"posix_spawnattr_setsigdefault", succeed}, {"posix_spawnp", shim_spawn},

  {"__exp10", exp10}, {"__exp10f", exp10f}, {"__sincos_stret", shim_sincos}, {"__sincosf_stret", shim_sincosf},
  {0},
};
// clang-format on
