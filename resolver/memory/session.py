"""One actor at one repository: the records as they stand, what the actor may do, and the lock for writing."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

from resolver.formats import notes, prose, records, secrets
from resolver.memory.journal import Journal
from resolver.model import memory as m
from resolver.model.documents import MAX_BYTES, sha256
from resolver.model.errors import Refused, UnusableError
from resolver.model.memory import Actor, Event, KeyHistory, MemoryRefusal, RecordState, Sealing
from resolver.model.paths import ROOT, Location, join
from resolver.model.policy import POLICY_FILE
from resolver.model.shortcuts import Shortcut, as_shortcut
from resolver.model.views import NoteFile, RecordView
from resolver.render.style import some
from resolver.system import clock, git, locks
from resolver.workspace.documents import is_followable
from resolver.workspace.file_index import FileIndex
from resolver.workspace.repository import Repository
from resolver.workspace.selection import find_package
from resolver.workspace.store import revoked_record
from resolver.workspace.targets import Locator
from resolver.workspace.worktree import WorkTree

_SHORTEST_ID = 6


class RecordViews:
    """Each record beside its file and the code that it cites."""

    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self.store = repository.context_files.store
        self._files: dict[object, NoteFile] = {}

    def all(self, *states: str) -> list[RecordView]:
        return [self.of(entry) for history in self.store.histories() for entry in history.in_state(*states or m.STATES)]

    def of(self, entry: RecordState) -> RecordView:
        file = self.file(entry.record.shortcut, entry.package)
        withheld = None
        if entry.record.shortcut.is_note:
            withheld = self.store.withholds(entry)
        freshness = self.store.freshness
        holding = tuple(bool(entry.locked) or freshness.holds(cited) for cited in entry.evidence)
        lost = [cited.path for cited, holds in zip(entry.evidence, holding, strict=True) if not holds]
        return RecordView(entry, file, freshness.of(entry), holding, withheld, tuple(map(freshness.file_hash, lost)))

    def named(self, name: str, package: str = ROOT) -> RecordView:
        """By its id or the start of that; or by a key, which stands for its record in force."""
        shortcut = as_shortcut(name)
        if shortcut:
            file = self.file(shortcut, package)
            found = file.history.in_state(m.ACCEPTED, m.CONTESTED) or file.history.in_state(m.PROPOSED)
            found = found or [entry for entry in file.history.entries if entry.record.id == file.revoked]
        else:
            found = self.starting_with(name)
        if len(found) > 1:
            raise Refused(f"'{name}' could be {', '.join(entry.record.id for entry in found)}; give one id")
        if not found and not shortcut and len(name.strip()) < _SHORTEST_ID:
            message = f"there is no record '{name}': an id takes at least {_SHORTEST_ID} characters"
            raise MemoryRefusal(message, m.NOT_FOUND, "no-record")
        if not found:
            raise MemoryRefusal(f"there is no record '{name}' here", m.NOT_FOUND, "no-record")
        return self.of(found[0])

    def starting_with(self, written: str) -> list[RecordState]:
        start = written.strip().lower()
        if len(start) < _SHORTEST_ID or not records.is_id(start.ljust(records.ID_LENGTH, "0")):
            return []
        if records.is_id(start):
            ids = [start]
        else:
            ids = [name for bucket in self.store.buckets_of(start) for name in bucket.by_id if name.startswith(start)]
        found = list(filter(None, map(self.store.entry, ids)))
        if not found:
            for notice in self.store.damage_near(start):
                if f"/{start}" in (notice.path or ""):
                    raise Refused(f"{notice.path} {notice.message}", m.CONFLICT)
        return found

    def packages_with(self, shortcut: Shortcut) -> list[str]:
        """Those that have a record of this key that waits or is in force, or a file for it; else any record."""
        histories = [history for history in self.store.histories() if history.shortcut.key == shortcut.key]
        live = {history.package for history in histories if history.in_state(m.PROPOSED, m.ACCEPTED, m.CONTESTED)}
        directories = FileIndex(self.repository).directories
        live |= {directory for directory in directories if self.repository.context_files.find(directory, shortcut)}
        return sorted(live or {history.package for history in histories})

    def archive(self, name: str) -> tuple[Event, RecordState] | None:
        """The event of this id, if it holds a replaced text, and its record."""
        event = self.store.event(name)
        entry = event and self.store.entry(event.record)
        if not entry:
            return None
        for opened in entry.events:
            is_closed_archive = opened.sealed and opened.action not in (m.EDITED, m.CONFIRMED)
            if opened.id == name and (opened.replaced or is_closed_archive):
                return opened, entry
        return None

    def file(self, shortcut: Shortcut, package: str) -> NoteFile:
        key = (package, shortcut.key)
        if key not in self._files:
            self._files[key] = self._read_files(self.store.history(shortcut, package))
        return self._files[key]

    def _read_files(self, history: KeyHistory) -> NoteFile:
        documents = self.repository.context_files.find(history.package, history.shortcut)
        if not documents:
            return self._read_file(history, self._new_path(history), exists=False)
        file = self._read_file(history, documents[0].path)
        others = [self._read_file(history, other.path) for other in documents if other.real != documents[0].real]
        is_contested = bool(history.in_state(m.CONTESTED))
        twins = [other for other in others if other.text and (is_contested or other.is_stored or other.revoked)]
        return file._replace(twins=tuple(twins))

    def _read_file(self, history: KeyHistory, path: str, exists: bool = True) -> NoteFile:
        tree = self.repository.tree
        try:
            if not is_followable(tree.follow(path)):
                return NoteFile(history, path, problem=f"{path} links to a file that is not Markdown; replace the link")
            if not exists:
                return NoteFile(history, path, is_stored=True)
            written, _ = tree.text(path, MAX_BYTES)
        except UnusableError as error:
            return NoteFile(history, path, problem=f"{path} {error.cause}")
        text = notes.unmarked(written)
        fingerprint = prose.fingerprint(text)
        approved = [entry for entry in history.entries if entry.made(m.APPROVED)]
        by_agents = {prose.fingerprint(m.written(entry.record)) for entry in approved if entry.record.author.agent}
        versions = [version for entry in approved for version in entry.versions]
        is_stored = any(text.strip() == m.written(version).strip() for version in versions)
        for version in versions:
            if version.sealed and prose.fingerprint(version.sealed.stand_in) == fingerprint:
                text = version.text or text
                is_stored = True
        # The marks of a merge conflict are git's writing, not a person's. The text is archived all the same.
        conflicted = bool(history.in_state(m.CONTESTED)) and "\n<<<<<<< " in f"\n{written}"
        protected = fingerprint not in by_agents and not conflicted
        named = notes.record_named(written)
        if history.shortcut.is_note:
            ended = history.in_state(m.REVOKED, m.REJECTED)
            revoked = next((entry.record.id for entry in ended if entry.record.id == named), None)
        else:
            revoked = revoked_record(history, text)
        return NoteFile(history, path, text, fingerprint, named, is_stored, protected, revoked=revoked)

    def _new_path(self, history: KeyHistory) -> str:
        """A new file goes in the folders that are there, whatever their letter case: some disks hold only one."""
        path = history.package
        for name in history.shortcut.file.split("/"):
            spellings = self.repository.tree.spellings(path, name) or [name]
            path = join(path, spellings[0])
        return path


class MemorySession:
    journal: Journal
    """Set while the session is `writing`."""

    def __init__(self, location: Location, actor: Actor) -> None:
        self.actor = actor
        self._identity = location.identity
        self.locator = Locator(location, opens_sealed=True)
        self.root = self.locator.repository.root
        self.views = RecordViews(self.locator.repository)

    @property
    def repository(self) -> Repository:
        return self.views.repository

    @cached_property
    def branch_and_head(self) -> tuple[str | None, str | None]:
        return git.branch(self.root.path), git.head(self.root.path)

    def reload(self) -> None:
        """Forget what was read, to see what has been written since."""
        tree = WorkTree(self.root, self.locator.finder)
        self.views = RecordViews(Repository(self.root, tree, identity=self._identity))

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Hold the repository's lock. If the block raises, all that it wrote is undone."""
        with locks.writing(self.root.path), Journal(WorkTree(self.root, self.locator.finder)) as self.journal:
            self.reload()
            self.repository.faults(fatal=True)
            yield

    def package(self, repo: str | None = None) -> str:
        """The one that `repo` names, or else the one that the call is made in."""
        if repo is not None:
            return find_package(self.locator, repo)
        return self.locator.repository.owner(self.root.inside(self.locator.cwd) or ROOT)

    def package_of(self, name: str, repo: str | None = None) -> str:
        """The package in which a key is meant: `repo`; or the current one; or else the only one that has the key."""
        package = self.package(repo)
        shortcut = as_shortcut(name)
        if shortcut is None or repo is not None:
            return package
        file = self.views.file(shortcut, package)
        if file.text is not None or file.history.in_state(m.PROPOSED, m.ACCEPTED, m.CONTESTED):
            return package
        packages = self.views.packages_with(shortcut)
        if len(packages) > 1 and package not in packages:
            raise Refused(f"{shortcut} is in several packages ({some(packages)}); name one, or give the record's id")
        return packages[0] if len(packages) == 1 else package

    def find(self, name: str, repo: str | None = None) -> RecordView:
        return self.views.named(name, self.package_of(name, repo))

    def is_lead(self) -> bool:
        return bool(self.actor.email) and self.actor.is_lead(self.repository.policy.leads)

    def must_be_person(self, doing: str) -> None:
        if self.actor.agent:
            raise MemoryRefusal(f"only a person may {doing}, and an agent is calling", m.NOT_PERMITTED, "agent")
        if not self.actor.email:
            raise MemoryRefusal("git does not know who you are", m.NOT_PERMITTED, "no-email", doing=doing)

    def must_be_lead(self, doing: str, cause: str = "not-lead") -> None:
        self.must_be_person(doing)
        if not self.is_lead():
            who = f"you are {self.actor.email}; ask {', '.join(self.repository.policy.leads)}"
            raise MemoryRefusal(f"only a lead may {doing}, and {who}", m.NOT_PERMITTED, cause, doing=doing, who=who)

    def event(self, action: str, view: RecordView, why: str | None = None) -> Event:
        """A new event on this record, which follows all that is known of its key."""
        refuse_secrets("the reason", why or "")
        return Event("", action, view.id, self.actor, clock.now(), why, view.file.history.heads, v=view.entry.record.v)

    def sealed(self, item: records.Item) -> records.Item:
        """A record or an event as it can be stored: if it is of the sealed format, with its words encrypted."""
        plaintext = item.v == m.SEALED_VERSION and records.words_to_seal(item)
        if not plaintext:
            return item
        return item._replace(sealed=self.encrypted(plaintext))

    def encrypted(self, plaintext: str) -> Sealing:
        from resolver.formats import age

        recipients = self.recipients()
        return Sealing(sha256(plaintext), records.recipient_ids(recipients), age.encrypt(plaintext, recipients))

    def recipients(self) -> tuple[str, ...]:
        recipients = self.repository.policy.recipients
        if not recipients:
            remedy = f'add their public keys to {POLICY_FILE} as [review] recipients = ["age1..."]'
            raise Refused(f"there are no recipients to seal it to; {remedy}", m.SEALED)
        return recipients


def must_be_open(view: RecordView) -> None:
    if view.entry.locked:
        raise Refused(f"{view.title} ({view.id}) is sealed: {view.entry.locked}", m.SEALED)


def refuse_secrets(where: str, text: str) -> None:
    for kind, start, _ in secrets.find(text):
        if "\n" in text.strip():
            line = text.count("\n", 0, start) + 1
            kind = f"{kind}, on line {line}"
        raise Refused(f"{where} holds {kind}; leave it out, and revoke it if it is real. Nothing was stored")
