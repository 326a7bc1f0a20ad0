"""Which stretches of a file's text the model has, and how the rest is cut into parts."""

import re

from resolver.delivery.sent_log import SentLog
from resolver.model.documents import Document
from resolver.model.tuples import NamedTuple
from resolver.render import safe
from resolver.render.listing import size

_LEAST_LINES = 3  # a shorter run of a file's lines may be in a tool's output by chance
_LINE_LABEL = r"(?m)^(?:Output: |[ \t]*[0-9]+[\t:.|\u2192-])"


class Span(NamedTuple):
    start: int
    end: int


class FileText:
    """A file's text without its front matter. Copies of it, in any file, share one record of what has arrived."""

    def __init__(self, sent: SentLog, root: str, file: Document) -> None:
        self._sent = sent
        self._root = root
        self.file = file
        self.body = "\n".join(line.rstrip() for line in file.body.strip().split("\n"))
        self._first_line = file.text.removesuffix(file.body.lstrip()).count("\n") + 1

    @property
    def has_changed(self) -> bool:
        """Whether the model has another text for this file."""
        return self._sent.values("file", self._root, self.file.path)[-1:] not in ([], [self.file.text_id])

    def missing(self) -> list[Span]:
        """What has not arrived, in order."""
        arrived = self._sent.values("text", self.file.text_id)
        if arrived == [[0, len(self.body)]]:
            return []
        found = []
        reached = 0
        for start, end in [*sorted(arrived), [len(self.body), 0]]:
            if self.body[reached:start].strip():
                found.append(Span(reached, start))
            reached = max(reached, end)
        return found

    def mark_arrived(self, span: Span | None = None) -> None:
        """By default, all of it."""
        start, end = span or (0, len(self.body))
        if self.missing():
            self._sent.add("text", self.file.text_id, value=[start, end])
        if not self.missing():
            self._sent.add("file", self._root, self.file.path, value=self.file.text_id)

    def mark_lost(self) -> None:
        self._sent.remove("text", self.file.text_id)

    def mark_seen_in(self, output: str) -> None:
        """Count each run of the text's lines that a tool printed, with or without line numbers."""
        printed = {line.strip() for line in f"{output}\n{re.sub(_LINE_LABEL, '', output)}".split("\n")}
        start = at = count = 0
        for line in self.body.split("\n"):
            if line.strip() and line.strip() not in printed:
                if count >= _LEAST_LINES:
                    self.mark_arrived(Span(start, at))
                start = at + len(line) + 1
                count = 0
            elif line.strip():
                count += 1
            at += len(line) + 1
        if count >= _LEAST_LINES or start == 0:
            self.mark_arrived(Span(start, at))

    def line_at(self, position: int) -> int:
        """The number in the file of the line at this position of the body."""
        return self._first_line + self.body.count("\n", 0, position)

    def quoted(self, span: Span) -> str:
        return safe.block(self.body[span.start : span.end]).strip("\n")

    def first_part(self, span: Span, room: int) -> Span:
        """As much of the span as fits in `room` bytes: up to a heading, or else a line, or else a space."""
        length = min(span.end - span.start, room)
        while length > 0:
            excess = size(self.quoted(Span(span.start, span.start + length))) - room
            if excess <= 0:
                break
            length = min(length - 1, length * room // (room + excess))
        if length == span.end - span.start:
            return span
        text = self.body[span.start : span.start + length]
        headings = [at for at in _headings(self.body[: span.start + length]) if at >= span.start + length // 2]
        if headings:
            return Span(span.start, headings[-1])
        return Span(span.start, span.start + (text.rfind("\n") + 1 or text.rfind(" ") + 1 or length))


def _headings(text: str) -> list[int]:
    """Where each heading starts. A `#` in a fence is a comment."""
    found = []
    in_fence = False
    for mark in re.finditer(r"(?m)^(?:#{1,6}[ \t]|[ \t]*(```|~~~))", text):
        if mark[1]:
            in_fence = not in_fence
        elif not in_fence:
            found.append(mark.start())
    return found
