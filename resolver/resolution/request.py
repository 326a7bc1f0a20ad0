"""A call as the command line and the Python API both make it."""

from __future__ import annotations

from resolver.model import shortcuts
from resolver.model.decisions import STEPS, WRITE, Target
from resolver.model.errors import FormatError, GitError, Notice, UsageError
from resolver.model.record import Record
from resolver.model.spelling import closest
from resolver.resolution.engine import Engine
from resolver.resolution.result import gather
from resolver.workspace.targets import Locator

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from resolver.model.packages import Package
    from resolver.resolution.result import Result
    from resolver.workspace.repository import Repository


class Request(Record):
    arguments: Sequence[str] = ()
    """Paths and shortcuts, mixed."""
    step: str = WRITE
    repos: Sequence[str] = ()
    listed: Sequence[str] | None = None
    """Paths from standard input. None of them is a shortcut, and an empty list means no target."""
    changed: str | None = None
    root: str | None = None
    cwd: str | None = None


class Call(Record):
    """A request with its root found and its targets placed."""

    engine: Engine
    step: str
    targets: list[Target]
    notices: list[Notice]

    def result(self) -> Result:
        """A broken policy stops a write, unless all that is written is the context that would mend it."""
        repository = self.engine.repository
        fatal = self.step == WRITE and not (self.targets and all(t.is_context for t in self.targets))
        return gather(self.engine, self.step, self.targets, [*self.notices, *repository.faults(fatal)])


def prepare(request: Request) -> Call:
    if request.step not in STEPS:
        raise UsageError(f"the step is '{request.step}'; use one of: {', '.join(STEPS)}")
    asked = [shortcut for word in request.arguments if (shortcut := as_shortcut(word))]
    paths = [word for word in request.arguments if not shortcuts.kind_of(word)]
    locator = Locator(request.root, request.cwd)
    targets = locator.locate_all([*paths, *(request.listed or ())])
    targets += [Target(locator.package(written), True) for written in request.repos]
    if request.changed is not None:
        try:
            targets += locator.changed(request.changed)
        except GitError as error:
            if request.step == WRITE:
                raise
            locator.notices.append(Notice("git-failed", str(error)))
    elif not targets and request.listed is None:
        targets.append(locator.here())
    repository = locator.repository
    engine = Engine(repository, request.step, sorted(asked))
    return Call(engine, request.step, targets, [*repository.notices, *locator.notices])


def prepare_one(request: Request) -> Call:
    if sum(not shortcuts.kind_of(word) for word in request.arguments) + len(request.repos) > 1:
        raise UsageError("explain takes one path; run it once for each, or give them all to resolve")
    return prepare(request)


def repository(path: str | None, root: str | None) -> Repository:
    """The one that holds `path`, by default the current directory."""
    locator = Locator(root)
    if path is not None:
        locator.locate_all([path])
    return locator.repository


def packages(path: str | None, root: str | None) -> tuple[list[Package], list[Notice]]:
    holder = repository(path, root)
    found, notices = holder.packages.scan()
    holder.faults(fatal=True)
    return found, [*holder.notices, *notices]


def resolve(request: Request) -> Result:
    return prepare(request).result()


def show(request: Request) -> Result:
    from resolver.resolution.notes import indexed

    call = prepare(request)
    return indexed(call.result(), call.engine, call.targets)


def as_shortcut(word: str) -> shortcuts.Shortcut | None:
    """None for a path. `@scope/pkg` is a path, but `@rules:x` is a slip."""
    if shortcuts.kind_of(word):
        try:
            return shortcuts.parse(word)
        except FormatError as error:
            raise UsageError(error.cause) from None
    prefix, colon, name = word.partition(":")
    if colon and "/" not in prefix:
        meant = "@memory" if prefix == "@memories" else closest(prefix, ("@rule", "@memory"))
        if meant:
            raise UsageError(f"'{word}' is not a shortcut; did you mean '{meant}:{name}'? For a file, write ./{word}")
    return None
