"""Adds, updates, lists and removes packs. A change to the copies and the lock happens whole or not at all."""

import contextlib
import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from resolver.formats import encoding, lock
from resolver.model.decisions import HELD, WRITE, Target
from resolver.model.documents import MAX_BYTES
from resolver.model.errors import Refused, UnusableError, UsageError
from resolver.model.paths import ROOT, Location, join, normalise, split
from resolver.model.policy import LOCK_FILE, PACKS_FOLDER, Pack
from resolver.model.spelling import did_you_mean
from resolver.render.style import some
from resolver.resolution.engine import Engine
from resolver.system import cache, files, locks
from resolver.workspace import pack_source, packs
from resolver.workspace.pack_source import FetchedPack
from resolver.workspace.planned_tree import PlannedTree
from resolver.workspace.repository import Repository
from resolver.workspace.root import Root
from resolver.workspace.targets import Locator
from resolver.workspace.tree import DIRECTORY, FILE
from resolver.workspace.worktree import WorkTree

_NAME = r"[A-Za-z0-9]([A-Za-z0-9._-]{0,62}[A-Za-z0-9])?"


class ChangedFile(NamedTuple):
    """The lock, or a file of a copy. None stands for no file."""

    path: str
    before: str | None
    after: str | None


class PackChange(NamedTuple):
    name: str
    before: Pack | None
    after: Pack | None
    files: list[ChangedFile]
    newer_tag: str | None = None
    """For a pack that stays at a version tag."""


class PackChanges(NamedTuple):
    changes: list[PackChange]
    remarks: list[str]
    files: Sequence[ChangedFile] = ()
    """Those of every pack, and the lock."""


class PackStatus(NamedTuple):
    pack: Pack
    is_modified: bool
    """Whether the copy differs from the lock."""
    newer_commit: str | None = None
    newer_tag: str | None = None


def add(
    location: Location,
    agent: str | None,
    url: str,
    ref: str | None = None,
    name: str | None = None,
    path: str | None = None,
    dry_run: bool = False,
) -> PackChanges:
    """Copy a pack into the repository, and pin it. `agent` is None when a person is acting."""
    _refuse_agents(agent, dry_run)
    root = Locator(location).repository.root
    url = _from_root(url.strip(), location.cwd, root)
    folder = _folder(path)
    wanted = Pack(_name(name, folder or pack_source.without_password(url)), url, ref, folder, "", {})
    with _opened(root) as (tree, pinned):
        for other in pinned:
            if other.name.lower() == wanted.name.lower():
                remedy = f"run rulewalk pack update {other.name}, or give this one another --name"
                raise Refused(f"there is a pack called {other.name} already; {remedy}", "conflict")
        fetched = pack_source.fetch(root, wanted)
        if fetched.pack.url != url:
            fetched.remarks.append("the URL is stored without its user and password; give git a credential helper")
        if os.path.isabs(url) or url.startswith("file:"):
            fetched.remarks.append("the URL is a path on this machine, so others may not be able to update the pack")
        return _apply(root, tree, pinned, {wanted.name: fetched}, dry_run)


def update(
    location: Location, agent: str | None, names: Sequence[str] = (), ref: str | None = None, dry_run: bool = False
) -> PackChanges:
    """Fetch the named packs again, or all of them. This also restores a copy that was edited."""
    _refuse_agents(agent, dry_run)
    root = Locator(location).repository.root
    with _opened(root) as (tree, pinned):
        chosen = [_named(pinned, name) for name in dict.fromkeys(names)] or pinned
        if ref is not None:
            if len(chosen) != 1:
                raise UsageError("--ref is for one pack; name it, as in rulewalk pack update NAME --ref REF")
            chosen = [chosen[0]._replace(ref=ref)]
        fetched: dict[str, FetchedPack | None] = {pack.name: pack_source.fetch(root, pack) for pack in chosen}
        tags = {pack.name: pack_source.latest(root, pack)[1] for pack in chosen if _stays_at_a_version(pack, pinned)}
        done = _apply(root, tree, pinned, fetched, dry_run)
    return done._replace(changes=[change._replace(newer_tag=tags.get(change.name)) for change in done.changes])


def _stays_at_a_version(pack: Pack, pinned: list[Pack]) -> bool:
    return pack in pinned and pack_source.version_tag(pack) is not None


def remove(location: Location, agent: str | None, name: str, dry_run: bool = False) -> PackChanges:
    _refuse_agents(agent, dry_run)
    root = Locator(location).repository.root
    with _opened(root) as (tree, pinned):
        return _apply(root, tree, pinned, {_named(pinned, name).name: None}, dry_run)


def statuses(location: Location) -> list[PackStatus]:
    """Every pack, farthest first. It needs no network."""
    tree = Locator(location).repository.tree
    return [PackStatus(pack, bool(packs.differences(tree, pack))) for pack in packs.pinned(tree)]


