import pytest


def run(chat, code):
    return chat.execute(code, "javascript")


@pytest.mark.parametrize(
    ("code", "stdout", "value"),
    [
        ("console.log(6 * 7)", "42\n", None),
        ("({ big: 2n ** 64n })", "", "{ big: 18446744073709551616n }"),
        ("NaN", "", "NaN"),
        ("await Promise.resolve(5)", "", "5"),
        ("(async () => 6)()", "", "6"),
        ("setTimeout(() => console.log('late'), 20)", "late\n", None),
        ("const fs = require('fs'); fs.existsSync('/work')", "", "true"),
        ("if (require.main === module) console.log('main')", "main\n", None),
        ("require('child_process').execSync('echo a').toString()", "", "'a\\n'"),
        ("import fs from 'node:fs'\nfs.existsSync('/work')", "", "true"),
        ("import * as os from 'os'; import { sep as s } from 'path'; os.EOL + s", "", "'\\n/'"),
        ("(await import('mathjs')).evaluate('2 ^ 10')", "", "1024"),
        ("import Papa from 'papaparse'; Papa.parse('a,b').data[0][1]", "", "'b'"),
        ("import { parse } from 'csv-parse/sync'; parse('a,b')[0][1]", "", "'b'"),
        ("require('simple-statistics').mean([1, 3])", "", "2"),
        ("export const six = 6; export default function f() { return six }\nf()", "", "6"),
        ("`\nimport x from 'y'`.length", "", "18"),
        ("import.meta.dirname", "", "'/work'"),
        ("1 // a comment on the last line", "", "1"),
    ],
)
def test_it_runs_like_a_script(shared, code, stdout, value):
    done = run(shared, code)
    assert (done.status, done.stdout, done.value, done.error) == ("ok", stdout, value, None)
    assert done.stderr == ""


def test_variables_last_and_can_be_declared_again(shared):
    run(shared, "const n = 1; let total = 10")
    assert run(shared, "const n = 2; total + n").value == "12"


def test_both_languages_share_the_work_folder(shared):
    shared.execute("open('note.txt', 'w').write('from Python')")
    assert run(shared, "require('fs').readFileSync('note.txt', 'utf8')").value == "'from Python'"


@pytest.mark.parametrize(
    ("code", "status", "said"),
    [
        ("1;\nnull.size", "error", ":2\nnull.size\nTypeError"),
        ("1;\nlet = = 3", "error", ":2\nlet = = 3\nSyntaxError"),
        ("import {\n  EOL\n} from 'os'\nnull.size", "error", ":4\nnull.size\nTypeError"),
        ("import 'os'\nlet = = 3", "error", ":2\nlet = = 3\nSyntaxError"),
        ("import { absent } from 'fs'", "error", "does not provide an export named 'absent'"),
        ("require('left-pad')", "error", "code-interpreter build --npm left-pad"),
        ("import x from '@scope/name/part'", "error", "build --npm @scope/name"),
        ("throw 'text'", "error", "Uncaught 'text'"),
        ("Promise.reject(new Error('no')); 1", "error", "Error: no"),
        ("setTimeout(() => { throw new Error('late') })", "error", "Error: late"),
        ("setInterval(() => console.log('tick'), 5); missing", "error", "ReferenceError"),
        ("await new Promise(() => {})", "error", "never settles"),
        ("require('net').createServer().listen('/tmp/s'); missing", "error", "ReferenceError"),
        ("require('timers/promises').setTimeout(10).then(() => late); early", "error", "early"),
        ("process.exitCode = 1", "error", "exit code 1"),
        ("process.exit(0)", "ok", None),
        ("process.exit(3)", "crashed", "code 3"),
    ],
)
def test_every_ending_has_a_status_and_the_next_block_runs(shared, code, status, said):
    done = run(shared, code)
    assert done.status == status
    assert done.error is None if said is None else said in done.error
    assert "kernel" not in (done.error or "")
    assert run(shared, "setTimeout(() => console.log('next'), 20)").stdout == "next\n"


@pytest.mark.parametrize(
    "failing",
    [
        "await require('fs').promises.readFile('absent')",
        "require('fs').readFile('absent', (error) => { throw error })",
        "setInterval(() => { throw new Error('late') })",
        "require('child_process').execSync('false')",
        "let kept = 2",
    ],
)
def test_an_ordinary_failure_keeps_the_variables(shared, failing):
    run(shared, "const kept = 1")
    assert run(shared, failing).status == "error"
    assert run(shared, "kept").value == "1"
