/* Every number that LLVM 22 has given to a calling convention. Any other means C, as it does to llc on x86-64. */
#include "target/conventions.h"

#define OWN ABI_OWN /* The architecture's abi.c describes it. */
#define AS_C ABI_AS_C
#define NO ABI_REFUSED

// clang-format off
static const struct {
  uint8_t first, last;
  uint8_t support[CONVENTION_COLUMNS];
} conventions[] = {
#define ONLY(number) number, number
  /*                             x86-64 AArch64 ARM */
  {ONLY(IR_CC_C),                {AS_C,  AS_C,  AS_C}},
  {ONLY(IR_CC_FAST),             {OWN,   AS_C,  AS_C}},
  {ONLY(IR_CC_COLD),             {OWN,   AS_C,  AS_C}},
  {ONLY(IR_CC_GHC),              {OWN,   OWN,   OWN}},
  {ONLY(11),                     {NO,    NO,    NO}},  /* HiPE */
  {ONLY(IR_CC_ANYREG),           {OWN,   OWN,   OWN}},
  {ONLY(IR_CC_PRESERVE_MOST),    {OWN,   OWN,   OWN}},
  {ONLY(IR_CC_PRESERVE_ALL),     {OWN,   OWN,   OWN}},
  {ONLY(IR_CC_SWIFT),            {OWN,   AS_C,  AS_C}},
  {ONLY(IR_CC_CXX_FAST_TLS),     {OWN,   OWN,   AS_C}},
  {ONLY(IR_CC_TAIL),             {OWN,   OWN,   OWN}},
  {ONLY(19),                     {NO,    NO,    NO}},  /* Windows' control flow guard */
  {ONLY(IR_CC_SWIFT_TAIL),       {OWN,   OWN,   OWN}},
  {ONLY(IR_CC_PRESERVE_NONE),    {OWN,   OWN,   AS_C}},
  {64, 65,                       {AS_C,  NO,    NO}},  /* stdcall and fastcall, which differ only on 32-bit x86 */
  {ONLY(66),                     {NO,    NO,    NO}},  /* APCS, which no EABI system has */
  {ONLY(IR_CC_ARM_AAPCS),        {NO,    NO,    OWN}},
  {ONLY(IR_CC_ARM_AAPCS_VFP),    {NO,    NO,    OWN}},
  {ONLY(69),                     {NO,    NO,    NO}},  /* MSP430 */
  {ONLY(70),                     {AS_C,  NO,    NO}},  /* thiscall, as stdcall */
  {71, 77,                       {NO,    NO,    NO}},  /* PTX, SPIR, Intel's OpenCL */
  {ONLY(IR_CC_X86_64_SYSV),      {OWN,   NO,    NO}},
  {ONLY(IR_CC_WIN64),            {OWN,   OWN,   NO}},
  {80, 96,                       {NO,    NO,    NO}},  /* vectorcall, HHVM, x86's interrupts, regcall; AVR, GPUs */
  {ONLY(IR_CC_AARCH64_VECTOR),   {NO,    OWN,   NO}},
  {98, 106,                      {NO,    NO,    NO}},  /* SVE, SME; WebAssembly, GPUs, 68000 */
  {ONLY(IR_CC_GRAAL),            {AS_C,  AS_C,  NO}},  /* But for the registers that it keeps. */
  {108, 127,                     {NO,    NO,    NO}},  /* Arm64EC, SME; RISC-V, GPUs, CHERIoT */
};
// clang-format on

void conventions_configure(DagTarget *target, ConventionColumn column) {
  for (size_t i = 0; i < COUNT_OF(conventions); i++)
    for (unsigned number = conventions[i].first; number <= conventions[i].last; number++)
      target->conventions[number] = conventions[i].support[column];
}
