"""The smallest input for each way that a parser can break, and both sides of each cheap limit.

An input that could take time or memory by the square of its size is judged by the bound that prevents it.
"""

import json
import tracemalloc

import pytest
from harness import FILE, POLICY, PROJECT, RULE, WEB, Link, codes, entry, posix_only

from resolver.formats import (
    codeowners,
    gitindex,
    makefile,
    memoryv1,
    mentions,
    pattern_writing,
    patterns,
    policy,
    records,
    toml,
    xmltext,
    yamltext,
)
from resolver.formats.gitfiles import IgnoreFile
from resolver.model.errors import FormatError

RECORD = json.loads(next(PROJECT.glob("fixtures/formats/v1/repository/.memory/.review/records/a19/*")).read_text())
LONG_KEY = "a." * 20 + "a = 1\n"
MANY_BRACES = ["{,}" * 8 + "a" * 1000] * 17
both_sides = pytest.mark.parametrize("past", [0, 1])


def peak(function, *arguments):
    tracemalloc.start()
    try:
        function(*arguments)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("name", ["[a]*", "[a],", "a/[b]?", "[{a,b}]", "[id]", "[id]/*"])
def test_a_literal_pattern_matches_its_directory(name):
    (declared,) = policy.parse(entry("required", pattern_writing.literally(name))).declarations
    assert patterns.Folders(declared.repos).names(name.split("/"), False)


def test_a_span_has_the_line_where_its_text_starts():
    assert [line for _, line in mentions.scan("`\n@rule:x`")[0]] == [2]


@pytest.mark.parametrize("unseen", ["\f", "[//]: # (c)"])
def test_an_unseen_line_in_a_paragraph_is_counted(unseen):
    assert mentions.scan(f"@a\n{unseen}\n@b")[1] == [("a", 1), ("b", 3)]


def test_no_ignore_line_matches_the_files_own_directory():
    assert IgnoreFile("*").verdict([], True) is None


@pytest.mark.parametrize(
    ("text", "cause", "line"),
    [
        pytest.param("version = 0x" + "f" * 4000, "too long", 1, id="number"),
        pytest.param("b = 1\n" + LONG_KEY, "more than 20 parts", 2, id="key"),
        pytest.param(LONG_KEY + "#\x01", "more than 20 parts", 1, id="key-in-a-doubtful-file"),
        pytest.param(entry("inherit", "a", from_="a/" * 513), "longer than", 5, id="from"),
        pytest.param("".join(entry("required", p) for p in MANY_BRACES), "every alternative", 66, id="braces"),
    ],
)
def test_an_oversized_value_in_the_policy_is_refused(text, cause, line):
    with pytest.raises(FormatError, match=cause) as caught:
        policy.parse(text)
    assert caught.value.line == line


def test_only_keys_count_as_long_keys():
    text = f'a = \'\'\'\n{LONG_KEY}\'\'\'\nb = """\\"\n{LONG_KEY}"""\n# {LONG_KEY}{LONG_KEY[2:].replace("a", "c")}'
    assert list(toml.loads(text)) == ["a", "b", "c"]


def test_deep_toml_values_keep_no_lines():
    assert peak(toml.KeyLines, "a = " + "[" * 99 + "1," * 5000 + "]" * 99) < 1 << 20


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a: &a [*a]", "expands"),
        ("a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(30)), "expands"),
        (f"a: &a {'x' * 100_000}\nb: [{'*a, ' * 1000}]", "expands"),
        ("a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(101)), "nested"),
    ],
    ids=["loop", "doubling", "long-text", "chain"],
)
def test_yaml_aliases_are_bounded(text, cause):
    with pytest.raises(FormatError, match=cause):
        yamltext.loads(text)


