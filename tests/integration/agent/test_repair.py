import json
import re

import pytest

from interpreter.agent import feedback, javascript
from tests.support import ROOT, fenced

CASES = [
    ("df['Amont'].sum()", "Did you mean 'amount'?"),
    ("df.groupby('Region').size()", "Did you mean 'region'?"),
    ("df.groupby('region')['amounts'].sum()", "Did you mean 'amount'?"),
    ("df[['region', 'amt']]", "Did you mean 'amount'?"),
    ("df.amont", "Did you mean 'amount'?"),
    ("df['xyz']", "Its columns: 'region', 'amount'."),
    ("df['north']", "is a value in df['region']"),
    ("df['boss']", "is a column of df_bosses, not of df"),
    ("sum(amount)", "df['amount']"),
    ("total = 1\nprint(totl)", "Did you mean: 'total'?"),
    (
        "pd.date_range('2026', periods=2, freq='3M')",
        "Write: pd.date_range('2026', periods=2, freq='3ME')",
    ),
    ('pd.date_range("2026", periods=2, freq="H")', 'freq="h")\nSend'),
    ("np.pi", "import numpy as np"),
    ("pd.read_csv('sale.csv')", "The work folder has: 'sales.csv'"),
    ("open('/data/boss.csv')", "Use `df`, `df_bosses`"),
    ("js require('fs').readFileSync('boses.csv')", "The work folder has: 'bosses.csv'"),
    ("js const total = 1;\nconsole.log(totl)", "Did you mean total?"),
    ("def f():\n    return 1 / 0\nf()", "failed:\nreturn 1 / 0\nZeroDivisionError"),
    ("answer = 1 + 1", "printed nothing. Send code that prints the result, such as print(answer)"),
]


def test_the_model_is_told_little_and_the_right_thing(ollama, chat, tmp_path):
    (tmp_path / "sales.csv").write_text("region,amount\nnorth,5\nsouth,7\n")
    (tmp_path / "bosses.csv").write_text("region,boss\nnorth,Ann\n")
    for name in ("sales.csv", "bosses.csv"):
        chat.attach(tmp_path / name)
    for code, hint in CASES:
        tag, code = ("js", code[3:]) if code.startswith("js ") else ("python", code)
        ollama.say(fenced(code, tag), "Sorry.", "Sorry.")
        first = len(ollama.chats)
        chat.run("Go on")
        ollama.replies.clear()
        told = ollama.told(first + 1)
        assert hint in told
        assert len(told) < 400
        assert not re.search(r"Traceback|\^\^|    at ", told)


@pytest.mark.parametrize("code", ["{'a': 1}['b']", "df.loc[7]", "df['a'].map({}.__getitem__)"])
def test_no_column_is_suggested_when_none_was_meant(chat, code):
    chat.execute("import pandas as pd; df = pd.DataFrame({'a': ['b']})")
    assert chat.execute(code).error.splitlines()[-1].startswith("KeyError")


def test_a_name_with_odd_spaces_is_given_by_its_position(chat):
    chat.execute("import pandas as pd; df = pd.DataFrame({'a': [1], 'net  pay ': [2]})")
    mended = chat.execute("df['net pay'].sum()").error.rpartition("Write: ")[2]
    assert (mended, chat.execute(f"print({mended})").stdout) == ("df[df.columns[1]].sum()", "2\n")


def test_what_is_said_to_be_installed_is():
    named = re.split(", | and ", feedback.INSTALLED.partition(" has ")[2].rstrip("."))
    pinned = (ROOT / "sandbox_image/packages/requirements.txt").read_text()
    assert set(named) <= set(re.findall(r"^([\w-]+)==", pinned, re.MULTILINE))
    in_node = re.split(", | and ", javascript.PACKAGES.partition("modules, ")[2].rstrip("."))
    manifest = json.loads((ROOT / "sandbox_image/packages/package.json").read_text())
    assert set(in_node) <= manifest["dependencies"].keys()
