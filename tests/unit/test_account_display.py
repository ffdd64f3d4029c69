"""An answer's account is shown wherever the answer is. Its names come from untrusted files."""

from interpreter import Account, Agreement, DoneEvent, Result, Usage
from interpreter.cli.display import Display
from interpreter.server.page.exports import report
from tests.unit.turns import question

ACCOUNT = Account(summary="<img src=x>.csv: 5 rows\x1b[2J", details=["<script>2 left out"])
RESULT = Result(answer="3", stop_reason="answered", account=ACCOUNT, usage=Usage())


def test_it_is_folded_and_escaped_in_a_report_and_in_jupyter():
    turn = question("Sum?").model_copy(update={"account": ACCOUNT})
    for html in report("Chat", [turn], lambda file: None), RESULT._repr_html_():
        folded = html.partition('<details class="account">')[2].partition("</details>")[0]
        assert "&lt;img src=x&gt;.csv: 5 rows" in folded.partition("</summary>")[0]
        assert "&lt;script&gt;2 left out" in folded.partition("</summary>")[2]


def test_jupyter_shows_what_the_other_tries_answered():
    agreement = Agreement(attempts=3, agreeing=2, answers=["<img src=x> It is 4."])
    html = RESULT.model_copy(update={"agreement": agreement})._repr_html_()
    assert ("2 of 3" in html, "It is 4." in html, "<img" in html) == (True, True, False)


def test_the_terminal_gets_its_one_line_apart_from_the_answer(capsys):
    Display().show(DoneEvent(result=RESULT))
    assert capsys.readouterr() == ("", "<img src=x>.csv: 5 rows\N{REPLACEMENT CHARACTER}[2J\n")
