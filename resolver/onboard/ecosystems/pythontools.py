"""Where Python's tools keep their settings, and those settings that are not the defaults."""

from __future__ import annotations

from collections.abc import Iterator

from resolver.model.paths import lineage, normalise, parent, within
from resolver.onboard.ecosystems.base import settings, tool
from resolver.onboard.facts import Claim, Unit
from resolver.onboard.sources import Sources, Table
from resolver.workspace.ecosystems.folder import dig, name_at

_PROJECT = "pyproject.toml"
# Each file, best first, with the keys that lead to the tool's table.
_PLACES: dict[str, tuple[tuple[str, ...], ...]] = {
    "ruff": ((".ruff.toml",), ("ruff.toml",), (_PROJECT, "tool", "ruff")),
    "black": ((_PROJECT, "tool", "black"),),
    "flake8": ((".flake8", "flake8"), ("setup.cfg", "flake8"), ("tox.ini", "flake8")),
    "mypy": (("mypy.ini", "mypy"), (".mypy.ini", "mypy"), (_PROJECT, "tool", "mypy"), ("setup.cfg", "mypy")),
    "pyright": (("pyrightconfig.json",), (_PROJECT, "tool", "pyright")),
    "ty": (("ty.toml",), (_PROJECT, "tool", "ty")),
    "pytest": (
        ("pytest.ini", "pytest"),
        (_PROJECT, "tool", "pytest", "ini_options"),
        (_PROJECT, "tool", "pytest"),
        ("tox.ini", "pytest"),
        ("setup.cfg", "tool:pytest"),
    ),
}
_RUFF = {
    "line-length": 88,
    "quote-style": "double",
    "indent-style": "space",
    "select": None,
    "convention": None,
    "fix": False,
}
_OTHERS: tuple[tuple[str, str, str, dict[str, object]], ...] = (
    ("black", "Formatter", "Black", {"line-length": 88, "skip-string-normalization": False}),
    ("flake8", "Linter", "Flake8", {"max-line-length": 79}),
    ("pyright", "Type checker", "Pyright", {"typeCheckingMode": "standard"}),
    ("mypy", "Type checker", "mypy", {"strict": False, "disallow_untyped_defs": False}),
    ("ty", "Type checker", "ty", {}),
)
_LOOK_UPWARDS = ("ruff", "black", "pytest")
_MAX_EXTENDS = 8


def setup_of(sources: Sources, unit: Unit, program: str) -> tuple[str | None, Table]:
    """The nearest file that sets the program up, and its table there. One that only excludes paths does not."""
    for step in lineage(unit.path):
        for name, *keys in _PLACES[program] if program in _LOOK_UPWARDS or within(step, unit.top) else ():
            file = sources.first(step, name)
            if file and dig(sources.data(file), *keys) is not None:
                table = sources.table(file, *keys)
                if program != "black" or not table or not all("exclude" in key for key in table):
                    return file, table
    return None, {}


def _ruff(sources: Sources, unit: Unit) -> tuple[list[str], Table]:
    """The files along `extend`, and their settings as one flat table."""
    file, table = setup_of(sources, unit, "ruff")
    files: list[str] = []
    merged: Table = {}
    while file and file not in files and len(files) < _MAX_EXTENDS:
        files.append(file)
        for section in (table.get("format"), table.get("lint"), dig(table, "lint", "pydocstyle")):
            merged = {**(section if isinstance(section, dict) else {}), **merged}
        merged = {**table, **merged}
        extended = name_at(table, "extend") or ""
        file = normalise(extended, parent(file)) if extended.endswith(".toml") else None
        table = sources.table(file, "tool", "ruff") if file and file.endswith(_PROJECT) else sources.table(file)
    return list(filter(sources.has, files)), merged


def ruff_fixes(sources: Sources, unit: Unit) -> bool:
    return _ruff(sources, unit)[1].get("fix") is True


def claims(sources: Sources, unit: Unit) -> Iterator[Claim]:
    files, table = _ruff(sources, unit)
    found = [tool("Linter", "Ruff", settings(table, _RUFF), *files)] if files else []
    for program, label, name, defaults in _OTHERS:
        file, table = setup_of(sources, unit, program)
        found += [tool(label, name, settings(table, defaults), file)] if file else []
    for label in dict.fromkeys(claim.label for claim in found):
        alike = [claim for claim in found if claim.label == label]
        # A tool that the package sets up itself is its choice over one that the workspace also has.
        alike = [claim for claim in alike if parent(claim.evidence[0]) == unit.path] or alike
        yield tool(label, "; ".join(claim.text for claim in alike), [], *(f for claim in alike for f in claim.evidence))
