"""Runs a generator's modules with and without the optimizer, and compares what they print."""

import argparse
import shlex
import subprocess
import tempfile
from pathlib import Path


def run(command):
    result = subprocess.run(command, capture_output=True, text=True, timeout=60)
    return result.stdout.splitlines() + result.stderr.splitlines() + [f"status {result.returncode}"]


def compare_modules(make_module, description):
    """The whole of a generator's command. Returns its status."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--compiler", default="build/belay --check")
    parser.add_argument("--seed", type=int, default=1, help="the first")
    parser.add_argument("--count", type=int, default=10, help="of seeds")
    parser.add_argument("--print", action="store_true", help="only print the first seed's module")
    options = parser.parse_args()
    if options.print:
        print(make_module(options.seed), end="")
        return 0
    failures, command = 0, shlex.split(options.compiler)
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory) / "module.ll"
        for seed in range(options.seed, options.seed + options.count):
            path.write_text(make_module(seed))
            expected = run([*command, "-O0", "--run", path])
            actual = run([*command, "--optimize", "--verify-each", "--run", path])
            if actual != expected or expected[-1] != "status 0":
                failures += 1
                wrong = next((line for line, right in zip(actual, expected) if line != right), expected[0])
                print(f"seed {seed}: {wrong}")
    print(f"{options.count - failures} passed, {failures} failed")
    return failures > 0
