import itertools
import json
from types import SimpleNamespace
from typing import NamedTuple

import pytest

import interpreter
from tests.backends.engines.private import engine_apart
from tests.support import fenced

engine = pytest.fixture(scope="package", name="engine")(engine_apart)

DUMP = """
import json
def dump(df):
    plain = lambda cell: cell.isoformat(" ").removesuffix(" 00:00:00")
    rows = df.astype(object).where(df.notna(), None).to_numpy().tolist()
    print(json.dumps([list(df.columns), *rows], default=plain))
"""


class Read(NamedTuple):
    card: interpreter.Attachment
    tables: list

    @property
    def table(self):
        """The header and the rows of the only one."""
        (only,) = self.tables
        return only

    @property
    def warning(self):
        return " ".join(self.card.warnings)


class Desk:
    """Attaches files to one conversation, and looks at what the code then finds."""

    def __init__(self, chat, folder, replies):
        self.chat, self._folder, self._numbers = chat, folder, itertools.count()
        self._replies = replies
        chat.execute(DUMP)

    def attach(self, content, name, **read_as):
        path = self._folder / str(next(self._numbers)) / name
        path.parent.mkdir()
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return self.chat.attach(path, read_as=read_as)

    def read(self, content, name="table.csv", **read_as):
        card = self.attach(content, name, **read_as)
        return Read(card, [self.dump(table.variable) for table in card.tables])

    def dump(self, expression):
        return json.loads(self.run(f"dump({expression})").stdout)

    def make(self, code, name):
        """The bytes of a file that the sandbox's libraries write."""
        (file,) = self.run(f"import pandas as pd\nname = 'made-{name}'\n{code}").files
        return file.data

    def run(self, code):
        done = self.chat.execute(code)
        assert done.error is None
        return done

    def run_as_the_model(self, code):
        self._replies[:] = [fenced(code)]
        (done,) = self.chat.run("Go on.").steps
        assert done.error is None
        return done


@pytest.fixture(scope="module")
def desk(engine, tmp_path_factory):
    replies = []

    def reply(request):
        yield replies.pop() if replies else "Done."

    model = SimpleNamespace(reply=reply)
    with interpreter.Conversation(model=model, context_tokens=200_000) as chat:
        yield Desk(chat, tmp_path_factory.mktemp("desk"), replies)
