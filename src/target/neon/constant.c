/* The constant vectors that need no memory. */
#include "target/neon/neon.h"

bool neon_match_byte(const uint8_t bytes[16], NeonByte *byte) {
  for (uint8_t log_size = 0; log_size < 3; log_size++) {
    size_t size = (size_t)1 << log_size;
    if (memcmp(bytes, bytes + size, 16 - size) != 0) continue;
    uint32_t lane = 0;
    memcpy(&lane, bytes, size);
    for (unsigned inverts = 0; inverts < 2; inverts++, lane ^= (uint32_t)low_bits(8U << log_size)) {
      uint8_t shift = lane ? lowest_bit(lane) & ~7U : 0;
      *byte = (NeonByte){(uint8_t)(lane >> shift), shift, log_size, inverts};
      if (lane >> shift <= UINT8_MAX) return true;
    }
  }
  return false;
}
