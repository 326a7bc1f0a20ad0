"""The command line. `app` is the click program; `quick` serves plain calls without loading it."""
