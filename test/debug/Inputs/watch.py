"""A gdb script. Runs a program twice, as two compilers built it, and stops each time a function is
entered. Every integer or float variable of its callers that both builds can show must have the same value in both."""

import os
import re

from launch import launch

gdb = __import__("gdb")
HITS_PER_FUNCTION = int(os.environ.get("HITS", "12"))


def variables(frame):
    block = frame.block()
    while block:
        for symbol in block:
            if (symbol.is_variable or symbol.is_argument) and symbol.needs_frame:
                yield symbol
        block = None if block.function else block.superblock


def snapshot(seen, hit):
    frame, depth = gdb.newest_frame(), 0
    while frame.type() == gdb.INLINE_FRAME:
        frame = frame.older()
    frame = frame.older()
    while frame and frame.function() and depth < 4:
        for symbol in variables(frame):
            if symbol.type.strip_typedefs().code in (gdb.TYPE_CODE_INT, gdb.TYPE_CODE_FLT, gdb.TYPE_CODE_ENUM):
                try:
                    text = str(symbol.value(frame))
                except gdb.error:
                    continue
                if "optimized" not in text:
                    seen[hit, depth, frame.name(), frame.find_sal().line, symbol.name, symbol.line] = text
        frame, depth = frame.older(), depth + 1


def watch(program, functions):
    launch(program)
    points = {name: gdb.Breakpoint(f"*{name}", internal=True) for name in functions}
    seen, counts = {}, dict.fromkeys(functions, 0)
    while gdb.selected_inferior().pid:
        for name, point in points.items():
            if point.enabled and point.hit_count > counts[name]:
                counts[name] += 1
                snapshot(seen, (name, counts[name]))
                point.enabled = counts[name] < HITS_PER_FUNCTION
        gdb.execute("continue", to_string=True)
    for point in points.values():
        point.delete()
    return seen


with open(os.environ["MODULE"]) as module:
    names = re.findall(r"^define [^@]*@(\w+)\(", module.read(), re.M)
ours, theirs = (watch(os.environ[name], names) for name in ("OURS", "THEIRS"))
shared = sorted(ours.keys() & theirs.keys())
for key in shared:
    if ours[key] != theirs[key]:
        print("differs:", key, ours[key], theirs[key])
print(f"compared {len(shared)} of the {len(theirs)} values that the other build shows")
