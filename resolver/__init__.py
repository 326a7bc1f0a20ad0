"""rulewalk: which memory, rules and instructions govern a path in a monorepo.

    >>> import resolver
    >>> resolver.resolve("apps/web/src/cart.ts")["status"]
    'proceed'

The names in `__all__` are the public API. Every submodule is private.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from resolver.api import Memory, check, deepagents_memory, explain, packages, resolve, schema, show
    from resolver.api.middleware import deepagents_middleware
    from resolver.api.types import (
        CheckReport,
        ContextDecision,
        ContextFile,
        ContextWarning,
        Finding,
        Manifest,
        Package,
        RecommendedAction,
    )
    from resolver.model.errors import GitError, PolicyError, Refused, RulewalkError, UsageError

__version__ = "0.2.0"
__all__ = [
    "CheckReport",
    "ContextDecision",
    "ContextFile",
    "ContextWarning",
    "Finding",
    "GitError",
    "Manifest",
    "Memory",
    "Package",
    "PolicyError",
    "RecommendedAction",
    "Refused",
    "RulewalkError",
    "UsageError",
    "check",
    "deepagents_memory",
    "deepagents_middleware",
    "explain",
    "packages",
    "resolve",
    "schema",
    "show",
]

if not TYPE_CHECKING:
    # The first import of the subpackage `check` sets that name here, which would hide the function for good.
    from resolver import check

    del check

    def __getattr__(name: str) -> object:
        """Load the API at first use, because the command imports this package before every edit."""
        if name not in __all__:
            raise AttributeError(f"module 'resolver' has no attribute '{name}'")
        from resolver.model import errors

        if hasattr(errors, name):
            return getattr(errors, name)
        from resolver import api

        return getattr(api, name, None) or getattr(api.types, name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
