"""A lead's decisions: approve, reject, revoke and confirm. Each checks all, and only then writes."""

from __future__ import annotations

from collections.abc import Sequence

from resolver.formats import notes, prose, records, secrets
from resolver.memory import citing
from resolver.memory.cards import Cards
from resolver.memory.desk import Desk, with_id
from resolver.memory.proposing import must_be_writable
from resolver.model import history
from resolver.model import memory as m
from resolver.model.cards import Card, Page
from resolver.model.errors import RefusalError
from resolver.model.history import Entry
from resolver.model.memory import Event, Evidence
from resolver.system import clock


def approve(desk: Desk, names: Sequence[str], replace_human_edit: bool, seen: Card | None = None) -> list[str]:
    """`seen` is the card that the lead was shown; if things have moved on since, nothing is approved."""
    with desk.locked() as cards:
        desk.must_be_lead(cards, "approve")
        chosen = list({card.id: card for card in (cards.named(name, desk.package(None)) for name in names)}.values())
        due = [card for card in chosen if not _is_in_force(card)]
        taken: dict[str, Card] = {}
        for card in due:
            if seen and (seen.entry.text, seen.page.text) != (card.entry.text, card.page.text):
                raise RefusalError(f"{card.title} changed while you were reading it; review it again")
            _must_be_approvable(cards, card, replace_human_edit)
            if (other := taken.setdefault(card.page.path.lower(), card)) is not card:
                raise RefusalError(f"{other.id} and {card.id} are both for {card.title}; approve one of them")
        for card in due:
            thread, text = card.page.thread, card.entry.text
            version = card.entry.version or 1 + max(entry.version or 0 for entry in thread.entries)
            event = desk.event(m.APPROVED, card.id, thread.heads)
            commit(desk, cards, card.page, event._replace(version=version), text, card.id)
        for card in due:
            _absorb(desk, card)
        return [card.id for card in chosen]


def _is_in_force(card: Card) -> bool:
    """An accepted record whose file is gone, or is an older version's, can be approved again to write it."""
    stale_file = card.page.is_kept and card.page.fingerprint != prose.fingerprint(card.entry.text)
    return card.entry.state == m.ACCEPTED and not stale_file and card.page.named in (None, card.id)


def needs_consent(card: Card) -> bool:
    """Whether approving it replaces a person's text. A person's own new version of a recorded text does not."""
    page = card.page
    recorded = {event.fingerprint for entry in page.thread.entries for event in entry.made(m.APPROVED, m.EDITED)}
    return page.protected and (bool(card.entry.record.author.agent) or page.fingerprint not in recorded)


def _must_be_approvable(cards: Cards, card: Card, replace_human_edit: bool) -> None:
    if card.entry.state not in (m.PROPOSED, m.CONTESTED, m.ACCEPTED):
        raise RefusalError(f"{card.id} is {card.entry.state}; to bring its text back, run rulewalk memory restore")
    must_be_writable(cards, card.page)
    if card.outdated:
        raise RefusalError(f"{card.id} is outdated: {card.page.path} has changed since. It can only be rejected")
    if needs_consent(card) and not replace_human_edit:
        raise RefusalError(
            f"a person wrote {card.page.path}; see the diff with rulewalk memory show {card.id}, "
            "then add --replace-human-edit. Their text will be archived"
        )


def _absorb(desk: Desk, card: Card) -> None:
    for name in card.entry.record.absorbs:
        cards = desk.cards()
        entry = cards.store.entry(name)
        if entry and entry.state == m.ACCEPTED and not (other := cards.card(entry)).page.protected:
            _end(desk, cards, other, m.REVOKED, f"Merged into {card.title} ({card.id})")


def reject(desk: Desk, name: str, why: str) -> str:
    return _decide(desk, name, m.REJECTED, why, "reject", (m.PROPOSED, m.CONTESTED), "revoke")


def revoke(desk: Desk, name: str, why: str) -> str:
    return _decide(desk, name, m.REVOKED, why, "revoke", (m.ACCEPTED, m.CONTESTED), "reject")


