from typing import Any

import click

from resolver.cli import answer, options


@click.command("resolve")
@options.resolving
def command(**given: Any) -> int:
    """Say what governs a path, and whether a write may go on.

    A PATH need not exist, and defaults to the current directory. Given shortcuts, only those and their
    references are decided. Exits 3 when required context is missing for a write.

    \b
    Examples:
      rulewalk resolve apps/web/src/cart.ts
      rulewalk resolve @rule:testing-rules --repo @acme/web
      rulewalk resolve --changed origin/main --step review --json
      git ls-files -z | rulewalk resolve --stdin -z --json
    """
    return answer.run("resolve", answer.Options(**given))
