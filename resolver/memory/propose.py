"""Checks what someone wants remembered, takes its evidence from the code, and stores it as a record."""

import hashlib
import os
import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from resolver.formats import encoding, frontmatter, jsontext, markdown, notes, prose, records
from resolver.memory.session import MemorySession, refuse_secrets
from resolver.model import memory as m
from resolver.model import shortcuts
from resolver.model.documents import RECORD_MARK
from resolver.model.errors import FormatError, Refused, UnusableError, UsageError
from resolver.model.memory import Evidence, MemoryRefusal, Proposal, RecordState
from resolver.model.paths import is_private, normalise
from resolver.model.policy import is_pack_file
from resolver.model.shortcuts import Shortcut
from resolver.model.views import NoteFile
from resolver.system import clock
from resolver.workspace.freshness import MAX_EVIDENCE_BYTES, whole_file_hash
from resolver.workspace.repository import Repository
from resolver.workspace.tree import DIRECTORY

MAX_NOTE, MAX_TEXT, MAX_WHY = 4_000, 64_000, 2_000
MAX_CUES, MAX_CUE = 3, 120
MAX_EVIDENCE, MAX_EXCERPT = 20, 16_000
MAX_IN_SHARED_FOLDER = 8
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 7 * 86_400, "y": 365 * 86_400}
_TTL = re.compile(r"([0-9]{1,9}) ?([smhdwy]?)(?:(?<=d)ays?|(?<=w)eeks?|(?<=h)ours?)?")
_RANGE = re.compile(r"(.+?)(?::|#(?=L))L?(\d{1,9})(?:[-:]L?(\d{1,9}))?", re.DOTALL)
_UNPORTABLE = re.compile(r"(?i)(?:con|prn|aux|nul|com\d|lpt\d)(?:\..*)?|.*[. ]|node_modules")


class ProposalInput(NamedTuple):
    shortcut: Shortcut
    package: str
    text: str
    why: str
    type: str = "fact"
    cues: Sequence[str] = ()
    evidence: Sequence[Evidence] = ()
    ttl: int | None = None
    absorbs: Sequence[str] = ()
    tool: str | None = None
    """Set where rulewalk wrote the text. It then counts as an agent's, whoever ran the command."""
    sealed: bool = False


class Stored(NamedTuple):
    id: str
    state: str
    is_new: bool


def propose(session: MemorySession, given: ProposalInput, again: bool = False) -> Stored:
    """The same proposal twice adds nothing. With `again`, one that was turned down is proposed anew."""
    return propose_all(session, [given], again)[0]


def propose_all(session: MemorySession, inputs: Sequence[ProposalInput], again: bool = False) -> list[Stored]:
    distinct = {}
    for given in inputs:
        record = _checked(session, given)
        distinct[record.shortcut.key, record.package, _claim(record)] = (record, given.sealed)
    stored = []
    for record, sealed in distinct.values():
        file = session.views.file(record.shortcut, record.package)
        known = _same_as(record, file, again, sealed or file.history.is_sealed)
        if known:
            stored.append(Stored(known.record.id, known.state, is_new=False))
        else:
            stored.append(Stored(store(session, record, file, sealed), m.PROPOSED, is_new=True))
    return stored


def store(session: MemorySession, record: Proposal, file: NoteFile, sealed: bool) -> str:
    """Returns its id. Every later version of a sealed note is sealed too."""
    if not (sealed or file.history.is_sealed):
        return session.journal.add(record._replace(v=_format_for(session, file)))
    if not record.shortcut.is_note:
        raise Refused(f"{record.shortcut} loads for everyone, so it cannot be sealed; propose it as a note")
    return session.journal.add(session.sealed(record._replace(v=m.SEALED_VERSION)))


def parse_key(written: str) -> Shortcut:
    refuse_secrets("the key", written)
    try:
        return shortcuts.parse(written)
    except FormatError as error:
        raise UsageError(error.cause) from None


def parse_ttl(ttl: str | None) -> int | None:
    """In seconds."""
    if ttl is None:
        return None
    match = _TTL.fullmatch(ttl.strip().lower())
    if match:
        seconds = int(match[1]) * _UNITS[match[2] or "d"]
        if 0 < seconds <= 100 * _UNITS["y"]:
            return seconds
    raise UsageError(f"the TTL is '{ttl}'; write a length above zero, such as 12h, 30d, 6w or 1y")


