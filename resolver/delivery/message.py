"""Packs what a conversation has not yet been sent into one message of at most a given size.

The order is: holds, required rules, the other text from nearest to farthest, notes, warnings, gaps.
"""

import os
from collections.abc import Sequence

from resolver.delivery.parts import FileText, Span
from resolver.delivery.sent_log import SentLog
from resolver.model.decisions import HELD, MISSING, REPORTED, Target
from resolver.model.documents import INSTRUCTION_FILES, Document, placed
from resolver.model.paths import lineage, segments, split
from resolver.model.shortcuts import INSTRUCTION, Shortcut
from resolver.model.tuples import NamedTuple
from resolver.render import listing, safe, style
from resolver.render.listing import size
from resolver.resolution.engine import Engine
from resolver.resolution.notes import with_note_index
from resolver.resolution.result import Result, SharedDecision
from resolver.workspace.repository import Repository

_HOLDS, _REQUIRED, _OTHER_TEXT, _NOTES, _LISTS, _WARNINGS, _GAPS = range(7)
_LEAST_PART = 1000
_MAX_NAMED = 6
_HOW_TO_GET_IT = "The rest comes with your next calls, or read it yourself.\n"
_ON_GAPS = (
    "Each hint below is context that is missing. Proceed, and in your report recommend that a maintainer add it, "
    "inherit it or declare it not needed; never write it yourself.\n"
)
_MORE_HOLDS = "More is held than fits here; `rulewalk resolve PATH` prints all of it.\n"


class _Statement(NamedTuple):
    """Lines of rulewalk's own, which are said once."""

    rank: int
    text: str
    keys: list[tuple[object, ...]]


class _Wanted(NamedTuple):
    """A text that has not all arrived."""

    rank: int
    distance: int
    text: FileText
    repository: Repository
    is_urgent: bool = False
    """It is packed first, since no later call would bring it."""


