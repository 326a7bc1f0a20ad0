"""Merges the answers for many targets into one result, whatever order they came in."""

from __future__ import annotations

from resolver.formats.jsontext import well_formed
from resolver.model.decisions import DUPLICATE, HELD, LOADED, OMITTED, SHADOWED, UNUSABLE, WITHHELD, FileUse, use_of
from resolver.model.errors import Notice
from resolver.model.paths import ROOT, segments
from resolver.model.record import Record
from resolver.resolution.advice import Adviser, Recommendation, recommend
from resolver.resolution.instructions import OUT_OF_SCOPE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from resolver.model.decisions import Decision, Look, Target
    from resolver.model.documents import Document
    from resolver.resolution.engine import Answer, Engine
    from resolver.resolution.notes import NoteIndex
    from resolver.workspace.root import Root

_RANK = {state: rank for rank, state in enumerate((LOADED, WITHHELD, DUPLICATE, SHADOWED, OMITTED, UNUSABLE))}
_WHY_OMITTED = {
    "scope": OUT_OF_SCOPE,
    "exempt": "the path is exempt",
    "own": "the package must have its own",
}


class Outcome(Record):
    """A decision, and the targets that share it."""

    decision: Decision
    repo: str
    paths: list[str]
    shadowed: tuple[str, ...]
    other_worktrees: list[str]
    recommendation: Recommendation | None
    mention: tuple[str, int] | None


class Result(Record):
    root: Root
    step: str
    outcomes: list[Outcome]
    files: list[FileUse]
    notices: list[Notice]
    held_paths: list[str]
    notes: NoteIndex | None = None
    """Set where text is delivered: by `show` and the hooks."""

    @property
    def most_severe(self) -> Outcome | None:
        """Among equals, one that was asked for before one that was only referenced."""
        return max(self.outcomes, key=lambda o: (o.decision.verdict.severity, not o.mention), default=None)


def gather(engine: Engine, step: str, targets: Iterable[Target], notices: Iterable[Notice]) -> Result:
    groups: dict[Answer, list[str]] = {}
    found = set(notices)
    shared: dict[str, list[str]] = {}
    for target in sorted(dict.fromkeys(targets)):
        # With no scoped rule in sight, the files of a folder are answered alike, unless one is itself context.
        folder, _, name = target.path.rpartition("/")
        is_ordinary = folder and name[0] != "." and not target.is_directory
        if not is_ordinary or (group := shared.get(folder)) is None:
            group = groups.setdefault(answer := engine.answer(target), [])
            if is_ordinary and not answer.subject.probes:
                shared[folder] = group
        group.append(target.path)
        if not target.path.isascii() and well_formed(target.path) != target.path:
            found.add(Notice("encoding", "the name is not UTF-8, so its other bytes are shown as \\xNN", target.path))
    outcomes = _outcomes(engine, groups, found)
    files = _files(groups, outcomes)
    for answer in groups:
        found.update(answer.notices)
        found.update(n for d in (*answer.decisions.values(), *answer.out_of_scope) for n in d.notices)
    found.update(use.document.problem for use in files if use.document.problem)
    found.update(notice for use in files if use.state in (LOADED, WITHHELD) for notice in use.document.notices)
    held = {path for outcome in outcomes if outcome.decision.verdict == HELD for path in outcome.paths}
    return Result(engine.repository.root, step, outcomes, files, sorted(found, key=lambda n: n.order), sorted(held))


def _outcomes(engine: Engine, groups: dict[Answer, list[str]], notices: set[Notice]) -> list[Outcome]:
    adviser, root = Adviser(engine.repository), engine.repository.root
    merged: dict[object, Outcome] = {}
    for answer, paths in groups.items():
        directory = answer.subject.target.directory
        for key, decision in answer.decisions.items():
            shadowed = decision.passed_over("shadowed")
            same = (key, decision.package, decision.verdict, decision.entry, decision.documents, shadowed)
            if (outcome := merged.get(same)) is None:
                repo = root.name if decision.package == ROOT else decision.package
                outcome = merged[same] = Outcome(
                    decision, repo, [], shadowed, [], recommend(decision), answer.mentions.get(key)
                )
            outcome.paths.extend(paths)
            if decision.verdict.is_gap:
                others = adviser.other_worktrees(decision, directory)
                outcome.other_worktrees[:] = sorted({*outcome.other_worktrees, *others})
                notices.update(adviser.near_misses(decision.shortcut, directory))
    for outcome in merged.values():
        outcome.paths[:] = sorted(dict.fromkeys(outcome.paths))
    return sorted(merged.values(), key=lambda o: (segments(o.decision.package), o.decision.shortcut.order, o.paths))


def _files(groups: dict[Answer, list[str]], outcomes: list[Outcome]) -> list[FileUse]:
    """Instructions from the root down, then memory, then rules; a file that is extended before its extension."""
    uses = [use for answer in groups for use in answer.instructions]
    served = dict.fromkeys([(o.decision.shortcut, o.decision.documents) for o in outcomes])
    loaded = [(shortcut.order, file) for shortcut, files in served for file in reversed(files)]
    loaded.sort(key=lambda pair: (pair[0], segments(pair[1].holder)))
    uses += [use_of(file) for _, file in loaded]
    distinct = {id(d.looks): d for answer in groups for d in (*answer.decisions.values(), *answer.out_of_scope)}
    for decision in distinct.values():
        uses += [use for look in decision.looks if look.document and (use := _passed_over(look, decision))]
    best: dict[Document, FileUse] = {}
    for use in uses:
        if use.document not in best or _RANK[use.state] < _RANK[best[use.document].state]:
            best[use.document] = use
    first: dict[str, Document] = {}
    for file, use in best.items():
        if use.state == LOADED and first.setdefault(file.real, file) is not file:
            best[file] = FileUse(file, DUPLICATE, f"the same as {first[file.real].path}")
    return list(best.values())


def _passed_over(look: Look, decision: Decision) -> FileUse | None:
    assert look.document
    if look.document.problem:
        return FileUse(look.document, UNUSABLE, look.document.problem.code)
    if look.outcome == "shadowed":
        return FileUse(look.document, SHADOWED, f"{decision.file} takes its place")
    return FileUse(look.document, OMITTED, _WHY_OMITTED[look.outcome]) if look.outcome in _WHY_OMITTED else None
