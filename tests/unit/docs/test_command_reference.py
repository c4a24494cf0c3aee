from tests.docs import reference


def test_the_command_reference_says_what_the_commands_help_says():
    assert reference.PAGE.read_text(encoding="utf-8") == reference.page(), "run `make reference`"
