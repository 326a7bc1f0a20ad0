"""The operating system and git: bounded reads, atomic writes, processes."""
