"""The cells that do in Jupyter what the sandbox does by itself."""

from importlib.resources import files

from interpreter.chats.notebook import cells
from interpreter.core.assets import asset
from interpreter.core.cards import Attachment
from interpreter.core.results import Execution


def with_helpers(body: list[cells.Cell | Attachment], blocks: list[Execution]) -> list[cells.Cell]:
    """Each file gets its cell. Other cells stand in for what the sandbox does by itself."""
    found, stood_in = [], {name for block in blocks for name in block.read_as_attached}
    if any(block.language == "javascript" for block in blocks):
        found.append(cells.helper(_helper("node_magic")))
    if stood_in:
        stand_in = (asset("sandbox_image") / "kernels/python_kernel/stand_in.py").read_text("utf-8")
        define = "_attached = {}\ndefine_as_attached(as_attached, _attached)"
        found.append(cells.helper(stand_in, _helper("as_attached_magic"), define))
    for each in body:
        found.append(cells.loading(each) if isinstance(each, Attachment) else each)
        if isinstance(each, Attachment) and each.name in stood_in:
            tables = [(table.sheet, table.variable, table.load) for table in each.tables]
            file = {"tables": tables, "is_sure": True}
            found.append(cells.helper(f"_attached[{each.name!r}] = {file!r}"))
    return found


def _helper(name: str) -> str:
    return files(__package__).joinpath("helpers", f"{name}.py").read_text(encoding="utf-8")
