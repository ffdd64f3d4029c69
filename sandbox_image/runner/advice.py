"""Says what can be done about a module that is missing."""

import re

_PYTHON = re.compile(r"^ModuleNotFoundError: No module named '(\w+)'", re.MULTILINE)
_NODE = re.compile(r"Cannot find (?:module|package) '((?:@[\w.-]+/)?\w[\w.-]*)[/']")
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
