"""The programs that people ask for in a demo."""

import pytest

import interpreter

FIGURE = """
import matplotlib.pyplot as plt
from matplotlib.animation import ArtistAnimation, FFMpegWriter, FuncAnimation
from IPython.display import HTML
fig, ax = plt.subplots(figsize=(1.5, 1))
def move(n):
    ax.plot([0, n])
def start_over(n):
    plt.clf(); plt.bar([0, 1], [n, 3])
"""


@pytest.fixture(scope="module")
def roomy(engine):
    with interpreter.Conversation() as conversation:
        yield conversation


def frames_of(chat, file):
    return int(chat.execute(f"import PIL.Image; PIL.Image.open({file.name!r}).n_frames").value)


@pytest.mark.parametrize(
    "code",
    [
        "FuncAnimation(fig, move, 3)\nplt.show()",
        "ani = FuncAnimation(fig, start_over, 3)\nplt.show()",
        "FuncAnimation(fig, move, 3)",
        "HTML(FuncAnimation(fig, move, 3).to_jshtml())",
        "ArtistAnimation(fig, [ax.plot([0, n]) for n in range(3)])\nplt.show()",
        "ani = FuncAnimation(fig, start_over, 3)\nplt.show()\nani.save('a.gif', fps=5)",
        "FuncAnimation(fig, move, 3).save('b.mp4', writer=FFMpegWriter(fps=5))\nplt.show()",
        "FuncAnimation(fig, move, 3).save('c.mp4', 'ffmpeg', fps=5, extra_args=['-vcodec', 'x'])",
    ],
)
def test_an_animation_comes_back_as_one_gif(roomy, code):
    done = roomy.execute(FIGURE + code)
    assert (done.error, done.value, [file.mime for file in done.files]) == (
        None,
        None,
        ["image/gif"],
    )
    assert "Warning" not in done.stderr
    assert frames_of(roomy, done.files[0]) == 3
    assert roomy.execute("1").files == []


def test_each_animation_in_a_loop_has_its_own_frames(roomy):
    loop = "for _ in 1, 2:\n fig, ax = plt.subplots(); FuncAnimation(fig, move, 3); plt.show()"
    assert [frames_of(roomy, file) for file in roomy.execute(FIGURE + loop).files] == [3, 3]
    failing = roomy.execute(FIGURE + "FuncAnimation(fig, lambda n: 1 / 0, 3); plt.show()")
    assert "ZeroDivisionError" in failing.error


def test_pytest_tests_the_files_as_they_are_now(roomy):
    test = "open('test_it.py', 'w').write('import it\\ndef test_it(): assert it.n == {}')"
    for value, expected, code in ((1, 1, 0), (2, 1, 1), (2, 2, 0)):
        roomy.execute(f"open('it.py', 'w').write('n = {value}'); {test.format(expected)}")
        assert roomy.execute("import pytest; int(pytest.main(['test_it.py']))").value == str(code)


def test_a_slow_animation_is_cut_short_rather_than_lost(roomy):
    slow = "import time\nFuncAnimation(fig, lambda n: (time.sleep(0.2), move(n)), 500)"
    done = roomy.execute(FIGURE + slow, timeout=2)
    assert done.status == "ok"
    assert f"shows its first {frames_of(roomy, done.files[0])} frames" in done.stderr


def test_frames_that_went_into_a_gif_are_not_shown_too(roomy):
    done = roomy.execute("""
import io, matplotlib.pyplot as plt
from PIL import Image
frames = []
for n in range(12):
    plt.figure(figsize=(1, 1)); plt.plot([0, n]); plt.axis('off'); plt.title(n)
    plt.savefig(buffer := io.BytesIO()); plt.close()
    frames.append(Image.open(buffer))
frames[0].save('joined.gif', save_all=True, append_images=frames[1:])
plt.figure(figsize=(1, 1)); plt.plot([1, 2])""")
    assert sorted(file.mime for file in done.files) == ["image/gif", "image/png"]


def test_files_come_in_the_order_made(chat):
    charts = "for n in range(12):\n    Image.new('L', (1, 1), n).show()"
    done = chat.execute(f"from PIL import Image\nopen('z.txt', 'w')\n{charts}\nopen('a.txt', 'w')")
    charts = [f"chart-{number}.png" for number in range(1, 13)]
    assert [file.name for file in done.files] == ["z.txt", *charts, "a.txt"]


@pytest.mark.parametrize(
    ("code", "formulas"),
    [
        ("Integral(exp(-x**2), (x, 0, oo))", [r"\int\limits_{0}^{\infty} e^{- x^{2}}\, dx"]),
        ("print('It is', sqrt(x), x, Integer(2))", [r"\sqrt{x}"]),
        ("display(solve(x**2 - 2))", [r"\left[ - \sqrt{2}, \  \sqrt{2}\right]"]),
        ("print(f'{x / 2}')", [r"\frac{x}{2}"]),
        ("print(Matrix([1]))", [r"\left[\begin{matrix}1\end{matrix}\right]"]),
        ("display(Math('x^2'), Latex('So $y$'))", ["x^2", r"\text{So } y"]),
    ],
)
def test_a_formula_comes_as_latex_beside_its_text(roomy, code, formulas):
    start = "from sympy import *\nfrom IPython.display import *\nx = Symbol('x')\n"
    done = roomy.execute(start + code)
    assert done.formulas == formulas
    assert done.stdout or done.value


