"""The use cases `install` and `uninstall`. Nothing is written until every file has been read."""

import codecs
import contextlib
import os
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from resolver import hosts
from resolver.formats import jsonedit
from resolver.hosts import Host, registration, settings
from resolver.model.documents import AGENTS, MAX_BYTES
from resolver.model.errors import FormatError, GitError, RulewalkError, UnusableError, UsageError
from resolver.model.paths import Location, parent
from resolver.service.context import open_repository
from resolver.system import files, git
from resolver.workspace.tree import LINK

_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}

TextChange = Callable[[str], str]


class _Addition(NamedTuple):
    """What `install` does to a file's text, and the reverse."""

    add: TextChange
    remove: TextChange


@dataclass
class FileEdit:
    path: str
    before: str | None
    after: str | None
    """None for a file that is not there."""
    mark: bytes = b""
    codec: str = "utf-8"


class InstallPlan:
    def __init__(self, location: Location, names: Sequence[str] = ()) -> None:
        self.repository = open_repository(location)
        self.hosts = [hosts.named(name) for name in dict.fromkeys(names)]
        self.remarks: list[str] = []
        self._edits: dict[str, FileEdit] = {}

    @property
    def edits(self) -> list[FileEdit]:
        return [edit for edit in self._edits.values() if edit.after != edit.before]

    def text(self, path: str) -> str:
        return self._open(path).after or ""

    def peek(self, path: str) -> str:
        """The text of a file that may be none of our business: empty if it cannot be read."""
        try:
            return self.text(path)
        except RulewalkError:
            return ""

    @property
    def has_section(self) -> bool:
        return settings.has_section(self.peek(AGENTS))

    def installed(self) -> list[Host]:
        """By the text alone, so that settings which cannot be parsed count too."""
        return [host for host in map(hosts.named, hosts.NAMES) if self._files_that_call(host)]

    def _files_that_call(self, host: Host) -> list[str]:
        files = filter(None, (host.setup.file, host.setup.overrides))
        return [file for file in files if settings.mentions(host, self.peek(file))]

    def advice(self) -> list[str]:
        """What is left for a person to do. A teammate who finds the hooks committed needs it too."""
        pending = [host for host in self.hosts if host.setup.overrides not in self._files_that_call(host)]
        return [host.setup.advice for host in pending if host.setup.advice]

    def add(self, host: Host, mcp: bool) -> None:
        for file in dict.fromkeys([host.setup.file, *self._files_that_call(host)]):
            self._add_hooks(host, file)
        if mcp:
            self.change(self._mcp_file(host), partial(registration.added, host.setup.mcp))
        skill = self._open(host.setup.onboard_file)
        if skill.after is None:
            skill.after = settings.onboard_skill(skill.path)
        elif not _is_ours(skill):
            self.remarks.append(f"{skill.path} is your own, so it was kept")
        if self.repository.tree.is_ignored(host.setup.file, False):
            self.remarks.append(f"git ignores {host.setup.file}, so teammates will not get these hooks; git add -f it")

    def add_local(self, host: Host) -> None:
        file = _local_file(host)
        self._add_hooks(host, file)
        if self.repository.root.checkout and not self.repository.tree.is_ignored(file, False):
            exclusions = self._exclusions()
            text = exclusions.after or ""
            if text and not text.endswith("\n"):
                text += "\n"
            exclusions.after = text + _exclusion(file)

    def _add_hooks(self, host: Host, file: str) -> None:
        self.change(file, partial(settings.added, host, command=self._shared_command(host)))
        text = self.text(file)
        if host.setup.needs_strict_json and jsonedit.strict(text) != text:
            self.remarks.append(f"{host.title} passes over {file} while it has a comment or a trailing comma")

    def _shared_command(self, host: Host) -> str | None:
        """A host runs a command once if two files give it in the same words."""
        with contextlib.suppress(FormatError):
            for call in settings.calls(host, self.peek(host.setup.file)):
                return call.command
        return None

    def _mcp_file(self, host: Host) -> str:
        files = host.setup.mcp.files
        return next(filter(self.repository.tree.kind, files), files[0])

    def _exclusions(self) -> FileEdit:
        """The list of what git ignores in this clone alone."""
        root = self.repository.root
        assert root.checkout
        absolute = Path(root.checkout.common_dir, "info", "exclude")
        text = None
        if absolute.is_file():
            text = absolute.read_bytes().decode("utf-8", "surrogateescape")
        path = Path(os.path.relpath(absolute, root.path)).as_posix()
        return self._edits.setdefault(path, FileEdit(path, text, text))

    def remove(self, chosen: Sequence[Host]) -> None:
        for host in chosen:
            if host.setup.overrides in self._files_that_call(host):
                self.remove_local(host)
        staying = [host for host in self.installed() if host not in chosen]
        for host in chosen:
            additions = {host.setup.file: [_Addition(partial(settings.added, host), partial(settings.removed, host))]}
            mcp = host.setup.mcp
            for file in mcp.files:
                if "rulewalk" in self.peek(file) and not any(file in other.setup.mcp.files for other in staying):
                    addition = _Addition(partial(registration.added, mcp), partial(registration.removed, mcp))
                    additions.setdefault(file, []).append(addition)
            for file, of_file in additions.items():
                self._undo(file, of_file)
            self._name_what_stays(host, host.setup.file)
        remaining = self.installed()
        in_use = [self._open(host.setup.onboard_file) for host in remaining]
        for host in chosen:
            skill = self._open(host.setup.onboard_file)
            if skill not in in_use and _is_ours(skill):
                skill.after = None
        if not remaining and self.has_section:
            self._undo(AGENTS, [_Addition(settings.with_section, settings.without_section)])

    def remove_local(self, host: Host) -> None:
        file = _local_file(host)
        remove = partial(settings.removed, host, command=self._shared_command(host))
        self._undo(file, [_Addition(partial(settings.added, host), remove)])
        self._name_what_stays(host, file)
        if self.repository.root.checkout and self._open(file).after is None and not self._in_another_worktree(file):
            exclusions = self._exclusions()
            if _exclusion(file) in (exclusions.after or ""):
                exclusions.after = str(exclusions.after).replace(_exclusion(file), "") or None

    def _in_another_worktree(self, file: str) -> bool:
        """The worktrees of a clone share one list of exclusions."""
        return any(os.path.exists(os.path.join(root, file)) for root in self.repository.root.in_other_worktrees())

    def _name_what_stays(self, host: Host, file: str) -> None:
        if settings.calls(host, self.text(file)):
            self.remarks.append(f"{file} calls rulewalk in a way that you changed; remove that by hand")

    def apply(self) -> None:
        root = self.repository.root.path
        for edit in self.edits:
            absolute = os.path.join(root, edit.path)
            try:
                if edit.after is None:
                    os.unlink(absolute)
                    files.prune(os.path.dirname(absolute), root)
                else:
                    files.write(absolute, edit.mark + edit.after.encode(edit.codec, "surrogateescape"), parents=True)
            except OSError as error:
                raise RulewalkError(f"{edit.path} cannot be written ({error.strerror}); it is unchanged") from None

    def _open(self, path: str) -> FileEdit:
        """By the real path, since one host's folder is often a link to another's."""
        try:
            real = self.repository.tree.follow(path)
            if real not in self._edits:
                self._edits[real] = self._read(real)
        except UnusableError as error:
            raise RulewalkError(f"{path} {error.cause}. Nothing was changed") from None
        except UnicodeError:
            raise RulewalkError(f"{path} is not valid text; save it as UTF-8. Nothing was changed") from None
        return self._edits[real]

    def _read(self, path: str) -> FileEdit:
        tree = self.repository.tree
        if tree.kind(path) is None:
            return FileEdit(path, None, None)
        if not tree.is_on_disk(path):
            raise RulewalkError(f"{path} is outside this sparse checkout; run git sparse-checkout add {parent(path)}")
        data = tree.read(path, MAX_BYTES)
        mark = next((mark for mark in _MARKS if data.startswith(mark)), b"")
        codec = _MARKS.get(mark, "utf-8")
        text = data.removeprefix(mark).decode(codec, "surrogateescape")
        return FileEdit(path, text, text, mark, codec)

    def change(self, path: str, change: TextChange) -> None:
        try:
            self._open(path).after = change(self.text(path))
        except FormatError as error:
            raise RulewalkError(f"{path}:{error.line or 1}: {error.cause}; fix it. Nothing was changed") from None

    def _undo(self, path: str, additions: list[_Addition]) -> None:
        """Removing also takes away what held nothing else, be it a list or the file. git knows if that was there."""
        edit, before = self._open(path), self.text(path)
        if not before:
            return
        add = partial(_in_turn, [addition.add for addition in additions])
        remove = partial(_in_turn, [addition.remove for addition in additions])
        self.change(path, remove)
        if edit.after == before:
            return
        with contextlib.suppress(GitError, FormatError, UnicodeError):
            data = git.run(self.repository.root.path, "show", f"HEAD:./{edit.path}")
            committed = data.removeprefix(edit.mark).decode(edit.codec, "surrogateescape")
            if remove(committed) == committed and remove(add(committed)) == edit.after:
                edit.after = committed
                return
        if settings.is_blank(self.text(path)) and self.repository.tree.kind(path) != LINK:
            edit.after = None


