"""Reads figures that are scaled by a word, as in "1.25B", "2,3 Mio." and "2億3456万"."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache

from interpreter.agent.checks.figures import Figure, figures_in

# By power of ten. They cover the compact number formats in Unicode's CLDR for some 35 languages,
# but for abbreviations that are also common units. A star stands for any ending.
_WORDS = {
    2: "百 백",
    3: """k bin duizend ezer mie mii mil mila miler* mille millier* nghìn rb ribu tausend thousand*
        tis tisuć* tisíc* tsd tuhat* tusen tusind tys tysią* tysię* χιλ χιλιάδ* тис тисяч* тыс
        тысяч* хил хиляди אלף آلاف ألف هزار हज़ार हजार হা হাজার พัน 千 천""",
    4: "หมื่น 万 萬 만",
    5: "lakh* लाख লা লাখ แสน",
    6: """m jt juta mi mil milh* milijun* milio* milió* milj miljo* mill millio* millió* millon*
        millón milyon mio mln mn tr triệu εκ εκατομμύρι* милион* миллион* млн мільйон* מיליון
        ملايين مليون میلیون ล้าน""",
    7: "cr crore* करोड़ কো কোটি",
    8: "亿 億 억",
    9: """b bi bilh* billion* md mia miliar* milijard* miliárd miljard* milliard* milliárd milyar
        mld mlr mr mrd tỷ δισ δισεκατομμύρι* милиард* миллиард* млрд мільярд* מיליארד مليار
        میلیارد अरब""",
    11: "खरब",
    12: """t bil bilijun* bilio* bilió* bilião biliões bilj biljo* bill billio* billió* billon*
        billón bio bln tn tri tril* τρισ τρισεκατομμύρι* трилион* триллион* трильйон* трлн
        טריליון ترليون تریلیون 兆 조""",
}
_UNSPACED = "[百千万萬亿億兆백천만억조]|พัน|หมื่น|แสน|ล้าน"
# Indic vowel signs are no letters to `\w`.
_WORD = re.compile(rf"[ \u00a0\u202f]?(?:de )?({_UNSPACED}|(?:[^\W\d_]|[\u0900-\u09ff]){{1,20}}+)")
_MOST_WORDS = 2


def scaled_figures_in(text: str) -> Iterator[Figure]:
    """A word may mean something else in this text's language, so `unscaled` is a reading too."""
    head = None
    for figure in (_with_its_scale(each, text) for each in figures_in(text)):
        if head and _goes_on(head, figure, text):
            whole = head.readings[0] + figure.readings[0]
            written = text[head.start : figure.end]
            head = Figure(written, head.start, figure.end, (whole,), (whole,), False, ())
        else:
            yield from [head] if head else []
            head = figure
    yield from [head] if head else []


def _with_its_scale(figure: Figure, text: str) -> Figure:
    if figure.is_percentage or not figure.readings:
        return figure
    powers, end = [0], figure.end
    for _ in range(_MOST_WORDS):  # as in "mil millones"
        word = _WORD.match(text, end)
        if not (word and (own := _powers_of(word[1].lower()))):
            break
        powers, end = [power + each for power in powers for each in own], word.end()
    if end == figure.end:
        return figure
    return figure._replace(
        text=text[figure.start : end],
        end=end,
        readings=tuple(each.scaleb(power) for power in powers for each in figure.readings),
        unscaled=figure.unscaled or figure.readings,
    )


@lru_cache(4096)
def _powers_of(word: str) -> list[int]:
    return [
        power
        for power, words in _WORDS.items()
        for each in words.split()
        if word == each or (each.endswith("*") and word.startswith(each[:-1]))
    ]


def _goes_on(head: Figure, tail: Figure, text: str) -> bool:
    """Whether they are one number, as in "2万5000" and "2 lakh 30 thousand"."""
    gap = text[head.end : tail.start]
    if not (head.unscaled and tail.readings and gap in ("", " " if tail.unscaled else "")):
        return False
    return 0 < tail.readings[0] < Decimal(1).scaleb(int(head.readings[0].as_tuple().exponent))
