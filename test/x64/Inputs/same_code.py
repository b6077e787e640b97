"""Usage: same_code.py BELAY [FLAG]... MODULE. Fails unless GNU as makes the code of belay's object from its text."""

import subprocess
import sys
import tempfile
from itertools import zip_longest


def disassemble(path):
    """Links first, since the assembler fills in some fields that belay leaves to the linker."""
    linker = ["x86_64-linux-gnu-ld", "-e0", "--unresolved-symbols=ignore-all"]
    subprocess.run([*linker, path, "-o", f"{path}.x"], check=True)
    dump = subprocess.check_output(["x86_64-linux-gnu-objdump", "-d", "--insn-width=15", f"{path}.x"], text=True)
    return [line.split("#")[0].split("<")[0] for line in dump.splitlines() if "\t" in line]


with tempfile.TemporaryDirectory() as scratch:
    belay = [*sys.argv[1:], "-mtriple=x86_64-linux-gnu", "-function-sections"]
    subprocess.run([*belay, "-filetype=obj", "-o", f"{scratch}/ours.o"], check=True)
    subprocess.run([*belay, "-filetype=asm", "-o", f"{scratch}/text.s"], check=True)
    subprocess.run(["x86_64-linux-gnu-as", f"{scratch}/text.s", "-o", f"{scratch}/theirs.o"], check=True)
    ours, theirs = disassemble(f"{scratch}/ours.o"), disassemble(f"{scratch}/theirs.o")
    if not ours:
        sys.exit("there is no code")
    for line, other in zip_longest(ours, theirs):
        if line != other:
            sys.exit(f"we have {line}, but the assembler has {other}")
