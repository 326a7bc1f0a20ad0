"""What the readers of a repository hand to the writers of drafts."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Unit:
    """A product package."""

    path: str
    name: str | None
    ecosystem: str
    """The one that it is mainly written in; empty if it is none that has a module here."""
    workspace: str | None
    """The directory of the workspace that it starts, or is a member of."""
    tests: tuple[str, ...] = field(compare=False)
    """Its test files, from the root."""
    size: int
    """How many source files it has."""

    @property
    def top(self) -> str:
        return self.workspace or self.path

    @property
    def is_member(self) -> bool:
        return self.top != self.path


@dataclass(frozen=True)
class Call:
    """A command, and where to run it."""

    command: str
    cwd: str
    evidence: tuple[str, ...]
    general: str = ""
    """The command with `<a word>` for whatever names the package, so that like packages share one line."""
    body: str = ""
    """What it runs in the end, for a task."""
    passing: str | None = None
    """What to put before more arguments so that they reach the program in `body`; None if nothing would."""
    fix: str = ""
    """For a check, the command that mends what it finds."""
    when: str = ""
    """What the packages that have this command have in common, to follow the word "packages"."""

    @property
    def runs(self) -> str:
        return self.body or self.command


@dataclass(frozen=True)
class Claim:
    """One line of a draft, as Markdown. Packages share it when the label and the general form are the same."""

    label: str
    text: str
    evidence: tuple[str, ...]
    general: str = ""
    is_command: bool = False
    when: str = ""


@dataclass(frozen=True)
class About:
    """What a manifest says of its package."""

    file: str
    description: str = ""
    needs: tuple[str, ...] = ()
    """What it depends on at run time, by name or by directory."""
    described_in: str | None = None
    """Where the description stands, if not in the manifest."""
