"""Python's runners: poe, taskipy, PDM, Hatch, tox and nox; and the tool that gives them their environment."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from resolver.model.paths import lineage, normalise, split
from resolver.onboard.runners.recipes import Recipes, from_recipes
from resolver.onboard.runners.task import Task, is_wanted
from resolver.onboard.sources import Sources, strings, tables
from resolver.workspace.ecosystems.folder import dig, name_at

MANIFEST = "pyproject.toml"
_LOCKS = {"uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm", "Pipfile.lock": "pipenv"}
_SESSION = re.compile(r"^@(?:nox\.)?session\b[^@]{0,500}?^def (\w+)\(.*\n((?:[ \t].*+\n|\n)*+)", re.MULTILINE)


def manager(sources: Sources, directory: str) -> tuple[str, tuple[str, ...]]:
    """The tool that manages the environment, if any, and the file that says so."""
    for step in lineage(directory):
        if lock := sources.first(step, *_LOCKS):
            return _LOCKS[split(lock)[1]], (lock,)
        if file := sources.first(step, MANIFEST):
            for tool in ("poetry", "uv", "pdm"):
                if dig(sources.data(file), "tool", tool) is not None:
                    return tool, (file,)
    return "", ()


def tasks(sources: Sources, directory: str) -> Iterator[Task]:
    if file := sources.first(directory, MANIFEST):
        tool = manager(sources, directory)[0]
        run = f"{tool} run " if tool else ""
        yield from _poe(sources, directory, file, f"{run}poe")
        for runner, keys in (
            (f"{run}task", ("taskipy", "tasks")),
            ("pdm run", ("pdm", "scripts")),
            ("hatch run", ("hatch", "envs", "default", "scripts")),
        ):
            recipes = {name: _recipe(spec) for name, spec in sources.table(file, "tool", *keys).items()}
            yield from from_recipes(runner, (file,), recipes, recipes)
    yield from _tox(sources, directory)
    if file := sources.first(directory, "noxfile.py"):
        for name, source in _SESSION.findall(sources.text(file) + "\n"):
            calls = re.findall(r"\.run\(([^()]{0,500})", source)
            body = "\n".join(" ".join(re.findall(r"""["']([^"'\n]*)["']""", call)) for call in calls)
            if is_wanted(name):
                yield Task(name, f"nox -s {name}", (file,), body)


def _poe(sources: Sources, directory: str, file: str, runner: str) -> Iterator[Task]:
    include = dig(sources.data(file), "tool", "poe", "include")
    written = strings(include) + [path for spec in tables(include) for path in strings(spec.get("path"))]
    included = [path for text in written if (path := normalise(text, directory)) and path.endswith((".toml", ".json"))]
    specs, homes = {}, {}
    for path in (*included, *filter(None, [sources.first(directory, "poe_tasks.toml")]), file):
        listed = sources.table(path, "tool", "poe", "tasks") or (sources.table(path, "tasks") if path != file else {})
        specs.update(listed)
        homes.update(dict.fromkeys(listed, path))
    recipes: Recipes = {name: _recipe(spec) for name, spec in specs.items()}
    current = [name for name, spec in specs.items() if "deprecated" not in (name_at(spec, "help") or "").lower()]
    for task in from_recipes(runner, (), recipes, current):
        yield replace(task, files=(homes[task.name],))


def _recipe(spec: object, depth: int = 0) -> tuple[str, list[str]]:
    """A task is a command, a list of steps, or a table that holds either. A step may name another task."""
    if isinstance(spec, str):
        return spec, spec.split()[:1]
    if isinstance(spec, dict):
        spec = [spec.get(key) for key in ("cmd", "shell", "script", "call", "ref", "sequence", "composite", "deps")]
    if not isinstance(spec, list) or depth > 4:
        return "", []
    parts = [_recipe(item, depth + 1) for item in spec]
    return "\n".join(body for body, _ in parts if body), [word for _, words in parts for word in words]


def _tox(sources: Sources, directory: str) -> Iterator[Task]:
    if file := sources.first(directory, "tox.ini"):
        for section, keys in sources.table(file).items():
            kind, _, name = section.partition(":")
            if kind == "testenv" and (body := keys.get("commands")):
                yield from _tox_task(file, name, body)
    for file, start in (
        (sources.first(directory, "tox.toml"), ()),
        (sources.first(directory, MANIFEST), ("tool", "tox")),
    ):
        environments = {"": sources.table(file, *start, "env_run_base"), **sources.table(file, *start, "env")}
        for name, spec in environments.items():
            if file and isinstance(commands := dig(spec, "commands"), list):
                yield from _tox_task(file, name, "\n".join(" ".join(strings(words)) for words in commands))


def _tox_task(file: str, name: str, body: str) -> Iterator[Task]:
    """The base environment holds the tests. `py` runs it once, on the Python at hand, unless it needs a factor."""
    if not name:
        plain = "\n".join(line for line in body.split("\n") if not re.match(r"[\w,!{}-]+: ", line))
        yield Task("test", "tox -e py", (file,), plain)
    elif is_wanted(name):
        yield Task(name, f"tox -e {name}", (file,), body)
