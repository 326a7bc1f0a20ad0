"""Keeps what parsers return, by the hash of their input, so that a per-edit call need not import them.

It also names the per-user folder for all else that rulewalk can do without.
"""

import contextlib
import functools
import hashlib
import json
import os
import sys
from collections.abc import Callable
from typing import Any

from resolver.model.errors import FormatError, UnusableError
from resolver.system import files

MAX_BYTES = 32 << 20
_BLOCK = 4096  # the least that a file takes on disk
_FORMATS = os.path.join(os.path.dirname(os.path.dirname(__file__)), "formats")
_FOLDER_VARIABLES = ("XDG_CACHE_HOME", "XDG_STATE_HOME", "LOCALAPPDATA", "WIN_PD_OVERRIDE_LOCAL_APPDATA")

Parser = Callable[[Any], Any]


class ParseCache:
    """Each entry is one JSON file. One that is missing, damaged or cannot be written only costs the parse."""

    def __init__(self, git_dir: str | None) -> None:
        """With no git directory, nothing is kept."""
        self._folder = None
        if git_dir:
            self._folder = os.path.join(git_dir, "rulewalk", "parsed")
        self._used: int | None = None

    def get(self, parse: Parser, content: str | bytes) -> Any:
        """The result of `parse(content)`, which must be a JSON value. A FormatError is kept too."""
        if self._folder is None:
            return parse(content)
        path = self._folder + os.sep + _key(parse, content)
        entry = _read(path)
        if entry is None:
            try:
                entry = {"value": parse(content)}
            except FormatError as error:
                entry = {"cause": error.cause, "line": error.line}
            with contextlib.suppress(OSError):
                self._write(path, json.dumps(entry).encode())
        if "cause" in entry:
            raise FormatError(entry["cause"], entry["line"])
        return entry["value"]

    def clear(self) -> None:
        """For a text that must leave the disk: an entry may hold all of a file."""
        if self._folder:
            with contextlib.suppress(OSError):
                for entry in _entries(self._folder):
                    os.unlink(entry)

    def _write(self, path: str, body: bytes) -> None:
        """A full cache is emptied: what is still in use comes back at the next call."""
        data = _checksum(path, body) + b"\n" + body
        size = max(len(data), _BLOCK)
        if size > MAX_BYTES // 2:
            return
        folder = os.path.dirname(path)
        if self._used is None:
            _create(folder)
            self._used = sum(max(entry.stat().st_size, _BLOCK) for entry in _entries(folder))
        if self._used + size > MAX_BYTES:
            for entry in _entries(folder):
                os.unlink(entry)
            self._used = 0
        with contextlib.suppress(FileNotFoundError):
            os.unlink(path)
        with open(path, "xb") as file:
            file.write(data)
        self._used += size


NO_CACHE = ParseCache(None)


def user_folder(name: str, parsed: ParseCache = NO_CACHE) -> str:
    """A folder in the user's cache. With `parsed`, platformdirs is asked only when its inputs have changed."""
    return os.path.join(_user_folders(parsed)["cache"], name)


def user_state_folder(name: str, parsed: ParseCache = NO_CACHE) -> str:
    """A folder for what cannot be worked out again, so it must not go when the cache is cleared."""
    return os.path.join(_user_folders(parsed)["state"], name)


def _user_folders(parsed: ParseCache) -> dict[str, str]:
    inputs = [sys.platform, os.path.expanduser("~"), *map(os.environ.get, _FOLDER_VARIABLES)]
    return dict(parsed.get(_ask_platformdirs, ascii(inputs)))


def _ask_platformdirs(_inputs: str) -> dict[str, str]:
    import platformdirs

    return {"cache": platformdirs.user_cache_dir("rulewalk"), "state": platformdirs.user_state_dir("rulewalk")}


def _key(parse: Parser, content: str | bytes) -> str:
    if isinstance(content, str):
        content = content.encode("utf-8", "surrogatepass")
    return hashlib.sha256(_identity(parse) + content).hexdigest()


@functools.cache
def _identity(parse: Parser) -> bytes:
    """The parser's place and version. The times of its source files change with each upgrade and each edit."""
    source = parse.__code__.co_filename
    times = []
    with contextlib.suppress(OSError):
        times = [_changed(os.stat(source)), _newest_format()]
    return ascii([source, parse.__qualname__, times]).encode()


@functools.cache
def _newest_format() -> int:
    with os.scandir(_FORMATS) as entries:
        return max(_changed(entry.stat()) for entry in entries if entry.is_file())


def _changed(status: os.stat_result) -> int:
    """An image or a package may give every file one fixed time of modification."""
    return max(status.st_mtime_ns, status.st_ctime_ns)


def _checksum(path: str, body: bytes) -> bytes:
    return hashlib.sha256(path[-64:].encode() + body).hexdigest().encode()


def _read(path: str) -> Any:
    try:
        checksum, _, body = files.read(path, MAX_BYTES).partition(b"\n")
    except UnusableError:
        return None
    if checksum != _checksum(path, body):
        return None
    return json.loads(body.decode())


def _create(folder: str) -> None:
    """Never the git directory itself: one that is out of sight must stay so."""
    for step in (os.path.dirname(folder), folder):
        with contextlib.suppress(FileExistsError):
            os.mkdir(step)


def _entries(folder: str) -> list[os.DirEntry[str]]:
    """Only files that are named like ours, in case the folder is a link to somewhere else."""
    with os.scandir(folder) as entries:
        return [entry for entry in entries if len(entry.name) == 64 and entry.is_file(follow_symlinks=False)]
