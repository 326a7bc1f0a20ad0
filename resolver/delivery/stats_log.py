"""The counts behind `rulewalk stats`: one file for each repository and day, in the user's state folder.

A line holds a time, a kind of event, a hash of the conversation, and paths from the root. Each is added with one
write, so calls that run side by side need no lock. Recording never fails a call.
"""

import contextlib
import json
import os
import time
from collections.abc import Iterable

from resolver.model.decisions import HELD
from resolver.model.documents import sha256
from resolver.model.tuples import NamedTuple
from resolver.resolution.result import Result
from resolver.system import cache, clock, files
from resolver.workspace.repository import Repository

DELIVERY, HOLD, RECALL = "delivery", "hold", "recall"
MAX_DAY_BYTES = 1 << 20
MAX_BYTES = 32 << 20
"""For all repositories together. The oldest days go first."""
KEPT_DAYS = 400

_SUFFIX = ".jsonl"
_BLOCK = 4096  # the least that a file takes on disk
_MAX_PATHS = 1000


class LoggedEvent(NamedTuple):
    at: str
    kind: str
    conversation: str
    paths: list[str]


def record_deliveries(repository: Repository, conversation: str | None, paths: Iterable[str]) -> None:
    """The text of these files reached an agent. A call with no conversation counts as one of its own."""
    delivered = sorted(set(paths))
    if delivered:
        _record(repository, DELIVERY, conversation, delivered)


def record_holds(repository: Repository, result: Result) -> None:
    """An edit was held, in each package of the result that has a hold."""
    packages = {outcome.decision.package for outcome in result.outcomes if outcome.decision.verdict == HELD}
    if packages:
        _record(repository, HOLD, None, sorted(packages))


def record_recall(repository: Repository, conversation: str | None, paths: Iterable[str]) -> None:
    """An agent searched the memory, and got the text of these notes, if any."""
    _record(repository, RECALL, conversation, sorted(set(paths)))


def _record(repository: Repository, kind: str, conversation: str | None, paths: list[str]) -> None:
    # A policy that cannot be read may be one that switches counting off.
    if repository.policy_error or not repository.policy.keeps_stats:
        return
    event = LoggedEvent(clock.now(), kind, sha256(conversation or os.urandom(8).hex())[:12], paths[:_MAX_PATHS])
    place = folder(repository)
    path = os.path.join(place, event.at[:10] + ending_of(repository))
    with contextlib.suppress(OSError):
        if not os.path.exists(path):
            os.makedirs(place, 0o700, exist_ok=True)
            _prune(place)
        elif os.path.getsize(path) >= MAX_DAY_BYTES:
            return
        # The line end comes first, so that a line that was cut short spoils no other.
        files.append(path, ("\n" + json.dumps(event, separators=(",", ":"))).encode())


def folder(repository: Repository) -> str:
    return cache.user_state_folder("stats", repository.tree.cache)


def ending_of(repository: Repository) -> str:
    """How the names of the repository's files end. It is the same in every worktree of a clone."""
    return f"-{sha256(repository.root.identity)[:16]}{_SUFFIX}"


def _prune(place: str) -> None:
    too_old = time.strftime("%Y-%m-%d", time.gmtime(time.time() - KEPT_DAYS * 86_400))
    used = 0
    for name in reversed(file_names(place, _SUFFIX)):
        path = os.path.join(place, name)
        with contextlib.suppress(OSError):  # another call may be pruning too
            used += max(os.path.getsize(path), _BLOCK)
            if name < too_old or used > MAX_BYTES:
                os.unlink(path)


def file_names(place: str, ending: str) -> list[str]:
    """Oldest first."""
    try:
        return sorted(name for name in os.listdir(place) if name.endswith(ending))
    except OSError:
        return []


def discard(repository: Repository) -> None:
    """Remove all counts of a repository."""
    place = folder(repository)
    for name in file_names(place, ending_of(repository)):
        with contextlib.suppress(OSError):
            os.unlink(os.path.join(place, name))
