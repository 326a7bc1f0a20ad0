"""Writes the claims of many packages as few lines, each of which says which packages it is true for."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence

from resolver.model.paths import ROOT, parent, relative, within
from resolver.onboard.facts import Claim, Unit
from resolver.onboard.inert import code, folded
from resolver.onboard.page import Page

Group = list[tuple[Unit, Claim]]
"""Packages that make the same claim."""

_ORDER = ("Test", "One test", "Lint", "Check formatting", "Format (rewrites files)", "Check types", "Language")
_MAX_COMMANDS, _MAX_OTHERS = 4, 2
_MAX_NAMED = 8
_SAMPLES = 3


def write(page: Page, claims: Mapping[Unit, Sequence[Claim]], name_all: bool) -> dict[Unit, list[Claim]]:
    """The packages are of one ecosystem. What is given back was left out, as too rare or for want of room.

    With `name_all`, the page speaks for other packages too, so even a line that all of these share names them.
    """
    labels: dict[str, dict[str, Group]] = defaultdict(lambda: defaultdict(list))
    for unit, made in claims.items():
        for claim in made:
            labels[claim.label][claim.general or claim.text].append((unit, claim))
    # A workspace's root is seldom like its members, and would be an exception to every line.
    peers = [unit for unit in claims if unit.workspace != unit.path] or list(claims)
    left = defaultdict(list)
    for label in sorted(labels, key=lambda label: _ORDER.index(label) if label in _ORDER else len(_ORDER)):
        groups = sorted(labels[label].values(), key=lambda group: (-len(group), group[0][0].path))
        having = {unit.path for group in groups for unit, _ in group}
        for rank, group in enumerate(groups):
            first = group[0][1]
            is_home = first.is_command and group[0][0].path == page.directory
            fits = rank < (_MAX_COMMANDS if first.is_command else _MAX_OTHERS) or is_home
            if not first.is_command and rank and _is_only_a_root(group, peers):
                continue
            if not (fits and _add(page, group, _scope(group, [] if name_all else peers, having))):
                for unit, claim in group:
                    left[unit].append(claim)
    return left


def _is_only_a_root(group: Group, peers: Sequence[Unit]) -> bool:
    return len(group) == 1 and group[0][0] not in peers


def _add(page: Page, group: Group, scope: str) -> bool:
    first = group[0][1]
    if len({claim.text for _, claim in group}) == 1:
        text = first.text
    else:
        text = first.general
        if first.is_command and (word := _parameter(group)):
            text += f", with {word}"
    evidence = [file for _, claim in group[:_SAMPLES] for file in claim.evidence]
    return page.add(f"{first.label}{scope}: {text}", evidence, _citation(group))


def _parameter(group: Group) -> str:
    """An example for the word in angle brackets."""
    claim = group[0][1]
    before, opened, rest = claim.general.partition("<")
    word, _, after = rest.partition(">")
    ending = after.partition("`")[0] + "`"
    if not opened or not claim.text.startswith(before) or ending not in claim.text[len(before) :]:
        return ""
    return f"a {word} such as {code(claim.text[len(before) :].partition(ending)[0])}"


def _citation(group: Group) -> str | None:
    """The files that all share, and for those that each has its own of, the name or one example."""
    if len(group) == 1:
        return None
    unit, claim = group[0]
    shared = set(claim.evidence).intersection(*(other.evidence for _, other in group))
    parts = []
    for file in claim.evidence:
        name = relative(file, unit.path) if within(file, unit.path) else None
        if file in shared:
            parts.append(code(file))
        elif name and all((name if u.path == ROOT else f"{u.path}/{name}") in c.evidence for u, c in group):
            parts.append(f"each one's {code(name)}")
        elif not any(part.startswith("as in ") for part in parts):
            parts.append(f"as in {code(file)}")
    return ", ".join(sorted(parts, key=lambda part: part[0] != "`"))


def _scope(group: Group, peers: Sequence[Unit], having: set[str]) -> str:
    """The shortest true way to say which packages these are."""
    paths = {unit.path: None for unit, _ in group}
    others = [unit.path for unit in peers if unit.path not in paths]
    if peers and not others:
        return ""
    inside = [unit.path for unit in peers if unit.path in paths]
    if not inside:
        return f", for {folded(list(paths))}" if len(paths) <= _MAX_NAMED else f", for {len(paths):,} packages"
    differing = [path for path in others if path in having]
    if len(inside) <= min(_MAX_NAMED, max(len(others), 2)):
        return f", for {folded(inside)}"
    if len(others) <= _MAX_NAMED // 2:
        return f", except for {folded(others)}"
    folder = _common_folder(inside)
    if folder != ROOT and not any(within(path, folder) for path in others):
        return f", for the packages in {code(folder + '/')}"
    if len(inside) <= _MAX_NAMED:
        return f", for {folded(inside)}"
    share = f", for {len(inside):,} of the {len(peers):,} packages"
    return share + (f" (not {folded(differing)})" if 0 < len(differing) <= _MAX_NAMED // 2 else "")


def _common_folder(paths: Sequence[str]) -> str:
    folder = paths[0]
    for path in paths:
        while not within(path, folder):
            folder = parent(folder)
    return folder
