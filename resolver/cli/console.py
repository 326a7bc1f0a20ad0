"""Standard streams: UTF-8 whatever the locale, and colour only where a person is looking."""

import errno
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import TextIO

from resolver.model.errors import RulewalkError
from resolver.render import safe, style

_MAX_DISCARDED = 256 << 20
_CHUNK = 1 << 18  # a large output is encoded in parts, so that it is never in memory twice


def out(text: str) -> None:
    try:
        _write(sys.stdout, text)
    except OSError as error:
        # A reader that has seen enough, such as `head`, is no fault, and the exit code still counts.
        if error.errno not in (errno.EPIPE, errno.EINVAL):
            raise RulewalkError(f"the output cannot be written ({error.strerror})") from None


def out_json(value: object) -> None:
    out(safe.json_text(value))


def out_lines(lines: Iterable[str]) -> None:
    out("".join(f"{line}\n" for line in lines))


def err(text: str) -> None:
    with suppress(OSError):
        _write(sys.stderr, text)


def warn(message: str) -> None:
    err(f"rulewalk: {safe.line(message)}\n")


def _write(stream: TextIO | None, text: str) -> None:
    if stream is None:
        return
    try:
        for start in range(0, len(text), _CHUNK):
            data = text[start : start + _CHUNK].encode("utf-8", "backslashreplace")
            while data:
                data = data[stream.buffer.write(data) :]
        stream.buffer.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())  # or Python would flush, and fail, again
        raise


def is_interactive() -> bool:
    return all(stream is not None and stream.isatty() for stream in (sys.stdin, sys.stdout))


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty() and os.environ.get("TERM") != "dumb"


def paint(stream: TextIO | None = None) -> style.Paint:
    has_colours = os.name != "nt" or "WT_SESSION" in os.environ or "TERM_PROGRAM" in os.environ
    if has_colours and is_terminal(stream or sys.stdout) and not os.environ.get("NO_COLOR"):
        return style.coloured
    return style.plain


def discard_input() -> None:
    """A host that cannot finish writing would report a broken pipe, and not our warning."""
    for _ in range(_MAX_DISCARDED // _CHUNK):
        if not sys.stdin.buffer.read(_CHUNK):
            return
