"""What all strategies share: the system prompt's facts, and the reading of a reply."""

from collections.abc import Generator, Sequence
from datetime import date

from interpreter.agent import javascript
from interpreter.agent.checks.review import Review, Rules
from interpreter.agent.context import Entry
from interpreter.agent.history import History
from interpreter.agent.parsing.reply import Replying, read_reply
from interpreter.core.cards import StandInUse
from interpreter.core.messages import Message
from interpreter.core.settings import Settings
from interpreter.core.turns import Turn
from interpreter.models.base import Chunk

_WITHOUT_RUNNING = """\
You help with data and code. No code is run for now: write it in a fenced block for the user to \
run, and do not make up its output. Use Python unless JavaScript is asked for."""
_SANDBOX = """\
Use Python unless JavaScript is asked for. There is no internet or keyboard input. pandas, \
matplotlib, scipy, python-pptx, python-docx, weasyprint (for PDFs) and the like are installed, and \
the user gets the charts and files you make."""
_FUNCTIONS = """\
Your code can call these functions, in either language. Do not define, import or await them:"""
_VARIABLES = {
    False: "Variables and files last from block to block.",
    True: "Files last from block to block, but variables do not.",
}


class Strategy:
    """It has no state: all that it knows is in the turns, whose last is the present question."""

    task = _WITHOUT_RUNNING
    """How the system prompt begins."""
    offers_tool = False
    stand_in: StandInUse = "if_sure"

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def request(self, turns: Sequence[Turn], history: History) -> list[Entry]:
        """All that the model is to be shown, before that is fitted into its window."""
        return [self.system(), *history.entries(turns)]

    def read(self, turns: Sequence[Turn], chunks: Generator[Chunk, None, None]) -> Replying:
        """The model is asked only once `chunks` is read."""
        review = self.review(turns)
        return review.settled((yield from read_reply(chunks, review.new_extractor)))

    def review(self, turns: Sequence[Turn]) -> Review:
        settings = self.settings
        functions = [each.name for each in settings.tools]
        rules = Rules(settings.instructions, settings.run_code, self.offers_tool, functions)
        return Review(turns, rules)

    def system(self) -> Entry:
        """It changes only with the day, so a server reads it once."""
        settings, today = self.settings, date.today()
        lines = [
            self.task,
            f"{_SANDBOX} {_VARIABLES[settings.fresh]}" if settings.run_code else "",
            *[_FUNCTIONS] * bool(settings.tools),
            *(each.description for each in settings.tools),
            f"Today is {today:%A}, {today}. Answer in the user's language.",
            settings.instructions,
            javascript.IN_GENERAL if javascript.is_named_in(settings.instructions) else "",
        ]
        return Entry([Message.of("system", "\n".join(filter(None, lines)))])
