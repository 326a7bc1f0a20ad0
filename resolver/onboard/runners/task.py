"""A named task, and the choice of the best one for a purpose."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from resolver.model.onboarding import BUILD, FORMAT, LINT, TEST, TYPECHECK
from resolver.onboard import shell
from resolver.onboard.facts import Call

# Best first, and with `-` for any separator.
_NAMES = {
    TEST: "test tests test-ci ci-test test-run test-once test-unit unit-test unit-tests unit test-all",
    LINT: "lint lint-check check-lint lint-ci ci-lint lint-all",
    FORMAT: "format-check check-format fmt-check check-fmt prettier-check check-formatting lint-format lint-prettier "
    "format fmt prettier format-fix format-write",
    TYPECHECK: "typecheck type-check check-types types-check check-type typechecks lint-types test-types type typing "
    "tsc pyright mypy",
    BUILD: "build",
}
# Names that say less, and count when the task runs a program for the purpose.
_VAGUE_NAMES = {
    TEST: "pytest jest vitest check",
    LINT: "lint-js lint-eslint lint-code eslint golangci-lint clippy ruff flake8 pylint check style",
    FORMAT: "",
    TYPECHECK: "types check",
    BUILD: "",
}
_MAX_EXPANDED = 50


@dataclass(frozen=True)
class Task:
    name: str
    command: str
    files: tuple[str, ...]
    body: str
    """What it runs, with the tasks that it calls written out."""
    passing: str | None = None
    """What to put before more arguments so that they reach the one program that it runs."""
    per_directory: str = ""
    """The command that does the same for the one directory that stands at `{}`."""


def is_wanted(name: str) -> bool:
    """Runners skip all other tasks, which spares writing them out."""
    return _plain(name) in _ALL_NAMES


@lru_cache(maxsize=4096)
def _plain(name: str) -> str:
    return re.sub(r"[:_./]", "-", name.lower())


_ALL_NAMES = frozenset(name for table in (_NAMES, _VAGUE_NAMES) for names in table.values() for name in names.split())


def written_out(name: str, step: Callable[[str], tuple[str, Iterable[str]]]) -> str:
    """The commands of a task and of all that it calls. `step` gives one task's own commands and its callees."""
    names, bodies = [name], []
    for current in names:  # grows as tasks call others
        body, called = step(current)
        bodies.append(body[: shell.MAX_BODY])
        for other in called:
            if other not in names and len(names) < _MAX_EXPANDED:
                names.append(other)
    return "\n".join(filter(None, bodies))


def candidates(tasks: Sequence[Task], purpose: str) -> Iterator[Task]:
    """The tasks that serve the purpose, end, and change no file; for formatting, then those that do. Best first."""
    found = [task for name in _NAMES[purpose].split() for task in tasks if _plain(task.name) == name]
    for name in _VAGUE_NAMES[purpose].split():
        found += [task for task in tasks if _plain(task.name) == name and shell.does(task.body, purpose)]
    judged = [(rank, task) for task in found if (rank := _rank(task.body, purpose, task.passing)) is not None]
    return (task for _, task in sorted(judged, key=lambda pair: pair[0]))


@lru_cache(maxsize=4096)
def _rank(body: str, purpose: str, passing: str | None) -> int | None:
    if not shell.steps(body) or shell.watches(body):
        return None
    if purpose != BUILD and shell.rewrites(body):
        return 1 if purpose == FORMAT else None
    if shell.flag_to_end(body):
        return None if passing is None else 1
    return 0


def call_of(task: Task, directory: str) -> Call:
    flag = shell.flag_to_end(task.body)
    if flag and task.passing is not None:
        return Call(f"{task.command}{task.passing} {flag}", directory, task.files, body=task.body, passing="")
    return Call(task.command, directory, task.files, body=task.body, passing=task.passing)
