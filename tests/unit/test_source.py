import pytest

from interpreter.core.source_code import statements_with_strings


@pytest.mark.parametrize(
    ("language", "code", "expected"),
    [
        ("python", "print(7 // 2)  # (\nx = 1", ["print(7 // 2)  ", "x = 1"]),
        ("python", "print(':( # ')\nx = [\n1]", ["print(':( # ')", "x = [ 1]"]),
        ("python", "x = '''\n(\n'''\ny", ["x = ''' ( '''", "y"]),
        ("javascript", "f('a://b')// (\n/* [\n*/x", ["f('a://b')", " x"]),
        ("javascript", "this.#a = `\n// (`\nb", ["this.#a = ` // (`", "b"]),
    ],
)
def test_comments_and_brackets_are_read_as_the_language_has_them(language, code, expected):
    assert statements_with_strings(code, language) == expected
