""".NET. A project's tests are another project, which is found by its name."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator
from functools import cached_property

from resolver.model.onboarding import BUILD, FORMAT, LINT, TEST
from resolver.model.paths import normalise, parent, relative, split, within
from resolver.onboard.ecosystems.base import Ecosystem, argument, naming, one_test, settings, tool
from resolver.onboard.facts import About, Call, Claim, Unit
from resolver.workspace.ecosystems.folder import dig

_TEST_ENDINGS = (".UnitTests", ".Tests", ".Test", ".Tests.Unit", ".Unit.Tests", "Tests", ".Specs")
_SHARED = "Directory.Build.props"
_SWITCHES = {"Nullable": "disable", "TreatWarningsAsErrors": "false", "EnforceCodeStyleInBuild": "false"}
_VERSIONS = dict.fromkeys(("LangVersion", "TargetFramework", "TargetFrameworks"))


class DotNet(Ecosystem):
    plural = ".NET projects"
    language = ".NET"

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for package in self.repository.packages.scan()[0]:
            if package.name and "dotnet" in package.ecosystems:
                found.setdefault(package.name, []).append(package.path)
        return found

    def _project(self, directory: str) -> str | None:
        return next(iter(self.sources.ending(directory, ".csproj", ".fsproj", ".vbproj")), None)

    def _tests(self, unit: Unit) -> str | None:
        """The project file that holds the unit's tests: its own, or one named after it.

        Failing those, one that refers to it and is named after a shorter name: `A.Tests` for `A.Web`.
        """
        if (unit.name or "").endswith(_TEST_ENDINGS):
            return self._project(unit.path)
        parts = (unit.name or "").split(".")
        for length in range(len(parts), 0, -1):
            names = (".".join(parts[:length]) + ending for ending in _TEST_ENDINGS)
            for path in (path for name in names for path in self._by_name.get(name, ())):
                file = self._project(path) if within(path, self._cwd(unit)) else None
                if file and (length == len(parts) or unit.path in self._references(file)):
                    return file
        return None

    def _references(self, file: str) -> tuple[str, ...]:
        elements = self.sources.xml(file)
        written = (e.attributes.get("Include", "") for e in elements if e.path.endswith("/ProjectReference"))
        return tuple(parent(path) for text in written if (path := normalise(text, parent(file))))

    def _cwd(self, unit: Unit) -> str:
        return unit.workspace or "."

    def may_have_tests(self, unit: Unit) -> bool:
        return self._tests(unit) is not None

    def _platform(self, unit: Unit) -> str | None:
        """The `global.json` that chooses Microsoft.Testing.Platform, which takes other options."""
        file = self.sources.nearest(self._cwd(unit), "global.json")
        return file if dig(self.sources.data(file), "test", "runner") == "Microsoft.Testing.Platform" else None

    def default(self, unit: Unit, purpose: str) -> Call | None:
        file, cwd = self._project(unit.path), self._cwd(unit)
        if file is None:
            return self._of_solution(unit, purpose)
        if purpose == TEST:
            return self._test(unit)
        if purpose == BUILD:
            return naming("dotnet build {}", "directory", argument(unit, cwd), cwd, (file,))
        # `dotnet format` runs the analysers too, so it is the linter as well as the formatter.
        if purpose in (LINT, FORMAT) and (config := self.sources.nearest(unit.path, ".editorconfig")):
            form = "dotnet format {} --verify-no-changes"
            return naming(form, "directory", argument(unit, cwd), cwd, (config,))
        return None

    def _of_solution(self, unit: Unit, purpose: str) -> Call | None:
        solutions = self.sources.ending(unit.path, ".sln", ".slnx")
        if len(solutions) == 1 and purpose in (TEST, BUILD):
            return Call(f"dotnet {purpose}", unit.path, (solutions[0],))
        return None

    def _test(self, unit: Unit) -> Call | None:
        file, platform, cwd = self._tests(unit), self._platform(unit), self._cwd(unit)
        if file is None or not unit.name:
            return None
        start, folder = f"dotnet test {'--project ' * bool(platform)}", relative(parent(file), cwd)
        general = start + folder.replace(unit.name, "<project>") if unit.name in folder else ""
        return Call(start + shlex.quote(folder), cwd, (file, *filter(None, [platform])), general)

    def testing(self, unit: Unit, test: Call) -> Iterator[Claim]:
        if not test.command.startswith("dotnet test"):
            return
        if not self._platform(unit):
            yield one_test(test, '--filter "FullyQualifiedName~<name>"')
            return
        file = self._tests(unit)
        files = [file, *self._shared_files(parent(file))] if file else []
        if any(e.attributes.get("Include", "").startswith("xunit.v3") for f in files for e in self.sources.xml(f)):
            yield one_test(test, '--filter-method "*.<name>"')

    def _shared_files(self, directory: str) -> Iterator[str]:
        """MSBuild stops at the nearest, unless that one imports the next."""
        for file in self.sources.upwards(directory, _SHARED):
            yield file
            if not re.search(r"<Import\b[^>]{0,200}Directory\.Build\.props", self.sources.text(file)):
                return

    def _properties(self, unit: Unit, wanted: dict[str, object]) -> tuple[list[str], list[str]]:
        """The settings that the project and its shared files give one plain value, and those files."""
        values: dict[str, str] = {}
        files = []
        for file in filter(None, (self._project(unit.path), *self._shared_files(unit.path))):
            given: dict[str, set[str]] = {}
            for element in self.sources.xml(file):
                plain = "Condition" not in element.attributes and "$" not in element.text
                given.setdefault(split(element.path)[1], set()).add(element.text if plain else "")
            own = {key: texts.pop() if len(texts) == 1 else "" for key, texts in given.items() if key not in values}
            values.update(own)
            files += [file] if settings({key: text for key, text in own.items() if text}, wanted) else []
        return settings({key: text for key, text in values.items() if text}, wanted), files

    def coding(self, unit: Unit) -> Iterator[Claim]:
        pinned = self.sources.nearest(unit.path, "global.json")
        if pinned and re.fullmatch(r"[\w.-]{1,40}", version := self.sources.string(pinned, "sdk", "version")):
            yield Claim("Toolchain", f".NET SDK {version}", (pinned,))
        for label, wanted in (("Language", _VERSIONS), ("Compiler", _SWITCHES)):
            found, files = self._properties(unit, dict(wanted))
            if found:
                yield tool(label, ", ".join(found), [], *files)

    def about(self, unit: Unit) -> About | None:
        file = self._project(unit.path)
        if file is None:
            return None
        elements = self.sources.xml(file)
        description = next((e.text for e in elements if e.path.endswith("/Description") and "$(" not in e.text), "")
        return About(file, description, self._references(file))
