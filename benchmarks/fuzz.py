"""Coverage-guided fuzzing of rulewalk's own parsers.

    pip install atheris
    python benchmarks/fuzz.py                          # list the targets
    python benchmarks/fuzz.py toml -max_total_time=60  # any libFuzzer flags may follow
    python benchmarks/fuzz.py toml crash-1f3a          # run one saved input again

A fault is a broken invariant, or any exception but FormatError. libFuzzer saves its input in the current directory;
shorten that, and keep it as a test in tests/formats/test_hardening.py.
"""

import contextlib
import io
import itertools
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["resolver"]):
    # isort: off
    from resolver.cli import app
    from resolver.formats import (
        citations, codeowners, encoding, frontmatter, gitfiles, gitindex, globs, jsonedit, jsontext, lock, makefile,
        markdown, mentions, memoryv1, notes, patterns, policy, prose, records, renames, secrets, sync_block, toml,
        xmltext,
    )  # fmt: skip
    from resolver.formats import pattern_writing
    from resolver.hosts import commands, patched_paths
    from resolver.model.errors import FormatError
    from resolver.model.paths import ROOT, lineage, normalise, split
    from resolver.model.policy import Pack
    from resolver.onboard import shell
    from resolver.workspace import ecosystems
    from resolver.workspace.ecosystems import Folder
    from resolver.workspace.ecosystems import cargo, dart, deno, dotnet, go, gradle, maven, mix, node, other, python  # noqa: F401
    from resolver.workspace.tree import DIRECTORY, FILE, Tree

Target = Callable[[str], None]
TARGETS: dict[str, tuple[Target, tuple[str, ...]]] = {}
SCRATCH = tempfile.TemporaryDirectory(prefix="rulewalk-fuzz-")
SAMPLE = Path(__file__).resolve().parent.parent / "fixtures/formats/v1/repository"
POLICY = (SAMPLE / "context-rules.toml").read_text()
STORED = [path.read_text() for path in sorted(SAMPLE.glob(".memory/.review/*/a19/*"))]
FRONT = "---\npaths: ['a/**', \"b\"] # c\nglobs:\n  - x\nd: |\n  e\n---\n\nText\n"
PAGE = "# A\n\n> 1. `@rule:x` @a/b.md <!-- c --> [d](e.md) _f_\n\n```sh\nmake\n```\n\n    g\n\n|-|\n***\nH\n==\n"
GLOB = "!a/**/{b,c}*[!x-z[:digit:]]?\\*/\na/b/c1a*"
ID = "a190ce312b0f"


def target(*seeds: str) -> Callable[[Target], Target]:
    def register(function: Target) -> Target:
        TARGETS[function.__name__.removeprefix("fuzz_")] = function, seeds
        return function

    return register


def lines_and_path(text: str) -> tuple[list[str], list[str]]:
    """The last line is the path to match."""
    *lines, last = text.split("\n")
    path = normalise(last)
    if path in (None, ROOT):
        path = "a"
    return lines, path.split("/")


@target(GLOB)
def fuzz_globs(text: str) -> None:
    lines, names = lines_and_path(text)
    assert globs.Glob(names).matches(names)
    for choice in (choice for line in lines for item in globs.split_list(line) for choice in globs.expand_braces(item)):
        glob = globs.Glob(choice.split("/"), dots=False)
        assert not glob.matches(names) or glob.may_match_below(names[:-1])
        assert bool(globs.GlobSet([glob.parts], dots=False).matching("/".join(names))) == glob.matches(names)


@target(GLOB)
def fuzz_patterns(text: str) -> None:
    lines, names = lines_and_path(text)
    folders, path = patterns.Folders(lines), "/".join(names)
    folders.covers(names), folders.names(names, True), folders.may_cover_below(names)
    patterns.Files(lines)(path, False), patterns.Files(lines)(path, True)
    assert patterns.Folders([pattern_writing.literally(path)]).names(names, True)


@target(GLOB, "*.log\n/build/\n#c\na\\ \nbuild/a.log")
def fuzz_gitignore(text: str) -> None:
    gitfiles.IgnoreFile(text).verdict(lines_and_path(text)[1], True)


@target("* @a\n^[Docs][2] @b\n/docs/* @c # d\na\\ b/\ndocs")
def fuzz_codeowners(text: str) -> None:
    codeowners.Owners(text).of_directory(lines_and_path(text)[1])


@target(FRONT)
def fuzz_frontmatter(text: str) -> None:
    front = frontmatter.split(text)
    assert "\n".join(text.split("\n")[front.body_line - 1 :]) == front.body


