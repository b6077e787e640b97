"""coroutines.py FIRST COUNT: prints a program that compares random coroutines with their code less its suspensions.

They have arbitrary control flow, and locals of each kind: plain, indexed, reached only through a stored address, and
with marked lifetimes. The stack is overwritten between resumptions. The program prints each seed that goes wrong."""

import random
import sys

TYPES = {"i8": 8, "i32": 32, "i64": 64, "double": 64, "<4 x i32>": 128, "i128": 128}

RUNTIME = r"""
@format = constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)
declare ptr @aligned_alloc(ptr, ptr)
declare void @free(ptr)
define void @touch(ptr %p, i64 %h) noinline {
  %old = load i64, ptr %p
  %new = xor i64 %old, %h
  store i64 %new, ptr %p
  ret void
}
define void @scribble() noinline {
  %junk = alloca [1024 x i8]
  call void @llvm.memset.p0.i32(ptr %junk, i8 85, i32 1024, i1 true)
  ret void
}
define void @compare(i32 %seed, ptr %handle, i64 %expected) {
  br label %poll
poll:
  call void @scribble()
  %done = call i1 @llvm.coro.done(ptr %handle)
  br i1 %done, label %judge, label %resume
resume:
  call void @llvm.coro.resume(ptr %handle)
  br label %poll
judge:
  %promise = call ptr @llvm.coro.promise(ptr %handle, i32 8, i1 false)
  %result = load i64, ptr %promise
  call void @llvm.coro.destroy(ptr %handle)
  %same = icmp eq i64 %result, %expected
  br i1 %same, label %end, label %report
report:
  call i32 (ptr, ...) @printf(ptr @format, i32 %seed)
  br label %end
end:
  ret void
}
"""


def mix(t: str, value: str) -> list[str]:
    return [f"{t}m = mul i64 {t}h, 1099511628211", f"{t}s = add i64 {t}m, {value}", f"store i64 {t}s, ptr %hash"]


def suspension(rng: random.Random, t: str) -> list[str]:
    """Its lines are marked, so that the plain function can leave them out."""
    label, form = t[1:], rng.randrange(3)
    lines = [f"{t}save = call token @llvm.coro.save(ptr null)"] if form else []
    lines += [f"{t}r = call i8 @llvm.coro.suspend(token {f'{t}save' if form else 'none'}, i1 false)"]
    if form == 2:
        lines += [f"{t}out = icmp slt i8 {t}r, 0", f"br i1 {t}out, label %suspended, label {t}back", f"{label}back:",
                  f"{t}gone = icmp eq i8 {t}r, 1", f"br i1 {t}gone, label %cleanup, label {t}on"]
    else:
        lines += [f"switch i8 {t}r, label %suspended [ i8 0, label {t}on  i8 1, label %cleanup ]"]
    return [f"?{line}" for line in [*lines, f"{label}on:"]]


def statement(rng: random.Random, t: str, scalars: list[str], depth: int = 0) -> list[str]:
    kind = rng.choice(["suspend", "load", "load", "store", "index", "through", "scope", "held"])
    number = rng.randrange(len(scalars))
    type, bits = scalars[number], TYPES[scalars[number]]
    lines = [f"{t}h = load i64, ptr %hash"]
    inner = statement(rng, f"{t}.", scalars, depth + 1) if depth < 3 and kind in ("scope", "held", "index") else []
    if kind == "suspend":
        return suspension(rng, t)
    if kind == "store":
        return [*lines, f"{t}w = sext i64 {t}h to i192", f"{t}i = trunc i192 {t}w to i{bits}",
                f"{t}v = bitcast i{bits} {t}i to {type}", f"store {type} {t}v, ptr %s{number}"]
    if kind in ("load", "held"):
        return [*lines, f"{t}v = load {type}, ptr %s{number}", *inner, f"{t}i = bitcast {type} {t}v to i{bits}",
                f"{t}w = zext i{bits} {t}i to i192", f"{t}n = trunc i192 {t}w to i64", *mix(t, f"{t}n")]
    if kind == "index":
        return [*lines, f"{t}k = and i64 {t}h, 3",
                f"{t}p = getelementptr i64, ptr %array, i64 {rng.choice([f'{t}k', '2'])}",
                *inner, f"{t}v = load i64, ptr {t}p", f"store i64 {t}h, ptr {t}p", *mix(t, f"{t}v")]
    if kind == "through":
        return [*lines, f"{t}p = load ptr, ptr %holder", f"call void @touch(ptr {t}p, i64 {t}h)",
                f"{t}v = load i64, ptr {t}p", *mix(t, f"{t}v")]
    return [*lines, f"call void @llvm.lifetime.start.p0(ptr %scoped{depth})", f"store i64 7, ptr %scoped{depth}",
            f"call void @touch(ptr %scoped{depth}, i64 {t}h)", *inner, f"{t}v = load i64, ptr %scoped{depth}",
            f"call void @llvm.lifetime.end.p0(ptr %scoped{depth})", *mix(t, f"{t}v")]


