"""Says whether a file that is no table can be opened, and with what."""

import mmap
import zipfile

from ..errors import PROTECTED, UnreadableError, blaming_the_file
from ..plan import Doubt, Reading
from ..wording import counted

_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff")
ENDINGS = (".pdf", ".docx", ".zip", *_PICTURES)


def read(name: str, ending: str) -> Reading:
    with blaming_the_file():
        if ending == ".pdf":
            return _pdf(name)
        if ending == ".docx":
            import docx

            document = docx.Document(name)
            paragraphs = counted(len(document.paragraphs), "paragraph")
            tables = counted(len(document.tables), "table")
            said = f"It is a Word document with {paragraphs} and {tables}, for docx.Document."
        elif ending == ".zip":
            with zipfile.ZipFile(name) as archive:
                files = counted(sum(not each.is_dir() for each in archive.infolist()), "file")
            said = f"It is an archive of {files}, for zipfile. They were not read."
        else:
            from PIL import Image

            with Image.open(name) as picture:
                said = f"It is a picture of {picture.width} by {picture.height}, for PIL.Image."
    return Reading(notes=[said])


def check_for_a_password(name: str) -> None:
    """Office keeps an encrypted document in a stream of this name."""
    with open(name, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        if data.find("EncryptedPackage".encode("utf-16-le")) >= 0:
            raise UnreadableError(PROTECTED)


def _pdf(name: str) -> Reading:
    import pypdf

    reader = pypdf.PdfReader(name)
    if reader.is_encrypted and not reader.decrypt(""):
        raise UnreadableError(PROTECTED)
    pages = counted(len(reader.pages), "page")
    reading = Reading(notes=[f"It is a PDF of {pages}, for pypdf.PdfReader."])
    if not any(page.extract_text().strip() for page in reader.pages[:3]):
        said = "Its first pages have no text. If it is a scan, its words cannot be read."
        reading.doubts.append(Doubt(said))
    return reading
