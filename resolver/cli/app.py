"""The click program. Each command is a module beside this one, imported only when it is wanted."""

from __future__ import annotations

import click

from resolver import __version__
from resolver.cli import boundary, console
from resolver.cli.lazy import LazyGroup

_COMMANDS = (
    *("resolve", "show", "explain", "report", "packages"),
    *("onboard", "declare", "memory", "check", "map"),
    *("install", "uninstall", "doctor", "hook", "mcp", "schema"),
)


@click.group(
    cls=LazyGroup,
    sources={name: f"resolver.cli.{name}:command" for name in _COMMANDS},
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="rulewalk")
def program() -> None:
    """Find the memory, rules and instructions that govern a path in a monorepo.

    \b
    Examples:
      rulewalk resolve apps/web/src/cart.ts    what governs this file, and may I write it?
      rulewalk show apps/web/src/cart.ts       the same, with the text of each file
      rulewalk explain apps/web @rule:testing-rules
      rulewalk onboard                         draft the context files of a repository
      rulewalk install                         make coding agents call rulewalk
      rulewalk check --base origin/main        the CI gate

    \b
    Exit codes: 0 go on; 1 a check failed or an action was refused;
    2 wrong usage or a broken policy; 3 a write is held.
    """


def run(arguments: list[str]) -> int:
    return boundary.guard(lambda: _run(arguments))


def _run(arguments: list[str]) -> int:
    try:
        # A target is a literal path, so Windows must not expand it either.
        return int(
            program.main(arguments or ["--help"], "rulewalk", standalone_mode=False, windows_expand_args=False) or 0
        )
    except click.Abort:
        return boundary.INTERRUPTED
    except click.ClickException as error:
        context = getattr(error, "ctx", None)
        advice = f"Run '{context.command_path} --help' for examples.\n" if context else ""
        console.err(f"rulewalk: {error.format_message()}\n{advice}")
        return boundary.ERROR
    except SystemExit:
        return boundary.GO_ON  # click leaves this way after shell completion, and when help meets a closed pipe
