"""What a conversation has been sent. It is a cache: without it context is sent again, and no hold depends on it."""

import contextlib
import functools
import json
import os
import time
from collections.abc import Callable, Iterator
from typing import Any

from resolver.model.documents import sha256
from resolver.model.errors import RulewalkError, UnusableError
from resolver.model.tuples import NamedTuple
from resolver.system import cache, files, locks

_FILE = "sent"
_FORMAT = "sent log 3"
_MAX_BYTES = 8 << 20
_KEPT_SECONDS = 14 * 24 * 3600
_WAIT_SECONDS = 5


class Receipt(NamedTuple):
    key: str
    value: Any
    route: str
    """How it reached the model: the kind of event that carried it, or the host's own loading."""
    turn: str
    """The prompt during which it did, where the host names its prompts."""


class Facts:
    """What is known of a conversation and outlasts a compaction. Each value is stored as JSON."""

    def __init__(self) -> None:
        self.began = time.time()
        self.turn = ""
        self.losses = 0
        """How many compactions the host has counted."""
        self.resumed_at: str | None = None
        self.reports_edits_end = False
        self.owed: list[str] = []
        """The paths whose context has not all arrived."""
        self.denied_call = ""
        self.denial = ""

        self.loaded_by_host: list[str] = []
        self.loads_fallback: bool | None = None
        """Whether the host has loaded AGENTS.md; None until its transcript tells."""
        self.checked_turn: str | None = None
        """The last one for which the transcript was searched for a rewind."""
        self.unchecked: list[str] = []
        """The paths of this turn's calls that came before the transcript showed the turn."""

        self.subagents = 0
        self.tasks_to_come = 0
        """The prompts that will be a subagent's task, and not the user's."""
        self.set_aside: tuple[list[Receipt], list[str]] | None = None
        """The main agent's receipts and owed paths, while subagents run."""

        self.has_started = False
        self.first_commit: str | None = None
        self.named_held: list[str] = []
        """The held files that a stop has named."""


class SentLog:
    """Receipts for what the model has, and facts about the conversation.

    By itself it lives in memory. `opened` gives one that is kept between calls.
    """

    def __init__(self, path: str | None = None) -> None:
        self._path = path
        self._receipts: dict[str, list[Receipt]] = {}
        self.facts = Facts()
        self.is_kept = False
        """Whether the last `save` succeeded, so that the next call will know all that it wrote."""
        self.route = ""
        """What new receipts are marked with."""

    def values(self, *key: object) -> list[Any]:
        """The value of each receipt with this key, oldest first."""
        return [receipt.value for receipt in self._receipts.get(_hash(key), ())]

    def add(self, *key: object, value: Any = True) -> None:
        if self.values(*key)[-1:] != [value]:
            self.restore([Receipt(_hash(key), value, self.route, self.facts.turn)])

    def remove(self, *key: object) -> None:
        self._receipts.pop(_hash(key), None)

    def forget(self, is_lost: Callable[[Receipt], bool] = lambda _: True) -> list[Receipt]:
        """Drop these receipts, by default all, and return them."""
        receipts = self._all()
        self._receipts = {}
        self.restore([receipt for receipt in receipts if not is_lost(receipt)])
        return [receipt for receipt in receipts if is_lost(receipt)]

    def restore(self, receipts: list[Receipt]) -> None:
        for fields in receipts:
            receipt = Receipt(*fields)
            self._receipts.setdefault(receipt.key, []).append(receipt)

    def save(self) -> None:
        """A failure is no error; see `is_kept`."""
        self.is_kept = False
        if self._path is None:
            return
        body = json.dumps([vars(self.facts), self._all()])
        try:
            with contextlib.suppress(FileNotFoundError):
                os.unlink(self._path)
            with open(self._path, "x", encoding="utf-8") as file:
                file.write(f"{sha256(_FORMAT + body)} {body}")
        except OSError:
            return
        self.is_kept = True

    def _all(self) -> list[Receipt]:
        return [receipt for receipts in self._receipts.values() for receipt in receipts]


def folder(parsed: cache.ParseCache = cache.NO_CACHE) -> str:
    return cache.user_folder("conversations", parsed)


@contextlib.contextmanager
def opened(conversation: str | None, parsed: cache.ParseCache = cache.NO_CACHE) -> Iterator[SentLog]:
    """The conversation's log, locked, so that hooks which run side by side do not each send the same text.

    Where it cannot be kept, it is an empty one in memory.
    """
    sent = SentLog()
    with contextlib.ExitStack() as held:
        place = os.path.join(folder(parsed), sha256(ascii(conversation))[:32])
        if conversation and os.path.isabs(place):
            with contextlib.suppress(OSError, RulewalkError):
                os.makedirs(place, 0o700, exist_ok=True)
                held.enter_context(locks.writing(place, _WAIT_SECONDS))
                sent = _load(os.path.join(place, _FILE))
        yield sent


def _load(path: str) -> SentLog:
    """A file that is missing, damaged or of another format gives an empty log."""
    sent = SentLog(path)
    with contextlib.suppress(UnusableError):
        checksum, _, body = files.read(path, _MAX_BYTES).decode("latin-1").partition(" ")
        if checksum == sha256(_FORMAT + body):
            facts, receipts = json.loads(body)
            vars(sent.facts).update(facts)
            sent.restore(receipts)
    return sent


def prune(parsed: cache.ParseCache) -> None:
    """Drop the logs of conversations that ended long ago."""
    with contextlib.suppress(OSError), os.scandir(folder(parsed)) as entries:
        for entry in entries:
            if entry.stat(follow_symlinks=False).st_mtime > time.time() - _KEPT_SECONDS:
                continue
            if entry.is_dir(follow_symlinks=False):
                with contextlib.suppress(FileNotFoundError):
                    os.unlink(os.path.join(entry.path, _FILE))
                os.rmdir(entry.path)
            else:
                os.unlink(entry.path)


@functools.lru_cache(maxsize=1024)
def _hash(key: tuple[object, ...]) -> str:
    return sha256(ascii(key))[:20]
