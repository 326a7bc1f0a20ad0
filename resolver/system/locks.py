"""Locks between rulewalk processes. Lock files stay out of the work tree."""

from __future__ import annotations

import hashlib
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import filelock
import platformdirs

from resolver.model.errors import RulewalkError

_PATIENCE = 30


@contextmanager
def writing(path: str) -> Iterator[None]:
    """Wait until no other rulewalk of this user is writing `path`."""
    name = hashlib.sha256(os.fsencode(os.path.realpath(path))).hexdigest()[:32]
    try:
        with filelock.FileLock(os.path.join(_folder(), f"rulewalk-{name}.lock"), timeout=_PATIENCE):
            yield
    except filelock.Timeout:
        raise RulewalkError(f"another rulewalk has been writing {path} for {_PATIENCE} s; try again") from None


def _folder() -> str:
    folder = os.path.join(platformdirs.user_cache_dir("rulewalk"), "locks")
    with suppress(OSError):
        os.makedirs(folder, exist_ok=True)
    return folder if os.access(folder, os.W_OK) else tempfile.gettempdir()
