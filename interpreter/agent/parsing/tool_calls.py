"""Finds the code in a tool call. Many models call a tool even if none is offered."""

import itertools
import json
import re
from typing import Any, NamedTuple

from interpreter.agent.parsing.detection import signed_by
from interpreter.core.languages import Language, language_named

_ARGUMENTS = ("arguments", "parameters", "args", "action_input", "input")
_CODE = ("code", "source", "script", "program", "input", "query", "command", "cmd")
_MOST_TRIES = 4
_JSON = json.JSONDecoder(strict=False)  # models leave line breaks in strings
_LEAD = r"(?:<tool_call>|<\|python_tag\|>|\[TOOL_CALLS\])?\s{0,9}"
_JSON_START = re.compile(rf'{_LEAD}(?:\[\s{{0,9}})?(?=\{{\s{{0,9}}["\'])')
_STRING = re.compile(r""""(?:[^"\\]|\\.)*+"|'((?:[^'\\]|\\.)*+)'""", re.DOTALL)
_MARKUP_START = re.compile(rf"{_LEAD}<function=([\w.]{{1,60}})>")
_PARAMETER = re.compile(r"<parameter=(\w{1,60})>((?:[^<]++|<(?!/?parameter))*+)</parameter>")
_TAGGED = re.compile(r"^<(code|python|execute|execute_ipython|tool_code)>", re.MULTILINE)


class Call(NamedTuple):
    start: int
    code: str
    """Empty if the tool was asked for something else."""
    language: Language


def call_in(text: str) -> Call | None:
    if found := _MARKUP_START.search(text):
        return call_of(found[1], dict(_PARAMETER.findall(text, found.end())), found.start())
    if (found := _TAGGED.search(text)) and (end := text.find(f"</{found[1]}>", found.end())) > 0:
        return call_of(found[1], text[found.end() : end], found.start())
    for found in itertools.islice(_JSON_START.finditer(text), _MOST_TRIES):
        if call := _call_in_object(_decoded(text[found.end() :]), found.start()):
            return call
    return None


def call_of(name: str, arguments: object, start: int = 0) -> Call:
    if isinstance(arguments, str):
        arguments = _decoded(arguments) or {"code": arguments}
    given = arguments if isinstance(arguments, dict) else {}
    key = next((key for key in _CODE if isinstance(given.get(key), str)), None)
    code = given[key].strip("\n") if key else ""
    stated = str(given.get("language") or given.get("lang") or "")
    named = next(filter(None, map(language_named, re.split(r"[\W_]", name))), None)
    language = language_named(stated) if stated else named or signed_by(code.splitlines())
    if not language and (stated or key != "code"):
        code = ""  # a shell command, or a search
    return Call(start, code, language or "python")


def _call_in_object(value: dict[str, Any], start: int) -> Call | None:
    value = value["function"] if isinstance(value.get("function"), dict) else value
    name = value.get("name") or value.get("tool") or value.get("action")
    arguments = next((value[key] for key in _ARGUMENTS if key in value), None)
    if isinstance(name, str) and arguments is not None:
        return call_of(name, arguments, start)
    # Without a tool's name this may be a result, such as a country and its code.
    if signed_by(str(value.get("code")).splitlines()):
        return call_of("", value, start)
    return None


def _decoded(text: str) -> dict[str, Any]:
    try:
        value = _JSON.raw_decode(_STRING.sub(_as_json, text.lstrip()))[0]
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def _as_json(string: re.Match[str]) -> str:
    """Some models quote as Python does, since their templates list the tools so."""
    if string[1] is None:
        return string[0]
    escapes = {"\\'": "'", '"': '\\"'}
    return '"' + re.sub(r'\\.|"', lambda found: escapes.get(found[0], found[0]), string[1]) + '"'