@target(FRONT)
def fuzz_fields(text: str) -> None:
    assert all(isinstance(value, str) for field in frontmatter.read_fields(text).values() for value in field["values"])


@target(PAGE)
def fuzz_markdown(text: str) -> None:
    markdown.has_text(text)
    lines = [1, *(line for _, _, line in markdown.pieces(text)), text.count("\n") + 1]
    assert lines == sorted(lines)


@target(PAGE)
def fuzz_mentions(text: str) -> None:
    references, imports = mentions.scan(text)
    assert all("@" in text.split("\n")[line - 1] for _, line in (*references, *imports))


@target(PAGE, "Run `cd a/b && cat c.py:3`, e.g. on src/d.ts.\n\n[e]: <f/g.md>\n")
def fuzz_citations(text: str) -> None:
    lines = text.split("\n")
    for cited in itertools.islice(citations.paths(list(markdown.pieces(text)), lines), 20):
        assert cited.path and 1 <= cited.line <= len(lines)
        citations.is_hedged(lines, cited.line, cited.written), citations.is_placeholder(cited.path)


@target(PAGE, "See `a/b.md`, [c](../a/b.md) and https://example.com/a/b.md.")
def fuzz_renames(text: str) -> None:
    after = renames.text_after_path(text, "d/AGENTS.md", renames.PathRename("a", "z"), lambda path: path[0] == "z")
    assert after == text or "a" in text


@target(PAGE, f"Mine\n\n{sync_block.BEGIN}\nA\n{sync_block.END}\n", f"```\n{sync_block.END}\n```\n")
def fuzz_sync_block(text: str) -> None:
    parts = sync_block.split(text)
    assert "".join(parts) == text
    written = sync_block.with_block(parts, "New")
    assert written.startswith(parts.before) and written.endswith(parts.after)


@target(PAGE, FRONT)
def fuzz_prose(text: str) -> None:
    assert prose.fingerprint(text) == prose.fingerprint(f"\n{text}\n")


@target(FRONT, "Text\n", notes.marked(FRONT, ID), "<<<<<<< a\n" + notes.marked("Text", ID))
def fuzz_notes(text: str) -> None:
    while notes.record_named(text) is not None:
        text = notes.unmarked(text)
    text = text.strip("\n").rstrip() + "\n"  # as a proposal is stored
    if text.strip() and notes.record_named(text) is None:
        assert notes.record_named(marked := notes.marked(text, ID)) == ID and notes.unmarked(marked) == text


@target(POLICY, 'a.b = {c = [1.5, -0x1, 1979-05-27T07:32:00Z]}\n[[d."e"]]\nf = """\\u00e9\\\n g"""\nh = \'\'\'i\'\'\'')
def fuzz_toml(text: str) -> None:
    data = json.loads(json.dumps(toml.loads(text)))
    lines = toml.KeyLines(text)
    assert all(lines.line((key,)) <= text.count("\n") + 1 for key in data)


@target(POLICY)
def fuzz_policy(text: str) -> None:
    policy.parse(text)


@target(lock.dumps([Pack("a", "../a", "v1", "b", "0" * 40, {".memory/c.md": "0" * 64})]))
def fuzz_lock(text: str) -> None:
    packs = lock.build(lock.validated(text))
    assert lock.build(lock.validated(lock.dumps(packs))) == packs


@target("DIRC\0\0\0\2\0\0\0\1" + "\0" * 62 + "a\0" + "\0" * 28, "DIRC\0\0\0\4\0\0\0\2" + ("\0" * 63 + "a\0") * 2)
def fuzz_gitindex(text: str) -> None:
    gitindex.index_paths(text.encode("latin-1"), 20)


@target('[submodule "a"]\n\tpath = "a \\"b" ; c\n\tpath\n')
def fuzz_gitconfig(text: str) -> None:
    gitfiles.config_values(text, "path")


@target('<?xml version="1.0" encoding="UTF-8"?><!DOCTYPE a []><a x="1"><b>&oslash;<![CDATA[c]]></b><!-- d --></a>')
def fuzz_xmltext(text: str) -> None:
    xmltext.elements(text, ("a", "b"))


@target("-include a.mk\nA := 1\nb %.o $(C):: d \\\n e\n\tf\n")
def fuzz_makefile(text: str) -> None:
    parsed = makefile.parse(text)
    assert all(map(parsed.may_have, parsed.recipes))
    parsed.may_have("a.o")


@target("*** Update File: a\n*** Move to: b\n *** Add File: c", "cat 'a' | sed -n 1p b; ls")
def fuzz_toolcalls(text: str) -> None:
    assert all([*patched_paths(text), *commands.named_files(text, "/nowhere")])


