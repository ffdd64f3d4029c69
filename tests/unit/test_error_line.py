import pytest

from interpreter.core.results import error_line
from tests.unit.turns import step

FRAME = 'Traceback (most recent call last):\n  File "<block 1>", line 1, in <module>\n    x\n'


@pytest.mark.parametrize(
    ("error", "line"),
    [
        (f"{FRAME}NameError: no np\nStart with: import numpy\nHint: more", "NameError: no np"),
        (f"{FRAME}KeyError: 'a'\n\nDuring that:\n\n{FRAME}ValueError: b\nName: x", "ValueError: b"),
        ("TypeError [ERR_X]: bad\n    at block-1.js:1\nNote: ours", "TypeError [ERR_X]: bad"),
        ("The process exited with code 3.", "The process exited with code 3."),
    ],
)
def test_it_is_the_error_and_not_what_follows_it(error, line):
    assert error_line(step("x", error=error).result) == line
