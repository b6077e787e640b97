/* The runtime's use of macOS, and of Mach-O. */
#include "system.h"

#ifdef __APPLE__
#include <mach-o/dyld.h>
#include <mach-o/loader.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/ucontext.h>

/* ---- Signals ---- */

void **belay_signal_register(void *signal_context, unsigned index) {
  mcontext_t machine = ((ucontext_t *)signal_context)->uc_mcontext;
#ifdef __x86_64__
  static const uint8_t places[] = {0, 3, 2, 1, 5, 4, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}; /* Words from %rax. */
  return index < COUNT_OF(places) ? (void **)&machine->__ss + places[index] : NULL;
#else
  if (index <= STACK_POINTER) return (void **)&machine->__ss + index;
  bool is_anchored = index - register_index(FIRST_ANCHOR_FLOAT) < ANCHOR_FLOAT_COUNT;
  return is_anchored ? (void **)&machine->__ns.__v[index - 32] : NULL;
#endif
}

uintptr_t *belay_signal_address(void *signal_context) {
  mcontext_t machine = ((ucontext_t *)signal_context)->uc_mcontext;
#ifdef __x86_64__
  return (uintptr_t *)&machine->__ss.__rip;
#else
  return (uintptr_t *)&machine->__ss.__pc;
#endif
}

/* ---- An image's segments ---- */

typedef struct mach_header_64 Image;

static const struct segment_command_64 *find_segment(const Image *image, const char *name) {
  const char *next = (const char *)(image + 1);
  for (uint32_t i = 0; i < image->ncmds; i++, next += ((const struct load_command *)next)->cmdsize) {
    const struct segment_command_64 *segment = (const struct segment_command_64 *)next;
    if (segment->cmd == LC_SEGMENT_64 && strncmp(segment->segname, name, sizeof segment->segname) == 0) return segment;
  }
  return NULL;
}

/* Empty if there is none. The header is at the start of __TEXT. */
static Extent find_section(const Image *image, const char *segment_name, const char *name) {
  const struct segment_command_64 *text = find_segment(image, SEG_TEXT), *segment = find_segment(image, segment_name);
  for (uint32_t i = 0; text && segment && i < segment->nsects; i++) {
    const struct section_64 *section = (const struct section_64 *)(segment + 1) + i;
    const char *start = (const char *)((uintptr_t)image + (section->addr - text->vmaddr));
    if (section->size && strncmp(section->sectname, name, sizeof section->sectname) == 0)
      return (Extent){start, start + section->size};
  }
  return (Extent){0};
}

LlvmSections belay_find_llvm_sections(const LoadedImage *image) {
  Extent maps = find_section(image->own, "__LLVM_STACKMAPS", "__llvm_stackmaps");
  return (LlvmSections){
      SECTIONS_KNOWN, maps.start != NULL, {maps}, find_section(image->own, "__LLVM_FAULTMAPS", "__llvm_faultmaps")};
}

/* The look-up that the system's unwinder makes, which no public header declares. */
typedef struct LoaderSections {
  const Image *image;
  const uint8_t *frames;
  uintptr_t frames_size;
  const void *table;
  uintptr_t table_size;
} LoaderSections;
bool ask_loader(void *address, LoaderSections *sections) __asm__("__dyld_find_unwind_sections");

bool belay_find_unwind_sections(const Extent *index, uintptr_t address, UnwindSections *sections) {
  if (!index) {
    LoaderSections found = {0};
    bool is_in_image = ask_loader((void *)address, &found);
    *sections = (UnwindSections){(const char *)found.image, found.frames, found.table};
    return is_in_image;
  }
  const Image *image = (const Image *)index->start;
  if (!image || image->magic != MH_MAGIC_64) return false;
  *sections = (UnwindSections){index->start, (const uint8_t *)find_section(image, SEG_TEXT, "__eh_frame").start,
                               find_section(image, SEG_TEXT, "__unwind_info").start};
  return true;
}

/* ---- Images. The loader's own list may change while it is read, so this is a copy. ---- */

typedef struct Known {
  struct Known *next;
  const Image *image;
} Known;

static struct {
  pthread_mutex_t lock;
  Known *first;
  uint64_t loads, unloads;
} images = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void note_load(const struct mach_header *header, intptr_t slide) {
  (void)slide;
  Known *known = malloc(sizeof *known);
  if (!known) belay_stop_walk((uintptr_t)header, "there is no memory for the list of images");
  pthread_mutex_lock(&images.lock);
  *known = (Known){images.first, (const Image *)header};
  images.first = known;
  images.loads++;
  pthread_mutex_unlock(&images.lock);
}

static void note_unload(const struct mach_header *header, intptr_t slide) {
  (void)slide;
  pthread_mutex_lock(&images.lock);
  Known **link = &images.first;
  while (*link && (*link)->image != (const Image *)header) link = &(*link)->next;
  Known *gone = *link;
  if (gone) *link = gone->next;
  images.unloads++;
  pthread_mutex_unlock(&images.lock);
  free(gone);
}

static void subscribe(void) {
  _dyld_register_func_for_remove_image(note_unload);
  _dyld_register_func_for_add_image(note_load);
}

/* This takes the loader's lock, which is best done before any of ours is held. */
__attribute__((constructor)) static void watch_images(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, subscribe);
}

void belay_visit_images(void (*visit)(const LoadedImage *image, void *context), void *context) {
  watch_images();
  pthread_mutex_lock(&images.lock);
  for (const Known *known = images.first; known; known = known->next) {
    const struct segment_command_64 *text = find_segment(known->image, SEG_TEXT);
    const char *start = (const char *)known->image, *end = start + (text ? text->vmsize : 0);
    Extent notes = find_section(known->image, SEG_TEXT, "__belay_gcindex");
    visit(&(LoadedImage){(uintptr_t)start, (uintptr_t)end, images.unloads, notes, {start, end}, known->image}, context);
  }
  pthread_mutex_unlock(&images.lock);
}

uint64_t belay_image_generation(void) {
  watch_images();
  pthread_mutex_lock(&images.lock);
  uint64_t generation = 1 + images.loads + images.unloads;
  pthread_mutex_unlock(&images.lock);
  return generation;
}

#endif
