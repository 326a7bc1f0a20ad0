"""Reads a list of paths from standard input."""

import os
import sys

from resolver.model.errors import UsageError

MAX_INPUT = 64 << 20


def listed_paths(nul: bool) -> list[str]:
    """The paths on standard input."""
    if sys.stdin is None:
        return []
    data = sys.stdin.buffer.read(MAX_INPUT + 1)
    if len(data) > MAX_INPUT:
        raise UsageError(f"standard input is larger than {MAX_INPUT >> 20} MiB; give the paths in several calls")
    if nul:
        return [path for path in os.fsdecode(data).split("\0") if path]
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):  # what Windows PowerShell redirects
        text = data.decode("utf-16", "replace")
    else:
        text = os.fsdecode(data.removeprefix(b"\xef\xbb\xbf"))
    return [_unquoted(line) for line in text.replace("\r\n", "\n").split("\n") if line.strip()]


def _unquoted(line: str) -> str:
    """Without -z, git prints an unusual name in quotes, with C escapes."""
    if not (line[0] == line[-1] == '"' and "\\" in line):
        return line
    try:
        return os.fsdecode(os.fsencode(line[1:-1]).decode("unicode_escape").encode("latin-1"))
    except UnicodeError:
        return line
