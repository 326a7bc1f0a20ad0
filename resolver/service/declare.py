"""Adds an entry to the policy, after every byte that is already there."""

import os
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from resolver.formats import encoding, pattern_writing, patterns, policy, toml
from resolver.formats.policy_entry import entry_text
from resolver.model import shortcuts
from resolver.model.decisions import HELD, WRITE, Target
from resolver.model.documents import MAX_BYTES
from resolver.model.errors import FormatError, Refused, RulewalkError, UsageError
from resolver.model.paths import ROOT, Location, join, normalise, parent, segments
from resolver.model.policy import EXEMPT, INHERIT, POLICY_FILE, POLICY_VERSION, REQUIRED, Declaration, Policy
from resolver.render import style
from resolver.resolution.engine import Engine
from resolver.resolution.result import Result
from resolver.system import files, locks
from resolver.workspace.repository import Repository
from resolver.workspace.selection import find_package
from resolver.workspace.targets import Locator
from resolver.workspace.tree import DIRECTORY
from resolver.workspace.worktree import WorkTree


class DeclarationInput(NamedTuple):
    """An entry as a person types it."""

    decision: str
    shortcuts: Sequence[str]
    repos: Sequence[str]
    inherit_from: str | None = None
    own: bool = False
    why: str | None = None
    approved: str | None = None
    until: str | None = None
    stack: bool = False


class Declared(NamedTuple):
    entry: Declaration
    text: str
    """The entry as TOML."""
    is_new: bool
    """False when the policy already said the same."""
    cancelled: Sequence[Declaration] = ()
    remarks: Sequence[str] = ()
    policy_file: str | None = None
    """The policy's name as it was spelt; None if there was no policy."""


def declare(location: Location, given: DeclarationInput, agent: str | None, dry_run: bool = False) -> Declared:
    """Add the entry to the policy. `agent` is None when a person is acting, and only a person may write."""
    if agent and not dry_run:
        raise Refused("declare is a person's command", "not-permitted")
    locator = Locator(location)
    entry = _entry(locator, given)
    root = locator.repository.root
    with locks.writing(root.path):
        tree = WorkTree(root, locator.finder)  # read afresh: another writer may have gone first
        before = Repository(root, tree)
        before.faults(fatal=True)
        same = _already_said(before, entry)
        if same:
            return Declared(same, entry_text(same), is_new=False, policy_file=before.policy_file)
        name = before.policy_file or POLICY_FILE
        data, new_policy = _appended(before, tree, name, entry)
        if not dry_run:
            try:
                files.write(tree.absolute(name), data)
            except OSError as error:
                raise RulewalkError(f"{name} cannot be written ({error.strerror}); it is unchanged") from None
    entry = new_policy.declarations[-1]
    covered = _covered(before, entry)
    after = Repository(root, tree, new_policy._replace(packs=before.policy.packs))
    remarks = _remarks(before, after, entry, covered, dry_run)
    if ROOT in given.repos and locator.here().path != ROOT:
        remarks.append("--repo . is the root package; for the current directory, write --repo ./")
    cancelled = _cancelled(before, entry, covered)
    return Declared(entry, entry_text(entry), True, cancelled, remarks, before.policy_file)


def _entry(locator: Locator, given: DeclarationInput) -> Declaration:
    """The entry as the policy would read it, once it is known to be valid."""
    _check_options(given)
    repos = tuple(_pattern(locator, written) for written in given.repos)
    inherit_from = None
    if given.inherit_from:
        inherit_from = find_package(locator, given.inherit_from)
    try:
        named = tuple({shortcut.key: shortcut for shortcut in map(shortcuts.parse, given.shortcuts)}.values())
        entry = Declaration(
            given.decision, repos, named, inherit_from, given.own, given.why, given.approved, given.until
        )
        return policy.parse(entry_text(entry._replace(stack=given.stack))).declarations[0]
    except FormatError as error:
        raise UsageError(error.cause) from None


def _check_options(given: DeclarationInput) -> None:
    if given.decision == EXEMPT and not (given.why or "").strip():
        raise UsageError('an exemption needs its reason; add --why "..."')
    if given.decision == INHERIT and not given.inherit_from:
        raise UsageError("inherit needs --from PATH, the package to inherit from")
    if given.decision != INHERIT and given.inherit_from:
        raise UsageError("--from goes only with inherit")
    if given.own and given.decision != REQUIRED:
        raise UsageError("--own goes only with required")
    if given.stack and given.decision != REQUIRED:
        raise UsageError("--stack goes only with required")
    if given.until is not None and not toml.is_date(given.until):
        raise UsageError(f"--until is '{given.until}'; write the last day as YYYY-MM-DD")


