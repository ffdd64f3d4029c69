"""The sandbox's way to make a picture small and plain, on pictures that the tests have made."""

import io
import random

import pytest
from kernels.python_kernel.pictures import shrink
from PIL import Image

from interpreter.core.media import is_a_picture

RED, WHITE, GREY = (255, 0, 0), (255, 255, 255), (128, 128, 128)


def saved(picture, form, **options):
    picture.save(file := io.BytesIO(), form, **options)
    return file.getvalue()


def plain(mode, colour, form, size=(40, 40), **options):
    return saved(Image.new(mode, size, colour), form, **options)


def with_a_second_frame(form, **options):
    blue = Image.new("RGB", (40, 40), "blue")
    return plain("RGB", RED, form, save_all=True, append_images=[blue], **options)


def shrunk(data, most_bytes=500_000):
    small = shrink(io.BytesIO(data), 1024, most_bytes)
    assert len(small) <= most_bytes
    return Image.open(io.BytesIO(small))


COLOURS = {
    "clear.png": (plain("RGBA", (0, 0, 0, 0), "PNG"), WHITE),
    "half clear.png": (plain("LA", (0, 127), "PNG"), GREY),
    "clear colour.png": (plain("RGB", RED, "PNG", transparency=RED), WHITE),
    "palette.png": (plain("P", RED, "PNG"), RED),
    "clear.gif": (plain("P", RED, "GIF", transparency=0), WHITE),
    "frames.gif": (with_a_second_frame("GIF"), RED),
    "frames.webp": (with_a_second_frame("WEBP", lossless=True), RED),
    "pages.tiff": (with_a_second_frame("TIFF"), RED),
    "print.JPG": (plain("CMYK", (0, 255, 255, 0), "JPEG"), RED),
    "print.tif": (plain("CMYK", (0, 255, 255, 0), "TIFF"), RED),
    "bad tags.jpeg": (plain("RGB", RED, "JPEG", exif=b"Exif\0\0nonsense"), RED),
    "deep.png": (plain("I;16", 0x8080, "PNG"), GREY),
    "deep.tif": (plain("I;16B", 0x8080, "TIFF"), GREY),
    "floats.tif": (saved(Image.linear_gradient("F").point(lambda v: v / 255), "TIFF"), GREY),
    "fax.bmp": (plain("1", 1, "BMP"), WHITE),
}


@pytest.mark.parametrize("name", COLOURS)
def test_it_keeps_the_colour_that_a_person_would_see(name):
    data, colour = COLOURS[name]
    picture = shrunk(data)
    middle = picture.width // 2, picture.height // 2
    assert is_a_picture(name)
    assert picture.getpixel(middle) == pytest.approx(colour, abs=3)


@pytest.mark.parametrize("form", ["JPEG", "PNG", "TIFF", "WEBP"])
def test_it_is_turned_upright_and_loses_its_tags(form):
    (exif := Image.Exif())[0x0112] = 6  # its left edge is the top
    lying = Image.new("RGB", (1280, 80), "white")
    lying.paste(RED, (0, 0, 640, 80))
    picture = shrunk(saved(lying, form, exif=exif))
    assert (picture.size, dict(picture.getexif())) == ((64, 1024), {})
    assert picture.getpixel((30, 30)) == pytest.approx(RED, abs=9)


def test_a_sliver_is_padded_and_noise_is_compressed_until_it_fits():
    assert shrunk(plain("L", 0, "PNG", (5000, 1))).size == (1024, 32)
    noise = Image.frombytes("RGB", (200, 200), random.Random(1).randbytes(120_000))
    assert shrunk(saved(noise, "BMP"), most_bytes=15_000).format == "JPEG"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "cannot identify"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "cannot identify"),
        (saved(Image.linear_gradient("L"), "PNG")[:200], "(?i)truncated"),
        (plain("1", 0, "GIF")[:6] + b"\x40\x1f" * 2 + plain("1", 0, "GIF")[10:], "many pixels"),
    ],
    ids=["empty", "PostScript", "cut short", "8,000 pixels a side"],
)
def test_what_is_no_sound_picture_is_refused(data, cause):
    with pytest.raises((OSError, ValueError), match=cause):
        shrunk(data)