def test_braces_are_bounded_in_a_scope_and_a_member_list(mono):
    scope = f"---\npaths: {json.dumps(MANY_BRACES)}\n---\nText"
    repo = mono({FILE: scope, "lerna.json": json.dumps({"packages": MANY_BRACES})})
    assert codes(repo.resolve(WEB)) == ["manifest-invalid", "scope-invalid"]


@pytest.mark.parametrize(
    "files",
    [
        {"lerna.json": json.dumps({"packages": ["!(a|b)/" * 8] * 80})},
        {"settings.gradle": "".join(f"include '{n}{':a' * 99}'\n" for n in range(210))},
    ],
    ids=["exceptions", "gradle"],
)
def test_all_that_a_member_list_makes_counts_towards_its_limit(make, files):
    (warning,) = make(files).resolve("a")["warnings"]
    assert "more than 20,000" in warning["message"]


def test_a_deep_module_hides_no_other(make):
    pom = "<project><modules><module>{}</module><module>{}</module></modules></project>"
    files = {
        "pom.xml": pom.format("a/" * 100_000, "a"),
        "a/pom.xml": pom.format("a/" * 2000, "../b"),
        "b/pom.xml": "<a/>",
    }
    assert make(files).packages() == {"a": "workspace", "b": "workspace"}


def test_xml_takes_memory_in_proportion_to_its_size():
    name = "r" * 10_000
    assert peak(xmltext.elements, f"<{name}>{'<a/>' * 1000}</{name}>", ("a",)) < 1 << 20
    with pytest.raises(FormatError, match="attribute list"):
        xmltext.elements('<!DOCTYPE a [<!ATTLIST a b CDATA "c">]><a/>', ("a",))


def test_a_repeated_owners_rule_is_kept_once():
    assert peak(codeowners.Owners, "*\n" * 5000) < 1 << 19
    assert codeowners.Owners("* @a\nb/ @b\n* @c").of_directory(["b"]) == ("@c",)


def test_a_recipe_is_not_copied_without_end():
    with pytest.raises(FormatError, match="repeat"):
        makefile.parse("a " * 1002 + ":\n" + "\tb\n" * 1000)


@pytest.mark.parametrize(
    ("first", "dropped"),
    [(b"a" * 5000, b"\0"), (b"a", b"\2"), (b"a", b"\xff" * 9 + b"\0")],
    ids=["long", "more", "huge"],
)
def test_an_odd_index_is_left_to_git(first, dropped):
    entries = bytes(63) + first + b"\0" + bytes(62) + dropped + b"b\0"
    assert gitindex.index_paths(b"DIRC\0\0\0\4\0\0\0\2" + entries + bytes(20), 20) is None


@pytest.mark.parametrize(
    ("text", "why", "at", "key"),
    [
        ("```", "Seen", "", None),
        ("##\n- rulewalk key: `a` in `b`", "Seen", "", None),
        ("Text", "rulewalk key: `a` in `b`", "", ("@memory:c", ".")),
        ("Text", "\ud800", "", None),
        ("Text", "Seen", "\nid: b", None),
    ],
)
def test_an_exported_memory_comes_back(text, why, at, key):
    back = memoryv1.loads(memoryv1.dumps(memoryv1.MemoryV1({"id": "a", "observed_at": at}, text, [], [], why, key)))
    assert (back.fields["id"], back.text, back.key) == ("a", text, key)


def test_an_unclosed_whole_text_is_not_the_text():
    written = memoryv1.dumps(memoryv1.MemoryV1({"id": "a"}, "Text", [], [], "", None))
    assert memoryv1.loads(written + "The whole text:\n\n```text\n" * 20_000).text == "Text"


def test_a_record_with_an_endless_path_is_damaged():
    with pytest.raises(FormatError, match="repo_path"):
        records.check_shape({**RECORD, "repo_path": "a/" * 2048 + "a"}, "records")


