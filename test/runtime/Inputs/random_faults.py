"""random_faults.py SEED COUNT: prints functions full of null checks, and a `run` that fails each in turn."""

import random
import sys

REFERENCE = "ptr addrspace(1)"
rng = random.Random(int(sys.argv[1]))


def print_null_path(name, cells, numbers, joined):
    """It calls `recover`, and then adds up some of what was live. Returns the sum, less the phi's part."""
    print(f"{name}:\n  %{name}.0 = phi i32 " + ", ".join(f"[ {check}, %go{check} ]" for check in joined))
    passed = rng.choice(cells)
    state = ", ".join(f"{REFERENCE} %c{cell}" for cell in rng.sample(cells, rng.randint(0, len(cells))))
    print(f'  %{name}.r = call i32 @recover(i32 {len(joined)}, {REFERENCE} %c{passed}) [ "deopt"({state}) ]')
    terms, total = [f"%{name}.r"], passed
    for cell in rng.sample(cells, rng.randint(0, len(cells))):
        is_inner = rng.random() < 0.3
        print(f"  %{name}.v{cell} = load i32, {REFERENCE} %{'d' if is_inner else 'c'}{cell}")
        terms.append(f"%{name}.v{cell}")
        total += cell * (1 + is_inner)
    for number in rng.sample(numbers, rng.randint(0, len(numbers))):
        terms.append(f"%n{number}")
        total += 4 * number
    for index, term in enumerate(terms):
        print(f"  %{name}.{index + 1} = add i32 %{name}.{index}, {term}")
    print(f"  ret i32 %{name}.{len(terms)}")
    return total


def print_function(name):
    """Returns its result for each check that fails."""
    cells, numbers, checks = list(range(1, rng.randint(2, 16))), list(range(rng.randint(0, 10))), rng.randint(1, 4)
    print(f'define i32 @{name}(i32 %failing, i32 %four, {REFERENCE} %c1) noinline gc "statepoint-example" {{')
    for cell in cells:
        if cell > 1:
            print(f"  %c{cell} = call {REFERENCE} @new_cell(i32 {cell})")
        print(f"  %d{cell} = getelementptr i8, {REFERENCE} %c{cell}, i32 %four")
    for number in numbers:
        print(f"  %n{number} = mul i32 %four, {number}")
    for check in range(checks):
        print(f"  %f{check} = icmp eq i32 %failing, {check}")
        print(f"  %p{check} = select i1 %f{check}, {REFERENCE} null, {REFERENCE} %c{rng.choice(cells)}")
    print("  br label %go0")
    paths = [f"null{rng.randrange(2)}" for _ in range(checks)]
    for check, path in enumerate(paths):
        print(f"go{check}:" + (f"\n  {access(check - 1)}" if check else ""))
        print(f"  %z{check} = icmp eq {REFERENCE} %p{check}, null")
        print(f"  br i1 %z{check}, label %{path}, label %go{check + 1}, !make.implicit !{{}}")
    print(f"go{checks}:\n  {access(checks - 1)}\n  ret i32 -1")
    totals = {path: print_null_path(path, cells, numbers, [i for i in range(checks) if paths[i] == path])
              for path in sorted(set(paths))}
    print("}")
    return [totals[path] + check for check, path in enumerate(paths)] + [-1]


def access(check):
    field = f"%a{check} = getelementptr {{ i32, i32, ptr }}, {REFERENCE} %p{check}, i32 0, i32 2\n  "
    return field + rng.choice([f"load volatile i32, {REFERENCE} %a{check}", f"store i32 0, {REFERENCE} %a{check}"])


print(f"declare {REFERENCE} @new_cell(i32)\ndeclare void @collect()\ndeclare void @expect(i32, i32)")
print(f'define i32 @recover(i32, {REFERENCE} %cell) noinline gc "statepoint-example" {{')
print(f"  call void @collect()\n  %value = load i32, {REFERENCE} %cell\n  ret i32 %value\n}}")
results = [print_function(f"f{index}") for index in range(int(sys.argv[2]))]
print('define void @run() gc "statepoint-example" {')
for index, wanted in enumerate(results):
    for failing, result in enumerate(wanted):
        print(f"  %c{index}.{failing} = call {REFERENCE} @new_cell(i32 1)")
        print(f"  %r{index}.{failing} = call i32 @f{index}(i32 {failing}, i32 4, {REFERENCE} %c{index}.{failing})")
        print(f"  call void @expect(i32 %r{index}.{failing}, i32 {result})")
print("  ret void\n}")
