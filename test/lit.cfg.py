"""Configures lit. `lit-22 -sv -Dbuild=DIRECTORY test/AREA` runs some tests; the directory defaults to build."""

import os
import shlex
import sys
from pathlib import Path

config = globals()["config"]
lit_config = globals()["lit_config"]

TESTS = Path(__file__).resolve().parent
ROOT = TESTS.parent
BUILD = ROOT / lit_config.params.get("build", "build")
TARGETS = {"x64": "x86_64-linux-gnu", "a64": "aarch64-linux-gnu", "arm": "armv7-linux-gnueabihf"}

sys.path.insert(0, str(TESTS / "tools"))
os.environ["PYTHONPATH"] = str(TESTS / "tools")
config.test_format = __import__("belay_format").BelayTest(BUILD)
config.name = "belay"
config.suffixes = [".ll", ".test", "_test.c"]
config.excludes = ["Inputs", "tools"]
config.test_source_root = str(TESTS)
config.test_exec_root = str(BUILD / "test-output")
config.environment["PATH"] = os.pathsep.join([str(BUILD), "/usr/lib/llvm-22/bin", os.environ["PATH"]])
config.environment["HOME"] = os.environ.get("HOME", "/")
config.environment["UBSAN_OPTIONS"] = "print_stacktrace=1:abort_on_error=1"
config.environment["ASAN_OPTIONS"] = "abort_on_error=1:allocator_may_return_null=1"
config.environment["TSAN_OPTIONS"] = "abort_on_error=1:halt_on_error=1"
config.available_features.add("sanitizers" if lit_config.params.get("sanitizers") else "plain")
if (BUILD / "arm-linux-gnueabihf").exists():
    config.available_features.add("cross")
if (BUILD / "windows/belay.exe").exists():
    config.available_features.add("windows-host")
SYSTEMS = __import__("systems").SYSTEMS
if SYSTEMS["macos-arm64"].is_installed():
    config.available_features.add("macos-tools")
if (BUILD / "macos-x86_64/belay").exists():
    config.available_features.add("macos-hosts")
if SYSTEMS["windows-gnu"].is_installed():
    config.available_features.add("wine")


def quote(path):
    return shlex.quote(str(path))


run = f"{quote(sys.executable)} -S {quote(TESTS / 'tools/run.py')} {quote(BUILD)}"
same_text = f"{quote(TESTS / 'tools/same-text')} {quote(BUILD)}"
config.substitutions += [
    *((f"%same-text-{name}", f"{same_text} {triple}") for name, triple in TARGETS.items()),
    ("%same-text", f"{same_text} {','.join(TARGETS.values())}"),
    ("%same-ir", f"{quote(TESTS / 'tools/same-ir')} {quote(BUILD)}"),
    ("%belay", f"{quote(BUILD / 'belay')} --check"),
    ("%run-all", f"{run} {','.join(TARGETS.values())}"),
    *((f"%run-{name}", f"{run} {triple}") for name, triple in TARGETS.items()),
    *((f"%run-{name}", f"{run} {name}") for name in SYSTEMS),
    ("%run-macos", f"{run} macos-arm64,macos-x86_64"),
    ("%run-windows", f"{run} windows-gnu,windows-msvc"),
    ("%wine", quote(TESTS / "tools/wine")),
    ("%runtime", " ".join([f"-I{quote(ROOT / 'include')}", *map(quote, sorted(ROOT.glob("runtime/*.c")))])),
    ("%moving-gc", quote(TESTS / "gc/Inputs/moving-gc.c")),
    ("%python", quote(sys.executable)),
    ("%build", quote(BUILD)),
    ("%root", quote(ROOT)),
]
