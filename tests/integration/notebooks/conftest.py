"""Notebooks are exported from a real chat, whose blocks have run in a real sandbox."""

import secrets

import pytest

from interpreter.chats.notebook.export import export
from tests.backends.engines.private import engine_apart
from tests.scripted_ollama import ScriptedOllama
from tests.support import fenced, own_chats, wait_until

engine = pytest.fixture(scope="package", name="engine")(engine_apart)

SALES = "Sales report;;\n;;\nregion;amount;note\nnorth;10,5;a\nsouth;20,25;b\nnorth;1,5;c\n"
STAFF = "region,people\nnorth,2\nsouth,5\n"
REPLIES = [
    fenced("df.amout"),
    fenced("totals = df.groupby('region')['amount'].sum()\nprint(totls)"),
    fenced("totals.plot.bar()\ntotals.to_csv('totals.csv')\nprint(totals['north'])"),
    "The north has 12.0 $ and more $.",
    fenced("print(pd.read_csv('sales.csv')['amount'].sum() / df_staff['people'].sum())"),
    fenced("const six = await Promise.resolve(6)\nconsole.log(six)", "js"),
    fenced("import { readFileSync as read } from 'fs'\nread('staff.csv')\nsix * 7", "js"),
    "Done.",
]


@pytest.fixture(scope="package")
def exported(engine, tmp_path_factory):
    with ScriptedOllama() as ollama:
        settings = {"ollama_host": ollama.address, "data_dir": tmp_path_factory.mktemp("chats")}
        with own_chats(**settings) as chats:
            chat = chats.open(secrets.token_hex(16))
            for name, text in (("sales.csv", SALES), ("staff.csv", STAFF)):
                chat.upload(name, len(text), [text.encode()])
            ollama.say(*REPLIES)
            for question in ("Total by region", "And for each person?"):
                chat.ask(question)
                wait_until(lambda: not chat.view().is_working)
            assert not ollama.replies
            return export("Totals", chat.transcript.turns, chat.transcript.read)


@pytest.fixture
def folder(exported, tmp_path, monkeypatch):
    (tmp_path / "analysis.ipynb").write_text(exported, encoding="utf-8")
    (tmp_path / "staff.csv").write_text(STAFF)
    monkeypatch.chdir(tmp_path)
    return tmp_path
