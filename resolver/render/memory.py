"""Records and their history, as text and as JSON."""

from collections.abc import Sequence
from typing import Any

from resolver.formats import numerals, records, secrets
from resolver.model import memory as m
from resolver.model.memory import Event, Evidence
from resolver.model.views import CONFLICTING, DUPLICATE, SIMILAR, Listing, Outcome, RecordView, Related
from resolver.render import manifest, safe, style
from resolver.render.style import Paint

Json = dict[str, Any]
_COLOURS = {m.ACCEPTED: "OK", m.CURRENT: "OK", m.PROPOSED: "INHERIT", m.CONTESTED: "HOLD"}
_COLOURS |= dict.fromkeys((m.STALE, m.EXPIRED), "WARNING")
UNDECIDED = (m.PROPOSED, m.CONTESTED)
_VERBS = {CONFLICTING: "conflicts with", DUPLICATE: "repeats", SIMILAR: "resembles"}
_NO_RECORDS = "There are no such records. Add one with rulewalk memory propose.\n"


def outcome_json(outcome: Outcome) -> Json:
    """One record's fields also stand at the top."""
    rows = [row(view) for view in outcome.records]
    top = rows[0] if len(rows) == 1 else {}
    if outcome.compared:
        top = top | {"related": _related(outcome.records[0].related)}
    return {"v": 1, **top, "records": rows, "notice": " ".join(_remarks(outcome)) or None}


def _remarks(outcome: Outcome) -> list[str]:
    resemblances = [f"It {_VERBS[note.relation]} {named(note)}: {_gist(note.text)}" for note in _compared(outcome)]
    return [*resemblances, *outcome.remarks]


def _compared(outcome: Outcome) -> list[Related]:
    return [note for view in outcome.records for note in view.related]


def _related(notes: Sequence[Related]) -> list[Json]:
    return [
        {"id": note.id, "key": str(note.shortcut), "repo_path": note.package, "relation": note.relation}
        for note in notes
    ]


def list_json(listing: Listing) -> Json:
    return _with_warnings(listing, records=[row(view) for view in listing.records])


def show_json(listing: Listing) -> Json:
    return _with_warnings(listing, **detail(listing.records[0], listing.for_agent))


def log_json(listing: Listing) -> Json:
    events = [event for view in listing.records for event in _events(view, listing.for_agent)]
    return _with_warnings(listing, records=[row(view) for view in listing.records], events=events)


def review_json(listing: Listing) -> Json:
    return {"v": 1, "records": [detail(view, listing.for_agent) for view in listing.records]}


def export_json(files: list[str], remarks: list[str]) -> Json:
    return {"v": 1, "files": files, "notice": " ".join(remarks) or None}


def _with_warnings(listing: Listing, **fields: object) -> Json:
    return {"v": 1, **fields, "warnings": manifest.warnings(listing.notices)}


def row(view: RecordView) -> Json:
    record = view.entry.record
    return {
        "id": view.id,
        "key": str(record.shortcut),
        "repo_path": view.entry.package,
        "state": view.entry.state,
        "version": view.entry.version,
        "freshness": view.freshness,
        "protected": view.file.protected,
        "outdated": view.outdated,
        "path": view.file.path,
        "type": record.type,
        "author": records.plain(record.author),
        "at": record.at or None,
        "purged": record.purged,
        "sealed": bool(record.sealed),
    }


def is_public(view: RecordView) -> bool:
    """Whether an agent may see its words."""
    return view.entry.state == m.ACCEPTED and not view.withheld


def detail(view: RecordView, for_agent: bool) -> Json:
    entry, record = view.entry, view.entry.record
    evidence: list[Json] = [
        {"path": cited.path, **_excerpt(cited), "current": holds, "now": now and _excerpt(now)}
        for cited, holds, now in citations(view)
    ]
    absorbs = [{"id": old.id, "key": str(old.entry.record.shortcut), "text": old.entry.text} for old in view.absorbed]
    words: Json = {"text": entry.text, "why": record.why, "cues": list(record.cues)}
    if for_agent and not is_public(view):
        words = {"text": None, "why": None, "cues": []}
        evidence = [item | {"excerpt": None, "now": None} for item in evidence]
        absorbs = []
    if entry.locked:
        words = {"text": None, "why": None, "cues": []}
        evidence = []
    return {
        **row(view),
        **words,
        "locked": entry.locked,
        "branch": record.branch,
        "head": record.head,
        "expires": entry.expires,
        "evidence": evidence,
        "flags": flags(view),
        "events": _events(view, for_agent),
        "revision": view.revision,
        "related": _related(shown_related(view, for_agent)),
        "conflicts": _related(view.conflicts),
        "absorbs": absorbs,
    }


