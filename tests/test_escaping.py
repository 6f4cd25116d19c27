"""Users' names stay text in every format that cieq writes."""

import csv
import json
import shutil
import subprocess
import tomllib
from fractions import Fraction
from itertools import pairwise
from xml.etree import ElementTree

import duckdb
import pytest
from markdown_it import MarkdownIt

import cieq
from cieq.language import spell
from tests.pages import Page

NAMES = ["<b>", "a_b & c%", '"; DROP', "=1+1"]
A, B, C, D = map(spell, NAMES)
STUDENY = f"""
given {A} _||_ {B} | {C}, {D}
given {C} _||_ {D} | {A}
given {C} _||_ {D} | {B}
given {A} _||_ {B}
query {C} _||_ {D}
"""
SCHEMA = f"given {A} -> {B}\ngiven {B} -> {C}, {D}\ngiven {A} -> {C}\nquery {D} -> {A}\n"
COMMANDS = [
    "check studeny.cieq --semantics probabilistic,relational",
    "obtain rows.csv schema.cieq",
    "theorem10 studeny.cieq",
    "closure studeny.cieq --proofs",
    "cover schema.cieq --proofs",
    "compare schema.cieq studeny.cieq --proofs --semantics relational",
    "design schema.cieq --proofs",
    "design studeny.cieq",
    "holds rows.csv --file studeny.cieq",
    "infer network.bifxml --trace",
]
ROWS = [NAMES, NAMES[::-1]]
QUARTERS = ["1/4"] * 4
NETWORK = cieq.BayesianNetwork(
    [cieq.Node(NAMES[0], NAMES, [], QUARTERS)]
    + [cieq.Node(child, NAMES, [parent], [QUARTERS] * 4) for parent, child in pairwise(NAMES)]
)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "studeny.cieq").write_text(STUDENY)
    (tmp_path / "schema.cieq").write_text(SCHEMA)
    with open("rows.csv", "w", newline="") as file:
        csv.writer(file, quoting=csv.QUOTE_ALL).writerows([NAMES, *ROWS])
    NETWORK.save("network.bifxml")
    return tmp_path


@pytest.mark.parametrize("form", ["html", "markdown"])
@pytest.mark.parametrize("command", COMMANDS)
def test_pages(run, command, form):
    written = run(*command.split(), "--format", form).stdout
    page = Page(written if form == "html" else MarkdownIt().enable("table").render(written))
    assert "b" not in page.tags
    assert all(name in page.text for name in NAMES)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
@pytest.mark.parametrize("command", COMMANDS)
def test_latex(run, folder, command):
    written = run(*command.split(), "--format", "latex").stdout
    assert r"a\_b \& c\%" in written and "[U+" not in written
    (folder / "page.tex").write_text(written, encoding="ascii")
    done = subprocess.run(
        ["pdflatex", "-interaction=nonstopmode", "-draftmode", "page.tex"], capture_output=True
    )
    assert done.returncode == 0, done.stdout[-1000:]


def test_dot_and_svg():
    svg = ElementTree.fromstring(cieq.draw(NETWORK).svg)  # Graphviz has read the DOT
    assert sorted(text.text for text in svg.iterfind(".//{*}text")) == sorted(NAMES)


def test_sql():
    script = cieq.network_sql(NETWORK, [NAMES[2]], {NAMES[3]: NAMES[2]}, dialect="duckdb")
    rows = duckdb.connect().execute(script).fetchall()
    found = {state: Fraction(int(n), int(d)) for state, n, d, _ in rows}
    assert found == dict.fromkeys(NAMES, Fraction(1, 4))


def test_sql_on_a_table(run):
    finding = json.loads(run("holds", "rows.csv", f"-> {A}, {B}, {C}", "--json").stdout)
    assert finding["evidence"]["relational"]["columns"] == NAMES[:3]


def test_csv(folder):
    cieq.Relation(NAMES, ROWS).write_csv("rows.csv")
    lines = (folder / "rows.csv").read_text().splitlines()
    cells = [cell for row in csv.reader(lines) for cell in row]
    assert set(cells) == {*NAMES[:3], "'=1+1"}  # a spreadsheet shows this as the text =1+1
    assert cieq.Relation.read_csv("rows.csv") == cieq.Relation(NAMES, ROWS)


def test_toml(folder):
    cieq.Metanetwork({name: {"states": NAMES, "table": QUARTERS} for name in NAMES}).save("m.toml")
    assert list(tomllib.loads((folder / "m.toml").read_text())["variables"]) == NAMES
    assert cieq.load_network("m.toml").states == NETWORK.states


def test_xmlbif():
    cieq.Metanetwork({name: {"states": NAMES, "table": QUARTERS} for name in NAMES}).save("m.xml")
    for file in ("network.bifxml", "m.xml"):
        assert cieq.load_network(file).states == NETWORK.states


@pytest.mark.parametrize("name", NAMES)
def test_bif_has_no_quotes_and_so_refuses(folder, name):
    for node in (cieq.Node(name, ["a", "b"], [], [0, 1]), cieq.Node("A", [name, "b"], [], [0, 1])):
        with pytest.raises(cieq.InputError, match="which holds any name"):
            cieq.BayesianNetwork([node]).save("network.bif")
    assert not (folder / "network.bif").exists()


def test_problem_files(run):
    assert run("cover", "schema.cieq", "-o", "cover.cieq").exit_code == 0
    assert list(cieq.parse("cover.cieq").variables.all) == NAMES
    assert cieq.compare("cover.cieq", str(cieq.parse("schema.cieq"))).equivalent
