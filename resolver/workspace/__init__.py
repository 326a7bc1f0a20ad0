"""A repository as rulewalk sees it: its root, its tree, its packages and its context files."""
