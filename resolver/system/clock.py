"""The clock. An answer takes from it only what has expired."""

import time

_CENTURY = 100 * 365 * 86_400


def today() -> str:
    """The day in UTC, as YYYY-MM-DD."""
    return time.strftime("%Y-%m-%d", time.gmtime())


def now(plus: int = 0) -> str:
    """The time in UTC, `plus` seconds on, as RFC 3339. These order correctly as text."""
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + min(plus, _CENTURY)))
