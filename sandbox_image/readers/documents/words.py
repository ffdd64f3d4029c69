"""The text of a PDF or a picture. Notebooks carry a copy, so it imports nothing of ours."""

import pathlib
import re
import statistics
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import lru_cache
from typing import Any, NamedTuple

_LANGUAGES = {
    "Arabic": "ara", "Cyrillic": "rus+ukr", "Devanagari": "hin", "Greek": "ell",
    "Han": "chi_sim+chi_tra", "Hangul": "kor", "Hebrew": "heb", "Japanese": "jpn", "Thai": "tha",
}  # fmt: skip
_PASSING_FOR_LATIN = "Cyrillic", "Greek", "Han", "Japanese"  # in a few words
_SURE, _LEGIBLE = 85, 60
_LINE_PIXELS, _MOST_PIXELS = 30, 16e6


class Scan(NamedTuple):
    words: list[Any]
    """Each has its left, top, right and bottom, its text, and tesseract's confidence."""
    settings: tuple[float, float, str] = (1, 0, "")
    """The zoom, the angle and the language that gave them."""

    @property
    def confidence(self) -> float:
        """In its words, since digits are the same in every language."""
        lettered = [word for word in self.words if any(map(str.isalpha, word[4]))]
        sample = lettered if len(lettered) > 3 else self.words
        return statistics.fmean(word[5] for word in sample) if sample else 0

    @property
    def text(self) -> str:
        lefts = [float("-inf"), *(word[0] for word in self.words)]
        pairs = zip(self.words, lefts, strict=False)
        return "".join(("\n" if word[0] < left else " ") + word[4] for word, left in pairs).strip()


def pdf_text(name: str, pages: Iterable[int] | None = None) -> Iterator[tuple[int, str]]:
    """Each page's number, from 1, and its text. A scan is read by OCR."""
    import pypdfium2

    with closing(pypdfium2.PdfDocument(name)) as pdf:
        for number in range(1, len(pdf) + 1) if pages is None else pages:
            if not 1 <= number <= len(pdf):
                raise ValueError(f"{name} has no page {number}. Its pages are 1 to {len(pdf)}.")
            text, is_a_scan = stored_text(pdf, number)
            if is_a_scan:
                text = scan(name, number, is_pdf=True).text or text
            elif sum(map(str.isdigit, text)) > 0.08 * len(text):
                text = _line_by_line(name, number) or text
            yield number, text


def _line_by_line(name: str, number: int) -> str:
    """A file may hold a table's cells in any order, even a minus apart from its number.

    That order is better for prose, which may be set in columns, and for a page that is sideways.
    """
    import pdfplumber

    with pdfplumber.open(name, pages=[number]) as pdf:
        (page,) = pdf.pages
        is_upright = 2 * sum(each["upright"] for each in page.chars) > len(page.chars)
        text = page.dedupe_chars().extract_text() if is_upright else ""
    # It would show a glyph that it cannot name as a number, and Hebrew and Arabic backwards.
    return "" if re.search(r"\(cid:|[\u05d0-\u064a\ufb1d-\ufefc]", text) else text


def picture_text(name: str) -> str:
    """Read by OCR. A photo with no writing gives nothing."""
    pages = range(1, picture_pages(name) + 1)
    return "\n\n".join(filter(None, (scan(name, each, is_pdf=False).text for each in pages)))


def picture_pages(name: str) -> int:
    from PIL import Image

    with Image.open(name) as picture:
        return getattr(picture, "n_frames", 1) if picture.format == "TIFF" else 1


