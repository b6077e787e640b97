"""Prints a program of loops whose counters come near the ends of their types: inductions.py SEED COUNT

Each has a random step, test and guard, and compares its counter or checks it for overflow. This script works out each
result itself. It keeps the arguments with which a loop ends soon, and gives the step the flags that those never break.
The program prints the functions that are wrong, and fails if there are any.
"""

import operator
import random
import sys

RELATIONS = {"lt": operator.lt, "le": operator.le, "gt": operator.gt, "ge": operator.ge}
ORDERS = [sign + name for sign in "su" for name in RELATIONS]
PROBES = ["compare"] * 4 + ["sadd", "uadd", "ssub", "usub", "sext", "zext"]
MOST_TRIPS = 300


class Loop:
    def __init__(self, rng: random.Random):
        self.rng, self.bits = rng, rng.choice([8, 8, 16, 32, 32, 64])
        self.step = rng.choice([1, 1, 1, -1, -1, 2, -2, 3, 7, -5])
        relations = ["lt", "lt", "le"] if self.step > 0 else ["gt", "gt", "ge"]
        toward = [sign + name for sign in "su" for name in relations]
        self.test = rng.choice(toward + ["ne"] * 4 + [rng.choice(ORDERS)])
        self.guard = rng.choice([None, self.test, self.test, rng.choice(toward), rng.choice(ORDERS)])
        self.tested, self.tests_first = rng.choice(["i", "next"]), rng.random() < 0.4
        self.fixed = {name: self.near(0) for name in ("start", "bound") if rng.random() < 0.3}
        self.limit_guard = rng.choice([None, *ORDERS])
        self.probes = [(rng.choice(PROBES), rng.choice(ORDERS),
                        rng.choice([0, 0, 1, -1, 2, -3]), rng.choice(["start", "bound", "limit", 0, 1, self.near(0)]))
                       for _ in range(rng.choice([0, 1, 2, 3]))]
        self.flags = {flag for flag in ("nsw", "nuw") if rng.random() < 0.4}

    def wrap(self, number: int, sign: str = "u") -> int:
        number %= 1 << self.bits
        return number - (1 << self.bits) if sign == "s" and number >> self.bits - 1 else number

    def near(self, other: int) -> int:
        centre = self.rng.choice([0, 0, 1 << self.bits - 1, other, other])
        return self.wrap(centre + self.rng.choice([0, 1, -1, self.rng.randint(-40, 40)]))

    def holds(self, test: str, a: int, b: int) -> bool:
        if test == "ne":
            return self.wrap(a) != self.wrap(b)
        return RELATIONS[test[1:]](self.wrap(a, test[0]), self.wrap(b, test[0]))

    def overflows(self, sign: str, a: int, b: int, direction: int = 1) -> bool:
        exact = self.wrap(a, sign) + direction * self.wrap(b, sign)
        return exact != self.wrap(exact, sign)

    def probe(self, kind: str, order: str, own: int, other: int) -> int:
        if kind == "compare":
            return self.holds(order, own, other)
        if kind in ("sext", "zext"):
            return self.wrap(own, kind[0])
        return self.overflows(kind[0], own, other, 1 if kind.endswith("add") else -1)

    def run(self, values: dict[str, int]) -> int | None:
        """None if it takes too long, or breaks a flag."""
        i, total = values["start"], 0
        if self.guard and not self.holds(self.guard, i, values["bound"]):
            return 0
        if self.limit_guard and not self.holds(self.limit_guard, values["bound"], values["limit"]):
            return 0
        for trip in range(MOST_TRIPS):
            if any(self.overflows(flag[1], i, self.step) for flag in self.flags):
                return None
            stays = self.holds(self.test, i + self.step * (self.tested == "next"), values["bound"])
            for number, (kind, order, offset, other) in enumerate(self.probes * (stays or not self.tests_first)):
                total += self.probe(kind, order, i + offset, values.get(other, other)) << 9 * number
            if not stays:
                return (total + (trip << 40) + self.wrap(i)) % (1 << 64)
            i += self.step
        return None

    def probe_lines(self, names: dict[str, str]) -> list[str]:
        kind_of, lines = f"i{self.bits}", []
        for n, (kind, order, offset, other) in enumerate(self.probes):
            operands = f"%own{n}, {kind_of * (kind != 'compare')} {names.get(other) or self.wrap(other, 's')}"
            lines.append(f"%own{n} = add {kind_of} %i, {offset}")
            if kind in ("sext", "zext"):
                lines.append(f"%wide{n} = {kind if self.bits < 64 else 'bitcast'} {kind_of} %own{n} to i64")
            elif kind == "compare":
                lines.append(f"%bit{n} = icmp {order} {kind_of} {operands}")
            else:
                pair = f"{{ {kind_of}, i1 }}"
                lines += [f"%pair{n} = call {pair} @llvm.{kind}.with.overflow.{kind_of}({kind_of} {operands})",
                          f"%bit{n} = extractvalue {pair} %pair{n}, 1"]
            lines += [f"%wide{n} = zext i1 %bit{n} to i64"] * (kind not in ("sext", "zext"))
            lines += [f"%part{n} = shl i64 %wide{n}, {9 * n}", f"%total{n + 1} = add i64 %total{n}, %part{n}"]
        return lines

    def text(self, name: str) -> str:
        kind, last = f"i{self.bits}", f"%total{len(self.probes)}"
        names = {n: str(self.wrap(self.fixed[n], "s")) if n in self.fixed else f"%{n}"
                 for n in ("start", "bound", "limit")}
        guard = f"icmp {self.guard} {kind} {names['start']}, {names['bound']}" if self.guard else "or i1 true, true"
        limited = f"icmp {self.limit_guard} {kind} {names['bound']}, %limit" if self.limit_guard else "or i1 true, true"
        test = [f"%stays = icmp {self.test} {kind} %{self.tested}, {names['bound']}",
                f"br i1 %stays, label %{'body' if self.tests_first else 'loop'}, label %done"]
        body = [*self.probe_lines(names), "%later = add i64 %trip, 1"]
        trip = ["br label %body", "body:", *body, *test]
        if self.tests_first:
            trip = [*test, "body:", *body, "br label %loop"]
        return "\n".join([
            f"define i64 @{name}({kind} %start, {kind} %bound, {kind} %limit) noinline {{",
            f"%enters = {guard}", "br i1 %enters, label %entry, label %skip",
            "entry:", f"%fits = {limited}", "br i1 %fits, label %loop, label %skip",
            "loop:", f"%i = phi {kind} [ {names['start']}, %entry ], [ %next, %body ]",
            "%trip = phi i64 [ 0, %entry ], [ %later, %body ]", f"%total0 = phi i64 [ 0, %entry ], [ {last}, %body ]",
            f"%next = add {' '.join(sorted(self.flags))} {kind} %i, {self.step}",
            *trip,
            "done:", "%high = shl i64 %trip, 40", f"%sum = add i64 %high, {'%total0' if self.tests_first else last}",
            f"%end = {'zext' if self.bits < 64 else 'bitcast'} {kind} %i to i64", "%result = add i64 %sum, %end",
            "ret i64 %result", "skip:", "ret i64 0", "}"])

    def cases(self) -> dict[tuple[int, int, int], int]:
        found = {}
        for _ in range(40):
            start = self.fixed.get("start", self.near(self.fixed.get("bound", 0)))
            bound = self.fixed.get("bound", self.near(start))
            limit = self.near(bound)
            if (result := self.run({"start": start, "bound": bound, "limit": limit})) is not None:
                found[start, bound, limit] = result
        return found


