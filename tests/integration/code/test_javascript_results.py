"""Tables, charts and test reports from JavaScript, and the packages that it has."""

import json

import pytest

from interpreter.core.media import PLOTLY

ROWS = "[{ 'No. 1': 2, city: 'Köln' }, { 'No. 1': 5, city: '東京' }]"
YEARS = "{ field: 'y', type: 'temporal' }"


def run(chat, code):
    return chat.execute(code, "javascript")


@pytest.mark.parametrize(
    ("code", "columns", "rows"),
    [
        ("display([{ a: 1, b: 'x' }, { a: 2.5 }])", ["a", "b"], [[1, "x"], [2.5, None]]),
        ("console.table([{ a: 1, b: 2 }], ['b'])", ["b"], [[2]]),
        (
            "console.table({ north: 3, south: NaN })",
            ["", "value"],
            [["north", 3], ["south", "NaN"]],
        ),
        ("console.table({ north: { sum: 3 } })", ["", "sum"], [["north", 3]]),
        ("display(new Map([['a', 1n]]))", ["", "value"], [["a", "1"]]),
        ("display([[1, 2]])", ["0", "1"], [[1, 2]]),
        ("[{ day: new Date('2026-01-31') }]", ["day"], [["2026-01-31"]]),
    ],
)
def test_rows_give_a_table_and_a_text_for_the_model(shared, code, columns, rows):
    done = run(shared, code)
    assert [(table.columns, table.rows) for table in done.tables] == [(columns, rows)]
    assert done.stdout or done.value


def test_a_long_table_says_how_long_it_is(shared):
    done = run(shared, "display(Array.from({ length: 5000 }, (_, n) => ({ n })))")
    assert (len(done.tables[0].rows), done.tables[0].total_rows) == (100, 5000)
    assert done.stdout.endswith("... and 4744 more rows\n")


def test_both_kinds_of_chart_come_back_like_pythons(chat):
    bars = "encoding: { x: { field: 'city' }, y: { field: 'No. 1', type: 'quantitative' } }"
    done = run(
        chat,
        f"display({{ data: {{ values: {ROWS} }}, mark: 'bar', {bars} }});\n"
        "({ data: [{ type: 'bar', x: ['a'], y: [2n] }], layout: { title: 'Sales' } })",
    )
    assert (done.error, done.stderr, done.value) == (None, "", None)
    picture, plot = done.files
    assert (picture.name, picture.mime) == ("chart-1.png", "image/png")
    assert (plot.name, plot.mime) == ("chart-2.plotly.json", PLOTLY)
    figure = json.loads(plot.data)
    assert (figure["data"][0]["y"], figure["layout"]["title"]) == ([2], {"text": "Sales"})
    blue = "from PIL import Image\nmax(n for n, c in Image.open('chart-1.png').getcolors(9999)"
    assert int(chat.execute(f"{blue} if c[:3] == (63, 144, 218))").value) > 50_000


@pytest.mark.parametrize(
    ("specification", "said"),
    [
        (f"data: {ROWS}, mark: 'barr'", 'no mark "barr". Use one of: arc'),
        (f"data: {ROWS}, mark: 'bar', encoding: {{ x: {{ field: 'City' }} }}", "have: No. 1, city"),
        (
            f"data: {ROWS}, mark: 'bar', encoding: {{ xx: {{ field: 'city' }} }}",
            "xx is not a valid",
        ),
        (
            f"data: {ROWS}, mark: 'bar', encoding: {{ x: {{ field: 'city', type: 'category' }} }}",
            "no type 'category'. Use one of: nominal",
        ),
        (
            "data: [{ n: 1 }, { n: 99 }], mark: 'arc', encoding: { theta: { field: 'n' } }",
            "Give 'n' a type: 'quantitative'",
        ),
        ("data: { url: 'sales.csv' }, mark: 'bar'", "Give it the rows"),
        ("data: [{ type: 'barr', x: [1] }]", "no type 'barr'"),
        ("data: [{ type: 'bar', y: [{}].map((row) => row.a) }]", "Its y has no values"),
        (f"data: {ROWS}, mark: 'bar', transform: [{{ filter: 'datum.City' }}]", "field 'City'"),
        (f"data: {ROWS}, mark: 'bar', transform: [{{ filter: 'false' }}]", "would be empty"),
        (f"data: {ROWS}, mark: 'bar', encoding: {{ x: 'city' }}", 'from channel "x"'),
        (f"data: [{{ y: 2020 }}], mark: 'bar', encoding: {{ x: {YEARS} }}", "are no dates"),
        ("data: [{ x: [1] }], layout: { titel: 'A' }", "'titel' Did you mean \"title\"?"),
    ],
)
def test_a_bad_chart_is_an_error_with_its_cause(shared, specification, said):
    done = run(shared, f"const before = 1\ndisplay({{ {specification} }})")
    assert (done.status, done.files) == ("error", [])
    assert ".js:2\n" in done.error
    assert said in done.error
    assert run(shared, "before").value == "1"