def body(rng: random.Random) -> list[str]:
    scalars = [rng.choice(list(TYPES)) for _ in range(rng.randint(1, 5))]
    lines = ["%hash = alloca i64, align 8", "%fuel = alloca i32", "%array = alloca [4 x i64]", "%holder = alloca ptr",
             f"%hidden = alloca i64, align {rng.choice([8, 64])}", *(f"%scoped{i} = alloca i64" for i in range(4)),
             *(f"%s{i} = alloca {type}" for i, type in enumerate(scalars))]
    early = ["store i64 %seed, ptr %hash", "store i32 40, ptr %fuel", "store [4 x i64] zeroinitializer, ptr %array",
             "store i64 3, ptr %hidden",
             *(f"store {type} zeroinitializer, ptr %s{i}" for i, type in enumerate(scalars))]
    rng.shuffle(early)
    cut, count = rng.randrange(len(early)), rng.randint(1, 6)
    lines += [*early[:cut], "?%id = call token @llvm.coro.id(i32 16, ptr %promise, ptr null, ptr null)",
              "?%size = call i32 @llvm.coro.size.i32()", "?%bytes = inttoptr i32 %size to ptr",
              "?%memory = call ptr @aligned_alloc(ptr inttoptr (i32 16 to ptr), ptr %bytes)",
              "?%handle = call ptr @llvm.coro.begin(token %id, ptr %memory)", *early[cut:],
              "store ptr %hidden, ptr %holder", "br label %b0"]
    for block in range(count):
        lines.append(f"b{block}:")
        for i in range(rng.randint(0, 5)):
            lines += statement(rng, f"%t{block}.{i}", scalars)
        t = f"%e{block}"
        lines += [f"{t}f = load i32, ptr %fuel", f"{t}g = sub i32 {t}f, 1", f"store i32 {t}g, ptr %fuel",
                  f"{t}h = load i64, ptr %hash", f"{t}r = lshr i64 {t}h, {rng.randrange(40)}",
                  f"{t}b = and i64 {t}r, 1", f"{t}z = icmp eq i32 {t}g, 0",
                  f"{t}w = select i1 {t}z, i64 2, i64 {t}b",
                  f"switch i64 {t}w, label %finish [ i64 0, label %b{(block + 1) % count}"
                  f"  i64 1, label %b{rng.randrange(count)} ]"]
    return [*lines, "finish:", "%last = load i64, ptr %hash", "%result = add i64 %last, %seed"]


def pair(seed: int) -> list[str]:
    lines = body(random.Random(seed))
    return [f"define i64 @plain{seed}(i64 %seed) {{", *(line for line in lines if line[0] != "?"),
            "ret i64 %result", "}",
            f"define ptr @coroutine{seed}(i64 %seed) presplitcoroutine {{", "%promise = alloca i64, align 8",
            *(line.lstrip("?") for line in lines), "store i64 %result, ptr %promise",
            "%final = call i8 @llvm.coro.suspend(token none, i1 true)",
            "switch i8 %final, label %suspended [ i8 1, label %cleanup ]",
            "cleanup:", "%freed = call ptr @llvm.coro.free(token %id, ptr %handle)", "call void @free(ptr %freed)",
            "br label %suspended", "suspended:", "call void @llvm.coro.end(ptr %handle, i1 false, token none)",
            "ret ptr %handle", "}"]


def main() -> None:
    first, count = map(int, sys.argv[1:])
    calls = []
    for seed in range(first, first + count):
        print(*pair(seed), sep="\n")
        argument = f"i64 {random.Random(seed).getrandbits(62)}"
        calls += [f"%e{seed} = call i64 @plain{seed}({argument})", f"%h{seed} = call ptr @coroutine{seed}({argument})",
                  f"call void @compare(i32 {seed}, ptr %h{seed}, i64 %e{seed})"]
    print(RUNTIME, "define i32 @main() {", *calls, "call i32 (ptr, ...) @printf(ptr @format, i32 -1)", "ret i32 0", "}",
          sep="\n")


if __name__ == "__main__":
    main()
