"""Prints a program whose functions hold hundreds of values of every kind across thousands of blocks.

Each value is made from its own number, and checked when it is next used. A few of the blocks collect.
"""

REF = "ptr addrspace(1)"
GC = 'gc "statepoint-example" personality ptr @__gcc_personality_v0'
COUNT = 270

# How to make %x from the i32 %n, and how to get the i32 %y back.
KINDS = [
    ("i64", "%x = zext i32 %n to i64", "%y = trunc i64 %x to i32"),
    ("i16", "%x = trunc i32 %n to i16", "%y = zext i16 %x to i32"),
    ("double", "%x = sitofp i32 %n to double", "%y = fptosi double %x to i32"),
    ("float", "%x = sitofp i32 %n to float", "%y = fptosi float %x to i32"),
    ("<4 x i32>", "%x = insertelement <4 x i32> splat (i32 1), i32 %n, i32 3",
     "%y = call i32 @llvm.vector.reduce.umax(<4 x i32> %x)"),
    (REF, f"%x = call {REF} @gc_new(i32 %n)", f"%y = load i32, {REF} %x"),
    (REF, f"%x = invoke {REF} @gc_new(i32 %n) to label %made unwind label %pad\nmade:", f"%y = load i32, {REF} %x"),
    (REF, f"%cell = call {REF} @gc_new(i32 %n)\n%skip = load volatile i32, ptr @zero\n"
     f"%inner = getelementptr i32, {REF} %cell, i32 %skip\n%odd = trunc i32 %skip to i1\n"
     f"%x = select i1 %odd, {REF} %cell, {REF} %inner", f"%y = load i32, {REF} %x"),
]


def numbered(text, i):
    for name in ("%x", "%y", "%n", "%cell", "%skip", "%inner", "%odd", "%made"):
        text = text.replace(name, f"{name}.{i}")
    return text.replace("made:", f"made.{i}:")


def make(i):
    print(numbered(f"%z.{i} = load volatile i32, ptr @zero\n%n = add i32 %z.{i}, {i + 1}\n{KINDS[i % 8][1]}", i))


def check(i, value):
    print(numbered(KINDS[i % 8][2].replace("%x", value), i))
    print(f"call void @expect(i32 %y.{i}, i32 {i + 1})")


def diamond(i):
    print(f"%v{i} = load volatile i32, ptr @zero\n%c{i} = icmp {'ne' if i % 100 else 'eq'} i32 %v{i}, 0")
    print(f"br i1 %c{i}, label %then{i}, label %join{i}\nthen{i}:\ncall void @gc_collect()\nbr label %join{i}")
    print(f"join{i}:")


PAD = "pad:\n%caught = landingpad { ptr, i32 } cleanup\nunreachable\n}"

print(f"""@zero = global i32 0
declare {REF} @gc_new(i32)
declare void @gc_collect()
declare void @exit(i32) "gc-leaf-function"
declare i32 @__gcc_personality_v0(...)
define void @expect(i32 %found, i32 %wanted) noinline "gc-leaf-function" {{
%same = icmp eq i32 %found, %wanted
br i1 %same, label %good, label %bad
good: ret void
bad: call void @exit(i32 1)
unreachable
}}""")

# Every value goes through a phi too, and twice round a loop.
print(f"define void @values() noinline {GC} {{")
for i in range(COUNT):
    make(i)
    diamond(i)
print("br label %loop\nloop:\n%again = phi i1 [ true, %join269 ], [ false, %join539 ]")
for i in range(0, COUNT, 3):
    print(f"%p{i} = phi {KINDS[i % 8][0]} [ %x.{i}, %join269 ], [ %q{i}, %join539 ]")
for i in range(COUNT):
    diamond(COUNT + i)
    check(i, "%x" if i % 3 else f"%p{i}")
    if not i % 3:
        print(f"%q{i} = select i1 %c{COUNT + i}, {KINDS[i % 8][0]} %x.{i}, {KINDS[i % 8][0]} %p{i}")
print(f"br i1 %again, label %loop, label %done\ndone: ret void\n{PAD}")

# So many locals are set before so many exits that most stay in memory. None of them holds an interior pointer but the
# last, which therefore has to be promoted.
print(f"define void @locals() noinline {GC} {{")
LOCALS = [i for i in range(COUNT) if i % 8 != 7] + [COUNT + 1]
for i in LOCALS:
    print(f"%l{i} = alloca {KINDS[i % 8][0]}\nstore {KINDS[i % 8][0]} zeroinitializer, ptr %l{i}")
for i in LOCALS:
    make(i)
    print(f"store {KINDS[i % 8][0]} %x.{i}, ptr %l{i}\n%stop{i} = trunc i32 %z.{i} to i1")
    print(f"br i1 %stop{i}, label %exit, label %next{i}\nnext{i}:")
print("br label %exit\nexit:\ncall void @gc_collect()")
for i in LOCALS:
    print(f"%r{i} = load {KINDS[i % 8][0]}, ptr %l{i}")
    check(i, f"%r{i}")
print(f"ret void\n{PAD}")

# The words are taken for references before the test that says they are not. No cell may be moved on their account.
print(f"define void @too_early(ptr %word, i1 %is_reference) noinline {GC} {{")
for i in range(COUNT):
    print(f"%x{i} = load volatile {REF}, ptr %word")
print("br i1 %is_reference, label %references, label %words\nwords:\ncall void @gc_collect()\nret void\nreferences:")
for i in range(2 * COUNT):
    diamond(i)
for i in range(COUNT):
    print(f"store volatile {REF} %x{i}, ptr %word")
print("ret void\n}")

print(f"""define i32 @main() {{
call void @values()
call void @locals()
%word = alloca {REF}
%before = call {REF} @gc_new(i32 0)
store {REF} %before, ptr %word
call void @too_early(ptr %word, i1 false)
%after = call {REF} @gc_new(i32 0)
%next = getelementptr [16 x i32], {REF} %before, i32 1
%moved = icmp ne {REF} %after, %next
%status = zext i1 %moved to i32
ret i32 %status
}}""")
