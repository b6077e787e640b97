"""The machines that the generators' programs run on."""

import os
from typing import NamedTuple


class Machine(NamedTuple):
    triple: str
    gnu: str  # The prefix of its GNU tools.

    @property
    def emulator(self) -> list[str]:
        """What goes before a program's name."""
        architecture = self.gnu.partition("-")[0]
        return [] if architecture == os.uname().machine else [f"qemu-{architecture}", "-L", f"/usr/{self.gnu}"]


X86_64 = Machine("x86_64-linux-gnu", "x86_64-linux-gnu")
AARCH64 = Machine("aarch64-linux-gnu", "aarch64-linux-gnu")
ARM = Machine("armv7-linux-gnueabihf", "arm-linux-gnueabihf")
MACHINES = {"x86_64": X86_64, "aarch64": AARCH64, "arm": ARM}
