"""Packs what a conversation has not yet been sent into a host's cap: decisions, paths to read, then whole files."""

from __future__ import annotations

from resolver.render import decisions, safe, show, style
from resolver.render.show import size

TYPE_CHECKING = False
if TYPE_CHECKING:
    from resolver.agents.ledger import Ledger
    from resolver.model.documents import Document
    from resolver.resolution.result import Outcome, Result

_TO_READ = "No room for these; read them before you edit:\n"
_MORE = "More applies than fits here; `rulewalk show PATH` prints all of it.\n"


def receipt(file: Document) -> str:
    return f"text {file.text.strip()}"


class Parcel:
    def __init__(self, ledger: Ledger, cap: int) -> None:
        self._ledger, self._room = ledger, cap - len(_MORE) - 2
        self._parts: list[str] = []
        self._is_cut = False
        self.receipts: set[str] = set()
        """For the ledger, once the parcel is on its way."""
        self.announced: set[str] = set()
        """Receipts that make every file in it count as named, even one that found no room."""

    @property
    def text(self) -> str:
        return "".join([*self._parts, _MORE * self._is_cut])

    def add(self, result: Result) -> None:
        start, heading = len(self._parts), f"rulewalk context for {_subject(result)}:\n"
        self._room -= size(heading)
        unsent = [file for file in show.loaded(result) if self._is_new(receipt(file))]
        notes = {file: show.note(file) for file in unsent if self._is_new(f"named {receipt(file)}")}
        # Many decisions must not crowd out the paths to read.
        reserved = min(size(_TO_READ + "".join(notes.values())), self._room // 4) if notes else 0
        self._room -= reserved
        self._add_decisions(result)
        self._room += reserved
        self._add_files(result, unsent, notes)
        self._add_once(show.note_index(result), result)
        if len(self._parts) > start:
            self._parts.insert(start, heading)

    def _add_decisions(self, result: Result) -> None:
        for outcome in sorted(result.outcomes, key=lambda outcome: -outcome.decision.verdict.severity):
            lines = decisions.decision_lines(outcome, style.plain)
            if outcome.decision.verdict.is_gap:
                self._add_once(decisions.FOR_AGENTS + "\n", result)
                lines.append(decisions.action_line(outcome))
            self._add_once("\n".join([*lines, ""]), result, _same(outcome))
        for line in decisions.passed_over(result, style.plain):
            self._add_once(line + "\n", result)
        for notice in result.notices:
            self._add_once(style.notice_line(notice, style.plain) + "\n", result)

    def _add_files(self, result: Result, unsent: list[Document], notes: dict[Document, str]) -> None:
        sections = {file: show.section(file) for file in unsent}
        kept = set(unsent)
        if size("".join(sections.values())) > self._room:
            room = self._room - size(_TO_READ + "".join(notes.values()))
            kept = show.fitting(result, unsent, room, lambda file: size(sections[file]) - size(notes.get(file, "")))
        left_out = [file for file in notes if file not in kept]
        if left_out and self._put(_TO_READ):
            self.receipts.update(f"named {receipt(file)}" for file in left_out if self._put(notes[file]))
        self.receipts.update(receipt(file) for file in unsent if file in kept and self._put(sections[file]))
        self.announced.update(f"named {receipt(file)}" for file in notes)

    def _add_once(self, text: str, result: Result, identity: str | None = None) -> None:
        item = f"{result.root.path} {identity or text}"
        if text and self._is_new(item) and self._put(text):
            self.receipts.add(item)

    def _is_new(self, item: str) -> bool:
        return item not in self.receipts and item not in self._ledger

    def _put(self, text: str) -> bool:
        fits = size(text) <= self._room
        if fits:
            self._parts.append(text)
            self._room -= size(text)
        self._is_cut = self._is_cut or not fits
        return fits


def _subject(result: Result) -> str:
    paths = sorted({path for outcome in result.outcomes for path in outcome.paths})
    return f"{style.some(paths)[:300]} (paths are from {safe.line(result.root.path)[:300]})"


def _same(outcome: Outcome) -> str:
    """What makes two decisions one. Their lines may differ in the targets that they name."""
    decision = outcome.decision
    files = [(file.path, file.withheld) for file in decision.documents]
    return repr((decision.shortcut.key, decision.package, decision.verdict, decision.entry, files))
