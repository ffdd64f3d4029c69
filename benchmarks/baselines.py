"""The two simpler ways to answer that the loop is compared with."""

import threading

import interpreter
from interpreter.agent.context import tokens_in
from interpreter.agent.parsing.fences import fences
from interpreter.core.languages import language_named
from interpreter.core.messages import Message
from interpreter.core.turns import Turn
from interpreter.library.blocking import execution_of
from interpreter.library.runtime import Runtime
from interpreter.models.base import End, Request

_ONE_SHOT = (
    "Answer with one fenced code block that prints the result. "
    "Use Python unless JavaScript is asked for."
)
_ALONE = "Think step by step, and end with the answer."
_MOST_COLUMNS = 60


class Baselines:
    def __init__(self, runtime: Runtime) -> None:
        self._model = runtime.model()
        list(self._model.prepare(threading.Event()))

    def one_shot(
        self,
        conversation: interpreter.Conversation,
        attachments: list[interpreter.Attachment],
        prompts: list[str],
    ) -> list[interpreter.Result]:
        """Ask for one block, run it, and take what it prints as the answer."""
        messages, results = [Message.of("system", _ONE_SHOT)], []
        for prompt in _with_files(prompts, attachments, sample=False):
            usage = self._ask(messages, prompt, until_a_block=True)
            steps = [
                _run_as_a_models(conversation, fence.content, language_named(fence.tag) or "python")
                for fence in fences(messages[-1].text)[:1]
                if fence.content.strip()
            ]
            printed = "".join(step.stdout for step in steps)
            results.append(_result(printed, usage, steps))
        return results

    def alone(
        self,
        conversation: interpreter.Conversation,
        attachments: list[interpreter.Attachment],
        prompts: list[str],
    ) -> list[interpreter.Result]:
        """No code is run. Of a table, the model sees the first rows."""
        messages, results = [Message.of("system", _ALONE)], []
        for prompt in _with_files(prompts, attachments, sample=True):
            usage = self._ask(messages, prompt, until_a_block=False)
            results.append(_result(messages[-1].text, usage, []))
        return results

    def _ask(self, messages: list[Message], prompt: str, until_a_block: bool) -> interpreter.Usage:
        """It hangs up after a block, as the loop does, so that the times can be compared."""
        messages.append(Message.of("user", prompt))
        text, pieces = "", 0
        read = tokens_in(messages)
        for chunk in self._model.reply(Request(messages), threading.Event()):
            if isinstance(chunk, End):
                read = chunk.tokens[0] if chunk.tokens else read
            elif isinstance(chunk, interpreter.TextEvent):
                text, pieces = text + chunk.text, pieces + 1
                if until_a_block and "\n" in chunk.text and any(f.closed for f in fences(text)):
                    break
        messages.append(Message.of("assistant", text))
        return interpreter.Usage(input_tokens=read, output_tokens=pieces)


def _with_files(
    prompts: list[str], attachments: list[interpreter.Attachment], sample: bool
) -> list[str]:
    lines = []
    for attachment in attachments:
        for table in attachment.tables:
            sheet = f", sheet {table.sheet!r}," if table.sheet else ""
            columns = table.columns[:_MOST_COLUMNS]
            more = f" and {rest} more" if (rest := len(table.columns) - len(columns)) else ""
            lines.append(f"The file {attachment.name!r}{sheet} has the columns {columns}{more}.")
            lines += [str(row[:_MOST_COLUMNS]) for row in table.sample if sample]
    return ["\n".join([*lines, prompts[0]]), *prompts[1:]]


def _run_as_a_models(
    conversation: interpreter.Conversation, code: str, language: str
) -> interpreter.Execution:
    """So that a plain `read_csv` gets the cleaned table here too."""
    turn = Turn.own_block(code, language)
    return execution_of(
        conversation._session.execute(turn, threading.Event(), stand_in="if_sure"), []
    )


def _result(
    answer: str, usage: interpreter.Usage, steps: list[interpreter.Execution]
) -> interpreter.Result:
    return interpreter.Result(answer=answer, steps=steps, stop_reason="answered", usage=usage)
