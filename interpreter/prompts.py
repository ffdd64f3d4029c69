"""Everything that we say to the model. On a CPU each token is a wait, so it is all short."""

from interpreter.limits import readable_size
from interpreter.model import Message
from interpreter.results import Execution, File

_SYSTEM = """\
You work out answers by running code, never in your head. Write one fenced code block that prints \
the result. It is run, and you are shown the output. Then answer in plain words, without code.
Use Python unless JavaScript is asked for. There is no internet or keyboard input. pandas, \
matplotlib, scipy and the like are installed, and the user gets the charts and files you make."""
_VARIABLES = {
    False: "Variables and files last from block to block.",
    True: "Files last from block to block, but variables do not.",
}
_EXAMPLES_FOLLOW = "The first two questions are examples."

# Small models follow an example far better than a rule: without these they skip the code, or
# leave out its fence. Python comes last because they lean toward the latest.
_EXAMPLES = (
    (
        "With JavaScript, sort 10, 9 and 2.",
        "```javascript\nconsole.log([10, 9, 2].sort((a, b) => a - b));\n```",
        "[ 2, 9, 10 ]",
        "Sorted, they are 2, 9 and 10.",
    ),
    (
        "How many vowels are in 'onomatopoeia'?",
        "```python\nvowels = [c for c in 'onomatopoeia' if c in 'aeiou']\nprint(len(vowels))\n```",
        "8",
        "There are 8 vowels.",
    ),
)
_OUTPUT = "Output:\n{}\n\nIf that settles it, give the answer."
_LONGEST_OUTPUT = 1500
_MOST_NAMED = 6

CUT_OFF = "Your reply was cut off, so nothing was run. Send a shorter, complete one."
EMPTY = "Your reply was empty. Send one code block, or your answer."


def opening(instructions: str, fresh: bool) -> list[Message]:
    """The start of every history. It never changes, so Ollama reads it only once."""
    system = f"{_SYSTEM} {_VARIABLES[fresh]} {_EXAMPLES_FOLLOW}\n{instructions}"
    messages = [Message("system", system.strip())]
    for question, block, output, answer in _EXAMPLES:
        messages += [Message("user", question), Message("assistant", block)]
        messages += [Message("user", _OUTPUT.format(output)), Message("assistant", answer)]
    return messages


def feedback(execution: Execution, notices: list[str]) -> str:
    output = output_of(execution)
    if execution.status != "ok":
        report = f"The code failed:\n{output}\n\nSend the corrected code."
    elif output:
        report = _OUTPUT.format(output)
    else:
        report = "The code printed nothing. Send code that prints the result."
    return "\n".join([*notices, report])


def already_ran(execution: Execution) -> str:
    if execution.status == "ok" and (output := output_of(execution)):
        return f"That code has run already. Its output:\n{output}\n\nAnswer in words, without code."
    return "That is the same code again, and it gave no result. Try another way."


def output_of(execution: Execution) -> str:
    """What a block showed. Each part is cut by itself, so that chatter cannot hide the error."""
    parts = (execution.stdout, execution.value, execution.stderr, execution.error)
    said = [_shorten(part.strip("\n")) for part in parts if part and part.strip()]
    return "\n".join([*said, *_account_of_results(execution)])


def _account_of_results(execution: Execution) -> list[str]:
    """The tables' rows are in the output already."""
    made = [_name_of(file) for file in execution.files[:_MOST_NAMED]]
    if rest := execution.files[_MOST_NAMED:]:
        made.append(f"{len(rest)} more files")
    made += [f"a table of {table.total_rows:,} rows" for table in execution.tables[:_MOST_NAMED]]
    return [f"The user now has: {', '.join(made)}."] if made else []


def _name_of(file: File) -> str:
    is_chart = file.mime.startswith("image/") or "plotly" in file.mime
    size = "" if is_chart else f" ({readable_size(len(file.data))})"
    return f"the {'chart' if is_chart else 'file'} {file.name[:100]!r}{size}"


def _shorten(text: str) -> str:
    if len(text) <= _LONGEST_OUTPUT:
        return text
    kept = _LONGEST_OUTPUT // 2
    return f"{text[:kept]}\n[... {len(text) - 2 * kept:,} characters left out ...]\n{text[-kept:]}"
