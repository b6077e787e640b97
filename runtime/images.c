/* Finds the maps of the executable and its shared libraries.
 *
 * Both formats are always taken, since a frame whose map was passed over would look like native code. The formats that
 * the program asks for only say which failures it is told of. */
#include "system.h"

#include <stdlib.h>

/* What came of searching an image. */
typedef struct Finding {
  struct Finding *next;
  uintptr_t low;
  uint64_t unloads;
  bool is_current;
  belay_map_status compact_status, llvm_status;
  belay_maps *compact, *llvm, *image;
} Finding;

/* Under LOCK_IMAGES. */
static Finding *findings;
static unsigned wanted_formats;
static uint64_t searched_generation;

typedef struct Search {
  bool retries; /* Whether an image is searched again if that failed before. */
  belay_map_status status;
} Search;

static belay_map_status status_of(const Finding *finding) {
  if (wanted_formats & BELAY_MAP_COMPACT && finding->compact_status) return finding->compact_status;
  return wanted_formats & BELAY_MAP_LLVM ? finding->llvm_status : BELAY_MAP_OK;
}

static ImageFacts add_maps_of(const LoadedImage *image, Finding *finding) {
  Registration compact = belay_register_maps(BELAY_MAP_COMPACT, &image->notes, image->notes.start != NULL);
  LlvmSections sections = belay_find_llvm_sections(image);
  Registration llvm = belay_register_maps(BELAY_MAP_LLVM, sections.items, sections.count);
  finding->compact = compact.maps;
  finding->llvm = llvm.maps;
  finding->compact_status = compact.status;
  finding->llvm_status = sections.outcome == SECTIONS_UNREADABLE ? BELAY_MAP_UNREADABLE : llvm.status;

  ImageFacts facts = {COVERAGE_WHOLE, image->unwind_index, sections.faults};
  if (sections.outcome != SECTIONS_KNOWN && !compact.has_safepoints) facts.coverage = COVERAGE_DOUBTFUL;
  if ((compact.status && !compact.maps) || (llvm.status && !llvm.maps) ||
      (sections.outcome == SECTIONS_UNREADABLE && wanted_formats & BELAY_MAP_LLVM))
    facts.coverage = COVERAGE_FAILED;
  return facts;
}

static void forget(Finding *finding) {
  belay_remove_maps(finding->image);
  belay_remove_maps(finding->llvm);
  belay_remove_maps(finding->compact);
  free(finding);
}

static Finding *search_image(const LoadedImage *image) {
  Finding *finding = malloc(sizeof *finding);
  if (!finding) return NULL;
  *finding = (Finding){.next = findings, .low = image->low, .unloads = image->unloads};
  ImageFacts facts = add_maps_of(image, finding);
  finding->image = belay_register_image(image->low, image->high, &facts);
  if (finding->image) return findings = finding;
  forget(finding);
  return NULL;
}

static void visit_image(const LoadedImage *image, void *context) {
  Search *search = context;
  Finding *finding = findings;
  while (finding && (finding->low != image->low || finding->unloads != image->unloads)) finding = finding->next;
  if (!finding || (search->retries && status_of(finding))) finding = search_image(image);
  if (finding) finding->is_current = true;
  if (!search->status || !finding) search->status = finding ? status_of(finding) : BELAY_MAP_NO_MEMORY;
}

static belay_map_status search_images(bool retries) {
  uint64_t generation = belay_image_generation();
  Search search = {retries, BELAY_MAP_OK};
  belay_visit_images(visit_image, &search);
  searched_generation = search.status == BELAY_MAP_NO_MEMORY ? 0 : generation;

  /* Last, so that a walk on another thread never misses the maps of an image that stays. */
  for (Finding **link = &findings, *finding; (finding = *link);) {
    if (finding->is_current) {
      finding->is_current = false;
      link = &finding->next;
    } else {
      *link = finding->next;
      forget(finding);
    }
  }
  return search.status;
}

belay_map_status belay_find_maps(unsigned formats) {
  if (formats & ~(unsigned)(BELAY_MAP_COMPACT | BELAY_MAP_LLVM)) return BELAY_MAP_UNSUPPORTED;
  belay_lock(LOCK_IMAGES);
  wanted_formats |= formats;
  belay_map_status status = search_images(true);
  belay_unlock(LOCK_IMAGES);
  return status;
}

bool belay_search_new_images(void) {
  belay_lock(LOCK_IMAGES);
  bool is_done = searched_generation == belay_image_generation() || search_images(false) != BELAY_MAP_NO_MEMORY;
  belay_unlock(LOCK_IMAGES);
  return is_done;
}
