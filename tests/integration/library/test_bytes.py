import io

import pytest

import interpreter

CSV = b"n\n1\n2\n"


@pytest.mark.parametrize(
    "files",
    [
        ("a.txt", CSV),
        [("a.txt", bytearray(CSV)), ("a.txt", CSV)],
        {"a.txt": memoryview(CSV)},
        interpreter.File(name="made/a.txt", mime="text/plain", data=CSV),
    ],
)
def test_a_name_with_bytes_is_a_file(chat, files):
    done = chat.execute("import os; os.listdir(), open('a.txt', 'rb').read()", files=files)
    assert done.value == repr((["a.txt"], CSV))


def test_bytes_get_a_card_and_outlive_their_sandbox(containers):
    with interpreter.Conversation(fresh=True) as chat:
        assert chat.attach(CSV, name="a.csv").tables[0].rows == 2
        assert chat.execute("print(df['n'].sum())").stdout == "3\n"


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (CSV, "its name and its bytes"),
        (io.BytesIO(CSV), "its name and its bytes"),
        ([("a.csv", "n")], r"text\.encode"),
        (("a.csv", "n\n1\n"), r"text\.encode"),
        (("../a.csv", CSV), "without a folder"),
        ({"": CSV}, "cannot be a file's name"),
        ({None: CSV}, "name is of type NoneType"),
    ],
)
def test_what_is_not_a_name_with_bytes_is_refused(files, cause):
    with pytest.raises(interpreter.InputError, match=cause):
        interpreter.execute("1", files=files)
