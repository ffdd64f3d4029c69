"""The default look of charts, and the PDFs and slides that they go into."""

import html
import io
import json
import re

import pdfplumber
import pptx
import pytest
from PIL import Image

import interpreter
from interpreter.agent.strategies.guided.recipes import recipes_for

BLUE = (0x3F, 0x90, 0xDA)
NAMES = [f"Office supplies and stationery {n}" for n in range(6)]
SCRIPTS = "Москва Αθήνα 北京 とう 서울 القاهرة חיפה กรุงเทพ ঢাকা दिल्ली ગુજ ਪੰਜ ಕನ മല ଓଡ සිං சென் తెల"


@pytest.fixture(scope="module")
def run(engine):
    with interpreter.Conversation() as chat:
        chat.execute(
            "import glob, pickle, time, matplotlib.pyplot as plt, numpy as np, pandas as pd\n"
            "from pptx import Presentation; from pptx.util import Inches\n"
            "from pptx.chart.data import CategoryChartData\n"
            "from pptx.enum.chart import XL_CHART_TYPE\n"
            "from weasyprint import HTML; plt.rcParams['svg.fonttype'] = 'none'"
        )
        yield chat.execute


def made(done, name):
    assert done.status == "ok", done.error
    return io.BytesIO(next(file.data for file in done.files if file.name.endswith(name)))


def labels(run, code):
    """Each text in the chart, with how it is drawn."""
    done = run(f"{code}\nplt.savefig('a.svg')")
    assert done.stderr == ""
    found = re.findall(r"<text([^>]*)>([^<]*)<", made(done, "a.svg").read().decode())
    return {html.unescape(text): how for how, text in found}


def colours(picture):
    return {colour for _, colour in Image.open(picture).convert("RGB").getcolors(2**24)}


@pytest.mark.parametrize(
    ("code", "wanted", "unwanted"),
    [
        ("plt.plot([2022, 2024], [-2e6, 2e6])", {"2023", "−1,500,000"}, {"2022.5", "2022.50"}),
        ("plt.plot([0, 0.5], [1e6, 1e6 + 1])", {"0.1", "1,000,000.2"}, {"+1e6"}),
        ("plt.plot([0, 4e-7])", {"1e−7"}, set()),
        ("plt.bar_label(plt.bar([1, 2], [1234567, 12.5]))", {"1,234,567", "12.5"}, set()),
        ("plt.bar_label(plt.bar(1, 1234567), fmt='%d')", {"1234567"}, {"1,234,567"}),
        (
            "import seaborn as sns; sns.heatmap([[1234567, np.nan, 3]], annot=True)",
            {"1,234,567", "3", "200,000"},
            set(),
        ),
        ("plt.plot([0, 4e6]); plt.ticklabel_format(style='sci')", {"1e6"}, {"4,000,000"}),
        ("plt.plot([0, 4e6]); plt.gca().yaxis.set_major_formatter('{x:.0f}')", {"4000000"}, set()),
        (
            "plt.plot([0, 4e6]); pickle.loads(pickle.dumps(plt.gcf())); plt.close(1)",
            {"4,000,000"},
            {"1e6"},
        ),
    ],
)
def test_numbers_are_written_in_full_unless_the_code_says_otherwise(run, code, wanted, unwanted):
    texts = labels(run, code).keys()
    assert (wanted - texts, unwanted & texts) == (set(), set())


def test_only_labels_that_overlap_are_turned_or_left_out(run):
    assert "rotate(-45" not in labels(run, "plt.bar(['North', 'South'], 1)")["North"]
    drawn = labels(run, f"plt.bar({NAMES}, 1); ax = plt.gca(); plt.tight_layout()")
    assert all("rotate(-45" in drawn[name] for name in NAMES)
    assert run("ax.get_xticklabels()[0].get_rotation()").value == "0.0"
    drawn = labels(run, "plt.plot([f'day {n}' for n in range(100)], range(100))")
    assert 10 < sum(text.startswith("day") for text in drawn) < 40


