"""git's own files: ignore files and configuration. Reading them spares a per-edit call a git process."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from resolver.formats.globs import Glob, needing_one_more

_MAX_REGEX_PATH = 200  # an expression may take the length to the power of its wildcards


def ignore_rules(text: str) -> list[dict[str, Any]]:
    """The lines of an ignore file as JSON values, last first."""
    from resolver.formats import ignore_lines  # a warm call has the answer in its cache

    return ignore_lines.read(text)


class IgnoreFile:
    def __init__(self, text: str, rules: list[dict[str, Any]] | None = None) -> None:
        """`rules` is `ignore_rules(text)`, for a caller that has kept it."""
        if rules is None:
            rules = ignore_rules(text)
        self._rules = [(rule["fixed_text"], rule) for rule in rules]

    def verdict(self, names: Sequence[str], is_directory: bool) -> bool | None:
        """Whether the last line that matches this very path ignores it; None when no line does."""
        if not names:
            return None  # no line matches the file's own directory
        path = "/".join(names)
        for fixed_text, rule in self._rules:
            # Looking for the fixed text first spares compiling most of the expressions.
            if fixed_text not in path or (rule["directories_only"] and not is_directory):
                continue
            if _matches(rule, path, names):
                return bool(rule["ignores"])
        return None


def _matches(rule: dict[str, Any], path: str, names: Sequence[str]) -> bool:
    if rule["regex"] is None or len(path) > _MAX_REGEX_PATH:
        return _glob(tuple(rule["parts"])).matches(names)
    return re.fullmatch(rule["regex"], path, re.DOTALL) is not None


@lru_cache(maxsize=1024)
def _glob(parts: tuple[str, ...]) -> Glob:
    return Glob(needing_one_more(list(parts)), literal=False)


def config_values(text: str, key: str) -> list[str]:
    """Every value of the lower-case `key`, in any section. A key with no value is `true`."""
    found = []
    for line in text.split("\n"):
        name, equals, value = line.partition("=")
        if name.strip().lower() != key:
            continue
        value = value.strip()
        if not equals:
            found.append("true")
        elif value.startswith('"'):
            quoted = value[1:].rsplit('"', 1)[0]
            found.append(quoted.replace('\\"', '"').replace("\\\\", "\\"))
        else:
            found.append(re.split("[#;]", value)[0].strip())
    return found
