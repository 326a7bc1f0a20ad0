"""Stacks `AGENTS.md` and the hosts' own files from the root down, with their imports."""

from resolver.model.decisions import DUPLICATE, OMITTED, SHADOWED, UNUSABLE, FileUse, use_of
from resolver.model.documents import REPLACED_BY, Document, is_synced, placed
from resolver.model.errors import Notice, UnusableError
from resolver.model.paths import ROOT, is_private, join, lineage, normalise, parent, segments
from resolver.model.shortcuts import FOLDERS, INSTRUCTION
from resolver.resolution.decide import ScopeCheck, ScopedTarget
from resolver.workspace.documents import is_followable
from resolver.workspace.repository import Repository
from resolver.workspace.tree import DIRECTORY

OUTSIDE_SCOPE = "its scope leaves the path out"
_KINDS = {folder: kind for kind, folder in FOLDERS.items()}


class InstructionStack:
    """The instructions for one target, in reading order."""

    def __init__(self, repository: Repository, scoped: ScopedTarget) -> None:
        self._tree = repository.tree
        self._files = repository.context_files
        self._scoped = scoped
        self.uses: dict[Document, FileUse] = {}
        self.notices: list[Notice] = []
        self._texts: dict[str, Document] = {}
        self._replaced: dict[str, Document] = {}
        self.imports: dict[Document, list[Document]] = {}
        """For each file, those that it imports by a path from itself, which is how the hosts read an import."""
        self._omitted: list[FileUse] = []
        for directory in reversed(lineage(scoped.target.directory)):
            self._add_directory(directory)
        for use in self._omitted:  # last, since an import loads a rule whatever its scope
            self.uses.setdefault(use.document, use)

    def _add_directory(self, directory: str) -> None:
        names = self._files.in_directory(directory).instructions
        if not names:
            return
        files = {name: self._files.document(join(directory, name), INSTRUCTION, directory) for name in names}
        for name, file in files.items():
            replacement = _replacement(name, files)
            if replacement and file not in self.uses:
                self.uses[file] = FileUse(file, SHADOWED, f"{replacement.path} replaces it")
                self._replaced[file.real] = file
            elif file.for_review:
                self._omitted.append(FileUse(file, OMITTED, "it is for Copilot's code review only"))
            elif file.on_demand:
                self._omitted.append(FileUse(file, OMITTED, "it loads only on demand"))
            elif file.scope and not self._scoped.passes(ScopeCheck(file, directory, directory)):
                self._omitted.append(FileUse(file, OMITTED, OUTSIDE_SCOPE))
            else:
                self._add(file)

    def _add(self, first: Document) -> None:
        pending = [first]
        while pending:
            file = pending.pop()
            if file in self.uses:
                continue
            if file.problem:
                self.uses[file] = FileUse(file, UNUSABLE, file.problem.code)
                continue
            imported = list(filter(None, (self._import(file, word, line) for word, line in file.imports)))
            original = self._original(file, imported)
            if original:
                self.uses[file] = FileUse(file, DUPLICATE, f"the same as {original.path}")
            else:
                self.uses[file] = use_of(file)
                self._texts[file.text.strip()] = file
            linked = filter(None, (self._link(file, path, line) for path, line in file.links))
            pending += reversed([*imported, *linked])

    def _original(self, file: Document, imported: list[Document]) -> Document | None:
        """The file already met that this one is a link to, a copy of or a bare import of."""
        text = file.text.strip()
        original = self._texts.get(text) or self._replaced.get(file.real)
        if original:
            return original
        if not imported and len(text) < 256 and text.endswith(".md"):
            # Where links are off, as on Windows, git writes a link as a file that holds its destination.
            meant = normalise(text, parent(file.path))
            return next((other for other in self.uses if other.path == meant), None)
        if imported and all(other in self.uses and not other.problem for other in imported):
            from resolver.formats import markdown

            words = " ".join(piece for _, piece, _ in markdown.pieces(text)).split()
            if len(words) == len(imported) and all(word.startswith("@") for word in words):
                return imported[0]
        return None

    def _import(self, file: Document, word: str, line: int) -> Document | None:
        """The file that `@word` names, tried from the importing file and then from the root."""
        beside = None if word.startswith(("~", "/")) else normalise(word, parent(file.real))
        for path in (beside, normalise(word)):
            if path and self._is_file(path):
                if not self._is_context(path):
                    return None  # an ordinary mention, such as `@README` or `@package.json`
                found = self._files.document(path, *kind_and_holder(path))
                if path == beside:
                    self.imports.setdefault(file, []).append(found)
                return found
        if not word.lower().endswith(".md"):
            return None  # an ordinary mention
        if beside is None:
            message = f"@{word} is outside the root, so it is not read; move the text into the repository"
            self.notices.append(Notice("outside-root", message, file.path, line))
        else:
            message = f"imports @{word}, but {beside} does not exist; correct the path or remove it"
            self.notices.append(Notice("dead-path", message, file.path, line))
        return None

    def _link(self, file: Document, written: str, line: int) -> Document | None:
        """The file that a Cursor link names. Cursor writes it from the workspace: the rule's directory, or the root."""
        for start in (file.directory, ROOT, parent(file.real)):
            path = normalise(written, start)
            if path and self._is_file(path):
                return self._files.document(path, *kind_and_holder(path))
        message = f"links to mdc:{written}, which is no file in the repository; correct the path or remove it"
        self.notices.append(Notice("dead-path", message, file.path, line))
        return None

    def _is_context(self, path: str) -> bool:
        """A private file counts, so that loading it warns: a host would send it to the model."""
        try:
            real = self._tree.follow(path)
        except UnusableError:
            real = path
        return not is_synced(path) and (is_private(path) or is_followable(path) or is_followable(real))

    def _is_file(self, path: str) -> bool:
        try:
            kind = self._tree.kind(self._tree.follow(path))
        except UnusableError:
            return True  # something is there, and loading it names the fault
        return kind is not None and kind != DIRECTORY


def _replacement(name: str, files: dict[str, Document]) -> Document | None:
    if name not in REPLACED_BY:
        return None
    return next(
        (file for other, file in files.items() if other.startswith(REPLACED_BY[name]) and not file.problem), None
    )


def kind_and_holder(path: str) -> tuple[str, str]:
    """The kind of the context file at `path`, and the directory that it speaks for."""
    names = segments(path)
    for depth, name in enumerate(names[:-1]):
        if name.lower() in _KINDS:
            return _KINDS[name.lower()], "/".join(names[:depth]) or ROOT
    place = placed(path)
    return INSTRUCTION, place[0] if place else parent(path)