@pytest.mark.parametrize(
    ("layout", "keeps_its_size"), [("", True), ("plt.subplots_adjust(left=0.1)", False)]
)
def test_a_saved_chart_has_all_of_its_labels(run, layout, keeps_its_size):
    done = run(f"plt.barh({NAMES}, 1); {layout}\nplt.savefig('a.png')")
    picture = Image.open(made(done, "a.png")).convert("L")
    assert picture.crop((0, 0, 2, picture.height)).getextrema() == (255, 255)
    assert (picture.size == (640, 480), done.stderr) == (keeps_its_size, "")
    assert BLUE in colours(made(done, "a.png"))


@pytest.mark.parametrize("layout", ["", "plt.tight_layout()", "plt.figtext(0.5, 0.5, 'note')"])
def test_a_frame_keeps_the_first_digits_of_its_labels(run, layout):
    done = run(
        f"from matplotlib.animation import FuncAnimation; plt.bar(0, 1); {layout}\n"
        "moving = FuncAnimation(plt.gcf(), lambda top: plt.ylim(0, top), [1, 1e10])"
    )
    (gif := Image.open(made(done, ".gif"))).seek(1)
    darkest, _ = gif.convert("L").crop((0, 0, 8, 480)).getextrema()
    assert (gif.size, darkest > 240) == ((640, 480), True)


def test_labels_that_were_set_without_their_ticks_stay_at_their_values(run):
    done = run(
        "fig, (ax, other) = plt.subplots(2); ax.plot([0, 80]); other.set_xlabel('a\\n' * 9)\n"
        "before = list(ax.get_yticks()); ax.set_yticklabels(before); drawn = []\n"
        "fig.canvas.mpl_connect('draw_event', lambda _: drawn.append(list(ax.get_yticks())))\n"
        "plt.show(); drawn[-1] == before"
    )
    assert done.value == "True"


def test_plotly_and_vega_lite_have_the_same_colours(run):
    done = run("import plotly.graph_objects as go; go.Figure(go.Bar(y=[1]))")
    assert json.load(made(done, ".json"))["layout"]["template"]["layout"]["colorway"][0] == (
        f"#{bytes(BLUE).hex()}"
    )
    encoding = "{ y: { field: 'n', type: 'quantitative' } }"
    spec = f"{{ mark: 'bar', data: {{ values: [{{ n: 1 }}] }}, encoding: {encoding} }}"
    assert BLUE in colours(made(run(f"display({spec})", "javascript"), ".png"))


def test_a_pdf_has_its_picture_and_every_script_and_leaves_nothing_behind(run):
    run("plt.bar(0, 1); plt.savefig('big.png', dpi=200)")
    page = f"<p>{SCRIPTS}<h1>{SCRIPTS}</h1><img src='big.png' style='cursor: pointer'>"
    done = run(f"open('a.html', 'w').write({page!r}); HTML(string={page!r}).write_pdf('a.pdf')")
    (first,) = pdfplumber.open(made(done, "a.pdf")).pages
    assert (done.stderr, {file.name for file in done.files}) == ("", {"a.html", "a.pdf"})
    (picture,) = first.images
    assert picture["x1"] < first.width
    heading = {each["fontname"] for each in first.chars if each["size"] > 15}
    assert len(heading) > 10
    assert all("Bold" in name for name in heading)
    assert "北京" in run("''.join(HTML('a.html').etree_element.itertext())").value
    names = "time.sleep(0.1); {open(name).read() for name in glob.glob('/proc/self/task/*/comm')}"
    assert "pango" not in run(names).value
    assert "pango" in run(f"kept = HTML(string='a').render(); {names}").value


