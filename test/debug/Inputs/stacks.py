"""A gdb script. Runs a program twice, as two compilers built it, and stops at each call of `observe`. The stack must
have the same functions at the same lines in both, and each number that both builds can show must be the same."""

import os

from launch import launch

gdb = __import__("gdb")
HITS = int(os.environ.get("HITS", "200"))


def numbers(name, value):
    kind = value.type.strip_typedefs()
    if kind.code in (gdb.TYPE_CODE_INT, gdb.TYPE_CODE_FLT, gdb.TYPE_CODE_ENUM, gdb.TYPE_CODE_BOOL):
        yield name, str(value)
    elif kind.code == gdb.TYPE_CODE_STRUCT:
        for field in kind.fields():
            if field.name and hasattr(field, "bitpos"):
                yield from numbers(f"{name}.{field.name}", value[field])


def variables(frame):
    block = frame.block()
    while block:
        for symbol in block:
            if (symbol.is_variable or symbol.is_argument) and symbol.needs_frame:
                try:
                    yield from numbers(f"{symbol.name}:{symbol.line}", symbol.value(frame))
                except gdb.error:
                    continue
        block = None if block.function else block.superblock


def watch(program):
    launch(program)
    point = gdb.Breakpoint("*observe", internal=True)
    stacks, values = [], {}
    gdb.execute("continue", to_string=True)
    while gdb.selected_inferior().pid:
        frame, stack = gdb.newest_frame().older(), []
        while frame and frame.function():
            stack.append((frame.name(), frame.find_sal().line))
            values.update({(len(stacks), len(stack), *stack[-1], name): text
                           for name, text in variables(frame) if not text.startswith("<")})
            frame = frame.older()
        stacks.append(stack)
        gdb.execute("continue" if len(stacks) < HITS else "kill", to_string=True)
    point.delete()
    return stacks, values


(our_stacks, ours), (their_stacks, theirs) = (watch(os.environ[name]) for name in ("OURS", "THEIRS"))
for hit, (our_stack, their_stack) in enumerate(zip(our_stacks, their_stacks, strict=True)):
    if our_stack != their_stack:
        print("differs:", hit, our_stack, their_stack)
shared = sorted(ours.keys() & theirs.keys())
for key in shared:
    if ours[key] != theirs[key]:
        print("differs:", key, ours[key], theirs[key])
print(f"compared {len(shared)} of the {len(theirs)} values that the other build shows")
