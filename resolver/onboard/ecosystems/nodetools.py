"""The formatters, linters and compiler of JavaScript, and those of their settings that are not the defaults."""

from __future__ import annotations

import re
from collections.abc import Iterator

from resolver.model.paths import lineage, normalise, parent
from resolver.onboard.ecosystems.base import settings, tool
from resolver.onboard.facts import Claim
from resolver.onboard.sources import Sources, Table, strings
from resolver.workspace.ecosystems.folder import dig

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


def config_of(sources: Sources, directory: str, program: str) -> str | None:
    if program == "eslint" and (flat := sources.nearest(directory, *_CONFIGS[program][: len(_SCRIPT_ENDS)])):
        return flat  # with a flat config, ESLint ignores the older kinds
    for step in lineage(directory):
        if file := sources.first(step, *_CONFIGS[program]):
            return file
        manifest = sources.first(step, "package.json")
        if program in _IN_MANIFEST and dig(sources.data(manifest), _IN_MANIFEST[program]):
            return manifest
    return None


def claims(sources: Sources, directory: str) -> Iterator[Claim]:
    biome = config_of(sources, directory, "@biomejs/biome")
    if file := config_of(sources, directory, "oxfmt"):
        yield tool("Formatter", "Oxfmt", settings(sources.table(file), {**_PRETTIER, "printWidth": 100}), file)
    elif biome and dig(sources.data(biome), "formatter", "enabled") is not False:
        chosen = {**sources.table(biome, "formatter"), **sources.table(biome, "javascript", "formatter")}
        yield tool("Formatter", "Biome", settings(chosen, _BIOME), biome)
    elif file := config_of(sources, directory, "prettier"):
        yield tool("Formatter", "Prettier", settings(_prettier(sources, file), _PRETTIER), file)
    if file := config_of(sources, directory, "oxlint"):
        yield tool("Linter", "Oxlint", [], file)
    elif file := config_of(sources, directory, "eslint"):
        yield tool("Linter", "ESLint", [], file)
    elif biome and dig(sources.data(biome), "linter", "enabled") is not False:
        yield tool("Linter", "Biome", [], biome)
    if file := sources.first(directory, "tsconfig.json"):
        options, files = _compiler_options(sources, file)
        yield tool("Type checker", "TypeScript", settings(options, _TYPESCRIPT), file, *files)


def _prettier(sources: Sources, file: str) -> Table:
    if file.endswith(_SCRIPT_ENDS):  # a script is not run, so only plain values at its top level count
        text = sources.text(file).partition("overrides")[0]
        return dict(_LITERAL.findall(text))
    found = dig(sources.data(file), "prettier") if file.endswith("package.json") else sources.data(file)
    return found if isinstance(found, dict) else {}


def _compiler_options(sources: Sources, file: str) -> tuple[Table, list[str]]:
    """The options of a tsconfig and of those that it extends by path, and the files that set any that is shown."""
    options: Table = {}
    chain, setting = [file], []
    for current in chain:  # grows along `extends`
        own = {key: value for key, value in sources.table(current, "compilerOptions").items() if key not in options}
        options.update(own)
        setting += [current] if settings(own, _TYPESCRIPT) else []
        for written in reversed(strings(dig(sources.data(current), "extends"))):
            path = normalise(written if written.endswith(".json") else f"{written}.json", parent(current))
            if written.startswith(".") and path and path not in chain and len(chain) < _MAX_EXTENDS:
                chain.append(path)
    return options, setting
