"""The notebooks and the rich display, in a real kernel that starts in an empty folder."""

import re
from pathlib import Path
from pkgutil import resolve_name

import nbformat
import pytest
from nbclient import NotebookClient

import cieq
from cieq.notebook import exercises
from cieq.notebook.display import VIEWS

ROOT = Path(__file__).parents[1]
NOTEBOOKS = sorted((ROOT / "docs" / "notebooks").glob("*.ipynb"))
BLANK = "answer = ..."


@pytest.fixture(scope="module")
def execute(tmp_path_factory):
    """Run a cell, and return its outputs."""
    folder = tmp_path_factory.mktemp("notebook")
    client = NotebookClient(nbformat.v4.new_notebook(), timeout=120, allow_errors=True)

    def outputs(source):
        client.nb.cells = [nbformat.v4.new_code_cell(source)]
        return client.execute_cell(client.nb.cells[0], 0).outputs

    with client.setup_kernel(cwd=str(folder)):
        outputs("import cieq")
        yield outputs


def page(outputs):
    """The HTML of a cell that ran with no error and no warning."""
    assert all("text/html" in output.get("data", {}) for output in outputs), outputs
    return "".join(re.sub("(?s)<style>.*?</style>", "", o.data["text/html"]) for o in outputs)


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_notebook(path, execute):
    """Each exercise runs as it stands, with a wrong answer, and with the solution below it."""
    cells = nbformat.read(path, as_version=4).cells
    assert sum(BLANK in cell.source for cell in cells) >= 3
    execute("%reset -f")
    for at, cell in enumerate(cells):
        if cell.cell_type != "code":
            continue
        assert not cell.outputs
        shown = page(execute(cell.source))
        assert "UNKNOWN" not in shown
        if BLANK in cell.source:
            solution = re.search(r"(?s)```python\n(.*)```", cells[at + 1].source)[1]
            assert "OPEN" in shown
            assert "NOT YET" in page(execute(cell.source.replace(BLANK, cell.metadata.wrong)))
            assert "CORRECT" in page(execute(cell.source.replace(BLANK, solution)))


def test_every_view_names_a_type_and_a_function():
    for kind, view in VIEWS.items():
        found = resolve_name(kind)
        assert f"{found.__module__}.{found.__name__}" == kind
        assert callable(resolve_name(f"cieq.{view}"))


HOSTILE = "cieq.Relation(['<b>', 'B'], [('<b>', 0), ('<b>', 1), ('x', 0)])"
NETWORK = "cieq.BayesianNetwork([cieq.Node('<b>', ['<b>', 'no'], [], [0.25, 0.75])])"


@pytest.mark.parametrize(
    ("source", "wanted"),
    [
        ("cieq.statement('X1 _||_ Y')", "<i>X</i><sub>1</sub> ⊥ <i>Y</i>"),
        ("cieq.parse('given dag { \"<b>\" -> B }')", "<svg"),
        ("cieq.parse('given A _||_ B').premises[0]", "⊥"),
        ("cieq.parse('variables A, B\\ngiven A ->> B').premises[0]", "A -&gt;&gt; B"),
        ("cieq.check('given A _||_ B, C\\nquery A _||_ B')[:1]", "decomposition"),
        ("cieq.check('query A -> B\\n' * 60 + 'prove A -> B')", "1 unexpected result: line 61"),
        ("cieq.implies('dag { A -> B -> C }', 'A _||_ C')", "open path is highlighted"),
        ("cieq.implies('graph { A -- B -- C }', 'A _||_ C | B')", "<svg"),
        (HOSTILE, "<td>&lt;b&gt;</td>"),
        (f"{HOSTILE}.satisfies('\"<b>\" -> B')", '<tr class="marked">'),
        (f"cieq.obtain({HOSTILE}, ['\"<b>\" _||_ B'])", "NOT OBTAINABLE"),
        (NETWORK, "&lt;b&gt;</text>"),
        (f"{NETWORK}.posterior('<b>')", 'class="bar" style="width: 2.5em"'),
        (f"{NETWORK}.marginals()", "3/4"),
        (f"{NETWORK}.joint_posterior(['<b>'])", 'class="bar"'),
        (f"{NETWORK}.junction_tree()", "C1: &lt;b&gt;"),
        ("cieq.closure(['A -> B', 'B -> C'])", "Closure"),
        ("cieq.cover(['A -> B', 'A -> B, C'])", "DROPPED"),
        ("cieq.compare(['A -> B'], ['B -> A'])", "They differ"),
        ("cieq.design(['A _||_ C | B'])", "<svg"),
        ("cieq.atlas(3)", "22"),
        (f"{HOSTILE}.write_csv('t.csv'); cieq.holds('t.csv', ['B -> \"<b>\"'])", "FAILS"),
    ],
)
def test_display(execute, source, wanted):
    shown = page(execute(f"import cieq\n{source}"))
    assert wanted in shown and "<b>" not in shown


def test_other_lists_and_dicts_are_left_alone(execute):
    execute("%load_ext cieq")
    for source in ("[]", "{}", "[1, cieq.statement('A -> B')]", "{'a': 1}", "{'a': {'b': 0.5}}"):
        assert list(execute(f"import cieq\n{source}")[0].data) == ["text/plain"]
    own = "type('Own', (dict,), {'_repr_html_': lambda self: 'mine'})()"
    assert page(execute(own)) == "mine"


def test_magic(execute):
    shown = page(execute("%%cieq kept --semantics positive\ngiven A _||_ B, C\nquery A _||_ B"))
    assert "positive: IMPLIED" in shown and "given, line 2" in shown
    assert execute("kept.variables.all")[0].data["text/plain"] == "('A', 'B', 'C')"
    for source, message in [
        ("%%cieq\ngiven A _||_\nquery A -> B", "<text>:2:"),
        ("%%cieq --fast\nquery A -> B", "--fast"),
        ("%%cieq a.b\nquery A -> B", "cannot name"),
        ("%%cieq --timeout 0\nquery A -> B", "above 0"),
    ]:
        (output,) = execute(source)
        assert output.name == "stderr" and message in output.text


def test_exercises_take_no_short_cut():
    assert not exercises.complete("X _||_ Y, Z", ["X _||_ Y"], "X _||_ Y, Z")
    assert not exercises.complete("not X _||_ Y", ["X _||_ Y"], "X _||_ Y, Z")
    assert not exercises.separate("X", "dag { X -> M -> Y }", "X", "Y")
    assert exercises.separate("", "dag { X -> M <- Y }", "X", "Y")
    assert not exercises.predict("False", [], "X _||_ Y")
    rows = cieq.Relation("A, B", [(0, 0), (1, 1)])
    assert not exercises.example(rows, fails="A _||_ B", rows=rows)
