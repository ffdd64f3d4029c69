"""What the model is told in reply. On a CPU each token is a wait, so it is all short."""

import re
from difflib import get_close_matches

from interpreter.agent import anomalies, cards, javascript, tokens
from interpreter.agent.parsing.markdown import Flaw
from interpreter.core.cards import COMBINED, Attachment, main_tables
from interpreter.core.languages import Language
from interpreter.core.media import is_a_chart
from interpreter.core.results import Execution
from interpreter.core.screen import as_shown
from interpreter.core.text import fenced, listed, quoted, readable_size, shorten
from interpreter.core.turns import FileRef, Rejection, Step

OUTPUT = "Output:\n{}\n\nIf that settles it, give the answer, in the language of my question."
_IN_DOUBT = (
    "Output:\n{}\n\nThat may be wrong. {}\nSend the corrected code. Only if that was meant, "
    "give the answer, in the language of my question."
)
EDITED = "I changed this code myself, and it is now as I want it. Go by its output."
INSTALLED = (
    "Nothing can be installed. Python has pandas, numpy, scipy, statsmodels, scikit-learn, sympy, "
    "duckdb, networkx, matplotlib, seaborn, plotly, pillow, scikit-image, beautifulsoup4, "
    "openpyxl, pdfplumber, python-docx, python-pptx and weasyprint."
)
_TOO_SLOW = (
    "The code was slow, not wrong: it was stopped at the time limit. If there is a faster way to "
    "the same result, send that. If not, tell me that it needs more time, which only I can allow."
)
SUM_UP = (
    "No more code can be run. Answer in words from the output so far, and say what is still open."
)
_FOR_A_FLAW: dict[Flaw, str] = {
    "cut_off": "Your reply was cut off, so nothing was run. Send a shorter, complete one.",
    "rambling": "Your reply went round in circles. {send} Or give your answer.",
    "empty": "Your reply was empty. {send} Or give your answer.",
    "unfenced": "Nothing was run. {send}",
    "tool": "{tools} {send}",
}
_SEND = {
    False: "Send the code in one block, between ```{} and ```.",
    True: "Call run_code with the whole program in `code`.",
}
_TOOLS = {False: "There are no tools.", True: "That call could not be read."}
_FOR_THE_USER = {
    "useless": "That reply was of no use. Asking again.",
    "repeated": "That code has been run already. Asking again.",
    "invented_data": "That code made its data up. Asking again.",
    "redefining": "That code replaced a function that it was given. Asking again.",
    "no_output": "No code has computed the value that was asked for. Asking again.",
    "installing": "Nothing can be installed. Asking again.",
    "unrun": "That block was not run. Asking whether it should be.",
    "unbacked": "That answer was not backed by the output. Asking again.",
    "limit": "No more code will be run. Asking for an answer from what is known.",
}

_TOKENS_OF_AN_EXCERPT = 500
_LONGEST_USERS_CODE, _LONGEST_ERROR, LONGEST_ASIDE = 1500, 800, 400
# One long cell widens its whole column.
_PADDING = re.compile(r"(?<=\S) {24,}")
_PYTHON_FRAME = re.compile(r'^ {2}File "[^\n]*", line \d+.*\n(?: {4}(.*)\n)?', re.MULTILINE)
_CLUTTER = re.compile(
    r"^(?: +[~^]+| +at .*|block-\d+\.[jt]s:\d+| +\.\.\.<\d+ lines>\.\.\.)\n", re.M
)
_ASSIGNED = re.compile(r"^(?:const |let |var )?([A-Za-z_]\w{0,60}) *=(?!=)", re.MULTILINE)
_UNDEFINED_IN_NODE = re.compile(r"ReferenceError: (\w{1,60}) is not defined")
# Models learned their pandas before it renamed these.
_OLD_FREQUENCY = re.compile(
    r"Invalid frequency: \d*(?P<old>\w{1,4})\. .{0,200}?"
    r"(?:Please use '|Did you mean )(?P<new>\w{1,4})"
)
_TOOK_IT_FOR_A_FRAME = re.compile(
    r"(Attribute|Type)Error: .*(Connection|[rR]elation|duckdb)|out of memory|Catalog Error"
)
_NO_SUCH_COLUMN = re.compile(
    r'(?:no such column: |Referenced column "|column named ")(?:\w+\.)?(\w+)'
)
_MISSED_A_TABLE = re.compile(r"^FileNotFoundError|^NameError: name 'd(f|ata)", re.MULTILINE)


