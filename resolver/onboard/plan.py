"""What `onboard` would add to a repository: drafts, commands and suggested exemptions. Planning writes nothing."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from resolver.formats import pattern_writing, secrets
from resolver.formats.policy_entry import entry_text
from resolver.model.errors import Notice
from resolver.model.onboarding import LINT, TEST, Command, Plan
from resolver.model.paths import ROOT, join, lineage, parent, segments, within
from resolver.model.policy import EXEMPT, Declaration
from resolver.model.shortcuts import STANDARD, Shortcut
from resolver.onboard.commands import CommandFinder
from resolver.onboard.drafting import Drafter
from resolver.onboard.evidence import PackageFacts
from resolver.onboard.generated import GeneratedCode
from resolver.onboard.project import Project
from resolver.onboard.rules import CODING, TESTING
from resolver.workspace.file_index import Progress, quietly
from resolver.workspace.repository import Repository

_SITE_FILES = ("mkdocs.yml", "book.toml", "docusaurus.config.js", "docusaurus.config.ts", "mint.json", "docs.json")
_SITE_TOOLS = ("vitepress", "vuepress", "@docusaurus/core", "@astrojs/starlight", "nextra", "docsify-cli")
_DOCUMENTS_PER_SOURCE = 4
_SIDE_PROJECT = "by its path it is an example or a helper; `rulewalk onboard PATH` drafts for it all the same"


def plan(
    repository: Repository,
    directories: list[str] | None = None,
    progress: Progress = quietly,
    redraft: Collection[str] = (),
) -> Plan:
    """`directories` are from the root. Each stands for its owner, or for the packages that it groups.

    The files in `redraft` are drafted although they exist.
    """
    repository.faults(fatal=True)
    named = [*map(repository.owner, directories or ()), *(parent(parent(path)) for path in redraft)]
    project = Project(repository, progress, named)
    finder = CommandFinder(project)
    generated = GeneratedCode(project)
    drafter = Drafter(project, finder, generated, redraft)
    chosen = list(project.packages.values())
    if directories is None:
        drafter.everything()
        drafter.result.omit(None, project.side_projects, _SIDE_PROJECT)
        sources = [folder for folder in (".ruler", ".rulesync") if folder in repository.tree.entries(ROOT)]
        drafter.result.omit(None, sources, "rulewalk does not read it; `rulewalk onboard --adopt` drafts its rules")
    else:
        asked = {path for directory in directories for path in _packages_for(project, directory)}
        chosen = [package for package in chosen if package.path in asked]
        drafter.result.omit(None, sorted(asked - set(project.packages)), "examples and fixtures get no drafts")
        drafter.only(chosen)
    drafter.result.note_hidden(project.packages)
    commands = []
    for package in chosen:
        for purpose, call in finder.of(package).items():
            commands.append(Command(package.path, purpose, call.command, call.cwd, call.evidence))
        for purpose, shortcut in ((TEST, TESTING), (LINT, CODING)):
            reason = purpose not in finder.of(package) and finder.why_none(package, purpose)
            if reason:
                drafter.result.omit(shortcut, [package.path], f"no {purpose} command: {reason}")
    drafts = sorted(drafter.result.drafts.values(), key=lambda draft: (segments(draft.package), draft.shortcut.order))
    declarations = tuple(_exemptions(project, generated, chosen))
    kept = tuple(_kept(repository, chosen))
    return Plan(tuple(drafts), kept, tuple(commands), declarations, drafter.result.omissions, _notices(project, chosen))


def _packages_for(project: Project, directory: str) -> list[str]:
    owner = project.repository.owner(directory)
    if owner == directory:
        return [owner]
    return [path for path in project.packages if within(path, directory)] or [owner]


def _directories(packages: Sequence[PackageFacts]) -> list[str]:
    return sorted({step for package in packages for step in lineage(package.path)} | {ROOT}, key=segments)


def _kept(repository: Repository, packages: Sequence[PackageFacts]) -> Iterator[str]:
    """The instructions and standard files at or above the packages."""
    for directory in _directories(packages):
        yield from (join(directory, name) for name in repository.context_files.in_directory(directory).instructions)
        yield from (file.path for shortcut in STANDARD for file in repository.documents(directory, shortcut))


def _notices(project: Project, packages: Sequence[PackageFacts]) -> tuple[Notice, ...]:
    repository = project.repository
    known = {*repository.notices, *repository.faults(fatal=True)}
    for directory in _directories(packages):
        known.update(repository.packages.info(directory).notices)
        known.update(repository.context_files.in_directory(directory).notices)
    # Package discovery has already warned of a manifest that it could not read.
    broken = {notice.path for notice in known if notice.code == "manifest-invalid"}
    for notice in project.sources.notices:
        if notice.path not in broken or notice.code in ("secret", "hidden-text"):
            known.add(notice)
    return tuple(sorted(map(_redacted, known), key=lambda notice: notice.order))


def _redacted(notice: Notice) -> Notice:
    if notice.path:
        notice = notice._replace(path=secrets.redact(notice.path))
    return notice._replace(message=secrets.redact(notice.message))


def _exemptions(project: Project, generated: GeneratedCode, packages: Iterable[PackageFacts]) -> Iterator[str]:
    for package in packages:
        if package.path == ROOT or package.is_workspace:
            continue
        if file := generated.evidence_for(package.path):
            yield from _exemption(project, package.path, (CODING, TESTING), "Generated code", file)
        elif file := _documentation(project, package):
            yield from _exemption(project, package.path, (TESTING,), "Documentation only", file)


def _documentation(project: Project, package: PackageFacts) -> str | None:
    """The file that makes it a documentation site, or its manifest if it holds pages and no source."""
    sources, contents = project.sources, project.contents[package.path]
    if contents.tests or contents.documents < max(1, package.size * _DOCUMENTS_PER_SOURCE):
        return None
    manifest = sources.first(package.path, "package.json", "pyproject.toml")
    tools = {name for key in ("dependencies", "devDependencies") for name in sources.table(manifest, key)}
    is_named_so = package.path.rpartition("/")[2] in ("doc", "docs", "documentation", "handbook")
    if tools.intersection(_SITE_TOOLS) or (is_named_so and not package.size):
        return manifest or next(iter(sources.ending(package.path, ".md", ".mdx", ".rst")), None)
    return sources.first(package.path, *_SITE_FILES)


def _exemption(project: Project, path: str, shortcuts: Iterable[Shortcut], why: str, file: str) -> Iterator[str]:
    """A person has already decided on a shortcut that has an entry or a file, so nothing is suggested for it."""
    repository = project.repository
    undecided = []
    for shortcut in shortcuts:
        if not repository.effective_policy(path, shortcut).entries and not repository.documents(path, shortcut):
            undecided.append(shortcut)
    if project.sources.is_safe(f"{path} {file}", file) and undecided:
        entry = Declaration(EXEMPT, (pattern_writing.literally(path),), tuple(undecided), why=f"{why}; see {file}")
        yield entry_text(entry)
