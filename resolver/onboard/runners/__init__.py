"""The tasks that a directory defines, a module for each kind of runner. Each has `tasks(sources, directory)`."""
