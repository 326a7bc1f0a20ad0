"""Which directories are packages. Each is judged from itself and its ancestors, so no answer needs a scan."""

from resolver.formats.gitfiles import config_values
from resolver.model.errors import Notice
from resolver.model.packages import FIXTURE, PRODUCT, Package, is_fixture_folder, is_showcase_folder, role_of
from resolver.model.paths import ROOT, join, parent, segments, split, unknown_lineage
from resolver.model.policy import PACKS_FOLDER
from resolver.model.shortcuts import FOLDERS
from resolver.model.tuples import NamedTuple
from resolver.workspace import ecosystems
from resolver.workspace.declarations import Declarations
from resolver.workspace.ecosystems import Ecosystem, Folder, PackageManifest, Workspace
from resolver.workspace.tree import DIRECTORY, Tree

_NEVER_PACKAGES = frozenset([".git", "node_modules", PACKS_FOLDER, *FOLDERS.values()])
_FLUTTER_PLATFORMS = ("android", "ios", "macos", "darwin", "linux", "windows")


class DirectoryInfo(NamedTuple):
    """One directory, with all that its children need from it and from above."""

    owner: Package
    workspaces: tuple[Workspace, ...] = ()
    submodules: frozenset[str | None] = frozenset()
    allows_standalone: bool = True
    """Whether the nearest package that a manifest made is the root, or a workspace's root. A declared one does not
    count: naming a folder in the policy must not remove the packages in it, and with them their holds."""
    in_fixture: bool = False
    in_showcase: bool = False
    holds_no_packages: bool = False
    """Neither this directory nor any below it is a package."""
    notices: tuple[Notice, ...] = ()


class Packages:
    def __init__(self, tree: Tree, declarations: Declarations) -> None:
        self._tree = tree
        self._declarations = declarations
        folder = Folder(tree, ROOT)
        present = ecosystems.present(folder.entries)
        started = [workspace for ecosystem in present for workspace in ecosystem.workspaces(folder, [])]
        manifests = [manifest for ecosystem in present for manifest in ecosystem.manifests(folder)]
        root = _package(ROOT, "root", "it is the root", manifests, started)._replace(role=PRODUCT)
        info = DirectoryInfo(root, tuple(started), _submodules(folder), notices=self._notices(folder))
        self._directories = {ROOT: info}

    def info(self, directory: str) -> DirectoryInfo:
        if directory not in self._directories:
            for step in unknown_lineage(directory, self._directories):
                self._directories[step] = self._enter(self._directories[parent(step)], step)
        return self._directories[directory]

    def owner(self, directory: str) -> Package:
        return self.info(directory).owner

    def scan(self) -> tuple[list[Package], list[Notice]]:
        """Every package on disk, in path order. Links to directories are not followed."""
        packages = []
        notices: set[Notice] = set()
        pending = [ROOT]
        while pending:
            directory = pending.pop()
            info = self.info(directory)
            notices.update(info.notices)
            if info.holds_no_packages or self._tree.is_ignored(directory):
                continue
            if info.owner.path == directory:
                packages.append(info.owner)
            entries = self._tree.entries(directory)
            pending += [join(directory, name) for name, kind in entries.items() if kind == DIRECTORY]
        packages.sort(key=lambda package: segments(package.path))
        return packages, sorted(notices, key=lambda notice: notice.order)

    def _enter(self, above: DirectoryInfo, directory: str) -> DirectoryInfo:
        name = split(directory)[1]
        if above.holds_no_packages:
            return above
        if name.lower() in _NEVER_PACKAGES:
            return above._replace(holds_no_packages=True)
        if self._tree.is_other_root(directory):
            notice = Notice("other-root", "is a root of its own, so its packages are not this one's", directory)
            return above._replace(holds_no_packages=True, notices=(*above.notices, notice))
        folder = Folder(self._tree, directory)
        in_fixture = above.in_fixture or is_fixture_folder(name) or _is_flutter_shell(folder)
        in_showcase = above.in_showcase or is_showcase_folder(name)
        present = ecosystems.present(folder.entries)
        joined, started = _workspaces(folder, present, above.workspaces, may_start=not (in_fixture or in_showcase))
        may_stand_alone = above.allows_standalone and not in_fixture
        package = self._identify(folder, present, above, joined, may_stand_alone)
        if package and (self._declarations.excludes(directory) or self._tree.is_ignored(directory)):
            package = None
        allows_standalone = above.allows_standalone
        if package and package.origin != "declared":
            allows_standalone = bool(started)
        submodules = above.submodules
        if ".gitmodules" in folder.entries:
            submodules |= _submodules(folder)
        owner = package or above.owner
        workspaces = (*started, *above.workspaces)
        notices = above.notices + self._notices(folder)
        return DirectoryInfo(owner, workspaces, submodules, allows_standalone, in_fixture, in_showcase, notices=notices)

    def _identify(
        self,
        folder: Folder,
        present: list[Ecosystem],
        above: DirectoryInfo,
        joined: list[Workspace],
        may_stand_alone: bool,
    ) -> Package | None:
        path = folder.path
        declared = None
        if not joined:
            declared = self._declarations.naming(path)
        is_submodule = path in above.submodules
        # Manifests are read only where they can matter: fixtures hold broken ones on purpose.
        is_candidate = joined or may_stand_alone or declared or is_submodule
        if not (is_candidate or folder.has("go.mod", "composer.json") or folder.ending(".gemspec")):
            return None
        manifests = [found for ecosystem in present for found in ecosystem.manifests(folder)]
        if joined:
            return _package(path, "workspace", f"{joined[0].file} lists it ({joined[0].tool})", manifests, joined)
        if is_submodule:
            return _package(path, "standalone", "it is a submodule", manifests, [])
        for manifest in manifests:
            if manifest.identity and (may_stand_alone or manifest.nests):
                return _package(path, "standalone", f"it has its own {manifest.file}", manifests, [])
        if declared:
            return _package(path, "declared", declared, manifests, [])
        return None

    def _notices(self, folder: Folder) -> tuple[Notice, ...]:
        cause = self._tree.unlistable.get(folder.path)
        if cause:
            message = f"cannot be listed ({cause}), so any context in it is missed; check its permissions"
            return (Notice("unreadable-file", message, folder.path),)
        return tuple(folder.notices)


