#include <stdint.h>

/* The callees take and return whole registers, to see and to spoil the bits above an i16. */
static int unextended;

uint32_t same16(uint32_t x) { return x | 0xdead0000; }

uint32_t same16_zext_in(uint32_t x) {
  unextended += x != 0x8123;
  return x | 0xdead0000;
}

uint32_t same32(uint32_t x) {
  unextended += x != 0x8123;
  return x;
}

void *construct(void *object) {
  ++*(int *)object;
  return object;
}

uint32_t widen_result(uint32_t), widen_argument(uint32_t), extension_lost(uint32_t);
void *construct_twice(void *);

int main(void) {
  int object = 0;
  return (uint16_t)widen_result(0xbeef8123) != 0x8123 || (uint16_t)widen_argument(0xbeef8123) != 0x8123 ||
         (uint16_t)extension_lost(0x8123) != 0x8123 || construct_twice(&object) != &object || object != 2 || unextended;
}
