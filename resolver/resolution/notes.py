"""A short index of the active notes in scope, so that an agent knows what it can ask for."""

from __future__ import annotations

from resolver.model.decisions import LOADED
from resolver.model.paths import fold, join, lineage, segments
from resolver.model.record import Record
from resolver.model.shortcuts import MEMORY, Shortcut

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from resolver.model.decisions import Target
    from resolver.resolution.engine import Engine
    from resolver.resolution.result import Result

MAX_LISTED = 12
_MAX_OPENED = 36


class Listed(Record):
    shortcut: Shortcut
    holder: str
    cues: tuple[str, ...]


class NoteIndex(Record):
    listed: list[Listed]
    unlisted: int
    """How many more files there are. They were not opened, so some may be withheld."""
    identity: str
    """The same for any two indexes that were drawn from the same files."""


def indexed(
    result: Result, engine: Engine, targets: Iterable[Target], is_known: Callable[[str], bool] | None = None
) -> Result:
    """The nearest notes come first. None is opened if there is no review store, or the caller has this index."""
    library = engine.repository.library
    steps = {step for directory in {target.directory for target in targets} for step in lineage(directory)}
    holders = [] if engine.asked else sorted(steps, key=lambda step: (-len(segments(step)), step))
    files = [(holder, name) for holder in holders for name in library.pages(holder, MEMORY)]
    identity = repr((files[:_MAX_OPENED], len(files)))
    if is_known and is_known(identity):
        return result
    loaded = {use.document.path for use in result.files if use.state == LOADED}
    listed, seen, looked = list[Listed](), set[tuple[str, str]](), 0
    for holder, name in files[:_MAX_OPENED]:
        if len(listed) == MAX_LISTED:
            break
        looked += 1
        shortcut, path = Shortcut(MEMORY, name[:-3]), join(library.shelf(holder).folders[MEMORY][0][0], name)
        shadowed = (fold(name), holder) in seen
        seen.update((fold(name), step) for step in lineage(holder))
        if not shortcut.is_note or path in loaded or shadowed:
            continue
        file = library.note(holder, name) if library.has_store else None
        if not (file and (file.problem or file.withheld)):
            listed.append(Listed(shortcut, holder, file.entry.record.cues if file and file.entry else ()))
    return result._replace(notes=NoteIndex(listed, len(files) - looked, identity))
