import io
import json

import pytest
from PIL import Image

import interpreter
from tests.support import started

PLOTLY = "application/vnd.plotly.v1+json"


@pytest.fixture(scope="module")
def shared(engine):
    with interpreter.Conversation() as chat:
        chat.execute(
            "import io, os, matplotlib, matplotlib.pyplot as plt, pandas as pd, seaborn as sns\n"
            "import plotly.express as px, plotly.graph_objects as go, plotly.io as pio"
        )
        yield chat


def pictures(done):
    found = [file for file in done.files if file.mime == "image/png"]
    for file in found:
        colours = Image.open(io.BytesIO(file.data)).convert("RGB").getcolors(2**24)
        assert any(len({*colour}) > 1 for _, colour in colours), f"{file.name} is blank"
    return found


@pytest.mark.parametrize(
    "ending",
    [
        "",
        "plt.show()",
        "plt.savefig('a.png')",
        "plt.savefig('a')",
        "plt.savefig('a.png'); plt.tight_layout(); plt.show()",
        "plt.show(); plt.savefig('a.png')",
        "fig = plt.gcf(); fig.show(); display(fig); fig",
        "plt.savefig('a.png'); plt.close()",
        "plt.savefig('a.png'); plt.clf()",
        "plt.close('all')",
        "plt.clf()",
        "plt.savefig('/tmp/a.png')",
        "plt.savefig(io.BytesIO())",
        "with open('a.png', 'wb') as file: plt.savefig(file)",
        "plt.savefig('a.pdf')",
        "plt.savefig('a.png'); os.remove('a.png')",
        "plt.savefig('/tmp/a.png'); __import__('shutil').copy('/tmp/a.png', 'b.png')",
        "plt.show(); plt.savefig('a.png', bbox_inches='tight')",
        "plt.show(); plt.savefig(io.BytesIO(), bbox_inches='tight')",
        "matplotlib.use('TkAgg'); plt.show(block=True)",
        "plt.figure()",
        "os.chdir('/tmp')",
    ],
)
def test_a_chart_comes_back_once_whatever_is_done_with_it(shared, ending):
    done = shared.execute(f"plt.plot([1, 3, 2])\n{ending}")
    assert (done.status, done.stderr, len(pictures(done))) == ("ok", "", 1)
    assert shared.execute("os.chdir('/work')").files == []


@pytest.mark.parametrize(
    ("code", "count"),
    [
        ("plt.bar(['a'], [1]); plt.show(); plt.plot([1, 2]); plt.show()", 2),
        ("for n in range(3): plt.plot([1, n]); plt.savefig(f'{n}.png'); plt.clf()", 3),
        ("for n in range(2): plt.figure(); plt.plot([1, n]); plt.savefig('same.png')", 2),
        pytest.param(
            "for n in range(53): plt.figure(figsize=(1, 1)); plt.bar(0, 1); plt.close()",
            53,
            marks=pytest.mark.slow,
        ),
        ("plt.figure(); pd.DataFrame({'a': [1, 2]}).plot()", 1),
        ("sns.displot([1, 2, 2])", 1),
        ("matplotlib.figure.Figure().subplots().plot([1, 2])", 1),
        ("plt.subplots(2, 2);", 0),
        ("plt.figure().text(0.5, 0.5, 'red', color='red')", 1),
        ("import seaborn.objects as so; so.Plot(x=[1], y=[2]).add(so.Dot())", 1),
        (
            "ax = plt.gca()\nfor n in range(3): ax.clear(); ax.plot([n, 5, 1]); plt.show()",
            3,
        ),
        (
            "[p] = plt.plot([0, 9])\nfor n in range(3): p.set_ydata([n, 1]); display(p.figure)",
            3,
        ),
        ("plt.plot([1, 2]); plt.savefig('a.png'); plt.cla(); plt.plot([9, 1]); plt.show()", 2),
        (
            "from PIL import Image; Image.new('RGB', (9, 9), 'red').show()",
            1,
        ),
    ],
)
def test_each_chart_counts(shared, code, count):
    done = shared.execute(code)
    assert (done.status, len(pictures(done)), len(done.files)) == ("ok", count, count)
    assert count == 0 or done.value is None


def test_a_chart_can_be_changed_or_saved_in_a_later_block(shared):
    (first,) = shared.execute("fig, ax = plt.subplots(); ax.plot([1, 2]); plt.show()").files
    (second,) = pictures(shared.execute("ax.set_title('Sales'); done = True"))
    assert (first.name != second.name, first.data != second.data) == (True, True)
    assert shared.execute("ax.get_xticklabels()").files == []
    assert [file.name for file in pictures(shared.execute("plt.savefig('b.png')"))] == ["b.png"]
    assert [file.data for file in shared.execute("fig").files] == [second.data]
    done = shared.execute("plt.bar(['new'], [1]); plt.close(); plt.savefig('c.png'); ax, 5")
    assert ([file.name for file in done.files], done.value[-4:]) == (["c.png"], ", 5)")