def _excerpt(cited: Evidence) -> Json:
    return {"lines": records.plain(cited.lines), "excerpt": cited.excerpt}


def citations(view: RecordView) -> list[tuple[Evidence, bool, Evidence | None]]:
    """Each piece of evidence, whether it holds, and if not, what stands there now."""
    replacements = view.replacements or [None] * len(view.holding)
    return list(zip(view.entry.evidence, view.holding, replacements, strict=True))


def shown_related(view: RecordView, for_agent: bool) -> list[Related]:
    return [note for note in view.related if note.in_force or not for_agent]


def _events(view: RecordView, for_agent: bool) -> list[Json]:
    return [
        {
            "id": event.id,
            "action": event.action,
            "record": view.id,
            "key": str(view.entry.record.shortcut),
            "repo_path": view.entry.package,
            "actor": records.plain(event.actor),
            "at": event.at,
            "why": event.why,
            "follows": list(event.follows),
            "replaced": None if for_agent else event.replaced,
        }
        for event in view.entry.events
    ]


def flags(view: RecordView) -> list[str]:
    found = _personal_data(view)
    if any(map(safe.is_hidden, set(view.entry.text))):
        found.append("hidden characters")
    return found


def _personal_data(view: RecordView) -> list[str]:
    entry = view.entry
    excerpts = [cited.excerpt or "" for cited in entry.evidence]
    return secrets.personal("\n".join([entry.text, entry.record.why, *entry.record.cues, *excerpts]))


def offers(view: RecordView) -> list[str]:
    """What a lead can do about the personal data on a card: `redact` it, and `seal` it."""
    record = view.entry.record
    if view.entry.state not in (m.PROPOSED, m.ACCEPTED) or view.outdated or not _personal_data(view):
        return []
    if record.sealed or not record.shortcut.is_note:
        return ["redact"]
    return ["redact", "seal"]


def outcome_lines(outcome: Outcome) -> list[str]:
    lines = []
    for view in outcome.records:
        version = withheld = ""
        if view.entry.state == m.ACCEPTED and view.entry.version:
            version = f" as {version_of(view)}"
        if view.entry.record.sealed and "sealed" not in outcome.verb.lower():
            withheld = " It is sealed."
        if view.entry.state == m.ACCEPTED and view.withheld and not view.entry.locked:
            withheld = f" It is withheld as {view.withheld}."
        lines.append(f"{outcome.verb} {view.title}{version} ({view.id}).{withheld}")
    return [safe.line(line) for line in lines + _remarks(outcome)]


def unsaved(text: str) -> str:
    return f"Your text, which is not saved:\n{safe.visible(secrets.redact(text))}\n"


def table(views: Sequence[RecordView], paint: Paint) -> str:
    if not views:
        return _NO_RECORDS

    def painted(cell: str, number: int, column: int) -> str:
        if number == 0:
            return paint(cell, "strong")
        if column < 4:
            return coloured(cell, paint)
        return cell

    rows = [["ID", "STATE", "VERSION", "FRESHNESS", "KEY", "PACKAGE", "BY", "MARKS"]]
    rows += [[safe.line(cell) for cell in _cells(view)] for view in views]
    lines = style.table(rows, paint=painted)
    waiting = sum(view.waits for view in views)
    if waiting:
        lines += ["", f"{waiting:,} to decide: rulewalk memory review"]
    return "\n".join([*lines, ""])


def _cells(view: RecordView) -> list[str]:
    entry = view.entry
    author = str(entry.record.author)
    marks = []
    if view.outdated:
        marks.append("outdated")
    if view.file.protected and entry.state in (m.ACCEPTED, *UNDECIDED):
        marks.append("protected")
    if entry.record.sealed:
        marks.append("sealed")
    if entry.record.purged:
        author = "-"
        marks.append("purged")
    key = str(entry.record.shortcut)
    return [view.id, entry.state, version_of(view) or "-", view.freshness, key, entry.package, author, ", ".join(marks)]


