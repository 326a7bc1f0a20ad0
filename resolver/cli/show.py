from typing import Any

import click

from resolver.cli import answer, options


@click.command("show")
@options.resolving
@click.option("--max-bytes", type=click.IntRange(min=1), metavar="N", help="Fit the whole output in N bytes.")
def command(**given: Any) -> int:
    """Resolve, then print the text of each file.

    It takes the arguments and exit codes of resolve. Within a budget, decisions come first, then required
    files, then the nearest; a file is left out whole, and named.

    \b
    Examples:
      rulewalk show apps/web/src/cart.ts
      rulewalk show @memory:glossary/tenant
      rulewalk show services/pay --max-bytes 8000
    """
    return answer.run("show", answer.Options(**given))
