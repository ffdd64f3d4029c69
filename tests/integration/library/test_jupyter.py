import nbformat
from nbclient import NotebookClient

import interpreter

ASKING = """
import interpreter
from interpreter.testing import ScriptedModel, code_block
model = ScriptedModel(code_block("df.plot.bar()\\ndf"), "The **north** has 512.")
interpreter.run("Plot it", ("a.csv", b"region,n\\nnorth,512\\n"), model=model)
"""


def test_in_a_real_kernel_both_forms_work_and_results_are_drawn(containers, tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    cells = map(nbformat.v4.new_code_cell, [ASKING, "await interpreter.aexecute('1 / 0')"])
    notebook = NotebookClient(nbformat.v4.new_notebook(cells=list(cells)), timeout=120).execute()
    ((answer,), (failure,)) = (cell.outputs for cell in notebook.cells)
    for part in ("<strong>north</strong>", "<td>north</td>", 'src="data:image/png;base64,iVBOR'):
        assert part in answer.data["text/html"]
    assert "ZeroDivisionError" in failure.data["text/html"]


def test_a_notebook_is_not_filled_with_charts():
    charts = [interpreter.File(name="a.png", mime="image/png", data=bytes(6_000_000))] * 5
    charts.append(interpreter.File(name="small.png", mime="image/png", data=b"1"))
    usage = interpreter.Usage()
    result = interpreter.Result(answer="", files=charts, stop_reason="answered", usage=usage)
    html = result._repr_html_()
    assert (html.count("<img"), html.count("not drawn")) == (3, 3)


def test_a_value_beside_a_table_is_shown(chat):
    html = chat.execute("display(df)\n600 * 7", files=("a.csv", b"n\n1\n"))._repr_html_()
    assert ("<table>" in html, "4200" in html, "<details>" in html) == (True, True, False)
