"""Says what can be done about a module or a file that is missing."""

import itertools
import os
import re
from difflib import get_close_matches

from .folder import WORK_FOLDER

_PYTHON = re.compile(r"^ModuleNotFoundError: No module named '(\w+)'", re.MULTILINE)
_NODE = re.compile(r"Cannot find (?:module|package) '((?:@[\w.-]+/)?\w[\w.-]*)[/']")
_FILE = re.compile(
    r"""(?:No such file or directory:|ENOENT: [^'\n]*|No files found [^"\n]*) ?['"]([^'"\n]+)"""
    r"|FileNotFoundError: File (.+) does not exist"
)
_MOST_FILES_COMPARED, _MOST_FILES_NAMED = 500, 5
# A package that is named like one of these modules is somebody else's, or nobody's.
_PACKAGES = {
    "bs4": "beautifulsoup4",
    "cv2": "opencv-python-headless",
    "fitz": "pymupdf",
    "fpdf": "fpdf2",
    "pptx": "python-pptx",
    "skimage": "scikit-image",
    "yaml": "pyyaml",
}


def for_missing_module(error: str) -> str | None:
    if found := _PYTHON.search(error):
        option = f"--pip {_PACKAGES.get(found[1], found[1])}"
    elif found := _NODE.search(error):
        option = f"--npm {found[1]}"
    else:
        return None
    return (
        f"{found[1]} is not installed, and code cannot install it: there is no network. Do without "
        f"it, or check the package's name and add it with: code-interpreter build {option}"
    )


def for_missing_file(error: str) -> str | None:
    if not (found := _FILE.search(error)):
        return None
    with os.scandir(WORK_FOLDER) as entries:
        names = [entry.name for entry in itertools.islice(entries, _MOST_FILES_COMPARED)]
    wanted = os.path.basename(found[1] or found[2])[:100]
    nearest = get_close_matches(wanted, names, _MOST_FILES_NAMED, cutoff=0)
    return f"The work folder has: {', '.join(map(repr, nearest)) or 'no files'}."
