"""Finds the memory and rule files that a directory holds."""

from functools import cached_property, partial
from typing import TYPE_CHECKING

from resolver.model.documents import (
    AGENTS,
    HOST_FOLDERS,
    INSTRUCTION_FILES,
    MAX_BYTES,
    RECORD_MARK,
    RULE_FOLDERS,
    SYNC_FILE,
    SYNCED,
    TUCKED_FILES,
    Document,
    placed,
)
from resolver.model.errors import Notice, UnusableError
from resolver.model.paths import ROOT, join, lineage, relative, segments, split
from resolver.model.policy import POLICY_FILE, Pack, is_pack_file
from resolver.model.shortcuts import FOLDERS, MEMORY, Shortcut
from resolver.model.tuples import NamedTuple
from resolver.workspace import documents
from resolver.workspace.tree import DIRECTORY, FILE, LINK, Tree

if TYPE_CHECKING:
    from resolver.workspace.store import Store

FolderPaths = tuple[str, str]
"""A folder's path as written, and once links are followed."""

_KINDS = {folder: kind for kind, folder in FOLDERS.items()}
_INSTRUCTIONS = {name.lower(): name for name in INSTRUCTION_FILES}
_MISNAMED_POLICIES = (".context-rules.toml", "context_rules.toml", "context-rules.toml.txt", "context-rule.toml")
_DOCUMENTATION_FOLDERS = frozenset(["doc", "docs", "content", "site", "website"])
_OF_INTEREST = frozenset([*_KINDS, *_INSTRUCTIONS, *HOST_FOLDERS, POLICY_FILE, *_MISNAMED_POLICIES])


class DirectoryContext(NamedTuple):
    """The context that one directory holds."""

    folders: dict[str, list[FolderPaths]]
    instructions: tuple[str, ...]
    """In reading order, relative to the directory. The hosts' own rule files are among them."""
    notices: tuple[Notice, ...]


EMPTY = DirectoryContext({}, (), ())


