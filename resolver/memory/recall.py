"""Reads the notes that a search ranked, and withholds those that can no longer be trusted."""

from collections.abc import Iterable, Iterator
from itertools import islice

from resolver.formats import notes, secrets
from resolver.memory import conflicts
from resolver.memory.index import Match
from resolver.model.documents import Document
from resolver.model.errors import Notice
from resolver.model.memory import ACCEPTED, CONTESTED, EXPIRED, SEALED, STALE, UNCHECKED, RecordState
from resolver.model.paths import ROOT
from resolver.model.shortcuts import MEMORY, Shortcut
from resolver.model.views import Hit, Recalled
from resolver.workspace.file_index import FileIndex
from resolver.workspace.repository import Repository
from resolver.workspace.store import DAMAGED

_MOST_WITHHELD = 10
_NAMED_REASONS = (STALE, EXPIRED, CONTESTED, DAMAGED, SEALED)


def serve(repository: Repository, matches: Iterable[Match], limit: int) -> Recalled:
    """The first `limit` matches that are in force, as their files and records are now, with any conflict marked."""
    rest = iter(matches)
    found = _read(repository, rest, limit)
    runners_up = _read(repository, islice(rest, conflicts.RUNNERS_UP), conflicts.RUNNERS_UP).results
    return found._replace(results=conflicts.marked(repository, found.results, runners_up))


def _read(repository: Repository, matches: Iterable[Match], limit: int) -> Recalled:
    found = Recalled([], [], [])
    for directory, name, _ in matches:
        if MEMORY not in repository.context_files.in_directory(directory).folders:
            continue
        file = repository.context_files.note(directory, name)
        for notice in file.notices:
            if notice.code == "damaged-record" and notice not in found.notices:
                found.notices.append(notice)
        if file.problem:
            found.notices.append(file.problem)
        elif not file.withheld:
            found.results.append(hit(repository, file, name))
        elif file.withheld in _NAMED_REASONS and len(found.withheld) < max(limit, _MOST_WITHHELD):
            found.withheld.append(hit(repository, file, name))
        if len(found.results) == limit:
            break
    return found


def in_scope(repository: Repository, matches: list[Match], directory: str, notices: list[Notice]) -> Iterator[Match]:
    """The matches in and above the directory and in packs, then those in the packages that its package depends on."""
    above = set(repository.way_up(directory))
    yield from (match for match in matches if match.directory in above)
    from resolver.workspace.dependencies import Dependencies

    package = repository.packages.owner(directory)
    dependencies = Dependencies(repository.tree, package)
    notices += dependencies.notices
    for match in matches:
        if match.directory not in above:
            owner = repository.packages.owner(match.directory)
            if owner.path not in (ROOT, package.path) and dependencies.includes(owner):
                yield match


def hit(repository: Repository, file: Document, name: str) -> Hit:
    found = Hit(None, Shortcut(MEMORY, name[:-3]), file.directory, file.path, "", UNCHECKED, (), file.withheld)
    entry = file.entry or _record_of_standard_file(repository, file, found.shortcut)
    if entry:
        freshness = repository.context_files.store.freshness.of(entry)
        found = found._replace(id=entry.record.id, freshness=freshness, evidence=entry.evidence)
    if file.withheld:
        return found._replace(id=notes.record_named(file.text))
    return found._replace(text=secrets.redact(notes.unmarked(file.text)).strip())


def _record_of_standard_file(repository: Repository, file: Document, shortcut: Shortcut) -> RecordState | None:
    """The brief and the design principles do not name their record. It is the accepted one, if the words are its."""
    if shortcut.is_note or not repository.context_files.has_store:
        return None
    for entry in repository.context_files.store.history(shortcut, file.directory).in_state(ACCEPTED):
        if entry.file_text.split() == file.text.split():
            return entry
    return None


def everything(repository: Repository) -> list[tuple[Hit, Document]]:
    """Every usable note, withheld or not."""
    found = []
    for directory in FileIndex(repository).directories:
        for name in repository.context_files.pages(directory, MEMORY):
            file = repository.context_files.note(directory, name)
            if not file.problem and Shortcut(MEMORY, name[:-3]).is_note:
                found.append((hit(repository, file, name), file))
    return found
