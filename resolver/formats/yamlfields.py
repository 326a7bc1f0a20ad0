"""Reads top-level YAML keys that hold text or lists of text, for `frontmatter.read_fields`.

PyYAML reads them. Most real Cursor rules are not YAML, because of an unquoted `globs: **/*.ts`, so a value that
PyYAML rejects or would misread is read here as plain text.
"""

import re

from resolver.formats.frontmatter import (
    KEY,
    NOT_YAML,
    UNCLOSED,
    Field,
    indent,
)
from resolver.model.errors import FormatError

_MAX_RETRIES = 200
_QUOTED = r""""(?:[^"\\]|\\.)*+"|'(?:[^']|'')*+'"""


def read(text: str) -> dict[str, Field]:
    blocks = _blocks(text)
    found = _as_yaml(text)
    if found is None:
        found = []
        for line, (key, block) in blocks.items():
            values = None
            if len(found) < _MAX_RETRIES:
                values = _values_alone(block)
            found.append((key, line, values))
    anchors = set(re.findall(r"&([\w-]+)", text))
    fields: dict[str, Field] = {}
    for key, line, values in found:
        field = fields.setdefault(key.lower(), {"values": [], "line": line, "fault": None})
        try:
            if values is None:
                values = _plain_values(key, blocks.get(line), anchors)
            field["values"] += [_without_curly_quotes(value) for value in values if value]
        except FormatError as error:
            field["fault"] = error.cause
    return fields


def _as_yaml(text: str) -> list[tuple[str, int, list[str] | None]] | None:
    from resolver.formats import yamltext

    if re.search(r":[ \t]*\n[ \t]*-[^\s-]", text):
        return None  # a list with no space after its dashes, which YAML takes for text
    try:
        return yamltext.top_level(text)
    except FormatError:
        return None


def _values_alone(block: list[str]) -> list[str] | None:
    """One key's value may be YAML though another's is not."""
    found = _as_yaml("key: " + "\n".join(block))
    if found is None or len(found) != 1:
        return None
    return found[0][2]


def _blocks(text: str) -> dict[int, tuple[str, list[str]]]:
    """By its line, each top-level key with the lines of its value."""
    blocks: dict[int, tuple[str, list[str]]] = {}
    block: list[str] = []
    margin = len(text)
    for number, line in enumerate(text.split("\n"), 1):
        if indent(line) <= margin and re.match(KEY, line.lstrip()):
            margin = indent(line)
            key, _, value = line.partition(":")
            block = [value]
            blocks[number] = (key.strip().strip("\"'"), block)
        elif line.strip() not in ("---", "..."):
            block.append(line)
    return blocks


def _plain_values(key: str, block: tuple[str, list[str]] | None, anchors: set[str]) -> list[str]:
    """Cursor's dialect. What only YAML could explain is refused, since a guess might narrow a rule's scope."""
    if block is None or block[0] != key or key == "<<":
        raise FormatError(NOT_YAML)
    lines = [_without_comment(line.strip()) for line in block[1]]
    is_list = not lines[0] or lines[0].startswith(("- ", "-\t"))
    lines = [line for line in lines if line]
    joined = " ".join(lines)
    if re.fullmatch(r"[|>][-+]?", "".join(lines[:1])):
        items = lines[1:]
    elif is_list and joined.startswith("-"):
        items = [line.removeprefix("-").strip() for line in lines]
    elif joined.startswith("[") and "]" not in joined:
        raise FormatError(UNCLOSED)
    elif joined.startswith("[") and joined.endswith("]"):
        items = _split_items(joined[1:-1])
    elif joined.startswith(('"', "'")):
        items = _split_items(joined)
    else:
        items = lines
    for item in items:
        if item.startswith(("&", "|", ">", "!!")) or (item.startswith("*") and item[1:] in anchors):
            raise FormatError(NOT_YAML)
    return [_unquoted(item) for item in items]


def _without_comment(line: str) -> str:
    for token in re.finditer(rf"(?:^|[,\[-])\s*+(?:{_QUOTED})|(?:^|(?<=\s))(#)", line):
        if token[1]:
            return line[: token.start()].rstrip()
    return line


def _split_items(text: str) -> list[str]:
    """Split on commas outside quotes, braces and brackets."""
    items = [""]
    depth = 0
    for token in re.findall(rf"(?:^|(?<=,))\s*+(?:{_QUOTED})|.", text):
        if token in ("{", "["):
            depth += 1
        elif token in ("}", "]"):
            depth = max(0, depth - 1)
        if token == "," and depth == 0:
            items.append("")
        else:
            items[-1] += token
    return [item.strip() for item in items]


def _unquoted(item: str) -> str:
    if not item.startswith(('"', "'")):
        return item
    if len(item) < 2 or item[-1] != item[0]:
        raise FormatError(UNCLOSED)
    if item[0] == "'":
        return item[1:-1].replace("''", "'")
    return item[1:-1].replace('\\"', '"').replace("\\\\", "\\")


def _without_curly_quotes(value: str) -> str:
    if value[0] + value[-1] in ("\u201c\u201d", "\u2018\u2019"):
        return value[1:-1]
    return value
