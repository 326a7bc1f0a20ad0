"""The use cases that ask what governs a path: resolve, show, explain and packages. Hooks start here too."""

from collections.abc import Sequence

from resolver.model.decisions import STEPS, WRITE, Target
from resolver.model.errors import GitError, Notice, OutsideRootError, UsageError
from resolver.model.packages import Package
from resolver.model.paths import Location
from resolver.model.shortcuts import Shortcut, as_shortcut, kind_of
from resolver.model.tuples import NamedTuple
from resolver.resolution.engine import Engine
from resolver.resolution.result import Explanation
from resolver.resolution.result import Result as Result
from resolver.workspace.repository import Repository
from resolver.workspace.targets import Locator


class Request(NamedTuple):
    location: Location
    arguments: Sequence[str] = ()
    """Paths and shortcuts, mixed."""
    step: str = WRITE
    repos: Sequence[str] = ()
    listed: Sequence[str] | None = None
    """Paths from standard input. None of them is a shortcut, and an empty list means no target."""
    changed: str | None = None


class Query:
    """A request with its root found and its targets placed."""

    def __init__(self, locator: Locator, targets: list[Target], step: str, asked: Sequence[Shortcut] = ()) -> None:
        self.repository = locator.repository
        self.engine = Engine(self.repository, step, sorted(asked))
        self.targets = targets
        self._notices = [*self.repository.notices, *locator.notices]

    def result(self, may_fail: bool = True) -> Result:
        """A broken policy stops a write, unless all that is written is the context that would repair it."""
        is_repair = bool(self.targets) and all(target.is_context for target in self.targets)
        faults = self.repository.faults(fatal=may_fail and self.engine.step == WRITE and not is_repair)
        return self.engine.resolve(self.targets, self._notices + faults)

    def shown(self) -> Result:
        """The result for `show`, with mirrored copies as duplicates and an index of the notes in scope."""
        from resolver.resolution.copies import mark_copies
        from resolver.resolution.notes import with_note_index

        return with_note_index(mark_copies(self.result()), self.engine, self.targets)


def resolve(request: Request) -> Result:
    return prepare(request).result()


def show(request: Request) -> Result:
    return prepare(request).shown()


def explain(request: Request) -> Explanation:
    paths = [word for word in request.arguments if not kind_of(word)]
    if len(paths) + len(request.repos) > 1:
        raise UsageError("explain takes one path; run it once for each, or give them all to resolve")
    query = prepare(request)
    context = query.engine.context_for(query.targets[0])  # first, so that the places looked at are this target's
    return Explanation(query.repository, query.targets, query.engine.asked, context, query.result())


def compare_with_host(
    location: Location, explanation: Explanation, host_name: str
) -> tuple[str, str | None, list[tuple[str, str]]]:
    """The host's title, the folder that it starts in, and what it does by itself with each governing file."""
    from resolver.hosts import comparison, native
    from resolver.sync import copies

    title, loads = native.of_host(host_name)
    target = explanation.targets[0]
    launched_in = explanation.repository.root.inside(location.cwd)
    synced = copies.loaded(explanation.repository, loads, explanation.context, launched_in, target)
    return title, launched_in, comparison.rows(loads, explanation.context, launched_in, target, synced)


def packages(location: Location, path: str | None = None) -> tuple[list[Package], list[Notice]]:
    repository = open_repository(location, path)
    found, notices = repository.packages.scan()
    repository.faults(fatal=True)
    return found, repository.notices + notices


def open_repository(
    location: Location, path: str | None = None, cached: bool = False, opens_sealed: bool = False
) -> Repository:
    """The repository that holds `path`, by default the current directory."""
    locator = Locator(location, cached, opens_sealed)
    if path is not None:
        locator.locate_all([path])
    return locator.repository


def prepare(request: Request) -> Query:
    if request.step not in STEPS:
        raise UsageError(f"the step is '{request.step}'; use one of: {', '.join(STEPS)}")
    asked = [shortcut for shortcut in map(as_shortcut, request.arguments) if shortcut]
    paths = [word for word in request.arguments if not kind_of(word)]
    is_batch = request.listed is not None or request.changed is not None
    locator = Locator(request.location, cached=not (is_batch or request.repos), opens_sealed=True)
    targets = locator.locate_all([*paths, *(request.listed or ())])
    if request.repos or request.changed is not None:
        targets += _selected_targets(locator, request)
    if not targets and not is_batch:
        targets.append(locator.here())
    return Query(locator, targets, request.step, asked)


def prepare_each_root(location: Location, paths: Sequence[str], step: str) -> tuple[list[Query], list[UsageError]]:
    """For a hook: one patch may reach into two roots, and a fault in one path must not lose the hold on another."""
    targets: dict[Locator, list[Target]] = {}
    faults = []
    for path in paths:
        for locator in (*targets, Locator(location, cached=True, opens_sealed=True)):
            try:
                found = locator.locate_all([path])
            except OutsideRootError:
                continue  # a path may be in no repository at all, as a scratch file is: nothing governs it
            except UsageError as error:
                faults.append(error)
                break
            targets.setdefault(locator, []).extend(found)
            break
    return [Query(locator, found, step) for locator, found in targets.items()], faults


def _selected_targets(locator: Locator, request: Request) -> list[Target]:
    from resolver.workspace.selection import changed_targets, find_package

    targets = [Target(find_package(locator, written), True) for written in request.repos]
    if request.changed is not None:
        try:
            targets += changed_targets(locator, request.changed)
        except GitError as error:
            if request.step == WRITE:
                raise
            locator.notices.append(Notice("git-failed", str(error)))
    return targets
