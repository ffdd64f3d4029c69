"""Which blocks are run again."""

from interpreter.core.analysis import Effects, SnapshotSummary
from interpreter.core.turns import Step
from interpreter.sandbox.protocol import Execute, Pin, Reload
from interpreter.workspace.journal import Entry, Snapshot, Version
from interpreter.workspace.plan import plan
from tests.unit.turns import statements


def block(code, reads="", changed="", unsaved=None, language="python", held="", unseen="", **more):
    found = statements(code)
    effects = Effects(reads=reads.split(), changed=dict.fromkeys(changed.split()))
    step = Step(code=code, language=language, statements=found, completed=9, effects=effects)
    summary = SnapshotSummary(
        unsaved=(unsaved or "").split(), held=held.split(), changed_unseen=unseen.split()
    )
    snapshot = None if unsaved is None else Snapshot(Version(1, 1), summary)
    return Entry(Execute(code=code, language=language), step=step, snapshot=snapshot, **more)


def attachment(variable):
    pin = Pin(sheet=None, title="", variable=variable, totals=None, load="")
    return Entry(Reload(tables=[pin], earlier=[]))


def planned(*entries, runs_all=False, **reached):
    actions = plan(list(entries), reached, runs_all)
    words = (" ".join([kind, str(at), *sorted(names)]) for at, kind, names in actions)
    return ", ".join(words).replace("run ", "")


def test_only_what_came_after_the_saved_values_is_run():
    entries = attachment("df"), block("a = 1", unsaved=""), block("b", language="javascript")
    assert planned(*entries, block("c = 1")) == "load 1, bind 1, 2, 3"
    assert planned(*entries, block("c = 1"), runs_all=True) == "load 1, bind 1, 2, 3"
    assert planned(*entries, block("c = 1"), python=2, javascript=4) == "3"


def test_a_try_comes_back_by_its_saved_values_if_they_are_whole():
    before = attachment("df"), block("a = 1", changed="a")
    assert planned(*before, block("b = a", "a", "b", ""), python=2) == "load 2, bind 2"
    assert planned(*before, block("b = a", "a", "b", "b"), python=2) == "2"


def test_an_input_is_made_again_only_if_it_has_changed_since():
    start = attachment("df"), block("n = slow()", changed="n"), block("c = f(n, df)", "n df", "c")
    assert planned(*start, block("m = n", "n", "m", "c")) == "load 3, 2 df n, bind 3"
    assert planned(*start, block("n += 1", "n", "n", "c")) == "load 3, 1 df, 2, bind 3"
    last = block("1", unsaved="c"), attachment("df")
    assert planned(*start, *last) == "load 3, 0, 2 n, bind 3, 4"


def test_each_block_meets_the_value_that_it_met_before():
    use = "c.add(df)", "c df", "c"
    entries = attachment("df"), block(*use), block("df = df[:9]", "df", "df"), block(*use, "c")
    assert planned(*entries) == "load 3, 0, 1, 3 df, bind 3"


def test_a_value_that_an_unsaved_one_holds_is_changed_again_as_it_was():
    start = attachment("df"), block("c = f(df)", "df", "c")
    assert planned(*start, block("1", unsaved="c", held="df")) == "load 2, 1 df, bind 2"
    edit = block("df.pop(1)", "df", "df", "c", held="df")
    assert planned(*start, edit) == "load 2, 0, 1, 2, bind 2 df"


def test_an_input_that_changed_unseen_has_everything_run_again():
    entries = attachment("df"), block("c = f(df)", "df", "c"), block("1", unsaved="c", unseen="df")
    assert planned(*entries) == "load 2, 0, 1, 2, bind 2"


def test_a_variable_that_is_bound_anew_does_not_need_its_earlier_blocks():
    first = block("c = f()", changed="c")
    assert planned(first, block("c = g()", "", "c", "c")) == "load 1, 1, bind 1"
    assert planned(first, block("c = g()", "", "c", "c"), runs_all=True) == "load 1, 0, 1, bind 1"
    assert planned(first, block("if x: c = g()", "", "c", "c")) == "load 1, 0, 1, bind 1"
    assert planned(first, block("c = g(c)", "c", "c", "c")) == "load 1, 0, 1, bind 1"


def test_a_file_of_which_there_is_no_copy_is_made_again_while_it_exists():
    maker, last = block("f()", changes={"a": Version(9, None)}), block("1", unsaved="")
    assert planned(maker, last) == "load 1, 0, bind 1"
    assert planned(maker, Entry(None, {"a": None}), last) == "load 2, bind 2"
