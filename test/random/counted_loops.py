"""Prints a C program of loops that invite every loop pass and both vectorizers: counted_loops.py SEED COUNT

It has no undefined behaviour, and prints a checksum for each function that is the same on every target. Each is called
with many counts, with arrays that overlap and that do not, and with bounds that its checks sometimes fail.
"""

import random
import sys

INTEGERS = ["uint8_t", "int8_t", "uint16_t", "int16_t", "uint32_t", "int32_t", "int32_t", "uint64_t", "int64_t"]
FLOATS = ["float", "double"]
PRAGMAS = ["unroll(disable)", "unroll_count(3)", "unroll_count(4)", "unroll(full)", "vectorize(enable)",
           "vectorize_width(2)", "vectorize_width(8) interleave_count(2)"]

# A start, a test and a step, and whether the counter can be negative. `n` is from 0 to 70, and `k` from -3 to 3.
HEADS = [("0", "{} < n", "{}++", False)] * 6 + [
    ("0", "{} != n", "{}++", False), ("1", "{} <= n", "{}++", False), ("k + 3", "{} < n", "{} += 2", False),
    ("0", "{} <= n", "{} += 3", False), ("n", "{} > 0", "{}--", False), ("n", "{} != 0", "{}--", False),
    ("0", "{} != 2 * (n / 2)", "{} += 2", False), ("0", "{} < 4", "{}++", False), ("2", "{} <= 8", "{} += 2", False),
    ("0", "{} < 64", "{}++", False), ("0", "{} < 21", "{}++", False), ("k + 3", "{} < k + 8", "{}++", False),
    ("n - 1", "{} >= 0", "{}--", True), ("k", "{} < n", "{}++", True), ("n", "{} > k", "{} -= 2", True),
]


