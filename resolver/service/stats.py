"""The use cases of `rulewalk stats`: this machine's counts, their export, and the sum of several exports."""

import contextlib
import datetime
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from resolver.delivery import stats_log, stats_reader
from resolver.formats import encoding, jsontext
from resolver.memory.propose import parse_ttl
from resolver.model import stats as model
from resolver.model.documents import Document
from resolver.model.errors import FormatError, RulewalkError, UnusableError, UsageError
from resolver.model.paths import Location, normalise, parent
from resolver.model.shortcuts import INSTRUCTION
from resolver.model.stats import CountKey, FileStats, HoldStats, Stats
from resolver.render import stats as output
from resolver.render import style
from resolver.resolution.instructions import kind_and_holder
from resolver.service.context import open_repository
from resolver.system import clock, files, schemas
from resolver.workspace.file_index import FileIndex, Progress, quietly
from resolver.workspace.repository import Repository

_MAX_EXPORT = 32 << 20


def stats(location: Location, since: str | None = None, progress: Progress = quietly) -> Stats:
    """What this machine has counted for the repository. `since` is a length such as 30d, or a day."""
    start = _start(since)
    repository = open_repository(location)
    repository.faults(fatal=True)
    events, remarks = stats_reader.read(repository, start or "")
    if not repository.policy.keeps_stats:
        remarks.append("the policy has [hooks] stats = false, so nothing new is counted")
    elif not _can_be_written(stats_log.folder(repository)):
        remarks.append(f"{stats_log.folder(repository)} cannot be written, so nothing new is counted")
    found = _context_files(repository, progress)
    links = {path: file.real for path, file in found.items() if _links_to_its_neighbour(file, found)}
    days = _count([_through_links(event, links) for event in events])
    delivered = {key.path for key in days if key.path and key.what == model.DELIVERIES}
    for path in delivered - found.keys():  # an import, or a file that is gone
        found[path] = repository.context_files.document(path, *kind_and_holder(path))
    return _summed(start, _rows(found, delivered, links), days, remarks)


def stamp(location: Location) -> object:
    """A value that changes when the counts do. It is cheap, for a caller that keeps the result of `stats`."""
    return stats_reader.stamp(open_repository(location, cached=True))


def export(found: Stats, file: str) -> None:
    """Write what `--json` prints, without the remarks, which may name folders of this machine."""
    if os.path.exists(file) and not (os.path.isfile(file) and os.path.getsize(file) == 0):
        _read_export(file, "it is left as it is; choose another name")
    try:
        files.write(file, jsontext.pretty(output.as_json(found._replace(remarks=[]))).encode())
    except OSError as error:
        raise RulewalkError(f"{file} cannot be written ({error.strerror}); choose another place") from None


def add_up(exports: Sequence[str], since: str | None = None) -> Stats:
    """The sum of these exports. They hold whole days, so `since` starts at midnight, in UTC."""
    first_day = (_start(since) or "")[:10]
    known: dict[str, FileStats] = {}
    days = Counter[CountKey]()
    remarks = []
    for file in exports:
        value = _read_export(file, "make one with `rulewalk stats --export FILE`")
        if (value["since"] or "")[:10] > first_day:
            remarks.append(f"{file} has no counts from before {value['since'][:10]}")
        for row in value["files"]:
            if row["path"] not in known or row["same_as"]:
                known[row["path"]] = FileStats(
                    row["path"], row["kind"], row["bytes"] and int(row["bytes"]), row["same_as"]
                )
        for row in value["days"]:
            if row["day"] >= first_day:
                days[CountKey(row["day"], row["what"], row["path"])] += int(row["count"])
    return _summed(first_day or None, known.values(), days, remarks)


def _start(since: str | None) -> str | None:
    """A day, or a time in UTC."""
    if since is None:
        return None
    if "-" in since:
        with contextlib.suppress(ValueError):
            return datetime.date.fromisoformat(since.strip()).isoformat()
    try:
        return clock.now(-(parse_ttl(since) or 0))
    except (UsageError, OSError):  # Windows has no times before 1970
        advice = "write a length such as 12h, 30d or 6w, or a day as YYYY-MM-DD"
        raise UsageError(f"--since is '{since}'; {advice}") from None


def _can_be_written(folder: str) -> bool:
    while not os.path.lexists(folder) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    return os.path.isdir(folder) and os.access(folder, os.W_OK)


