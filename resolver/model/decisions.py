"""Targets, and what is decided for them."""

from resolver.model.documents import Document
from resolver.model.errors import Notice
from resolver.model.paths import join, parent
from resolver.model.policy import POLICY_FILE, Declaration, is_pack_file
from resolver.model.shortcuts import Shortcut, in_context_folder
from resolver.model.tuples import NamedTuple

WRITE = "write"
STEPS = (WRITE, "read", "review")


class Target(NamedTuple):
    """A path that an agent is about to work on. It need not exist."""

    path: str
    is_directory: bool

    @property
    def directory(self) -> str:
        """Where the walk starts."""
        return self.path if self.is_directory else parent(self.path)

    @property
    def is_context(self) -> bool:
        """Writing here counts as a read, so that a gap stays fixable."""
        return self.path.lower() == POLICY_FILE or in_context_folder(self.path) or is_pack_file(self.path)


class Verdict(NamedTuple):
    """One row of the decision table."""

    decision: str
    source: str
    action: str
    label: str
    severity: int

    @property
    def is_gap(self) -> bool:
        return self.decision in ("proceed", "hold")


FOUND = Verdict("found", "local", "load", "OK", 0)
EXEMPTED = Verdict("exempt", "declared", "skip-and-record", "EXEMPT", 1)
OUT_OF_SCOPE = Verdict("exempt", "scope", "skip-and-record", "EXEMPT", 1)
BORROWED = Verdict("inherit", "declared", "load-and-record", "INHERIT", 2)
INHERITED = Verdict("inherit", "parent", "load-and-record", "INHERIT", 2)
MISSING = Verdict("proceed", "default", "proceed-and-record", "WARNING", 3)
REPORTED = Verdict("proceed", "declared", "proceed-and-report", "WARNING", 4)
HELD = Verdict("hold", "declared", "hold-code-writing", "HOLD", 5)
VERDICTS = (FOUND, EXEMPTED, OUT_OF_SCOPE, BORROWED, INHERITED, MISSING, REPORTED, HELD)


class TraceStep(NamedTuple):
    """One place or policy entry that a decision considered, and what came of it."""

    outcome: str
    """For a place: absent, chosen, extended, shadowed, unusable, scope, exempt or own.
    For an entry: in-force, overridden, expired or passed-over."""
    start: str
    """The directory whose walk this is part of: the target's, or a declared `from`."""
    place: str
    document: Document | None = None
    entry: Declaration | None = None


class Decision(NamedTuple):
    shortcut: Shortcut
    package: str
    verdict: Verdict
    entry: Declaration | None
    """The declaration that decided."""
    required: bool
    documents: tuple[Document, ...]
    """The file that serves, then each one up that it extends or is stacked on."""
    trace: tuple[TraceStep, ...]
    notices: tuple[Notice, ...]
    stacked: bool = False

    @property
    def serving(self) -> Document | None:
        """None for a gap, though a stacked rule then still loads the files above."""
        if self.documents and not self.verdict.is_gap:
            return self.documents[0]
        return None

    @property
    def file(self) -> str | None:
        serving = self.serving
        return serving.path if serving else None

    @property
    def pack(self) -> str | None:
        serving = self.serving
        return serving.pack if serving else None

    @property
    def own_file(self) -> str:
        """Where the package's own file is, or would be."""
        return join(self.package, self.shortcut.file)

    def passed_over(self, outcome: str) -> tuple[str, ...]:
        return tuple({step.place: None for step in self.trace if step.outcome == outcome})


LOADED, DUPLICATE, SHADOWED, OMITTED, UNUSABLE = "loaded", "duplicate", "shadowed", "omitted", "unusable"
WITHHELD = "withheld"


class FileUse(NamedTuple):
    """What became of one context file."""

    document: Document
    state: str
    reason: str | None = None
    """Why it was not loaded."""


def use_of(file: Document) -> FileUse:
    """For a file that serves."""
    return FileUse(file, WITHHELD if file.withheld else LOADED, file.withheld)
