"""Checks that each listing in the given documents is an excerpt of the file that the comment above it names."""

import re
import sys
from pathlib import Path


def words(text):
    return " ".join(text.split())


root = Path(sys.argv[1])
for name in sys.argv[2:]:
    listings = re.findall(r"^(?:<!-- from (\S+) -->\n)?```\w+\n(.*?)^```$", (root / name).read_text(), re.M | re.S)
    if not listings:
        sys.exit(f"{name} has no listings")
    for source, listing in listings:
        if not source or words(listing) not in words((root / source).read_text()):
            sys.exit(f"{name}: this is not in {source or 'any named file'}:\n{listing}")
