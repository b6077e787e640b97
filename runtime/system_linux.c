/* The runtime's use of Linux, and of ELF. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "system.h"

#ifdef __linux__
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <ucontext.h>
#include <unistd.h>

#define LLVM_SECTION_NAME ".llvm_stackmaps"
#define FAULT_SECTION_NAME ".llvm_faultmaps"

#ifdef __arm__
enum { UNWIND_SEGMENT = PT_ARM_EXIDX };
#else
enum { UNWIND_SEGMENT = PT_GNU_EH_FRAME };
#endif

typedef struct dl_phdr_info ElfImage;

#define FOR_EACH_SEGMENT(segment, image)                                                                               \
  for (const ElfW(Phdr) *segment = (image)->dlpi_phdr; segment < (image)->dlpi_phdr + (image)->dlpi_phnum; segment++)

/* ---- Signals ---- */

#if defined __x86_64__
void **belay_signal_register(void *signal_context, unsigned index) {
  static const uint8_t places[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP,
                                   REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};
  return index < COUNT_OF(places) ? (void **)&((ucontext_t *)signal_context)->uc_mcontext.gregs[places[index]] : NULL;
}
#else
/* The kernel lists the other state after the general registers, in records that start with a tag and a size. */
static void **find_float(char *record, uint32_t wanted, size_t first, size_t size, unsigned index) {
  if (index - register_index(FIRST_ANCHOR_FLOAT) >= ANCHOR_FLOAT_COUNT) return NULL;
  for (uint32_t head[2]; memcpy(head, record, sizeof head), head[0]; record += head[1])
    if (head[0] == wanted) return (void **)(record + first + (index - 32) * size);
  return NULL;
}

void **belay_signal_register(void *signal_context, unsigned index) {
  mcontext_t *machine = &((ucontext_t *)signal_context)->uc_mcontext;
#ifdef __aarch64__
  enum { FPSIMD_TAG = 0x46508001 };
  if (index <= STACK_POINTER) return (void **)(index == STACK_POINTER ? &machine->sp : &machine->regs[index]);
  return find_float((char *)machine->__reserved, FPSIMD_TAG, 16, 16, index);
#else
  enum { VFP_TAG = 0x56465001 };
  if (index <= RETURN_REGISTER) return (void **)((char *)machine + offsetof(mcontext_t, arm_r0)) + index;
  return find_float((char *)((ucontext_t *)signal_context)->uc_regspace, VFP_TAG, 8, 8, index);
#endif
}
#endif

uintptr_t *belay_signal_address(void *signal_context) {
  mcontext_t *machine = &((ucontext_t *)signal_context)->uc_mcontext;
#if defined __x86_64__
  return (uintptr_t *)&machine->gregs[REG_RIP];
#elif defined __aarch64__
  return (uintptr_t *)&machine->pc;
#else
  return (uintptr_t *)&machine->arm_pc;
#endif
}

/* ---- Images ---- */

typedef struct ImageVisitor {
  void (*visit)(const LoadedImage *image, void *context);
  void *context;
} ImageVisitor;

static int describe_image(ElfImage *elf, size_t size, void *context) {
  (void)size;
  static const LoaderNote loader_note = LOADER_NOTE;
  LoadedImage image = {.low = UINTPTR_MAX, .unloads = elf->dlpi_subs, .own = elf};
  FOR_EACH_SEGMENT (segment, elf) {
    uintptr_t start = elf->dlpi_addr + segment->p_vaddr, end = start + segment->p_memsz;
    if (segment->p_type == PT_LOAD && start < image.low) image.low = start;
    if (segment->p_type == PT_LOAD && end > image.high) image.high = end;
    if (segment->p_type == UNWIND_SEGMENT) image.unwind_index = (Extent){(const char *)start, (const char *)end};
    if (segment->p_type != PT_NOTE) continue;
    if (end - start == sizeof loader_note && memcmp((const void *)start, &loader_note, sizeof loader_note) == 0)
      return 0;
    if (!belay_next_note((const char *)start, (const char *)end, LIST_COUNT)) continue;
    if (!image.notes.start || start < (uintptr_t)image.notes.start) image.notes.start = (const char *)start;
    if (end > (uintptr_t)image.notes.end) image.notes.end = (const char *)end;
  }
  const ImageVisitor *visitor = context;
  visitor->visit(&image, visitor->context);
  return 0;
}

void belay_visit_images(void (*visit)(const LoadedImage *image, void *context), void *context) {
  dl_iterate_phdr(describe_image, &(ImageVisitor){visit, context});
}

static int read_generation(ElfImage *elf, size_t size, void *generation) {
  (void)size;
  *(uint64_t *)generation = 1 + elf->dlpi_adds + elf->dlpi_subs;
  return 1;
}

uint64_t belay_image_generation(void) {
  uint64_t generation = 0;
  dl_iterate_phdr(read_generation, &generation);
  return generation;
}

/* ---- An image's file. No segment or symbol marks LLVM's section, so only that can say where it is. ---- */

static bool read_at(int file, void *bytes, size_t size, size_t offset) {
  return pread(file, bytes, size, (off_t)offset) == (ssize_t)size;
}

