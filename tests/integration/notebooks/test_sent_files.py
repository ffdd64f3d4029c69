"""A chat about an archive, a document and monthly files is saved, exported and replayed."""

import nbformat
from nbclient import NotebookClient

from interpreter.chats.notebook.export import export
from tests.integration.cli.test_commands import command
from tests.integration.notebooks.test_export import blocks, printed
from tests.support import own_chats, wait_until, zipped

CODE = """\
print(df_all['sold'].sum(), df_costs['cost'].sum(), df_prices['price'].max())
print(search_text('notes.md', 'hired').splitlines()[1], open('costs/about.txt').read())
"""


def files(scale):
    costs = {f"{n}.csv": f"item,cost\nx,{n * scale}\ny,0.5\n" for n in range(1, 2 + scale)}
    first = "# Stock\n\n|item|price|\n|-|-|\n|x|90|\n|y|80|\n\n" * (scale > 1)
    prices = (
        f"{first}# Prices\n\n|item|price|\n|-|-|\n|a|{7 * scale}|\n|b|2|\n\nWe hired {scale}.\n"
    )
    return {
        "jan.csv": f"shop,sold\na,{100 * scale}\n".encode(),
        "feb.csv": b"shop,sold\nb,20\n",
        "notes.md": prices.encode(),
        "costs.zip": zipped(costs | {"about.txt": "Net."}),
    }


def run(chat, code):
    chat.run(code, "python")
    wait_until(lambda: not chat.view().is_working)
    return chat.transcript.turns[-1].executions[0].stdout


def test_it_gives_the_same_when_opened_again_in_jupyter_and_for_new_files(tmp_path, monkeypatch):
    expected = "120 4.0 7\nWe hired 1. Net.\n"
    with own_chats(data_dir=tmp_path / "data") as chats:
        chat = chats.open("a")
        for name, data in files(1).items():
            chat.upload(name, len(data), [data])
        assert run(chat, CODE) == expected
    with own_chats(data_dir=tmp_path / "data") as chats:
        chat = chats.open("a")
        assert run(chat, CODE) == expected
        exported = export("Costs", chat.transcript.turns, chat.transcript.read)

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    for name, data in files(1).items():
        (tmp_path / name).write_bytes(data)
    notebook = NotebookClient(nbformat.reads(exported, 4), timeout=120).execute()
    assert printed(blocks(notebook)[-1]) == expected.strip()

    (tmp_path / "a.ipynb").write_text(exported, encoding="utf-8")
    for name, data in files(2).items():
        (tmp_path / name).write_bytes(data)
    done = command("replay", "a.ipynb", *(f"-f{name}" for name in files(2)), "--out", "out")
    assert (done.returncode, done.stdout) == (0, "220 13.5 14\nWe hired 2. Net.\n" * 2), done.stderr
