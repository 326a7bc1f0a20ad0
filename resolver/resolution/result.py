"""What the engine returns, and how the contexts of many targets are merged, whatever order they came in."""

from collections.abc import Callable, Iterable
from functools import cached_property

from resolver.model import decisions as model
from resolver.model.decisions import HELD, LOADED, Decision, FileUse, Target, TraceStep
from resolver.model.documents import Document
from resolver.model.errors import Notice, shortened
from resolver.model.paths import ROOT, segments
from resolver.model.shortcuts import Shortcut
from resolver.model.tuples import NamedTuple
from resolver.resolution.decide import ScopedTarget
from resolver.resolution.instructions import OUTSIDE_SCOPE
from resolver.workspace.repository import Repository
from resolver.workspace.root import Root

# Where targets make different uses of one file, the state that comes first here is the one reported.
_STATES = (LOADED, model.WITHHELD, model.DUPLICATE, model.SHADOWED, model.OMITTED, model.UNUSABLE)
_WHY_OMITTED = {"scope": OUTSIDE_SCOPE, "exempt": "the path is exempt", "own": "the package must have its own"}


class TargetContext:
    """All that governs a target. Targets that nothing tells apart share one."""

    def __init__(self, scoped_target: ScopedTarget) -> None:
        self.scoped_target = scoped_target
        self.instructions: list[FileUse] = []
        self.imports: dict[Document, list[Document]] = {}
        self.decisions: dict[tuple[str, str], Decision] = {}
        self.find_out_of_scope: Callable[[], list[Decision]] = list
        self.mentions: dict[tuple[str, str], tuple[str, int]] = {}
        """The file and line that brought in each shortcut that only a reference did."""
        self.notices: list[Notice] = []

    @cached_property
    def out_of_scope(self) -> list[Decision]:
        """Rules on the way up that nothing asked for, and whose scope leaves the target out.

        They are decided at first use: there may be hundreds, and a full check needs none.
        """
        return self.find_out_of_scope()

    @property
    def loaded(self) -> list[Document]:
        files = [use.document for use in self.instructions if use.state == LOADED]
        for decision in self.decisions.values():
            files += [file for file in decision.documents if not file.withheld]
        return files

    @property
    def all_decisions(self) -> list[Decision]:
        return [*self.decisions.values(), *self.out_of_scope]


class SharedDecision(NamedTuple):
    """A decision, and the targets that share it."""

    decision: Decision
    repo: str
    paths: list[str]
    shadowed: tuple[str, ...]
    other_worktrees: list[str]
    mention: tuple[str, int] | None


class IndexedNote(NamedTuple):
    shortcut: Shortcut
    directory: str
    cues: tuple[str, ...]


class NotesInScope(NamedTuple):
    listed: list[IndexedNote]
    unlisted: int
    """How many more files there are. They were not opened, so some may be withheld."""
    identity: str
    """The same for any two indexes that were drawn from the same files."""


class Result(NamedTuple):
    root: Root
    step: str
    outcomes: list[SharedDecision]
    files: list[FileUse]
    notices: list[Notice]
    held_paths: list[str]
    notes: NotesInScope | None = None
    """Set where text is delivered: by `show` and the hooks."""

    @property
    def most_severe(self) -> SharedDecision | None:
        """Among equals, one that was asked for comes before one that was only referenced."""
        return max(self.outcomes, key=lambda one: (one.decision.verdict.severity, not one.mention), default=None)


class Explanation(NamedTuple):
    """The result for one path, with every place that was looked at."""

    repository: Repository
    targets: list[Target]
    """The path, then the file that it links to, if it is a link."""
    asked: list[Shortcut]
    context: TargetContext
    result: Result