# Each row of a table has three arguments and a result.
CHECK = """define i32 @check{seed}() noinline optnone {{
entry:
br label %loop
loop:
%row = phi i32 [ 0, %entry ], [ %next, %right ]
%at = getelementptr [4 x i64], ptr @table{seed}, i32 %row
%words = load [4 x i64], ptr %at
{arguments}
%wanted = extractvalue [4 x i64] %words, 3
%got = call i64 @f{seed}(i{bits} %a0, i{bits} %a1, i{bits} %a2)
%is_right = icmp eq i64 %got, %wanted
br i1 %is_right, label %right, label %wrong
right:
%next = add i32 %row, 1
%more = icmp ult i32 %next, {count}
br i1 %more, label %loop, label %done
wrong:
call i32 (ptr, ...) @printf(ptr @format, i32 {seed}, i32 %row)
ret i32 1
done:
ret i32 0
}}"""


def main() -> None:
    first, count = map(int, sys.argv[1:])
    print('@format = constant [12 x i8] c"f%d row %d\\0A\\00"', "declare i32 @printf(ptr, ...)", sep="\n")
    calls, status = [], "0"
    for seed in range(first, first + count):
        loop = Loop(random.Random(seed))
        if not (cases := loop.cases()):
            continue
        rows = ", ".join(f"[4 x i64] [{', '.join(f'i64 {n}' for n in (*key, value))}]" for key, value in cases.items())
        cast = "trunc" if loop.bits < 64 else "bitcast"
        arguments = "\n".join(f"%w{i} = extractvalue [4 x i64] %words, {i}\n%a{i} = {cast} i64 %w{i} to i{loop.bits}"
                              for i in range(3))
        print(loop.text(f"f{seed}"), f"@table{seed} = constant [{len(cases)} x [4 x i64]] [{rows}]", sep="\n")
        print(CHECK.format(seed=seed, arguments=arguments, bits=loop.bits, count=len(cases)))
        calls += [f"%r{seed} = call i32 @check{seed}()", f"%s{seed} = or i32 {status}, %r{seed}"]
        status = f"%s{seed}"
    print("define i32 @main() {", *calls, f"ret i32 {status}", "}", sep="\n")


if __name__ == "__main__":
    main()
