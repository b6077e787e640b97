#!/usr/bin/env python3
"""Random control flow in the shapes that the optimizer's scalar passes look for, compared with an unoptimized run.

Blocks are short or empty, phis may have one entry, two edges may join the same blocks, and branches test the same few
values against the same few constants. So there is much to merge, skip, thread, convert to selects and forward. Some
functions are large enough for combining to skip the blocks that have not changed.
"""

import random
import sys

from comparison import compare_modules

PREDICATES = ["eq", "ne", "eq", "ne", "ult", "ugt", "ule", "slt", "sgt", "sge"]
OPERATIONS = ["add", "sub", "and", "or", "xor", "mul"]
FUNCTIONS, CALLS, CELLS = 12, 24, 4

PRELUDE = f"""
@cells = global [{CELLS} x i32] zeroinitializer
@sum = global i32 0
@fuel = global i32 0
@format = constant [7 x i8] c"%s %x\\0A\\00"
declare i32 @printf(ptr, ...)

define void @mix(i32 %value) noinline {{
  %old = load i32, ptr @sum
  %scaled = mul i32 %old, 31
  %new = add i32 %scaled, %value
  store i32 %new, ptr @sum
  ret void
}}

define void @bump(ptr %cell) noinline {{
  %old = load i32, ptr %cell
  %new = add i32 %old, 1
  store i32 %new, ptr %cell
  call void @mix(i32 %old)
  ret void
}}
"""


