"""Works out everything that governs a target: its instructions, and a decision for each shortcut."""

from collections.abc import Iterable
from functools import partial
from operator import attrgetter
from typing import TYPE_CHECKING

from resolver.formats.jsontext import well_formed
from resolver.model.decisions import OUT_OF_SCOPE, WRITE, Decision, Target
from resolver.model.documents import Document
from resolver.model.errors import Notice
from resolver.model.paths import ROOT, join, parent, unknown_lineage
from resolver.model.shortcuts import FOLDERS, INSTRUCTION, RULE, STANDARD, Shortcut
from resolver.resolution.decide import ScopedTarget, decide
from resolver.resolution.instructions import InstructionStack
from resolver.resolution.result import Result, TargetContext, merge
from resolver.workspace.context_files import EMPTY, ContextFiles
from resolver.workspace.repository import Repository

if TYPE_CHECKING:
    from resolver.resolution.scopes import ScopeIndex


class _DirectoryRules:
    """The rules in one directory's folder."""

    def __init__(self, files: ContextFiles, directory: str) -> None:
        self.shortcuts = files.shortcuts(directory, RULE)
        self.strays = files.strays(directory, RULE)
        self._numbers = {
            file: number for number, shortcut in enumerate(self.shortcuts) for file in files.find(directory, shortcut)
        }
        self.scoped = [file for file in self._numbers if file.scope]
        self._unscoped = {number for file, number in self._numbers.items() if not file.scope}

    def that_may_apply(self, candidates: Iterable[Document]) -> list[Shortcut]:
        """Those with no scope, and those of the scoped `candidates`."""
        numbers = self._unscoped.union([self._numbers[file] for file in candidates if file in self._numbers])
        return [self.shortcuts[number] for number in sorted(numbers)]


