"""The entry point. Plain per-edit calls are answered before click loads."""

import gc
import os
import sys

from resolver import loader


def main() -> None:
    gc.disable()  # a run is short and keeps what it builds, so collecting would only cost time
    code = run_without_click(sys.argv[1:])
    if code is None:
        from resolver.cli import app

        code = app.run(sys.argv[1:])
    elif not (sys.gettrace() or sys.getprofile() or "subprocess" in sys.modules):
        os._exit(code)  # all output is written, and tearing the interpreter down takes a tenth of the call
    gc.freeze()  # or the interpreter would walk all that the run built, on its way out
    sys.exit(code)


def run_without_click(arguments: list[str]) -> int | None:
    """The exit code, or None if click must take the call."""
    if arguments[:1] == ["hook"] and arguments[1:] not in (["--help"], ["-h"]):
        loader.load("hook", "resolver.cli.hook", "resolver.service.hook")
        from resolver.cli import hook

        return hook.run(arguments[1:])
    loader.load("quick", "resolver.cli.quick")
    from resolver.cli import quick

    return quick.run(arguments)


if __name__ == "__main__":
    main()
