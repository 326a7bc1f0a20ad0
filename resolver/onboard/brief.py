"""Repository context: the purpose, the stack, the main packages and what not to edit."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property

from resolver.model.paths import ROOT, within
from resolver.onboard import readme
from resolver.onboard.ecosystems.python import canonical
from resolver.onboard.facts import About, Unit
from resolver.onboard.generated import Generated
from resolver.onboard.inert import code, folded, listed
from resolver.onboard.page import Page
from resolver.onboard.project import Project
from resolver.render.style import counted

_MAX_PACKAGES = 12
_MAX_NEEDS = 4
_MAX_GENERATED = 8


class Brief:
    def __init__(self, project: Project, generated: Generated) -> None:
        self._project, self._sources, self._generated = project, project.sources, generated

    @cached_property
    def _abouts(self) -> dict[str, About]:
        found = ((unit.path, self._project.ecosystem(unit).about(unit)) for unit in self._project.units.values())
        return {path: about for path, about in found if about}

    @cached_property
    def _needs(self) -> dict[str, list[str]]:
        """For each package, those of this repository that it depends on."""
        units, paths = self._project.units, {}
        for unit in units.values():
            if unit.ecosystem == "dotnet":
                paths[unit.ecosystem, unit.path] = unit.path
            elif unit.name:
                name = canonical(unit.name) if unit.ecosystem == "python" else unit.name
                paths[unit.ecosystem, name] = unit.path
        named = {path: (paths.get((units[path].ecosystem, n)) for n in a.needs) for path, a in self._abouts.items()}
        return {path: [need for need in dict.fromkeys(needs) if need and need != path] for path, needs in named.items()}

    @cached_property
    def _users(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path, needs in self._needs.items():
            for need in needs:
                found[need].append(path)
        return found

    def write(self, page: Page) -> None:
        self._purpose(page)
        if page.directory == ROOT:
            self._stack(page)
            self._packages(page)
        else:
            self._neighbours(page)
        page.section("Generated: do not edit by hand")
        found = [item for item in self._generated.items if within(item[0].rstrip("/"), page.directory)]
        for shown, file in found[:_MAX_GENERATED]:
            page.add(code(shown), [file], "" if shown == file else None)
        page.cut += max(0, len(found) - _MAX_GENERATED)

    def _purpose(self, page: Page) -> None:
        about = self._abouts.get(page.directory)
        described = (about.description, about.described_in or about.file) if about and about.description else None
        opening = readme.purpose(self._sources, page.directory)
        # A root's manifest often describes only itself: "the monorepo".
        for text, file in filter(None, (opening, described) if page.directory == ROOT else (described, opening)):
            if said := self._sources.said(text, file):
                page.add(f"Purpose: {said}", [file])
                return

    def _stack(self, page: Page) -> None:
        families = defaultdict(list)
        for unit in self._project.units.values():
            if unit.path in self._abouts and (unit.workspace != unit.path or len(self._abouts) == 1):
                families[unit.ecosystem].append(unit)
        for units in sorted(families.values(), key=len, reverse=True):
            ecosystem = self._project.ecosystem(units[0])
            managers = [ecosystem.manager(unit) for unit in units]
            name, count = Counter(name for name, _ in managers).most_common(1)[0]
            tools = f", {'' if count == len(units) else 'mostly '}with {name}" if name else ""
            files = next(files for other, files in managers if other == name) or (self._abouts[units[0].path].file,)
            citation = None if name or len(units) == 1 else f"as in {code(files[0])}"
            page.add(f"Stack: {counted(len(units), ecosystem.noun)}{tools}", files, citation)

    def _packages(self, page: Page) -> None:
        units = [unit for unit in self._project.units.values() if unit.path in self._abouts and unit.path != ROOT]
        units = [unit for unit in units if unit.workspace != unit.path]
        main = self._main(units)
        page.section("Packages" if len(main) == len(units) else "Main packages (`rulewalk packages` lists all)")
        for unit in main:
            about, needs = self._abouts[unit.path], self._needs[unit.path]
            source = about.described_in or about.file
            said = self._sources.said(readme.first_sentence(about.description) or about.description, source)
            parts = [said.rstrip(".")] if said else []
            parts += [f"{'depends' if not said else 'Depends'} on {self._some(needs)}"] if needs else []
            text = f"{code(unit.path)}: {'. '.join(parts)}" if parts else code(unit.path)
            files = [source, about.file] if needs else [source]
            own = dict.fromkeys(code(file[len(unit.path) + 1 :]) for file in files)
            page.add(text, files, f"its {listed(own)}")

    def _main(self, units: Sequence[Unit]) -> list[Unit]:
        """Those that most others depend on, and the largest: an application has no dependants."""
        if len(units) <= _MAX_PACKAGES:
            return list(units)
        size = {unit: sum(map(len, self._project.contents[unit.path].sources.values())) for unit in units}
        by_users = sorted(units, key=lambda unit: (-len(self._users.get(unit.path, ())), -size[unit]))
        by_size = sorted(units, key=lambda unit: -size[unit])
        ranked = dict.fromkeys(unit for pair in zip(by_users, by_size, strict=True) for unit in pair)
        return sorted(list(ranked)[:_MAX_PACKAGES], key=lambda unit: unit.path)

    def _some(self, paths: Sequence[str]) -> str:
        ranked = sorted(paths, key=lambda path: (-len(self._users.get(path, ())), path))
        more = len(ranked) - _MAX_NEEDS
        return folded(ranked[:_MAX_NEEDS]) + (f", among {len(ranked):,}" if more > 0 else "")

    def _neighbours(self, page: Page) -> None:
        if needs := self._needs.get(page.directory):
            page.add(f"Depends on: {self._some(needs)}", [self._abouts[page.directory].file])
        if users := self._users.get(page.directory):
            file = self._abouts[users[0]].file
            page.add(f"Used by: {self._some(users)}", [file], f"as in {code(file)}" if users[1:] else None)