@pytest.mark.parametrize(
    "specification",
    [
        "data: [{ day: new Date(2024, 5) }], mark: 'point',"
        "transform: [{ filter: 'datum.day > datetime(2024, 0, 1)' }]",
        f"data: {ROWS}, encoding: {{ y: {{ field: 'sum' }} }}, layer: [{{ mark: 'bar', transform:"
        "[{ aggregate: [{ op: 'sum', field: 'No. 1', as: 'sum' }] }] }]",
        f"data: {ROWS}, mark: 'bar', encoding: {{ x: {{ field: 'city', type: 'N' }} }}",
        "data: [{ type: 'treemap', labels: ['a'], parents: [''] }]",
    ],
)
def test_a_valid_chart_is_drawn(shared, specification):
    done = run(shared, f"({{ {specification} }})")
    assert (done.error, done.stderr, len(done.files)) == (None, "", 1)


@pytest.mark.parametrize(
    ("mark", "channel", "amount", "printed"),
    [
        ("bar", "x", "aggregate: 'mean'", "k: a; Mean of n: 1.5\nk: b; Mean of n: 7\n"),
        ("bar", "x", "type: 'quantitative'", ""),
        ("bar", "column", "aggregate: 'mean'", ""),
        ("boxplot", "x", "type: 'quantitative'", ""),
    ],
)
def test_a_chart_prints_what_it_works_out(shared, mark, channel, amount, printed):
    rows = "[{ k: 'a', n: 1 }, { k: 'a', n: 2 }, { k: 'b', n: 7 }]"
    encoding = f"{{ {channel}: {{ field: 'k' }}, y: {{ field: 'n', {amount} }} }}"
    done = run(shared, f"display({{ data: {rows}, mark: '{mark}', encoding: {encoding} }})")
    assert (done.error, done.stdout, len(done.files)) == (None, printed, 1)


@pytest.mark.parametrize(("hour", "label"), [(0, "Jun 01, 2024"), (9, "2024-06-01 09:00:00")])
def test_an_hours_figure_is_not_printed_as_the_days(shared, hour, label):
    rows = f"[{{ at: new Date(2024, 5, 1, {hour}), n: 2 }}]"
    encoding = "{ x: { field: 'at', type: 'temporal' }, y: { field: 'n', aggregate: 'sum' } }"
    done = run(shared, f"display({{ data: {rows}, mark: 'line', encoding: {encoding} }})")
    assert done.stdout == f"at: {label}; Sum of n: 2\n"


def test_plotly_keeps_the_meaning_that_it_has_in_javascript(shared):
    trace, layout = (
        {"type": "heatmap", "z": [[1]], "colorscale": "RdBu"},
        "{ paper_bgcolor: 'transparent' }",
    )
    (file,) = run(shared, f"display({{ data: [{trace}], layout: {layout} }})").files
    assert json.loads(file.data)["data"] == [trace]


@pytest.mark.parametrize(
    "value",
    [
        "[{ type: 'train', x: [1], y: [3] }]",
        "{ data: [{ name: 'a', values: [1] }] }",
        "{ layer: [3, 4] }",
        "{ mark: 85, data: 'essay' }",
        "[{ type: 'box', size: 3 }]",
    ],
)
def test_an_ordinary_value_is_not_taken_for_a_chart(shared, value):
    done = run(shared, f"({value})")
    assert (done.status, done.files, bool(done.value)) == ("ok", [], True)


def test_every_block_gets_its_own_report_of_tests(chat):
    start = "const { test, describe } = require('node:test'), assert = require('node:assert');\n"
    first = run(chat, start + "test('one', () => {})")
    assert first.stdout == "✔ one\ntests 1, pass 1, fail 0, skipped 0\n"
    second = run(chat, "describe('sums', () => { test('two', () => assert.equal(1, 2)) })")
    assert second.stdout.startswith("✖ sums > two\n    AssertionError: 1 == 2\n")
    assert second.error == "1 of 1 tests failed."
    assert "Error: no" in run(chat, "Promise.reject(new Error('no')); 1").error
    third = run(chat, "import it from 'node:test'\nawait it('three', async () => {})")
    assert (third.status, third.stdout.splitlines()[0]) == ("ok", "✔ three")
    hooks = "let n = 0; it.beforeEach(() => n++); it.after(() => console.log('end', n));"
    for _ in range(2):
        assert "end 1" in run(chat, f"{hooks} void it('once', () => assert.equal(n, 1))").stdout
    assert "✖ late" in run(chat, "it('late', () => assert(false)); missing()").stdout
    assert (after := run(chat, "1")).stdout + after.status == "ok"
    assert "never settles" in run(chat, "void test('stuck', () => new Promise(() => {}))").error
    assert "✔ four" in run(chat, "test('four', () => {})").stdout


def test_the_usual_packages_are_there_and_none_is_loaded_ahead(chat):
    loaded = "new Set(Object.keys(require.cache).map((path) => path.split('/', 3).join('/')))"
    assert run(chat, loaded).value == "Set(2) { '/opt/kernels', '/node_modules/acorn' }"
    done = run(
        chat,
        """import * as d3 from 'd3'
        import { addDays } from 'date-fns'
        const book = new (require('exceljs').Workbook)()
        book.addWorksheet('A').addRow([require('lodash').sum([1, 2])])
        await book.xlsx.writeFile('a.xlsx')
        const cell = require('xlsx').readFile('a.xlsx').Sheets.A.A1.v
        const day = require('dayjs')(addDays(new Date(2026, 0, 31), 1)).format('YYYY-MM-DD')
        const four = require('zod').z.number().parse(4)
        console.log(d3.sum([cell, four]), require('d3').max([1]), day)""",
    )
    assert (done.error, done.stdout, done.stderr) == (None, "7 1 2026-02-01\n", "")
