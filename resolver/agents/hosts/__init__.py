"""A module for each host, with a `HOST`. Only the one that is called is imported."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from resolver.agents.protocol import Host

NAMES = ("claude", "codex", "gemini", "cursor", "copilot")


def named(name: str) -> Host:
    host: Host = __import__(f"{__name__}.{name}", fromlist=["HOST"]).HOST
    return host
