import pytest

from controller.model.duration import parse_duration


@pytest.mark.parametrize(
    ("text", "seconds"), [("0s", 0), ("250ms", 0.25), ("1.5m", 90), ("1h30m", 5400), ("1h1m1s1ms", 3661.001)]
)
def test_a_duration_is_the_sum_of_its_parts(text, seconds):
    assert parse_duration(text) == seconds


@pytest.mark.parametrize(
    "text", ["", "0", "5", "-5s", "+5s", "1d", "1mm", "5us", ".5s", "1234567s", "1s" * 5]
)
def test_what_the_crd_refuses_is_refused(text):
    with pytest.raises(ValueError, match="is not a duration"):
        parse_duration(text)