def test_an_animation_is_its_own_picture(shared):
    code = """
from matplotlib.animation import FuncAnimation
FuncAnimation(plt.figure(figsize=(1, 1)), lambda n: plt.bar(n, 1), 2).save("a.gif", "pillow")
"""
    assert [file.name for file in shared.execute(code).files] == ["a.gif"]


def test_what_was_shown_before_a_stop_comes_back(shared):
    code = "plt.plot([1, 2]); plt.show(); px.bar(y=[1]).show(); print(1)\nwhile True: pass"
    events = started(shared.stream_execution(code))
    shared.cancel()
    assert [file.mime for file in list(events)[-1].execution.files] == ["image/png", PLOTLY]


@pytest.mark.parametrize(
    ("code", "count"),
    [
        ("figures = [px.bar(y=[n]) for n in range(2)]", 2),
        ("[px.bar(y=[n]) for n in range(2)]", 2),
        ("fig = go.Figure()\nfor n in range(3): fig.add_bar(y=[n]); fig.show()", 3),
        ("a, b = px.bar(y=[1]), px.bar(y=[2]); go.Figure(a.data + b.data).show()", 1),
    ],
)
def test_each_plotly_chart_counts(shared, code, count):
    assert [file.mime for file in shared.execute(code).files] == [PLOTLY] * count


def test_a_failed_block_keeps_its_chart_from_the_next_ones(shared):
    assert len(pictures(shared.execute("plt.plot([1, 2]); 1 / 0"))) == 1
    shared.execute("plt.plot([1, 2])\nwhile True: pass", timeout=1)
    assert shared.execute("plt.get_fignums()").model_dump(include={"value", "files"}) == {
        "value": "[]",
        "files": [],
    }


def test_a_chart_that_cannot_be_drawn_says_why(shared):
    done = shared.execute("plt.plot([1, 2]); plt.title(r'$\\nonsense$'); print('sum')")
    assert (done.stdout, done.files) == ("sum\n", [])
    assert "A chart could not be drawn" in done.stderr


@pytest.mark.parametrize(
    "ending",
    [
        "",
        "fig",
        "fig.show(); fig",
        "pio.show(fig)",
        "fig.write_html('a.html')",
        "fig.write_image('a.png')",
        "pio.write_image(fig, 'a.png')",
        "fig.write_json('a.plotly.json')",
    ],
)
def test_a_plotly_chart_comes_back_once_as_its_json(shared, ending):
    done = shared.execute(f"fig = px.bar(x=['north'], y=[3])\n{ending}")
    (chart,) = [file for file in done.files if file.mime == PLOTLY]
    assert (json.loads(chart.data)["data"][0]["x"], done.value) == (["north"], None)
    assert shared.execute("fig.layout.title.text").files == []


# Last, since it changes the fonts for good.
@pytest.mark.parametrize(
    "choice",
    [
        "",
        "plt.rcParams['font.sans-serif'] = ['SimHei']",
        "plt.rcParams['font.family'] = 'Malgun Gothic'",
        "sns.set_theme(font='serif')",
    ],
)
def test_labels_are_readable_in_any_script_whatever_font_is_asked_for(shared, choice):
    labels = [
        "北京",
        "서울",
        "とうきょう",
        "Москва",
        "Αθήνα",
        "القاهرة",
        "दिल्ली",
        "சென்னை",
        "ঢাকা",
        "กรุงเทพ",
    ]
    draw = "plt.bar({0}, 1); plt.title({0}[0], weight='bold')"
    done = shared.execute(f"{choice}\n{draw.format(labels)}")
    assert (done.stderr, len(pictures(done))) == ("", 1)
    # matplotlib does complain, once for each, of a hieroglyph that no font has.
    complaint = shared.execute(draw.format([chr(0x13000 + len(choice))])).stderr
    assert ("missing from font" in complaint, "kernel" in complaint) == (True, False)


def test_a_chart_comes_back_from_an_attached_script_in_a_cold_sandbox(engine):
    script = "plot.py", b"import matplotlib.pyplot as plt; plt.bar(0, 1)"
    with interpreter.Conversation(fresh=True) as chat:
        assert len(pictures(chat.execute("exec(open('plot.py').read())", files=script))) == 1


def test_dollar_signs_are_drawn_as_written_beside_formulas(shared):
    done = shared.execute(
        "plt.bar(['$', '$$'], [120, 3400], log=True); plt.ylabel('$x^2$')\n"
        "plt.title('Sales rose from $120 to $340'); plt.rcParams['svg.fonttype'] = 'none'\n"
        "plt.savefig('money.svg'); plt.rcdefaults()"
    )
    (drawing,) = (file.data.decode() for file in done.files if file.name == "money.svg")
    assert (">Sales rose from $120 to $340<" in drawing, ">$$<" in drawing) == (True, True)
    assert (">$x^2$<" in drawing, ">$\\mathdefault" in drawing) == (False, False)
