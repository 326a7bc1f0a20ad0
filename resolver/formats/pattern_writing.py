"""Writes a directory as a pattern of the policy."""

import re


def literally(directory: str) -> str:
    """A pattern for this directory, with its special characters escaped."""
    if directory.replace("/", "").replace("-", "").replace("_", "").isalnum():
        return directory
    text = "/".join(_escape(name) for name in directory.split("/"))
    if "{" in text:
        text = text.replace("[,]", "?")
    if text[0] == "!" or text[0].isspace() or text[1:3] == ":/":
        text = "./" + text
    if text[-1].isspace():
        text += "/"
    return text


def _escape(name: str) -> str:
    """A segment matches its own text, so a bracket needs escaping only beside something else that does."""
    if not any(char in "*?,\\" or char < " " for char in name):
        return name
    return re.sub(r"[\x00-\x1f\\]", "?", re.sub(r"[*?,\[]", r"[\g<0>]", name))
