"""The baseline: the loop that anyone would write, with none of our readers, hints or checks."""

import re
import time
from contextlib import closing
from pathlib import PurePath
from typing import cast

from interpreter.agent.parsing.fences import fences
from interpreter.agent.tokens import tokens_in
from interpreter.core.cards import Attachment
from interpreter.core.events import NoticeEvent, TextEvent, ThinkingEvent
from interpreter.core.inputs import Attachable, Upload
from interpreter.core.languages import Language, language_named
from interpreter.core.messages import Message
from interpreter.core.results import Execution, Result, StopReason, Usage
from interpreter.core.text import fenced, listed, shorten
from interpreter.evaluation.scoring import Trial
from interpreter.models.base import Driver, End, Request, TooLongError

_SYSTEM = (
    "You are a data analyst. Work out answers by running code: reply with one ```python block "
    "(or ```javascript, if asked) that prints what you need, and you will be shown its output. "
    "Variables are kept between blocks. When you know the answer, reply without code."
)
_READERS = {
    ".csv": "read_csv({!r})",
    ".tsv": "read_csv({!r}, sep='\\t')",
    ".json": "read_json({!r})",
    ".jsonl": "read_json({!r}, lines=True)",
    ".parquet": "read_parquet({!r})",
    **dict.fromkeys((".xlsx", ".xls", ".ods"), "read_excel({!r})"),
}
_LONGEST_OUTPUT = 4000
# The kernel's hints follow the line that names the exception.
_TRACEBACK = re.compile(r".*^  File [^\n]*\n(?: [^\n]*\n)*[^\n]*", re.DOTALL | re.MULTILINE)


def plain_loop(trial: Trial) -> list[Result]:
    model, settings = trial.runtime.model(), trial.runtime.settings
    list(model.prepare(trial.cancel))
    messages = [Message.of("system", f"{_SYSTEM}\n{settings.instructions}".strip())]
    first, *later = trial.prompts
    prompts = ["\n\n".join([*_load_files(trial), first]), *later]
    return [_answer(prompt, messages, model, trial) for prompt in prompts]


def _answer(prompt: str, messages: list[Message], model: Driver, trial: Trial) -> Result:
    steps: list[Execution] = []
    ending: StopReason
    read = written = 0
    started, sandbox_seconds = time.monotonic(), 0.0
    while True:
        messages.append(Message.of("user", prompt))
        try:
            reply, tokens = _reply(messages, model, trial, has_run=bool(steps))
        except TooLongError as error:  # caught here, so that the steps and their cost are kept
            reply, ending, warnings = "", "incomplete", [str(error)]
            break
        messages.append(Message.of("assistant", reply))
        read, written = read + tokens[0], written + tokens[1]
        block = _block_in(reply, has_run=bool(steps))
        if not block or len(steps) == trial.runtime.settings.max_steps:
            ending, warnings = "max_steps" if block else "answered", []
            break
        before = time.monotonic()
        steps.append(_without_hints(trial.conversation.execute(*block)))
        sandbox_seconds += time.monotonic() - before
        prompt = f"Output:\n{_output(steps[-1])}"
    usage = Usage(
        input_tokens=read,
        output_tokens=written,
        model_seconds=time.monotonic() - started - sandbox_seconds,
        sandbox_seconds=sandbox_seconds,
    )
    return Result(answer=reply, steps=steps, stop_reason=ending, warnings=warnings, usage=usage)


def _reply(
    messages: list[Message], model: Driver, trial: Trial, has_run: bool
) -> tuple[str, tuple[int, int]]:
    """It hangs up after a block, as our loop does, so that the times can be compared."""
    text, pieces, tokens = "", 0, None
    with closing(model.reply(Request(messages), trial.cancel)) as chunks:
        for chunk in chunks:
            if isinstance(chunk, End):
                tokens = chunk.tokens
            elif isinstance(chunk, NoticeEvent) and chunk.kind == "discard":
                text = ""
            elif isinstance(chunk, ThinkingEvent):
                pieces += 1
            elif isinstance(chunk, TextEvent):
                text, pieces = text + chunk.text, pieces + 1
                if "\n" in chunk.text and _block_in(text, has_run, must_be_closed=True):
                    break
    return text, tokens or (tokens_in(messages), pieces)


def _block_in(
    reply: str, has_run: bool, must_be_closed: bool = False
) -> tuple[str, Language] | None:
    """Once there is output, a fence with no tag is taken to quote it."""
    for fence in fences(reply):
        language = language_named(fence.tag or ("" if has_run else "python"))
        if language and fence.content.strip() and (fence.closed or not must_be_closed):
            return fence.content, language
    return None


def _load_files(trial: Trial) -> list[str]:
    """What the model is told of each."""
    told = []
    for number, (name, data) in enumerate(trial.files, 1):
        empty_card = Attachment(name=name, size=len(data))  # so that our readers leave it alone
        trial.conversation.attach(
            cast(Attachable, Upload(name, data, len(data), pinned=empty_card))
        )
        if not (reader := _READERS.get(PurePath(name).suffix.lower())):
            told.append(f"The file {name} is in the working directory.")
            continue
        df = f"df{number}" if len(trial.files) > 1 else "df"
        code = f"import pandas as pd\n{df} = pd.{reader.format(name)}\n"
        code += f"print({df}.dtypes)\nprint({df}.head())"
        if "excel" in reader:
            code += f"\nprint(pd.ExcelFile({name!r}).sheet_names)"
        done = _without_hints(trial.conversation.execute(code))
        told.append(f"This code has been run:\n{fenced(code, 'python')}\nOutput:\n{_output(done)}")
    return told


def _without_hints(done: Execution) -> Execution:
    found = _TRACEBACK.match(done.error or "")
    return done.model_copy(update={"error": found[0]}) if found else done


def _output(done: Execution) -> str:
    texts = filter(None, (done.stdout, done.stderr, done.value, done.error))
    text = "\n".join(text.rstrip() for text in texts)
    made = f"\nFiles made: {listed([file.name for file in done.files])}" if done.files else ""
    return shorten(text or "(nothing was printed)", _LONGEST_OUTPUT) + made