def expiry(ttl: int | None) -> str | None:
    return clock.now(ttl) if ttl else None


def checked_text(shortcut: Shortcut, written: str) -> str:
    text = jsontext.well_formed(written).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    text = notes.unmarked(text).strip("\n").rstrip()
    limit, remedy = MAX_TEXT, "shorten it"
    if shortcut.is_note:
        limit, remedy = MAX_NOTE, "a note is one claim: propose each on its own"
    if len(text) > limit:
        raise Refused(f"the text has {len(text):,} characters, and {shortcut} may have {limit:,}; {remedy}")
    if notes.record_named(text):
        raise Refused(f"the text has more than one line that starts with {RECORD_MARK}; take them out")
    refuse_secrets("the text", text)
    if not markdown.has_text(frontmatter.split(text).body):
        raise MemoryRefusal("the text is empty", m.INVALID_INPUT, "empty-text")
    return text + "\n"


def must_be_writable(repository: Repository, file: NoteFile) -> None:
    package = file.history.package
    if file.problem:
        raise Refused(file.problem, m.CONFLICT)
    if repository.tree.kind(package) != DIRECTORY or jsontext.well_formed(file.path) != file.path:
        raise MemoryRefusal(f"there is no directory {package}", m.CONFLICT, "no-package")
    if is_pack_file(package):
        raise Refused(f"{package} is the copy of a pack, which is read-only; change it where the pack comes from")
    if shortcuts.in_context_folder(package) or ".git" in package.split("/"):
        raise Refused(f"{package} is not a package; name the directory that the text is about")
    if file.text is None:
        for name in file.history.shortcut.stem.split("/"):
            if _UNPORTABLE.fullmatch(name) or len(name.encode()) > 200 or not name.isprintable():
                raise Refused(f"{name!r} cannot be a file's name on every system; choose another key")


def _checked(session: MemorySession, given: ProposalInput) -> Proposal:
    text = checked_text(given.shortcut, given.text)
    why = given.why.strip()
    cues = tuple(dict.fromkeys(" ".join(cue.split()) for cue in given.cues if cue.strip()))
    refuse_secrets("the reason", why)
    refuse_secrets("a cue", "\n".join(cues))
    if not why or len(why) > MAX_WHY:
        raise Refused(f"a proposal needs a reason of at most {MAX_WHY:,} characters: say how you know")
    if len(cues) > MAX_CUES or any(len(cue) > MAX_CUE for cue in cues):
        raise Refused(f"a record takes up to {MAX_CUES} cues, of at most {MAX_CUE} characters each")
    if given.type not in m.TYPES:
        raise Refused(f"the type is {given.type!r}; give one of {', '.join(m.TYPES)}")
    file = session.views.file(given.shortcut, given.package)
    must_be_writable(session.repository, file)
    author = session.actor._replace(agent=given.tool or session.actor.agent)
    branch, head = session.branch_and_head
    record = Proposal("", given.shortcut, given.package, text, why, given.type, cues, author, clock.now(), branch, head)
    return record._replace(
        evidence=tuple(dict.fromkeys(given.evidence)),
        ttl=given.ttl,
        expires=expiry(given.ttl),
        base=file.fingerprint,
        absorbs=tuple(given.absorbs),
    )


def _format_for(session: MemorySession, file: NoteFile) -> int:
    """Version 1, which every release reads, until its folder is full. A key stays in the version that it began in."""
    history = file.history
    if history.entries:
        return min(m.FORMAT_VERSION, *(entry.record.v for entry in history.entries))
    name = records.bucket_for(history.shortcut, history.package, 1)
    if len(session.views.store.bucket(name).records) + session.journal.records_added[name] < MAX_IN_SHARED_FOLDER:
        return 1
    return m.FORMAT_VERSION


def _claim(record: Proposal) -> object:
    """Equal for two records that say the same."""
    cited = frozenset((e.path, e.digest, " ".join((e.excerpt or "").split())) for e in record.evidence)
    cues = frozenset(unicodedata.normalize("NFC", cue) for cue in record.cues)
    return _wording(record.text), cited, record.type, cues, record.ttl, record.absorbs


