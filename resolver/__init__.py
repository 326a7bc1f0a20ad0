"""rulewalk: which memory, rules and instructions govern a path in a monorepo.

    >>> import resolver
    >>> resolver.resolve("apps/web/src/cart.ts")["status"]
    'proceed'

The names in `__all__` are the public API. Every submodule is private.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from resolver.api import (
        CheckReport,
        ContextDecision,
        ContextFile,
        ContextWarning,
        Finding,
        GitError,
        Manifest,
        Package,
        PolicyError,
        RecommendedAction,
        RulewalkError,
        UsageError,
        check,
        deepagents_memory,
        explain,
        packages,
        resolve,
        schema,
        show,
    )

__version__ = "0.1.0"
__all__ = [
    "CheckReport",
    "ContextDecision",
    "ContextFile",
    "ContextWarning",
    "Finding",
    "GitError",
    "Manifest",
    "Package",
    "PolicyError",
    "RecommendedAction",
    "RulewalkError",
    "UsageError",
    "check",
    "deepagents_memory",
    "explain",
    "packages",
    "resolve",
    "schema",
    "show",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        # Loaded at first use, because the command imports this package before every edit.
        if name not in __all__:
            raise AttributeError(f"module 'resolver' has no attribute '{name}'")
        import resolver.api

        return getattr(resolver.api, name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
