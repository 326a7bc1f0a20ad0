"""The paths in a git index file, so that asking "is this tracked?" needs no git process."""

from __future__ import annotations

_STAT_BYTES = 40
_EXTENDED = 0x40
_MAX_KEPT = 4096  # a longer start, shared by many names, would take memory by the square of the file's size


def paths(data: bytes, hash_bytes: int) -> list[bytes] | None:
    """The sorted paths; None for an index that only git can read, such as a split one."""
    version, count = int.from_bytes(data[4:8]), int.from_bytes(data[8:12])
    if data[:4] != b"DIRC" or version not in (2, 3, 4):
        return None
    found, at, name = [], 12, b""
    try:
        for _ in range(count):
            flags = at + _STAT_BYTES + hash_bytes
            start = flags + (4 if data[flags] & _EXTENDED else 2)
            kept = b""
            if version == 4:  # a name is stored as "drop N bytes from the one before, then add these"
                dropped, start = _offset(data, start)
                if not 0 <= len(name) - dropped <= _MAX_KEPT:
                    return None
                kept = name[: len(name) - dropped]
            end = data.index(0, start)
            name = kept + data[start:end]
            found.append(name)
            at = end + 1 if version == 4 else at + (end - at + 8) // 8 * 8
    except (IndexError, ValueError):
        return None
    while at < len(data) - hash_bytes:
        if data[at : at + 4] == b"link":
            return None
        at += 8 + int.from_bytes(data[at + 4 : at + 8])
    return found


def _offset(data: bytes, at: int) -> tuple[int, int]:
    value = data[at] & 0x7F
    while data[at] & 0x80:
        if value >> 32:
            raise ValueError
        at += 1
        value = (value + 1) << 7 | data[at] & 0x7F
    return value, at + 1
