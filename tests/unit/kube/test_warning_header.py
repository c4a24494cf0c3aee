import pytest

from controller.kube.warning_header import warnings_in


@pytest.mark.parametrize(
    ("header", "texts"),
    [
        (r'299 - "say \"no\", \\ twice"', ['say "no", \\ twice']),
        ('299 - "one", 110 cache:80 "stale" "Sat, 25 Aug 2012 23:34:45 GMT", 299 - "two"', ["one", "two"]),
        ('299 - "\x1b[2Jred\u202e\udcff"', ["[2Jred"]),
        ('299 - ""', []),
        ('299 - "open', []),
        ("no code", []),
    ],
)
def test_a_header_gives_its_texts_as_printable_lines(header, texts):
    assert warnings_in([header]) == texts