def _decide(desk: Desk, name: str, action: str, why: str, doing: str, states: tuple[str, ...], other: str) -> str:
    with desk.locked() as cards:
        desk.must_be_lead(cards, doing)
        card = cards.named(name, desk.package(None))
        if not why.strip():
            raise RefusalError(f"to {doing}, give the reason with --why")
        if card.entry.state in states:
            _end(desk, cards, card, action, why.strip())
        elif card.entry.state != action:
            advice = f"; {other} it instead" if card.entry.state in (m.PROPOSED, m.ACCEPTED) else ""
            raise RefusalError(f"{card.id} is {card.entry.state}, so there is nothing to {doing}{advice}")
        return card.id


def _end(desk: Desk, cards: Cards, card: Card, action: str, why: str) -> None:
    page, event = card.page, desk.event(action, card.id, card.page.thread.heads, why)
    if card.entry.state == m.PROPOSED or page.problem:
        desk.journal(cards).add(m.EVENTS, records.stored(event))
    elif heir := _heir(cards, card, event):
        commit(desk, cards, page, event, heir.text, heir.record.id)
    else:
        # An approval that is overturned gives back the person's text that it replaced.
        archived = [e.replaced for e in card.entry.made(m.APPROVED) if e.replaced and action == m.REJECTED]
        commit(desk, cards, page, event, archived[0] if archived else None, None)


def _heir(cards: Cards, card: Card, event: Event) -> Entry | None:
    """The record whose text the file should hold after this event."""
    bucket = cards.store.bucket(card.id)
    for thread in history.threads(bucket.records, [*bucket.events, with_id(event)]):
        if any(entry.record.id == card.id for entry in thread.entries):
            return next(iter(thread.in_state(m.ACCEPTED, m.CONTESTED)), None)
    return None


def commit(desk: Desk, cards: Cards, page: Page, event: Event, text: str | None, record: str | None) -> None:
    """Store the event as the file gets this text, or goes. Whatever the store does not have yet is archived."""
    journal, tree = desk.journal(cards), cards.repository.tree
    if text is None and page.text is None:
        journal.add(m.EVENTS, records.stored(event))
        return
    if not tree.is_on_disk(page.path):
        raise RefusalError(f"{page.path} is outside this sparse checkout; git sparse-checkout add its folder")
    replaced = None if page.is_kept or page.text is None else secrets.redact(page.text)
    event = event._replace(replaced=replaced, fingerprint=prose.fingerprint(text))
    written = notes.marked(text, record) if text and record and page.thread.shortcut.is_note else text
    journal.add_with_file(records.stored(event), page.path, written)


def renewed(desk: Desk, card: Card, written: Sequence[str] | None) -> list[Evidence]:
    """The evidence for a confirmation: as written, or else what now stands in the place of each excerpt."""
    repository = desk.locator.repository
    try:
        if written is not None:
            return citing.cite_all(repository, written, desk.locator.cwd, card.entry.package)
        pairs = zip(card.entry.evidence, card.holding, strict=True)
        return [old if holds else citing.successor(repository, old) for old, holds in pairs]
    except RefusalError as error:
        raise RefusalError(f"{error}. Give --evidence PATH:FROM-TO, or --no-evidence") from None


def confirm(desk: Desk, record: str, evidence: Sequence[Evidence], ttl: int | None, why: str | None) -> None:
    with desk.locked() as cards:
        desk.must_be_lead(cards, "confirm")
        card = cards.named(record)
        if card.entry.state != m.ACCEPTED:
            raise RefusalError(f"{card.id} is {card.entry.state}; only an accepted record can be confirmed")
        ttl = ttl or card.entry.record.ttl
        event = desk.event(m.CONFIRMED, card.id, card.page.thread.heads, why)._replace(
            evidence=tuple(evidence), expires=clock.now(ttl) if ttl else None, fingerprint=card.page.fingerprint
        )
        desk.journal(cards).add(m.EVENTS, records.stored(event))
