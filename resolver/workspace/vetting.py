"""Holds an approved note to its record, each time that it is read."""

from __future__ import annotations

from resolver.formats import notes, records
from resolver.model.errors import Notice
from resolver.model.memory import CONTESTED, EXPIRED, STALE
from resolver.model.paths import fold
from resolver.workspace.store import DAMAGED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from resolver.model.documents import Document
    from resolver.workspace.store import Store

_REMEDIES = {
    STALE: "the code that it cites has changed; a lead can run rulewalk memory confirm {id}, or revoke it",
    EXPIRED: "a lead can run rulewalk memory confirm {id}, or revoke it",
    CONTESTED: "two branches decided it differently; a lead must run rulewalk memory review",
    DAMAGED: "its record, {id}, cannot be read; restore that from git's history",
}
_OTHERWISE = "its record, {id}, is not in force; remove the file, or approve the record that is"


def vet(file: Document, store: Store) -> None:
    """A file whose record is not in this store, or is another key's, is a copy that a person made: it is theirs."""
    named = notes.record_named(file.text) or ""
    if not records.is_id(named):
        return
    entry, damage = store.entry(named), store.bucket(named).damage
    file.notices += damage
    if entry is None:
        file.withheld = DAMAGED if any(named in f"{notice.path} {notice.message}" for notice in damage) else None
    elif entry.record.shortcut.is_note:
        ending = fold(f"/{entry.record.shortcut.stem}.md")
        if fold(file.real).endswith(ending) or fold(file.path).endswith(ending):
            file.entry, file.withheld = entry, store.withholds(entry)
    if file.withheld:
        remedy = _REMEDIES.get(file.withheld, _OTHERWISE).format(id=named)
        file.references, file.imports = [], []
        file.notices.append(Notice("withheld-note", f"is withheld as {file.withheld}: {remedy}", file.path))