class ContextFiles:
    def __init__(self, tree: Tree, packs: tuple[Pack, ...] = (), identity: str | None = None) -> None:
        self._identity = identity
        self._tree = tree
        self._packs = {pack.folder: pack for pack in reversed(packs)}
        self._directories: dict[str, DirectoryContext] = {}
        self._documents: dict[str, Document] = {}
        self._found: dict[tuple[str, Shortcut], tuple[Document, ...]] = {}
        self._listed: dict[tuple[str, str], list[str]] = {}
        self._in_sight: dict[tuple[str, str], set[tuple[str, str]]] = {}

    def document(self, path: str, kind: str, directory: str) -> Document:
        if path not in self._documents:
            document = documents.load(self._tree, path, kind, directory, partial(self._is_in_sight, directory))
            self._documents[path] = document
            if directory in self._packs:
                self._mark_as_packs(document, self._packs[directory])
            elif RECORD_MARK in document.text or (kind in FOLDERS and document.text and self.has_store):
                self.store.validate(document)
                if document.is_sealed:
                    documents.open_sealed(document, partial(self._is_in_sight, directory))
        return self._documents[path]

    def _mark_as_packs(self, document: Document, pack: Pack) -> None:
        from resolver.workspace import packs

        document.pack = pack.name
        name = relative(document.path, pack.folder)
        if document.sha256 != pack.files.get(name):
            document.notices += filter(None, [packs.difference(self._tree, pack, name)])

    def way_up(self, directory: str) -> list[str]:
        """Where the directory's context may lie, nearest first: itself, each one above, then the packs."""
        directories = lineage(directory)
        return directories + [folder for folder in self._packs if folder not in directories]

    def _is_in_sight(self, directory: str, shortcut: Shortcut) -> bool:
        """Whether the directory or one above has a file of that name. It opens none."""
        if (directory, shortcut.kind) not in self._in_sight:
            keys = {found.key for step in self.way_up(directory) for found in self.shortcuts(step, shortcut.kind)}
            self._in_sight[directory, shortcut.kind] = keys
        return shortcut.key in self._in_sight[directory, shortcut.kind]

    @cached_property
    def store(self) -> "Store":
        from resolver.workspace.store import Store  # most calls read no approved note

        return Store(self._tree, self._identity)

    @cached_property
    def has_store(self) -> bool:
        folders = self.in_directory(ROOT).folders.get(MEMORY, [])
        return any(".review" in self._tree.entries(real) for _, real in folders)

    def in_directory(self, directory: str) -> DirectoryContext:
        if directory not in self._directories:
            names = [name for name in self._tree.entries(directory) if name.lower() in _OF_INTEREST]
            self._directories[directory] = self._read_directory(directory, sorted(names)) if names else EMPTY
        return self._directories[directory]

    def find(self, directory: str, shortcut: Shortcut) -> tuple[Document, ...]:
        """The files in `directory` that the shortcut names, in any letter case, the exact one first."""
        context = self._directories.get(directory) or self.in_directory(directory)  # spares a batch many calls
        folders = context.folders.get(shortcut.kind)
        if not folders:
            return ()
        if (directory, shortcut) not in self._found:
            *steps, file = f"{shortcut.stem}.md".split("/")
            for step in steps:
                folders = self._subfolders(folders, step)
            paths = [join(written, name) for written, real in folders for name in self._tree.spellings(real, file)]
            self._found[directory, shortcut] = tuple(self.document(path, shortcut.kind, directory) for path in paths)
        return self._found[directory, shortcut]

    def files(self, directory: str, kind: str) -> list[str]:
        """Every file below the directory's folder of that kind, relative to the folder."""
        folders = self.in_directory(directory).folders.get(kind)
        if not folders:
            return []
        if (directory, kind) not in self._listed:
            self._listed[directory, kind] = self._files_below([real for _, real in folders])
        return self._listed[directory, kind]

    def _files_below(self, folders: list[str], unless: str = ".") -> list[str]:
        """What is directly in one of the folders is passed over if its name starts with `unless`."""
        pending = [(ROOT, real) for real in folders]
        seen = set(folders)
        found = []
        while pending:
            below, real = pending.pop()
            entries = self._tree.entries(real).items()
            for name, kind in sorted(entry for entry in entries if below != ROOT or not entry[0].startswith(unless)):
                if name[0] == "." or name == "node_modules":
                    continue
                inner = None if kind == FILE else self._real_folder(join(real, name))
                if inner is None or name.lower().endswith(".md"):
                    found.append(join(below, name))
                elif inner not in seen:
                    seen.add(inner)
                    pending.append((join(below, name), inner))
        return sorted(found)

    def note(self, directory: str, name: str) -> Document:
        """The memory file with a name that `files` gave."""
        return self.document(self._path(directory, MEMORY, name), MEMORY, directory)

    def _path(self, directory: str, kind: str, file: str) -> str:
        written, _ = self.in_directory(directory).folders[kind][0]
        return join(written, file)

    def pages(self, directory: str, kind: str) -> list[str]:
        """Those of `files` that a shortcut can name."""
        return [file for file in self.files(directory, kind) if file.lower().endswith(".md")]

    def shortcuts(self, directory: str, kind: str) -> list[Shortcut]:
        return [Shortcut(kind, page[:-3]) for page in self.pages(directory, kind)]

    def strays(self, directory: str, kind: str) -> list[Notice]:
        """What lies in the folder as if it were context, and is not read."""
        notices = []
        for file in self.files(directory, kind):
            path = self._path(directory, kind, file)
            lower = file.lower()
            if lower.endswith((".mdc", ".mdx", ".markdown", ".md.txt")):
                notices.append(Notice("near-miss", "is not read, since its name does not end in .md; rename it", path))
            elif not lower.endswith(".md") and self._tree.kind(path) == LINK:
                try:
                    self._tree.read(path, MAX_BYTES)
                except UnusableError as error:
                    notices.append(Notice(error.code, error.cause, path))
        return notices

    def _subfolders(self, folders: list[FolderPaths], name: str) -> list[FolderPaths]:
        found = []
        for written, real in folders:
            for spelling in self._tree.spellings(real, name):
                inner = self._real_folder(join(real, spelling))
                if inner:
                    found.append((join(written, spelling), inner))
        return found

    def _real_folder(self, path: str) -> str | None:
        try:
            real = self._tree.follow(path)
        except UnusableError:
            return None
        return real if self._tree.kind(real) == DIRECTORY else None

    def _read_directory(self, directory: str, names: list[str]) -> DirectoryContext:
        folders: dict[str, list[FolderPaths]] = {}
        notices = []
        for name in sorted(names, key=lambda name: name not in _KINDS):
            path = join(directory, name)
            lower = name.lower()
            if lower in _KINDS:
                try:
                    folders.setdefault(_KINDS[lower], []).append((path, self._open_folder(path)))
                except UnusableError as error:
                    notices.append(Notice(error.code, error.cause, path))
            elif notice := self._misplaced(path):
                notices.append(notice)
        instructions = [name for name in INSTRUCTION_FILES if name in names]
        if AGENTS in instructions and SYNC_FILE in self._tree.entries(ROOT):
            instructions = [
                name for name in instructions if not documents.is_only_a_block(self._tree, join(directory, name))
            ]
        if "/." in f"/{directory}":  # in a host's folder, such a file speaks for the directory above
            instructions = [name for name in instructions if not placed(join(directory, name))]
        if not HOST_FOLDERS.isdisjoint(names):
            instructions += self._host_files(directory, names, notices)
        if not (folders or instructions or notices):
            return EMPTY
        return DirectoryContext(folders, tuple(instructions), tuple(notices))

    def _host_files(self, directory: str, names: list[str], notices: list[Notice]) -> list[str]:
        """Only the hosts whose names are among the directory's are looked for."""
        found = []
        for file in TUCKED_FILES:
            if file.partition("/")[0] not in names:
                continue
            folder, name = split(file)
            real = self._real_folder(join(directory, folder))
            if real and name in self._tree.entries(real) and not self._real_folder(join(real, name)):
                found.append(file)
        for rules in RULE_FOLDERS:
            if rules.path.partition("/")[0] not in names or rules.path in found:
                continue
            path = join(directory, rules.path)
            try:
                real = self._tree.follow(path)
            except UnusableError as error:
                notices.append(Notice(error.code, error.cause, path))
                continue
            found += [join(rules.path, name) for name in self._files_below([real], SYNCED) if rules.holds(name)]
        return found

    def _open_folder(self, path: str) -> str:
        real = self._tree.follow(path)
        if self._tree.kind(real) != DIRECTORY or ".git" in segments(real):
            raise UnusableError("unreadable-file", "is not a folder of Markdown files; replace it with one")
        self._tree.entries(real)
        cause = self._tree.unlistable.get(real)
        if cause:
            raise UnusableError("unreadable-file", f"cannot be listed ({cause}); check its permissions")
        return real

    def _misplaced(self, path: str) -> Notice | None:
        directory, name = split(path)
        lower = name.lower()
        if lower in _INSTRUCTIONS and name != _INSTRUCTIONS[lower] and self._tree.kind(path) in (FILE, LINK):
            if not _DOCUMENTATION_FOLDERS.isdisjoint(segments(directory)):
                return None  # a page about agents, not one for them
            message = f"is not loaded, since agents look for {_INSTRUCTIONS[lower]}; rename it if it is for them"
            return Notice("name-case", message, path)
        if lower == POLICY_FILE and directory != ROOT and not is_pack_file(path):
            return Notice("nested-policy", "is ignored: only the root's policy counts; move its entries there", path)
        if lower in _MISNAMED_POLICIES and directory == ROOT:
            return Notice("near-miss", f"is not read; the policy's name is {POLICY_FILE}", path)
        return None