def outdated(location: Location) -> list[PackStatus]:
    """The packs whose ref has moved, or that are pinned to a version tag that a newer one follows."""
    root = Locator(location).repository.root
    found = []
    for status in statuses(location):
        pack = status.pack
        commit, tag = pack_source.latest(root, pack)
        # Most commits of a repository that holds a pack in one folder leave that folder alone.
        if commit != pack.commit and not (pack.path and pack_source.fetch(root, pack).pack.files == pack.files):
            status = status._replace(newer_commit=commit)
        if status.newer_commit or tag:
            found.append(status._replace(newer_tag=tag))
    return found


def _refuse_agents(agent: str | None, dry_run: bool) -> None:
    if agent and not dry_run:
        raise Refused("only a person may change the packs; an agent may list them, or use --dry-run", "not-permitted")


def _from_root(url: str, cwd: str, root: Root) -> str:
    """A relative path is stored from the root, so that it means the same wherever the next call is made."""
    if not url or url.startswith("-") or os.path.isabs(url) or not pack_source.is_local(url):
        return url
    path = os.path.relpath(os.path.join(cwd, url), root.path).replace(os.sep, "/")
    return path if path.startswith(".") else f"./{path}"


def _folder(written: str | None) -> str | None:
    if written is None:
        return None
    path = normalise(written)
    if path is None or re.match(r"[/\\]|\w:", written):
        raise UsageError(f"--path '{written}' leaves the pack's repository; write it from the top of that, with no ..")
    return None if path == ROOT else path


def _name(given: str | None, source: str) -> str:
    """By default, the last part of the folder or URL."""
    if given is None:
        last = re.split(r"[/\\:]", source.rstrip("/\\").removesuffix(".git").rstrip("/\\"))[-1]
        return re.sub(r"[^A-Za-z0-9._-]+", "-", last)[:64].strip("._-") or "pack"
    if not re.fullmatch(_NAME, given):
        raise UsageError(f"a pack cannot be called {given!r}; use up to 64 letters and digits, with . _ or - between")
    return given


def _named(pinned: list[Pack], name: str) -> Pack:
    for pack in pinned:
        if pack.name.lower() == name.lower():
            return pack
    hint = did_you_mean(name, [pack.name for pack in pinned]) or "; rulewalk pack list shows the packs"
    raise UsageError(f"there is no pack called '{name}'{hint}")


@contextlib.contextmanager
def _opened(root: Root) -> Iterator[tuple[WorkTree, list[Pack]]]:
    """The tree and its lock, read once no other rulewalk is writing."""
    with locks.writing(root.path):
        tree = WorkTree(root)
        for name, kind in ((LOCK_FILE, FILE), (PACKS_FOLDER, DIRECTORY)):
            if tree.kind(name) not in (None, kind):
                raise Refused(f"{name} is not a plain {kind}; replace it with one, or remove it", "conflict")
        pinned = packs.pinned(tree)
        copies = [join(pack.folder, name) for pack in pinned for name in pack.files]
        if not all(tree.is_on_disk(path) for path in (LOCK_FILE, *copies) if tree.kind(path)):
            remedy = f"run git sparse-checkout add {PACKS_FOLDER}"
            raise Refused(f"the packs are outside this sparse checkout; {remedy}", "conflict")
        yield tree, pinned


def _apply(
    root: Root, tree: WorkTree, pinned: list[Pack], wanted: dict[str, FetchedPack | None], dry_run: bool
) -> PackChanges:
    """Give each named pack its new content, or with None remove it."""
    before = {pack.name: pack for pack in pinned}
    after = dict(before)
    changes = []
    remarks = []
    for name, fetched in wanted.items():
        contents = {}
        if fetched:
            after[name] = fetched.pack
            contents = fetched.contents
            remarks += [f"{name}: {remark}" for remark in fetched.remarks]
        else:
            del after[name]
        changes.append(PackChange(name, before.get(name), after.get(name), _changed_files(tree, name, contents)))
    if not any(change.files or change.before != change.after for change in changes):
        return PackChanges(changes, remarks)
    changed = [file for change in changes for file in change.files]
    changed += _changed_lock(tree, list(after.values()))
    planned = PlannedTree(root, {file.path: file.after for file in changed})
    effects = _effects(Repository(root, tree), Repository(root, planned), list(wanted), dry_run)
    try:
        remarks += [remark for change in changes for remark in _keep_edits(tree, change, dry_run)]
        if not dry_run:
            _write(tree, {change.name: wanted[change.name] for change in changes if change.files}, list(after.values()))
    except OSError as error:
        message = f"the packs cannot be written ({error.strerror}); nothing was changed"
        raise Refused(message, "write-failed") from None
    return PackChanges(changes, remarks + effects, changed)


def _changed_lock(tree: WorkTree, pinned: list[Pack]) -> Iterator[ChangedFile]:
    old = new = None
    if tree.kind(LOCK_FILE):
        old, _ = tree.written_text(LOCK_FILE, lock.MAX_BYTES)
    if pinned:
        new = lock.dumps(pinned)
    if old != new:
        yield ChangedFile(LOCK_FILE, old, new)


