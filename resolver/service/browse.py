"""The filtered lists of the workbench and its API. Each is kept until a file changes."""

import contextlib
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from resolver.memory import related
from resolver.memory.propose import parse_key
from resolver.memory.session import MemorySession
from resolver.model import memory as m
from resolver.model.decisions import Decision
from resolver.model.documents import Document
from resolver.model.errors import Notice, PolicyError, UsageError
from resolver.model.findings import Row
from resolver.model.memory import Actor, Event
from resolver.model.paths import segments, within
from resolver.model.shortcuts import BRIEF
from resolver.model.stats import FileStats, Stats
from resolver.model.views import CONFLICTING, Listing, RecordView
from resolver.render.memory import is_public
from resolver.service import context, memory, stats
from resolver.service.catalogue import KeyView
from resolver.service.overview import Snapshot
from resolver.service.review_queue import why_waiting
from resolver.workspace.selection import find_package
from resolver.workspace.targets import Locator

_MAX_RECALLED = 20


class Search(NamedTuple):
    """An empty field lets everything through."""

    words: str = ""
    """Each must be somewhere in the key, the package, the author or the text."""
    package: str = ""
    """A path from the root. Packages below it count too."""
    kind: str = ""

    def finds(self, package: str, *texts: object) -> bool:
        if self.package and not within(package, self.package):
            return False
        if not self.words:
            return True
        haystack = _folded("\n".join(map(str, (package, *texts))))
        return all(word in haystack for word in _folded(self.words).split())


class RecordFilter(NamedTuple):
    states: tuple[str, ...] = ()
    repo: str | None = None
    key: str | None = None
    kind: str | None = None
    freshness: str | None = None
    words: str = ""


def search_for(snapshot: Snapshot, words: str, repo: str, kind: str) -> Search:
    """`repo` is a package's path or name, as a person types it. One that is gone can still be named by its path."""
    package = repo.strip()
    if package:
        with contextlib.suppress(UsageError):
            package = snapshot.kept(("package", repo), lambda: find_package(Locator(snapshot.location), repo.strip()))
    return Search(words, package, kind)


def records(snapshot: Snapshot, actor: Actor, wanted: RecordFilter) -> list[RecordView]:
    return snapshot.kept(("records", actor, wanted), lambda: _records(snapshot, actor, wanted))


def _records(snapshot: Snapshot, actor: Actor, wanted: RecordFilter) -> list[RecordView]:
    found = snapshot.catalogue().records
    if wanted.states:
        found = [view for view in found if view.entry.state in wanted.states]
    if wanted.repo is not None:
        package = MemorySession(snapshot.location, actor).package(wanted.repo)
        found = [view for view in found if view.entry.package == package]
    if wanted.key is not None:
        key = parse_key(wanted.key).key
        found = [view for view in found if view.entry.record.shortcut.key == key]
    if wanted.kind:
        found = [view for view in found if view.entry.record.type == wanted.kind]
    if wanted.freshness:
        found = [view for view in found if view.freshness == wanted.freshness]
    if wanted.words:
        found = [view for view in found if _finds_record(Search(wanted.words), actor, view)]
    return found


def record(snapshot: Snapshot, actor: Actor, name: str) -> Listing:
    snapshot.catalogue()  # it is the catalogue that tells when a record runs out, and so ends the snapshot
    return snapshot.kept(("record", actor, name), lambda: memory.show(snapshot.location, actor, name))


def notices(snapshot: Snapshot) -> list[Notice]:
    """A broken policy, and each file of the store that is skipped."""
    faults = snapshot.kept("faults", lambda: context.open_repository(snapshot.location).faults(fatal=False))
    return [*faults, *snapshot.catalogue().damage]


def queue(snapshot: Snapshot, actor: Actor, search: Search) -> list[RecordView]:
    """What waits for a lead. `kind` is `proposed`, `stale`, `contested` or `conflict`."""

    def matches(view: RecordView) -> bool:
        return search.kind in ("", why_waiting(view)) and _finds_record(search, actor, view)

    waiting = snapshot.catalogue().waiting
    if search.kind == CONFLICTING:
        waiting = snapshot.kept(("conflicts", actor), lambda: _with_conflicts(snapshot, actor))
    return snapshot.kept(("queue", actor, search), lambda: list(filter(matches, waiting)))


def _with_conflicts(snapshot: Snapshot, actor: Actor) -> list[RecordView]:
    """Every note is compared with those beside it, which is too slow to do unasked after each change."""
    views = MemorySession(snapshot.location, actor).views
    return related.with_conflicts(views, views.all(m.ACCEPTED))


def _finds_record(search: Search, actor: Actor, view: RecordView) -> bool:
    """An agent cannot search text that it may not read."""
    record = view.entry.record
    texts: list[object] = [record.shortcut, record.author, view.id]
    if is_public(view) or not actor.agent:
        texts += [view.entry.text, record.why, *record.cues]
    return search.finds(view.entry.package, *texts)