def _in_turn(changes: list[TextChange], text: str) -> str:
    for change in changes:
        text = change(text)
    return text


def _local_file(host: Host) -> str:
    if host.setup.overrides is None:
        raise UsageError(f"--local is for claude alone; leave it out for {host.name}")
    return host.setup.overrides


def _exclusion(file: str) -> str:
    return f"# Added by rulewalk install --local\n**/{file}\n"


def _is_ours(skill: FileEdit) -> bool:
    return (skill.after or "").split() == settings.onboard_skill(skill.path).split()


def install(location: Location, names: Sequence[str], agents_md: bool, dry_run: bool, mcp: bool = True) -> InstallPlan:
    """With no names, for the hosts that the repository has files for; failing that, those on this machine."""
    plan = InstallPlan(location, names)
    known = [hosts.named(name) for name in hosts.NAMES]
    used = [host for host in known if any(map(plan.repository.tree.kind, host.setup.signs))]
    plan.hosts = plan.hosts or used or [host for host in known if shutil.which(host.name)]
    if not plan.hosts and not agents_md:
        raise UsageError(f"no coding agent was detected here; name one or more of: {', '.join(hosts.NAMES)}")
    for host in plan.hosts:
        plan.add(host, mcp)
    if agents_md:
        plan.change(AGENTS, settings.with_section)
    return _carried_out(plan, dry_run)


def install_local(location: Location, names: Sequence[str], dry_run: bool) -> InstallPlan:
    """Hooks in a person's own settings, which git ignores."""
    plan = InstallPlan(location, names or ["claude"])
    for host in plan.hosts:
        plan.add_local(host)
    return _carried_out(plan, dry_run)


def _carried_out(plan: InstallPlan, dry_run: bool) -> InstallPlan:
    if not shutil.which("rulewalk"):
        plan.remarks.append("rulewalk is not on PATH, where hosts look for it; install it with pipx or uv tool")
    if not dry_run:
        plan.apply()
    return plan


def uninstall(location: Location, names: Sequence[str], dry_run: bool, local: bool = False) -> InstallPlan:
    plan = InstallPlan(location, names)
    if local:
        for host in plan.hosts or [hosts.named("claude")]:
            plan.remove_local(host)
    else:
        plan.remove(plan.hosts or plan.installed())
    if not dry_run:
        plan.apply()
    return plan
