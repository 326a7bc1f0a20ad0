"""Random monorepos for the property tests."""

import shutil

from harness import POLICY, entry
from hypothesis import settings
from hypothesis import strategies as st

DIRECTORIES = ["a", "a/x", "a/x/src", "a/y", "a/tests/z", "b", "b/x", "examples/e", "dist/d", "node_modules/n"]
TARGETS = ["top.md", *(f"{directory}/{name}" for directory in DIRECTORIES for name in ("f.ts", "g.py"))]
RULES = ["testing-rules", "extra"]

fewer = settings(max_examples=settings().max_examples // 5)
"""For properties that write a repository for each example."""

_CONTENTS = {
    "package.json": ['{"name": "n"}', "{}", '{"workspaces": ["*", "a/*"]}', '{"name": "w", "workspaces": ["**"]}', "{"],
    "Cargo.toml": ['[package]\nname = "c"', '[workspace]\nmembers = ["*/x"]\nexclude = ["b"]'],
    "go.mod": ["module m"],
    ".gitignore": ["dist", "x/"],
    "AGENTS.md": ["Same", "See @rule:extra", "@../AGENTS.md", "@memory:note"],
    "CLAUDE.md": ["@AGENTS.md", "Same"],
    ".memory/note.md": ["Note @rule:testing-rules"],
    **{
        f".engineeringrules/{rule}.md": ["Rule", "", f"On @rule:{rule}", "---\npaths: '*.ts'\n---\n@memory:note"]
        for rule in RULES
    },
}
_file = st.tuples(
    st.sampled_from(["", "", *(f"{directory}/" for directory in DIRECTORIES)]),
    st.sampled_from([(name, text) for name, texts in _CONTENTS.items() for text in texts]),
).map(lambda pair: (pair[0] + pair[1][0], pair[1][1]))
_repos = st.tuples(
    st.sampled_from(["**", ".", "a", "a/*", "*/x", "b/**", "a/x/src"]),
    st.lists(st.sampled_from(["!a/x", "b"]), max_size=1),
).map(lambda pair: [pair[0], *pair[1]])
_how = st.sampled_from([
    ("required", {}), ("required", {}), ("required", {"own": True}), ("required", {"until": "2020-01-01"}),
    ("exempt", {}),
    *(("inherit", {"from": lender}) for lender in (".", "a/x", "b")),
])  # fmt: skip
_entry = st.builds(
    lambda how, repos, rule: entry(how[0], *repos, rules=[rule], **how[1]), _how, _repos, st.sampled_from(RULES)
)

trees = st.builds(
    lambda files, entries: {**dict(files), POLICY: "".join(entries)},
    st.lists(_file, max_size=12),
    st.lists(_entry, max_size=4),
)


def lay_out(repo, files):
    """Make these files, and the targets, all that the work tree holds."""
    for path in repo.root.iterdir():
        if path.is_dir() and not path.is_symlink():
            if path.name != ".git":
                shutil.rmtree(path)
        else:
            path.unlink()
    return repo.write({**dict.fromkeys(TARGETS, ""), **files})
