"""The targets that `--repo` and `--changed` stand for."""

import os

from resolver.model.decisions import Target
from resolver.model.errors import GitError, UsageError
from resolver.model.paths import ROOT, join, normalise, split
from resolver.model.spelling import did_you_mean
from resolver.workspace.root import path_below
from resolver.workspace.targets import Locator
from resolver.workspace.tree import DIRECTORY


def find_package(locator: Locator, written: str) -> str:
    """The directory that `--repo` means: a path from the root, a package's name, or its folder's name."""
    text = written.replace("\\", "/")
    if os.path.isabs(written):
        return locator.directory(written)
    if text.startswith(("./", "../")) or text == "..":
        return locator.directory(text)
    repository = locator.repository
    path = text and normalise(text)
    exists = bool(path) and repository.tree.kind(path or ROOT) == DIRECTORY
    if path and repository.owner(path) == path and (exists or "/" in path):
        return path
    packages, _ = repository.packages.scan()
    found = [package.path for package in packages if package.name == written]
    if not found and path and exists:
        return path
    folders = {package.path: split(package.path)[1] for package in packages} | {ROOT: repository.root.name}
    found = found or [path for path, folder in folders.items() if folder == written]
    if len(found) > 1:
        raise UsageError(f"'{written}' could be any of {', '.join(found)}; give the path instead")
    if not found:
        known = [*folders, *folders.values(), *(package.name for package in packages if package.name)]
        hint = did_you_mean(written, known) or "; `rulewalk packages` lists them"
        raise UsageError(f"no package or directory is called '{written}'{hint}")
    return found[0]


def changed_targets(locator: Locator, ref: str) -> list[Target]:
    """What differs from the merge base with `ref`, in the checkout that the call is made in."""
    from resolver.system import git  # it loads subprocess, which a plain call does without

    repository = locator.repository
    start: str | None = ROOT
    if repository.root.checkout is None:
        checkout = locator.finder.checkout_above(locator.cwd)
        start = checkout and path_below(checkout.top, repository.root.path)
    if not start:
        raise GitError(f"--changed needs a git checkout, and {repository.root.path} is not one")
    directory = os.path.join(repository.root.path, start)
    paths = [join(start, path) for path in git.changed_since(directory, git.merge_base(directory, ref))]
    return [Target(path, repository.tree.kind(path) == DIRECTORY) for path in paths]
