"""Tells code from prose and output, by the look of its lines: the host never parses it."""

import re
from collections.abc import Sequence

from interpreter.core.languages import Language

# A line is judged by its start, which keeps the time for a long one short.
_ENOUGH = 200
_NAME = r"[A-Za-z_$][\w$]*+"
_SIGNS: dict[Language, re.Pattern[str]] = {
    "typescript": re.compile(
        rf"(?:export )?(?:(?:interface|enum) {_NAME} *\{{|(?:const|let) {_NAME}: [^=]+=)"
    ),
    "javascript": re.compile(
        rf"(?:.*[;{{] *)?console\.\w+\(|(?:const|let|var) (?:{_NAME}|[\[{{].*[\]}}]) *="
        rf"|(?:async )?function\*? *{_NAME}\(|import .* from ['\"]"
    ),
    "python": re.compile(
        r"(?:[^ ]+ = .*; *)?print\(|import [\w.]+(?: as \w+)?(?:, [\w.]+)*(?:;|$| +#)"
        r"|from [\w.]+ import |def \w+\(|for [\w, ()]+ in .+:"
        r"|(?:\w+ = )?(?:\w+\()?(?:df\w*\[|(?:df\w*|pd|np|plt|sns|math)\.[\w.]+\()"
    ),
}
_ANY_STATEMENT = re.compile(
    rf"#|//|[)\]}}][)\]}};,]*$|\}} *(?:else|catch|finally)\b|@{_NAME}|['\"].*[,'\"]$"
    rf"|{_NAME}(?:\.{_NAME}|\[.*\]|, ?{_NAME})* ?(?:[-+*/%|&]|//|\*\*)?= ?[^= ]"
    rf"|(?:await )?{_NAME}(?:\.{_NAME})*+[(\[]|{_NAME}(?:\.{_NAME})++;?$|(?:return|assert|del) "
    r"|(?:if|elif|else|for|while|with|try|except|finally|class|switch|do)\b.*[:{;)]$"
    rf"|(?:let|var) {_NAME}[;,]"
)


def language_of(lines: Sequence[str]) -> Language | None:
    """The language, if these lines are a program and nothing else."""
    written = [line for line in lines if line.strip()]
    if not written or not is_statement(written[0]):
        return None
    margin = len(written[0]) - len(written[0].lstrip())
    if not all(line[margin : margin + 1].isspace() or is_statement(line) for line in written):
        return None
    return signed_by(written)


def signed_by(lines: Sequence[str]) -> Language | None:
    """The language of any line that could only be code."""
    starts = [line.strip()[:_ENOUGH] for line in lines]
    return next((name for name, sign in _SIGNS.items() if any(map(sign.match, starts))), None)


def is_statement(line: str) -> bool:
    return bool(_ANY_STATEMENT.match(line.strip()[:_ENOUGH]) or signed_by([line]))
