"""The machines that the generators' programs run on."""

import os
import sys
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tools"))
SYSTEMS = __import__("systems").SYSTEMS  # Those other than Linux, which can do all that a Machine can.


class Machine(NamedTuple):
    triple: str
    gnu: str  # The prefix of its GNU tools.

    @property
    def cc(self) -> list[str]:
        """Its own C compiler."""
        return [f"{self.gnu}-gcc"]

    @property
    def clang_flags(self) -> list[str]:
        return [f"--target={self.triple}"]

    def link(self, inputs: list[Path], program: Path) -> list[str]:
        return [*self.cc, *map(str, inputs), "-o", str(program)]

    @property
    def emulator(self) -> list[str]:
        """What goes before a program's name."""
        architecture = self.gnu.partition("-")[0]
        return [] if architecture == os.uname().machine else [f"qemu-{architecture}", "-L", f"/usr/{self.gnu}"]


X86_64 = Machine("x86_64-linux-gnu", "x86_64-linux-gnu")
AARCH64 = Machine("aarch64-linux-gnu", "aarch64-linux-gnu")
ARM = Machine("armv7-linux-gnueabihf", "arm-linux-gnueabihf")
MACHINES = {"x86_64": X86_64, "aarch64": AARCH64, "arm": ARM}
