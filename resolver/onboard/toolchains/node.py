"""JavaScript and TypeScript: test runners, formatters, linters and the compiler."""

import re
from collections.abc import Iterator
from dataclasses import replace

from resolver.model.onboarding import FORMAT, LINT, TEST, TYPECHECK
from resolver.model.paths import join, lineage, normalise, parent, split
from resolver.onboard.evidence import Claim, Invocation, ManifestSummary, PackageFacts, Sources, Table, strings, unique
from resolver.onboard.text import and_list, code
from resolver.onboard.toolchains.base import (
    SAME_PLACE,
    Toolchain,
    changed_settings,
    on_directory,
    one_test_claim,
    tool_claim,
)
from resolver.onboard.toolchains.node_tasks import PACKAGE_JSON, node_manager

# For each purpose: the dependency, its command, and the command that fixes.
_DEFAULTS = {
    TEST: (("vitest", "vitest run", ""), ("jest", "jest", "")),
    LINT: (("oxlint", "oxlint .", ""), ("@biomejs/biome", "biome lint .", ""), ("eslint", "eslint .", "")),
    FORMAT: (
        ("oxfmt", "oxfmt --check .", "oxfmt ."),
        ("@biomejs/biome", "biome format .", "biome format --write ."),
        ("prettier", "prettier --check .", "prettier --write ."),
    ),
    TYPECHECK: (("typescript", "tsc --noEmit", ""),),
}
_ONE_TEST = {
    r"\b(?:vitest|jest|bun test|react-scripts test)\b": '<file> -t "<name>"',
    r"\b(?:mocha|playwright test)\b": '--grep "<name>"',
}
_TAKES_A_FOLDER = re.compile(
    r"(?:npx |pnpm (?:exec )?|yarn )?(?:vitest(?: run)?|jest)(?: --(?!config|project|dir|root)[\w-]+(?:=\S+)?)*"
)
_WORKER_SETTING = re.compile(
    r"""^\s*+["']?(maxWorkers|maxThreads|maxForks|fileParallelism|singleThread|singleFork)["']?: *"""
    r"""(true|false|\d+|["']\d+%["']),?$""",
    re.MULTILINE,
)
_NO_LIMIT = ("fileParallelism: true", "singleThread: false", "singleFork: false")
_TEST_CONFIGS = [
    f"{name}.config.{end}" for name in ("vitest", "jest", "vite") for end in ("ts", "mts", "js", "mjs", "cjs", "json")
]
_SCRIPT_ENDS = (".js", ".mjs", ".cjs", ".ts", ".mts", ".cts")
_DATA_ENDS = ("", ".json", ".yaml", ".yml")
_CONFIGS = {
    "oxlint": (".oxlintrc.json", "oxlint.config.ts"),
    "oxfmt": (".oxfmtrc.json", ".oxfmtrc.jsonc"),
    "@biomejs/biome": ("biome.json", "biome.jsonc"),
    "eslint": (
        *(f"eslint.config{end}" for end in _SCRIPT_ENDS),
        *(f".eslintrc{end}" for end in (*_DATA_ENDS, ".js", ".cjs")),
    ),
    "prettier": (
        *(f".prettierrc{end}" for end in (*_DATA_ENDS, ".toml", *_SCRIPT_ENDS)),
        *(f"prettier.config{end}" for end in _SCRIPT_ENDS),
    ),
}
_IN_MANIFEST = {"prettier": "prettier", "eslint": "eslintConfig"}
_PRETTIER = {
    "printWidth": 80,
    "tabWidth": 2,
    "useTabs": False,
    "semi": True,
    "singleQuote": False,
    "trailingComma": "all",
    "arrowParens": "always",
    "bracketSpacing": True,
}
_BIOME = {"indentStyle": "tab", "indentWidth": 2, "lineWidth": 80, "quoteStyle": "double", "semicolons": "always"}
_STRICTNESS = (
    "noUncheckedIndexedAccess exactOptionalPropertyTypes noImplicitOverride noImplicitReturns noUnusedLocals "
    "noUnusedParameters verbatimModuleSyntax erasableSyntaxOnly"
)
# The default of `strict` depends on the compiler's version, so it is given whenever it is set.
_TYPESCRIPT = {"strict": None, **dict.fromkeys(_STRICTNESS.split(), False)}
_LITERAL = re.compile(r"""^(?:\t| {2}| {4})(\w+): *["']?(\w+)["']?,?$""", re.MULTILINE)
_MAX_EXTENDS = 8


