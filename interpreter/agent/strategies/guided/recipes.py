"""How to make a kind of file that a question names. Small models know these libraries badly."""

import re
from collections.abc import Iterator

from interpreter.core.cards import Attachment

# Names of products and formats, which most languages share.
_SLIDES = re.compile(r"powerpoint|pptx?\b|\bslides?\b", re.IGNORECASE | re.ASCII)
_PDF = re.compile(r"\bpdf\b", re.IGNORECASE | re.ASCII)
# No blank is inside a string, where a small model copies it into the file.
_FOR_SLIDES = """\
(To make a slide, chart the data that is loaded already with matplotlib. End with just these lines:
plt.savefig("chart.png")
from pptx import Presentation
from pptx.util import Inches
deck = Presentation()
slide = deck.slides.add_slide(deck.slide_layouts[5])
slide.shapes.title.text = plt.gca().get_title()
slide.shapes.add_picture("chart.png", Inches(1), Inches(1.6), width=Inches(8))
deck.save("slides.pptx"))"""
_FOR_A_PDF = """\
(To make a PDF, set the variable title, and end your code with:
from weasyprint import HTML
HTML(string=f"<h1>{title}</h1>" + <a DataFrame>.to_html()).write_pdf("report.pdf"))"""


def recipes_for(prompt: str, attachments: list[Attachment]) -> Iterator[str]:
    """If such a file is attached, the question may well be about that."""
    attached = " ".join(name for each in attachments for name in (each.name, *each.texts)).lower()
    if _SLIDES.search(prompt) and ".ppt" not in attached:
        yield _FOR_SLIDES
    if _PDF.search(prompt) and ".pdf" not in attached:
        yield _FOR_A_PDF
