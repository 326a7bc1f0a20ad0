import click

from resolver.cli import hooked


@click.command("hook", context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED, metavar="claude|codex|gemini|cursor|copilot")
def command(arguments: tuple[str, ...]) -> int:
    """Answer a coding agent's hook event, read from standard input.

    It delivers context, and denies a held edit. It always exits 0. `rulewalk install` makes a host call it.

    \b
    Examples:
      rulewalk hook claude < event.json
    """
    return hooked.run(list(arguments))
