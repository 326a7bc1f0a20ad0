"""The targets of a Makefile, read and never run."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import cached_property

from resolver.model.errors import FormatError

NAMES = ("GNUmakefile", "makefile", "Makefile")
_MAX_SHARED = 1_000_000
_RULE = re.compile(r"(?P<targets>[^\s:=#][^:=#]*+)::?+(?!=)(?P<rest>.*)")


@dataclass
class Makefile:
    recipes: dict[str, list[str]] = field(default_factory=dict)
    """The commands of each target. A target may hold `%` or a variable."""
    includes: list[str] = field(default_factory=list)

    def may_have(self, target: str) -> bool:
        if target in self.recipes or ".DEFAULT" in self.recipes:
            return True
        return any(target.startswith(start) and target.endswith(end) for start, end in self._open_ended)

    @cached_property
    def _open_ended(self) -> set[tuple[str, str]]:
        """The fixed start and end of each target that holds `%` or a variable."""
        return {
            (re.split(r"[%$]", name, maxsplit=1)[0], "" if "$" in name else name.rpartition("%")[2])
            for name in self.recipes
            if "%" in name or "$" in name
        }


def parse(text: str) -> Makefile:
    found, current, shared = Makefile(), list[str](), 0
    for line in text.replace("\\\n", " ").split("\n"):
        if line.startswith("\t"):
            command = line.strip()
            shared += len(current[1:])
            if shared > _MAX_SHARED:
                raise FormatError(f"its rules repeat more than {_MAX_SHARED:,} commands for further targets")
            for target in current:
                found.recipes[target].append(command)
        elif included := re.match(r" *[-s]?include\s+([^#]*)", line):
            found.includes += included[1].split()
        elif rule := _RULE.match(line.lstrip(" ")):
            current = rule["targets"].split()
            for target in current:
                found.recipes.setdefault(target, [])
    return found