class NodeToolchain(Toolchain):
    plural = "JavaScript packages"
    manifests = (PACKAGE_JSON, "project.json")

    def default(self, package: PackageFacts, purpose: str) -> Invocation | None:
        # Rush has no command that runs a dependency's program.
        if (purpose == TEST and not package.tests) or node_manager(self.sources, package.path).name == "rush":
            return None
        for dependency, command, fix in _DEFAULTS.get(purpose, ()):
            config = self._config(package, purpose, dependency)
            if config and (manifest := self._declaring(package, dependency)):
                run = node_manager(self.sources, package.path).exec
                is_inherited = parent(manifest) != package.path
                if run == "yarn" and is_inherited and self.sources.first(package.top, ".yarnrc.yml"):
                    run = "yarn run -T"  # modern Yarn gives a member only its own dependencies' programs
                fix = fix and f"{run} {fix}"
                return Invocation(f"{run} {command}", package.path, unique(config, manifest), separator="", fix=fix)
        return None

    def _config(self, package: PackageFacts, purpose: str, dependency: str) -> str | None:
        """The file that sets the tool up for this package. For tests, the package's own dependency is enough."""
        if purpose == TEST:
            names = [name for name in _TEST_CONFIGS if name.startswith(dependency[:4])]  # Vitest reads Vite's too
            config = self.sources.first(package.path, *names)
            if not config and self._declaring(package, dependency) == join(package.path, PACKAGE_JSON):
                return join(package.path, PACKAGE_JSON)
            return config
        if purpose == TYPECHECK:
            config = self.sources.first(package.path, "tsconfig.json")
            # One that only refers to other projects checks nothing, and a workspace's is mostly a base for its members.
            if package.is_workspace or self.sources.data(config, "references"):
                return None
            return config
        return _config_of(self.sources, package.path, dependency)

    def _declaring(self, package: PackageFacts, dependency: str) -> str | None:
        for file in _manifests(package):
            if any(dependency in self.sources.table(file, key) for key in ("devDependencies", "dependencies")):
                return file
        return None

    def narrow(self, package: PackageFacts, call: Invocation) -> Invocation | None:
        separator = call.separator if call.body else ""
        if separator is None or not _TAKES_A_FOLDER.fullmatch(call.script):
            return None
        narrowed = on_directory(f"{call.command}{separator} {{}}/", package, call.cwd, call.evidence, to_tests=True)
        return replace(narrowed, body=call.body)

    def testing(self, package: PackageFacts, test: Invocation) -> Iterator[Claim]:
        for program, arguments in _ONE_TEST.items():
            if runner := re.search(program, test.script):
                if test.separator is not None:
                    condition = f"whose tests run with {runner[0]}"
                    yield one_test_claim(test, f"{test.separator} {arguments}".strip(), condition)
                elif test.template.endswith("<directory>/"):
                    yield Claim(
                        "One test",
                        code(test.template.replace("<directory>/", arguments)) + SAME_PLACE,
                        test.evidence[:1],
                    )
                break
        config = self.sources.first(test.cwd, *_TEST_CONFIGS)
        settings = [f"{key}: {value}" for key, value in _WORKER_SETTING.findall(self.sources.text(config))]
        limits = [code(setting) for setting in settings if setting not in _NO_LIMIT]
        if config and limits:
            yield Claim("Workers", and_list(unique(*limits)), (config,))
        if test.command.startswith("rush") and package.name and package.is_member:
            command = "`rush build --to-except .` in the package's directory builds the packages that it depends on"
            yield Claim("Before testing", command, (join(package.top, "rush.json"),))
        elif package.is_member and test.cwd == package.path and " nx run " not in test.command:
            yield from self._built_first(package)

    def _built_first(self, package: PackageFacts) -> Iterator[Claim]:
        """A script that is run directly skips what the task graph would have run before it."""
        for name, keys in (("turbo.json", ("tasks", "pipeline")), ("nx.json", ("targetDefaults",))):
            file = self.sources.first(package.top, name)
            for task in ("test", "test:unit"):
                needs = [need for key in keys for need in strings(self.sources.data(file, key, task, "dependsOn"))]
                builds = [need for need in unique(*needs) if "build" in need and "#" not in need][:4]
                # `^build` is the build of each dependency, and `build` the package's own.
                others = [code(need[1:]) for need in builds if need.startswith("^")]
                own = [code(need) for need in builds if not need.startswith("^")]
                steps = []
                if others:
                    steps.append(f"{and_list(others)} in each workspace package that this one depends on")
                if own and own == others:
                    steps.append("in this package")
                elif own:
                    steps.append(f"{and_list(own)} in this package")
                if file and steps:
                    yield Claim("Before testing", f"run {', then '.join(steps)}", (file,), quote=f'"{builds[0]}"')
                    return

    def coding(self, package: PackageFacts) -> Iterator[Claim]:
        versions = [(self.sources.string(file, "engines", "node"), file) for file in _manifests(package)]
        pinned = self.sources.nearest(package.path, ".nvmrc", ".node-version")
        if pinned and re.fullmatch(r"[\w./*-]{1,20}", self.sources.text(pinned).strip()):
            versions.append((self.sources.text(pinned).strip(), pinned))
        for version, file in versions:
            if version:
                quote = version if file == pinned else f'"node" {version}'
                yield Claim("Language", f"Node.js {code(version)}", (file,), quote=quote)
                break
        yield from _tool_claims(self.sources, package.path)

    def summary(self, package: PackageFacts) -> ManifestSummary:
        file = package.manifest
        needs = (*self.sources.table(file, "dependencies"), *self.sources.table(file, "peerDependencies"))
        return ManifestSummary(self.sources.string(file, "description"), needs)

    def stack(self, package: PackageFacts) -> tuple[str, tuple[str, ...]]:
        manager = node_manager(self.sources, package.path)
        tsconfig = self.sources.nearest(package.path, "tsconfig.json")
        graph = self.sources.first(package.top, "turbo.json", "nx.json", "lerna.json")
        tools = unique(
            manager.file and manager.name.replace("rush", "Rush"),
            graph and split(graph)[1].removesuffix(".json").title(),
        )
        text = "TypeScript" if tsconfig else "JavaScript"
        if tools:
            text += f", with {and_list(tools)}"
        return text, unique(manager.file, graph, tsconfig)


