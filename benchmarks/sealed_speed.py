"""The benchmark's rows for sealed notes."""

import json
import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pyrage
import repositories as made
from timing import BARE, Call, Row, first_edit

from resolver.formats import age, notes, prose, records
from resolver.model import memory
from resolver.model.documents import sha256

_COUNT = 1000
_RECALL = ["rulewalk", "memory", "recall", "word20 word300 word4000"]


def rows(scratch: Path) -> Iterator[Row]:
    root = _repository(scratch)
    with_key = {"RULEWALK_IDENTITY": str(scratch / "sealed.key")}
    warm = Call(_RECALL, root, says=b"current", variables=with_key)
    plain = made.create(scratch / f"notes-{_COUNT}", made.approved_notes(_COUNT))
    cold_plain = _without_index(scratch, Call(_RECALL, plain, says=b"current"))
    for state, call in (("warm", warm), ("no index", _without_index(scratch, warm))):
        yield Row(
            f"`memory recall`, 1,000 sealed notes, {state}", call, "plain ones, no index", cold_plain, 3, rounds=5
        )
    hook = first_edit(root, "packages/open/a.ts", b"==> ")
    resolve = Call(["rulewalk", "resolve", "packages/open/a.ts", "--json"], root, says=b"AGENTS.md")
    for work, call in (("`hook claude`", hook), ("`resolve PATH --json`", resolve)):
        keyed = replace(call, variables=with_key)
        yield Row(f"{work}, with a key and no sealed note in scope", keyed, *BARE, 4, 30)


def _without_index(scratch: Path, call: Call) -> Call:
    """The same call, with its repository's index deleted before each run."""

    def stdin() -> bytes:
        for index in (scratch / "home").rglob(f"{sha256(str(call.cwd))[:32]}*.sqlite"):
            index.unlink()
        return b""

    return replace(call, stdin=stdin)


def _repository(scratch: Path) -> Path:
    root, key = scratch / f"sealed-{_COUNT}", scratch / "sealed.key"
    if not key.exists():
        shutil.rmtree(root, ignore_errors=True)
        key.write_text(str(pyrage.x25519.Identity.generate()))
    public = str(pyrage.x25519.Identity.from_str(key.read_text()).to_public())
    return made.create(root, _sealed_notes(public))


def _sealed_notes(public: str) -> made.Files:
    """The `approved_notes`, sealed."""
    yield "context-rules.toml", f'[review]\nrecipients = ["{public}"]\n'
    yield "packages/open/package.json", '{"name": "open"}'
    yield "packages/open/AGENTS.md", "Start at `a.ts`.\n"
    for path, text in made.approved_notes(_COUNT):
        if f"/{memory.RECORDS}/" in path:
            yield from _sealed(records.as_record(json.loads(text)), public)
        elif ".memory/" not in path:
            yield path, text


def _sealed(plain: memory.Proposal, public: str) -> made.Files:
    words = records.words_to_seal(plain) or ""
    sealing = memory.Sealing(sha256(words), records.recipient_ids([public]), age.encrypt(words, [public]))
    record = records.stored(plain._replace(sealed=sealing, v=memory.SEALED_VERSION))
    fingerprint = prose.fingerprint(sealing.stand_in)
    approval = memory.Event("", memory.APPROVED, record["id"], plain.author, plain.at, None, (), 1, fingerprint)
    event = records.stored(approval._replace(v=memory.SEALED_VERSION))
    yield records.path(record, memory.RECORDS), json.dumps(record)
    yield records.path(event, memory.EVENTS), json.dumps(event)
    yield f"{plain.package}/{plain.shortcut.file}", notes.marked(sealing.stand_in, record["id"])
