"""The gate: gathers the findings, and says which of them fail."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

from resolver.check import (
    approvals,
    content,
    copies,
    drift,
    loosening,
    memory_changes,
    memory_findings,
    pack_findings,
    policy_findings,
    renames,
    unreviewed,
)
from resolver.check.affected import Affected
from resolver.check.change import Change
from resolver.check.renames import Renames
from resolver.check.requirements import Comparison
from resolver.check.resolved_files import ResolvedFiles
from resolver.formats import secrets
from resolver.model.codes import CODES
from resolver.model.decisions import WRITE, Target
from resolver.model.documents import MAX_BYTES, Document
from resolver.model.errors import GitError, UnusableError, shortened
from resolver.model.findings import ERROR, WARNING, Finding, MemoryChange, Report
from resolver.model.memory import SEALED
from resolver.model.paths import ROOT, lineage
from resolver.render.style import counted, some
from resolver.resolution.engine import Engine
from resolver.resolution.instructions import kind_and_holder
from resolver.workspace.file_index import FileIndex, Progress, quietly
from resolver.workspace.repository import Repository
from resolver.workspace.root import path_below
from resolver.workspace.tree import DIRECTORY


@dataclass(frozen=True)
class Options:
    base: str | None = None
    strict: bool = False
    step: str = WRITE
    allow_policy_change: bool = False
    staged: bool = False
    """Judge what the next commit would hold."""
    index_file: str | None = None
    """With `staged`: the index that git will commit, where that is not the usual one."""
    tip: str | None = None
    """With `base`: judge this commit, and not the work tree."""


class _Outcome(NamedTuple):
    file_index: FileIndex
    findings: list[Finding]
    extent: str
    renames: Callable[[], Renames]
    memory: tuple[MemoryChange, ...] = ()


def check(repository: Repository, options: Options, progress: Progress = quietly) -> Report:
    gating = options.step == WRITE
    try:
        outcome = _judge(repository, options, progress)
    except GitError as error:
        if gating:
            raise
        outcome = _of_everything(FileIndex(repository, progress), options)
        failure = Finding("git-failed", f"{error}. The whole repository was checked instead")
        outcome.findings.append(_promote(failure, _promoted_codes(repository, options)))
    judged = outcome.file_index.repository
    entries = {entry.line: entry for entry in judged.policy.declarations}
    advised = (renames.with_advice(finding, entries, outcome.renames) for finding in _distinct(outcome.findings))
    findings = sorted({_finish(finding, judged) for finding in advised}, key=lambda finding: finding.order)
    checkout = repository.root.checkout
    prefix = (checkout and path_below(repository.root.path, checkout.top)) or ROOT
    failed = gating and any(finding.severity == ERROR for finding in findings)
    return Report(findings, failed, outcome.extent, prefix, outcome.memory)


def _judge(disk: Repository, options: Options, progress: Progress) -> _Outcome:
    if options.base is not None and options.tip:
        change = Change.between(disk, options.base, options.tip, progress)
        return _of_change(change, options, f"changed from {options.base} to {options.tip}")
    if options.base is not None:
        disk.faults(fatal=options.step == WRITE)
        return _of_change(Change.since(disk, options.base, progress), options, f"changed since {options.base}")
    if not options.staged or disk.root.checkout is None:
        return _of_everything(FileIndex(disk, progress), options)
    change = Change.staged(disk, options.index_file, progress)
    if not change.commit:
        return _of_everything(change.head_files, options)
    return _of_change(change, options, "staged")


def _of_everything(file_index: FileIndex, options: Options) -> _Outcome:
    repository = file_index.repository
    repository.faults(fatal=options.step == WRITE)
    recent = cache(lambda: Renames.recent(file_index))
    resolved = ResolvedFiles(file_index).add_everything()
    files = _documents(resolved, file_index.directories)
    dead = list(policy_findings.dead_patterns(file_index))
    found = [
        *policy_findings.once_each(policy_findings.holds(resolved)),
        *(policy_findings.unmatched(entry, written) for entry, written in dead),
        *policy_findings.unused(resolved, dead),
        *_of_places(resolved, file_index.directories, files, content.Linter(file_index)),
        *_of_policy(file_index),
        *memory_findings.findings(file_index, files, recent),
        *drift.findings(resolved),
        *map(Finding.of, repository.faults(fatal=options.step == WRITE)),
    ]
    promoted = _promoted_codes(repository, options)
    packages = len({repository.owner(directory) for directory in file_index.directories})
    extent = f"{counted(packages, 'package')} and {counted(len(files), 'context file')}"
    return _Outcome(file_index, [_promote(finding, promoted) for finding in found], extent, recent)


def _of_change(change: Change, options: Options, how: str) -> _Outcome:
    change.head.faults(fatal=options.step == WRITE)
    promoted = _promoted_codes(change.head, options)
    if options.allow_policy_change:
        promoted -= {"policy-loosened"}
    else:
        promoted |= _promoted_codes(change.base, options)
    promoted -= {"policy-invalid", "required-unmatched"}  # as warnings, these two are about the base
    affected = Affected(change, promoted)
    directories = affected.directories()
    resolved = ResolvedFiles(change.head_files).add(change.targets)
    comparison = Comparison(change, resolved)
    holds = policy_findings.holds(resolved)
    if not options.allow_policy_change:
        holds += comparison.self_exemptions()
    compared = list(comparison.findings(directories))
    holds += [finding for finding in compared if finding.code == "required-missing"]
    caused = [
        *policy_findings.once_each(holds),
        *(finding for finding in compared if finding.code != "required-missing"),
        *loosening.findings(change, directories),
        *pack_findings.of_change(change, options.allow_policy_change),
        *approvals.findings(change),
        *drift.of_change(change, resolved, directories),
        *unreviewed.findings(change, affected),
    ]
    new, old = _new_and_old(change, affected, directories, resolved, promoted)
    old += map(Finding.of, change.head.faults(fatal=options.step == WRITE))
    old += _not_compared(change)
    found = [*(_promote(finding, promoted) for finding in (*caused, *new)), *old]
    extent = f"{counted(len(change.paths), 'path')} {how}"
    outcome = _Outcome(change.head_files, found, extent, lambda: change.renames)
    if options.base is not None:
        return outcome._replace(memory=memory_changes.changes(change))
    return outcome


def _new_and_old(
    change: Change, affected: Affected, directories: list[str], resolved: ResolvedFiles, promoted: frozenset[str]
) -> tuple[list[Finding], list[Finding]]:
    """The findings that the change causes or that stand in its files; and the older ones on the way to its files."""
    paths = set(affected.paths)
    near = {step for target in change.targets for step in lineage(target.directory)}
    wide = sorted(near.union(*map(lineage, directories)))
    linter_of = cache(content.Linter)  # a linter may read git's history, which is worth doing once

    def survey(file_index: FileIndex, engine: Engine | None = None) -> tuple[list[Finding], list[Finding]]:
        """What a full check would say of one side, but for holds: of the affected places, and of the whole."""
        side = ResolvedFiles(file_index, engine).add(change.targets).add_directories(directories)
        files = _documents(side, wide)
        dead = list(policy_findings.dead_patterns(file_index))
        general = [policy_findings.unmatched(entry, written) for entry, written in dead]
        general += (
            *_of_policy(file_index),
            *memory_findings.findings(file_index, files, lambda: change.renames, paths),
        )
        if affected.is_everything:
            general += policy_findings.unused(side, dead)
        return list(_of_places(side, wide, files, linter_of(file_index))), general

    @cache
    def on_base() -> set[object]:
        return {fact for findings in survey(change.base_files) for finding in findings for fact in _facts(finding)}

    # A change that promotes a code must fix each such warning, or the next full check would fail.
    newly_promoted = set(change.head.policy.fail_on).difference(change.base.policy.fail_on) & promoted

    def is_new(finding: Finding) -> bool:
        is_in_the_change = finding.path in paths and finding.code != "required-unmatched"
        return is_in_the_change or finding.code in newly_promoted or not _facts(finding) <= on_base()

    of_places, general = survey(change.head_files, resolved.engine)
    nearby = of_places
    if directories:
        files = _documents(resolved, sorted(near))
        nearby = list(_of_places(resolved, sorted(near), files, linter_of(change.head_files)))
    shown = {_topic(finding): finding for finding in (*nearby, *general)}
    new = []
    for finding in (*of_places, *general):
        # The base is looked at only where that decides whether a finding fails, or is shown.
        depends = finding.code in promoted or finding.severity == ERROR or _topic(finding) not in shown
        if depends and is_new(finding):
            new.append(finding)
            shown.pop(_topic(finding), None)
    return new, [replace(finding, severity=WARNING) for finding in shown.values()]


def _facts(finding: Finding) -> set[object]:
    """What a finding says, apart from its advice and from what an edit elsewhere in the policy would shift."""
    if finding.about:
        return {(finding.code, finding.shortcut, package) for package in finding.about}
    return {(finding.code, finding.path, finding.message.partition(";")[0])}


def _topic(finding: Finding) -> object:
    """Equal for one finding from two surveys, though the wider one may sum up more packages."""
    if finding.about:
        return finding.code, finding.path, finding.shortcut
    return finding


def _not_compared(change: Change) -> Iterator[Finding]:
    """A partial clone lacks the base's version of each changed file. Without a rule or the policy, no verdict holds."""
    unfetched = change.base_tree.unfetched
    if unfetched:
        remedy = f"run git diff --stat {change.commit[:12]} first, which fetches it"
        message = f"this partial clone lacks the base's {some(unfetched)}; {remedy}"
        if any(Target(path, False).is_context for path in unfetched):
            raise GitError(message)
        yield Finding("git-failed", message)
    yield from (Finding("git-failed", cause) for cause in change.skipped)


