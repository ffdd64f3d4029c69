import pytest

from interpreter import OutputEvent
from interpreter.cli.display import Display
from interpreter.core.screen import as_shown


@pytest.mark.parametrize(
    ("output", "shown"),
    [
        ("".join(f"\r{n}%" for n in range(101)), "100%"),
        ("100%\r5%\r", "5%"),
        ("a,b\r\n1,2\r\r\n", "a,b\n1,2\n"),
        ("\x1b[1;32mPASS\x1b[0m\n", "PASS\n"),
        ("\x1b]8;;http://a\x1b\\link\x1b]8;;\x07", "link"),
        ("step 19\b\b20", "step 20"),
        ("working\r\x1b[K", ""),
        ("outer 1\n\rinner 1\x1b[A\n\rinner 2\x1b[A\router 2\n\n", "outer 2\ninner 2\n"),
        ("a\n\nb\x1b[99A", "a\n\nb"),
    ],
)
def test_output_is_left_as_a_terminal_would_leave_it(output, shown):
    assert as_shown(output) == shown


@pytest.mark.parametrize(
    ("verbatim", "written"), [(False, "2%\nPASS\n"), (True, "\r1%\r2%\n\x1b[32mPASS")]
)
def test_a_pipe_gets_the_last_state_unless_it_is_to_get_the_bytes(capsys, verbatim, written):
    pieces = "\r1%", "\r2%\n\x1b[3", "2mPASS"
    Display(verbatim=verbatim).follow(OutputEvent(stream="stdout", text=each) for each in pieces)
    assert capsys.readouterr().out == written