class Engine:
    """Answers for one repository and step. Given shortcuts, it decides only those and their references."""

    def __init__(self, repository: Repository, step: str, asked: Iterable[Shortcut] = ()) -> None:
        self.repository = repository
        self.step = step
        self.asked = list(asked)
        self._contexts: dict[object, list[TargetContext]] = {}
        self._nearest_changes = {ROOT: ROOT}
        self._nearest_folders = {kind: {ROOT: ROOT} for kind in FOLDERS}
        self._rules: dict[str, _DirectoryRules] = {}
        self._indexes: dict[str, ScopeIndex | None] = {}
        self._indexes_above: dict[str, list[ScopeIndex]] = {}
        self._indexed: set[Document] = set()
        self._inherited: dict[object, Decision] = {}

    def resolve(self, targets: Iterable[Target], notices: Iterable[Notice] = ()) -> Result:
        """One result for all the targets, with these notices among its own."""
        groups: dict[TargetContext, list[str]] = {}
        by_folder: dict[str, list[str]] = {}
        notices = list(notices)
        for target in sorted(dict.fromkeys(targets), key=attrgetter("path")):
            path, is_directory = target
            # With no scoped rule in sight, the files of a folder are answered alike, unless one is itself context.
            folder, _, name = path.rpartition("/")
            is_ordinary = folder and name[0] != "." and not is_directory
            if is_ordinary and folder in by_folder:
                by_folder[folder].append(path)
            else:
                context = self.context_for(target)
                groups.setdefault(context, []).append(path)
                if is_ordinary and not context.scoped_target.has_scopes:
                    by_folder[folder] = groups[context]
            if not path.isascii() and well_formed(path) != path:
                notices.append(Notice("encoding", "the name is not UTF-8, so its other bytes are shown as \\xNN", path))
        return merge(self.repository, self.step, groups, notices)

    def context_for(self, target: Target) -> TargetContext:
        step = self.step
        if step == WRITE and target.is_context:
            step = "read"
        directory = self._nearest_change(target.directory)
        fingerprint = tuple([index.fingerprint(target) for index in self._scope_indexes(directory)])
        known = self._contexts.setdefault((directory, step, fingerprint), [])
        for context in known:
            if context.scoped_target.is_like(target):
                return context
        known.append(self._new_context(ScopedTarget(target, fingerprint, self._indexed), step))
        return known[-1]

    def _scope_indexes(self, directory: str) -> "list[ScopeIndex]":
        """One for each directory on the way up that has scoped files. A call that names shortcuts opens no others."""
        if self.asked:
            return []
        known = self._indexes_above
        if ROOT not in known:
            known[ROOT] = list(filter(None, map(self._scope_index, self.repository.way_up(ROOT))))
        for below in unknown_lineage(directory, known):
            known[below] = known[parent(below)]
            index = self._scope_index(below)
            if index:
                known[below] = [index, *known[below]]
        return known[directory]

    def _scope_index(self, directory: str) -> "ScopeIndex | None":
        if directory not in self._indexes:
            self._indexes[directory] = None
            files = self.repository.context_files
            held = files.in_directory(directory)
            hosts = [files.document(join(directory, name), INSTRUCTION, directory) for name in held.instructions]
            scoped = [file for file in hosts if file.scope]
            if RULE in held.folders:
                scoped += self._rules_in(directory).scoped
            if scoped:
                from resolver.resolution.scopes import ScopeIndex

                self._indexes[directory] = ScopeIndex(scoped)
                self._indexed.update(scoped)
        return self._indexes[directory]

    def _rules_in(self, directory: str) -> _DirectoryRules:
        if directory not in self._rules:
            self._rules[directory] = _DirectoryRules(self.repository.context_files, directory)
        return self._rules[directory]

    def _nearest_change(self, directory: str) -> str:
        """The nearest directory that adds a package, context or a policy entry. All below it are answered alike."""
        if directory in self._nearest_changes:
            return self._nearest_changes[directory]
        for below in unknown_lineage(directory, self._nearest_changes):
            if self._adds_nothing(below):
                self._nearest_changes[below] = self._nearest_changes[parent(below)]
            else:
                self._nearest_changes[below] = below
        return self._nearest_changes[directory]

    def _adds_nothing(self, directory: str) -> bool:
        repository = self.repository
        above = parent(directory)
        inner = repository.packages.info(directory)
        outer = repository.packages.info(above)
        return (
            inner.owner is outer.owner
            and inner.notices == outer.notices
            and repository.context_files.in_directory(directory) is EMPTY
            and repository.matching_declarations(directory) == repository.matching_declarations(above)
        )

    def _new_context(self, scoped: ScopedTarget, step: str) -> TargetContext:
        repository = self.repository
        start = scoped.target.directory
        context = TargetContext(scoped)
        declared, case_notices = repository.matching_declarations(start)
        context.notices += repository.packages.info(start).notices + case_notices
        for directory in repository.way_up(start):
            context.notices += repository.context_files.in_directory(directory).notices
        for shortcut in self.asked or (*STANDARD, *declared.shortcuts):
            key = shortcut.key
            if key not in context.decisions:
                context.decisions[key] = self._decide(context.scoped_target, shortcut, step)
        if not self.asked:
            stack = InstructionStack(repository, context.scoped_target)
            context.instructions = list(stack.uses.values())
            context.imports = stack.imports
            context.notices += stack.notices
            self._add_other_rules(context, step)
        self._follow_references(context, step)
        return context

    def _decide(self, scoped: ScopedTarget, shortcut: Shortcut, step: str) -> Decision:
        """Packages that hold nothing of the kind, under the same folder and entries, climb past the same files.
        They share the first one's decision, which differs from theirs only in the places that it found empty."""
        repository = self.repository
        directory = scoped.target.directory
        package = repository.owner(directory)
        effective = repository.effective_policy(directory, shortcut)
        nearest = self._nearest_folder(directory, shortcut.kind)
        has_its_own = package == ROOT or (nearest != ROOT and len(nearest) >= len(package))
        if effective.inherit or has_its_own:
            return decide(repository, scoped, shortcut, step)
        key = (nearest, shortcut, id(effective), step, scoped.fingerprint)
        if key in self._inherited:
            return self._inherited[key]._replace(package=package)
        decision = decide(repository, scoped, shortcut, step)
        if self._indexed.issuperset(
            place.document for place in decision.trace if place.document and place.document.scope
        ):
            self._inherited[key] = decision
        return decision

    def _nearest_folder(self, directory: str, kind: str) -> str:
        """The nearest directory with a folder of this kind, or else the root."""
        nearest = self._nearest_folders[kind]
        if directory not in nearest:
            for below in unknown_lineage(directory, nearest):
                has_folder = kind in self.repository.context_files.in_directory(below).folders
                nearest[below] = below if has_folder else nearest[parent(below)]
        return nearest[directory]

    def _add_other_rules(self, context: TargetContext, step: str) -> None:
        """Adds each rule on the way up that is neither standard nor declared, and that applies."""
        scoped = context.scoped_target
        files = self.repository.context_files
        way_up = files.way_up(self._nearest_folder(scoped.target.directory, RULE))
        directories = [directory for directory in way_up if RULE in files.in_directory(directory).folders]
        for directory in directories:
            rules = self._rules_in(directory)
            index = self._scope_index(directory)
            context.notices += rules.strays
            for shortcut in rules.that_may_apply(index.candidates(scoped.target) if index else ()):
                if shortcut.key not in context.decisions:
                    decision = self._decide(scoped, shortcut, step)
                    if decision.verdict != OUT_OF_SCOPE and not decision.verdict.is_gap:
                        context.decisions[shortcut.key] = decision
        context.find_out_of_scope = partial(self._decide_the_rest, scoped, step, directories, set(context.decisions))

    def _decide_the_rest(
        self, scoped: ScopedTarget, step: str, directories: list[str], decided: set[tuple[str, str]]
    ) -> list[Decision]:
        rest: dict[tuple[str, str], Shortcut] = {}
        for directory in directories:
            for shortcut in self._rules_in(directory).shortcuts:
                rest.setdefault(shortcut.key, shortcut)
        return [self._decide(scoped, shortcut, step) for key, shortcut in rest.items() if key not in decided]

    def _follow_references(self, context: TargetContext, step: str) -> None:
        loaded = context.loaded
        for file in loaded:  # it grows as references bring in more
            for shortcut, line in file.references:
                if shortcut.key not in context.decisions:
                    decision = self._decide(context.scoped_target, shortcut, step)
                    context.decisions[shortcut.key] = decision
                    context.mentions[shortcut.key] = (file.path, line)
                    loaded += decision.documents
