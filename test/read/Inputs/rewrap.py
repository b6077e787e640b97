"""rewrap.py FORM < MODULE.bc: the module as other writers than LLVM's plain one might give it."""

import struct
import sys

module = sys.stdin.buffer.read()


def pack(*fields):
    """Fields of (value, width), padded to a word."""
    bits = size = 0
    for value, width in fields:
        bits |= value << size
        size += width
    return bits.to_bytes((size + 31) // 32 * 4, "little")


if sys.argv[1] == "wrapper":
    sys.stdout.buffer.write(struct.pack("<5I", 0x0B17C0DE, 0, 20, len(module), 7) + module + bytes(12))
else:
    # Zig's: a block of abbreviations, one of which has a field after its array.
    literal, array, fixed8 = ((1, 1), (9, 8)), ((0, 1), (3, 3)), ((0, 1), (1, 3), (8, 5))
    block = pack((2, 2), (4, 5), *literal, *array, *fixed8, *fixed8, (0, 2))
    block = pack((1, 3), (0, 8), (2, 4)) + struct.pack("<I", len(block) // 4) + block
    # It goes first in the module, which follows the block that names the producer.
    start = 12 + 4 * struct.unpack_from("<I", module, 8)[0] + 4
    length = struct.unpack_from("<I", module, start)[0] + len(block) // 4
    sys.stdout.buffer.write(module[:start] + struct.pack("<I", length) + block + module[start + 4:])