def stored_text(pdf: Any, number: int) -> tuple[str, bool]:
    """The text that a page holds, and whether it needs OCR all the same."""
    from pypdfium2 import raw

    with closing(pdf[number - 1]) as page, closing(page.get_textpage()) as layer:
        text = layer.get_text_range().replace("\r\n", "\n").replace("\ufffe", "")
        letters = "".join(text.split())
        unmapped = sum(unicodedata.category(each) in ("Cc", "Co", "Cn") for each in letters)
        pictured = shapes = hidden = shown = 0
        for each in page.get_objects():
            if each.type == raw.FPDF_PAGEOBJ_IMAGE:
                left, bottom, right, top = each.get_bounds()
                pictured += (right - left) * (top - bottom) / page.get_width() / page.get_height()
            elif each.type == raw.FPDF_PAGEOBJ_TEXT:
                mode = raw.FPDFTextObj_GetTextRenderMode(each)
                hidden += mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE
                shown += mode != raw.FPDF_TEXTRENDERMODE_INVISIBLE
            else:
                shapes += 1
    is_drawn = not letters and (pictured > 0 or shapes > 20)
    # A scanner may add a stamp, or the text that its own OCR found.
    is_pictured = (pictured > 0.5 and len(letters) < 80) or (pictured > 0 and hidden > shown)
    return text, is_drawn or is_pictured or unmapped > 0.2 * len(letters)


def scan(name: str, page: int, is_pdf: bool) -> Scan:
    file = pathlib.Path(name).stat()
    return _scan(name, page, is_pdf, (file.st_dev, file.st_ino, file.st_size, file.st_mtime_ns))


@lru_cache(500)
def _scan(name: str, page: int, is_pdf: bool, identity: object) -> Scan:
    picture = (pdf_picture if is_pdf else open_picture)(name, page)
    best = _recognise(picture, 0, "Latin")
    if best.words and best.confidence < _SURE:
        turn, language = _script(ink_of(picture, *best.settings[:2])[0])
        if (turn, language) != (0, "Latin"):
            best = max(best, _recognise(picture, turn, language), key=lambda each: each.confidence)
        for script in _PASSING_FOR_LATIN if len(best.words) < 150 else ():
            if best.confidence < _LEGIBLE + 10 and sum(w[5] > _SURE for w in best.words) > 1:
                zoom, angle, _ = best.settings
                settings = zoom, angle, f"{_LANGUAGES[script]}+eng"
                other = Scan(ocr_words(picture, *settings), settings)
                best = other if other.confidence > best.confidence + 5 else best
    clear = [word[4] for word in best.words if word[5] >= _SURE and len(word[4]) > 1]
    is_writing = best.confidence >= _LEGIBLE and sum(map(str.isalnum, "".join(clear))) >= 6
    return best if is_writing or len(clear) >= 30 else Scan([])


