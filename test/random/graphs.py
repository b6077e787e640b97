#!/usr/bin/env python3
"""Prints functions whose control flow is a sparse random graph, with nested loops that are entered from the side.

Each block loads a reference, and a few use one from a dominator, so that roots are live along long and winding paths.
The functions need not end, so it is --check, after --rewrite-statepoints, that judges their code and maps.
"""

import argparse
import random


def find_dominators(successors):
    blocks = set(range(len(successors)))
    dominators, changed = [{0}] + [blocks for _ in successors[1:]], True
    while changed:
        changed = False
        for block, targets in enumerate(successors):
            for to in targets:
                narrowed = dominators[to] & (dominators[block] | {to})
                changed |= narrowed != dominators[to]
                dominators[to] = narrowed
    return dominators


def make_graph(rng):
    """Every block but the entry has an edge from an earlier one, so all are reachable."""
    count, reach = rng.randrange(3, 30), rng.choice([2, 4, 30])
    successors = [set() for _ in range(count)]
    for block in range(1, count):
        successors[max(0, block - rng.randint(1, reach))].add(block)
    for _ in range(rng.randrange(count)):
        block = rng.randrange(count)
        successors[block].add(min(max(1, block + rng.randint(-reach, reach)), count - 1))
    return [rng.sample(sorted(targets), len(targets)) for targets in successors]


def make_function(rng, name):
    successors = make_graph(rng)
    lines = [f'define void @{name}(ptr %p) gc "statepoint-example" {{']
    for block, (targets, dominators) in enumerate(zip(successors, find_dominators(successors))):
        lines += [f"b{block}:", f"  %v{block} = load volatile ptr addrspace(1), ptr %p",
                  f"  %way{block} = call i32 @ask()"]
        if rng.random() < 0.3:
            lines.append(f"  store volatile ptr addrspace(1) %v{rng.choice(sorted(dominators))}, ptr %p")
        if rng.random() < 0.1:
            lines.append("  store volatile i64 81985529216486895, ptr %p")
        cases = "".join(f" i32 {number}, label %b{to}" for number, to in enumerate(targets[1:]))
        lines.append(f"  switch i32 %way{block}, label %b{targets[0]} [{cases} ]" if targets else "  ret void")
    return lines + ["}"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", default=1, type=int)
    parser.add_argument("--count", default=500, type=int, help="of functions")
    options = parser.parse_args()
    rng = random.Random(options.seed)
    print("declare i32 @ask()")
    for index in range(options.count):
        print("\n".join(make_function(rng, f"f{index}")))


if __name__ == "__main__":
    main()
