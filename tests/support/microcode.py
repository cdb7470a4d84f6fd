"""A made-up update in Intel's format. No CPU would take it: it has no signature of Intel's."""

import struct


def intel_update(signature, revision, platforms, also=None):
    data = bytes(976)
    table = b"".join(struct.pack("<3I", other, bits, 0) for other, bits in (also or {}).items())
    table = struct.pack("<I16x", len(also)) + table if also else b""
    header = [
        1,
        revision,
        0x01012026,
        signature,
        0,
        1,
        platforms,
        len(data),
        48 + len(data) + len(table),
        0,
        0,
        0,
    ]
    header[4] = -sum(header) % 2**32
    return struct.pack("<12I", *header) + data + table