def for_user(rejection: Rejection) -> str:
    return _FOR_THE_USER[rejection.reason]


def on_flaw(flaw: Flaw, has_tool: bool, language: Language) -> str:
    return _FOR_A_FLAW[flaw].format(send=_SEND[has_tool].format(language), tools=_TOOLS[has_tool])


def on_unrun(has_tool: bool, language: Language) -> str:
    if has_tool:
        return f"That was not run. {_SEND[True]} But if I asked only to see it, mark it no-run."
    only = "Only Python, JavaScript and TypeScript can be run."
    return f"{only} {_SEND[False].format(language)} Or repeat it, if I asked for it."


def on_claimed_output(has_tool: bool, language: Language) -> str:
    send = _SEND[has_tool].format(language)
    unless = "But if I asked only to see it, give no output."
    return f"That code has not been run, so its output is not known. {send} {unless}"


def on_step(steps: list[Step], attachments: list[Attachment], room: int) -> str:
    step = steps[-1]
    noticed = anomalies.for_model(step, attachments)
    if step.status == "timeout":
        return "\n".join(filter(None, [output_of(step), _TOO_SLOW]))
    if step.status != "ok":
        advice = [*_advice(steps, attachments), *noticed]
        return "\n".join(["The code failed:", output_of(step), *advice, "Send the corrected code."])
    if step.mismatch:
        return "\n".join([output_of(step, LONGEST_ASIDE), *noticed, step.mismatch]).strip()
    if noticed:
        return _IN_DOUBT.format(output_of(step, room) or "(none)", "\n".join(noticed))
    if output := output_of(step, room):
        return OUTPUT.format(output)
    printer = "print" if step.language == "python" else "console.log"
    example = "".join(f", such as {printer}({name})" for name in _ASSIGNED.findall(step.code)[-1:])
    return f"The code printed nothing. Send code that prints the result{example}."


def on_users_block(step: Step, room: int) -> str:
    code = fenced(shorten(step.code, _LONGEST_USERS_CODE), step.language)
    outcome = {"ok": "Output:", "timeout": "It needed more time:"}.get(step.status, "It failed:")
    return f"I ran this myself:\n{code}\n{outcome}\n{output_of(step, room)}".strip()


def on_repeat(step: Step) -> str:
    if step.status == "timeout":
        return _TOO_SLOW
    if step.status != "ok":
        return f"That code has failed already:\n{_error_in(step.result)}\nWrite it another way."
    if step.mismatch:
        return step.mismatch
    if output := output_of(step):
        return f"That code has run already. Its output:\n{output}\n\nAnswer in words, without code."
    return "That code has run already, and printed nothing. Print the result."


def outputs_of(steps: list[Step]) -> list[str]:
    """Of those that succeeded and showed something."""
    return [output for step in steps if step.status == "ok" and (output := output_of(step))]