class Function:
    def __init__(self, rng: random.Random):
        self.rng = rng
        self.is_narrow = rng.random() < 0.3
        pool = INTEGERS[:4] if self.is_narrow else rng.choice([INTEGERS, INTEGERS, INTEGERS + FLOATS, FLOATS])
        self.types = [rng.choice(pool)] * 3 if rng.random() < 0.6 else [rng.choice(pool) for _ in range(3)]
        self.is_restricted = rng.random() < 0.25
        self.wildness = rng.choice([0, 0, 0.1, 0.3])
        self.counters: list[str] = []
        self.own_index = ""

    def is_wild(self) -> bool:
        return self.rng.random() < self.wildness

    def index(self) -> str:
        rng = self.rng
        if self.own_index and not self.is_wild():
            return self.own_index
        if not self.counters or rng.random() < 0.08:
            return rng.choice(["0", "1", "k"])
        i = self.counters[-1]
        usual = [i] * 8 + [f"{i} + 1", f"{i} + 5", f"(int){i} - 1", f"(int){i} + k", f"n - (int){i}", f"(int){i} * k"]
        if len(self.counters) > 1:
            usual += [f"({kind}){self.counters[0]} * 2 + ({kind}){i}" for kind in ("intptr_t", "int")] * 3
        wild = [f"2 * {i}", f"3 * {i} + 1", f"{i} * 5", "j", f"(uint8_t)({i} + 250)"]
        return rng.choice(wild if self.is_wild() else usual)

    def element(self, array: int = -1) -> tuple[str, str]:
        array = self.rng.randrange(3) if array < 0 else array
        return f"{'abc'[array]}[{self.index()}]", self.types[array]

    def word(self, depth: int) -> str:
        """An expression that is safe to convert to any integer."""
        rng = self.rng
        if not depth or rng.random() < 0.2:
            text, kind = self.element()
            loaded = f"({text} > 3)" if kind in FLOATS else text
            others = ["k", "m", str(rng.randrange(300)), *self.counters]
            others += ["s", "j", f"table[{loaded} & 15]"] * self.is_wild()
            return loaded if rng.random() < 0.7 else rng.choice(others)
        x, y, wide = self.word(depth - 1), self.word(depth - 1), rng.choice(["uint32_t"] * 5 + ["uint64_t"])
        narrow, order = rng.choice(INTEGERS), rng.choice("<>")
        return rng.choice([f"(({wide}){x} {rng.choice('++-*&|^')} ({wide}){y})"] * 8 + [
            f"(({wide}){x} << {rng.randrange(12)})", f"(({narrow}){x} >> {rng.randrange(8)})", f"(({narrow}){x})",
            f"(({narrow}){x} {rng.choice('/%')} {rng.choice([3, 7, 8])})", f"(({wide}){x} >> ({y} & 7))",
            f"({self.condition(0)} ? ({narrow}){x} : ({narrow}){y})", f"({self.condition(0)})",
            f"__builtin_elementwise_{'min' if order == '<' else 'max'}(({narrow}){x}, ({narrow}){y})"])

    def small(self, depth: int, kind: str) -> str:
        """Arithmetic in int on narrow elements, which cannot overflow."""
        rng = self.rng
        if not depth:
            return rng.choice([f"({kind}){self.element()[0]}"] * 6 + [f"({kind})m", str(rng.randrange(-9, 300))])
        x, y = self.small(depth - 1, kind), self.small(rng.randrange(depth), kind)
        low, high = rng.choice([(0, 255), (-128, 127), (-32768, 32767), (3, 90)])
        products = [f"({x} * {y})"] * 4 if depth == 1 and kind != "uint16_t" else []
        return rng.choice([f"({x} {rng.choice('++--&|^')} {y})"] * 3 + products + [
            f"__builtin_abs({x} - {y})", f"({x} >> {rng.randrange(17)})",
            f"({x} {rng.choice('/%')} {rng.randint(2, 40)})",
            f"({x} {rng.choice(['<', '>=', '=='])} {y})", f"({x} < {y} ? {x} : {y})", f"({x} > {y} ? {x} - {y} : 0)",
            f"({x} > {high} ? {high} : {x} < {low} ? {low} : {x})", f"({x} % {rng.randint(3, 24)} == 0)",
            f"((uint8_t){x} * {rng.randrange(200)})", f"((uint8_t){x} << {rng.randrange(12)})"])

    def narrow_statement(self) -> str:
        rng, i = self.rng, self.counters[-1]
        kind = rng.choice(self.types)
        value = self.small(rng.choice([0, 1, 1, 2, 2]), kind)
        labels = [f"case {label}:" for label in rng.sample(range(8), 4)]
        return rng.choice([f"s += {value};", f"w += {value};"] * 2 + [f"{self.element(0)[0]} = {value};"] * 4 + [
            f"switch ({value} & 7) {{ {' '.join(labels[:3])} s += 3; break; "
            f"{labels[3]} x ^= m; break; default: w++; }}",
            f"{{ int v = {value}; if (v < least) least = v, x = {i}; }}",
            f"if (table[{value} & 15] < table[x & 15]) x = {i};",
            f"{{ uint64_t v = {value}, d = w >> (m & 63) | 1; w += v / d + v % d; }}"])

    def real(self, depth: int) -> str:
        """Products stay small, so that nothing becomes a NaN, whose bits differ between targets."""
        rng = self.rng
        if not depth:
            text, kind = self.element()
            return text if kind in FLOATS else f"({rng.choice(FLOATS)})({rng.choice(['int16_t', 'uint8_t'])}){text}"
        x, y = self.real(depth - 1), self.real(rng.randrange(depth))
        return rng.choice([f"({x} * 0.25f + {y} * 0.5f)", f"(({x} - {y}) / 3)",
                           f"({x} < {y} ? {x} : 1.5f)", f"(-{x} + k)"])

    def value(self, kind: str) -> str:
        return (self.real if kind in FLOATS else self.word)(self.rng.randrange(3))

    def condition(self, depth: int) -> str:
        rng = self.rng
        if rng.random() < 0.2:
            return rng.choice(["k > 0", "m & 1", "k != 1"])
        if self.counters and rng.random() < 0.2:
            return f"{self.counters[-1]} {rng.choice(['<', '<=', '>', '>='])} {rng.choice(['n', '(int)m', '0', '3'])}"
        kind = rng.choice(INTEGERS)
        return f"({kind}){self.word(depth)} {rng.choice(['<', '>', '==', '!=', '>='])} ({kind}){self.word(0)}"

    def store(self) -> str:
        target, kind = self.element(self.rng.choice([0, 0, 1]))
        return f"{target} = {self.value(kind)};"

    def fields(self, base: str, count: int) -> str:
        """The same statement for neighbouring elements, in any order, and perhaps with one left out."""
        rng, lines = self.rng, []
        seed, order = rng.random(), rng.sample(range(count), count) if rng.random() < 0.3 else list(range(count))
        for field in order[rng.random() < 0.15:]:
            self.own_index, self.rng = f"{base} + {field}", random.Random(seed)
            lines.append(self.store())
        self.own_index, self.rng = "", rng
        return " ".join(lines)

    def check(self) -> str:
        rng, i = self.rng, self.rng.choice(self.counters)
        failure = rng.choice(["break;", "return s + j + 77;", "goto out;"])
        checked = f"__builtin_{rng.choice(['add', 'sub'])}_overflow"
        narrow = rng.choice(["int8_t", "uint8_t", "int32_t", "uint32_t"])
        amount = rng.choice([1, 1, 70, "k", 2147483600])
        return rng.choice([
            f"if ((unsigned){i} >= m) {failure}", f"if ((unsigned){i} >= (unsigned)n) {failure}",
            f"if ((size_t)({i} + 1) > m) {failure}", f"if ((int){i} < 0 || (int){i} >= n) {failure}",
            f"if ((int){i} - 2 > (int)m) {failure}", f"if ({i} == m) {failure}",
            f"if (k == {rng.randint(-3, 3)}) {failure}",
            f"{{ {narrow} r; if ({checked}(({narrow}){i}, ({narrow}){amount}, &r)) {failure} s += r; }}",
            f"if ({self.condition(0)} && m < 9) {failure}"])

    def statement(self, depth: int) -> str:
        rng = self.rng
        choice = rng.randrange(16)
        if self.is_narrow:
            return self.narrow_statement()
        if choice < 4:
            return self.store()
        if choice < 7:
            step = rng.choice(["s += {};", "s -= {};", "w += {};", "x ^= {};", "x |= {};", "w *= {} | 1;",
                               "if ({} & 64) least = 7;",
                               "{{ uint32_t v = {}; s += v ^ x; x = v; }}",
                               "least = __builtin_elementwise_min(least, (int){});",
                               "{{ int v = {}; if (v < least) least = v; }}"])
            return step.format(self.word(rng.randrange(2)))
        if choice == 7:
            return f'{{ _Pragma("clang fp reassociate(on)") f += (int8_t){self.word(0)}; }}'
        if choice < 10 and depth:
            other = f" else {{ {self.statement(depth - 1)} }}" * (rng.random() < 0.5)
            return f"if ({self.condition(1)}) {{ {self.statement(depth - 1)} }}{other}"
        if choice == 10:
            target, kind = self.element(0)
            return f"if ({self.condition(0)}) {target} = {self.value(kind)}; else {target} = {self.value(kind)};"
        if choice == 11:
            count = rng.randint(2, 4)
            return self.fields(f"{count} * {self.counters[-1]}", count)
        if choice == 12:
            copied = self.element(rng.randrange(2))[0] if len(set(self.types)) == 1 else "0"
            return f"{self.element(0)[0]} = {rng.choice(['0', '-1', 'k', '257', copied, copied])};"
        if choice == 14 and self.types[0] not in FLOATS:
            i, offset = self.counters[-1], rng.choice([-2, -1, -1, 1, 1, 3])
            return f"a[{i}] = (uint64_t)a[(intptr_t){i} + {offset}] + {self.word(1)};"
        if choice == 13 and self.types[2] not in FLOATS:
            return f"c[{rng.choice('01k')}] ^= {self.word(1)};"
        if self.is_wild():
            return rng.choice([f"if ({self.condition(0)}) continue;", f"x = x * 3 + {self.word(0)};", "note(s);"])
        return self.check()

    def loop(self) -> str:
        rng, i = self.rng, f"i{len(self.counters)}"
        start, test, step, may_be_negative = rng.choice(HEADS)
        kinds = ["int", "int", "int64_t", "intptr_t"]
        kinds += ["unsigned", "size_t", "size_t", "uint8_t"] * (not may_be_negative)
        self.counters.append(i)
        body = [self.statement(2) for _ in range(rng.choice([0, 1, 1, 1, 1, 2, 2, 3]))]
        if len(self.counters) < 2 and rng.random() < 0.2:
            body.insert(rng.randint(0, len(body)), self.loop())
        self.counters.pop()
        pragma = f'_Pragma("clang loop {rng.choice(PRAGMAS)}") ' * (rng.random() < 0.15)
        advance = f", j += {rng.choice([1, 2, -1])}" * (rng.random() < 0.3)
        declaration, inside = f"{rng.choice(kinds)} {i} = {start};", "\n    ".join(body)
        if rng.random() < 0.15 and not may_be_negative and "--" not in step:
            return (f"{{ {declaration} j = 0; char *p = (char *)b, *end = (char *)(b + n);\n"
                    f"  {pragma}for (; p {rng.choice(['!=', '<'])} end; p += sizeof *b, {i}++) {{\n"
                    f"    {inside}\n  }} x += end - p; }}")
        result = f" x += {i};" * (rng.random() < 0.3)
        return (f"{{ {declaration} j = 0;\n  {pragma}for (; {test.format(i)}; {step.format(i)}{advance}) {{\n"
                f"    {inside}\n  }}{result} }}")

    def text(self, name: str) -> str:
        rng = self.rng
        parts = [self.loop() if rng.random() < 0.85 else self.fields("k", rng.choice([2, 4, 4, 8, 16]))
                 for _ in range(rng.choice([1, 1, 2]))]
        arrays = ", ".join(f"{kind} *{'restrict ' * self.is_restricted}{array}"
                           for kind, array in zip(self.types, "abc"))
        body = "\n  ".join(parts)
        return f"""__attribute__((noinline)) uint64_t {name}({arrays}, int n, int k, unsigned m) {{
  uint32_t s = 1, x = m; uint64_t w = 3; int least = 99, j = 0; float f = 0;
  {body}
out:
  return s + x * 3 + w + least + j + (int)f;
}}"""

    def calls(self, name: str) -> str:
        arrays = ", ".join(f"AT({kind}, {i}, {int(self.is_restricted)})" for i, kind in enumerate(self.types))
        kinds = dict.fromkeys(self.types)
        return f"""static void run_{name}(void) {{
  {" ".join(f"{kind}_fill();" for kind in kinds)}
  for (int r = 0; r < 60; r++) note({name}({arrays}, draw(r % 2 ? 71 : 18), draw(7) - 3, draw(100)));
  {" ".join(f"{kind}_note();" for kind in kinds)}
}}"""


