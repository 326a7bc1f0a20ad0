"""Reads the arguments of `hook`, and of a plain `resolve` or `show`. Anything unusual is left to click."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_FLAGS = {"--json": "as_json", "--stdin": "stdin", "-z": "nul"}
_VALUES = {
    "--step": "step",
    "--root": "root",
    "--changed": "changed",
    "--repo": "repos",
    "--max-bytes": "max_bytes",
    "--record": "record",
}


def run(arguments: list[str]) -> int | None:
    """The exit code, or None if click must take the call."""
    if arguments[:1] == ["hook"] and arguments[1:] not in (["--help"], ["-h"]):
        from resolver.cli import hooked

        return hooked.run(arguments[1:])
    if arguments[:1] not in (["resolve"], ["show"]) or (options := parse(arguments[0], arguments[1:])) is None:
        return None
    from resolver.cli import answer

    return answer.run(arguments[0], answer.Options(**options))


def parse(command: str, arguments: list[str]) -> dict[str, Any] | None:
    from resolver.model.decisions import STEPS

    options: dict[str, Any] = {"targets": (), "repos": ()}
    words = iter(arguments)
    targets: list[str] = []
    for word in words:
        name, equals, attached = word.partition("=")
        if word == "--":
            targets += words
        elif not word.startswith("-"):
            targets.append(word)
        elif word in _FLAGS:
            options[_FLAGS[word]] = True
        elif name not in _VALUES or not (value := attached if equals else next(words, "")):
            return None
        elif name == "--repo":
            options["repos"] += (value,)
        elif name == "--max-bytes":
            if command != "show" or not (value.isascii() and value.isdigit() and len(value) < 19 and int(value)):
                return None
            options["max_bytes"] = int(value)
        elif name == "--step" and value not in STEPS:
            return None
        else:
            options[_VALUES[name]] = value
    return options | {"targets": tuple(targets)}