def _count(events: list[stats_log.LoggedEvent]) -> Counter[CountKey]:
    """A conversation counts once, and so does each file in it, on the last day that it was seen."""
    days = Counter[CountKey]()
    once: dict[tuple[str, str | None], CountKey] = {}
    for event in events:
        day = event.at[:10]
        if event.kind == stats_log.HOLD:
            days.update(CountKey(day, model.HOLDS, path) for path in event.paths)
            continue
        if event.kind == stats_log.RECALL:
            days[CountKey(day, model.RECALLS)] += 1
            days.update(CountKey(day, model.RECALLED, path) for path in event.paths)
            if not event.paths:
                days[CountKey(day, model.EMPTY_RECALLS)] += 1
        once[event.conversation, None] = CountKey(day, model.CONVERSATIONS)
        for path in event.paths:
            once[event.conversation, path] = CountKey(day, model.DELIVERIES, path)
    days.update(once.values())
    return days


def _context_files(repository: Repository, progress: Progress) -> dict[str, Document]:
    index = FileIndex(repository, progress)
    found: dict[str, Document] = {}
    for directory in index.directories:
        found |= {file.path: file for file in index.documents_in(directory)}
    return found


def _links_to_its_neighbour(file: Document, found: dict[str, Document]) -> bool:
    """As a CLAUDE.md often does to the AGENTS.md beside it. The two are one file."""
    return file.real != file.path and file.real in found and parent(file.real) == parent(file.path)


def _through_links(event: stats_log.LoggedEvent, links: dict[str, str]) -> stats_log.LoggedEvent:
    return event._replace(paths=[links.get(path, path) for path in event.paths])


def _rows(found: dict[str, Document], delivered: set[str], links: dict[str, str]) -> list[FileStats]:
    delivered_texts = {found[path].text_id: path for path in sorted(delivered)}
    rows = []
    for file in found.values():
        if file.problem:
            rows.append(FileStats(file.path, file.kind, None))
        elif file.path in links:
            rows.append(FileStats(file.path, file.kind, file.size, links[file.path]))
        elif file.kind == INSTRUCTION:
            same_as = delivered_texts.get(file.text_id)
            if file.imports and len(file.body.split()) == 1:  # such as a CLAUDE.md that only says @AGENTS.md
                imported = normalise(file.imports[0][0], parent(file.path))
                if imported in delivered:
                    same_as = imported
            rows.append(FileStats(file.path, file.kind, file.size, same_as))
        else:
            rows.append(FileStats(file.path, file.kind, file.size))
    return rows


def _summed(since: str | None, known: Iterable[FileStats], days: Counter[CountKey], remarks: list[str]) -> Stats:
    totals = Counter[tuple[str, str | None]]()
    last_days: dict[tuple[str, str | None], str] = {}
    for (day, what, path), count in days.items():
        totals[what, path] += count
        last_days[what, path] = max(day, last_days.get((what, path), day))
    rows = []
    for file in known:
        key = (model.DELIVERIES, file.path)
        if totals[key]:
            recalls = totals[model.RECALLED, file.path]
            file = file._replace(same_as=None, deliveries=totals[key], recalls=recalls, last_used=last_days[key])
        rows.append(file)
    rows.sort(key=lambda file: (-file.deliveries, file.path))
    holds = [
        HoldStats(path, count, last_days[what, path])
        for (what, path), count in totals.items()
        if what == model.HOLDS and path
    ]
    holds.sort(key=lambda hold: (-hold.held, hold.repo_path))
    return Stats(since, rows, holds, days, remarks)


def _read_export(file: str, remedy: str) -> Any:
    if not os.path.lexists(file):
        raise UsageError(f"{file} does not exist; {remedy}")
    try:
        value = jsontext.loads(encoding.decode(files.read(file, _MAX_EXPORT))[0])
    except UnusableError as error:
        raise UsageError(f"{file} {error.cause}") from None
    except FormatError as error:
        raise UsageError(f"{style.place(file, error.line)}: {error.cause}; {remedy}") from None
    match value:
        case {"kind": output.KIND, "v": int(version)} if version > 1:
            raise UsageError(f"{file} is from a newer rulewalk; upgrade this one")
    fault = schemas.fault("stats", value)
    if fault:
        raise UsageError(f"{file} is not an export of stats ({fault}); {remedy}")
    return value
