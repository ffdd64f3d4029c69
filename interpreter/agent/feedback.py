"""What the model is told in reply. On a CPU each token is a wait, so it is all short."""

import re
from difflib import get_close_matches

from interpreter.agent.parsing.markdown import Flaw
from interpreter.core.cards import Attachment, tables_of
from interpreter.core.media import is_a_chart
from interpreter.core.results import Execution
from interpreter.core.text import fenced, listed, quoted, readable_size, shorten
from interpreter.core.turns import FileRef, Rejection, Step

OUTPUT = "Output:\n{}\n\nIf that settles it, give the answer."
INSTALLED = (
    "Nothing can be installed. Python has pandas, numpy, scipy, statsmodels, scikit-learn, sympy, "
    "duckdb, matplotlib, seaborn, plotly, pillow, openpyxl, pypdf and python-docx."
)
FOR_A_FLAW: dict[Flaw, str] = {
    "cut_off": "Your reply was cut off, so nothing was run. Send a shorter, complete one.",
    "rambling": "Your reply went round in circles. Send one short code block, or your answer.",
    "empty": "Your reply was empty. Send one code block, or your answer.",
    "unfenced": "Nothing was run. Send all the code in one block, between ```python and ```.",
    "tool": "There are no tools. Send the code in one block, between ```python and ```.",
}
_FOR_THE_USER = {
    "useless": "That reply was of no use.",
    "repeated": "That code has been run already.",
    "invented_data": "That code made its data up.",
    "installing": "Nothing can be installed.",
    "unbacked": "That answer was not backed by the output.",
}

_LONGEST_OUTPUT, _LONGEST_ERROR, LONGEST_ASIDE = 1500, 800, 400
_PYTHON_FRAME = re.compile(r'^ {2}File "[^\n]*", line \d+.*\n(?: {4}(.*)\n)?', re.MULTILINE)
_CLUTTER = re.compile(r"^(?: +[~^]+| +at .*|block-\d+\.js:\d+| +\.\.\.<\d+ lines>\.\.\.)\n", re.M)
_ASSIGNED = re.compile(r"^(?:const |let |var )?([A-Za-z_]\w{0,60}) *=(?!=)", re.MULTILINE)
_UNDEFINED_IN_NODE = re.compile(r"ReferenceError: (\w{1,60}) is not defined")
# Models learned their pandas before it renamed these.
_OLD_FREQUENCY = re.compile(
    r"Invalid frequency: \d*(?P<old>\w{1,4})\. .{0,200}?"
    r"(?:Please use '|Did you mean )(?P<new>\w{1,4})"
)
_MISSED_A_TABLE = re.compile(r"^FileNotFoundError|^NameError: name 'd(f|ata)", re.MULTILINE)


def for_user(rejection: Rejection) -> str:
    return f"{_FOR_THE_USER[rejection.reason]} Asking again."


def on_step(steps: list[Step], attachments: list[Attachment]) -> str:
    step = steps[-1]
    if step.status != "ok":
        advice = _advice(steps, attachments)
        return "\n".join(["The code failed:", output_of(step), *advice, "Send the corrected code."])
    if output := output_of(step):
        return OUTPUT.format(output)
    printer = "print" if step.language == "python" else "console.log"
    example = "".join(f", such as {printer}({name})" for name in _ASSIGNED.findall(step.code)[-1:])
    return f"The code printed nothing. Send code that prints the result{example}."


def on_users_block(step: Step) -> str:
    code = fenced(shorten(step.code, _LONGEST_OUTPUT), step.language)
    outcome = "Output:" if step.status == "ok" else "It failed:"
    return f"I ran this myself:\n{code}\n{outcome}\n{output_of(step)}".strip()


def on_repeat(step: Step) -> str:
    if step.status != "ok":
        return f"That code has failed already:\n{_error_in(step.result)}\nWrite it another way."
    if output := output_of(step):
        return f"That code has run already. Its output:\n{output}\n\nAnswer in words, without code."
    return "That code has run already, and printed nothing. Print the result."


def outputs_of(steps: list[Step]) -> list[str]:
    """Of those that succeeded and showed something."""
    return [output for step in steps if step.status == "ok" and (output := output_of(step))]


def output_of(step: Step) -> str:
    """What a block showed. Each part is cut by itself, so that chatter cannot hide the error."""
    execution, cut_before = step.result, step.result.characters_left_out
    longest = _LONGEST_OUTPUT if execution.status == "ok" else LONGEST_ASIDE
    parts = [
        shorten(execution.stdout.strip("\n"), longest, cut_before.get("stdout", 0)),
        shorten(execution.value or "", longest),
        shorten(execution.stderr.strip("\n"), _LONGEST_ERROR, cut_before.get("stderr", 0)),
        _error_in(execution),
        _account_of_results(step),
    ]
    return "\n".join(part for part in parts if part.strip())


def _error_in(execution: Execution) -> str:
    """The line that failed, and why. The way there is seldom worth its tokens."""
    error = _CLUTTER.sub("", f"{execution.error or ''}\n")
    if frames := list(_PYTHON_FRAME.finditer(error)):
        line = next((frame[1] for frame in reversed(frames) if frame[1]), "")
        error = f"{line}\n{error[frames[-1].end() :]}"
    return shorten(error.strip("\n"), _LONGEST_ERROR)


def _advice(steps: list[Step], attachments: list[Attachment]) -> list[str]:
    """What only the host knows. The sandbox has added the nearest columns and files."""
    error = steps[-1].result.error or ""
    if "ModuleNotFoundError" in error:
        return [INSTALLED]
    if "Cannot find module" in error or "Cannot find package" in error:
        return ["JavaScript has Node's built-in modules."]
    if _MISSED_A_TABLE.search(error) and attachments:
        return [where_the_data_is(attachments)]
    if renamed := _OLD_FREQUENCY.search(error):
        old = re.compile(rf"""(['"]\d*){renamed["old"]}(?=['"])""")
        lines = [line.strip()[:200] for line in steps[-1].code.splitlines() if old.search(line)]
        return ["Write: " + old.sub(rf"\g<1>{renamed['new']}", line) for line in lines[:2]]
    if undefined := _UNDEFINED_IN_NODE.search(error):
        code = "\n".join(step.code for step in steps if step.language == "javascript")
        near = get_close_matches(undefined[1], set(_ASSIGNED.findall(code)) - {undefined[1]}, 1)
        return [f"Did you mean {name}?" for name in near]
    return []


def where_the_data_is(attachments: list[Attachment]) -> str:
    if variables := [f"`{table.variable}`" for table in tables_of(attachments)]:
        return f"Use {listed(variables)}, loaded already from {_names(attachments)}."
    return f"Open {_names(attachments)}."


def _names(attachments: list[Attachment]) -> str:
    return quoted([attachment.name for attachment in attachments])


def _account_of_results(step: Step) -> str:
    """The tables' rows are in the output already."""
    made = [_name_of(file) for file in step.files]
    made += [f"a table of {table.total_rows:,} rows" for table in step.result.tables]
    return f"The user now has: {listed(made)}." if made else ""


def _name_of(file: FileRef) -> str:
    if is_a_chart(file.mime):
        return f"the chart {quoted([file.name])}"
    return f"the file {quoted([file.name])} ({readable_size(file.size)})"