def test_check_judges_a_bounded_number_of_claims(make):
    claims = "".join(f"`src/{n}.md` `make t{n}`\n" for n in range(1001))
    repo = make({"AGENTS.md": f"`src/{'a/' * 100_000}a.md`\n{claims}", "src/a": "", "Makefile": "a:"})
    found = [finding["code"] for finding in repo.check()]
    assert found.count("dead-path") == found.count("dead-command") == 1000


@both_sides
@pytest.mark.parametrize(
    ("name", "text", "code"),
    [
        (FILE, lambda past: "a".ljust((1 << 20) + past), "too-large"),
        ("package.json", lambda past: "{}".ljust((8 << 20) + past), "manifest-invalid"),
        ("package.json", lambda past: '{"a":[' + "1," * (499_997 + past) + "1]}", "manifest-invalid"),
        ("pyproject.toml", lambda past: "a = [" + "1," * (199_999 + past) + "]", "manifest-invalid"),
        ("pyproject.toml", lambda past: "a" + ".a" * (19 + past) + " = 1", "manifest-invalid"),
        ("pyproject.toml", lambda past: "#".ljust((1 << 20) + past), "manifest-invalid"),
        ("pnpm-workspace.yaml", lambda past: "#".ljust((1 << 20) + past), "manifest-invalid"),
        ("Cargo.toml", lambda past: "a = " + "[" * (100 + past) + "]" * (100 + past), "manifest-invalid"),
        ("pom.xml", lambda past: "<a>" * (100 + past) + "</a>" * (100 + past), "manifest-invalid"),
        (FILE, lambda past: f"---\npaths: {'a' * (1024 + past)}\n---\nText", "scope-invalid"),
        (FILE, lambda past: f"---\npaths: a{{{'b,' * (255 + past)}c}}\n---\nText", "scope-invalid"),
    ],
)
def test_a_files_limit_is_exact(make, name, text, code, past):
    assert codes(make().write({name: text(past)}).resolve("a")) == [code] * past


@both_sides
@posix_only
def test_the_limit_on_links_is_exact(make, past):
    links = {f"{n}.md": Link(f"{n + 1}.md") for n in range(1, 40 + past)}
    repo = make({"AGENTS.md": Link("1.md"), **links, f"{40 + past}.md": "Text"})
    assert codes(repo.resolve("a")) == ["unreadable-file"] * past


@both_sides
def test_the_limit_on_inheriting_is_exact(make, past):
    last = 100 + past
    chain = "".join(entry("inherit", f"p{n}", from_=f"p{n + 1}") for n in range(last))
    repo = make().write({POLICY: chain, **{f"p{n}/a": "" for n in range(last)}, f"p{last}/{FILE}": "Text"})
    assert ("inherit-cycle" in codes(repo.resolve(RULE, "p0/a"))) == past


@both_sides
def test_the_limit_on_a_target_is_exact(make, past):
    make().run("resolve", "a" * (4096 + past), exit=2 * past)


def test_commas_in_a_string_are_no_values(make):
    assert codes(make().write({"package.json": json.dumps({"a": "{}," * 600_000})}).resolve("a")) == []


LONG = "a" * 900_000


@pytest.mark.parametrize(
    "files",
    [
        {POLICY: f"{LONG} = 1"},
        {POLICY: entry(LONG, "a")},
        {POLICY: entry("required", "a", rules=[f"{LONG}?"])},
        {POLICY: entry("required", f"../{LONG}")},
        {FILE: f"---\npaths: '*a *{LONG}'\n---\nText"},
        {".kiro/steering/a.md": f"---\ninclusion: {LONG}\n---\nText"},
    ],
    ids=range(6),
)
def test_no_warning_echoes_a_long_input(make, files):
    (warning,) = make().write(files).resolve("a", "--step", "read")["warnings"]
    assert "more characters" in warning["message"] and len(warning["message"]) < 1500


def test_no_error_echoes_a_long_argument(make):
    assert len(make().error("resolve", "--repo", "a" * 100_000)) < 1500
