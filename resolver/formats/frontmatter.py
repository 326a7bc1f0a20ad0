"""The `---` block at the top of a Markdown file, and its keys."""

import re
from typing import Any

from resolver.model.tuples import NamedTuple

UNCLOSED, NOT_YAML = "unclosed", "not-yaml"

KEY = r"""["']?\w[\w. -]*+["']?\s*+:|["']?[\w$@<.][^\s:]*+:(?:\s|$)"""
_STARTS_TEXT_BLOCK = r"\s[|>][-+\d]*\s*(?:#.*)?$"

Field = dict[str, Any]
"""`values` is a list of text, `line` is where the key stands, and `fault` is None, UNCLOSED or NOT_YAML."""


class FrontMatter(NamedTuple):
    header: str
    """The block, after as many empty lines as keep its line numbers. Empty if it has no keys."""
    body: str
    body_line: int
    closed: bool = True

    @property
    def fields(self) -> dict[str, Field]:
        return read_fields(self.header)


def split(text: str) -> FrontMatter:
    """No YAML is parsed until the fields are asked for."""
    if not text.lstrip().startswith("---"):
        return FrontMatter("", text, 1)
    lines = text.split("\n")
    start = next(number for number, line in enumerate(lines) if line.strip())
    if lines[start].strip().strip("-"):
        return FrontMatter("", text, 1)
    end = _closing_line(lines, start)
    block = lines[start + 1 : end]
    written = [line.strip() for line in block if line.strip()]
    header = ""
    if written:
        first = next((line for line in written if not line.startswith("#")), "")
        if not (re.match(KEY, first) or re.match(r"\{(?![{%])|[&?] ?\w+(?:$| \S+:)|!!map", first)):
            return FrontMatter("", text, 1)  # prose under a horizontal rule
        header = "\n" * (start + 1) + "\n".join(block)
    if end is None:
        return FrontMatter(header, text, 1, closed=False)
    return FrontMatter(header, "\n".join(lines[end + 1 :]), end + 2)


def _closing_line(lines: list[str], start: int) -> int | None:
    """An indented `...` is text, and so is an indented `---` below a `|` or `>`."""
    margin = indent(lines[start])
    in_text_block = False
    for number in range(start + 1, len(lines)):
        line = lines[number]
        mark = line.strip()
        if mark and indent(line) <= margin:
            in_text_block = False
            if mark == "...":
                return number
        if mark.startswith("---") and not mark.strip("-") and not in_text_block:
            return number
        if ("|" in line or ">" in line) and re.search(_STARTS_TEXT_BLOCK, line):
            in_text_block = True
    return None


def indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def read_fields(text: str) -> dict[str, Field]:
    """Each key in lower case. A key that stands twice has the values of both."""
    if not text:
        return {}
    from resolver.formats import yamlfields  # a warm call has the answer in its cache

    return yamlfields.read(text)