class ContextMessage:
    """Call `add` for each result, then `pack` once. What is packed is noted in the log."""

    def __init__(self, sent: SentLog, cap: int) -> None:
        self._sent = sent
        self._cap = cap
        self._room = cap
        self._held: list[Result] = []
        self._statements: dict[object, _Statement] = {}
        self._wanted: list[_Wanted] = []
        self._blocks: list[tuple[int, str]] = []
        self._root: str | None = next(iter(sent.values("root")), None)
        self.delivered: dict[Repository, list[str]] = {}
        """The files whose text the model has in full, from this message or from a copy."""
        self.is_whole = True
        """False if something had to wait for a later message."""

    @property
    def lacks_text(self) -> bool:
        return any(wanted.text.missing() for wanted in self._wanted)

    def add(self, result: Result, engine: Engine, targets: list[Target], notes: Sequence[Document] = ()) -> None:
        """`notes` are sent with their text, as those that cite a target are."""
        repository = engine.repository
        self._root = self._root or result.root.path
        if result.held_paths:
            self._held.append(result)
        required = {file.real for one in result.outcomes if one.decision.required for file in one.decision.documents}
        distances = _distances(listing.loaded(result), targets)
        stacks = _stacks(result)
        for layers in stacks.values():  # at one distance they keep the result's order, which is farthest first
            loaded = [file for file in layers if file in distances]
            distances |= dict.fromkeys(loaded, min(map(distances.__getitem__, loaded), default=0))
        for file, distance in distances.items():
            self._want(_REQUIRED if file.real in required else _OTHER_TEXT, distance, repository, file)
        for shortcut, layers in stacks.items():
            self._add_stack(result.root.path, shortcut, layers)
        for note in notes:
            self._want(_NOTES, 0, repository, note)
        for outcome in result.outcomes:
            self._add_gap(result.root.path, outcome)
        self._add_on_demand(result)
        self._add_note_index(result, engine, targets, notes)
        for notice in [*result.notices, *(notice for note in notes for notice in note.notices)]:
            line = style.notice_line(notice, style.plain)
            self._say(_WARNINGS, f"{line}\n", [("warning", result.root.path, line)])

    def add_recalled(self, repository: Repository, notes: Sequence[Document]) -> None:
        self._root = self._root or repository.root.path
        for note in notes:
            self._want(_NOTES, 0, repository, note, is_urgent=True)

    def add_conflict(self, repository: Repository, one: str, other: str) -> None:
        """Of two notes, by their paths."""
        pair = sorted([one, other])
        text = f"{safe.line(' and '.join(pair))} seem to contradict each other; check which is true.\n"
        self._say(_HOLDS, text, [("conflict", repository.root.path, *pair)])

    def _add_stack(self, root: str, shortcut: Shortcut, layers: set[Document]) -> None:
        if any(wanted.text.file in layers and wanted.text.missing() for wanted in self._wanted):
            text = f"{shortcut} is stacked: all its files apply, and a nearer one only adds to those above it.\n"
            self._say(_HOLDS, text, [("stack", root, shortcut.key)])

    def _want(self, rank: int, distance: int, repository: Repository, file: Document, is_urgent: bool = False) -> None:
        text = FileText(self._sent, repository.root.path, file)
        if text.has_changed and not text.missing():
            text.mark_lost()  # it went back to an earlier text, which the model takes for outdated
        self._wanted.append(_Wanted(rank, distance, text, repository, is_urgent))

    def _say(self, rank: int, text: str, keys: list[tuple[object, ...]]) -> None:
        if size(text) > self._cap // 2:
            text = text[: self._cap // 8] + "... (`rulewalk show PATH` prints all of it)\n"
        if not all(self._sent.values(*key) for key in keys):
            self._statements.setdefault(tuple(keys), _Statement(rank, text, keys))

    def _add_gap(self, root: str, outcome: SharedDecision) -> None:
        decision = outcome.decision
        if not decision.verdict.is_gap:
            return
        from resolver.render import hints

        if decision.verdict == MISSING:
            self._say(_GAPS, f"{hints.hint(outcome)}\n", [("gap", root, decision.shortcut.key)])
        elif decision.verdict == REPORTED:
            from resolver.render import decisions

            warning = decisions.decision_lines(outcome, style.plain)[0]
            text = f"{warning}\n{hints.hint(outcome)}\n{decisions.action_line(outcome)}\n"
            self._say(_HOLDS, text, [("required", root, decision.shortcut.key, decision.package)])

    def _add_on_demand(self, result: Result) -> None:
        keys = {use.document: ("listed", use.document.text_id) for use in result.files if use.document.on_demand}
        listed = {file for file, key in keys.items() if self._sent.values(*key)}
        rest = result._replace(files=[use for use in result.files if use.document not in listed])
        self._say(_LISTS, listing.on_demand(rest), [*keys.values()])

    def _add_note_index(self, result: Result, engine: Engine, targets: list[Target], notes: Sequence[Document]) -> None:
        root = result.root.path
        index = with_note_index(result, engine, targets, lambda known: bool(self._sent.values("index", root, known)))
        if index.notes is None:
            return
        keys = {note: ("note", root, note.shortcut.key, note.directory) for note in index.notes.listed}
        with_text = {(note.entry.record.shortcut.key, note.directory) for note in notes if note.entry}
        new = [
            note
            for note, key in keys.items()
            if not self._sent.values(*key) and (note.shortcut.key, note.directory) not in with_text
        ]
        text = ""
        if new or (index.notes.unlisted and not keys):
            text = listing.note_index(index._replace(notes=index.notes._replace(listed=new)))
        self._say(_LISTS, text, [("index", root, index.notes.identity), *keys.values()])

    def pack(self, lead: str = "") -> str:
        """The message, or nothing if there is nothing new. `lead` is a line to put before the context."""
        self._wanted.sort(key=lambda wanted: (not wanted.is_urgent, wanted.rank, wanted.distance))
        label = ""
        if not self._sent.values("root"):
            label = f"rulewalk context; paths are from {safe.line(self._root or '')[:300]}\n{safe.ON_THE_MARK}\n"
        self._room -= size(lead + label)
        holds = ""
        if self._held:
            holds = hold_text(self._held, self._room // 2)
            self._room -= size(holds)
        reserved = self._room_to_name_the_rest()
        self._room -= reserved
        self._put_statements(_HOLDS)
        for wanted in self._wanted:
            self._put_text(wanted)
        still_to_read = self._still_to_read()
        self._room += reserved - size(still_to_read)
        for rank in (_LISTS, _WARNINGS, _GAPS):
            self._put_statements(rank)
        body = "".join(text for _, text in sorted(self._blocks, key=lambda block: block[0]))
        if not (holds or still_to_read or body):
            return ""
        self._sent.add("root", value=self._root)
        return (holds + still_to_read + lead + label + body).lstrip("\n")

    def _room_to_name_the_rest(self) -> int:
        names = sorted(
            (size(self._name(wanted)) + 24 for wanted in self._wanted if wanted.text.missing()), reverse=True
        )
        if not names:
            return 0
        return sum(names[:_MAX_NAMED]) + len(_HOW_TO_GET_IT) + 40

    def _put_statements(self, rank: int) -> None:
        for statement in self._statements.values():
            if statement.rank != rank:
                continue
            text = statement.text
            keys = statement.keys
            if rank == _GAPS and not self._sent.values("on gaps"):
                text = f"\n{_ON_GAPS}{text}"
                keys = [*keys, ("on gaps",)]
            if self._put(rank, text):
                for key in keys:
                    self._sent.add(*key)

    def _put_text(self, wanted: _Wanted) -> None:
        """Only a text that no message could hold is cut. Any other that finds no room waits for the next."""
        text = wanted.text
        missing = text.missing()
        is_new = bool(missing) or not self._sent.values("file", wanted.repository.root.path, text.file.path)
        for span in missing:
            heading = f"\n==> {self._name(wanted)}{_remark(text, span)} <==\n"
            section = f"{heading}{text.quoted(span)}\n"
            is_first = not self._blocks and wanted is next(one for one in self._wanted if one.text.missing())
            may_cut = is_first or wanted.is_urgent or size(section) > self._cap
            if size(section) > self._room and may_cut and self._room >= min(_LEAST_PART, self._cap // 4):
                part = text.first_part(span, self._room - size(heading) - 1)
                if part.end > part.start and self._put(wanted.rank, f"{heading}{text.quoted(part)}\n"):
                    text.mark_arrived(part)
                break
            if not self._put(wanted.rank, section):
                break
            text.mark_arrived(span)
        if text.missing():
            self.is_whole = False
        elif is_new or text.has_changed:
            text.mark_arrived()
            self.delivered.setdefault(wanted.repository, []).append(text.file.path)

    def _put(self, rank: int, text: str) -> bool:
        if size(text) > self._room:
            self.is_whole = False
            return False
        self._blocks.append((rank, text))
        self._room -= size(text)
        return True

    def _still_to_read(self) -> str:
        names: dict[str, str] = {}
        for wanted in self._wanted:
            missing = wanted.text.missing()
            if missing:
                names.setdefault(wanted.text.file.text_id, self._name(wanted) + _from_line(wanted.text, missing[0]))
        if not names:
            return ""
        line = f"Still to be read: {style.some(list(names.values()), _MAX_NAMED)}\n"
        if not self._sent.values("on parts"):
            self._sent.add("on parts")
            line += _HOW_TO_GET_IT
        return line

    def _name(self, wanted: _Wanted) -> str:
        """The path from the root that the conversation was told of. In any other root, the whole path."""
        path = wanted.text.file.path
        if wanted.repository.root.path != self._root:
            path = os.path.join(wanted.repository.root.path, path)
        return safe.line(path)[-300:]


def hold_text(results: list[Result], cap: int) -> str:
    """Why an edit is held, and what to recommend. It is told every time."""
    from resolver.render import decisions

    paths = style.some([path for result in results for path in result.held_paths], 10)[: cap // 10]
    blocks = [f"Held: {paths}. Nothing was written; other paths may go on by themselves.", decisions.FOR_AGENTS]
    for result in results:
        for hold in result.outcomes:
            if hold.decision.verdict == HELD:
                blocks += [decisions.action_line(hold), "\n".join(decisions.decision_lines(hold, style.plain))]
    blocks += [style.notice_line(notice, style.plain) for result in results for notice in result.notices]
    text = ""
    ending = ""
    for block in blocks:
        if size(text + block) < cap - len(_MORE_HOLDS):
            text += f"{block}\n"
        else:
            ending = _MORE_HOLDS
    return text + ending


def _stacks(result: Result) -> dict[Shortcut, set[Document]]:
    """The files of each stacked rule that has more than one."""
    found: dict[Shortcut, set[Document]] = {}
    for outcome in result.outcomes:
        decision = outcome.decision
        if decision.stacked and len(decision.documents) > 1:
            found.setdefault(decision.shortcut, set()).update(decision.documents)
    return found


def _distances(files: list[Document], targets: list[Target]) -> dict[Document, int]:
    """Less is nearer. An import is as near as the file before it, and a rule of another package is the farthest."""
    above = {directory for target in targets for directory in lineage(target.directory)}
    found = {}
    distance = 0
    for file in files:
        is_import = file.kind == INSTRUCTION and not (split(file.path)[1] in INSTRUCTION_FILES or placed(file.path))
        if file.directory in above and not is_import:
            distance = -len(segments(file.directory))
        elif file.kind != INSTRUCTION:
            distance = 1
        found[file] = distance
    return found


def _remark(text: FileText, span: Span) -> str:
    if span.start == 0 and text.has_changed:
        return " (changed)"
    return _from_line(text, span)


def _from_line(text: FileText, span: Span) -> str:
    if span.start == 0:
        return ""
    return f" (from line {text.line_at(span.start)})"
