import pytest

from resolver.model.spelling import Spellings, closest


@pytest.mark.parametrize(
    ("word", "meant"),
    [
        ("Testing_Rules", "testing-rules"),
        ("testng-rule", "testing-rules"),
        ("tetsing-rules", "testing-rules"),
        ("shwo", "show"),
        ("shows", "show"),
        ("linting-rules", None),
        ("snot", None),
        ("mcp", None),
    ],
)
def test_a_slip_or_two_gets_a_suggestion(word, meant):
    assert closest(word, ["testing-rules", "coding-rules", "show", "map"]) == meant


@pytest.mark.parametrize("word", ["payment-retries-517x", "xayment-retries-517", "Payment_Retries_517"])
def test_a_slip_at_either_end_is_found_among_many_like_names(word):
    assert Spellings(f"payment-retries-{n}" for n in range(1000)).closest(word) == "payment-retries-517"
