"""Adds to and removes from JSON text in place, so that every other byte stays as its author wrote it."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

Path = Sequence[str | int]
_SPACE = re.compile(r"[ \t\r\n]*")
_DECODER = json.JSONDecoder()


@dataclass(frozen=True)
class _Member:
    key: str | int
    start: int
    value: int
    end: int


def append(text: str, path: Path, value: object, key: str | None = None) -> str:
    """Add `value` at the end of the list at `path`, or under `key` in the object there."""
    opening = _locate(text, path)
    members, closing = _members(text, opening)
    newline = "\r\n" if "\r\n" in text else "\n"
    unit = found[1] if (found := re.search(r"\n([ \t]+)\S", text)) else "  "
    label = "" if key is None else f"{json.dumps(key)}: "
    if members and "\n" not in text[opening : members[-1].start]:
        return f"{text[: members[-1].end]}, {label}{json.dumps(value)}{text[members[-1].end :]}"
    outer = _margin(text, opening)
    inner = newline + (_margin(text, members[-1].start) if members else outer + unit)
    written = inner + label + json.dumps(value, indent=unit).replace("\n", inner)
    if members:
        return f"{text[: members[-1].end]},{written}{text[members[-1].end :]}"
    return f"{text[: opening + 1]}{written}{newline}{outer}{text[closing:]}"


def remove(text: str, path: Path) -> str:
    opening = _locate(text, path[:-1])
    members, closing = _members(text, opening)
    at = max(number for number, member in enumerate(members) if member.key == path[-1])
    if len(members) == 1:
        return text[: opening + 1] + text[closing:]
    start, end = (members[at - 1].end, members[at].end) if at else (members[0].start, members[1].start)
    return text[:start] + text[end:]


def _locate(text: str, path: Path) -> int:
    at = _skip(text, 0)
    for step in path:  # of two equal keys, readers take the last
        at = [member.value for member in _members(text, at)[0] if member.key == step][-1]
    return at


def _members(text: str, opening: int) -> tuple[list[_Member], int]:
    """Those of the object or list that opens here, and where it closes."""
    members: list[_Member] = []
    at = _skip(text, opening + 1)
    while text[at] not in "]}":
        start, key = at, len(members)
        if text[opening] == "{":
            key, at = _DECODER.raw_decode(text, at)
            at = _skip(text, _skip(text, at) + 1)
        members.append(_Member(key, start, at, _DECODER.raw_decode(text, at)[1]))
        at = _skip(text, members[-1].end)
        at = _skip(text, at + 1) if text[at] == "," else at
    return members, at


def _skip(text: str, at: int) -> int:
    return match.end() if (match := _SPACE.match(text, at)) else at


def _margin(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip())]
