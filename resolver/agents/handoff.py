"""What has changed since a manifest was recorded."""

from __future__ import annotations

import os
from typing import Any

from resolver.model import shortcuts
from resolver.model.decisions import LOADED, Target
from resolver.model.errors import FormatError
from resolver.model.paths import normalise
from resolver.render.report import Since
from resolver.resolution.engine import Engine
from resolver.resolution.instructions import kind_and_holder
from resolver.system import identity
from resolver.workspace.repository import Repository
from resolver.workspace.targets import Locator
from resolver.workspace.tree import DIRECTORY

Json = dict[str, Any]


def since(manifest: Json, root: str | None) -> Since:
    """A reviewer may have the repository somewhere else. It is then the one that the call is made in."""
    repository = Locator(root or (manifest["root"] if os.path.isdir(manifest["root"]) else None)).repository
    changes = {use["path"]: how for use in manifest["files"] if (how := _change(repository, use))}
    # Where a call named its shortcuts, the other files were never its to load.
    paths = {path for call in manifest.get("recorded", ()) if not call["shortcuts"] for path in call["paths"]}
    engine, known = Engine(repository, "read"), {use["path"] for use in manifest["files"] if use["state"] == LOADED}
    now = {file.real for target in _targets(repository, sorted(paths)) for file in engine.answer(target).loaded}
    known = {repository.library.document(p, *kind_and_holder(p)).real for p in map(normalise, known) if p}
    changes |= dict.fromkeys(sorted(now - known), "applies now, and was not loaded")
    closed = [number for number, decision in enumerate(manifest["context_decisions"]) if _closed(repository, decision)]
    return Since(repository.root.path, identity.head(repository.root.path), changes, closed)


def _change(repository: Repository, use: Json) -> str | None:
    path = normalise(use["path"])
    if use["state"] != LOADED or not path:
        return None
    file = repository.library.document(path, *kind_and_holder(path))
    if file.problem:
        return "is gone" if repository.tree.kind(path) is None else "is no longer usable"
    return None if file.sha256 == use["sha256"] else "changed"


def _closed(repository: Repository, decision: Json) -> bool:
    if decision["decision"] not in ("proceed", "hold"):
        return False
    try:
        shortcut = shortcuts.parse(decision["shortcut"])
    except FormatError:
        return False
    engine = Engine(repository, "read", [shortcut])
    answers = map(engine.answer, _targets(repository, decision["paths"]))
    return not any(answer.decisions[shortcut.key].verdict.is_gap for answer in answers)


def _targets(repository: Repository, paths: list[str]) -> list[Target]:
    return [Target(path, repository.tree.kind(path) == DIRECTORY) for path in map(normalise, paths) if path]
