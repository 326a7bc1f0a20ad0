"""Reads the lock, and the copies of the packs that it pins."""

from resolver.formats import lock, policy
from resolver.model.documents import MAX_BYTES, sha256
from resolver.model.errors import FormatError, Notice, PolicyError, UnusableError
from resolver.model.paths import ROOT, join, relative
from resolver.model.policy import LOCK_FILE, PACKS_FOLDER, POLICY_FILE, Pack
from resolver.workspace.tree import DIRECTORY, FILE, Tree

_CLUTTER = (".DS_Store", "Thumbs.db")


def pinned(tree: Tree) -> list[Pack]:
    """What the lock says. Raises PolicyError if it is broken."""
    if LOCK_FILE not in tree.entries(ROOT):
        return []
    try:
        text, _ = tree.written_text(LOCK_FILE, lock.MAX_BYTES)
        return lock.build(tree.cache.get(lock.validated, text))
    except UnusableError as error:
        raise PolicyError(LOCK_FILE, 1, f"the lock {error.cause}") from None
    except FormatError as error:
        raise PolicyError(LOCK_FILE, error.line or 1, error.cause) from None


def with_entries(tree: Tree, pack: Pack, notices: list[Notice]) -> Pack:
    """The pack with the entries of its policy. A copy that is missing, or whose policy was edited, gets a notice."""
    if not tree.entries(pack.folder):
        notices.append(modified(pack, pack.folder, "is missing, so nothing of the pack applies"))
        return pack
    if POLICY_FILE not in pack.files:
        return pack
    path = join(pack.folder, POLICY_FILE)
    text = _text(tree, path)
    changed = _difference(tree, pack, POLICY_FILE, text)
    if changed:
        notices.append(changed)
    if text is None:
        return pack
    try:
        entries = policy.declarations(tree.cache.get(policy.validated, text))
    except FormatError as error:
        if changed:
            return pack
        raise PolicyError(path, error.line or 1, error.cause) from None
    return pack._replace(entries=tuple(entry._replace(pack=pack.name) for entry in entries))


def differences(tree: Tree, pack: Pack) -> list[Notice]:
    """Each way in which the copy is not what the lock pins."""
    if not tree.entries(pack.folder):
        return [modified(pack, pack.folder, "is missing, so nothing of the pack applies")]
    names = sorted({*pack.files, *copied_files(tree, pack.folder)})
    return list(filter(None, (difference(tree, pack, name) for name in names)))


def difference(tree: Tree, pack: Pack, name: str) -> Notice | None:
    path = join(pack.folder, name)
    if name not in pack.files:
        return modified(pack, path, "is not in the lock")
    return _difference(tree, pack, name, _text(tree, path))


def _difference(tree: Tree, pack: Pack, name: str, text: str | None) -> Notice | None:
    """For a file that the lock names."""
    path = join(pack.folder, name)
    if tree.kind(path) is None:
        return modified(pack, path, "is missing")
    if tree.kind(path) == FILE and text is not None and sha256(text) == pack.files[name]:
        return None
    return modified(pack, path, "differs from the lock")


def _text(tree: Tree, path: str) -> str | None:
    try:
        return tree.written_text(path, MAX_BYTES)[0]
    except UnusableError:
        return None


def copied_files(tree: Tree, folder: str) -> list[str]:
    """All that is not a directory below a pack's folder, relative to it."""
    found = []
    pending = [folder]
    while pending:
        directory = pending.pop()
        for name, kind in tree.entries(directory).items():
            if kind == DIRECTORY:
                pending.append(join(directory, name))
            elif name not in _CLUTTER:
                found.append(relative(join(directory, name), folder))
    return found


def unpinned(tree: Tree, packs: tuple[Pack, ...]) -> list[Notice]:
    """The copies that the lock does not name."""
    names = {pack.name for pack in packs}
    message = f"is not in {LOCK_FILE}, so it does not apply; restore the lock, or delete the folder"
    folders = [join(PACKS_FOLDER, name) for name in sorted(tree.entries(PACKS_FOLDER)) if name not in names]
    return [Notice("pack-modified", message, folder) for folder in folders if copied_files(tree, folder)]


def modified(pack: Pack, path: str, what: str) -> Notice:
    remedy = f"make the change in the pack's own repository, and restore the copy with rulewalk pack update {pack.name}"
    if what.startswith("is missing"):
        remedy = f"restore it with git, or with rulewalk pack update {pack.name}"
    return Notice("pack-modified", f"{what}; {remedy}", path)
