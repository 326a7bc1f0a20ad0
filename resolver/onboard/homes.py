"""Which directory's rules speak for each package: the highest at which its kind of package is alone."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection

from resolver.model.paths import ROOT, lineage
from resolver.onboard.facts import Unit

MAX_HOMES = 10
"""Besides the root. Each has up to two drafts and the root four, so a repository gets at most 24."""

Family = tuple[str, str | None]


def homes(units: Collection[Unit]) -> dict[str, list[Unit]]:
    """The root's comes first. It takes its own kind of package, and whatever there are too many homes for."""
    families: dict[str, set[Family]] = defaultdict(set)
    for unit in units:
        for directory in lineage(unit.path) if unit.ecosystem else ():
            families[directory].add(_family(unit))
    at_root = {unit.ecosystem for unit in units if unit.path == ROOT}
    chosen = {}
    for unit in units:
        is_stray = unit.workspace is None and unit.ecosystem in at_root
        chosen[unit] = ROOT if is_stray or unit.top == ROOT else _highest(unit, families)
    sizes = Counter(home for home in chosen.values() if home != ROOT)
    kept = {home for home, _ in sizes.most_common(MAX_HOMES)}
    found: dict[str, list[Unit]] = {ROOT: [], **{home: [] for home in sorted(kept)}}
    for unit, home in chosen.items():
        found[home if home in kept else ROOT].append(unit)
    return found


def _family(unit: Unit) -> Family:
    return unit.ecosystem, unit.workspace


def _highest(unit: Unit, families: dict[str, set[Family]]) -> str:
    home = unit.top
    for directory in lineage(home)[1:]:
        if not families[directory] <= {_family(unit)}:
            break
        home = directory
    return home
