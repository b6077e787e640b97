"""conventions.py BELAY: compares, for each convention that belay accepts, which registers its code and llc's touch.

The function clobbers every register, so its code names just those that it preserves."""

import re
import subprocess
import sys

TARGETS = {
    "x86_64-linux-gnu": ["rax", "rbx", "rcx", "rdx", "rsi", "rdi", "rbp", *(f"r{i}" for i in range(8, 16)),
                         *(f"xmm{i}" for i in range(16))],
    "aarch64-linux-gnu": [*(f"x{i}" for i in range(29) if i not in (16, 17)), *(f"v{i}" for i in range(32))],
    "armv7-linux-gnueabihf": [*(f"r{i}" for i in range(12)), *(f"d{i}" for i in range(16))],
}
WITHOUT_PEER = {"aarch64-linux-gnu": {9}, "armv7-linux-gnueabihf": {9, 21}}
ASSIGNED = [0, 8, 9, 10, 11, *range(14, 22), *range(64, 128)]  # But for anyregcc, which is for patch points.


def saved_registers(command: list[str], source: str, names: list[str]) -> set[str] | None:
    done = subprocess.run(command, input=source, capture_output=True, text=True)
    if done.returncode:
        assert command[0] == "llc-22" or (done.returncode == 1 and ":1:" in done.stderr), done.stderr
        return None
    code = " ".join(line for line in done.stdout.splitlines() if re.match(r"\t[a-z]", line))
    code = re.sub(r"\bd(\d+)-d(\d+)", lambda m: " ".join(f"d{i}" for i in range(int(m[1]), int(m[2]) + 1)), code)
    words = set(re.findall(r"\w+", re.sub(r"\b(sl|fp)\b", lambda m: {"sl": "r10", "fp": "r11"}[m[1]], code)))
    if "v0" in names:
        names = [*names, *(f"{width}{i}" for width in "dq" for i in range(32))]
    return words & set(names) - {"rax"}  # Both push that to align the stack.


for triple, names in TARGETS.items():
    clobbers = ",".join(f"~{{{name}}}" for name in names)
    accepted = 0
    for number in ASSIGNED:
        source = f'define cc {number} void @f() {{ call void asm sideeffect "", "{clobbers}"() ret void }}'
        ours = saved_registers([sys.argv[1], "--check", f"-mtriple={triple}"], source, names)
        if ours is None or number in WITHOUT_PEER.get(triple, ()):
            continue
        accepted += 1
        theirs = saved_registers(["llc-22", f"-mtriple={triple}"], source, names)
        assert ours == theirs, (triple, number, theirs is not None and sorted(ours ^ theirs))
    assert accepted >= 10, triple
