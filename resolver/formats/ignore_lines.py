"""Reads the lines of an ignore file, for `gitfiles.IgnoreFile` to match."""

import re
from typing import Any

from resolver.formats.globs import ANY_DEPTH, MAX_LENGTH

_MAX_WILDCARDS = 3
# pathspec reads these otherwise than git: a bracket with more than letters and digits in it, and a final space.
_UNUSUAL = r"\[(?![^\W_]+\]|0-9\]|a-z\]|A-Z\])|\s$"


def read(text: str) -> list[dict[str, Any]]:
    rules = []
    for line in reversed(text.split("\n")):
        if line.startswith("#") or len(line) > MAX_LENGTH:
            continue
        written = _without_final_spaces(line)
        body = written.removeprefix("!").removesuffix("/")
        if not body:
            continue
        parts = _parts(body)
        rules.append(
            {
                "ignores": not written.startswith("!"),
                "directories_only": written.endswith("/"),
                "fixed_text": _fixed_text(body),
                "parts": parts,
                "regex": _regex(parts),
            }
        )
    return rules


def _without_final_spaces(line: str) -> str:
    """git keeps a space that a backslash protects."""
    written = line.rstrip(" ")
    backslashes = len(written) - len(written.rstrip("\\"))
    return line[: len(written) + backslashes % 2]


def _parts(body: str) -> list[str]:
    """The pattern's segments, from the file's directory."""
    if "/" not in body:
        return [ANY_DEPTH, re.sub(r"^\*+$", "*", body)]
    return [re.sub(r"^\*{3,}$", ANY_DEPTH, part) for part in body.removeprefix("/").split("/")]


def _regex(parts: list[str]) -> str | None:
    """None for a pattern that pathspec refuses, reads otherwise than git, or could backtrack on for long."""
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    if parts[-1] == ANY_DEPTH:
        parts = [*parts, "*"]  # so that the expression describes the whole path
    pattern = "/" + "/".join(parts)
    wildcards = pattern.replace("/**/", "/*/").count("*")
    if "" in parts or wildcards > _MAX_WILDCARDS or re.search(_UNUSUAL, pattern):
        return None
    try:
        regex, _ = GitIgnoreSpecPattern.pattern_to_regex(pattern)
    except ValueError:
        return None
    if regex == ".":  # how pathspec says "anything"
        return ".+"
    return str(regex)


def _fixed_text(body: str) -> str:
    """Text that every matching path holds."""
    plain = body.partition("[")[0].partition("\\")[0]
    return max(re.split(r"[*?/]", plain), key=len)
