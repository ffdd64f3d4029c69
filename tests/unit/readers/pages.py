"""Draws pages of text. Places are in points from the top left corner."""

import io

import matplotlib
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

WIDTH, HEIGHT = 500, 400


class Page:
    def __init__(self, ground="white", ink="black"):
        self.figure = Figure((WIDTH / 72, HEIGHT / 72), facecolor=ground)
        self.axes = self.figure.add_axes((0, 0, 1, 1), xlim=(0, WIDTH), ylim=(HEIGHT, 0))
        self.axes.set_axis_off()
        self.ink = ink

    def text(self, x, y, text, size=9, **style):
        """With a negative `x`, it ends there."""
        style |= {"ha": "right" if x < 0 else "left", "parse_math": False, "color": self.ink}
        self.axes.text(abs(x), y, text, size=size, **style)
        return self

    def rows(self, rows, xs, top=60, step=14):
        for at, row in enumerate(rows):
            for x, cell in zip(xs, row, strict=False):
                self.text(x, top + at * step, cell)
        return self

    def grid(self, xs, ys):
        self.axes.vlines(xs, ys[0], ys[-1], self.ink, lw=0.5)
        self.axes.hlines(ys, xs[0], xs[-1], self.ink, lw=0.5)
        return self

    def png(self, dpi=110, **options):
        self.figure.savefig(data := io.BytesIO(), format="png", dpi=dpi, **options)
        return data.getvalue()


def pdf(*pages):
    with matplotlib.rc_context({"pdf.fonttype": 42}), PdfPages(data := io.BytesIO()) as file:
        for page in pages:
            file.savefig(page.figure)
    return data.getvalue()
