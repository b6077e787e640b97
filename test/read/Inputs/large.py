"""large.py SHAPE SIZE: prints a module that is large, deep or hostile in one way."""

import sys

shape, size = sys.argv[1], int(sys.argv[2])


def repeat(line):
    return "".join(line.format(i=i, next=i + 1) for i in range(size))


SHAPES = {
    "instructions": lambda: "define i32 @f(i32 %v0) {\n" + repeat("%v{next} = mul i32 %v{i}, %v0\n")
    + f"ret i32 %v{size}\n}}\n",
    "cases": lambda: "define i32 @f(i32 %x) {\nswitch i32 %x, label %out [\n" + repeat("i32 {i}7, label %b{i}\n")
    + "]\n" + repeat("b{i}: ret i32 {i}\n") + "out: ret i32 -1\n}\n",
    "functions": lambda: repeat("define void @f{i}() {{ call void @f{next}() ret void }}\n")
    + f"declare void @f{size}()\n",
    "string": lambda: f'@g = constant [{size} x i8] c"' + "ab\\01d" * (size // 4) + '"\n',
    "numbers": lambda: f"@g = constant [{size + 1} x i32] [" + repeat("i32 {i}, ") + "i32 0]\n",
    "zeros": lambda: f"@g = global [{size} x i8] zeroinitializer\n",
    "sparse-names": lambda: "define i8 @f() {\n" + repeat("%{next}0000 = add i8 1, 1\n") + "ret i8 %10000\n}\n",
    "deep-type": lambda: "@g = external global " + "[1 x " * size + "i8" + "]" * size + "\n",
    "deep-names": lambda: repeat("%t{i} = type {{ %t{next} }}\n") + f"%t{size} = type {{ i8 }}\n",
    "deep-function-type": lambda: "@g = external global i8 " + "(i8 " * size + ")*" * size + "\n",
    "deep-expression": lambda: "@g = global i64 " + "add (i64 1, i64 " * size + "1" + ")" * size + "\n",
    "deep-metadata": lambda: "define void @f() { ret void, !note " + "!{" * size + "}" * size + " }\n",
    "open-braces": lambda: repeat("define void @f{i}() {{\n"),
    "open-brackets": lambda: repeat("%t{i} = type {{ [ }}\n"),
    "open-comments": lambda: repeat("@g{i} = global /* i8\n"),
    "open-records": lambda: repeat("define void @f{i}() {{ #dbg_value( }}\n") + "wrong",
}
sys.stdout.write(SHAPES[shape]())
