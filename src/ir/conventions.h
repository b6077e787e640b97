/* Calling conventions: LLVM's numbers and keywords. Any other number may occur too. */
#ifndef BELAY_IR_CONVENTIONS_H
#define BELAY_IR_CONVENTIONS_H

#include <stdint.h>

// clang-format off
#define IR_CONVENTIONS(X) \
  X(C, 0, "ccc") X(FAST, 8, "fastcc") X(COLD, 9, "coldcc") X(GHC, 10, "ghccc") X(ANYREG, 13, "anyregcc") \
  X(PRESERVE_MOST, 14, "preserve_mostcc") X(PRESERVE_ALL, 15, "preserve_allcc") X(SWIFT, 16, "swiftcc") \
  X(CXX_FAST_TLS, 17, "cxx_fast_tlscc") X(TAIL, 18, "tailcc") X(CFGUARD_CHECK, 19, "cfguard_checkcc") \
  X(SWIFT_TAIL, 20, "swifttailcc") X(PRESERVE_NONE, 21, "preserve_nonecc") X(GRAAL, 107, "graalcc") \
  \
  X(X86_STDCALL, 64, "x86_stdcallcc") X(X86_FASTCALL, 65, "x86_fastcallcc") X(X86_THISCALL, 70, "x86_thiscallcc") \
  X(INTEL_OPENCL, 77, "intel_ocl_bicc") X(X86_64_SYSV, 78, "x86_64_sysvcc") X(WIN64, 79, "win64cc") \
  X(X86_VECTORCALL, 80, "x86_vectorcallcc") X(HHVM, 81, "hhvmcc") X(HHVM_C, 82, "hhvm_ccc") \
  X(X86_INTERRUPT, 83, "x86_intrcc") X(X86_REGCALL, 92, "x86_regcallcc") \
  \
  X(ARM_APCS, 66, "arm_apcscc") X(ARM_AAPCS, 67, "arm_aapcscc") X(ARM_AAPCS_VFP, 68, "arm_aapcs_vfpcc") \
  X(AARCH64_VECTOR, 97, "aarch64_vector_pcs") X(AARCH64_SVE, 98, "aarch64_sve_vector_pcs") \
  X(AARCH64_SME_X0, 102, "aarch64_sme_preservemost_from_x0") X(AARCH64_SME_X1, 111, "aarch64_sme_preservemost_from_x1") \
  X(AARCH64_SME_X2, 103, "aarch64_sme_preservemost_from_x2") \
  \
  X(MSP430_INTERRUPT, 69, "msp430_intrcc") X(PTX_KERNEL, 71, "ptx_kernel") X(PTX_DEVICE, 72, "ptx_device") \
  X(SPIR_FUNCTION, 75, "spir_func") X(SPIR_KERNEL, 76, "spir_kernel") X(AVR_INTERRUPT, 84, "avr_intrcc") \
  X(AVR_SIGNAL, 85, "avr_signalcc") X(AMDGPU_VS, 87, "amdgpu_vs") X(AMDGPU_GS, 88, "amdgpu_gs") \
  X(AMDGPU_PS, 89, "amdgpu_ps") X(AMDGPU_CS, 90, "amdgpu_cs") X(AMDGPU_KERNEL, 91, "amdgpu_kernel") \
  X(AMDGPU_HS, 93, "amdgpu_hs") X(AMDGPU_LS, 95, "amdgpu_ls") X(AMDGPU_ES, 96, "amdgpu_es") \
  X(AMDGPU_GFX, 100, "amdgpu_gfx") X(AMDGPU_CHAIN, 104, "amdgpu_cs_chain") \
  X(AMDGPU_CHAIN_PRESERVE, 105, "amdgpu_cs_chain_preserve") X(AMDGPU_WHOLE_WAVE, 124, "amdgpu_gfx_whole_wave") \
  X(M68K_RTD, 106, "m68k_rtdcc") X(RISCV_VECTOR, 110, "riscv_vector_cc") \
  X(CHERIOT_CALL, 125, "cheriot_compartmentcallcc") X(CHERIOT_CALLEE, 126, "cheriot_compartmentcalleecc") \
  X(CHERIOT_LIBRARY, 127, "cheriot_librarycallcc")

typedef enum IrConvention {
#define X(name, number, spelling) IR_CC_##name = (number),
  IR_CONVENTIONS(X)
#undef X
} IrConvention;
// clang-format on

/* The keyword for a convention, or NULL if it has only a number. */
const char *ir_convention_name(uint32_t convention);

#endif
