"""Systems other than Linux, and how their programs are built and run here.

macOS programs are linked by Apple's ld64 and by LLD, and run by the loader in macos/. scripts/require-macos installs
the former, and the system's headers.
"""

import hashlib
import os
import subprocess
from pathlib import Path

TOOLS = Path(__file__).resolve().parent
CONDA = Path.home() / ".cache/belay-platforms/conda"


class MacOS:
    linkers = ["ld64", "lld"]

    def __init__(self, architecture):
        self.architecture, self.triple = architecture, f"{architecture}-apple-macosx13.0.0"
        self.gnu = f"{architecture.replace('arm64', 'aarch64')}-linux-gnu"  # The prefix of the loader's tools.
        self.clang_flags = [f"--target={self.triple}", "-nostdlibinc", "-isystem",
                            f"{CONDA}/lib/zig/libc/include/any-macos-any", "-D_FORTIFY_SOURCE=0",
                            "-D_DONT_USE_CTYPE_INLINE_"]
        self.cc = ["clang-22", *self.clang_flags]

    @staticmethod
    def is_installed():
        return (CONDA / "bin/zig").exists()

    def link(self, inputs, program, linker="ld64", strips=True):
        """Returns the command."""
        tool = next(CONDA.glob(f"bin/{self.architecture}-apple-darwin*-ld")) if linker == "ld64" else "ld64.lld-22"
        return list(map(str, [tool, "-arch", self.architecture, "-platform_version", "macos", "13.0", "13.0",
                              "-Z", "-fixup_chains", "-fatal_warnings", *["-dead_strip"] * strips, *inputs,
                              CONDA / "lib/zig/libc/darwin/libSystem.tbd", TOOLS / "macos/libc++.tbd", "-o", program]))

    @property
    def emulator(self):
        """What goes before a program's name. The loader is built once, and kept under the hash of its sources."""
        sources = sorted((TOOLS / "macos").glob("*.[ch]"))
        digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:16]
        loader = TOOLS.parents[1] / f"build/test-output/loaders/{self.architecture}-{digest}"
        if not loader.exists():
            loader.parent.mkdir(parents=True, exist_ok=True)
            partial = f"{loader}.{os.getpid()}"
            subprocess.run([f"{self.gnu}-gcc", "-O1", "-fno-strict-aliasing", "-D_GNU_SOURCE=", "-rdynamic",
                            *(path for path in sources if path.suffix == ".c"), "-Wl,--no-as-needed", "-lstdc++",
                            "-lgcc_s", "-lm", "-o", partial], check=True)
            os.replace(partial, loader)
        machine = self.gnu.partition("-")[0]
        return [*[f"qemu-{machine}", "-L", f"/usr/{self.gnu}"] * (machine != os.uname().machine), str(loader)]


SYSTEMS = {"macos-arm64": MacOS("arm64"), "macos-x86_64": MacOS("x86_64")}
