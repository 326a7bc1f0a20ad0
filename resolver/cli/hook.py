"""Answers `rulewalk hook`, with or without click."""

import os
import sys

from resolver import environment
from resolver.cli import boundary, console


def run(arguments: list[str]) -> int:
    """Whatever goes wrong, it warns, exits 0 and lets the edit go on."""
    boundary.guard(lambda: _answer(arguments))
    return boundary.GO_ON


def _answer(arguments: list[str]) -> int:
    from resolver.service.hook import MAX_PAYLOAD, HookCall, answer

    payload = None
    if sys.stdin and not sys.stdin.isatty():
        payload = sys.stdin.buffer.read(MAX_PAYLOAD + 1)
        if len(payload) > MAX_PAYLOAD:
            console.discard_input()
    output, warning = answer(HookCall(arguments, payload, environment.location(), os.environ))
    if warning:
        console.err(f"{warning}\n")
    console.out(output)
    return boundary.GO_ON
