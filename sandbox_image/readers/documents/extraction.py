"""Puts a page's words into cells. The code on a card has copies, so each has its own imports."""

from typing import Any


def page_words(page: "Any", turn: int) -> "list[Any]":
    """Each word's left, top, right and bottom, and its text."""
    import re
    import unicodedata

    from pdfplumber.utils.text import extract_words

    page.page_obj.rotate = (page.page_obj.rotate + turn) % 360
    seen: dict[Any, list[Any]] = {}
    chars = []
    for char in page.chars:  # bold may be faked by printing twice
        x, y, near = char["x0"], char["top"], min(char["width"] / 2, 1)
        twins = seen.setdefault((char["text"], round(y / 4)), [])
        is_level = abs(char["matrix"][1]) < 0.2 * char["matrix"][0]
        if is_level and not any(abs(x - a) < near and abs(y - b) < 1 for a, b in twins):
            twins.append((x, y))
            chars.append(char | {"size": round(char["size"]), "upright": True})
    for leader in re.finditer(r"( ?[.·…_])\1{3,}", "".join(c["text"][:1] or " " for c in chars)):
        for char in chars[leader.start() : leader.end()]:
            char["text"] = " "
    raised = str.maketrans("0123456789-+(),", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺⁽⁾˒")
    words: list[Any] = []
    for each in extract_words(chars, x_tolerance_ratio=0.15, extra_attrs=["size"]):
        x0, top, x1, bottom, text = (each[key] for key in ("x0", "top", "x1", "bottom", "text"))
        if re.search("[\u05d0-\u064a\ufb1d-\ufefc]", text):  # Hebrew and Arabic, as they are drawn
            text = re.sub(r"[\dA-Za-z](?:[!-~\d]*[\dA-Za-z])?", lambda m: m[0][::-1], text[::-1])
        if re.search("[\u2f00-\u2fd5\ufb00-\ufefc]", text):  # forms that a font has for letters
            text = unicodedata.normalize("NFKC", text)
        words.append([x0, top, x1, bottom, text])
    sizes = {round(word[3] - word[1]) for word in words}
    larger = {size: [word for word in words if word[3] - word[1] > size + 0.5] for size in sizes}
    for small in sorted(words, key=lambda word: word[0]):  # a footnote's mark is not a digit
        x0, top, x1, bottom, text = small
        for word in larger[round(bottom - top)] if len(text) < 6 else ():
            size = word[3] - word[1]
            if word[1] < bottom < word[3] - 0.2 * size and bottom - top < 0.9 * size and word[4]:
                if -0.1 * size < x0 - word[2] < 0.35 * size:
                    word[2], word[4], small[4] = x1, word[4] + text.translate(raised), ""
                    break
                if abs(word[0] - x1) < 0.15 * size:
                    small[4] = text.translate(raised)
    return [tuple(word) for word in words if word[4]]


def pdf_words(name: str, turns: dict[int, int]) -> "dict[int, Any]":
    import pdfplumber

    words = {}
    with pdfplumber.open(name, pages=list(turns)) as pdf:
        for page in pdf.pages:
            words[page.page_number] = page_words(page, turns[page.page_number])
            page.close()
    return words


def into_cells(words: "Any", parts: "Any", merged: "Any") -> "list[list[str | None]]":
    """A part has a page, its first row's number, and the edges of its columns and rows."""
    from bisect import bisect

    corners = {
        (row, column): (top, left)
        for top, left, bottom, right in merged
        for row in range(top, bottom + 1)
        for column in range(left, right + 1)
    }
    height = max(first + len(ys) - 1 for _, first, _, ys in parts)
    rows: list[list[Any]] = [[None] * (len(parts[0][2]) - 1) for _ in range(height)]
    for page, first, xs, ys in parts:
        placed, line = [], float("-inf")
        for x0, top, x1, bottom, text, *_ in sorted(words[page], key=lambda w: w[1] + w[3]):
            x, y = (x0 + x1) / 2, (top + bottom) / 2
            if xs[0] <= x < xs[-1] and ys[0] <= y < ys[-1]:
                line = y if y - line > 0.5 * (bottom - top) else line
                cell = first + bisect(ys, y) - 1, bisect(xs, x) - 1
                placed.append((corners.get(cell, cell), line, x0, x1, bottom - top, text))
        before: Any = None, 0
        for (row, column), line, x0, x1, size, text in sorted(placed):
            gap = (x0 - before[1]) / size if before[0] == line else 9
            start, before = rows[row][column] or "", (line, x1)
            # With a space, 12 above 345 would be read as one number.
            is_another = gap > 0.75 and start[-1:].isdigit() and text[0].isdigit()
            space = "" if not start or gap < 0.1 else "\n" if is_another else " "
            space = "" if gap < 0.75 and "\u3040" <= min(start[-1:], text[0]) <= "\u9fff" else space
            is_leftward = gap != 9 and any("\u05d0" <= each <= "\u064a" for each in start + text)
            rows[row][column] = text + space + start if is_leftward else start + space + text
    return rows
