"""Changes to what is already recorded: edit, restore, move and purge."""

from __future__ import annotations

from dataclasses import replace

from resolver.formats import prose, records
from resolver.memory import deciding, proposing, search
from resolver.memory.cards import Cards
from resolver.memory.desk import Desk
from resolver.memory.proposing import Idea
from resolver.model import memory as m
from resolver.model.cards import Card, Page
from resolver.model.errors import RefusalError
from resolver.model.history import Entry
from resolver.model.paths import ROOT, normalise, within
from resolver.model.record import Record
from resolver.resolution.request import as_shortcut
from resolver.workspace.tree import DIRECTORY


class MovedOnError(RefusalError):
    """The text changed while someone was editing it."""


class Opened(Record):
    """What an edit starts from."""

    page: Page
    entry: Entry | None
    """None for a file that has no record."""
    text: str


def open_for_edit(desk: Desk, cards: Cards, name: str, package: str) -> Opened:
    desk.must_be_person("edit")
    if (shortcut := as_shortcut(name)) and not cards.store.thread(shortcut, package).in_state(m.ACCEPTED, m.CONTESTED):
        desk.must_be_lead(cards, "edit what has no record of theirs (others use rulewalk memory propose)")
        page = cards.page(shortcut, package)
        return Opened(page, None, page.text or "")
    card = cards.named(name, package)
    entry, author = card.entry, card.entry.record.author
    is_author = not author.agent and (author.email or "").lower() == (desk.actor.email or "").lower()
    if not (is_author and (entry.record.shortcut.is_note or entry.state == m.PROPOSED)):
        desk.must_be_lead(cards, "edit what is not their own note (others use rulewalk memory propose)")
    if entry.state not in (m.PROPOSED, m.ACCEPTED):
        raise RefusalError(f"{card.id} is {entry.state}; only a proposed or accepted record can be edited")
    return Opened(card.page, entry, entry.text if entry.state == m.PROPOSED else card.page.text or entry.text)


def edit(desk: Desk, name: str, package: str, written: str, why: str | None, base: Opened) -> str:
    """The id of the record. A proposal that is edited stays a proposal."""
    with desk.locked() as cards:
        opened = open_for_edit(desk, cards, name, package)
        page, entry = opened.page, opened.entry
        if opened.text.strip() != base.text.strip():
            raise MovedOnError(f"{page.path} changed while you were editing it; nothing was saved")
        text = proposing.checked_text(page.thread.shortcut, written)
        proposing.must_be_writable(cards, page)
        if entry:
            event = desk.event(m.EDITED, entry.record.id, page.thread.heads, why)._replace(text=text)
            if entry.state == m.PROPOSED:
                desk.journal(cards).add(m.EVENTS, records.stored(event))
            else:
                deciding.commit(desk, cards, page, event, text, entry.record.id)
            return entry.record.id
    (made,) = proposing.propose(
        desk, [Idea(page.thread.shortcut, package, text, why or "Written directly")], again=True
    )
    return deciding.approve(desk, [made.card.id], True, made.card._replace(page=page))[0]


def restore(desk: Desk, name: str, why: str | None, replace_human_edit: bool) -> str:
    """Propose an old text again: a record's, or one that an event archived. A lead's restore is approved at once."""
    cards = desk.cards()
    idea = _archived(cards, name) or _of_record(cards.named(name, desk.package(None)))
    page, is_lead = cards.page(idea.shortcut, idea.package), desk.is_lead(cards)
    if is_lead and page.protected and not replace_human_edit:
        raise RefusalError(f"a person wrote {page.path}; add --replace-human-edit. Their text will be archived")
    (made,) = proposing.propose(desk, [replace(idea, why=why or idea.why)], again=True)
    return deciding.approve(desk, [made.card.id], replace_human_edit)[0] if is_lead else made.card.id


def _archived(cards: Cards, name: str) -> Idea | None:
    if not (found := cards.archive(name)):
        return None
    event, entry = found
    return Idea(entry.record.shortcut, entry.package, event.replaced or "", f"Restores the text archived by {name}")


def _of_record(card: Card) -> Idea:
    entry, record = card.entry, card.entry.record
    if record.purged or entry.state in (m.PROPOSED, m.CONTESTED):
        raise RefusalError(f"{card.id} is {'purged' if record.purged else entry.state}, so it cannot be restored")
    by_agent = record.author.agent if entry.text == record.text else None
    fields = (record.type, record.cues, entry.evidence, record.ttl)
    return Idea(record.shortcut, entry.package, entry.text, f"Restores {card.id}", *fields, tool=by_agent)


def move(desk: Desk, written_old: str, written_new: str) -> list[str]:
    """Follow a renamed directory: the keys in it, and all evidence that points into it."""
    with desk.locked() as cards:
        desk.must_be_person("record a move")
        old, new, tree = normalise(written_old), normalise(written_new), cards.repository.tree
        if not old or not new or within(new, old) or old == ROOT:
            raise RefusalError("give the old and the new path from the root, neither inside the other")
        if tree.kind(new) is None:
            raise RefusalError(f"{new} does not exist; rename the directory first, then record the move")
        moving = [card for card in cards.all() if _refers_to(card.entry, old)]
        if not moving:
            raise RefusalError(f"no record is in {old} or cites a file there; rulewalk memory list gives the packages")
        for card in moving:
            if within(card.entry.package, old) and card.entry.state == m.ACCEPTED and card.page.text is not None:
                raise RefusalError(f"{card.page.path} is still there; git mv it to {new} first")
        if tree.kind(new) != DIRECTORY and any(within(card.entry.package, old) for card in moving):
            raise RefusalError(f"{new} is not a directory")
        for card in moving:
            event = desk.event(m.MOVED, card.id, card.page.thread.heads)._replace(move=(old, new))
            desk.journal(cards).add(m.EVENTS, records.stored(event))
        return [card.id for card in moving]


def _refers_to(entry: Entry, directory: str) -> bool:
    return any(within(path, directory) for path in (entry.package, *(cited.path for cited in entry.evidence)))


def purge(desk: Desk, record: str, why: str, with_archive: bool) -> list[str]:
    """Gives a remark on each place where the text may remain. What its approval archived goes only `with_archive`."""
    with desk.locked() as cards:
        desk.must_be_lead(cards, "purge")
        card, journal = cards.named(record), desk.journal(cards)
        page, entry = card.page, card.entry
        serves = page.text is not None and entry.state in (m.ACCEPTED, m.CONTESTED)
        is_its_text = serves and page.fingerprint == prose.fingerprint(entry.text)
        if not entry.made(m.PURGED):
            event = records.stored(desk.event(m.PURGED, card.id, page.thread.heads, why))
            if is_its_text:
                journal.add_with_file(event, page.path, None)
            else:
                journal.add(m.EVENTS, event)
        values = cards.store.bucket(card.id).values
        for item in (event for event in entry.events if event.action != m.PURGED):
            journal.add(m.EVENTS, records.tombstone(values[item.id][1], m.EVENTS, with_archive))
        journal.add(m.RECORDS, records.tombstone(values[card.id][1], m.RECORDS))
        search.discard(desk.root.path)
    archives = [e.id for other in desk.cards().named(card.id).page.thread.entries for e in other.events if e.replaced]
    remarks = [f"{page.path} has been edited since, so it was kept; clean it by hand."] * (serves and not is_its_text)
    return remarks + [
        f"An earlier text is archived in {name}; if that holds it too, purge {name}." for name in archives
    ]
