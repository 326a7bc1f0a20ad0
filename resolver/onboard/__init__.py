"""Drafts context files from what a repository already says. Nothing here writes, or runs its code."""
