import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import networkx as nx
import pytest

import cieq
from cieq.language import spell
from cieq.render import pictures

EXAMPLES = Path(__file__).parents[1] / "examples"
HOSTILE = ["<b>", "a_b & c%", '"; DROP', "=1+1", "&lt;", "\\N\\", "</svg><script>", "<!-- x -->"]
COLLIDER = "given dag { A -> C <- B; C -> D; A -> E }\n"


def labels(svg):
    return sorted(text.text for text in ElementTree.fromstring(svg).findall(".//{*}text"))


def marked(drawing):
    vertices, links, _ = drawing.picture
    return {vertices[k.tail].label + k.sign + vertices[k.head].label for k in links if k.marked}


@pytest.mark.parametrize(
    ("name", "content", "nodes"),
    [
        ("p.cieq", COLLIDER, "ABCDE"),
        ("p.cieq", "given graph { A -- B }\ngiven dag { A -> C }", "AABC"),
        ("p.txt", "problem graph\ngiven A -> B\nproblem two\ngiven graph { A -- B }", "AB"),
        ("p.txt", '\ufeffdag {\r\nbb="0,0,1,1"\r\nA [pos="1,2"]\r\nA <-> AB\r\n}', ["A", "AB"]),
        ("p.dagitty", "graph { A -- B; C }", "ABC"),
        ("p.uai", "MARKOV 2 2 2 1 2 0 1 4 1 2 3 4", "01"),
    ],
)
def test_each_kind_of_file(run, tmp_path, name, content, nodes):
    (tmp_path / name).write_bytes(content.encode())
    assert run("draw", tmp_path / name, "-o", tmp_path / "p.svg").exit_code == 0
    assert labels((tmp_path / "p.svg").read_text()) == list(nodes)


def test_formats_need_no_program_and_print_nothing(tmp_path):
    for name, start in [("a.PNG", b"\x89PNG"), ("a.pdf", b"%PDF"), ("a.dot", b"digraph")]:
        command = [sys.executable, "-m", "cieq", "draw", EXAMPLES / "burglary.bif", "-o", name]
        done = subprocess.run(command, cwd=tmp_path, env={"PATH": ""}, capture_output=True)
        assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
        assert (tmp_path / name).read_bytes().startswith(start)


def test_junction_tree_and_moral_graph(run):
    tree = run("draw", EXAMPLES / "burglary.bif", "--junction-tree").stdout
    assert labels(tree).count("Alarm") == 2
    assert len(cieq.draw(EXAMPLES / "burglary.bif", moral=True).picture.links) == 5


def test_the_open_path_is_highlighted(run):
    assert marked(cieq.draw(COLLIDER, statement="A _||_ B")) == set()
    assert marked(cieq.draw(COLLIDER, statement="A _||_ B | D")) == {"A->C", "B->C", "C->D"}
    assert marked(cieq.draw(cieq.implies("dag { A <-> B -> C; D }", "A ⊥ C"))) == {"A<->B", "B->C"}
    page = run("check", "-", "--format", "html", stdin=COLLIDER + "query A _||_ B | C").stdout
    assert page.count("<svg") == 2 and "open path is highlighted" in page and "http" not in page


def test_names_stay_text(run):
    assert labels(cieq.draw(nx.path_graph(HOSTILE)).svg) == sorted(HOSTILE)
    problem = f'given dag {{ {" -> ".join(map(spell, HOSTILE))} }}\nquery "<b>" _||_ "=1+1"'
    page = run("check", "-", "--format", "html", stdin=problem).stdout
    assert "<script" not in page and "<b>" not in page and page.count("</svg>") == 2


@pytest.mark.parametrize(
    "graph", [nx.gn_graph(700, seed=1), nx.cycle_graph(400), nx.empty_graph(2000), nx.Graph()]
)
def test_sizes(graph):
    assert len(labels(cieq.draw(graph).svg)) == len(graph)


@pytest.mark.parametrize(
    ("problem", "options", "message"),
    [
        ("given A -> B", [], "there is no graph"),
        (f"problem a\n{COLLIDER}problem b\n{COLLIDER}", [], "--problem: a, b"),
        (COLLIDER, ["-o", "picture.bmp"], "not a known kind of picture"),
        (COLLIDER, ["--statement", "A _||_ Q"], "Q is not a variable"),
        (COLLIDER, ["--statement", "not A _||_ B"], "only one independence"),
        (f"given dag {{ {' '.join(f'v{k}x' for k in range(3001))} }}", [], "at most 3,000"),
    ],
    ids=range(6),
)
def test_refusals(run, problem, options, message):
    outcome = run("draw", "-", *options, stdin=problem)
    assert outcome.exit_code == 2 and message in outcome.stderr


def test_without_pygraphviz(run, monkeypatch, tmp_path):
    monkeypatch.setattr(pictures, "find_spec", lambda name: None)
    outcome = run("draw", "-", "-o", tmp_path / "a.svg", stdin=COLLIDER)
    assert outcome.exit_code == 2 and "cieq[notebook]" in outcome.stderr
    assert run("draw", "-", "-o", tmp_path / "a.dot", stdin=COLLIDER).exit_code == 0
    assert [path.name for path in tmp_path.iterdir()] == ["a.dot"]
    outcome = run("check", "-", "--format", "html", stdin=COLLIDER + "query A _||_ B | C")
    assert outcome.exit_code == 0 and "<svg" not in outcome.stdout and "is open" in outcome.stdout
