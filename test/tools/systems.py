"""Systems other than Linux, and how their programs are built and run here.

macOS programs are linked by Apple's ld64 and by LLD, and run by the loader in macos/. scripts/require-macos installs
the former, and the system's headers. Windows programs are linked with MinGW's libraries, and run under Wine.
"""

import hashlib
import os
import shutil
import subprocess
from pathlib import Path

TOOLS = Path(__file__).resolve().parent
CONDA = Path.home() / ".cache/belay-platforms/conda"


def built_once(name, folder, command):
    """The file that `command(output)` makes from a folder here. It is kept under the hash of that."""
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sorted((TOOLS / folder).iterdir()))).hexdigest()[:16]
    result = TOOLS.parents[1] / f"build/test-output/{folder}/{digest}-{name}"
    if not result.exists():
        result.parent.mkdir(parents=True, exist_ok=True)
        partial = f"{result}.{os.getpid()}"
        subprocess.run(command(partial), check=True)
        os.replace(partial, result)
    return result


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

    def driver_cc(self, source):
        """For a test's own C or C++."""
        return self.cc

    def link(self, inputs, program, linker="ld64", strips=True):
        """Returns the command."""
        tool = next(CONDA.glob(f"bin/{self.architecture}-apple-darwin*-ld")) if linker == "ld64" else "ld64.lld-22"
        return list(map(str, [tool, "-arch", self.architecture, "-platform_version", "macos", "13.0", "13.0",
                              "-Z", "-fixup_chains", "-fatal_warnings", *["-dead_strip"] * strips, *inputs,
                              CONDA / "lib/zig/libc/darwin/libSystem.tbd", TOOLS / "macos/libc++.tbd", "-o", program]))

    @property
    def emulator(self):
        """What goes before a program's name."""
        loader = built_once(self.architecture, "macos", lambda out: [
            f"{self.gnu}-gcc", "-O1", "-fno-strict-aliasing", "-D_GNU_SOURCE=", "-rdynamic",
            *sorted((TOOLS / "macos").glob("*.c")), "-Wl,--no-as-needed", "-lstdc++", "-lgcc_s", "-lm", "-o", out])
        machine = self.gnu.partition("-")[0]
        return [*[f"qemu-{machine}", "-L", f"/usr/{self.gnu}"] * (machine != os.uname().machine), str(loader)]


class MinGW:
    linkers = ["ld", "lld"]
    gnu, triple = "x86_64-w64-mingw32", "x86_64-w64-windows-gnu"
    clang_flags = [f"--target={triple}"]
    cc = ["clang-22", *clang_flags]
    emulator = [str(TOOLS / "wine")]

    @classmethod
    def is_installed(cls):
        return shutil.which("wine") and shutil.which(f"{cls.gnu}-g++")

    def driver_cc(self, source):
        return [f"{self.gnu}-gcc", "-Wno-attributes"]

    def libgcc(self):
        return Path(subprocess.check_output([f"{self.gnu}-g++", "-print-libgcc-file-name"], text=True).strip())

    def link(self, inputs, program, linker="ld", strips=True):
        driver = [f"{self.gnu}-g++"]
        if linker == "lld":
            driver = ["clang++-22", *self.clang_flags, "-fuse-ld=lld", "-L", self.libgcc().parent]
        return list(map(str, [*driver, "-static", *["-s", "-Wl,--gc-sections"] * strips, *inputs, "-o", program]))


class Msvc(MinGW):
    """There are no headers. msvcrt.dll and windows/msvc_start.c stand in for Microsoft's runtime."""

    linkers = ["lld-link"]
    triple = "x86_64-pc-windows-msvc"
    clang_flags = [f"--target={triple}"]
    cc = ["clang-22", *clang_flags]

    def driver_cc(self, source):
        return self.cc if source.endswith(".cpp") else MinGW.cc

    def runtime(self):
        start = built_once("start.obj", "windows", lambda out: [
            *self.cc, "-O2", "-c", TOOLS / "windows/msvc_start.c", "-o", out])
        imports = built_once("imports.lib", "windows", lambda out: [
            "llvm-dlltool-22", "-m", "i386:x86-64", "-d", TOOLS / "windows/imports.def", "-l", out])
        libgcc = self.libgcc()
        return [start, imports, libgcc, libgcc.with_name("libgcc_eh.a"),
                *(f"/usr/{self.gnu}/lib/lib{name}.a" for name in ("msvcrt", "mingwex", "mingw32", "kernel32"))]

    def link(self, inputs, program, linker="lld-link", strips=True):
        # Wine's own __chkstk probes nothing; libgcc's does.
        return list(map(str, ["lld-link-22", "/nodefaultlib", "/entry:mainCRTStartup", "/subsystem:console",
                              "/alternatename:__chkstk=___chkstk_ms", "/alternatename:__std_terminate=abort",
                              "/opt:ref,icf" if strips else "/opt:noref", *inputs, *self.runtime(), f"/out:{program}"]))


SYSTEMS = {"macos-arm64": MacOS("arm64"), "macos-x86_64": MacOS("x86_64"), "windows-gnu": MinGW(),
           "windows-msvc": Msvc()}
