"""`run --check`: further tries at a question that has been answered."""

from collections.abc import Callable

from rich.text import Text

import interpreter
from interpreter.cli import terminal
from interpreter.cli.destination import Destination
from interpreter.cli.display import Display
from interpreter.cli.follow import Follower
from interpreter.cli.highlighting import Highlighter
from interpreter.core.text import fenced, shorten
from interpreter.library.conversation import check_in

_LONGEST_OUTPUT = 1000


def check_answer(
    conversation: interpreter.Conversation,
    first: interpreter.Result,
    new_destination: Callable[[], Destination],
    quiet: bool,
) -> interpreter.Result:
    """Return the same answer, with how the other tries compare."""
    events, tally = check_in(conversation, first)
    Follower(Display(quiet)).follow(events, conversation.cancel, new_destination())
    differing = {turn.try_number: tally.results[turn.try_number] for turn in tally.differing}
    if differing and not quiet:
        columns = {f"Try {number}": result for number, result in differing.items()}
        _print_side_by_side({"This answer": first, **columns})
        for number, result in differing.items():
            if result.files and terminal.confirm(f"Save the files of try {number} too?"):
                destination = new_destination()
                destination.save_all(result.files)
                destination.report()
    return tally.result


def _print_side_by_side(results: dict[str, interpreter.Result]) -> None:
    table = terminal.plain_table()
    table.expand = True
    for title in results:
        table.add_column(title, ratio=1, overflow="fold")
    table.add_row(*(Text(f"{terminal.harmless(each.answer)}\n") for each in results.values()))
    table.add_row(*map(_work_of, results.values()))
    terminal.standard_output().print(table)


def _work_of(result: interpreter.Result) -> Text:
    shown, highlighter = Text(), Highlighter()
    for step in (step for step in result.steps if step.status == "ok"):
        output = shorten(f"{step.stdout}{step.value or ''}".strip("\n"), _LONGEST_OUTPUT)
        text = f"{fenced(step.code.rstrip(), step.language)}\n{output}\n"
        shown += highlighter.add(terminal.harmless(text)) + highlighter.finish()
    return shown
