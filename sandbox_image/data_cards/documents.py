"""Says whether a file that is no table can be opened, and with what."""

import mmap

from .notes import Notes, UnreadableError, counted

PROTECTED = "It is protected by a password. Save a copy without one, and attach that."
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff")


def describe(name: str, ending: str, is_compound: bool, notes: Notes) -> None:
    if is_compound and is_encrypted_package(name):
        raise UnreadableError(PROTECTED)
    if ending == ".pdf":
        _pdf(name, notes)
    elif ending == ".docx":
        import docx

        document = docx.Document(name)
        parts = (
            counted(len(document.paragraphs), "paragraph"),
            counted(len(document.tables), "table"),
        )
        notes.add(f"It is a Word document with {' and '.join(parts)}, for docx.Document.")
    elif ending in _PICTURES:
        from PIL import Image

        with Image.open(name) as picture:
            notes.add(f"It is a picture of {picture.width} by {picture.height}, for PIL.Image.")


def is_encrypted_package(name: str) -> bool:
    """Office keeps an encrypted document in a stream of this name."""
    with open(name, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        return data.find("EncryptedPackage".encode("utf-16-le")) >= 0


def _pdf(name: str, notes: Notes) -> None:
    import pypdf

    reader = pypdf.PdfReader(name)
    if reader.is_encrypted and not reader.decrypt(""):
        raise UnreadableError(PROTECTED)
    notes.add(f"It is a PDF of {counted(len(reader.pages), 'page')}, for pypdf.PdfReader.")
    if not any(page.extract_text().strip() for page in reader.pages[:3]):
        notes.warn("Its first pages have no text. If it is a scan, its words cannot be read.")
