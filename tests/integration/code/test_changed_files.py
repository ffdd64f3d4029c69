"""A module or JSON file in the work folder is loaded anew once it has changed."""

import pytest

import interpreter

CASES = {
    "python": ("calc.py", "n = {}", "import calc; calc.n"),
    "from": ("calc2.py", "n = {}", "def f():\n    from calc2 import n\n    return n\nf()"),
    "by name": ("calc3.py", "n = {}", "import importlib; importlib.import_module('calc3').n"),
    "through another": ("inner.py", "n = {}", "import outer; outer.n"),
    "require": ("calc.js", "exports.n = {}", "require('./calc').n"),
    "json": ("d.json", '{{"n": {}}}', "require('./d.json').n"),
    "import": ("calc.mjs", "export const n = {}", "import { n } from './calc.mjs'; n"),
    "import of a script": ("c.cjs", "exports.n = {}", "(await import('./c.cjs')).default.n"),
    "import through another": ("in.mjs", "export const n = {}", "(await import('./out.mjs')).n"),
}


@pytest.fixture(scope="module")
def sandbox(engine):
    with interpreter.Conversation() as conversation:
        conversation.attach(("outer.py", b"from inner import n"))
        conversation.attach(("out.mjs", b"export { n } from './in.mjs'"))
        yield conversation


@pytest.mark.parametrize(("name", "content", "code"), CASES.values(), ids=CASES)
def test_a_file_that_is_attached_again_or_rewritten(sandbox, name, content, code):
    language = "python" if name.endswith(".py") else "javascript"
    for number in "12":
        sandbox.attach((name, content.format(number).encode()))
        assert sandbox.execute(code, language).value == number
    write = {
        "python": "with open({!r}, 'w') as file: file.write({!r})\n",
        "javascript": "require('fs').writeFileSync({!r}, {!r});\n",
    }[language]
    assert sandbox.execute(write.format(name, content.format(3)) + code, language).value == "3"


def test_an_unchanged_module_keeps_its_state_and_reloading_still_works(sandbox):
    sandbox.attach(("state.py", b"items = []"))
    sandbox.attach(("state.js", b"exports.items = []"))
    for count in "12":
        assert sandbox.execute("import state; state.items += [1]; len(state.items)").value == count
        assert sandbox.execute("require('./state').items.push(1)", "javascript").value == count
    sandbox.attach(("state.py", b"items = [5]"))
    assert sandbox.execute("import importlib; importlib.reload(state).items").value == "[5]"
