"""Makes a program of what was pasted from a console or a notebook."""

import re
import textwrap
from collections.abc import Sequence

_PYTHON_PROMPT = re.compile(r" *+(?:>>>|In ?\[\d*+\]:)(?: |$)")
_NODE_PROMPT = re.compile(r"> ")
_CONTINUATION = re.compile(r" *+\.\.\.:?(?: |$)")
_INSTALL = r"(?:python3? -m )?(?:pip3?|conda|npm|uv pip) (?:install|i)\b"
_INSTALLING = re.compile(rf"^[ $!%]*+{_INSTALL}", re.MULTILINE)
_FOR_A_NOTEBOOK = re.compile(rf"[!%]?{_INSTALL}|%(?:matplotlib|config|load_ext|%time|%capture)\b")
# Such as `Answer: 5`, which both languages accept, and which the model would then believe. A line
# that assigns or calls, or that ends a string or a bracket, is code.
_GUESS = re.compile(r"""(?![a-z])[^\W\d_]++: (?![^=]*+=[^=]*+$)[^][(){}"'`;]++""")


def has_prompt(line: str) -> bool:
    return bool(_PYTHON_PROMPT.match(line))


def asks_to_install(text: str) -> bool:
    return bool(_INSTALLING.search(text))


def only_installs(lines: Sequence[str]) -> str:
    """Its commands, if it has nothing else. The kernel says which of their packages are missing."""
    written = [line.strip() for line in lines if line.strip() and not line.startswith(("#", "//"))]
    return "\n".join(written) if all(map(_INSTALLING.match, written)) else ""


def program_in(lines: Sequence[str]) -> list[str]:
    """In a console's transcript, a line with no prompt is output, which the model made up."""
    first = next((line for line in lines if line.strip() and not line.startswith("#")), "")
    if prompt := next((p for p in (_PYTHON_PROMPT, _NODE_PROMPT) if p.match(first)), None):
        typed = (prompt.match(line) or _CONTINUATION.match(line) for line in lines)
        lines = [found.string[found.end() :] for found in typed if found]
    program = "\n".join(line for line in lines if not _FOR_A_NOTEBOOK.match(line))
    if first[:1].isspace():
        program = textwrap.dedent(program)
    before, _, last = program.rstrip().rpartition("\n")
    return (before if before and _GUESS.fullmatch(last) else program).strip("\n").split("\n")
