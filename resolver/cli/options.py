"""What several click commands share: options, and a group that imports a command only when it is wanted."""

import pkgutil
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import click

from resolver.model.decisions import STEPS, WRITE
from resolver.model.spelling import closest
from resolver.service.hook import HOST_NAMES as HOST_NAMES

Function = TypeVar("Function", bound=Callable[..., int])

root = click.option("--root", metavar="DIR", help="Take DIR as the root, rather than find it. [env: RULEWALK_ROOT]")
step = click.option(
    "--step",
    type=click.Choice(STEPS),
    default=WRITE,
    show_default=True,
    help="What is about to happen. Only a write is ever held.",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
dry_run = click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
repos = click.option("--repo", "repos", metavar="NAME|PATH", multiple=True, help="Take this package as a target.")


class _HostChoice(click.Choice[str]):
    """A host that the command does not serve is told of the one that does."""

    def __init__(self, names: Sequence[str], elsewhere: dict[str, str]) -> None:
        super().__init__(names, case_sensitive=False)
        self._elsewhere = elsewhere

    def get_invalid_choice_message(self, value: Any, ctx: click.Context | None) -> str:
        return self._elsewhere.get(str(value).lower()) or super().get_invalid_choice_message(value, ctx)


def host_argument(names: Sequence[str], elsewhere: dict[str, str]) -> Callable[[Function], Function]:
    return click.argument("names", nargs=-1, type=_HostChoice(names, elsewhere), metavar="[HOST]...")


WITHOUT_HOOKS = ("windsurf", "cline", "kiro")
hosts: Callable[[Callable[..., int]], Callable[..., int]] = host_argument(
    HOST_NAMES, {name: f"rulewalk has no hooks for {name}; use rulewalk sync {name}" for name in WITHOUT_HOOKS}
)


class LazyGroup(click.Group):
    def __init__(self, *arguments: Any, jobs: dict[str, dict[str, str]], **options: Any) -> None:
        """`jobs` has the headings of the help, and under each its commands, as `module:name` in this package."""
        super().__init__(*arguments, **options)
        self._jobs = jobs
        self._sources = {name: source for commands in jobs.values() for name, source in commands.items()}

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self._sources))
        for job, names in self._jobs.items():
            with formatter.section(job):
                formatter.write_dl([(name.ljust(width), self._load(name).get_short_help_str(200)) for name in names])

    def _load(self, name: str) -> click.Command:
        command: click.Command = pkgutil.resolve_name(f"resolver.cli.{self._sources[name]}")
        return command

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self._sources)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in self._sources:
            return self._load(cmd_name)
        meant = closest(cmd_name, self._sources)
        if meant and not ctx.resilient_parsing:
            ctx.fail(f"No such command '{cmd_name}'. Did you mean '{meant}'?")
        return None