class Function:
    def __init__(self, rng, name):
        self.rng, self.name, self.count = rng, name, 0
        self.size = rng.choice([4, 6, 8, 12, 20, 40, 90])
        self.successors = [self.choose_successors(block) for block in range(self.size)]
        if rng.random() < 0.6:
            self.nest(0, self.size - 1, self.size - 1)
        # A function with few kinds of instruction has blocks that are alike.
        self.palette = [rng.random() for _ in range(rng.choice([1, 2, 4, 50]))]
        self.lengths = rng.choice([[0, 0, 0, 1], [0, 1], [0, 0, 0, 1, 1, 1, 2, 3, 6]])
        self.reached = [0]
        for block in self.reached:
            self.reached += [to for to in dict.fromkeys(self.successors[block]) if to not in self.reached]
        self.entries = {to: [block for block in self.reached for each in self.successors[block] if each == to]
                        for to in self.reached}
        self.dominators = self.find_dominators()
        self.defined = {}

    def choose_successors(self, block):
        rng, last = self.rng, self.size - 1
        if block == last or (block > 2 and rng.random() < 0.02):
            return []
        if block > 1 and rng.random() < 0.07:
            return [rng.randint(max(1, block - 8), block), block + 1]
        reach = rng.choice([2, 2, 3, 6])
        ways = [min(last, block + rng.randint(1, reach)) for _ in range(rng.choice([1, 1, 2, 2, 2, 2, 4]))]
        if len(ways) > 1 and rng.random() < 0.8:
            ways[rng.randrange(len(ways))] = block + 1
        return ways

    def nest(self, first, end, way_out):
        """Makes the blocks from `first` up to `end` a sequence of diamonds and triangles, with others within them."""
        rng = self.rng
        while first < end:
            join = min(end, first + rng.choice([1, 2, 3, 3, 5, 9]))
            middle, after = rng.randint(first + 1, join), join if join < end else way_out
            arms = [start if start < stop else after for start, stop in ((first + 1, middle), (middle, join))]
            self.successors[first] = [after] if join == first + 1 and rng.random() < 0.9 else rng.sample(arms, 2)
            self.nest(first + 1, middle, after)
            self.nest(middle, join, after)
            first = join
            if rng.random() < 0.15 and first < end - 1:
                first += 1  # It keeps its arbitrary edges.

    def find_dominators(self):
        dominators = {block: set(self.reached) for block in self.reached}
        dominators[0], before = {0}, None
        while dominators != before:
            before = dict(dominators)
            for block in self.reached[1:]:
                dominators[block] = set.intersection(*(dominators[each] for each in self.entries[block])) | {block}
        return dominators

    def pick(self, block, kind, constants=0.2):
        """One of the latest values that dominate the block, as a rule."""
        rng = self.rng
        above = sorted(self.dominators[block], key=lambda each: len(self.dominators[each]))
        values = [name for each in above for name, own in self.defined[each] if own == kind]
        if rng.random() < constants or not values:
            cell = f"getelementptr (i32, ptr @cells, i64 {rng.randrange(CELLS)})"
            return {"i1": rng.choice(["true", "false"]), "ptr": cell}.get(kind, str(rng.randint(-1, 4)))
        return rng.choice(values[-rng.choice([1, 1, 2, 4, len(values)]):])

    def define(self, block, kind):
        self.count += 1
        self.defined[block].append((f"%v{self.count}", kind))
        return f"%v{self.count}"

    def compare(self, block):
        kind = self.rng.choice(["i32"] * 6 + ["i8", "ptr"])
        predicate = self.rng.choice(PREDICATES[:2] if kind == "ptr" else PREDICATES)
        return "i1", f"icmp {predicate} {kind} {self.pick(block, kind, 0)}, {self.pick(block, kind, 0.7)}"

    def instruction(self, block):
        """Its type, or None if it has no value; and its text."""
        rng, kind = self.rng, self.rng.choice(["i32", "i32", "i1", "ptr"])
        word, other, truth, cell = (self.pick(block, each) for each in ("i32", "i32", "i1", "ptr"))
        choices = [
            self.compare(block),
            ("i32", f"{rng.choice(OPERATIONS)} i32 {word}, {other}"),
            ("i32", f"{rng.choice(['add', 'and', 'shl', 'lshr', 'ashr'])} i32 {word}, {rng.randint(1, 3)}"),
            ("i1", f"{rng.choice(['and', 'or', 'xor'])} i1 {truth}, {self.pick(block, 'i1')}"),
            ("i32", f"{rng.choice(['zext', 'sext'])} " + rng.choice([f"i1 {truth}", f"i8 {self.pick(block, 'i8')}"])
             + " to i32"),
            ("i8", rng.choice([f"trunc i32 {word} to i8", f"load i8, ptr {cell}"])),
            (kind, f"select i1 {truth}, {kind} {self.pick(block, kind)}, {kind} {self.pick(block, kind)}"),
            ("ptr", f"getelementptr inbounds [{CELLS} x i32], ptr {rng.choice(['@cells', '%own'])}, i32 0, "
                    f"i32 {rng.randrange(CELLS)}"),
            ("i32", f"load i32, ptr {cell}"),
            ("i32", f"load i32, ptr {cell}"),
            (None, f"store i32 {word}, ptr {cell}"),
            (None, rng.choice([f"store i32 {word}, ptr {cell}", f"store i8 {self.pick(block, 'i8')}, ptr {cell}"])),
            (None, rng.choice([f"call void @mix(i32 {word})"] * 2 + [f"call void @bump(ptr {cell})"])),
        ]
        return choices[int(rng.choice(self.palette) * len(choices))]

    def emit(self, block, kind, text):
        return f"{self.define(block, kind)} = {text}" if kind else text

    def ending(self, block):
        rng, ways = self.rng, self.successors[block]
        labels = [f"label %b{to}" for to in ways]
        if len(ways) < 2:
            return [f"br {labels[0]}" if ways else f"ret i32 {self.pick(block, 'i32')}"]
        if ways[0] <= block:
            return [f"%fuel{block} = load i32, ptr @fuel", f"%less{block} = add i32 %fuel{block}, -1",
                    f"store i32 %less{block}, ptr @fuel", f"%again{block} = icmp sgt i32 %fuel{block}, 0",
                    f"br i1 %again{block}, {labels[0]}, {labels[1]}"]
        if len(ways) > 2:
            cases = " ".join(f"i32 {case}, {label}" for case, label in zip(rng.sample(range(-1, 5), 3), labels[1:]))
            return [f"switch i32 {self.pick(block, 'i32', 0)}, {labels[0]} [{cases}]"]
        test = [self.emit(block, *self.compare(block))] if rng.random() < 0.6 else []
        truth = self.defined[block][-1][0] if test else self.pick(block, "i1", 0.02)
        return test + [f"br i1 {truth}, {labels[0]}, {labels[1]}"]

    def text(self):
        rng, phis, bodies = self.rng, {}, {}
        for block in self.reached:
            self.defined[block] = [] if block else [("%x", "i32"), ("%y", "i32"), ("%p", "ptr"), ("%own", "ptr")]
            kinds = rng.choices(["i32", "i32", "i1", "ptr"], k=rng.choice([0, 0, 1, 1, 2]) if block else 0)
            phis[block] = [(self.define(block, kind), kind) for kind in kinds]
            length = rng.choice(self.lengths)
            bodies[block] = [self.emit(block, *self.instruction(block)) for _ in range(length)] + self.ending(block)
        bodies[0][:0] = [f"%own = alloca [{CELLS} x i32]", f"store [{CELLS} x i32] zeroinitializer, ptr %own"]
        lines = [f"define i32 @{self.name}(i32 %x, i32 %y, ptr %p) noinline {{"]
        for block in self.reached:
            lines.append(f"b{block}:")
            for name, kind in phis[block]:
                values = {each: self.pick(each, kind, 0.3) for each in self.entries[block]}
                if rng.random() < 0.15:
                    above = max(self.dominators[block] - {block}, key=lambda each: len(self.dominators[each]))
                    values = dict.fromkeys(values, self.pick(above, kind))
                entries = ", ".join(f"[ {values[each]}, %b{each} ]" for each in self.entries[block])
                lines.append(f"  {name} = phi {kind} {entries}")
            lines += ["  " + line for line in bodies[block]]
        lines.append("}")
        for block in self.reached[1:] if rng.random() < 0.15 else []:
            if rng.random() < 0.4:
                lines.append(f"@{self.name}.b{block} = global ptr blockaddress(@{self.name}, %b{block})")
        return "\n".join(lines)


def make_module(seed):
    """Its `main` prints a line for each function, with a sum of all that the calls did."""
    rng = random.Random(seed)
    parts, main = [PRELUDE], ["define i32 @main() noinline optnone {"]
    for number in range(FUNCTIONS):
        name = f"f{number:02}"
        parts += [Function(rng, name).text(), f'@{name}.name = constant [4 x i8] c"{name}\\00"']
        for call in range(CALLS):
            cell = f"getelementptr (i32, ptr @cells, i64 {rng.randrange(CELLS)})"
            arguments = f"i32 {rng.randint(-2, 5)}, i32 {rng.randint(-2, 5)}, ptr {cell}"
            main += [f"store i32 {rng.randrange(12)}, ptr @fuel", f"store i32 {rng.randint(-1, 4)}, ptr {cell}",
                     f"%{name}.{call} = call i32 @{name}({arguments})",
                     f"call void @mix(i32 %{name}.{call})",
                     f"call void @bump(ptr getelementptr (i32, ptr @cells, i64 {call % CELLS}))"]
        main += [f"%{name} = load i32, ptr @sum",
                 f"call i32 (ptr, ...) @printf(ptr @format, ptr @{name}.name, i32 %{name})"]
    return "\n".join(parts + main + ["ret i32 0", "}", ""])


if __name__ == "__main__":
    sys.exit(compare_modules(make_module, __doc__))