def output_of(step: Step, room: int = _TOKENS_OF_AN_EXCERPT) -> str:
    """What a block showed, in about so many tokens.

    Each part is cut by itself, so that chatter cannot hide the error.
    """
    execution, cut_before = step.result, step.result.characters_left_out
    room = room if execution.status == "ok" else LONGEST_ASIDE // 3
    printed, value = (
        _PADDING.sub("    ", each or "") for each in (as_shown(execution.stdout), execution.value)
    )
    value = tokens.shortened(value, room // 2 if printed else room)
    room -= min(tokens.count(value), room // 2)
    parts = [
        tokens.shortened(printed.strip("\n"), room, cut_before.get("stdout", 0)),
        value,
        shorten(
            as_shown(execution.stderr).strip("\n"), _LONGEST_ERROR, cut_before.get("stderr", 0)
        ),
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
    if steps[-1].kernel == "javascript":
        return _advice_for_javascript(steps, attachments)
    if "ModuleNotFoundError" in error:
        return [INSTALLED]
    missing = _NO_SUCH_COLUMN.search(error)
    if missing and (said := _where_in_the_database(missing[1], attachments)):
        return said
    on_disk = [each for each in attachments if len(each.frames) < len(each.tables)]
    if on_disk and _TOOK_IT_FOR_A_FRAME.search(error):
        return [where_the_data_is(on_disk)]
    misread = [each for each in attachments if (each.text or each.members) and each.name in error]
    if misread and "_text(" not in error:
        return [where_the_data_is(misread)]
    if _MISSED_A_TABLE.search(error) and attachments:
        return [where_the_data_is(attachments)]
    if renamed := _OLD_FREQUENCY.search(error):
        old = re.compile(rf"""(['"]\d*){renamed["old"]}(?=['"])""")
        lines = [line.strip()[:200] for line in steps[-1].code.splitlines() if old.search(line)]
        return ["Write: " + old.sub(rf"\g<1>{renamed['new']}", line) for line in lines[:2]]
    return []


def _where_in_the_database(column: str, attachments: list[Attachment]) -> list[str]:
    tables = [table for table in main_tables(attachments) if table.is_in_a_database]
    owners = [t.sheet or "" for t in tables if column.casefold() in map(str.casefold, t.columns)]
    links = [
        f"{table.sheet}.{own} = {other}"
        for table in tables
        for own, other in table.foreign_keys.items()
        if {table.sheet, other.partition(".")[0]}.intersection(owners)
    ]
    joins = f" Tables can be joined on {listed(links)}." * bool(links)
    return [f"{column} is a column of {listed(owners)}.{joins}"] * bool(owners)


def _advice_for_javascript(steps: list[Step], attachments: list[Attachment]) -> list[str]:
    done, on_tables = steps[-1].result, javascript.on_tables(attachments)
    if done.missing_package:
        return [f"{javascript.PACKAGES} {javascript.facts(attachments)}"]
    if undefined := _UNDEFINED_IN_NODE.search(done.error or ""):
        code = "\n".join(step.code for step in steps if step.kernel == "javascript")
        near = get_close_matches(undefined[1], set(_ASSIGNED.findall(code)) - {undefined[1]}, 1)
        return [f"Did you mean {name}?" for name in near] or [javascript.facts(attachments)]
    return [on_tables] if on_tables else []


def where_the_data_is(attachments: list[Attachment]) -> str:
    tables = main_tables(attachments)
    ways = [
        cards.how_to_query(table)
        for table in {each.variable: each for each in tables if each.kind != "frame"}.values()
    ]
    if variables := [f"`{table.variable}`" for table in tables if table.kind == "frame"]:
        ways.insert(0, f"Use {listed(variables)}, loaded already from {_names(attachments)}.")
    ways += map(cards.how_to_read, _texts(attachments)[-1:])
    return " ".join(ways) or f"Open {_names(attachments)}."


def how_to_search(documents: list[Attachment]) -> str:
    call = f"search_text({_texts(documents)[-1]!r}, '<a word from my question>')"
    return f"Send Python code that searches the rest: print({call})"


def _texts(attachments: list[Attachment]) -> list[str]:
    return [name for each in attachments for name in [each.name] * bool(each.text) + each.texts[:1]]


def _names(attachments: list[Attachment]) -> str:
    return quoted([attachment.name for attachment in attachments if attachment.name != COMBINED])


def _account_of_results(step: Step) -> str:
    """The tables' rows are in the output already."""
    made = [_name_of(file) for file in step.files]
    made += [f"a table of {table.total_rows:,} rows" for table in step.result.tables]
    return f"The user now has: {listed(made)}." if made else ""


def _name_of(file: FileRef) -> str:
    if is_a_chart(file.mime):
        return f"the chart {quoted([file.name])}"
    return f"the file {quoted([file.name])} ({readable_size(file.size)})"
