"""The targets of a Makefile, read and never run."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

NAMES = ("GNUmakefile", "makefile", "Makefile")
_RULE = re.compile(r"(?P<targets>[^\s:=#][^:=#]*+)::?+(?!=)(?P<rest>.*)")


@dataclass
class Makefile:
    recipes: dict[str, list[str]] = field(default_factory=dict)
    """The commands of each target. A target may hold `%` or a variable."""
    includes: list[str] = field(default_factory=list)

    def may_have(self, target: str) -> bool:
        if target in self.recipes or ".DEFAULT" in self.recipes:
            return True
        for name in self.recipes:
            start = re.split(r"[%$]", name, maxsplit=1)[0]
            end = name.rpartition("%")[2] if "$" not in name else ""
            if start != name and target.startswith(start) and target.endswith(end):
                return True
        return False


def parse(text: str) -> Makefile:
    found, current = Makefile(), list[str]()
    for line in text.replace("\\\n", " ").split("\n"):
        if line.startswith("\t"):
            for target in current:
                found.recipes[target].append(line.strip())
        elif included := re.match(r" *[-s]?include\s+([^#]*)", line):
            found.includes += included[1].split()
        elif rule := _RULE.match(line.lstrip(" ")):
            current = rule["targets"].split()
            for target in current:
                found.recipes.setdefault(target, [])
    return found