def _wording(text: str | None) -> str | None:
    """Equal for two texts that differ only in formatting, or in how their accents are encoded."""
    return prose.fingerprint(unicodedata.normalize("NFC", text or ""))


def _same_as(record: Proposal, file: NoteFile, again: bool, sealed: bool) -> RecordState | None:
    """The record that says the same: one that waits, is in force, or was turned down with nothing changed since."""
    for entry in reversed(file.history.entries):
        if bool(entry.record.sealed) != sealed:
            continue
        as_it_stands = entry.record._replace(text=entry.text, evidence=entry.evidence)
        if _claim(record) not in (_claim(entry.record), _claim(as_it_stands)):
            continue
        same_base = entry.record.base == record.base
        if entry.state == m.CONTESTED or (entry.state == m.PROPOSED and same_base):
            return entry
        if entry.state == m.ACCEPTED and _wording(record.text) == _wording(file.text):
            return entry
        if not again and same_base and entry.state in (m.REJECTED, m.REVOKED):
            return entry
    return None


def cite_all(session: MemorySession, written: Sequence[str], package: str) -> list[Evidence]:
    if len(written) > MAX_EVIDENCE:
        raise Refused(f"a record takes up to {MAX_EVIDENCE} pieces of evidence; keep those that prove it")
    return [cite(session.repository, item, session.locator.cwd, package) for item in written]


def cite(repository: Repository, written: str, cwd: str, package: str) -> Evidence:
    """`PATH[:FROM[-TO]]`. The path is tried from the current directory, the root and the package."""
    name, lines = written.strip().replace("\\", "/"), None
    match = _RANGE.fullmatch(name)
    if match:
        name, lines = match[1], (int(match[2]), int(match[3] or match[2]))
    if "\0" in name:
        raise Refused("a path of evidence holds a NUL byte")
    paths = [repository.root.inside(os.path.join(cwd, name))]
    if not os.path.isabs(name):
        paths += [normalise(name), normalise(name, package)]
    for path in paths:
        if path and repository.tree.kind(path):
            return evidence_at(repository, path, lines)
    where = "does not exist" if paths[0] else "is outside the root"
    raise Refused(f"the evidence {name} {where}; cite a file in the repository as PATH:FROM-TO")


def evidence_at(repository: Repository, path: str, lines: tuple[int, int] | None) -> Evidence:
    path, sha256, rows = read_cited(repository, path)
    first, last = lines or (1, len(rows))
    if not 1 <= first <= last <= len(rows):
        raise Refused(f"{path} has lines 1 to {len(rows):,}, so {first}-{last} is no range in it")
    excerpt = "\n".join(rows[first - 1 : last])
    cited = Evidence(path, lines, sha256, excerpt, None)
    if not excerpt.strip():
        raise Refused(f"{cited} is blank, so it proves nothing; cite the lines that do")
    if len(excerpt) > MAX_EXCERPT or "\0" in excerpt:
        if lines:
            raise Refused(f"{cited} is over {MAX_EXCERPT:,} characters of text; cite the few lines that matter")
        return cited._replace(excerpt=None, digest=whole_file_hash(excerpt))
    refuse_secrets(f"the evidence {cited}", excerpt)
    return cited


def whole_file(repository: Repository, path: str) -> Evidence:
    """Evidence that keeps no excerpt."""
    path, sha256, rows = read_cited(repository, path)
    return Evidence(path, None, sha256, None, whole_file_hash("".join(rows)))


def read_cited(repository: Repository, path: str) -> tuple[str, str, list[str]]:
    """The real path, hash and lines of a file that may be cited."""
    try:
        path = repository.tree.follow(path)
        if is_private(path):
            raise Refused(f"{path} may hold credentials, so it is not evidence; cite the code that reads it")
        if repository.tree.is_ignored(path, False):
            raise Refused(f"git ignores {path}, so teammates cannot check it; cite a tracked file")
        if shortcuts.in_context_folder(path) and "/.review/" in path:
            raise Refused(f"{path} is part of the review store; cite the code")
        data = repository.tree.read(path, MAX_EVIDENCE_BYTES)
    except UnusableError as error:
        raise Refused(f"the evidence {path} {error.cause}") from None
    text, _ = encoding.decode(data)
    return path, hashlib.sha256(data).hexdigest(), text.removesuffix("\n").split("\n")
