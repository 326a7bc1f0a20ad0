"""The decision table. It is pure: the repository and the date come to it through a `View`."""

from __future__ import annotations

from resolver.model import decisions as rows
from resolver.model.decisions import WRITE, Decision, Look, Verdict
from resolver.model.errors import Notice
from resolver.model.paths import join, lineage, relative, within
from resolver.model.policy import POLICY_FILE
from resolver.model.record import Record
from resolver.model.shortcuts import FOLDERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Protocol

    from resolver.model.decisions import Target
    from resolver.model.documents import Document
    from resolver.model.policy import Declaration, Standing
    from resolver.model.shortcuts import Shortcut

    class View(Protocol):
        today: str

        def owner(self, directory: str) -> str: ...
        def standing(self, directory: str, shortcut: Shortcut) -> Standing: ...
        def documents(self, directory: str, shortcut: Shortcut) -> tuple[Document, ...]: ...
        def has_content(self, directory: str) -> bool: ...


MAX_HOPS = 100


class Probe(Record):
    """The question whether a scoped rule applies. It is all that a decision asks of a target's own name."""

    document: Document
    package: str
    lender: str

    def passes(self, target: Target) -> bool:
        holder, path = self.document.holder, target.path
        if not within(target.directory, holder):
            # A borrowed rule sees the target as if it stood at the same place in the lending package.
            path = join(self.lender, relative(path, self.package))
        return self.document.scope is None or self.document.scope(relative(path, holder), target.is_directory)


class Subject:
    """A target, and the probes that were put to it. Its neighbours that pass alike get the same answers."""

    def __init__(self, target: Target) -> None:
        self.target = target
        self.probes: dict[Probe, bool] = {}

    def passes(self, probe: Probe) -> bool:
        if probe not in self.probes:
            self.probes[probe] = probe.passes(self.target)
        return self.probes[probe]


class _Walk(Record):
    """One climb to the root: from the target's directory, or from a declared `from`."""

    start: str
    package: str
    standing: Standing
    places: list[tuple[str, tuple[Document, ...]]]
    usable: list[Document]
    serving: list[Document]


class _Choice(Record):
    verdict: Verdict | None
    entry: Declaration | None
    files: list[Document]
    """The file that serves, then those above it."""


def decide(view: View, subject: Subject, shortcut: Shortcut, step: str) -> Decision:
    return _Search(view, subject, shortcut).decide(step)


