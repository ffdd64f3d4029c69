"""Models call `pd.read_csv(name)` whatever they are told."""

import pytest

CONTENT = "day;amount\n03/04/2026;1.234,5\n05/04/2026;2,5\nTotal;1.237,0\n"
TABLE = [["day", "amount"], ["2026-04-03", 1234.5], ["2026-04-05", 2.5]]


@pytest.fixture(autouse=True)
def _attached(desk):
    desk.read(CONTENT)


@pytest.mark.parametrize(
    ("call", "table"),
    [
        ("pd.read_csv('/work/table.csv')", TABLE),
        ("pd.read_csv(filepath_or_buffer=__import__('pathlib').Path('./table.csv'))", TABLE),
        ("pd.read_csv(open('table.csv'))", TABLE),
        ("pd.read_table('table.csv')", TABLE),
        ("pd.read_csv('table.csv', sep=';')", TABLE),
        ("pd.read_csv('table.csv', delimiter=';', decimal=',', parse_dates=['day'])", TABLE),
        ("pd.read_csv('table.csv', encoding='utf-8', index_col=0).reset_index()", TABLE),
        ("pd.read_csv('table.csv', usecols=['amount'], nrows=1)", [["amount"], [1234.5]]),
    ],
)
def test_a_call_that_leaves_options_out_gets_them_and_is_told(desk, call, table):
    assert "was read with the options that it needs" in desk.run(call).stderr
    assert desk.dump(call) == table


@pytest.mark.parametrize("options", ["dtype=str", "header=None", "decimal='.'", "chunksize=1"])
def test_a_call_that_asks_for_something_else_gets_it_with_a_warning(desk, options):
    done = desk.run(f"got = pd.read_csv('table.csv', sep=';', {options})")
    assert "Warning: table.csv may be misread" in done.stderr
    assert "decimal=','" in done.stderr
    assert (
        desk.run("'1.234,5' in str(pd.concat(got) if hasattr(got, 'read') else got)").value
        == "True"
    )


def test_a_copy_of_the_table_is_handed_out(desk):
    desk.run("df['amount'] = 0")
    assert desk.dump("pd.read_csv('table.csv')") == TABLE


def test_a_file_that_was_written_again_is_left_alone(desk):
    done = desk.run("df.to_csv('table.csv', index=False); pd.read_csv('table.csv').shape")
    assert (done.value, done.stderr) == ("(2, 2)", "")


def test_a_clean_file_is_left_alone(desk):
    desk.read("day,n\n2026-01-02,1\n")
    done = desk.run("pd.read_csv('table.csv')['day'].str[:4][0]")
    assert (done.value, done.stderr) == ("'2026'", "")


def test_a_call_with_all_the_options_is_left_alone(desk):
    desk.read("day;n\n2026-01-02;1,5\n")
    done = desk.run("pd.read_csv('table.csv', sep=';', decimal=',')['day'].str[:4][0]")
    assert (done.value, done.stderr) == ("'2026'", "")


def test_a_damaged_file_is_not_read_in_silence(desk):
    desk.read("a,b\nLee, Ann,2\ny,3\nz,4\n")
    assert "has 3 fields" in desk.run("pd.read_csv('table.csv')").stderr