def _documents(resolved: ResolvedFiles, directories: Iterable[str]) -> list[Document]:
    """The context files in these directories, and those that the resolved files import."""
    found = [file for directory in directories for file in resolved.file_index.documents_in(directory)]
    found += [use.document for context in resolved.contexts for use in context.instructions]
    real = {file.path for file in found}
    return list(
        dict.fromkeys(file for file in found if file.problem or file.real == file.path or file.real not in real)
    )


def _of_places(
    resolved: ResolvedFiles, directories: Iterable[str], files: list[Document], linter: content.Linter
) -> Iterator[Finding]:
    notices = list(policy_findings.notices(resolved))
    for directory in directories:
        notices += map(Finding.of, resolved.repository.context_files.in_directory(directory).notices)
    yield from (
        notice for notice in notices if not (notice.path and content.is_sample(kind_and_holder(notice.path)[1]))
    )
    yield from policy_findings.context_gaps(resolved)
    yield from policy_findings.over_budget(resolved)
    yield from copies.near_copies(files)
    for file in files:
        resolved.file_index.progress("context files read")
        yield from linter.lint(file)


def _of_policy(file_index: FileIndex) -> Iterator[Finding]:
    repository = file_index.repository
    yield from map(Finding.of, repository.notices)
    yield from pack_findings.findings(repository)
    yield from policy_findings.expiry_and_approval(file_index)
    yield from policy_findings.dead_alternatives(file_index)
    policy = repository.policy_file
    if policy and not repository.policy_error:
        with contextlib.suppress(UnusableError):  # a base whose policy is broken
            yield from content.dangers(policy, repository.tree.text(policy, MAX_BYTES)[0])
        if repository.tree.is_ignored(policy, False):
            yield content.ignored(policy)


