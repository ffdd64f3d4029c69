"""Makes transcripts by hand, for tests that need no model and no sandbox."""

from kernels.python_kernel import outline

from interpreter import Attachment, Execution, Isolation, TableCard, TextEvent
from interpreter.agent.checks.review import Review, Rules
from interpreter.agent.parsing.reply import read_reply
from interpreter.core.analysis import Outline
from interpreter.core.turns import Step, Turn
from interpreter.models.base import End


def attached(name, **columns):
    rows = [list(row) for row in zip(*columns.values(), strict=True)]
    texts = {name: values for name, values in columns.items() if isinstance(values[0], str)}
    table = TableCard(
        variable="df",
        sheet=None,
        rows=len(rows),
        columns=list(columns),
        types=["str" if name in texts else "int64" for name in columns],
        sample=rows,
        categories=texts,
        load="",
    )
    return Turn(kind="file", card=Attachment(name=name, size=99, tables=[table]))


def statements(code):
    """By the kernel's own parser. The code is a test's, and is not run."""
    return Outline(**outline.of_code(code, "")).statements


def step(code, stdout="", language="python", error=None):
    ran = {"code": code, "language": language, "status": "error" if error else "ok"}
    proof = Isolation(ok=True, checks=[])
    done = Execution(**ran, stdout=stdout, error=error, seconds=0, isolation=proof)
    found = statements(code)
    return Step(**ran, execution=done, statements=found, completed=0 if error else len(found))


def question(prompt, *parts, answer=""):
    return Turn(kind="question", prompt=prompt, parts=list(parts), answer=answer)


def reviewed(text, *turns, **rules):
    """The review of this reply to the last turn, and the reply as it is read."""
    review = Review(turns, Rules(**rules))
    chunks = (chunk for chunk in (TextEvent(text=text), End(complete=True)))
    reading = read_reply(chunks, review.new_extractor)
    while True:
        try:
            next(reading)
        except StopIteration as end:
            return review, review.settled(end.value)
