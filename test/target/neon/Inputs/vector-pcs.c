#include <arm_neon.h>
__attribute__((aarch64_vector_pcs)) void callee(void);
void plain(void) {
  __asm__ volatile("movi v16.16b,#0\nmovi v17.16b,#0\nmovi v18.16b,#0\nmovi v19.16b,#0\nmovi v20.16b,#0\nmovi "
                   "v21.16b,#0\nmovi v22.16b,#0\nmovi v23.16b,#0" ::
                       : "v16", "v17", "v18", "v19", "v20", "v21", "v22", "v23");
}
int check(void) {
  register uint32x4_t v __asm__("v16") = vdupq_n_u32(7);
  __asm__ volatile("" : "+w"(v));
  callee();
  __asm__ volatile("" : "+w"(v));
  return vgetq_lane_u32(v, 3) != 7;
}