def _promoted_codes(repository: Repository, options: Options) -> frozenset[str]:
    if options.strict:
        return frozenset(CODES)
    return frozenset(repository.policy.fail_on)


def _promote(finding: Finding, promoted: frozenset[str]) -> Finding:
    if finding.code not in promoted:
        return finding
    if finding.code == "policy-loosened":
        finding = replace(finding, message=f"{finding.message}. If it is meant, --allow-policy-change lets it through")
    return replace(finding, severity=ERROR)


def _distinct(found: list[Finding]) -> Iterable[Finding]:
    """Where the engine and a lint say the same, the one that names its shortcut stays."""
    explained = {f.path for f in found if f.code in ("stale-memory", "contested-memory")}
    found = [f for f in found if f.code != "withheld-note" or f.path not in explained]
    found = [f for f in found if not f.message.startswith(f"is withheld as {SEALED}")]  # a check opens none
    ranked = sorted(found, key=lambda finding: (finding.severity == ERROR, finding.shortcut is not None))
    return {(f.code, f.path, f.line, f.message): f for f in ranked}.values()


def _finish(finding: Finding, repository: Repository) -> Finding:
    package = finding.package
    if package is None and finding.path and finding.path != repository.policy_file:
        package = repository.owner(Target(finding.path, repository.tree.kind(finding.path) == DIRECTORY).directory)
    return replace(finding, message=shortened(secrets.redact(finding.message)), package=package)
