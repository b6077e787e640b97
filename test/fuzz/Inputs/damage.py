"""damage.py FILE COUNT COMMAND...: gives the command seeded truncations and mutations of the file as its input.
It must compile each, or refuse it with a message that blames the input."""

import random
import subprocess
import sys
from pathlib import Path

original, count, command = Path(sys.argv[1]).read_bytes(), int(sys.argv[2]), sys.argv[3:]
refused = 0
for seed in range(count):
    generator = random.Random(seed)
    damaged = bytearray(original)
    place = generator.randrange(4, len(damaged))
    if seed % 4 == 0:
        del damaged[place:]
    elif seed % 4 == 1:
        damaged[place:place + 4] = original[generator.randrange(len(original)):][:4]
    else:
        damaged[place] ^= 1 << generator.randrange(8)
    done = subprocess.run(command, input=damaged, capture_output=True, timeout=60)
    is_refusal = done.returncode == 1 and b": error: " in done.stderr and b"internal" not in done.stderr.split(b"\n")[0]
    if done.returncode != 0 and not is_refusal:
        sys.exit(f"seed {seed}: status {done.returncode}\n{done.stderr.decode(errors='replace')}")
    refused += is_refusal
if refused < count // 4:
    sys.exit(f"only {refused} of {count} damaged files were refused")
