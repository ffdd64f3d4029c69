"""Checks what callers pass in, before anything slow has started."""

from interpreter.errors import InputError
from interpreter.events import CodeEvent
from interpreter.languages import language_named
from interpreter.limits import LARGEST_TEXT_BYTES, LONGEST_TIMEOUT_SECONDS


def checked_prompt(prompt: object) -> str:
    text = _checked_text(prompt, "prompt").strip()
    if not text:
        raise InputError('The prompt is empty. Ask a question, such as "What is 17% of 2,340?"')
    return text


def checked_block(code: object, language: object) -> CodeEvent:
    known = language_named(language) if isinstance(language, str) else None
    if not known:
        raise InputError(f"Unknown language {language!r}. Use python or javascript.")
    text = _checked_text(code, "code").removeprefix("\ufeff")
    if not text.strip():
        raise InputError("The code is empty. Give a program to run, such as print(6 * 7).")
    return CodeEvent(code=text, language=known)


def checked_timeout(timeout: object) -> float | None:
    if timeout is None:
        return None
    if not isinstance(timeout, int | float) or not 0 < timeout <= LONGEST_TIMEOUT_SECONDS:
        raise InputError(
            f"Bad timeout {timeout!r}. "
            f"Give a number of seconds above 0, up to {LONGEST_TIMEOUT_SECONDS}."
        )
    return float(timeout)


def _checked_text(text: object, what: str) -> str:
    if not isinstance(text, str):
        raise InputError(f"The {what} is of type {type(text).__name__}. Pass it as a str.")
    try:
        size = len(text.encode())
    except UnicodeEncodeError as error:
        raise InputError(
            f"The {what} has a broken character at position {error.start}. Pass it as UTF-8."
        ) from None
    if size > LARGEST_TEXT_BYTES:
        raise InputError(f"The {what} is larger than the limit of 1 MB. Shorten it.")
    return text
