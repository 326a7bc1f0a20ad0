"""Answers the calls that agents make on every edit, before click loads: resolve, show and memory recall.

Arguments that are at all unusual are left to click, whose commands then call the same functions here.
Each function imports what only it needs, so that no call pays for another.
"""

from collections.abc import Sequence
from typing import Any

from resolver import environment
from resolver.cli import boundary, console
from resolver.model.decisions import STEPS, WRITE
from resolver.model.errors import UsageError
from resolver.model.tuples import NamedTuple
from resolver.render import safe, style
from resolver.service.context import Result

_RESOLVE_OPTIONS = ("--json", "--root", "--stdin", "-z", "--step", "--changed", "--repo", "--record")
_OPTIONS = {
    "resolve": _RESOLVE_OPTIONS,
    "show": (*_RESOLVE_OPTIONS, "--max-bytes"),
    "recall": ("--json", "--root", "--path", "--limit", "--semantic"),
}
_FLAGS = {"--json": "as_json", "--stdin": "stdin", "-z": "nul", "--semantic": "semantic"}
_NUMBERS = {"--max-bytes": "max_bytes", "--limit": "limit"}
_MANY_DECISIONS = 500


class ResolveArguments(NamedTuple):
    targets: Sequence[str] = ()
    step: str = WRITE
    as_json: bool = False
    repos: Sequence[str] = ()
    stdin: bool = False
    nul: bool = False
    changed: str | None = None
    root: str | None = None
    max_bytes: int | None = None
    record: str | None = None


def run(arguments: list[str]) -> int | None:
    """The exit code, or None if click must take the call."""
    match arguments:
        case ["resolve" | "show" as command, *rest]:
            options = parse(command, rest)
            if options is not None:
                return resolve(command, ResolveArguments(**options))
        case ["memory", "recall", *rest]:
            options = parse("recall", rest)
            if options and options["targets"]:
                return boundary.guard(lambda: recall(**options))
    return None


def parse(command: str, arguments: list[str]) -> dict[str, Any] | None:
    """The parameters that click would give the command, or None if click must decide."""
    options: dict[str, Any] = {}
    targets: list[str] = []
    words = iter(arguments)
    for word in words:
        if word == "--":
            targets += words
        elif not word.startswith("-"):
            targets.append(word)
        elif word in _FLAGS and word in _OPTIONS[command]:
            options[_FLAGS[word]] = True
        else:
            name, equals, value = word.partition("=")
            if not equals:
                value = next(words, "")
            if name not in _OPTIONS[command] or not _takes(name, value):
                return None
            if name == "--repo":
                options["repos"] = (*options.get("repos", ()), value)
            elif name in _NUMBERS:
                options[_NUMBERS[name]] = int(value)
            else:
                options[name.removeprefix("--")] = value
    return options | {"targets": tuple(targets)}


def _takes(option: str, value: str) -> bool:
    if option == "--step":
        return value in STEPS
    if option in _NUMBERS:
        return value.isascii() and value.isdigit() and len(value) < 19 and int(value) > 0
    return value != "" and option not in _FLAGS


def recall(targets: Sequence[str], as_json: bool = False, root: str | None = None, **options: Any) -> int:
    from resolver.cli import progress
    from resolver.render import recall as output
    from resolver.service.recall import recall

    options["model"] = options.get("model") or environment.model_folder()
    options["for_agent"] = bool(environment.agent())
    with progress.counting("Recalling") as step:
        found = recall(environment.location(root), " ".join(targets), progress=step, **options)
    if as_json:
        console.out_json(output.as_json(found))
    else:
        console.out(output.text(found, console.paint()))
    return boundary.GO_ON


def resolve(command: str, given: ResolveArguments) -> int:
    """Run `resolve` or `show`."""
    return boundary.guard(lambda: _resolve(command, given), given.step)


def _resolve(command: str, given: ResolveArguments) -> int:
    from resolver.service import context

    listed = None
    if given.stdin:
        from resolver.cli import stdin

        listed = stdin.listed_paths(given.nul)
    elif given.nul:
        raise UsageError("-z goes with --stdin")
    location = environment.location(given.root)
    query = context.prepare(context.Request(location, given.targets, given.step, given.repos, listed, given.changed))
    if command == "show":
        result = _print_shown(query.shown(), given)
        if environment.agent():
            from resolver.service import usage

            usage.count_shown(query, result)
    else:
        result = query.result()
        _print_resolved(result, given)
    code = boundary.guard(lambda: _record(result, given))
    # A record that cannot be kept neither hides a hold nor stops a review.
    if result.held_paths:
        return boundary.HELD
    if given.step != WRITE:
        return boundary.GO_ON
    return code


def _print_resolved(result: Result, given: ResolveArguments) -> None:
    if given.as_json:
        from resolver.render import manifest

        value = manifest.manifest(result)
        if len(result.outcomes) > _MANY_DECISIONS:
            for part in safe.json_parts(value):
                console.out(part)
        else:
            console.out_json(value)
    else:
        from resolver.render import decisions

        console.out(decisions.text(result, console.paint()))


def _print_shown(result: Result, given: ResolveArguments) -> Result:
    """Print the files' text, and return the result with what did not fit marked as omitted."""
    from resolver.render import show

    budget = given.max_bytes
    if given.as_json:
        text, shown = show.as_json(result, budget)
        if budget and len(text) > budget:
            console.warn(f"the manifest alone takes {len(text):,} bytes, more than --max-bytes; it is not cut")
    elif budget:
        text, shown = show.text(result, budget, style.plain)
    else:
        text, shown = show.text(result, None, console.paint())
    console.out(text)
    return shown


def _record(result: Result, given: ResolveArguments) -> int:
    if given.record is not None:
        from resolver.model.shortcuts import as_shortcut
        from resolver.render.manifest import manifest
        from resolver.service import recording

        asked = [str(shortcut) for shortcut in map(as_shortcut, given.targets) if shortcut]
        recording.record(given.record, manifest(result), asked, environment.agent())
    return boundary.GO_ON
