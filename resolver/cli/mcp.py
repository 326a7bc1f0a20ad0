import importlib.util

import click

from resolver.cli import boundary, options
from resolver.model.errors import RulewalkError


@click.command("mcp")
@options.root
def command(root: str | None) -> int:
    """Serve rulewalk over MCP, on standard input and output.

    It needs the mcp extra. Each call reads the repository afresh.

    \b
    Examples:
      claude mcp add rulewalk -- rulewalk mcp
      rulewalk mcp --root ~/work/shop
    """
    if importlib.util.find_spec("mcp") is None or importlib.util.find_spec("mcp.server.mcpserver") is None:
        raise RulewalkError(
            "the MCP server needs the extra rulewalk[mcp]; in rulewalk's clone run pipx install --force '.[mcp]', "
            "or uv tool install --force '.[mcp]', or pip install '.[mcp]'"
        )
    from resolver.agents.mcp import serve

    serve(root)
    return boundary.GO_ON
