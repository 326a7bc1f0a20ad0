"""The date, which is all that an answer takes from the clock."""

import time


def today() -> str:
    """The day in UTC, as YYYY-MM-DD."""
    return time.strftime("%Y-%m-%d", time.gmtime())
