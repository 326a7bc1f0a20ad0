"""What an MCP client needs beyond the other use cases: which workspace it means, and a `show` that does not repeat."""

import os
import sys
import threading
from collections.abc import Sequence

from resolver.delivery import stats_log
from resolver.delivery.message import ContextMessage
from resolver.delivery.parts import FileText
from resolver.delivery.sent_log import SentLog
from resolver.model.errors import OutsideRootError, UsageError
from resolver.model.paths import ROOT, Location
from resolver.model.shortcuts import kind_of
from resolver.render import listing, show, style
from resolver.resolution.copies import mark_copies
from resolver.resolution.result import Result
from resolver.service import context
from resolver.workspace.citations import notes_citing
from resolver.workspace.root import path_below

_LEAST_ROOM = 1000  # for a hold, since there is no exit code to tell of one


def choose_workspace(started_in: Location, folders: Sequence[str], arguments: Sequence[str]) -> Location:
    """Where a call's relative paths start, given the folders that the client has open.

    A root that was named wins. Of several repositories, it is the one that has the most of the first path.
    """
    if started_in.root:
        return started_in
    path = next((word for word in arguments if not kind_of(word)), ROOT)
    starts = []
    for folder in map(os.path.realpath, filter(os.path.isdir, folders)):
        if path_below(started_in.cwd, folder):
            starts.append(started_in.cwd)
        starts.append(folder)
    starts = starts or [started_in.cwd]
    in_repositories = [start for start in starts if _is_in_a_repository(start, path)]
    if not in_repositories:
        raise UsageError(
            f"{os.path.normpath(os.path.join(starts[0], path))} is in no repository, so nothing was checked; "
            "give an absolute path, or start the server with `rulewalk mcp --root DIR`"
        )
    return started_in._replace(cwd=max(in_repositories, key=lambda start: _steps_that_exist(start, path)))


def _is_in_a_repository(start: str, path: str) -> bool:
    """Outside git, it takes a policy or a folder of rules or memory. A home folder may well have instructions."""
    try:
        repository = context.open_repository(Location(start), path, cached=True)
    except OutsideRootError:
        return False
    has_context = repository.policy_file or repository.context_files.in_directory(ROOT).folders
    return bool(repository.root.checkout or has_context)


def _steps_that_exist(start: str, path: str) -> int:
    steps = path.replace("\\", "/").split("/")
    while steps and not os.path.lexists(os.path.join(start, *steps)):
        steps.pop()
    return len(steps)


class Connection:
    """One client, and what it has been sent."""

    def __init__(self) -> None:
        self.id = os.urandom(8).hex()
        self._sent = SentLog()
        self._lock = threading.Lock()  # calls run side by side

    def show(self, request: context.Request, max_bytes: int | None = None, again: bool = False) -> str:
        """What a hook would send, less what was sent before. A shortcut that is asked for gets the full answer."""
        if max_bytes is not None:
            max_bytes = max(max_bytes, _LEAST_ROOM)
        query = context.prepare(request)
        result = query.result()
        if query.engine.asked:
            text, shown = show.text(mark_copies(result), max_bytes)
            delivered = [file.path for file in listing.loaded(shown)]
        else:
            with self._lock:
                if again:
                    self._sent = SentLog()
                text, delivered = self._what_is_new(query, result, max_bytes or sys.maxsize)
        stats_log.record_deliveries(query.repository, self.id, delivered)
        stats_log.record_holds(query.repository, result)
        return text

    def _what_is_new(self, query: context.Query, result: Result, cap: int) -> tuple[str, list[str]]:
        """A subagent shares the connection, and a compaction goes unseen, so what is left out is named."""
        texts = [FileText(self._sent, result.root.path, file) for file in listing.loaded(result)]
        known = [text.file.path for text in texts if not text.missing() and not text.has_changed]
        ending = ""
        if known:
            names = style.some(known, 10)[: cap // 20]
            ending = f"\nSent before, and still in force: {names}. If you no longer have that text, set again=true.\n"
        notes = []
        if query.repository.context_files.has_store:
            notes = notes_citing(query.repository, [target.path for target in query.targets if not target.is_directory])
        message = ContextMessage(self._sent, cap - listing.size(ending))
        message.add(result, query.engine, query.targets, notes)
        text = message.pack() or "Nothing is held, and there is nothing new to read.\n"
        return text + ending, message.delivered.get(query.repository, [])