def _manifests(package: PackageFacts) -> tuple[str, ...]:
    return unique(join(package.path, PACKAGE_JSON), join(package.top, PACKAGE_JSON))


def _config_of(sources: Sources, directory: str, program: str) -> str | None:
    if program == "eslint" and (flat := sources.nearest(directory, *_CONFIGS[program][: len(_SCRIPT_ENDS)])):
        return flat  # with a flat config, ESLint ignores the older kinds
    for step in lineage(directory):
        file = sources.once(_config_in, step, program)
        if file:
            return file
    return None


def _config_in(sources: Sources, directory: str, program: str) -> str | None:
    file = sources.first(directory, *_CONFIGS[program])
    if file or program not in _IN_MANIFEST:
        return file
    manifest = sources.first(directory, PACKAGE_JSON)
    if sources.data(manifest, _IN_MANIFEST[program]):
        return manifest
    return None


def _tool_claims(sources: Sources, directory: str) -> Iterator[Claim]:
    biome = _config_of(sources, directory, "@biomejs/biome")
    if file := _config_of(sources, directory, "oxfmt"):
        found = changed_settings(sources.table(file), _PRETTIER | {"printWidth": 100})
        yield tool_claim("Formatter", "Oxfmt", found, file)
    elif biome and sources.data(biome, "formatter", "enabled") is not False:
        chosen = {**sources.table(biome, "formatter"), **sources.table(biome, "javascript", "formatter")}
        yield tool_claim("Formatter", "Biome", changed_settings(chosen, _BIOME), biome)
    elif file := _config_of(sources, directory, "prettier"):
        yield tool_claim("Formatter", "Prettier", changed_settings(_prettier(sources, file), _PRETTIER), file)
    if file := _config_of(sources, directory, "oxlint"):
        yield Claim("Linter", "Oxlint", (file,))
    elif file := _config_of(sources, directory, "eslint"):
        yield Claim("Linter", "ESLint", (file,))
    elif biome and sources.data(biome, "linter", "enabled") is not False:
        yield Claim("Linter", "Biome", (biome,))
    if file := sources.first(directory, "tsconfig.json"):
        options, files = _compiler_options(sources, file)
        yield tool_claim("Type checker", "TypeScript", changed_settings(options, _TYPESCRIPT), file, *files)


def _prettier(sources: Sources, file: str) -> Table:
    if file.endswith(_SCRIPT_ENDS):  # a script is not run, so only plain values at its top level count
        return dict(_LITERAL.findall(sources.text(file).partition("overrides")[0]))
    found = sources.data(file, "prettier") or sources.data(file)
    return found if isinstance(found, dict) else {}


def _compiler_options(sources: Sources, file: str) -> tuple[Table, list[str]]:
    """The options of a tsconfig and of those that it extends by path, and the files that set any that is shown."""
    options: Table = {}
    configs = [file]
    evidence = []
    for current in configs:  # grows along `extends`
        own = {key: value for key, value in sources.table(current, "compilerOptions").items() if key not in options}
        options.update(own)
        if changed_settings(own, _TYPESCRIPT):
            evidence.append(current)
        for written in reversed(strings(sources.data(current, "extends"))):
            path = normalise(written.removesuffix(".json") + ".json", parent(current))
            if written.startswith(".") and path and path not in configs and len(configs) < _MAX_EXTENDS:
                configs.append(path)
    return options, evidence