def _changed_files(tree: WorkTree, pack_name: str, contents: dict[str, bytes]) -> list[ChangedFile]:
    folder = join(PACKS_FOLDER, pack_name)
    old = {name: _text(tree, join(folder, name)) for name in packs.copied_files(tree, folder)}
    new = {name: encoding.decode_written(data)[0] for name, data in contents.items()}
    changed = [name for name in sorted({*old, *new}) if old.get(name) != new.get(name)]
    return [ChangedFile(join(folder, name), old.get(name), new.get(name)) for name in changed]


def _text(tree: WorkTree, path: str) -> str:
    with contextlib.suppress(UnusableError):
        if tree.kind(path) == FILE:
            return tree.written_text(path, MAX_BYTES)[0]
    return "(not a text file)\n"


def _keep_edits(tree: WorkTree, change: PackChange, dry_run: bool) -> Iterator[str]:
    """What someone wrote in the copy is about to be replaced, so it is put aside first."""
    old = change.before or change.after
    assert old
    if change.before is None:
        old = old._replace(files={})
    edited = {notice.path for notice in packs.differences(tree, old)}
    paths = [file.path for file in change.files if file.path in edited and tree.kind(file.path) == FILE]
    if paths and dry_run:
        yield f"{some(paths)} had been edited here; what is there would be put aside"
    elif paths:
        place = cache.user_state_folder("replaced")
        os.makedirs(place, exist_ok=True)
        kept = tempfile.mkdtemp(prefix=f"{change.name}-", dir=place)
        for path in paths:
            os.makedirs(os.path.join(kept, split(path)[0]), exist_ok=True)
            shutil.copyfile(tree.absolute(path), os.path.join(kept, path))
        yield f"{some(paths)} had been edited here; what was there is kept in {kept}"


def _write(tree: WorkTree, copies: dict[str, FetchedPack | None], pinned: list[Pack]) -> None:
    """New copies are made aside and swapped in. The lock goes last, and a failure undoes the swaps."""
    top = tree.absolute(PACKS_FOLDER)
    with contextlib.ExitStack() as cleanup, contextlib.ExitStack() as undo:
        os.makedirs(top, exist_ok=True)
        cleanup.callback(files.prune, top, tree.absolute(ROOT))
        aside = cleanup.enter_context(tempfile.TemporaryDirectory(prefix=".unfinished-", dir=top))
        moves = []
        for name, fetched in copies.items():
            folder = os.path.join(top, name)
            if os.path.lexists(folder):
                moves.append((folder, os.path.join(aside, f"old-{name}")))
            if fetched:
                staged = os.path.join(aside, f"new-{name}")
                for path, data in fetched.contents.items():
                    files.write(os.path.join(staged, path), data, parents=True)
                moves.append((staged, folder))
        for source, destination in moves:
            os.rename(source, destination)
            undo.callback(os.rename, destination, source)
        if pinned:
            files.write(tree.absolute(LOCK_FILE), lock.dumps(pinned).encode())
        else:
            os.unlink(tree.absolute(LOCK_FILE))
        undo.pop_all()


def _holds(repository: Repository) -> set[tuple[str, str]]:
    """Each shortcut with a package in which its absence holds a write."""
    targets = [Target(package.path, True) for package in repository.packages.scan()[0]]
    decisions = [outcome.decision for outcome in Engine(repository, WRITE).resolve(targets).outcomes]
    return {(str(decision.shortcut), decision.package) for decision in decisions if decision.verdict == HELD}


def _effects(before: Repository, after: Repository, names: list[str], dry_run: bool) -> list[str]:
    """What the person may not expect: new holds, a file of the pack that never loads, and a copy that git ignores."""
    remarks = []
    held = sorted(_holds(after) - _holds(before))
    verb = "would be" if dry_run else "are now"
    for name in dict.fromkeys(shortcut for shortcut, _ in held):
        packages = [package for shortcut, package in held if shortcut == name]
        remarks.append(f"writes {verb} held in {some(packages)}, for lack of {name}")
    paths = [LOCK_FILE]
    for pack in after.policy.packs:
        if pack.name in names:
            paths += [join(pack.folder, name) for name in pack.files]
    for outcome in Engine(after, WRITE).resolve([Target(ROOT, True)]).outcomes:
        hidden = [path for path in outcome.shadowed if path in paths]
        if hidden:
            remedy = f"to load both, name {outcome.decision.shortcut} in it, or require the rule with --stack"
            remarks.append(f"{outcome.decision.file} takes the place of {some(hidden)}; {remedy}")
    ignored = [path for path in paths if after.tree.is_ignored(path, False)]
    if ignored and after.policy.packs:
        remarks.append(f"git ignores {some(ignored)}, so teammates and CI will not get it; fix the ignore rule")
    return remarks
