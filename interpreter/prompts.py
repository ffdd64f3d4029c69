"""Everything that we say to the model. On a CPU each token is a wait, so it is all short."""

from interpreter.results import Execution

_SYSTEM = """\
You work out answers by running code. Write one fenced code block, tagged python or javascript, \
that prints the result. It is run, and you are shown the output. Then answer in plain words, \
without code.
Use Python unless JavaScript is asked for. There is no internet and no keyboard input, and only \
the standard library is installed. Variables are kept between blocks."""

_LONGEST_OUTPUT = 1500

CUT_OFF = "Your reply was cut off, so nothing was run. Send a shorter, complete one."
EMPTY = "Your reply was empty. Send one code block, or your answer."


def system(instructions: str) -> str:
    return f"{_SYSTEM}\n{instructions}".strip()


def feedback(execution: Execution, notices: list[str]) -> str:
    output = output_of(execution)
    if execution.status != "ok":
        report = f"The code failed:\n{output}\n\nSend the corrected code."
    elif output:
        report = f"Output:\n{output}\n\nIf that settles it, give the answer in one sentence."
    else:
        report = "The code printed nothing. Send code that prints the result."
    return "\n".join([*notices, report])


def already_ran(execution: Execution) -> str:
    if execution.status == "ok" and (output := output_of(execution)):
        return f"That code has run already. Its output:\n{output}\n\nAnswer in words, without code."
    return "That is the same code again, and it did not work. Try another way."


def output_of(execution: Execution) -> str:
    """What a block showed. Each part is cut by itself, so that chatter cannot hide the error."""
    parts = (execution.stdout, execution.value, execution.stderr, execution.error)
    return "\n".join(_shorten(part.strip("\n")) for part in parts if part and part.strip())


def _shorten(text: str) -> str:
    if len(text) <= _LONGEST_OUTPUT:
        return text
    kept = _LONGEST_OUTPUT // 2
    return f"{text[:kept]}\n[... {len(text) - 2 * kept:,} characters left out ...]\n{text[-kept:]}"
