/* x86-64 in COFF. */
#include "object/coff/machine.h"
#include "target/x64/x64.h"

enum { ADDR64 = 1, ADDR32, ADDR32NB, REL32, SECTION = 10, SECREL };

/* The first row for a type of COFF's says how it is read. */
static const CoffRelocationForm forms[] = {
    {X64_RELOCATE_64, ADDR64, 8, 0},       {X64_RELOCATE_32, ADDR32, 4, 0},
    {X64_RELOCATE_32S, ADDR32, 4, 0},      {X64_RELOCATE_IMAGE32, ADDR32NB, 4, 0},
    {X64_RELOCATE_PC32, REL32, 4, 4},      {X64_RELOCATE_PLT32, REL32, 4, 4},
    {X64_RELOCATE_SECTION, SECTION, 2, 0}, {X64_RELOCATE_DTPOFF32, SECREL, 4, 0},
    {X64_RELOCATE_DTPOFF64, SECREL, 4, 0}, {0},
};

const CoffMachine x64_coff = {IMAGE_FILE_MACHINE_AMD64, "x86-64", forms};