def _workspaces(
    folder: Folder, present: list[Ecosystem], enclosing: tuple[Workspace, ...], may_start: bool
) -> tuple[list[Workspace], list[Workspace]]:
    """The workspaces that the folder is a member of, and those that start in it."""
    joined = [workspace for workspace in enclosing if workspace.includes(folder)]
    if not joined:
        joined = [workspace for workspace in enclosing if workspace.reaches and workspace.reaches(folder)]
    nesting_tools = {workspace.tool for workspace in joined if workspace.nests}
    started: list[Workspace] = []
    if may_start or nesting_tools:
        for ecosystem in present:
            started += ecosystem.workspaces(folder, joined)
    if not may_start:
        started = [workspace for workspace in started if workspace.tool in nesting_tools]
    return joined + [workspace for workspace in started if workspace.includes(folder)], started


def _package(
    path: str, origin: str, evidence: str, manifests: list[PackageManifest], joined: list[Workspace]
) -> Package:
    names = [manifest.name for manifest in manifests]
    names += [workspace.names.get(path) for workspace in joined if workspace.names]
    name = next((name for name in names if name), None)
    kinds = {manifest.ecosystem for manifest in manifests} | {workspace.ecosystem for workspace in joined}
    role = role_of(path)
    if any(manifest.is_test for manifest in manifests):
        role = FIXTURE
    elif role == FIXTURE and any(manifest.is_published for manifest in manifests):
        role = role_of(parent(path))  # a library for writing tests may well be called `test`
    return Package(path, name, tuple(sorted(kinds)), origin, role, evidence)


def _is_flutter_shell(folder: Folder) -> bool:
    above, name = split(folder.path)
    if name not in _FLUTTER_PLATFORMS or "pubspec.yaml" not in folder.tree.entries(above):
        return False
    from resolver.workspace.ecosystems import dart

    return dart.is_platform_shell(folder)


def _submodules(folder: Folder) -> frozenset[str | None]:
    listed = folder.parse(".gitmodules", lambda text: config_values(text, "path"))
    return frozenset(map(folder.at, listed or ()))
