"""Tells a person at a terminal that long work is going on."""

import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from resolver.cli.console import (
    err,
    is_terminal,
)

_EVERY = 100
_PAUSE = 0.1
_SLOW = 1.0  # after this many seconds, even a few units are shown


def announce(doing: str) -> None:
    """For a wait that has nothing to count. It takes a whole line, since git may ask for a password below it."""
    if is_terminal(sys.stderr):
        err(f"{doing}...\n")


@contextmanager
def counting(doing: str) -> Iterator[Callable[[str], None]]:
    """Gives a function that counts a unit of work, by its plural noun, on one line of a terminal."""
    is_shown = is_terminal(sys.stderr)
    counts = Counter[str]()
    slow_from = time.monotonic() + _SLOW
    due = 0.0
    width = 0

    def count(noun: str) -> None:
        nonlocal due, width
        counts[noun] += 1
        if not is_shown:
            return
        now = time.monotonic()
        if now >= due and (counts[noun] % _EVERY == 0 or now >= slow_from):
            line = f"{doing}: {counts[noun]:,} {noun}"
            due = now + _PAUSE
            width = max(width, len(line))
            err(f"\r{line:{width}}")

    try:
        yield count
    finally:
        if width:
            err(f"\r{'':{width}}\r")
