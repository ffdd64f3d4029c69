import pytest


def run(chat, code):
    return chat.execute(code, "typescript")


@pytest.mark.parametrize(
    ("code", "value"),
    [
        ("interface P { x: number }\nconst p: P = { x: 6 }\np.x * 7", "42"),
        ("enum Colour { Red, Green }\nColour.Green", "1"),
        ("namespace N { export const one = 1 }\nN.one", "1"),
        ("class Box<T> { constructor(readonly held: T) {} }\nnew Box(await 2).held", "2"),
        ("import { z, ZodTypeAny } from 'zod'\nconst s: ZodTypeAny = z.number()\ns.parse(3)", "3"),
        ("import * as all from 'lodash'\nimport { max } from 'lodash'\nall.sum([max([2])])", "2"),
        # These need the types of packages or of earlier blocks, or run anywhere without checks.
        ("const sums = {}\nsums.a = 2\nObject.entries(sums).map(([, n]) => n * 2)[0]", "4"),
        ("const later: Earlier = require('lodash').sum([1, 4])\nlater", "5"),
        ("class Late extends require('events') {}\nnew Late({}).listenerCount('a')", "0"),
        ("const none: number = null\nnone", "null"),
        (
            "type No = { ok: false; why: string }\nconst why = (no: No) => no.why\n"
            "const tell = (r: No | { ok: true }) => (r.ok ? '' : why(r))\n"
            "tell({ ok: false, why: 'strict' })",
            "'strict'",
        ),
    ],
)
def test_it_runs(shared, code, value):
    done = run(shared, code)
    assert (done.error, done.stderr, done.value, done.language) == (None, "", value, "typescript")


def test_it_shares_its_variables_and_imports_with_javascript(shared):
    run(shared, "import lodash from 'lodash'\nconst numbers: number[] = [1, 2]")
    assert shared.execute("lodash.sum(numbers)", "js").value == "3"


@pytest.mark.parametrize(
    ("code", "said"),
    [
        (
            "const a: any = null\nconsole.log(a.b)",
            ".ts:8\nconsole.log(a.b)\nTypeError: Cannot read",
        ),
        ("const a = 1\nconst b: number = '5'", ".ts:8\nconst b: number = '5'\nTypeError: Type 's"),
        ("const a = 1\nconst b: = 5", ".ts:8\nconst b: = 5\nSyntaxError: Type expected"),
        ("const a = 1\nimport { b } from 'fs'; b()", "does not provide an export named 'b'"),
        ("const a = 1\nthrow 'text'", "Uncaught 'text'"),
    ],
)
def test_an_error_is_at_the_line_as_written_and_the_variables_go_on(shared, code, said):
    run(shared, "const earlier: number = 7")
    done = run(shared, f"interface A {{\n  a: 1\n}}\n\n// a comment\ntype B = A\n{code}")
    assert done.status == "error"
    assert said in done.error
    assert run(shared, "earlier").value == "7"


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("ts", "import { twice, Amount } from './util'\ntwice(21 as Amount)"),
        ("ts", "import { twice } from './util.js'\ntwice(21)"),
        ("js", "import { twice } from './util.ts'\ntwice(21)"),
        ("js", "require('./util.ts').twice(21)"),
        ("js", "require('./util').twice(21)"),
    ],
)
def test_a_file_can_be_imported_with_its_own_imports_and_lines(shared, language, code):
    util = (
        "import { TWO, Factor } from './two'\n\nexport type Amount = number\n\n"
        "export function twice(n: Amount, by: Factor = TWO) {\n"
        "  if (!n) throw new Error('none')\n  return n * by\n}"
    )
    files = {"util.ts": util.encode(), "two.ts": b"export type Factor = 2\nexport const TWO = 2"}
    done = shared.execute(code, language, files=files)
    assert (done.error, done.value) == (None, "42")
    assert "util.ts:6" in shared.execute(code.replace("21", "0"), language).error


def test_a_changed_file_is_compiled_again(shared):
    for number in (1, 2):
        shared.execute(f"open('n.ts', 'w').write('export const n: number = {number}')")
        assert run(shared, "import { n } from './n'\nn").value == str(number)


def test_after_a_crash_a_stopped_block_is_run_again_as_far_as_it_came(chat):
    code = "type N = number\nenum E { A = 4 }\nconst é: N = 1 /* 😀 */\nclass K { k: N = 2 }\n"
    code += "const made = new K()\nawait new Promise((go) => setTimeout(go, 9e3))\nconst never = 1"
    assert chat.execute(code, "ts", timeout=1).status == "timeout"
    chat.execute("process.exit(1)", "js")
    assert run(chat, "[E.A, é, made.k, typeof never]").value == "[ 4, 1, 2, 'undefined' ]"
