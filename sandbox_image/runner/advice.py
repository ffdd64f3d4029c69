"""Says what can be done about a module or a file that is missing."""

import itertools
import os
import re
from difflib import get_close_matches

from .folder import WORK_FOLDER

_PYTHON = re.compile(
    r"^ModuleNotFoundError: No (?:module named '(?=\w+')|package named ')([\w.-]+)'", re.MULTILINE
)
_NODE = re.compile(r"Cannot find (?:module|package) '((?:@[\w.-]+/)?\w[\w.-]*)[/']")
_FILE = re.compile(
    r"""(?:No such file or directory:|ENOENT: [^'\n]*|No files found [^"\n]*) ?['"]([^'"\n]+)"""
    r"|FileNotFoundError: File (.+) does not exist"
)
_MOST_FILES_COMPARED, _MOST_FILES_NAMED = 500, 5
# A package that is named like one of these modules is somebody else's, or nobody's.
_PACKAGES = {
    "cv2": "opencv-python-headless",
    "fitz": "pymupdf",
    "fpdf": "fpdf2",
}
_PDF_WRITERS = {"borb", "fpdf2", "pdfkit", "pylatex", "reportlab", "xhtml2pdf"}
_WEASYPRINT = (
    "To make a PDF, write HTML, which may have df.to_html() and <img src='chart.png'> in it: "
    "from weasyprint import HTML; HTML(string=html).write_pdf('report.pdf')"
)


def missing_package(error: str) -> dict[str, str] | None:
    if found := _PYTHON.search(error):
        return {"installer": "pip", "name": _PACKAGES.get(found[1], found[1])}
    if found := _NODE.search(error):
        return {"installer": "npm", "name": found[1]}
    return None


def for_missing_module(error: str) -> str | None:
    if not (package := missing_package(error)):
        return None
    installer, name = package.values()
    advice = (
        f"{name} is not installed, and code cannot install it: there is no network. Do without it, "
        f"or check the package's name and add it with: code-interpreter build --{installer} {name}"
    )
    return f"{advice}\n{_WEASYPRINT}" if installer == "pip" and name in _PDF_WRITERS else advice


def for_missing_file(error: str) -> str | None:
    if not (found := _FILE.search(error)):
        return None
    paths = (f"{top}/{name}" for top, _, own in os.walk(WORK_FOLDER) for name in own)
    names = [os.path.relpath(p, WORK_FOLDER) for p in itertools.islice(paths, _MOST_FILES_COMPARED)]
    wanted = os.path.basename(found[1] or found[2])[:100]
    nearest = get_close_matches(wanted, names, _MOST_FILES_NAMED, cutoff=0)
    return f"The work folder has: {', '.join(map(repr, nearest)) or 'no files'}."