@target("A=1 pnpm -r --filter a run test --watch && (cd b; npx prettier --write 'c d') | tee e")
def fuzz_shell(text: str) -> None:
    for step in shell.steps(text)[:20]:
        shell.watches(step), shell.rewrites(step), shell.is_risky(step), shell.does(step, "test")


@target("ghp_" + "a1B2c3" * 6, "db://a:b1C2d3e@f", "a@b.cc +1 555 010 0000 4242 4242 4242 4242")
def fuzz_secrets(text: str) -> None:
    assert (secrets.redact(text) == text) == (not list(secrets.find(text)))
    secrets.personal(text)


def memory(text: str, why: str = "Seen", cue: str = "a") -> memoryv1.MemoryV1:
    return memoryv1.MemoryV1({"schema": memoryv1.SCHEMA, "id": "a"}, text, [cue], ["`b`"], why, ("@memory:c", "d"))


@target("Text\0Seen", PAGE + "\0Seen", memoryv1.dumps(memory(PAGE)))
def fuzz_memoryv1(text: str) -> None:
    with contextlib.suppress(FormatError):
        memoryv1.loads(text)
    body, _, why = text.partition("\0")
    if body.strip():
        written = memoryv1.dumps(before := memory(body.strip(), " ".join(why.split()) or "Seen"))
        try:
            after = memoryv1.loads(written)
        except FormatError as error:
            raise AssertionError(written) from error
        assert (after.text, after.key, after.cues) == (before.text, before.key, before.cues)


@target('{\n  "a": [1, {"b": "]"}],\n\t"a": {}, "c": [ ]\n}')
def fuzz_jsonedit(text: str) -> None:
    try:
        before = json.loads(text, parse_constant=str)
    except (ValueError, RecursionError):
        return
    for key, value in before.items() if isinstance(before, dict) and "new" not in text else ():
        if isinstance(value, list | dict):
            step, grown = (len(value), [*value, [1]]) if isinstance(value, list) else ("new", {**value, "new": [1]})
            added = jsonedit.append_member(text, (key,), [1], "new" if step == "new" else None)
            assert json.loads(added, parse_constant=str) == {**before, key: grown}
            assert json.loads(jsonedit.remove_member(added, (key, step)), parse_constant=str) == before


@target('{"a": [1, "//",], /* b */ "c": {},} // d')
def fuzz_relaxed_json(text: str) -> None:
    assert len(jsonedit.strict(text)) == len(text)
    jsontext.loads_relaxed(text)


@target(*STORED)
def fuzz_records(text: str) -> None:
    """The id is made right, so that the fields are reached."""
    with contextlib.suppress(ValueError, RecursionError):
        if isinstance(value := json.loads(text), dict):
            text = json.dumps(records.identified(value, ID))
    folder, read = ("events", records.as_event) if '"action"' in text else ("records", records.as_record)
    name = text.partition('"id": "')[2][: records.ID_LENGTH]
    records.stored(read(records.parse(text, folder, name)))


@cache
def scratch_repository() -> Path:
    root = shutil.copytree(SAMPLE, Path(SCRATCH.name, "repository"), ignore=shutil.ignore_patterns(".review"))
    os.environ.update(RULEWALK_DEBUG="1", RULEWALK_ROOT=str(root), HOME=SCRATCH.name)
    subprocess.run(["git", "init", "-q", root], check=True)
    return root


@target(*(json.dumps({key: value}) for text in STORED for key, value in json.loads(text).items() if key != "id"))
def fuzz_store(text: str) -> None:
    """An approved note with these fields changed in its record and events, read by each command."""
    try:
        changes = dict(json.loads(text))
    except (ValueError, TypeError, RecursionError):
        return
    root, ids = scratch_repository(), list[str]()
    shutil.rmtree(root / ".memory/.review", ignore_errors=True)
    for name in (ID, "a19d8d200fbd", "a1911600b3df", "a19c4ba1d56c"):
        value = json.loads(next(text for text in STORED if f'"id": "{name}"' in text))
        value |= {"record": ids[0], "follows": ids[1:]} if ids else {}
        value = records.identified({key: changes.get(key, item) for key, item in value.items()}, ID)
        path = root / ".memory/.review" / ("events" if ids else "records") / ID[:3] / f"{value['id']}.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(value))
        ids.append(value["id"])
    (root / "services/pay/.memory/retries.md").write_text(notes.marked("Retries stop at three.\n", ids[0]))
    calls = ("memory list", f"memory show {ids[0]}", "memory log", "memory recall retries", "check")
    with contextlib.redirect_stdout(sink := io.TextIOWrapper(io.BytesIO())), contextlib.redirect_stderr(sink):
        for call in (*(call.split() for call in calls), ["show", "@memory:retries", f"{root}/services/pay/a.py"]):
            app.run(call + ["--json"] * (len(text) % 2))


