"""Compares Markdown as a reader would, so that running a formatter is no edit and a change of meaning is one."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator

from resolver.model import digest

_FENCE = re.compile(r"[ \t>]*+(`{3,}+|~{3,}+)[ \t]*+([^`\s]*+)[^`]*+")
_UNSPACED = "\u2e80-\u9fff\uff00-\uffef"
# What formatters change in prose. Each rewrites one spelling of markup to another, and drops no word.
_SPELLINGS = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in (
        (r"^[ \t]*+(?:>[ \t]*+)++", ""),  # a rewrapped quote has more or fewer marks
        (r"^[ \t]*+([*_-])(?:[ \t]*+\1){2,}+[ \t]*+$", "---"),
        (r"^[ \t]*+[*+-][ \t]", "- "),
        (r"^[ \t]*+\d{1,9}[.)][ \t]", "1. "),
        (r"^[ \t]*+\|?+[ \t:-]*+\|[ \t|:-]*+$", "|"),
        (r"^(\S.{0,200})\n=++[ \t]*+$", r"# \1"),
        (r"\\(?=[*_#<>\[\]|+$.-])", ""),
        (r"(?<![^\W_])__|__(?![^\W_])", "**"),
        (r"(?<![^\W_])_|_(?![^\W_])", "*"),
        (r"\s++", " "),
        (rf" (?=[|{_UNSPACED}])|(?<=[|{_UNSPACED}]) ", ""),
    )
]
# The languages whose code Prettier rewrites inside Markdown. In any other, every character counts.
_FORMATTED = re.compile(
    r"(?i)[cm]?[jt]sx?|javascript|typescript|json[5c]?|s?css|less|ya?ml|graphql|html|vue|md|markdown"
)


def fingerprint(text: str | None) -> str | None:
    """None for no text."""
    return digest.sha256("\0".join(filter(None, _parts(text.strip())))) if text and text.strip() else None


def _parts(text: str) -> Iterator[str]:
    front, closed, body = text[4:].partition("\n---\n") if text.startswith("---\n") else ("", "", text)
    yield _formatted(front) if closed else ""
    lines, fence, language = list[str](), "", ""
    for line in (body if closed else text).split("\n"):
        mark = _FENCE.fullmatch(line)
        if not mark or (fence and (mark[2] or not mark[1].startswith(fence))):
            lines.append(line)
            continue
        yield _code(lines, language) if fence else _prose(lines)
        lines, fence, language = [], "" if fence else mark[1], mark[2]
    yield _code(lines, language) if fence else _prose(lines)


def _prose(lines: list[str]) -> str:
    text = "\n".join(lines)
    for pattern, replacement in _SPELLINGS:
        text = pattern.sub(replacement, text)
    return text.strip()


def _code(lines: list[str], language: str) -> str:
    code = "\n".join(line.rstrip() for line in lines if line.strip())
    return f"{language}:{_formatted(code) if _FORMATTED.fullmatch(language) else textwrap.dedent(code)}"


def _formatted(code: str) -> str:
    return " ".join(re.findall(r"\w+|[^\s;,()\"']", code))
