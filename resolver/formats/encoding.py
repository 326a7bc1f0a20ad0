"""Bytes to text, however an editor saved them."""

from __future__ import annotations

import codecs

LEGACY = "cp1252"
# UTF-32 first: its little-endian mark starts with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


def decode(data: bytes) -> tuple[str, str]:
    """The normalised text (no byte-order mark, `\\n` line ends) and the codec that read it."""
    codec = _wide_codec(data) or "utf-8"
    try:
        text = data.decode(codec)
    except UnicodeDecodeError:
        codec = LEGACY
        text = data.removeprefix(codecs.BOM_UTF8).decode(codec, "replace")
    text = text.lstrip("\ufeff")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text, codec


def _wide_codec(data: bytes) -> str | None:
    for mark, codec in _MARKS:
        if data.startswith(mark):
            return codec
    head = data[:512]
    if b"\0" not in head:
        return None
    # UTF-16 with no mark: mostly ASCII, so every other byte is zero.
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) * 4 < len(head) or min(even, odd) * 4 > max(even, odd):
        return None
    return "utf-16-le" if odd > even else "utf-16-be"