MANIFESTS = {
    "package.json": '{"name": "a", "packageManager": "yarn@4", "workspaces": ["a/*", "!a/@(b|c)", "{a,b}/!(c)/**"]}',
    "pnpm-workspace.yaml": "packages:\n  - 'a/**'\n  - '!b'\n",
    "lerna.json": '{"packages": ["a/*",], /* b */} // c',
    "pyproject.toml": '[project]\nname = "a"\n[tool.uv.workspace]\nmembers = ["a/*"]\nexclude = ["a/b"]',
    "setup.cfg": "[metadata]\nname = a\n",
    "setup.py": "setup(name='a')",
    "Cargo.toml": '[package]\nname = "a"\n[dependencies]\nb = {path = "a/b"}\nc.workspace = true\n[workspace]\n'
    'members = ["a/*"]\nexclude = ["b"]\ndependencies.c.path = "a"',
    "go.work": 'use (\n\t./a // b\n\t"a/b"\n)\n',
    "pom.xml": "<project><artifactId>a</artifactId><modules><module>a/pom.xml</module></modules></project>",
    "settings.gradle": "rootProject.name = 'a' // b\ninclude ':a:b', 'c'\nproject(':c').projectDir = file(\"$d/a\")",
    "a.sln": 'Project("{a}") = "b", "a\\a.csproj", "{c}"',
    "a.slnx": '<Solution><Project Path="a/a.csproj"/></Solution>',
    "MODULE.bazel": 'module(name = "a")',
    "pubspec.yaml": "name: a\nworkspace:\n  - a/*\n",
    "melos.yaml": "name: a\npackages:\n  - a/**\nignore:\n  - a/b\n",
    "rush.json": '{"projects": [{"packageName": "a", "projectFolder": "a/b"}]} // c',
    "deno.jsonc": '{"name": "a", "workspace": {"members": ["./a/*"]}}',
    "composer.json": '{"name": "a/b", "repositories": [{"type": "path", "url": "a/*"}]}',
    "mix.exs": 'def project do\n  [app: :a, apps_path: "a", apps: [:b]] # c\nend',
}


class MemoryTree(Tree):
    def __init__(self, files: dict[str, str]) -> None:
        super().__init__()
        self._files = files

    def _list(self, directory: str) -> dict[str, str]:
        paths = {step for path in self._files for step in lineage(path)[:-1] if split(step)[0] == directory}
        return {split(path)[1]: FILE if path in self._files else DIRECTORY for path in paths}

    def _read(self, path: str, limit: int) -> bytes:
        return self._files[path].encode()


@target(*(f"{name}\n{text}" for name, text in MANIFESTS.items()))
def fuzz_workspaces(text: str) -> None:
    """The first line names a manifest, which stands in the root and in two folders."""
    name, _, text = text.partition("\n")
    if name in MANIFESTS:
        members = dict.fromkeys(("a/b/package.json", "a/a.csproj", "a/go.mod"), "{}")
        tree = MemoryTree({**members, name: text, f"a/{name}": text, f"a/b/{name}": MANIFESTS[name]})
        folders = [Folder(tree, path) for path in (ROOT, "a", "a/b", "c")]
        for folder, ecosystem in ((f, e) for f in folders for e in ecosystems.present(f.entries)):
            ecosystem.manifests(folder)
            for workspace in ecosystem.workspaces(folder, []):
                for member in folders[folders.index(folder) : 3]:
                    workspace.includes(member), workspace.reaches and workspace.reaches(member)


def main() -> None:
    if len(sys.argv) < 2 or sys.argv[1] not in TARGETS:
        sys.exit(f"usage: fuzz.py TARGET [libFuzzer flags]\ntargets: {' '.join(TARGETS)}")
    function, seeds = TARGETS[sys.argv[1]]
    corpus = Path(SCRATCH.name, "corpus")
    corpus.mkdir()
    for number, seed in enumerate(seeds):
        (corpus / str(number)).write_bytes(seed.encode())

    def run(data: bytes) -> None:
        with contextlib.suppress(FormatError):
            function(data.decode("latin-1") if function is fuzz_gitindex else encoding.decode(data)[0])

    flags = sys.argv[2:]
    names_inputs = any(not flag.startswith("-") for flag in flags)
    atheris.Setup([sys.argv[0], *flags, *[str(corpus)] * (not names_inputs)], run)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
