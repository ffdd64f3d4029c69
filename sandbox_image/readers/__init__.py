"""Works out how an attached file is to be read, and reads it so. It runs only in the sandbox."""

from collections.abc import Sequence

from . import folder, registry
from .plan import Budget, Doubt, File, ReadAs, Reading
from .precedent import Precedent
from .wording import listed

__all__ = ["Budget", "File", "Precedent", "ReadAs", "Reading", "read"]


def read(name: str, read_as: ReadAs, budget: Budget, members: Sequence[str] = ()) -> Reading:
    """`members` are the files in it, if it is a folder or an archive that has been unpacked."""
    file = File(name, read_as, budget)
    reading = folder.read(file, members) if members else registry.read(file)
    columns = {str(name) for table in reading.tables for name in table.frame.columns}
    unknown = {*read_as.text_columns, *read_as.number_columns} - columns
    if unknown and reading.is_readable:
        said = f"`read_as` names {listed(sorted(unknown))}, which is no column of it."
        reading.doubts.append(Doubt(said))
    return reading