@pytest.mark.parametrize("around", ["<div style='overflow-x: auto'>", "<html dir=rtl>"])
def test_a_pdf_shows_all_of_a_wide_table_and_tells_of_a_missing_picture(run, around):
    table = "pd.DataFrame([range(10**8, 10**8 + 12)]).to_html()"
    done = run(f"HTML(string={around!r} + {table} + '<img src=no.png>').write_pdf('a.pdf')")
    (page,) = pdfplumber.open(made(done, "a.pdf")).pages
    assert "100000011" in page.within_bbox(page.bbox).extract_text()
    drawn = page.to_image(resolution=36).original.convert("L").point(lambda grey: grey < 200)
    left, _, right, _ = drawn.getbbox()
    assert right - left > 0.8 * drawn.width > 595 / 2
    assert ("widened" in done.stderr, "no.png" in done.stderr) == (True, True)


def test_other_pdf_writers_lead_to_weasyprint(run):
    done = run("from fpdf import FPDF")
    assert "--pip fpdf2" in done.error
    example = done.error[done.error.index("from weasyprint") :]
    (page,) = pdfplumber.open(made(run(f"html = 'Sales'; {example}"), ".pdf")).pages
    assert page.extract_text() == "Sales"


def test_the_recipe_for_a_slide_can_be_copied_as_it_is(run):
    (recipe,) = recipes_for("Make a slide", [])
    done = run("plt.bar(0, 1); plt.title('Umsatz')\n" + recipe.partition("\n")[2][:-1])
    title, picture = pptx.Presentation(made(done, ".pptx")).slides[0].shapes
    assert (title.text, picture.image.ext) == ("Umsatz", "png")


def test_a_misuse_of_pptx_gets_an_example_that_works(run):
    example = run("Presentation().add_slide()").error.partition("like this:\n")[2]
    done = run(f"plt.bar(0, 1); plt.title('Sales')\n{example}")
    title, picture = pptx.Presentation(made(done, ".pptx")).slides[0].shapes
    assert (title.text, picture.image.ext, done.stderr) == ("Sales", "png", "")
    assert "pptx" not in run("[].add()").error


def slide_with(categories, values):
    return f"""
deck = Presentation(); shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
data = CategoryChartData(); data.categories = {categories}; data.add_series('Sales', {values})
shapes.add_chart(XL_CHART_TYPE.LINE, 0, 0, Inches(8), Inches(5), data); deck.save('a.pptx')
"""


@pytest.mark.parametrize(
    ("categories", "last"),
    [
        ("np.array([2023, 2024])", "2024"),
        ("pd.period_range('2024-01', periods=2, freq='M')", "2024-02"),
        ("pd.date_range('2024-01-01', periods=2).values", "45293.0"),
        ("pd.date_range('2024-01-01', periods=2, freq='h')", "2024-01-01 01:00:00"),
    ],
)
def test_a_slides_own_chart_takes_pandas_values(run, categories, last):
    done = run(slide_with(categories, "pd.Series([1234567.891, None])"))
    (plot,) = pptx.Presentation(made(done, ".pptx")).slides[0].shapes[0].chart.plots
    assert (list(plot.categories)[-1], plot.series[0].values) == (last, (1234567.891, None))


def test_what_would_be_wrong_or_unseen_on_a_slide_is_told(run):
    assert "3 values for 2 categories" in run(slide_with("'ab'", "[1, 2, 3]")).error
    assert "but got '1,234'" in run(slide_with("'a'", "['1,234']")).error
    done = run(
        "table = shapes.add_table(30, 1, 0, 0, Inches(4), Inches(1)).table\n"
        "table.cell(0, 0).text = np.int64(7); shapes.add_textbox(1, 1, 8, 5); deck.save('a.pptx')"
    )
    assert pptx.Presentation(made(done, ".pptx")).slides[0].shapes[0].table.cell(0, 0).text == "7"
    assert re.findall("over the edge|too small", done.stderr) == ["over the edge", "too small"]
