"""Reads a Word document, as it stands with its tracked changes accepted."""

import zipfile

from ..errors import blaming_the_file, check_unpacked_size
from ..plan import File, Reading
from . import markup
from .contents import html_of_word
from .copies import copies_of


def read(file: File) -> Reading:
    check_package(file.name)
    with blaming_the_file():
        html = html_of_word(file.name)
    making = f"{copies_of(html_of_word)}_html = _html_of_word({file.name!r})"
    return markup.read(html, making, "a Word document", file.read_as)


def check_package(name: str) -> None:
    with blaming_the_file(), zipfile.ZipFile(name) as package:
        check_unpacked_size(sum(member.file_size for member in package.infolist()))
