"""Findings about what context files say. Nothing from the repository is run, and in doubt nothing is said."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import islice

from resolver.check.dead_commands import DeadCommands
from resolver.check.dead_paths import DeadPaths
from resolver.formats import frontmatter, markdown, secrets
from resolver.model.documents import Document
from resolver.model.findings import Finding
from resolver.model.packages import PRODUCT, role_of
from resolver.model.paths import lineage, parent, within
from resolver.model.shortcuts import Shortcut
from resolver.model.spelling import Spellings, closest
from resolver.render.safe import is_hidden
from resolver.workspace.file_index import FileIndex

_MAX_PER_FILE = 50
_MAY_NAME_SOMETHING = re.compile(r"[`/]|\.[a-z]|~~~|    |\t")


def is_sample(directory: str) -> bool:
    """Context deep in a fixture or an example is test data, or speaks of some other project."""
    return role_of(parent(directory.removeprefix(".github/"))) != PRODUCT


class Linter:
    def __init__(self, file_index: FileIndex) -> None:
        self._index = file_index
        self._repository = file_index.repository
        self._paths = DeadPaths(file_index)
        self._commands = DeadCommands(file_index)
        entries = self._repository.policy.declarations
        self._declared = {shortcut.key for entry in entries for shortcut in entry.shortcuts}
        self._may_be_inherited = any(entry.inherit_from for entry in entries)
        self._spellings = cache(self._list_spellings)

    def lint(self, file: Document) -> Iterator[Finding]:
        yield from dangers(file.path, file.text)
        if is_sample(file.directory):
            return
        if self._repository.tree.is_ignored(file.path, False):
            yield ignored(file.path)
        yield from map(Finding.of, [file.problem] if file.problem else file.notices)
        yield from self.dead_names(file)

    def dead_names(self, file: Document) -> Iterator[Finding]:
        """The findings that a change to some other file can cause."""
        for shortcut, line in file.references:
            if not self._resolves(shortcut, file.directory):
                message = f"{shortcut} resolves to no file; {self._suggestion(shortcut, file.directory)}"
                yield Finding("dead-reference", message, file.path, line, None, str(shortcut))
        if file.scope and not self._may_be_inherited:
            yield from self._paths.in_scope(file)
        if _MAY_NAME_SOMETHING.search(file.text):
            front = frontmatter.split(file.text)
            pieces = list(markdown.pieces(front.body, front.body_line))
            yield from self._paths.in_text(file, pieces)
            yield from self._commands.in_text(file, pieces)

    def _resolves(self, shortcut: Shortcut, start: str) -> bool:
        """A reference resolves for the target, so a file in any package below the start keeps it alive."""
        repository = self._repository
        if any(repository.documents(directory, shortcut) for directory in lineage(start)):
            return True
        if shortcut.key in self._declared:
            return True
        return any(within(other, start) for other in self._directories_with.get(shortcut.key, ()))

    @cached_property
    def _directories_with(self) -> dict[tuple[str, str], list[str]]:
        context_files = self._repository.context_files
        found = defaultdict(list)
        for directory in self._index.directories:
            for kind in context_files.in_directory(directory).folders:
                for shortcut in context_files.shortcuts(directory, kind):
                    found[shortcut.key].append(directory)
        return found

    def _suggestion(self, shortcut: Shortcut, directory: str) -> str:
        near = [self._spellings(step, shortcut.kind).closest(shortcut.stem) for step in lineage(directory)]
        meant = closest(shortcut.stem, filter(None, near))
        if meant:
            return f"did you mean {Shortcut(shortcut.kind, meant)}?"
        return f"add {shortcut.file} or remove the reference"

    def _list_spellings(self, directory: str, kind: str) -> Spellings:
        return Spellings(other.stem for other in self._repository.context_files.shortcuts(directory, kind))


def ignored(path: str) -> Finding:
    return Finding("ignored-file", "is ignored by git, so teammates and CI do not get it; fix the ignore rule", path)


def dangers(path: str, text: str) -> Iterator[Finding]:
    """Credentials and invisible characters, wherever in the text they stand."""
    for kind, start, _ in islice(secrets.find(text), _MAX_PER_FILE):
        message = f"holds {kind}; revoke it, then remove it here and from git's history"
        yield Finding("secret", message, path, text.count("\n", 0, start) + 1)
    if text.replace("\n", "").replace("\t", "").isprintable():
        return
    lines = enumerate(map(_hidden, text.split("\n")), 1)
    for number, hidden in islice(((number, hidden) for number, hidden in lines if hidden), _MAX_PER_FILE):
        codes = [f"U+{ord(char):04X}" for char in hidden[:3]]
        if len(hidden) > 3:
            codes.append("...")
        message = f"holds characters that a model reads and a reviewer does not see ({', '.join(codes)}); remove them"
        yield Finding("hidden-text", message, path, number)


def _hidden(line: str) -> list[str]:
    if "\U0001f3f4" in line:  # the flags of England, Scotland and Wales are spelled with tags
        for region in ("gbeng", "gbsct", "gbwls"):
            line = line.replace("\U0001f3f4" + "".join(chr(0xE0000 + ord(char)) for char in region + "\x7f"), "")
    found = sorted(filter(is_hidden, set(line) - {"\f"}))
    if found and any(unicodedata.bidirectional(char) in ("R", "AL") and char.isalpha() for char in line):
        return [char for char in found if char not in "\u061c\u200e\u200f"]  # right-to-left text needs its marks
    return found
