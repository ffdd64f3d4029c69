"""The cells that do in Jupyter what the sandbox does by itself."""

import re
from importlib.resources import files

from interpreter.chats.notebook import cells
from interpreter.chats.notebook.cells import Cell, LoadedFile
from interpreter.core.assets import asset
from interpreter.core.cards import Attachment

_READS_TEXT = re.compile(r"(?<![\w.])(?:read|search)_text\(")
_EVALUATOR = (
    "attachments charts display evaluator modules outline own_files requests tables test_reporter "
    "typescript"
)


def with_helpers(body: list[Cell | LoadedFile]) -> list[Cell]:
    """Each file gets its cell. Other cells stand in for what the sandbox does by itself."""
    found, unpacked = [], dict[str | None, Attachment]()
    code = [each.source for each in body if isinstance(each, Cell) and each.cell_type == "code"]
    in_node = "\n".join(each for each in code if each.startswith((*cells.NODE_MAGICS.values(),)))
    if in_node:
        found.append(_node_helper())
    if any(source.startswith(cells.AS_ATTACHED_MAGIC) for source in code):
        stand_in = _of_a_kernel("python_kernel/stand_in.py")
        define = "_attached = {}\ndefine_as_attached(as_attached, _attached)"
        found.append(cells.helper(stand_in, _helper("as_attached_magic.py"), define))
    if any(_READS_TEXT.search(source) for source in code):
        found.append(_text_helper())
    for each in body:
        if isinstance(each, LoadedFile) and each.card.unpack:
            found.append(_unpacking(each.card, unpacked.get(each.card.folder)))
            unpacked[each.card.folder] = each.card
        found.append(cells.loading(each) if isinstance(each, LoadedFile) else each)
        if not isinstance(each, LoadedFile):
            continue
        found += _sharing(each.card, in_node)
        for card in (card for card in each.card.by_file() if card.name in each.stood_in_for):
            file = {"tables": card.for_a_plain_read, "is_sure": True}
            found.append(cells.helper(f"_attached[{card.name!r}] = {file!r}"))
    return found


def _sharing(card: Attachment, in_node: str) -> list[Cell]:
    """Hands JavaScript the tables that it uses."""
    used = set(re.findall(r"\w+", in_node))
    is_required = len(card.tables) == 1 and card.name in in_node
    used |= {card.tables[0].variable} if is_required else set()
    shared = [f"{name}={name}" for table in card.frames for name in table.variables if name in used]
    arguments = ", ".join([repr(card.name)] * is_required + shared)
    return [cells.helper(f"_node.share({arguments})")] if shared else []


def _unpacking(card: Attachment, earlier: Attachment | None) -> Cell:
    if gone := sorted(earlier.members.keys() - card.members.keys() if earlier else ()):
        removing = f"for _name in {gone!r}:\n    pathlib.Path(_name).unlink(missing_ok=True)"
        return cells.helper(f"import pathlib\n{removing}\n{card.unpack}")
    return cells.helper(card.unpack)


def _text_helper() -> Cell:
    """The sandbox's own `read_text` and `search_text`, in a namespace of their own."""
    names = "encoding", "documents/words", "documents/contents"
    modules = (asset(f"sandbox_image/readers/{name}.py").read_text("utf-8") for name in names)
    source = re.sub(r"(?m)^from \..*\n", "", "\n".join(modules))
    needs = "pip install chardetng-py lxml pdfplumber python-pptx webencodings"
    return cells.helper(
        f"# To read documents, this needs: {needs}",
        f"exec(r'''\n{source}''', _documents := {{'__name__': '__main__'}})",
        "read_text, search_text = _documents['read_text'], _documents['search_text']",
    )


def _node_helper() -> Cell:
    """It has the very code with which the sandbox reads and runs JavaScript."""
    sources = {f"{name}.js": _of_a_kernel(f"node_kernel/{name}.js") for name in _EVALUATOR.split()}
    sources |= {name: _helper(name) for name in ("acorn.js", "cells.js")}
    listed = "".join(f"{name!r}: r'''\n{source}''',\n" for name, source in sources.items())
    start = f"_node = define_node({{\n{listed}}}, write_rows)"
    return cells.helper(_helper("node_magic.py"), _of_a_kernel("python_kernel/rows.py"), start)


def _of_a_kernel(name: str) -> str:
    return (asset("sandbox_image") / "kernels" / name).read_text(encoding="utf-8")


def _helper(name: str) -> str:
    return files(__package__).joinpath("helpers", name).read_text(encoding="utf-8")