def _pattern(locator: Locator, written: str) -> str:
    path = normalise(written)
    is_pattern = written.startswith("!") or any(char in written for char in "*?{")
    if is_pattern and not (path and locator.repository.tree.kind(path) == DIRECTORY):
        return written
    try:
        return pattern_writing.literally(find_package(locator, written))
    except UsageError as error:
        if not path or "/" not in path or os.path.isabs(written):
            raise
        # A package that is about to be made: its path is new, but its parent is there.
        if locator.repository.has_content(parent(path)):
            return pattern_writing.literally(path)
        remedy = f"for a path in another repository, as in a pack, write the entry in {POLICY_FILE} yourself"
        raise UsageError(f"{error} ({remedy})") from None


def _already_said(repository: Repository, entry: Declaration) -> Declaration | None:
    """The same entry, if nothing after it speaks of the same shortcuts."""
    keys = {shortcut.key for shortcut in entry.shortcuts}
    for other in reversed(repository.policy.declarations):
        if other._replace(line=entry.line) == entry:
            return other
        if any(shortcut.key in keys for shortcut in other.shortcuts):
            break
    return None


def _covered(repository: Repository, entry: Declaration) -> list[str]:
    """The directories that the entry covers: those that exist, and those that it spells out."""
    folders = patterns.Folders(entry.repos)
    found = []
    pending = [ROOT, *folders.spelled_out]
    seen = set(pending)
    while pending:
        directory = pending.pop()
        names = segments(directory)
        info = repository.packages.info(directory)
        if folders.covers(names, info.owner.path == ROOT):
            found.append(directory)
        elif not folders.may_cover_below(names):
            continue
        if info.holds_no_packages or repository.tree.is_ignored(directory):
            continue
        children = repository.tree.entries(directory)
        below = {join(directory, name) for name, kind in children.items() if kind == DIRECTORY}
        pending += below - seen
        seen |= below
    return found


def _cancelled(repository: Repository, entry: Declaration, covered: list[str]) -> list[Declaration]:
    """The `required` entries that the new one overrides."""
    if entry.decision == INHERIT or not entry.in_force(repository.today):
        return []
    lost = set()
    for directory, shortcut in product(covered, entry.shortcuts):
        for required in repository.effective_policy(directory, shortcut).requirements:
            asks_for_less = (required.own and not entry.own) or (required.stack and not entry.stack)
            if entry.decision == EXEMPT or (asks_for_less and not required.pack):
                lost.add(required)
    return sorted(lost, key=lambda required: (required.path, required.line))


def _remarks(before: Repository, after: Repository, entry: Declaration, covered: list[str], dry_run: bool) -> list[str]:
    """The effects that the entry's author may not expect, found by resolving before and after."""
    remarks = []
    if not any(after.tree.kind(directory) == DIRECTORY for directory in covered):
        remarks.append(f"no directory matches {', '.join(entry.repos)} yet; check the spelling")
    if entry.inherit_from and set(map(after.owner, covered)) == {after.owner(entry.inherit_from)}:
        remarks.append(f"{entry.inherit_from} inherits from itself, which changes nothing")
    targets = [Target(directory, True) for directory in covered]
    old = Engine(before, WRITE).resolve(targets)
    new = Engine(after, WRITE).resolve(targets)
    held = sorted(_holds(new) - _holds(old))
    if held:
        package, shortcut = held[0]
        verb = "would be" if dry_run else "are now"
        remark = f"writes {verb} held: {package} has no {shortcut}"
        if len(held) > 1:
            remark += f", and {len(held) - 1:,} more"
        remarks.append(remark)
    if not entry.in_force(after.today):
        remarks.append(entry.expiry)
    notices = [notice for notice in new.notices if notice not in old.notices and entry.expiry not in notice.message]
    return remarks + [style.joined(": ", notice.path, notice.message) for notice in notices[:10]]


def _holds(result: Result) -> set[tuple[str, str]]:
    decisions = [outcome.decision for outcome in result.outcomes]
    return {(decision.package, str(decision.shortcut)) for decision in decisions if decision.verdict == HELD}


def _appended(repository: Repository, tree: WorkTree, name: str, entry: Declaration) -> tuple[bytes, Policy]:
    """The policy file with the entry at its end, in the file's own encoding and line ends, and what it then says."""
    if not tree.is_on_disk(name):
        raise RulewalkError(f"{name} is outside this sparse checkout; run git sparse-checkout add /{name}")
    data = f"version = {POLICY_VERSION}\n".encode()
    if repository.policy_file:
        data = tree.read(name, MAX_BYTES)
    text, codec = encoding.decode(data)
    addition = entry_text(entry, ascii_only=codec == encoding.LEGACY)
    while text and not text.endswith("\n\n"):  # a blank line goes before the entry
        text += "\n"
        addition = "\n" + addition
    if "\r\n".encode(codec) in data:
        addition = addition.replace("\n", "\r\n")
    data += addition.encode(codec)
    try:
        if len(data) > MAX_BYTES:
            raise FormatError("the policy would be larger than 1 MiB")
        return data, policy.parse(encoding.decode(data)[0])
    except FormatError as error:
        raise RulewalkError(
            f"{name} cannot take a [[declare]] entry at its end ({error.cause}); nothing was written. "
            "If it has `declare = [...]`, turn that into [[declare]] entries first"
        ) from None
