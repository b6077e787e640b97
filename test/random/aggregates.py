"""Prints a program that moves large aggregates about in every way, and prints checksums of them.

usage: aggregates.py SEED COUNT {callers,callees}

The callers and the callees are separate modules, so that either can be left to another compiler.
"""

import random
import sys

SCALARS = ["i1", "i8", "i8", "i16", "i32", "i32", "i64", "i128", "ptr", "float", "double", "<4 x i32>", "<2 x float>"]
CONVENTIONS = ["ccc", "ccc", "fastcc", "tailcc"]


class Type:
    """A scalar has no members. `leaves` are the paths to the scalars, with their types."""

    def __init__(self, text, members=()):
        self.text, self.members = text, members
        self.leaves = [((i, *path), leaf) for i, member in enumerate(members) for path, leaf in member.leaves]
        if text in SCALARS:
            self.leaves = [((), text)]

    def __str__(self):
        return self.text


def random_type(rng, leaves, depth=0):
    if leaves <= 1 or depth > 3:
        return Type(rng.choice(SCALARS)) if rng.random() < 0.95 else Type("{}")
    if rng.random() < 0.6:
        count = rng.choice([leaves, leaves, rng.randint(1, leaves), min(leaves, 3)])
        element = random_type(rng, leaves // count, depth + 1)
        return Type(f"[{count} x {element}]", [element] * count)
    members = [random_type(rng, rng.choice([1, 1, leaves // 2, leaves]), depth + 1) for _ in range(rng.randint(1, 4))]
    members += members[-1:] * rng.choice([0, 0, 1])
    form = rng.choice(["{{ {} }}", "{{ {} }}", "<{{ {} }}>"])
    return Type(form.format(", ".join(map(str, members))), members)


def large_type(rng):
    while not 64 < len((kind := random_type(rng, rng.choice([70, 100, 200]))).leaves) < 400:
        pass
    return kind


class Body:
    def __init__(self, rng, header):
        self.rng, self.count, self.block = rng, 0, "entry"
        print(f"{header} {{\nentry:")

    def name(self):
        self.count += 1
        return f"v{self.count}"

    def add(self, text):
        name = "%" + self.name()
        print(f"  {name} = {text}")
        return name

    def begin(self, block):
        self.block = block
        print(f"{block}:")

    def scalar(self, leaf):
        number = self.rng.randrange(100)
        if leaf[0] == "<":
            return f"splat ({'i32' if 'i32' in leaf else 'float'} {number}{'' if 'i32' in leaf else '.0'})"
        return {"i1": str(number % 2), "ptr": f"inttoptr (i32 {number} to ptr)", "float": f"{number}.0",
                "double": f"{number}.5"}.get(leaf, str(number))

    def constant(self, kind):
        if self.rng.random() < 0.1:
            return "zeroinitializer"
        if kind.text in SCALARS:
            return self.scalar(kind.text)
        if kind.text.endswith(" x i8]") and kind.text.count("[") == 1:
            return 'c"' + "".join(self.rng.choice(["a", "z", "\\00"]) for _ in kind.members) + '"'
        members = ", ".join(f"{member} {self.constant(member)}" for member in kind.members)
        return {"[": "[{}]", "{": "{{ {} }}", "<": "<{{ {} }}>"}[kind.text[0]].format(members)

    def show(self, kind, value, every=False):
        """Adds some or all of its scalars to the checksum."""
        for path, leaf in kind.leaves if every else self.rng.sample(kind.leaves, min(len(kind.leaves), 6)):
            scalar = self.add(f"extractvalue {kind} {value}, {', '.join(map(str, path))}") if path else value
            print(f"  call void @note.{SCALARS.index(leaf)}({leaf} {scalar})")


class Mover(Body):
    """Makes new values of one type from old ones."""

    def __init__(self, rng, header, kind, calls):
        super().__init__(rng, header)
        self.kind, self.calls = kind, calls
        self.homes = [self.add(f"alloca {kind}") for _ in range(2)]
        for home in self.homes:
            print(f"  store {kind} {self.constant(kind)}, ptr {home}")

    def pick(self, values):
        return self.rng.choice(values[-3:] if self.rng.random() < 0.7 else values + ["zeroinitializer"])

    def coin(self):
        return self.add("call i1 @coin()")

    def insert(self, values):
        path, _ = self.rng.choice(self.kind.leaves)
        path, member = path[:self.rng.randint(1, len(path))], self.kind
        for index in path:
            member = member.members[index]
        indices = ", ".join(map(str, path))
        new = self.add(f"extractvalue {self.kind} {self.pick(values)}, {indices}")
        if self.rng.random() < 0.5:
            new = self.constant(member)
        return self.add(f"insertvalue {self.kind} {self.pick(values)}, {member} {new}, {indices}")

    def diamond(self, values, depth):
        start, then, join = self.block, self.name(), self.name()
        print(f"  br i1 {self.coin()}, label %{then}, label %{join}")
        self.begin(then)
        inner = self.steps(values, 2, depth + 1)
        end = self.block
        print(f"  br label %{join}")
        self.begin(join)
        return [self.add(f"phi {self.kind} [ {self.pick(values)}, %{start} ], [ {self.pick(inner)}, %{end} ]")
                for _ in range(2)]

    def loop(self, values, depth):
        """Its two phis may exchange their values."""
        start, head, latch, done = self.block, self.name(), self.name(), self.name()
        print(f"  br label %{head}")
        self.begin(head)
        phis = [self.add(f"phi {self.kind} [ {self.pick(values)}, %{start} ], [ %{latch}.{i}, %{latch} ]")
                for i in range(2)]
        trip = self.add(f"phi i32 [ 0, %{start} ], [ %{latch}.trip, %{latch} ]")
        print(f"  br i1 {self.add(f'icmp eq i32 {trip}, 3')}, label %{done}, label %{head}.body")
        self.begin(f"{head}.body")
        inner = self.steps(values + phis, 2, depth + 1)
        print(f"  br label %{latch}")
        end = self.block
        self.begin(latch)
        for i in range(2):
            print(f"  %{latch}.{i} = phi {self.kind} [ {self.pick(inner)}, %{end} ]")
        print(f"  %{latch}.trip = add i32 {trip}, 1\n  br label %{head}")
        self.begin(done)
        return phis

    def call(self, values):
        text = self.calls(self, lambda: self.pick(values))
        if self.rng.random() < 0.6:
            return self.add(f"call {text}")
        normal = self.name()
        result = self.add(f"invoke {text} to label %{normal} unwind label %pad")
        self.begin(normal)
        return result

    def steps(self, values, count, depth=0):
        values, kind = list(values), self.kind
        for _ in range(count):
            choice = self.rng.randrange(10 if depth < 2 else 8)
            if choice < 2:
                values.append(self.insert(values))
            elif choice == 2:
                values.append(self.add(f"load {kind}, ptr {self.rng.choice(self.homes)}"))
            elif choice == 3:
                print(f"  store {kind} {self.pick(values)}, ptr {self.rng.choice(self.homes)}")
            elif choice == 4:
                values.append(self.add(f"select i1 {self.coin()}, {kind} {self.pick(values)}, {kind} {values[0]}"))
            elif choice == 5:
                values.append(self.add(f"freeze {kind} {self.pick(values)}"))
            elif choice == 6:
                self.show(kind, self.pick(values))
            elif choice == 7:
                values.append(self.call(values))
            else:
                values += (self.diamond if choice == 8 else self.loop)(values, depth)
        return values


def print_callees(rng, index, kind, convention, parameters):
    listed = ", ".join(f"{parameter} %p{i}" for i, parameter in enumerate(parameters))
    own = [f"%p{i}" for i, parameter in enumerate(parameters) if parameter is kind]
    body = Body(rng, f"define {convention} {kind} @callee{index}({listed})")
    for i, parameter in enumerate(parameters):
        body.show(parameter, f"%p{i}", every=True)
    print(f"  ret {kind} {rng.choice(own)}\n}}")


def print_callers(rng, index, kind, convention, parameters):
    print(f"declare {convention} {kind} @callee{index}({', '.join(map(str, parameters))})")
    listed = ", ".join(f"{parameter} %p{i}" for i, parameter in enumerate(parameters))
    own = [i for i, parameter in enumerate(parameters) if parameter is kind]
    swapped = dict(zip(own, reversed(own)))
    passed = ", ".join(f"{parameter} %p{swapped.get(i, i)}" for i, parameter in enumerate(parameters))
    print(f"define {convention} {kind} @relay{index}({listed}) noinline {{")
    print(f"  %r = {rng.choice(['tail', 'musttail'])} call {convention} {kind} @callee{index}({passed})")
    print(f"  ret {kind} %r\n}}")

    def calls(body, pick):
        arguments = ", ".join(f"{p} {pick() if p is kind else body.constant(p)}" for p in parameters)
        return f"{convention} {kind} @{rng.choice(['callee', 'relay'])}{index}({arguments})"

    body = Mover(rng, f"define void @test{index}() personality ptr @__gcc_personality_v0", kind, calls)
    values = body.steps([body.add(f"load {kind}, ptr {body.homes[0]}")], 12)
    body.show(kind, body.call(values))
    print("  call void @report()\n  ret void\npad:\n  %caught = landingpad { ptr, i32 } cleanup\n  unreachable\n}")


def print_support(count):
    print('''@sum = global i32 0
@format = constant [4 x i8] c"%x\\0A\\00"
declare i32 @printf(ptr, ...)
declare i32 @__gcc_personality_v0(...)
define void @report() {
  %sum = load i32, ptr @sum
  call i32 (ptr, ...) @printf(ptr @format, i32 %sum)
  ret void
}
define i1 @coin() {
  call void @note.4(i32 1)
  %sum = load i32, ptr @sum
  %coin = icmp slt i32 %sum, 0
  ret i1 %coin
}''')
    for leaf in dict.fromkeys(SCALARS):
        word = {"ptr": "ptrtoint ptr %x to i32", "i32": "add i32 %x, 0",
                "<4 x i32>": f"extractelement {leaf} %x, i32 3",
                "float": "bitcast float %x to i32", "double": "fptosi double %x to i32",
                "<2 x float>": "extractelement <2 x i32> %bits, i32 1", "i64": "trunc i64 %x to i32",
                "i128": "trunc i128 %x to i32"}.get(leaf, f"zext {leaf} %x to i32")
        print(f"define void @note.{SCALARS.index(leaf)}({leaf} %x) {{")
        if leaf == "<2 x float>":
            print(f"  %bits = bitcast {leaf} %x to <2 x i32>")
        print(f"  %word = {word}\n  %old = load i32, ptr @sum\n  %both = add i32 %old, %word")
        print("  %odd = add i32 %both, 1\n  %new = mul i32 %odd, 16777619\n  store i32 %new, ptr @sum\n  ret void\n}")
    print("define i32 @main() {", *(f"  call void @test{i}()" for i in range(count)), "  ret i32 0\n}", sep="\n")


def main(seed, count, side):
    if side == "callers":
        print_support(count)
    else:
        print(*(f"declare void @note.{SCALARS.index(leaf)}({leaf})" for leaf in dict.fromkeys(SCALARS)), sep="\n")
    for index in range(count):
        rng = random.Random(1000 * seed + index)
        kind = large_type(rng)
        parameters = [kind] * rng.randint(1, 2) + [Type(rng.choice(SCALARS)) for _ in range(rng.randint(0, 6))]
        parameters += [large_type(rng)] * (rng.random() < 0.2)
        rng.shuffle(parameters)
        (print_callers if side == "callers" else print_callees)(rng, index, kind, rng.choice(CONVENTIONS), parameters)


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]), sys.argv[3])
