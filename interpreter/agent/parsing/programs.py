"""Decides what in a reply is a program to run, and what is only shown."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from interpreter.agent.parsing import console, detection
from interpreter.agent.parsing.fences import Fence, fences, lines_of
from interpreter.agent.parsing.tool_calls import Call, call_in
from interpreter.core.languages import Language, language_named

_UNNAMED = ("", "code", "tool_code", "repl", "console", "pycon", "python-repl", "node-repl")
_MISNAMED = ("markdown", "md", "text", "txt", "plaintext", "plain")
_QUOTING = ("", "json", "csv", "output", "result", *_MISNAMED)
_COMMANDS = ("bash", "sh", "shell", "zsh", "console", "powershell", "cmd", "sql", "r")
_TOOL_CALL = ("", "json", "tool_call", "tool", "xml")
_NOT_TO_RUN = re.compile(r"\b(no[-_]?(run|exec)|ignore|eval=false)\b", re.IGNORECASE)


class Program(NamedTuple):
    code: str
    language: Language
    is_a_call: bool = False


def is_marked_not_to_run(fence: Fence) -> bool:
    first_line = "".join(fence.lines[:1]).strip()
    return bool(_NOT_TO_RUN.search(fence.info)) or first_line in ("# no-run", "// no-run")


def is_a_command(fence: Fence) -> bool:
    """One that we cannot run, as in a shell or SQL, or code whose language is not clear."""
    return fence.tag in _COMMANDS or (not fence.tag and any(map(str.isalpha, fence.content)))


def may_hold_a_program(fence: Fence) -> bool:
    return bool(language_named(fence.tag) or (not fence.tag and detection.signed_by(fence.lines)))


def is_a_quotation(fence: Fence) -> bool:
    return fence.tag in _QUOTING and not detection.signed_by(fence.lines)


def in_fence(fence: Fence, has_results: bool) -> Program | None:
    """Once there are results, a block of text is taken to quote them."""
    if language := language_named(fence.tag):
        return program_of(fence.lines, language)
    if fence.tag in _TOOL_CALL and fence.content.lstrip().startswith(("{", "[", "<")):
        call = call_in(fence.content)
        return in_call(call) if call else None
    if fence.tag not in _UNNAMED and (has_results or fence.tag not in _MISNAMED):
        return None
    inner = fences(fence.content)
    if len(inner) == 1 and inner[0].start == 0 and (language := language_named(inner[0].tag)):
        return program_of(inner[0].lines, language)
    if inner and fence.tag in _MISNAMED:
        return None  # a document with samples of code
    lines = console.program_in(fence.lines)
    if any(map(console.has_prompt, fence.lines[:1])):
        return program_of(lines, "python")
    starts_as_code = detection.is_statement(lines[0])
    language = detection.signed_by(lines) if starts_as_code else None
    return program_of(lines, language) if language else None


def in_call(call: Call) -> Program | None:
    program = program_of(lines_of(call.code), call.language)
    return program and program._replace(is_a_call=True)


def unfenced(lines: Sequence[str]) -> tuple[range, Program] | None:
    """The one stretch of code among these lines, and where it is."""
    if prompts := [at for at, line in enumerate(lines) if console.has_prompt(line)]:
        program = program_of(lines[prompts[0] :], "python")
        return (range(prompts[0], len(lines)), program) if program else None
    statements = [at for at, line in enumerate(lines) if detection.is_statement(line)]
    if not statements:
        return None
    end = statements[-1] + 1
    while end < len(lines) and lines[end].startswith((" ", "\t")):
        end += 1
    code = lines[statements[0] : end]
    language = detection.language_of(code)
    program = program_of(code, language) if language else None
    return (range(statements[0], end), program) if program else None


def program_of(lines: Sequence[str], language: Language) -> Program | None:
    if commands := console.only_installs(lines):
        return Program(commands, "python")
    code = "\n".join(console.program_in(lines))
    return Program(code, language) if code.strip() else None
