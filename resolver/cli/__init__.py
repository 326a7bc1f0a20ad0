"""The command line. `app` is the click program; `quick` and `hook` serve plain calls without loading it."""
