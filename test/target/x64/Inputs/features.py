"""Prints a module of seeded random operations, most of them on vectors. The argument is the generators' folder."""

import importlib
import random
import sys

sys.path.insert(0, sys.argv[1])
operations = importlib.import_module("operations")
generator, target = random.Random(1), operations.TARGETS["x86_64"]
print(operations.subject_of([operations.Function(number, generator, target, 0.9) for number in range(1000)]))
