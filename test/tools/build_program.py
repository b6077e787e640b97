"""build_program.py SYSTEM PROGRAM ARGUMENTS...

Builds C sources, objects and archives for one of the systems in systems.py. PROGRAM is a script that runs the result.
-I and -D options are for the C compiler.
"""

import shlex
import subprocess
import sys
from pathlib import Path

from systems import SYSTEMS

system, script, arguments = SYSTEMS[sys.argv[1]], Path(sys.argv[2]).resolve(), sys.argv[3:]
options = [word for word in arguments if word.startswith("-")]
inputs = [word for word in arguments if word not in options]
for index, source in enumerate(inputs):
    if source.endswith(".c"):
        inputs[index] = f"{script}.{index}.o"
        subprocess.run([*system.cc, "-O1", "-fexceptions", *options, "-c", source, "-o", inputs[index]], check=True)
subprocess.run(system.link(inputs, f"{script}.exe", strips=False), check=True)
script.write_text(f'#!/bin/sh\nexec {shlex.join([*system.emulator, f"{script}.exe"])} "$@"\n')
script.chmod(0o755)