@pytest.mark.parametrize(
    ("code", "mimes", "stdout"),
    [
        ("Audio([0, 0.5, -0.5], rate=8000)", ["audio/wav"], ""),
        ("soundfile.write('a.wav', [0, 0.5], 8000); display(Audio('a.wav'))", ["audio/wav"], ""),
        ("imageio.imwrite('a.png', np.eye(2, dtype='u1')); Image('a.png')", ["image/png"], ""),
        ("display(HTML('<h1>Sum</h1><p>42</p>'))", ["text/html"], "Sum 42\n"),
        ("SVG('<svg xmlns=\"http://www.w3.org/2000/svg\"/>')", ["image/svg+xml"], ""),
        ("clear_output(wait=True); display(Markdown('**42**'))", [], "**42**\n"),
        ("display(pd.DataFrame({'a': [1]}))", [], "   a\n0  1\n"),
    ],
)
def test_ipythons_objects_are_shown(roomy, code, mimes, stdout):
    start = "import imageio, soundfile, numpy as np, pandas as pd\nfrom IPython.display import *\n"
    done = roomy.execute(start + code)
    assert (done.error, done.value, done.stdout) == (None, None, stdout)
    assert [file.mime for file in done.files] == mimes


@pytest.mark.parametrize(
    "convert",
    [
        "Image.open('photo.jpg').convert('L').save('bw.jpg')",
        "ImageOps.exif_transpose(Image.open('photo.jpg')).save('bw.jpg')",
        "skimage.io.imsave('bw.jpg', skimage.io.imread('photo.jpg'))",
    ],
)
def test_a_photo_stays_upright(roomy, convert):
    done = roomy.execute(f"""import skimage.io
from PIL import Image, ImageOps
stored, tags = Image.new('RGB', (32, 16)), Image.Exif()
stored.paste('white', (0, 0, 16, 16)); tags[0x0112] = 6
stored.save('photo.jpg', exif=tags)
{convert}
made = Image.open('bw.jpg').convert('L')
made.size, made.getpixel((8, 4)) > 200""")
    assert done.value == "((16, 32), True)"


def test_the_usual_packages_work_and_none_is_loaded_ahead(pooled):
    names = [
        "networkx",
        "tqdm",
        "pytest",
        "yaml",
        "bs4",
        "skimage",
        "imageio",
        "soundfile",
        "h5py",
        "xarray",
        "IPython",
    ]
    with interpreter.Conversation() as chat:
        chat.attach(b"a\n1\n", name="a.csv")
        assert chat.execute(f"import sys; sys.modules.keys() & {names}").value == "set()"
        done = chat.execute(f"""import {", ".join(names)}
from tqdm.notebook import trange
h5py.File('a.h5', 'w')['a'] = xarray.DataArray(list(trange(3))).values
networkx.draw(networkx.path_graph(3))
open('test_a.py', 'w').write('def test_a(): assert 1')
pytest.main(['-q'])
1 / 0""")
        assert ("1 passed" in done.stdout, "3/3" in done.stderr) == (True, True)
        assert sorted(file.name for file in done.files) == ["a.h5", "chart-1.png", "test_a.py"]
        events = list(chat.stream_execution("yaml.safe_load('a: 1')"))
        assert [event.type for event in events] == ["code", "execution"]


@pytest.mark.parametrize(
    ("code", "language", "package"),
    [
        ("import cv2", "py", ("pip", "opencv-python-headless")),
        ("%pip install -q networkx 'no-such.one>=2'", "py", ("pip", "no-such.one")),
        ("!npm install lodash @a/b", "py", ("npm", "@a/b")),
        ("import 'left-pad/x'", "js", ("npm", "left-pad")),
        ("require('./own')", "js", None),
        ("raise ModuleNotFoundError(\"No package named '-e'\")", "py", None),
        ("raise ModuleNotFoundError(\"No package named 'a.whl'\")", "py", None),
    ],
)
def test_a_missing_package_is_named_if_its_name_is_bare(shared, code, language, package):
    done = shared.execute(code, language)
    assert done.status == "error"
    assert done.missing_package == (
        package and interpreter.Package(installer=package[0], name=package[1])
    )


def test_installing_what_is_there_does_not_hold_up_the_code(shared):
    done = shared.execute("%pip install networkx\ntext = '''\n%pip install x'''\ntext")
    assert (done.stdout, done.value) == ("networkx is installed already.\n", r"'\n%pip install x'")