def version_of(view: RecordView) -> str:
    if view.entry.version:
        return f"v{view.entry.version}"
    return ""


def coloured(word: str, paint: Paint) -> str:
    if word in _COLOURS:
        return paint(word, _COLOURS[word])
    return word


def cautions(view: RecordView) -> list[str]:
    """What a reviewer must not miss."""
    found = []
    if view.outdated:
        found.append(f"Outdated: {view.file.path} has changed since this was proposed, so it can only be rejected.")
    elif view.entry.state in UNDECIDED and view.file.protected:
        found.append("It would replace text that a person wrote.")
    if view.entry.state == m.CONTESTED:
        rivals = ", ".join(e.record.id for e in view.file.history.in_state(m.CONTESTED) if e.record.id != view.id)
        found.append(style.joined("; see also ", "Two branches decided this key differently", rivals) + ".")
    if view.freshness == m.EXPIRED:
        found.append("It has expired.")
    if view.conflicts:
        others = style.some([named(note) for note in view.conflicts])
        found.append(f"It conflicts with {others}. Revoke one; or if both are true, confirm both.")
    found += changed_numbers(view, [now for now in view.replacements if now])
    if flags(view):
        found.append(f"It holds {' and '.join(flags(view))}.")
    if offers(view):
        commands = " or ".join(f"rulewalk memory {offer} {view.id}" for offer in offers(view))
        found.append(f"If that does not belong in git, a lead can run {commands}")
    return found


def changed_numbers(view: RecordView, cited: Sequence[Evidence]) -> list[str]:
    """A caution if the text gives a number that its old evidence had, and that this evidence has not."""
    lost = [old for old, holds in zip(view.entry.evidence, view.holding, strict=True) if not holds]
    gone = _numbers(lost) - _numbers(cited)
    stated = [written for number, written in numerals.found_in(view.entry.text).items() if number in gone]
    if cited and stated:
        return [f"The text says {' and '.join(sorted(stated))}, and the code no longer does."]
    return []


def _numbers(evidence: Sequence[Evidence]) -> set[str]:
    return {number for cited in evidence for number in numerals.found_in(cited.excerpt or "")}


def conflict_remark(view: RecordView, note: Related) -> str:
    remedy = "Agents are given both until a lead revokes one; if both are true, confirm both"
    return f'{view.title} conflicts with {named(note)}: "{_gist(note.text)}" {remedy}.'


def confirmation_remarks(view: RecordView, cited: Sequence[Evidence], conflicts: Sequence[Related]) -> list[str]:
    """`view` is the record as it was before it came to cite this."""
    new = [one for one in cited if one not in view.entry.evidence]
    remarks = [f"It now cites {one}: {_gist(one.excerpt)}" for one in new]
    for old, holds, _ in citations(view):
        if new and not holds and old.excerpt:
            remarks.append(f"It cited {old}: {_gist(old.excerpt)}")
    remarks += [f"{caution} Edit it, or revoke it." for caution in changed_numbers(view, cited)]
    for note in conflicts:
        remarks.append(f"It conflicts with {named(note)}; check warns until both are confirmed, or one is revoked.")
    return remarks


def _gist(text: str | None) -> str:
    return " ".join((text or "").split())[:100]


def named(note: Related) -> str:
    if not note.path:
        return f"{note.title} (proposal {note.id})"
    return f"{note.title} ({note.id or 'hand-written'})"


def described(event: Event) -> str:
    return style.joined(
        "; ",
        f"by {event.actor}, {event.at[:10]}",
        " → ".join(event.move or event.package_move or ()),
        " ".join((event.why or "").split()),
        event.replaced and f"the text that was there is archived (rulewalk memory restore {event.id})",
    )


def log(views: Sequence[RecordView], paint: Paint) -> str:
    """Key by key, and for each record its events in the order in which they follow one another."""
    sections: dict[str, str] = {}
    for view in views:
        record = view.entry.record
        text = f"  {view.id} ({style.joined(' ', coloured(view.entry.state, paint), version_of(view))})"
        if not record.purged:
            text += safe.line(f" proposed by {record.author}, {record.at[:10]}")
        for event in view.entry.events:
            text += f"\n    {event.action} {safe.line(described(event))}"
        sections.setdefault(view.title, paint(safe.line(view.title), "strong") + "\n")
        sections[view.title] += text + "\n"
    return "\n".join(sections.values()) or _NO_RECORDS
