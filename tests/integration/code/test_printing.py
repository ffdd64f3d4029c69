"""Numbers are printed with every digit and no noise, unless the code asks otherwise."""

import json

NUMBERS = "987654321.55 3.2e-12 0.123456789 0.3 -2.5 12345678901234.56"
SET_UP = """
import duckdb, json, numpy as np, pandas as pd
from concurrent.futures import ThreadPoolExecutor
numbers = [987654321.55, 3.2e-12, 0.123456789, 0.1 + 0.2, -2.5, 12345678901234.56]
series, array = pd.Series(numbers), np.array(numbers)
frame = pd.DataFrame({"k": list("abcdef"), "v": numbers})
wide = pd.DataFrame([[f"r{r}c{c}" for c in range(40)] for r in range(100)]).assign(t="long " * 40)
def under(options, value):
    with options:
        return str(value)
"""
IN_FULL = [
    "series",
    "frame",
    "frame.to_string()",
    "frame.groupby('k').v.sum()",
    "frame.groupby(['v', 'k']).size()",
    "frame.set_index('v')",
    "pd.Index(numbers)",
    "series.astype('Float64')",
    "series.astype('double[pyarrow]')",
    "series.astype('category')",
    "pd.Series([*numbers, 'text'])",
    "array",
    "[array.reshape(2, 3)]",
    "np.ma.array(numbers)",
    "frame.to_records()",
    "ThreadPoolExecutor(1).submit(str, array).result()",
    "duckdb.sql('from frame')",
    """duckdb.sql('select v as "a""b", v as x, k as x from frame')""",
]
EXACTLY = {
    "series[:1].describe()[['mean', 'std']].to_string()": "mean 987654321.55 std NaN",
    "pd.Series([0.1, None], dtype='float32').to_string()": "0 0.1 1 NaN",
    "pd.Series([0.1, None], dtype='Float32').to_string()": "0 0.1 1 <NA>",
    "pd.Series([1 + 0.1j], dtype='complex64').to_string()": "0 (1+0.1j)",
    "np.array([1, 0.1, np.nan, -np.inf], 'float32')": "[1. 0.1 nan -inf]",
    "np.array([1 + 2.5j])": "[1.+2.5j]",
    "array[:1].sum()": "987654321.55",
    "series[:1].to_markdown(tablefmt='plain')": "0 0 987654321.55",
    "frame[3:4].to_csv(index=False)": "k,v d,0.30000000000000004",
    # What the code asks for
    "under(pd.option_context('display.precision', 2), series[2:3])": "2 0.12 dtype: float64",
    "under(pd.option_context('float_format', '{:.1f}'.format), frame[2:3])": "k v 2 c 0.1",
    "frame[2:3].to_string(float_format='%.3f', decimal=',')": "k v 2 c 0,123",
    "frame[2:3].to_string(decimal=',')": "k v 2 c 0,123456789",
    "series[2:3].to_markdown(tablefmt='plain', floatfmt='.1f')": "0 2 0.1",
    "under(np.printoptions(precision=2), array[2:3])": "[0.12]",
    "np.array2string(array[2:3], precision=3)": "[0.123]",
}
WHOLE = ["wide", "duckdb.sql('from wide')"]


def words_of(text):
    return "".join(" " if each in "[](),'│" else each for each in text).split()


def test_python_prints_every_digit_row_and_column(shared):
    cases = [*IN_FULL, *EXACTLY, *WHOLE]
    done = shared.execute(f"{SET_UP}print(json.dumps({{c: str(eval(c)) for c in {cases}}}))")
    assert done.status == "ok", done.error
    printed = json.loads(done.stdout)
    lacking = {c: printed[c] for c in IN_FULL if {*NUMBERS.split()} - {*words_of(printed[c])}}
    assert lacking == {}
    assert {case: " ".join(printed[case].split()) for case in EXACTLY} == EXACTLY
    for case in WHOLE:
        assert len(set(words_of(printed[case])) & {f"r{r}c20" for r in range(100)}) == 100
        assert printed[case].count("long") == 4000

    done = shared.execute("display(series[:1]); wide")
    assert "987654321.55" in done.stdout
    assert done.value == printed["wide"]


def test_javascript_tables_have_every_digit_and_no_noise(shared):
    code = """{
        const numbers = [987654321.55, 3.2e-12, 0.123456789, 0.1 + 0.2, -2.5, 12345678901234.56];
        console.table(numbers.map((v) => ({ v, hidden: 7 })), ["v"]);
        console.table(new Map([["day", new Date(0)], ["sum", 0.1 + 0.7]]));
        numbers[3]
    }"""
    done = shared.execute(code, "javascript")
    assert {*NUMBERS.split(), "0.8", "1970-01-01T00:00:00.000Z"} <= {*words_of(done.stdout)}
    assert ("hidden" in done.stdout, done.value) == (False, "0.30000000000000004")
