"""A CODEOWNERS file, in GitHub's form or with GitLab's sections."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence

from resolver.formats.globs import ANY_DEPTH, MAX_LENGTH, Glob

PLACES = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS")
_SECTION = re.compile(r"\^?\[([^]]+)\](?:\[\d+\])?(?:\s+|$)(.*)")
_ANY_FILE = "\0"


class Owners:
    def __init__(self, text: str) -> None:
        # Filed under the fixed start of the pattern, so that a directory meets only the likely rules.
        self._rules: dict[tuple[str, ...], list[tuple[int, str, Glob, list[str]]]] = defaultdict(list)
        section, defaults = "", list[str]()
        latest: dict[tuple[str, str], tuple[int, list[str]]] = {}
        for number, line in enumerate(text.split("\n")):
            line = re.split(r"(?:^|\s)#", line.strip(), maxsplit=1)[0]
            if heading := _SECTION.fullmatch(line):
                section, defaults = heading[1].lower(), heading[2].split()
            elif words := re.findall(r"(?:\\.|\S)++", line):
                latest[section, words[0][:MAX_LENGTH]] = number, words[1:] or defaults
        for (section, pattern), (number, owners) in latest.items():
            glob = _glob(pattern)
            self._rules[tuple(glob.fixed_start)].append((number, section, glob, owners))

    def of_directory(self, names: Sequence[str]) -> tuple[str, ...]:
        """Who owns a file in it, whatever its name. In each section the last rule that matches wins."""
        likely = [rule for depth in range(len(names) + 1) for rule in self._rules.get(tuple(names[:depth]), ())]
        likely.sort(key=lambda rule: rule[0])
        winners = {section: owners for _, section, glob, owners in likely if glob.matches([*names, _ANY_FILE])}
        return tuple(dict.fromkeys(owner for owners in winners.values() for owner in owners))


def _glob(pattern: str) -> Glob:
    parts = [part for part in pattern.split("/") if part]
    anchored = "/" in pattern.rstrip("/")
    # Unlike in gitignore, `docs/*` stops at the files directly in docs.
    shallow = anchored and pattern.endswith("/*")
    return Glob([*([] if anchored else [ANY_DEPTH]), *parts, *([] if shallow else [ANY_DEPTH])])
