"""Everything that governs one target: its instructions, and a decision for each shortcut."""

from __future__ import annotations

from resolver.model.decisions import LOADED, OUT_OF_SCOPE, WRITE, Target
from resolver.model.paths import ROOT, lineage, parent, unknown_lineage
from resolver.model.shortcuts import FOLDERS, RULE, STANDARD
from resolver.resolution.decide import Subject, decide
from resolver.resolution.instructions import Stack
from resolver.workspace.library import EMPTY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from resolver.model.decisions import Decision, FileUse
    from resolver.model.documents import Document
    from resolver.model.errors import Notice
    from resolver.model.shortcuts import Shortcut
    from resolver.workspace.repository import Repository


class Answer:
    """Shared by all targets that nothing tells apart."""

    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self.instructions: list[FileUse] = []
        self.imports: dict[Document, list[Document]] = {}
        self.decisions: dict[tuple[str, str], Decision] = {}
        self.out_of_scope: list[Decision] = []
        """Rules on the way up that nothing asked for, and whose scope leaves the target out."""
        self.mentions: dict[tuple[str, str], tuple[str, int]] = {}
        """The file and line that brought in each shortcut that only a reference did."""
        self.notices: list[Notice] = []

    @property
    def loaded(self) -> list[Document]:
        instructions = [use.document for use in self.instructions if use.state == LOADED]
        return instructions + [f for decision in self.decisions.values() for f in decision.documents if not f.withheld]

    def serves(self, target: Target) -> bool:
        return all(probe.passes(target) == passed for probe, passed in self.subject.probes.items())


class Engine:
    def __init__(self, repository: Repository, step: str, asked: Iterable[Shortcut] = ()) -> None:
        self.repository, self._step, self.asked = repository, step, list(asked)
        self._answers: dict[tuple[str, str], list[Answer]] = {}
        self._anchors = {ROOT: ROOT}
        self._holders = {kind: {ROOT: ""} for kind in FOLDERS}
        self._rules: dict[str, tuple[list[Shortcut], list[Notice]]] = {}
        self._inherited: dict[object, Decision] = {}

    def answer(self, target: Target) -> Answer:
        step = "read" if self._step == WRITE and target.is_context else self._step
        known = self._answers.setdefault((self._anchor(target.directory), step), [])
        for answer in known:
            if answer.serves(target):
                return answer
        known.append(self._work_out(target, step))
        return known[-1]

    def _anchor(self, directory: str) -> str:
        """The nearest directory at which anything changes. All below it, down to the next, are answered alike."""
        for below in unknown_lineage(directory, self._anchors):
            above = parent(below)
            self._anchors[below] = self._anchors[above] if self._adds_nothing(below, above) else below
        return self._anchors[directory]

    def _adds_nothing(self, directory: str, above: str) -> bool:
        repository = self.repository
        site, outer = repository.packages.site(directory), repository.packages.site(above)
        return (
            site.owner is outer.owner
            and site.notices == outer.notices
            and repository.library.shelf(directory) is EMPTY
            and repository.cover(directory) == repository.cover(above)
        )

    def _work_out(self, target: Target, step: str) -> Answer:
        repository, directory = self.repository, target.directory
        answer = Answer(Subject(target))
        cover, case_notices = repository.cover(directory)
        answer.notices += [*repository.packages.site(directory).notices, *case_notices]
        answer.notices += [n for above in lineage(directory) for n in repository.library.shelf(above).notices]
        for shortcut in self.asked or (*STANDARD, *cover.shortcuts):
            if (key := shortcut.key) not in answer.decisions:
                answer.decisions[key] = self._decide(answer.subject, shortcut, step)
        if not self.asked:
            stack = Stack(repository, answer.subject)
            answer.instructions, answer.imports = list(stack.uses.values()), stack.imports
            answer.notices += stack.notices
            self._add_other_rules(answer, step)
        self._follow(answer, step)
        return answer

    def _decide(self, subject: Subject, shortcut: Shortcut, step: str) -> Decision:
        """Packages that hold nothing of the kind, under the same folder and entries, climb past the same files.
        They share the first one's decision, which differs from theirs only in the places that it found empty."""
        repository, directory = self.repository, subject.target.directory
        package, standing = repository.owner(directory), repository.standing(directory, shortcut)
        holder = self._holder(directory, shortcut.kind)
        if standing.inherit or len(holder) >= len(package) or package == ROOT:
            return decide(repository, subject, shortcut, step)
        if known := self._inherited.get(key := (holder, shortcut, id(standing), step)):
            return known._replace(package=package)
        decision = decide(repository, subject, shortcut, step)
        if not any(look.document and look.document.scope for look in decision.looks):
            self._inherited[key] = decision
        return decision

    def _holder(self, directory: str, kind: str) -> str:
        """The nearest directory with a folder of this kind; empty for the root, or if there is none."""
        holders = self._holders[kind]
        if directory not in holders:
            for below in unknown_lineage(directory, holders):
                holders[below] = (
                    below if kind in self.repository.library.shelf(below).folders else holders[parent(below)]
                )
        return holders[directory]

    def _add_other_rules(self, answer: Answer, step: str) -> None:
        seen = set(answer.decisions)
        library = self.repository.library
        for directory in lineage(self._holder(answer.subject.target.directory, RULE) or ROOT):
            if directory not in self._rules:
                self._rules[directory] = library.shortcuts(directory, RULE), library.strays(directory, RULE)
            shortcuts, strays = self._rules[directory]
            answer.notices += strays
            for shortcut in shortcuts:
                if shortcut.key not in seen:
                    seen.add(shortcut.key)
                    decision = self._decide(answer.subject, shortcut, step)
                    if decision.verdict == OUT_OF_SCOPE or decision.verdict.is_gap:
                        answer.out_of_scope.append(decision)
                    else:
                        answer.decisions[shortcut.key] = decision

    def _follow(self, answer: Answer, step: str) -> None:
        loaded = answer.loaded
        for file in loaded:  # grows as references bring in more
            for shortcut, line in file.references:
                if shortcut.key not in answer.decisions:
                    decision = answer.decisions[shortcut.key] = self._decide(answer.subject, shortcut, step)
                    answer.mentions[shortcut.key] = (file.path, line)
                    loaded += decision.documents
