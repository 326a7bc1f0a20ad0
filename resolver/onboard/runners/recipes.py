"""Runners that serve any language: just, Task and mise."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from resolver.onboard.runners.task import Task, is_wanted, written_out
from resolver.onboard.sources import Sources, strings, tables
from resolver.workspace.ecosystems.folder import dig

Recipes = dict[str, tuple[str, list[str]]]
"""The commands of each recipe, and the words that may name others that it runs."""

_HEADER = re.compile(r"""@?([A-Za-z][\w-]*+)((?:[^:'"#]|'[^']*+'|"[^"]*+")*+):(?!=)([^#]*)""")
_DEFAULTED = re.compile(r"""[*+]?\$?[\w-]++=(?:'[^']*+'|"[^"]*+"|\S++)|\*\$?[\w-]++""")


def tasks(sources: Sources, directory: str) -> Iterator[Task]:
    if file := sources.first(directory, "justfile", "Justfile", ".justfile"):
        recipes, callable_alone = sources.parse(file, _justfile) or ({}, [])
        yield from from_recipes("just", (file,), recipes, callable_alone)
    if file := sources.first(directory, "Taskfile.yml", "Taskfile.yaml", "taskfile.yml", "taskfile.yaml"):
        listed = sources.table(file, "tasks")
        recipes = {name: _taskfile_task(spec) for name, spec in listed.items()}
        yield from from_recipes("task", (file,), recipes, (n for n in listed if dig(listed, n, "internal") != "true"))
    if file := sources.first(directory, "mise.toml", ".mise.toml"):
        recipes = {
            name: ("\n".join(strings(spec) or strings(dig(spec, "run"))), strings(dig(spec, "depends")))
            for name, spec in sources.table(file, "tasks").items()
        }
        yield from from_recipes("mise run", (file,), recipes, recipes)


def from_recipes(runner: str, files: tuple[str, ...], recipes: Recipes, names: Iterable[str]) -> Iterator[Task]:
    def step(name: str) -> tuple[str, list[str]]:
        body, words = recipes[name]
        words = words + re.findall(rf"\b{runner.split()[-1]} +([\w:-]+)", body)
        return body, [word for word in words if word in recipes]

    return (Task(name, f"{runner} {name}", files, written_out(name, step)) for name in names if is_wanted(name))


def _justfile(text: str) -> tuple[Recipes, list[str]]:
    """The recipes, and those that need no argument."""
    lines: dict[str, list[str]] = {}
    needs, alone, current = {}, [], list[str]()
    for line in text.replace("\\\n", " ").split("\n"):
        if line[:1] in (" ", "\t"):
            current.append(line.strip())
        elif header := _HEADER.match(line[:1000]):
            current = lines[header[1]] = []
            needs[header[1]] = re.findall(r"[\w-]+", header[3])
            alone += [] if _DEFAULTED.sub("", header[2]).strip() else [header[1]]
        elif line and not line.startswith("#"):
            current = []
    return {name: ("\n".join(body), needs[name]) for name, body in lines.items()}, alone


def _taskfile_task(spec: object) -> tuple[str, list[str]]:
    steps = dig(spec, "cmds") or dig(spec, "cmd") or spec
    nested = tables(steps if isinstance(steps, list) else None) + tables(dig(spec, "deps"))
    commands = strings(steps) + [command for step in nested for command in strings(step.get("cmd"))]
    called = strings(dig(spec, "deps")) + [name for step in nested for name in strings(step.get("task"))]
    return "\n".join(commands), called
