import pytest
from harness import POLICY, RULE, entry

from resolver import Refused
from resolver.model.paths import Location
from resolver.service import declare

REQUIRED = entry("required", "services/*")
WEB_REQUIRED = ("declare", "required", RULE, "--repo", "apps/web")


@pytest.mark.parametrize(
    ("call", "said"),
    [(["inherit"], "inherit needs --from"), (["required", "--from", "apps/admin"], "--from goes only with inherit")],
)
def test_from_goes_with_inherit_and_with_nothing_else(mono, call, said):
    assert said in mono().error("declare", call[0], RULE, "--repo", "apps/web", *call[1:])


def test_an_entry_is_not_repeated_after_one_about_another_rule(mono):
    repo = mono({POLICY: entry("required", "apps/web") + entry("exempt", "apps/web", rules=["other"])})
    assert repo.out(*WEB_REQUIRED).startswith("Nothing to add")


def test_an_entry_is_repeated_after_one_that_overrode_it(mono):
    repo = mono({POLICY: entry("required", "apps/web") + entry("exempt", "apps/web")})
    assert repo.out(*WEB_REQUIRED).startswith("Added")


def test_an_inherit_cancels_no_requirement(mono):
    repo = mono({POLICY: entry("required", "services/*", own=True)})
    assert "cancels" not in repo.out("declare", "inherit", RULE, "--repo", "services/pay", "--from", "apps/web")


def test_an_exemption_that_has_ended_cancels_no_requirement(mono):
    call = ("declare", "exempt", RULE, "--repo", "services/pay", "--why", "Old", "--until", "2020-01-01")
    assert "cancels" not in mono({POLICY: REQUIRED}).out(*call)


def test_a_dry_run_gives_the_entry_and_its_effects_and_writes_nothing(mono):
    repo = mono()
    given = declare.DeclarationInput("required", [RULE], ["apps/web"])
    done = declare.declare(Location(str(repo.root)), given, agent=None, dry_run=True)
    assert done.text == entry("required", "apps/web")
    assert done.remarks == [f"writes would be held: apps/web has no {RULE}"]
    assert repo.git("status", "--porcelain") == ""


def test_an_agent_is_refused_with_a_code(mono):
    given = declare.DeclarationInput("required", [RULE], ["apps/web"])
    with pytest.raises(Refused) as refusal:
        declare.declare(Location(str(mono().root)), given, agent="bot")
    assert refusal.value.code == "not-permitted"


def test_a_path_of_another_repository_is_refused_with_the_way_to_write_it(mono):
    assert f"write the entry in {POLICY} yourself" in mono().error("declare", "required", RULE, "--repo", "libs/cli")
