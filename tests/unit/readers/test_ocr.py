"""Tables and text in scans and screenshots."""

import io
import shutil

import numpy as np
import pypdfium2
import pytest
from PIL import Image
from readers.documents import words

from .pages import HEIGHT, WIDTH, Page, pdf

pytestmark = pytest.mark.skipif(not shutil.which("tesseract"), reason="tesseract is not installed")

ROWS = [
    ["Product", "Units", "Amount"],
    ["Garden chairs", "14", "1,234.50"],
    ["Wooden tables", "7", "987.10"],
    ["Outdoor lamps", "120", "45.00"],
]
AS_READ = [
    ROWS[0],
    ["Garden chairs", 14, 1234.5],
    ["Wooden tables", 7, 987.1],
    ["Outdoor lamps", 120, 45],
]


def table(rows=ROWS, **colours):
    return Page(**colours).rows(rows, [30, -200, -300], step=18)


def picture(page, dpi=110):
    return Image.open(io.BytesIO(page.png(dpi))).convert("RGB").crop((0, 0, 5 * dpi, 2 * dpi))


def saved(image, kind, **options):
    image.save(data := io.BytesIO(), kind, **options)
    return data.getvalue()


def test_a_dark_screenshot_with_grid_lines(read):
    page = table(ground="#111", ink="#ddd").grid([20, 140, 210, 310], range(48, 121, 18))
    found = read(saved(picture(page), "png"), "a.png")
    assert found.table == AS_READ
    assert "read by OCR" in found.warning
    assert found.reading.document.is_ocr
    assert "Wooden tables 7 987.10" in words.picture_text("a.png").splitlines()


def test_a_photo_that_is_skewed_and_stored_sideways(read):
    image = picture(table(), 150).rotate(2, Image.Resampling.BICUBIC, fillcolor="white")
    (exif := Image.Exif())[0x0112] = 6
    data = saved(image.rotate(90, expand=True), "jpeg", exif=exif, quality=90)
    assert read(data, "a.jpg").table == AS_READ


def test_the_language_follows_the_script(read):
    rows = [["Город", "Сумма"], ["Ярославль", "12"], ["Челябинск", "75"], ["Владимир", "31"]]
    found = read(table(rows).png(150, transparent=True), "a.png")
    assert found.table == [rows[0], *([town, int(amount)] for town, amount in rows[1:])]


def test_a_scanned_page_goes_on_from_a_typeset_one(read):
    scan = saved(picture(table(), 150), "pdf", resolution=150)
    with pypdfium2.PdfDocument(
        pdf(table([ROWS[0], ["Rugs", "3", "8.25"], ["Pots", "9", "2.75"]]))
    ) as document:
        document.import_pages(pypdfium2.PdfDocument(scan))
        document.save(data := io.BytesIO())
    found = read(data.getvalue(), "a.pdf")
    assert found.table == [ROWS[0], ["Rugs", 3, 8.25], ["Pots", 9, 2.75], *AS_READ[1:]]
    assert "Its page 2 had to be read by OCR" in found.warning
    assert "987.10" in dict(words.pdf_text("a.pdf"))[2]


def test_a_scanners_hidden_text_is_not_trusted(read):
    page = table([ROWS[0], *[["Misread by the scanner", "11", "111.11"]] * 4])
    page.axes.imshow(
        Image.open(io.BytesIO(table().png(150))), extent=(0, WIDTH, HEIGHT, 0), interpolation="none"
    )
    with pypdfium2.PdfDocument(pdf(page)) as document:
        for each in (first := document[0]).get_objects([pypdfium2.raw.FPDF_PAGEOBJ_TEXT]):
            pypdfium2.raw.FPDFTextObj_SetTextRenderMode(each, 3)
        first.gen_content()
        document.save(data := io.BytesIO())
    found = read(data.getvalue(), "a.pdf")
    assert found.table == AS_READ
    assert "read by OCR" in found.warning


def test_a_figure_that_may_have_lost_its_point_is_named(read):
    found = read(saved(picture(table([*ROWS, ["Parasols", "5", "15230"]])), "png"), "a.png")
    assert "least sure of '15230'" in found.warning


def test_a_picture_with_no_writing_has_no_text(read):
    noise = np.random.default_rng(1).integers(0, 255, (60, 80, 3), dtype=np.uint8)
    found = read(saved(Image.fromarray(noise).resize((800, 600)), "jpeg"), "a.jpg")
    assert (found.reading.document, found.tables) == (None, [])
    assert (
        found.said
        == "It is a picture of 800 by 600, for PIL.Image. OCR found no legible text in it."
    )


def test_a_huge_picture_is_not_unpacked(read):
    assert "too large" in read(saved(Image.new("1", (10_000, 10_000)), "png"), "a.png").warning


def test_a_damaged_picture_says_so(read):
    assert "It is damaged" in read(table().png()[:2000], "a.png").warning