def _recognise(picture: Any, turn: int, language: str) -> Scan:
    import numpy as np
    from PIL import Image, ImageFilter

    shrink = min(1, 1600 / max(picture.size))
    ink = ink_of(picture, shrink, turn)[0]
    marks, inked = np.asarray(ink) < 150, (np.asarray(ink) < 255).sum()
    blots = (np.asarray(ink.filter(ImageFilter.MaxFilter(5))) < 255).sum()
    # Writing has thin, strong strokes on a plain ground.
    is_faint = marks.sum() <= (0.55 if blots > 0.15 * inked else 0.25) * inked
    if is_faint or inked > 0.4 * marks.size:
        return Scan([])
    ys, xs = (each[:: 1 + marks.sum() // 50_000] for each in np.nonzero(marks))

    def sharpness(angle: float) -> float:
        rows = np.round(ys - xs * np.tan(np.radians(angle))).astype(int)
        return float((np.bincount(rows - rows.min()) ** 2).sum())

    skew = max((tenths / 10 for tenths in range(-50, 51)), key=sharpness)
    skew = skew if sharpness(skew) > 1.05 * sharpness(0) else 0
    marks = np.asarray(Image.fromarray(marks).rotate(skew))
    strips: list[Any] = [each.any(axis=1) for each in np.array_split(marks, 12, axis=1)]
    edges = np.flatnonzero(np.diff(np.concatenate([[0, *each, 0] for each in strips])))
    heights = [height for height in edges[1::2] - edges[::2] if height > 3] or [_LINE_PIXELS]
    largest = (_MOST_PIXELS / picture.width / picture.height) ** 0.5
    zoom = round(float(min(_LINE_PIXELS * shrink / np.median(heights), 4, largest)), 2)
    zoom, angle = max(zoom, round(min(shrink, 0.5), 2)), round(turn + skew, 1)
    return Scan(ocr_words(picture, zoom, angle, language), (zoom, angle, language))


def _script(ink: Any) -> tuple[int, str]:
    """The turn that sets it upright, and the language for its script."""
    said = tesseract(ink, "--psm", "0", "-c", "min_characters_to_try=10", check=False)
    facts = dict(line.split(": ", 1) for line in said.splitlines() if ": " in line)
    language = _LANGUAGES.get(facts.get("Script", ""))
    return int(facts.get("Orientation in degrees", 0)), f"{language}+eng" if language else "Latin"


# The code on a card has copies of the functions below, so each has its own imports.


def pdf_picture(name: str, page: int) -> "Any":
    import pypdfium2

    with pypdfium2.PdfDocument(name) as pdf:
        scale = min(300 / 72, 4000 / max(pdf[page - 1].get_size()))
        return pdf[page - 1].render(scale, grayscale=True).to_pil().convert("L")


def open_picture(name: str, page: int) -> "Any":
    from PIL import Image, ImageOps, ImageStat

    with Image.open(name) as file:
        file.seek(page - 1)
        file.draft("L", (4000, 4000))
        picture = ImageOps.exif_transpose(file)
    if picture.mode.startswith("I"):
        picture = picture.convert("I").point(lambda value: value / 256)
    if not picture.has_transparency_data:
        return picture.convert("L")
    grey, alpha = picture.convert("RGBA").convert("LA").split()
    is_light = ImageStat.Stat(grey, alpha).mean[0] > 200 and ImageStat.Stat(alpha).mean[0] < 80
    return Image.composite(grey, Image.new("L", grey.size, 0 if is_light else 255), alpha)


def ink_of(picture: "Any", zoom: float, angle: float) -> "Any":
    """The writing as black on white, and where lines were taken out across and down."""
    import numpy as np
    from PIL import Image, ImageChops, ImageFilter, ImageOps

    size = [max(round(side * zoom), 8) for side in picture.size]
    grey = picture.resize(size, Image.Resampling.LANCZOS)
    ground = grey.resize([side // 5 for side in size], Image.Resampling.NEAREST)
    ground = ground.filter(ImageFilter.MedianFilter(11)).resize(size, Image.Resampling.NEAREST)
    ink = ImageOps.autocontrast(ImageChops.difference(grey, ground), cutoff=(0, 0.05))
    pixels = np.array(ink.rotate(angle, Image.Resampling.BICUBIC, expand=True))
    lines = []
    for axis in (1, 0):
        runs = np.pad(pixels > 25, 64)
        for step in (1, 2, 4, 8, 16, 32):  # only runs of 64 pixels are left
            runs &= np.roll(runs, step, axis)
        for step in (1, 2, 4, 8, 16, 32):
            runs |= np.roll(runs, -step, axis)
        runs |= np.roll(runs, 1, 1 - axis) | np.roll(runs, -1, 1 - axis)
        lines.append(runs[64:-64, 64:-64])
    pixels[lines[0] | lines[1] | (pixels < 40)] = 0  # tesseract magnifies faint specks
    return Image.fromarray(255 - pixels), *lines


def tesseract(ink: "Any", *options: str, check: bool = True) -> str:
    import io
    import os
    import subprocess

    ink.save(data := io.BytesIO(), "PPM")
    command = ["tesseract", "stdin", "stdout", "--dpi", "300", *options]
    env = os.environ | {"OMP_THREAD_LIMIT": "1"}
    return subprocess.run(
        command, input=data.getvalue(), capture_output=True, env=env, check=check, timeout=50
    ).stdout.decode()


def ocr_words(picture: "Any", zoom: float, angle: float, language: str) -> "list[Any]":
    import re

    table = tesseract(ink_of(picture, zoom, angle)[0], "-l", language, "--psm", "6", "tsv")
    rows = [line.split("\t")[6:] for line in table.splitlines()[1:]]
    found: list[Any] = [
        (*map(float, row[:5]), re.sub(r"\.{4,}", "", row[5]).strip(" |_")) for row in rows
    ]
    heights = sorted(word[3] for word in found if word[5]) or [0]
    half = 0.65 * heights[len(heights) // 2]  # tesseract's boxes hug the letters
    return [
        (x, y + height / 2 - half, x + width, y + height / 2 + half, text, confidence)
        for x, y, width, height, confidence, text in found
        if text
    ]
