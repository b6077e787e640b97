"""For gdb scripts: starts a program of any target, stopped at its first instruction."""

import subprocess
import tempfile
import time
from pathlib import Path

gdb = __import__("gdb")
EMULATORS = {"aarch64": "qemu-aarch64", "arm": "qemu-arm"}


def launch(program):
    """A program of another target must be linked statically."""
    gdb.execute("delete")
    gdb.execute(f"file {program}", to_string=True)
    name = gdb.selected_inferior().architecture().name()
    emulator = next((emulator for prefix, emulator in EMULATORS.items() if name.startswith(prefix)), None)
    if not emulator:
        gdb.execute("starti > /dev/null", to_string=True)
        return
    with tempfile.TemporaryDirectory() as directory:
        socket = Path(directory) / "socket"
        process = subprocess.Popen([emulator, "-g", socket, program], stdout=subprocess.DEVNULL)
        while not socket.exists() and process.poll() is None:
            time.sleep(0.05)
        gdb.execute(f"target remote {socket}", to_string=True)