def merge(repository: Repository, step: str, groups: dict[TargetContext, list[str]], given: Iterable[Notice]) -> Result:
    """One result from each context and the paths that have it."""
    notices = set(given)
    outcomes = _share_decisions(repository, groups, notices)
    files = _file_uses(groups, outcomes)
    for context in groups:
        notices.update(context.notices)
        for decision in context.all_decisions:
            notices.update(decision.notices)
    for use in files:
        if use.document.problem:
            notices.add(use.document.problem)
        if use.state in (LOADED, model.WITHHELD):
            notices.update(use.document.notices)
    held = {path for outcome in outcomes if outcome.decision.verdict == HELD for path in outcome.paths}
    in_order = [one._replace(message=shortened(one.message)) for one in sorted(notices, key=lambda one: one.order)]
    return Result(repository.root, step, outcomes, files, in_order, sorted(held))


def _share_decisions(
    repository: Repository, groups: dict[TargetContext, list[str]], notices: set[Notice]
) -> list[SharedDecision]:
    """Joins equal decisions, and adds to `notices` the near misses of each gap."""
    gaps = []
    shared: dict[object, SharedDecision] = {}
    for context, paths in groups.items():
        directory = context.scoped_target.target.directory
        for key, decision in context.decisions.items():
            shadowed = decision.passed_over("shadowed")
            identity = (key, decision.package, decision.verdict, decision.entry, decision.documents, shadowed)
            outcome = shared.get(identity)
            if outcome is None:
                repo = repository.root.name if decision.package == ROOT else decision.package
                mention = context.mentions.get(key)
                outcome = SharedDecision(decision, repo, [], shadowed, [], mention)
                shared[identity] = outcome
            outcome.paths.extend(paths)
            if decision.verdict.is_gap:
                gaps.append((outcome, decision, directory))
    if gaps:
        from resolver.resolution.advice import GapAdvisor

        advisor = GapAdvisor(repository)
        for outcome, decision, directory in gaps:
            others = advisor.other_worktrees(decision, directory)
            outcome.other_worktrees[:] = sorted({*outcome.other_worktrees, *others})
            notices.update(advisor.near_misses(decision.shortcut, directory))
    for outcome in shared.values():
        outcome.paths[:] = sorted(dict.fromkeys(outcome.paths))
    return sorted(
        shared.values(), key=lambda one: (segments(one.decision.package), one.decision.shortcut.order, one.paths)
    )


def _file_uses(contexts: Iterable[TargetContext], outcomes: list[SharedDecision]) -> list[FileUse]:
    """Instructions from the root down, then memory, then rules; a file that is extended before its extension."""
    uses = [use for context in contexts for use in context.instructions]
    served = dict.fromkeys([(outcome.decision.shortcut, outcome.decision.documents) for outcome in outcomes])
    # Each file comes with the layers below it, which may lie in a pack or in another package.
    layered = [(shortcut.order, files[at:]) for shortcut, files in served for at in range(len(files))]
    layered.sort(key=lambda pair: (pair[0], not pair[1][0].pack, segments(pair[1][0].directory)))
    uses += map(model.use_of, dict.fromkeys(file for _, files in layered for file in reversed(files)))
    by_trace = {id(decision.trace): decision for context in contexts for decision in context.all_decisions}
    for decision in by_trace.values():
        uses += filter(None, [_passed_over(step, decision) for step in decision.trace if step.document])
    return _once_each(uses)


def _once_each(uses: list[FileUse]) -> list[FileUse]:
    """One use for each path. Of several links to one file, the first loads."""
    best: dict[Document, FileUse] = {}
    for use in uses:
        known = best.setdefault(use.document, use)
        if known is not use and _STATES.index(use.state) < _STATES.index(known.state):
            best[use.document] = use
    first: dict[str, Document] = {}
    for file, use in best.items():
        if use.state == LOADED and first.setdefault(file.real, file) is not file:
            best[file] = FileUse(file, model.DUPLICATE, f"the same as {first[file.real].path}")
    return list(best.values())


def _passed_over(step: TraceStep, decision: Decision) -> FileUse | None:
    assert step.document
    if step.document.problem:
        return FileUse(step.document, model.UNUSABLE, step.document.problem.code)
    if step.outcome == "shadowed":
        return FileUse(step.document, model.SHADOWED, f"{decision.file} takes its place")
    if step.outcome in _WHY_OMITTED:
        return FileUse(step.document, model.OMITTED, _WHY_OMITTED[step.outcome])
    return None
