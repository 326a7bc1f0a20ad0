"""A full-text index of the repository's memory files. It is a cache outside the repository, and only ranks:
each hit is read again from the tree."""

from __future__ import annotations

import contextlib
import json
import os
import re
import sqlite3
from collections.abc import Iterator
from typing import Any

import platformdirs

from resolver.formats import notes
from resolver.model import digest
from resolver.model.errors import RulewalkError
from resolver.model.paths import ROOT, join
from resolver.model.shortcuts import MEMORY, in_context_folder
from resolver.workspace.census import Census
from resolver.workspace.repository import Repository

_TABLES = """
CREATE TABLE IF NOT EXISTS state (name PRIMARY KEY, value);
CREATE TABLE IF NOT EXISTS files (id INTEGER PRIMARY KEY, holder, name, stamp, at, record, UNIQUE (holder, name));
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (
    key, cues, text, tokenize = 'porter unicode61 remove_diacritics 2'
);
"""
_RANKED = """SELECT holder, name FROM words JOIN files ON files.id = words.rowid WHERE words MATCH ?
ORDER BY round(bm25(words, 3.0, 2.0, 1.0), 9), at DESC, record, holder, name"""
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # Thai, Lao, Japanese and Chinese put no space between words
_MAX_TERMS = 500


def ranked(repository: Repository, query: str) -> list[tuple[str, str]]:
    """The directory and the name below `.memory/` of each file that has any of the words, best first."""
    if not (terms := _terms(query)):
        return []
    place = _place(repository.root.path)
    for path in (place, place, ":memory:"):  # a damaged cache is made anew, and one that cannot be is done without
        try:
            with contextlib.suppress(OSError):
                os.makedirs(os.path.dirname(place), 0o700, exist_ok=True)
            with contextlib.closing(sqlite3.connect(path, timeout=10, isolation_level=None)) as database:
                database.executescript(f"PRAGMA synchronous = OFF; {_TABLES}")
                _Index(database, repository).update()
                return database.execute(_RANKED, (" OR ".join(terms),)).fetchall()
        except (sqlite3.Error, ValueError, TypeError) as error:
            if path == ":memory:":
                raise RulewalkError(f"recall needs a Python whose SQLite has FTS5, and this failed: {error}") from None
            if "locked" not in str(error):
                discard(repository.root.path)
    return []


def discard(root: str) -> None:
    for ending in ("", "-journal"):
        with contextlib.suppress(OSError):
            os.unlink(_place(root) + ending)


def _place(root: str) -> str:
    return os.path.join(platformdirs.user_cache_dir("rulewalk"), "recall", f"{digest.sha256(root)[:32]}.1.sqlite")


def _terms(query: str) -> list[str]:
    """Each is quoted, so nothing in a query is syntax."""
    words = re.findall(r"[\w\u0300-\u036f\u0900-\u0dff]+", query if query.isascii() else _spaced(query, pairs=True))
    return [f'"{word}"' for word in dict.fromkeys(words) if word.strip("_")][:_MAX_TERMS]


def _spaced(text: str, pairs: bool = False) -> str:
    """Text without spaces is indexed by its characters, and searched by neighbouring pairs, which `_` joins."""

    def split(run: re.Match[str]) -> str:
        joined = map("_".join, zip(run[0], run[0][1:], strict=False)) if pairs and len(run[0]) > 1 else run[0]
        return f" {' '.join(joined)} "

    return text if text.isascii() else re.sub(f"[{_UNSPACED}]+", split, text.encode(errors="replace").decode())


class _Index:
    def __init__(self, database: sqlite3.Connection, repository: Repository) -> None:
        self._database, self._repository = database, repository
        self._top = os.path.join(repository.root.path, "")

    def update(self) -> None:
        state = dict(self._database.execute("SELECT name, value FROM state"))
        known = json.loads(state.get("directories", "{}"))
        directories = self._directories(known)
        stamps = {holder: dict(self._files(holder)) for holder, (_, _, has, _) in directories.items() if has}
        signature = json.dumps(stamps)
        if directories == known and signature == state.get("files") and '""' not in signature:
            return
        self._database.execute("BEGIN IMMEDIATE")
        self._refresh(stamps)
        rows = [("directories", json.dumps(directories)), ("files", signature)]
        self._database.executemany("INSERT OR REPLACE INTO state VALUES (?, ?)", rows)
        self._database.execute("COMMIT")

    def _stamp(self, path: str) -> str:
        """Empty for what is not on the disk, as in a sparse checkout. That is read every time."""
        try:
            status = os.stat(self._top + path)
        except OSError:
            return ""
        return f"{status.st_mtime_ns + status.st_ctime_ns + status.st_ino:x}.{status.st_size}"

    def _directories(self, known: dict[str, list[Any]]) -> dict[str, list[Any]]:
        """For each: its stamp, its folders, whether it has memory, and its `.gitignore`'s stamp if it has one."""
        if any(ignore and ignore != self._stamp(join(path, ".gitignore")) for path, (*_, ignore) in known.items()):
            known = {}
        census, found, pending = Census(self._repository), {}, [ROOT]
        while pending:
            stamp = self._stamp(directory := pending.pop())
            if not stamp or (entry := known.get(directory)) is None or entry[0] != stamp:
                folders = sorted(path for path in census.folders_in(directory) if not in_context_folder(path))
                has_memory = MEMORY in self._repository.library.shelf(directory).folders
                entry = [stamp, folders, has_memory, self._stamp(join(directory, ".gitignore"))]
            found[directory] = entry
            pending += entry[1]
        return found

    def _files(self, holder: str) -> Iterator[tuple[str, str]]:
        library = self._repository.library
        for written, _ in library.shelf(holder).folders.get(MEMORY, [])[:1]:
            for name in library.files(holder, MEMORY):
                if name[-3:].lower() == ".md" and name.isprintable() and holder.isprintable():
                    yield name, self._stamp(f"{written}/{name}")

    def _refresh(self, stamps: dict[str, dict[str, str]]) -> None:
        run, kept = self._database.execute, set()
        for row, holder, name, stamp in run("SELECT id, holder, name, stamp FROM files").fetchall():
            if stamp and stamps.get(holder, {}).get(name) == stamp:
                kept.add((holder, name))
            else:
                run("DELETE FROM files WHERE id = ?", (row,))
                run("DELETE FROM words WHERE rowid = ?", (row,))
        for holder, names in stamps.items():
            for name in (name for name in names if (holder, name) not in kept):
                file = self._repository.library.note(holder, name)
                record = file.entry and file.entry.record
                # A note whose record is not here yet is read again next time, for its cues.
                stamp = "" if notes.record_named(file.text) and not record else names[name]
                fields = (holder, name, stamp, record.at if record else "", record.id if record else "")
                row = run("INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?)", fields).lastrowid
                texts = (name[:-3], " ".join(record.cues if record else ()), notes.unmarked(file.text))
                run("INSERT INTO words (rowid, key, cues, text) VALUES (?, ?, ?, ?)", (row, *map(_spaced, texts)))
