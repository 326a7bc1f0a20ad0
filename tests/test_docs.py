"""The manual says what the product does."""

import re
import shlex
import subprocess

import pytest
from harness import POLICY, PROJECT

from resolver.model.codes import CODES

DEMO = PROJECT / "fixtures" / "demo"
PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").rglob("*.md"))]


@pytest.fixture
def demo(make):
    return make({path.relative_to(DEMO): path.read_bytes() for path in DEMO.rglob("*") if path.is_file()}, "teashop")


def pages_with(mark):
    return pytest.mark.parametrize("page", [p for p in PAGES if mark in p.read_text("utf-8")], ids=lambda p: p.name)


@pages_with("```console")
def test_shown_output_is_real(demo, page, request):
    def rerun(block):
        process = demo.start(*shlex.split(block[1]), stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        output = process.communicate()[0].decode().replace(str(demo.root), "/home/you/teashop")
        return f"```console\n$ rulewalk {block[1]}\n{output}```"

    text = page.read_text("utf-8")
    real = re.sub(r"```console\n\$ rulewalk ([^\n]*)\n.*?```", rerun, text, flags=re.DOTALL)
    if request.config.getoption("--update-docs"):
        page.write_text(real, "utf-8")
    assert page.read_text("utf-8") == real


@pages_with("```toml")
def test_shown_policies_are_valid(make, page):
    repo = make({})
    for block in re.findall(r"```toml\n(.*?)```", page.read_text("utf-8"), flags=re.DOTALL):
        assert repo.write({POLICY: block}).resolve()["status"] == "proceed"


def test_the_api_example_runs(demo, monkeypatch, capsys):
    monkeypatch.chdir(demo.root)
    exec(re.search(r"```python\n(.*?)```", (PROJECT / "docs/api.md").read_text("utf-8"), re.DOTALL)[1], {})
    assert "@rule:testing-rules -> services/pay/" in capsys.readouterr().out


def test_links_lead_somewhere():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text("utf-8"))]
    assert links and [link for page, link in links if not (page.parent / link).exists()] == []


def test_every_warning_code_has_a_remedy():
    source = "".join(path.read_text("utf-8") for path in (PROJECT / "resolver").rglob("*.py"))
    emitted = set(re.findall(r'(?:Notice|Finding|UnusableError|_warn)\(\s*"([a-z-]+)"', source))
    documented = re.findall(r"^\| `([a-z][a-z-]+)`", (PROJECT / "docs/warnings.md").read_text("utf-8"), re.MULTILINE)
    assert emitted <= set(CODES) == set(documented)
    assert [code for code in CODES if source.count(f'"{code}"') < 2] == []


def test_the_demo_shows_every_decision(demo):
    files = demo.git("ls-files").split()
    manifests = demo.resolve(*files, exit=3), demo.resolve(*files, "--step", "review")
    assert len({(d["decision"], d["source"]) for manifest in manifests for d in manifest["context_decisions"]}) == 8
