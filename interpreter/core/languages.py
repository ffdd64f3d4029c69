"""The names by which people and models call the languages that we run."""

import re
from typing import Literal

Language = Literal["python", "javascript", "typescript"]
Kernel = Literal["python", "javascript"]
"""The process that runs a language, and holds its variables."""

KERNELS: tuple[Kernel, ...] = "python", "javascript"
TITLES: dict[Language, str] = {
    "python": "Python",
    "javascript": "JavaScript",
    "typescript": "TypeScript",
}
_NAMES: dict[Language, str] = {
    "python": r"(py|i?python) ?(3(\.\d+)?)?",
    "javascript": r"[cm]?js|javascript|node(\.?js)?",
    "typescript": r"[cm]?ts|typescript",
}


def language_named(name: str) -> Language | None:
    for language, pattern in _NAMES.items():
        if re.fullmatch(pattern, name.strip(), re.IGNORECASE):
            return language
    return None


def kernel_of(language: Language) -> Kernel:
    return "python" if language == "python" else "javascript"
