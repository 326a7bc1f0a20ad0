"""What a conversation has been sent. It is a cache: without it context is sent again, and no hold depends on it."""

from __future__ import annotations

import os
import sys
import time

from resolver.model import digest
from resolver.model.errors import UnusableError
from resolver.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

_MAX_BYTES = 4 << 20
_KEPT_FOR = 14 * 24 * 3600
_APPEND = os.O_WRONLY | os.O_APPEND | os.O_CREAT | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_NOFOLLOW", 0)


def folder() -> str:
    """Below platformdirs' `user_cache_dir`, which takes too long to import before an edit."""
    if sys.platform == "win32":
        cache = os.path.join(os.environ.get("LOCALAPPDATA") or os.path.expanduser("~"), "rulewalk", "rulewalk", "Cache")
    else:
        usual = os.path.expanduser("~/Library/Caches" if sys.platform == "darwin" else "~/.cache")
        chosen = os.environ.get("XDG_CACHE_HOME", "").strip()
        cache = os.path.join(chosen if os.path.isabs(chosen) else usual, "rulewalk")
    return os.path.join(cache, "conversations")


class Ledger:
    """One hash a line, only ever appended, so that hooks which run side by side need no lock."""

    def __init__(self, conversation: str | None) -> None:
        self._path = os.path.join(folder(), _key(conversation)) if conversation else None
        self._keys = self._stored()

    def __contains__(self, item: str) -> bool:
        return _key(item) in self._keys

    def add(self, items: Iterable[str]) -> bool:
        """Whether the next call will know of them."""
        new = {_key(item) for item in items} - self._keys
        self._keys |= new
        if not new or not self._path or not os.path.isabs(self._path):
            return not new
        try:
            os.makedirs(os.path.dirname(self._path), 0o700, exist_ok=True)
            with open(os.open(self._path, _APPEND, 0o600), "wb") as file:
                file.write("\n".join(["", *new, ""]).encode())
        except OSError:
            return False
        return new <= self._stored()

    def forget(self) -> None:
        self._keys = set()
        try:
            if self._path:
                os.unlink(self._path)
        except OSError:
            pass

    def _stored(self) -> set[str]:
        try:
            return set(files.read(self._path, _MAX_BYTES).decode("latin-1").split()) if self._path else set()
        except UnusableError:
            self.forget()
            return set()


def prune() -> None:
    """Drop the ledgers of conversations that ended long ago."""
    try:
        with os.scandir(folder()) as scan:
            for entry in scan:
                if entry.stat().st_mtime < time.time() - _KEPT_FOR:
                    os.unlink(entry.path)
    except OSError:
        pass


def _key(item: str) -> str:
    return digest.sha256(item)[:32]
