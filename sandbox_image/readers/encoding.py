"""Finds the encoding of some bytes, as Firefox does."""

import chardetng_py
import webencodings


def detect_encoding(sample: bytes) -> str:
    """The decoder knows byte order marks, and Python's names for encodings."""
    detector = chardetng_py.EncodingDetector()
    detector.feed(sample, last=False)
    label = detector.guess(tld=None, allow_utf8=True).replace("cp874", "windows-874")
    name: str = webencodings.decode(sample[:4], label)[1].codec_info.name
    return name.removesuffix("-le").removesuffix("-be")
