"""The commands that a coding agent's host starts: hook and mcp."""

import click

from resolver.cli import boundary, hook, options


@click.command("hook", context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED, metavar="claude|codex|gemini|cursor|copilot|opencode")
def hook_command(arguments: tuple[str, ...]) -> int:
    """Answer a coding agent's hook event, read from standard input.

    It delivers context, and denies a held edit. It always exits 0. `rulewalk install` makes a host call it.

    \b
    Examples:
      rulewalk hook claude < event.json
    """
    return hook.run(list(arguments))


@click.command("mcp")
@options.root
def mcp_command(root: str | None) -> int:
    """Serve rulewalk over MCP, on standard input and output.

    `rulewalk install` registers it with each host. Each call reads the repository afresh.

    \b
    Examples:
      claude mcp add rulewalk -- rulewalk mcp
      rulewalk mcp --root ~/work/shop
    """
    from resolver.agents.mcp import serve

    serve(root)
    return boundary.GO_ON