def approved(snapshot: Snapshot, actor: Actor, search: Search) -> list[KeyView]:
    """Notes and rules that have a file. `kind` is `memory`, `rule` or `protected`; or `revoked`, for the others."""
    return snapshot.kept(("approved", actor, search), lambda: _approved(snapshot, actor, search))


def _approved(snapshot: Snapshot, actor: Actor, search: Search) -> list[KeyView]:
    keys = [key for key in snapshot.catalogue().keys if _is_of_kind(key, search.kind)]
    found = [key for key in keys if search.finds(key.package, key.shortcut, *_searchable(key, actor))]
    words = search.words.split()
    if not words or (found and len(words) > 1):
        return found
    # Recall also knows a word's other forms. Of several words it needs only some, so there it is the last resort.
    by_path = {key.file.path: key for key in keys if Search("", search.package).finds(key.package)}
    hits = snapshot.recall(search.words, None, _MAX_RECALLED, semantic=False).results
    for key in found:
        by_path.pop(key.file.path, None)
    return found + [by_path[hit.path] for hit in hits if hit.path in by_path]


def _is_of_kind(key: KeyView, kind: str) -> bool:
    if kind == m.REVOKED:
        return key.is_revoked
    if key.shortcut.key == BRIEF.key or key.is_revoked or (key.file.text is None and not key.file.problem):
        return False
    if kind == "protected":
        return key.file.protected
    return kind in ("", key.shortcut.kind)


def _searchable(key: KeyView, actor: Actor) -> Sequence[str]:
    if not key.is_readable_by(actor):
        return ()
    if key.in_force:
        return (key.text, *key.in_force.entry.record.cues)
    return (key.text,)


def briefs(snapshot: Snapshot) -> list[str]:
    """The packages that have a brief, or a proposal for one."""
    keys = snapshot.catalogue().keys
    return snapshot.kept("briefs", lambda: [key.package for key in keys if key.shortcut.key == BRIEF.key])


def inherited_brief(snapshot: Snapshot, package: str) -> Document | None:
    """The brief that agents get in a package which has none of its own."""
    request = context.Request(snapshot.location, [str(BRIEF), f"./{package}/"], "read")
    try:
        result = snapshot.kept(("brief", package), lambda: context.resolve(request))
    except PolicyError:  # every page names a broken policy at its top
        return None
    return result.outcomes[0].decision.serving


def proposal_for(snapshot: Snapshot, decision: Decision) -> RecordView | None:
    """A waiting proposal of the missing file, in the decision's package or else the nearest above it."""
    found = [
        view
        for view in snapshot.catalogue().waiting
        if view.entry.record.shortcut.key == decision.shortcut.key
        and view.entry.state == m.PROPOSED
        and within(decision.package, view.entry.package)
    ]
    return max(found, key=lambda view: len(segments(view.entry.package)), default=None)


def decisions(snapshot: Snapshot, search: Search) -> list[tuple[Event, RecordView]]:
    """The newest first. `kind` is an action, such as `approved`."""

    def matches(pair: tuple[Event, RecordView]) -> bool:
        event, view = pair
        texts = (view.entry.record.shortcut, event.actor)
        return search.kind in ("", event.action) and search.finds(view.entry.package, *texts)

    return snapshot.kept(("decisions", search), lambda: list(filter(matches, snapshot.catalogue().decisions)))


class Usage(NamedTuple):
    stats: Stats
    delivered: list[FileStats]
    never_delivered: list[FileStats]


def usage(snapshot: Snapshot, since: str | None) -> Usage:
    """The figures of `rulewalk stats`. They are kept outside the work tree, so they have a stamp of their own."""

    def read() -> Usage:
        found = stats.stats(snapshot.location, since)
        delivered = [file for file in found.files if file.deliveries]
        return Usage(found, delivered, [file for file in found.files if not (file.deliveries or file.same_as)])

    return snapshot.kept(("usage", since, stats.stamp(snapshot.location)), read)


def coverage_rows(snapshot: Snapshot, search: Search) -> list[Row]:
    """`kind` is `gap`, or a decision such as `hold`: some cell of the row must be one."""

    def matches(row: Row) -> bool:
        kinds = {"", *(cell.verdict.decision for cell in row.cells.values())}
        if any(cell.verdict.is_gap for cell in row.cells.values()):
            kinds.add("gap")
        return search.kind in kinds and search.finds(row.package.path, row.package.name or "", *row.owners)

    return snapshot.kept(("coverage", search), lambda: list(filter(matches, snapshot.coverage().rows)))


def coverage_totals(snapshot: Snapshot) -> dict[str, dict[str, int]]:
    """For each shortcut, how many packages have each decision."""
    coverage = snapshot.coverage()
    return snapshot.kept("totals", lambda: {name: coverage.totals(name) for name in coverage.shortcuts})


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()
