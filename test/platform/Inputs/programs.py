"""programs.py BELAY SYSTEM [PROGRAM...]: runs the programs in programs/ on one of systems.py's. Each prints "ok".

One that tests SIDE is two modules, and each is also run against llc's build of the other. Each goes through
assembly text too, with debug information, which llvm-dwarfdump must find no fault in. `// flags:` are for clang,
and `// platforms:` is a pattern for the systems that it is for.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parents[1] / "tools"))
belay, system = sys.argv[1], __import__("systems").SYSTEMS[sys.argv[2]]


def execute(*command):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=120)
    assert not done.returncode, f"{' '.join(done.args)}: status {done.returncode}\n{done.stdout}{done.stderr}"
    return done.stdout


def header(source, key):
    return re.findall(rf"^// {key}: (.*)", source.read_text(), re.M)


def build(source, side, folder):
    """Returns belay's object, the one made from its text, and llc's."""
    flags = header(source, "flags")
    module, text, ours, assembled, theirs = (folder / f"{side}.{end}" for end in ("ll", "s", "o", "s.o", "llc.o"))
    clang = [*system.cc, "-O2", "-I", HERE, *" ".join(flags).split()]
    execute(*clang, f"-DSIDE={side}", "-gdwarf", "-S", "-emit-llvm", source, "-o", module)
    execute(belay, "--check", "-filetype=obj", module, "-o", ours)
    execute(belay, "--check", "-filetype=asm", module, "-o", text)
    execute(*system.cc, "-c", text, "-o", assembled)
    execute("llvm-dwarfdump-22", "--verify", ours, assembled)
    if "SIDE" in source.read_text():
        execute("llc-22", "-O1", "-filetype=obj", module, "-o", theirs)
    return ours, assembled, theirs


with tempfile.TemporaryDirectory() as scratch:
    folder = Path(scratch)
    support = [folder / "check.o", folder / "registers.o"]
    for source, obj in zip(("check.c", "registers.S"), support):
        execute(*system.cc, "-O2", "-fno-builtin", "-c", HERE / source, "-o", obj)
    for name in sys.argv[3:] or sorted(path.name for path in (HERE / "programs").glob("[!.]*")):
        source = HERE / "programs" / name
        if not all(re.search(pattern, sys.argv[2]) for pattern in header(source, "platforms")):
            continue
        sides = [build(source, side, folder) for side in ((1, 2) if "SIDE" in source.read_text() else (1,))]
        builds = [[side[0] for side in sides], [side[1] for side in sides]]
        builds += [[sides[0][0], sides[1][2]], [sides[0][2], sides[1][0]]] if len(sides) == 2 else []
        for number, objects in enumerate(builds):
            for linker in system.linkers if not number else [system.linkers[number % len(system.linkers)]]:
                execute(*system.link(objects + support, folder / "program.exe", linker))
                assert execute(*system.emulator, folder / "program.exe") == "ok\n", (name, objects, linker)
