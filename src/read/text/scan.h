/* Searching, hashing and comparing text sixteen bytes at a time, so that a short word of any length takes no branch.
 * All of these may read that far past the end of what they are given. */
#ifndef BELAY_READ_TEXT_SCAN_H
#define BELAY_READ_TEXT_SCAN_H

#include "host/lanes.h"
#include "support/base.h"

#define SCAN_INLINE static ALWAYS_INLINE

enum { SCAN_BYTES = 16 };

typedef uint8_t Bytes __attribute__((vector_size(SCAN_BYTES)));
typedef LaneFlags Matches; /* All ones for each byte that is of some kind. */
typedef Matches Matcher(const char *at);

SCAN_INLINE Bytes scan_load(const char *at) {
  Bytes bytes;
  memcpy(&bytes, at, sizeof bytes);
  return bytes;
}

SCAN_INLINE uint64_t scan_word(const char *at) {
  uint64_t bytes;
  memcpy(&bytes, at, sizeof bytes);
  return bytes;
}

/* Moves the range to the top of the signed bytes, where one comparison tells it. Every processor has the signed one. */
SCAN_INLINE Matches scan_within(Bytes bytes, uint8_t low, uint8_t high) {
  return (Matches)(bytes + (uint8_t)(127 - high)) > (int8_t)(126 - (high - low));
}

/* The next byte that matches. The zero bytes after the source must. */
SCAN_INLINE const char *scan_to(const char *at, Matcher *match) {
  for (;; at += SCAN_BYTES) {
    uint32_t found = host_gather_flags(match(at));
    if (found) return at + lowest_bit(found);
  }
}

/* A bit for each of the next 64 bytes that matches. */
SCAN_INLINE uint64_t scan_64(const char *at, Matcher *match) {
  uint32_t early = host_gather_flags(match(at)) | host_gather_flags(match(at + 16)) << 16;
  uint32_t late = host_gather_flags(match(at + 32)) | host_gather_flags(match(at + 48)) << 16;
  return early | (uint64_t)late << 32;
}

/* Like scan_to, for what is likely to be far. Returns something from `end` on if there is none before. */
SCAN_INLINE const char *scan_far(const char *at, const char *end, Matcher *match) {
  enum { LINE = 64, AHEAD = 2048 }; /* Processors do not fetch ahead by themselves across pages. */
  for (; at < end; at += LINE) {
    __builtin_prefetch((const char *)((uintptr_t)at + AHEAD)); // NOLINT(performance-no-int-to-ptr)
    if (host_gather_flags(match(at) | match(at + 16) | match(at + 32) | match(at + 48)))
      return at + lowest_bit(scan_64(at, match));
  }
  return at;
}

/* One of the two words of a text of up to sixteen bytes, padded with zeros. */
SCAN_INLINE uint64_t scan_padded_word(const char *bytes, size_t length, size_t offset) {
  static const char masks[2 * SCAN_BYTES] = "\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff";
  return scan_word(bytes + offset) & scan_word(masks + SCAN_BYTES - length + offset);
}

/* The high bits of a hash are the good ones. */
SCAN_INLINE uint64_t scan_hash_words(uint64_t low, uint64_t high) {
  return low * 0x9e3779b97f4a7c15U + high * 0xc2b2ae3d27d4eb4fU;
}

/* Takes in sixteen bytes that are not the last. */
SCAN_INLINE uint64_t scan_hash_run(uint64_t hash, const char *run) {
  hash += scan_hash_words(scan_word(run), scan_word(run + 8));
  return hash << 23 | hash >> 41;
}

SCAN_INLINE uint64_t scan_hash(const char *bytes, size_t length) {
  uint64_t hash = 0;
  for (; length > SCAN_BYTES; bytes += SCAN_BYTES, length -= SCAN_BYTES) hash = scan_hash_run(hash, bytes);
  return scan_hash_words(scan_padded_word(bytes, length, 0) + hash, scan_padded_word(bytes, length, 8));
}

SCAN_INLINE bool scan_equal(const char *a, const char *b, size_t length) {
  for (;; a += SCAN_BYTES, b += SCAN_BYTES, length -= SCAN_BYTES) {
    unsigned same = lowest_bit(~host_gather_flags(scan_load(a) == scan_load(b)));
    if (same >= length) return true;
    if (same < SCAN_BYTES) return false;
  }
}

#endif
