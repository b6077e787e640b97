#!/usr/bin/env python3
"""check_includes.py [ROOT]: checks that the includes in src/ and runtime/ respect the layers.

- A folder of src/ includes only itself and those before it in ORDER. So no stage includes target/ or platform/.
- There is no cycle among folders, subfolders included.
- A subfolder of host/, target/ or platform/ is one system's or one architecture's, and private to that folder.
- Only src/host/ and runtime/system_*.c include the system's headers, and runtime/ includes nothing of src/.
"""

import graphlib
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

ORDER = """
    support host ir read link write graph analysis opt lower gc dag mir select regalloc emit asm section map debug
    check object target platform driver jit api llvm cli
""".split()

INTERCHANGEABLE = {"host", "target", "platform"}

# Standard C, less the headers that ask the system: signal.h, threads.h and time.h. Then those of the compiler itself.
PORTABLE_HEADERS = {
    f"{name}.h"
    for name in """
        assert complex ctype errno fenv float inttypes iso646 limits locale math setjmp stdalign stdarg stdatomic
        stdbool stddef stdint stdio stdlib stdnoreturn string tgmath uchar wchar wctype
        sanitizer/asan_interface unwind
    """.split()
}


class Include(NamedTuple):
    source: PurePosixPath  # From the root, as `header` is.
    line: int
    name: str
    header: PurePosixPath | None  # None if it is not the project's.

    def __str__(self) -> str:
        return f"{self.source}:{self.line}: {self.name}"


def read_includes(root: Path) -> Iterator[Include]:
    for path in sorted(path for top in ("src", "runtime") for path in (root / top).rglob("*.[ch]")):
        source = PurePosixPath(path.relative_to(root).as_posix())
        for number, line in enumerate(path.read_text().splitlines(), 1):
            if match := re.match(r'\s*#\s*include\s*(["<])(.*?)[">]', line):
                folders = [str(source.parent)] * (match[1] == '"') + ["src", "include"]
                places = (PurePosixPath(os.path.normpath(f"{folder}/{match[2]}")) for folder in folders)
                yield Include(source, number, match[2], next((p for p in places if (root / p).is_file()), None))


def layer_of(path: PurePosixPath) -> str | None:
    return path.parts[1] if path.parts[0] == "src" else None


def fault_of(include: Include) -> str | None:
    own = layer_of(include.source)
    if include.header is None:
        may_ask_system = own == "host" or include.source.match("runtime/system_*.c")
        return None if may_ask_system or include.name in PORTABLE_HEADERS else "is a system header"
    other = layer_of(include.header)
    if other is None or other == own:
        return None
    if own is None:
        return "is the compiler's, which the runtime does without"
    if own in ORDER and other in ORDER and ORDER.index(other) > ORDER.index(own):
        return f"points the wrong way: {other}/ comes after {own}/"
    if other in INTERCHANGEABLE and len(include.header.parts) > 3:
        return f"is private to {other}/"
    return None


def cycles_among(includes: list[Include]) -> Iterator[str]:
    """Takes one edge out of each cycle that it reports, until there is none."""
    edges: dict[PurePosixPath, dict[PurePosixPath, Include]] = {}
    for include in includes:
        if include.header and include.header.parent != include.source.parent:
            edges.setdefault(include.source.parent, {}).setdefault(include.header.parent, include)
    while True:
        try:
            graphlib.TopologicalSorter(edges).prepare()
            return
        except graphlib.CycleError as error:
            folders: list[PurePosixPath] = error.args[1][::-1]
            steps = [f"\n  {edges[user][used]}" for user, used in zip(folders, folders[1:])]
            yield f"a cycle among folders: {' -> '.join(map(str, folders))}{''.join(steps)}"
            del edges[folders[0]][folders[1]]


def find_faults(root: Path) -> Iterator[str]:
    for entry in sorted((root / "src").iterdir()):
        if entry.name not in ORDER and (entry.is_file() or any(entry.rglob("*.[ch]"))):
            yield f"src/{entry.name} has no place in the order"
    sound = []
    for include in read_includes(root):
        if fault := fault_of(include):
            yield f"{include} {fault}"
        else:
            sound.append(include)
    yield from cycles_among(sound)


if __name__ == "__main__":
    sys.exit("\n".join(find_faults(Path(sys.argv[1] if sys.argv[1:] else Path(__file__).parent.parent))) or 0)
