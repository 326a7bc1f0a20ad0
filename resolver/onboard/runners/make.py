"""The targets of a Makefile, and of the files that it includes by name."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

from resolver.formats import makefile
from resolver.model.paths import normalise
from resolver.onboard import shell
from resolver.onboard.runners.task import Task, is_wanted, written_out
from resolver.onboard.sources import Sources

_VARIABLE = re.compile(r"^(?:export )?(\w++) *+[:?]{0,2}= *+(.*)", re.MULTILINE)
_RULE = re.compile(r"^([^\s:=#][^:=#\n]*+)::?+(?!=)([^#\n]*)", re.MULTILINE)
_USE = re.compile(r"\$[({](\w+)[)}]")
_SUBMAKE = re.compile(r"(?:\$[({]MAKE[)}]|\bmake)((?: +[\w./-]+)+)")
_FILE_VARIABLE = re.compile(r"\$[({](TESTS?(?:_?(?:FILES?|PATHS?))?)[)}]")
_MAX_INCLUDES = 10


class _Rules:
    def __init__(self, sources: Sources, directory: str, file: str) -> None:
        named = (sources.parse(file, makefile.parse) or makefile.Makefile()).includes[:_MAX_INCLUDES]
        included = [path for name in named if (path := normalise(name, directory)) and _is_makefile(path)]
        self.recipes: dict[str, list[str]] = {}
        self.homes: dict[str, str] = {}
        for path in (*included, file):
            for target, recipe in (sources.parse(path, makefile.parse) or makefile.Makefile()).recipes.items():
                if recipe or target not in self.recipes:
                    self.recipes[target], self.homes[target] = recipe, path
        text = "\n".join(sources.text(path) for path in (*included, file)).replace("\\\n", " ")
        self.variables = {name: value[:200] for name, value in _VARIABLE.findall(text) if "$" not in value}
        self.after_colon: dict[str, list[str]] = defaultdict(list)
        for targets, rest in _RULE.findall(text):
            for target in targets.split():
                self.after_colon[target].append(rest.strip())

    def step(self, target: str) -> tuple[str, list[str]]:
        """A target's own variables and inline recipe count as commands, since they may hold `--fix`."""
        rests, recipe = self.after_colon[target], "\n".join(self.recipes[target])[: shell.MAX_BODY]
        own = [rest.partition(";")[2] or rest for rest in rests if ";" in rest or ("=" in rest and "$" not in rest)]
        words = [word for rest in rests for word in re.findall(r"[\w./%-]+", rest.partition(";")[0])]
        words += [word for call in _SUBMAKE.findall(recipe) if " -C" not in call for word in call.split()]
        body = _USE.sub(lambda use: self._value(use), "\n".join([recipe, *own]))
        return body.strip(), [word for word in words if word in self.recipes]

    def _value(self, use: re.Match[str]) -> str:
        return use[0] if _FILE_VARIABLE.fullmatch(use[0]) else self.variables.get(use[1], use[0])

    def per_directory(self, target: str) -> str:
        """A pattern rule such as `test/%` that changes into the directory that its stem names."""
        recipe = "\n".join(self.recipes.get(f"{target}/%", ()))
        stems = [r"\$\*", r"\$\(\*\)"]
        for rest in self.after_colon[f"{target}/%"]:
            stems += [rf"\$[({{]{name}[)}}]" for name in re.findall(r"^(\w+) *:?= *\$\*$", rest)]
        return f"make {target}/{{}}" if re.search(rf"\bcd \"?(?:{'|'.join(stems)})", recipe) else ""


def _is_makefile(path: str) -> bool:
    """Makefiles often include `.env` and the like, which is not for reading."""
    return path.endswith((".mk", ".mak", ".make")) or "makefile" in path.lower().rpartition("/")[2]


def tasks(sources: Sources, directory: str) -> Iterator[Task]:
    if file := sources.first(directory, *makefile.NAMES):
        rules = _Rules(sources, directory, file)
        for target in filter(is_wanted, list(rules.recipes)):
            files = tuple(dict.fromkeys((file, rules.homes[target])))
            body = written_out(target, rules.step)
            yield Task(target, f"make {target}", files, body, per_directory=rules.per_directory(target))


def file_variable(body: str) -> str | None:
    """The variable through which a test target is given one file."""
    found = _FILE_VARIABLE.search(body)
    return found[1] if found else None
