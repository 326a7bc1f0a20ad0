"""Compares Markdown as a reader would, so that running a formatter is no edit."""

from __future__ import annotations

import re

from resolver.model import digest

# What formatters change besides white space. Each rewrites one spelling of markup to another, and drops no word.
_SPELLINGS = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in (
        (r"^[ \t]*+(?:>[ \t]*+)++", ""),  # a rewrapped quote has more or fewer marks
        (r"^[ \t]*+([*_-])(?:[ \t]*+\1){2,}+[ \t]*+$", "---"),
        (r"^[ \t]*+[*+-][ \t]", "- "),
        (r"^[ \t]*+\d{1,9}[.)][ \t]", "1. "),
        (r"^[ \t]*+\|?+[ \t:-]*+\|[ \t|:-]*+$", "|"),
        (r"^[ \t]*+(?:~~~++|```++)", "```"),
        (r"^(\S.{0,200})\n=++[ \t]*+$", r"# \1"),
        (r"\\(?=[*_#<>\[\]|+$.-])", ""),
        (r"(?<![^\W_])_++|_++(?![^\W_])", lambda match: "*" * len(match[0])),
        (r"'", '"'),  # in front matter and code blocks
    )
]


def canonical(text: str) -> str:
    for pattern, replacement in _SPELLINGS:
        text = pattern.sub(replacement, text)
    return re.sub(r" (?=\W)|(?<=\W) ", "", " ".join(text.split()))


def fingerprint(text: str | None) -> str | None:
    """None for no text."""
    return digest.sha256(canonical(text)) if text and text.strip() else None


def same_words(left: str, right: str) -> bool:
    return left.split() == right.split()