static bool file_holds(int file, size_t offset, const void *memory, size_t size) {
  char bytes[1024];
  for (size_t done = 0, part; done < size; done += part) {
    part = size - done < sizeof bytes ? size - done : sizeof bytes;
    if (!read_at(file, bytes, part, offset + done) || memcmp(bytes, (const char *)memory + done, part) != 0)
      return false;
  }
  return true;
}

/* A name may have come to mean another file. The image's own has the same segments and notes, its build ID among them.
 */
static int open_if_same(const char *path, const ElfImage *image, ElfW(Ehdr) * header) {
  int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  if (file < 0) return -1;
  bool is_same = read_at(file, header, sizeof *header, 0) && header->e_phnum == image->dlpi_phnum &&
                 file_holds(file, header->e_phoff, image->dlpi_phdr, image->dlpi_phnum * sizeof *image->dlpi_phdr);
  FOR_EACH_SEGMENT (segment, image) {
    if (is_same && segment->p_type == PT_NOTE && segment->p_memsz)
      is_same =
          file_holds(file, segment->p_offset, (const void *)(image->dlpi_addr + segment->p_vaddr), segment->p_filesz);
  }
  if (is_same) return file;
  close(file);
  return -1;
}

/* The kernel knows where a mapped file is now, whatever folder the program has gone to and however it was started. */
static int open_mapped_file(const LoadedImage *image, ElfW(Ehdr) * header) {
  FILE *mappings = fopen("/proc/self/maps", "re");
  if (!mappings) return -1;
  int file = -1;
  char *line = NULL;
  for (size_t capacity = 0; getline(&line, &capacity, mappings) > 0;) {
    if (strtoull(line + strcspn(line, "-") + 1, NULL, 16) <= image->low) continue;
    line[strcspn(line, "\n")] = 0;
    file = open_if_same(line + strcspn(line, "/"), image->own, header);
    break;
  }
  free(line);
  fclose(mappings);
  return file;
}

static int open_image(const LoadedImage *image, ElfW(Ehdr) * header) {
  const ElfImage *elf = image->own;
  const char *name = elf->dlpi_name && *elf->dlpi_name ? elf->dlpi_name : "/proc/self/exe";
  int file = *name == '/' ? open_if_same(name, elf, header) : -1;
  if (file < 0) file = open_mapped_file(image, header);
  if (file >= 0) return file;
  const char *as_started = name == elf->dlpi_name ? name : (const char *)getauxval(AT_EXECFN); /* There is no /proc. */
  return as_started ? open_if_same(as_started, elf, header) : -1;
}

/* Empty if it is not all in one segment. */
static Extent extent_of(const ElfImage *image, const ElfW(Shdr) * section) {
  FOR_EACH_SEGMENT (segment, image) {
    size_t offset = section->sh_addr - segment->p_vaddr;
    const char *start = (const char *)(image->dlpi_addr + section->sh_addr);
    if (segment->p_type == PT_LOAD && offset < segment->p_memsz && section->sh_size <= segment->p_memsz - offset)
      return (Extent){start, start + section->sh_size};
  }
  return (Extent){0};
}

static bool read_sections(int file, const ElfW(Ehdr) * header, const ElfImage *image, LlvmSections *found) {
  ElfW(Shdr) section, names;
  if (!read_at(file, &section, sizeof section, header->e_shoff)) return false;
  size_t count = header->e_shnum ? header->e_shnum : section.sh_size;
  size_t names_index = header->e_shstrndx == SHN_XINDEX ? section.sh_link : header->e_shstrndx;
  if (!read_at(file, &names, sizeof names, header->e_shoff + names_index * sizeof names)) return false;
  for (size_t i = 1; i < count; i++) {
    if (!read_at(file, &section, sizeof section, header->e_shoff + i * sizeof section)) return false;
    if (section.sh_type != SHT_PROGBITS || !(section.sh_flags & SHF_ALLOC) || !section.sh_size) continue;
    size_t name = names.sh_offset + section.sh_name;
    Extent extent = extent_of(image, &section);
    if (file_holds(file, name, FAULT_SECTION_NAME, sizeof FAULT_SECTION_NAME)) found->faults = extent;
    if (!file_holds(file, name, LLVM_SECTION_NAME, sizeof LLVM_SECTION_NAME)) continue;
    if (!extent.start || found->count == COUNT_OF(found->items)) return false;
    found->items[found->count++] = extent;
  }
  return true;
}

LlvmSections belay_find_llvm_sections(const LoadedImage *image) {
  LlvmSections found = {.outcome = SECTIONS_KNOWN};
  if (getauxval(AT_SYSINFO_EHDR) - image->low < image->high - image->low) return found; /* The kernel's has no file. */
  ElfW(Ehdr) header;
  int file = open_image(image, &header);
  if (file >= 0 && !header.e_shoff)
    found.outcome = SECTIONS_STRIPPED;
  else if (file < 0 || !read_sections(file, &header, image->own, &found))
    found = (LlvmSections){.outcome = SECTIONS_UNREADABLE};
  if (file >= 0) close(file);
  return found;
}

#endif
