"""What ten times as much costs, of the things that rulewalk itself stores: packs, tokens, counts and the inbox."""

import itertools
import json
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

import repositories as made
from timing import Call, Row, first_edit, without_cache

from resolver.formats import lock
from resolver.model.documents import sha256
from resolver.model.policy import LOCK_FILE, Pack

_PATH = "packages/p1/a.ts"
_TEXT = "A secret never reaches a log.\n"


def rows(scratch: Path) -> Iterator[Row]:
    def tenfold(work: str, call_with: Callable[[Path, int], Call], count: int) -> Row:
        few, many = (call_with(scratch, size) for size in (count, count * 10))
        if "hook" in many.words:
            return Row(work, many, "itself at a tenth", few, 10, 300, rounds=3, cpu_seconds=2)
        return Row(work, many, "itself at a tenth", few, 10, rounds=3)

    yield tenfold("`hook claude`, 100 packs, empty cache", packs, 10)
    yield tenfold("`hook claude`, a lock of 9,000 files, empty cache", locked_files, 900)
    yield tenfold("`hook claude`, a stop with 10 MB of text for the inbox", inbox, 1_000_000)
    yield tenfold("`token list`, 5,000 tokens", tokens, 500)
    yield tenfold("`stats`, 50,000 deliveries", counts, 5000)


def packs(scratch: Path, count: int) -> Call:
    files = {f"pack-{n}": [f".engineeringrules/team-{n}.md"] for n in range(count)}
    root = made.create(scratch / f"many-packs-{count}", _with_packs(files))
    return without_cache(first_edit(root, _PATH, b"==> .context-packs/"))


def locked_files(scratch: Path, count: int) -> Call:
    files = {f"pack-{n}": [f".memory/note-{note}.md" for note in range(900)] for n in range(count // 900)}
    root = made.create(scratch / f"locked-files-{count}", _with_packs(files))
    return without_cache(first_edit(root, _PATH, b"Notes in scope"))


def _with_packs(files: dict[str, list[str]]) -> made.Files:
    pinned = [
        Pack(name, f"../{name}", None, None, "0" * 40, dict.fromkeys(paths, sha256(_TEXT)))
        for name, paths in files.items()
    ]
    yield LOCK_FILE, lock.dumps(pinned)
    yield from ((f"{pack.folder}/{path}", _TEXT) for pack in pinned for path in pack.files)


def inbox(scratch: Path, length: int) -> Call:
    root = made.create(scratch / "inbox", [("AGENTS.md", _TEXT)])
    numbers = itertools.count()

    def event() -> bytes:
        text = f"Turn {next(numbers)}. " + "See a://b:c " * (length // 12)
        stop = {"session_id": "inbox", "cwd": str(root), "hook_event_name": "Stop", "last_assistant_message": text}
        return json.dumps(stop).encode()

    call = Call(["rulewalk", "hook", "claude"], root, event, variables={"RULEWALK_AUTO_CAPTURE": "true"})
    _new_file(scratch, call, "inbox/*/*.json")
    return call


def tokens(scratch: Path, count: int) -> Call:
    root = made.create(scratch / f"tokens-{count}", [("AGENTS.md", _TEXT)])
    create = Call(["rulewalk", "token", "create", "--person", "lead@example.com"], root)
    first = _new_file(scratch, create, "workbench/*/*.json")
    text = first.read_text()
    for name in (f"{number:012x}" for number in range(count)):
        first.with_stem(name).write_text(text.replace(first.stem, name))
    return Call(["rulewalk", "token", "list"], root, says=f"{count - 1:012x}".encode())


def counts(scratch: Path, count: int) -> Call:
    root = made.create(scratch / f"counts-{count}", [("AGENTS.md", _TEXT)])
    log = _new_file(scratch, first_edit(root, _PATH, b""), "stats/*.jsonl")
    at, kind, _, paths = json.loads(log.read_text())
    log.write_text("\n".join(json.dumps([at, kind, f"{number:012x}", paths]) for number in range(count)))
    return Call(["rulewalk", "stats", "--json"], root, says=f'"deliveries": {count}'.encode())


def _new_file(scratch: Path, call: Call, pattern: str) -> Path:
    """The file that the call adds to the user's own folders."""
    home = scratch / "home"
    before = set(home.rglob(pattern))
    env = {"HOME": str(home), "PATH": f"{scratch / 'environment/bin'}:/usr/bin:/bin"} | call.variables
    subprocess.run(call.words, cwd=call.cwd, env=env, input=call.stdin(), capture_output=True, check=True)
    (added,) = set(home.rglob(pattern)) - before
    return added
