"""Reads the counts that `stats_log` keeps."""

import json
import os

from resolver.delivery.stats_log import MAX_BYTES, MAX_DAY_BYTES, LoggedEvent, ending_of, file_names, folder
from resolver.model.errors import UnusableError
from resolver.system import files
from resolver.workspace.repository import Repository


def stamp(repository: Repository) -> tuple[str, int] | None:
    """The newest file's name and size."""
    place = folder(repository)
    try:
        newest = file_names(place, ending_of(repository))[-1]
        return newest, os.path.getsize(os.path.join(place, newest))
    except (IndexError, OSError):
        return None


def read(repository: Repository, since: str) -> tuple[list[LoggedEvent], list[str]]:
    """The events from a day or time on, oldest first, and a remark on each thing that is missing from them."""
    place = folder(repository)
    events: list[LoggedEvent] = []
    remarks = []
    for name in file_names(place, ending_of(repository)):
        day = name[:10]
        if day < since[:10]:
            continue
        path = os.path.join(place, name)
        try:
            data = files.read(path, MAX_BYTES)
        except UnusableError as error:
            remarks.append(f"{path} {error.cause}")
            continue
        if len(data) >= MAX_DAY_BYTES:
            remarks.append(f"the log of {day} is full, so the rest of that day was not counted")
        parsed = [_event(line, day) for line in data.splitlines() if line]
        if None in parsed:
            remarks.append(f"{path} has damaged lines, which are not counted")
        events += [event for event in parsed if event and event.at >= since]
    return events, remarks


def _event(line: bytes, day: str) -> LoggedEvent | None:
    try:
        value = json.loads(line)
    except (ValueError, RecursionError):
        return None
    match value:
        case [str(at), str(kind), str(conversation), list(paths)]:
            if at.startswith(day) and all(isinstance(path, str) for path in paths):
                return LoggedEvent(at, kind, conversation, paths)
    return None