# No index is further than 400 from its pointer.
PRELUDE = """#pragma STDC FP_CONTRACT OFF
typedef __SIZE_TYPE__ size_t; typedef __INTPTR_TYPE__ intptr_t;
typedef signed char int8_t; typedef short int16_t; typedef int int32_t; typedef long long int64_t;
typedef unsigned char uint8_t; typedef unsigned short uint16_t; typedef unsigned uint32_t;
typedef unsigned long long uint64_t;
int printf(const char *, ...);
static uint32_t state, sum;
static const uint8_t table[16] = {9, 200, 3, 77, 0, 1, 255, 8, 31, 64, 5, 5, 128, 90, 2, 17};
__attribute__((noinline)) static int draw(int bound) { return ((state = state * 1664525 + 1013904223) >> 8) % bound; }
__attribute__((noinline)) static void note(uint64_t word) { sum = (sum ^ sum >> 15) * 16777619 + word + (word >> 32); }
enum { SPAN = 1000 };
#define AT(T, i, is_apart) (T##_memory + 450 + (is_apart || r % 3 == 0 ? i * SPAN : draw(r % 3 == 1 ? 3 : 40)))
#define MEMORY(T) static T T##_memory[3 * SPAN]; \\
  __attribute__((optnone, noinline)) void T##_fill(void) { \\
    for (int i = 0; i < 3 * SPAN; i++) T##_memory[i] = (T)(draw(4) ? draw(70000) - 999 : draw(4)); } \\
  __attribute__((optnone, noinline)) void T##_note(void) { \\
    for (int i = 0; i < 3 * SPAN; i++) note((T)0.5 ? (int64_t)(T##_memory[i] * 64) : (int64_t)T##_memory[i]); }"""


def main() -> None:
    first, count = map(int, sys.argv[1:])
    print(PRELUDE, *(f"MEMORY({kind})" for kind in dict.fromkeys(INTEGERS + FLOATS)), sep="\n")
    seeds = range(first, first + count)
    for seed in seeds:
        function = Function(random.Random(seed))
        print(function.text(f"f{seed}"), function.calls(f"f{seed}"), sep="\n")
    runs = (f'  state = {seed}; sum = 0; run_f{seed}(); printf("{seed} %x\\n", sum);' for seed in seeds)
    print("int main(void) {", *runs, "}", sep="\n")


if __name__ == "__main__":
    main()