class _Search:
    def __init__(self, view: View, subject: Subject, shortcut: Shortcut) -> None:
        self._view, self._subject, self._shortcut = view, subject, shortcut
        self._package = view.owner(subject.target.directory)
        self._file = f"{FOLDERS[shortcut.kind]}/{shortcut.stem}.md"
        self._walks: list[_Walk] = []
        self._notices: list[Notice] = []

    def decide(self, step: str) -> Decision:
        verdict, entry, files = self._choose(self._subject.target.directory)
        required = self._walks[0].standing.required
        if verdict is None:
            verdict = rows.MISSING if not required else rows.HELD if step == WRITE else rows.REPORTED
            entry = required
        loaded = self._extended(files)
        looks = tuple(look for walk in self._walks for look in self._looks(walk, loaded))
        return Decision(
            self._shortcut, self._package, verdict, entry, bool(required), loaded, looks, tuple(self._notices)
        )

    def _choose(self, start: str) -> _Choice:
        """The first five rows of the table, in order."""
        walk = self._climb(start)
        standing, serving = walk.standing, walk.serving
        if serving and within(serving[0].holder, walk.package):
            return _Choice(rows.FOUND, None, serving)
        if standing.exempt:
            return _Choice(rows.EXEMPTED, standing.exempt, [])
        lent = self._borrow(standing.inherit, walk.package) if standing.inherit else None
        if lent and lent.files:
            return _Choice(rows.BORROWED, standing.inherit, lent.files)
        if serving and not standing.own:
            return _Choice(rows.INHERITED, None, serving)
        would_serve = any(not standing.own or within(file.holder, walk.package) for file in walk.usable)
        if would_serve or (lent and lent.verdict == rows.OUT_OF_SCOPE):
            return _Choice(rows.OUT_OF_SCOPE, None, [])
        return _Choice(None, None, [])

    def _climb(self, start: str) -> _Walk:
        view, shortcut = self._view, self._shortcut
        places = [(directory, view.documents(directory, shortcut)) for directory in lineage(start)]
        usable = [file for _, files in places for file in files if file.problem is None]
        serving = [f for f in usable if f.scope is None or self._subject.passes(Probe(f, self._package, start))]
        walk = _Walk(start, view.owner(start), view.standing(start, shortcut), places, usable, serving)
        self._walks.append(walk)
        return walk

    def _borrow(self, entry: Declaration, borrower: str) -> _Choice | None:
        assert entry.lender
        lender = self._view.owner(entry.lender)
        if lender == borrower:
            return None
        trail = [walk.package for walk in self._walks]
        if lender in trail or len(trail) > MAX_HOPS:
            how = " → ".join([*trail, lender]) if lender in trail else f"more than {MAX_HOPS} packages"
            self._warn("inherit-cycle", f"{self._shortcut} is inherited through {how}; point one at a file", entry)
            return None
        lent = self._choose(entry.lender)
        if not self._view.has_content(entry.lender):
            self._warn("inherit-unresolved", f"'from' is {entry.lender}, which does not exist; correct it", entry)
        elif not lent.files and lent.verdict != rows.OUT_OF_SCOPE:
            remedy = f"add {join(entry.lender, self._shortcut.file)} or correct 'from'"
            self._warn("inherit-unresolved", f"{entry.lender} has no {self._shortcut} to lend; {remedy}", entry)
        return lent

    def _warn(self, code: str, message: str, entry: Declaration) -> None:
        self._notices.append(Notice(code, message, POLICY_FILE, entry.line))

    def _extended(self, files: list[Document]) -> tuple[Document, ...]:
        """A file that names its own shortcut pulls in the next one up."""
        loaded = files[:1]
        for file in files[1:]:
            if file.holder != loaded[-1].holder and loaded[-1].refers_to(self._shortcut):
                loaded.append(file)
        for file in loaded:
            if file.path != (exact := join(file.holder, self._file)):
                message = f"differs in letter case from {exact}; make the name and the shortcut agree"
                self._notices.append(Notice("name-case", message, file.path))
        return tuple(loaded)

    def _looks(self, walk: _Walk, loaded: tuple[Document, ...]) -> list[Look]:
        looks = [self._entry_look(walk, entry) for entry in walk.standing.entries]
        # The walk would stop at the last file that it needs. A fault beyond that is nobody's concern here.
        stopped = False
        for directory, files in walk.places:
            if not files and not stopped:
                looks.append(Look("absent", walk.start, join(directory, self._file), None, None))
            for file in files:
                if file.problem is None or not stopped:
                    looks.append(Look(self._outcome(walk, file, loaded), walk.start, file.path, file, None))
                stopped = stopped or (file in loaded[-1:] and not file.refers_to(self._shortcut))
        return looks

    def _entry_look(self, walk: _Walk, entry: Declaration) -> Look:
        outcome = (
            "in-force"
            if entry in (walk.standing.required, walk.standing.inherit, walk.standing.exempt)
            else "overridden"
        )
        if not entry.in_force(self._view.today):
            outcome = "expired"
            self._warn("declaration-expired", entry.expiry, entry)
        return Look(outcome, walk.start, entry.place, None, entry)

    @staticmethod
    def _outcome(walk: _Walk, file: Document, loaded: tuple[Document, ...]) -> str:
        if file.problem:
            return "unusable"
        if file in loaded:
            return "chosen" if file is loaded[0] else "extended"
        if file not in walk.serving:
            return "scope"
        return "shadowed" if loaded else "exempt" if walk.standing.exempt else "own"
