"""The cells that do in Jupyter what the sandbox does by itself."""

from importlib.resources import files

from interpreter.chats.notebook import cells
from interpreter.chats.notebook.cells import Cell, LoadedFile
from interpreter.core.assets import asset


def with_helpers(body: list[Cell | LoadedFile]) -> list[Cell]:
    """Each file gets its cell. Other cells stand in for what the sandbox does by itself."""
    found = []
    code = [each.source for each in body if isinstance(each, Cell) and each.cell_type == "code"]
    if any(source.startswith(cells.NODE_MAGIC) for source in code):
        found.append(cells.helper(_helper("node_magic")))
    if any(source.startswith(cells.AS_ATTACHED_MAGIC) for source in code):
        stand_in = (asset("sandbox_image") / "kernels/python_kernel/stand_in.py").read_text("utf-8")
        define = "_attached = {}\ndefine_as_attached(as_attached, _attached)"
        found.append(cells.helper(stand_in, _helper("as_attached_magic"), define))
    for each in body:
        found.append(cells.loading(each) if isinstance(each, LoadedFile) else each)
        if isinstance(each, LoadedFile) and each.is_stood_in_for:
            tables = [(table.sheet, table.variable, table.load) for table in each.card.tables]
            file = {"tables": tables, "is_sure": True}
            found.append(cells.helper(f"_attached[{each.card.name!r}] = {file!r}"))
    return found


def _helper(name: str) -> str:
    return files(__package__).joinpath("helpers", f"{name}.py").read_text(encoding="utf-8")
