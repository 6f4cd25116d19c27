"""What statements and problem files mean."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cieq
from cieq.kernel.data import write_statement
from cieq.kernel.statements import Dag, Graph, Independence, Join, Mutual, Not, Or, Variables
from cieq.language import (
    make_problem,
    notation,
    parse_problems,
    parse_statement,
    show,
    source,
)

ABCD = Variables("ABCD")
A, B, C, D = 1, 2, 4, 8


def meaning(text):
    """A file's questions, without their wording."""
    return [
        (
            problem.name,
            problem.variables.all,
            [write_statement(s, problem.variables) for s in (*question.premises, question.goal)],
            (question.semantics, goal.expected, goal.line),
        )
        for problem in parse_problems(text)
        for goal, question in problem.questions()
    ]


SPELLINGS = [
    (
        Independence(A, B, C),
        [
            *(f"A {sign} B | C" for sign in ["_||_", "_|_", "⊥", "⟂", "⫫", "⊥⊥", r"\indep"]),
            "A_||_B|C",
            "A⊥B∣C",
            r"$A \perp B \mid C$",
            r"$$A \perp\!\!\!\perp B \,|\, C$$",
            r"\(\{A\} \perp \!\!\! \perp \left\{B\right\} \mid C\)",
            "(A _||_ B | C)",
            "(A _||_ B) | C",
            "[(A) _||_ {B} | (C)].",
            "I(A; B | C) = 0",
            "I (A;B|C)=0",
            "C ->> A | B",
            "C ↠ A | B",
            "C →→ A | B",
            "C ⇒⇒ A | B",
            '"A" _||_ “B” | C  # why',
            "not not A _||_ B | C",
        ],
    ),
    (Independence(A, B), ["A _||_ B | ∅", "A _||_ B | {}", "->> A | B", "∅ ->> A | B"]),
    (Independence(C, C, A | B), ["A, B -> C", "AB → C", "A B -> C", "H(C | A, B) = 0"]),
    (Independence(C, C), ["-> C", "H(C) = 0", r"\emptyset \to C"]),
    (Independence(B, C | D, A), ["A ->> B", r"A \twoheadrightarrow B"]),
    (Mutual((A, B, C), D), ["A _||_ B _||_ C | D", "D ->> A | B | C"]),
    (Join((A | B, B | C)), ["join(A, B; B, C)", "⋈[AB, BC]", "JOIN({A, B}, {B, C})", "*(AB, BC)"]),
    (Not(Independence(A, B)), ["not A _||_ B", "NOT(A ⊥ B)", r"A \not\perp B", "A ⊥\u0338 B"]),
    (
        Or((Not(Independence(A, B)), Independence(D, D, C))),
        ["not A _||_ B or C -> D", "((not A _||_ B) OR (C -> D))"],
    ),
]


@pytest.mark.parametrize(("text", "meant"), [(t, s) for s, texts in SPELLINGS for t in texts])
def test_spellings(text, meant):
    statement = parse_statement(text, ABCD)
    assert (type(statement), statement) == (type(meant), meant)


@pytest.mark.parametrize(
    "name", ["X1", "Y(0)", "Y_x", "Y^{a=1}", "X'", "größe", "Y(a, M(b))", "I(0)", "X̄", "आयु", "OR"]
)
def test_names_need_no_quotes(name):
    assert make_problem([f"{name} _||_ Z | Q"]).variables.all == (name, "Z", "Q")
    assert make_problem([f"Z -> {name}"]).variables.all == ("Z", name)


def test_names_that_print_alike_are_one_variable():
    problem = make_problem(["X_{1} _||_ Y(a,b), Z'", "X_1 _||_ Y(a, b) | Z′"])
    assert problem.variables.all == ("X_{1}", "Y(a,b)", "Z'")


def test_a_declared_name_wins_over_its_parts():
    assert parse_statement("AB -> A", Variables(["A", "B", "AB"])) == Independence(1, 1, 4)


def test_quotes_settle_a_doubtful_name():
    assert make_problem(['"AB" -> A, B']).variables.all == ("AB", "A", "B")


@pytest.mark.parametrize(
    ("lines", "option", "semantics"),
    [
        ("query A -> B", None, ["relational"]),
        ("query A ⇒⇒ B | C", None, ["probabilistic"]),
        ("query H(B | A) = 0", None, ["probabilistic"]),
        ("given A _||_ C\nquery A -> B", None, ["probabilistic"]),
        ("given dag { A -> B }\nquery A -> B", None, ["probabilistic"]),
        ("query A -> B\nSemantics Positive, relational", None, ["positive", "relational"]),
        ("semantics positive\nquery A -> B", "relational,positive", ["relational", "positive"]),
        ("semantics positive\nquery A -> B UNDER probabilistic", "relational", ["probabilistic"]),
    ],
)
def test_which_semantics_wins(lines, option, semantics):
    assert list(parse_problems(lines, semantics=option)[0].goals[0].semantics) == semantics


def test_notation():
    assert [notation(s) for s in ("A -> B", "A ⊥ B")] == ["relational", "probabilistic"]


CLEAN = """# Two problems
problem first-one
variables A, größe, "unit price"
given A _||_ größe | "unit price"  # a remark
given dag {
  A -> größe
}
refute A _||_ größe under positive

problem second
prove A, B -> A
"""


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace(" ", "\xa0"),
        lambda text: text.replace("\n", " \t\u200b\n  "),
        lambda text: text.replace("ö", "o\u0308"),
        lambda text: text.replace("given", "GIVEN:").replace("dag", "DAG"),
        str.rstrip,
    ],
)
def test_a_file_as_people_save_it_means_the_same(change):
    assert meaning(change(CLEAN)) == meaning(CLEAN)


def test_a_line_goes_on_after_a_comma_and_variables_may_come_last():
    (problem,) = parse_problems("query A ->> B\nvariables A,\n  B, # more\n C\ngiven A -> C")
    assert problem.goals[0].statement == Independence(B, C, A)
    assert problem.premises[0][1:] == ("A -> C", 5)


def parents(problem):
    return write_statement(problem.premises[0].statement, problem.variables)["dag"]


def test_a_dagitty_file_loads_from_beside_the_problem(tmp_path):
    (tmp_path / "model.txt").write_text(
        'dag {\nbb="-1,0,1,1"\n"blood pressure" [outcome,pos="0.5,-1.2"]\nHR [exposure]\nBP\n'
        'HRBP [latent,label="a ] \\"b\\" #"]\nHR -> { BP "blood pressure" } [pos="0,1"]\n'
        "HRBP <- x.1; x.1 <-> BP\n}\n"
    )
    (tmp_path / "p.cieq").write_text('given dag "model.txt"\nquery HRBP _||_ HR')
    assert parents(cieq.parse(tmp_path / "p.cieq")) == {
        "HR": [],
        "blood pressure": ["HR"],
        "BP": ["HR", "U(x.1,BP)"],
        "HRBP": ["x.1"],
        "x.1": ["U(x.1,BP)"],
        "U(x.1,BP)": [],
    }


def test_a_network_file_gives_its_dag(tmp_path):
    (tmp_path / "n.bif").write_text(
        "network n {}\nvariable A { type discrete [2] {y, n}; }\n"
        "variable B { type discrete [2] {y, n}; }\nprobability (A) { table 0.5, 0.5; }\n"
        "probability (B | A) { (y) 0.5, 0.5; (n) 0.1, 0.9; }\n"
    )
    (tmp_path / "p.cieq").write_text('given dag "n.bif"')
    assert parents(cieq.parse(tmp_path / "p.cieq")) == {"A": [], "B": ["A"]}


def test_a_hidden_cause_is_no_part_of_everything_else_and_cannot_be_named():
    problem = make_problem(["dag { A <-> B; B <-> A }", "A ->> B"], variables="A, B, U(A,B)")
    assert problem.variables.all == ("A", "B", "U(A,B)", "U(A,B)_1")
    assert (problem.hidden, problem.premises[1].statement) == (D, Independence(B, C, A))


def test_a_goal_that_strays_from_a_graph_gets_a_notice():
    with pytest.warns(cieq.Notice, match="Smokng is in no premise; did you mean 'Smoking'"):
        make_problem(["dag { Smoking -> Tar -> Cancer }"], ["Smokng _||_ Cancer | Tar"])


def test_long_lists_are_abbreviated_for_people_only():
    variables = Variables(f"X{k}" for k in range(1, 21))
    statement = Independence(1, variables.scope & ~0b111, 0b100)
    assert show(statement, variables) == "X1 ⊥ X4, …, X20 | X3"
    assert source(statement, variables).count("X") == 19


NAMES = st.one_of(
    st.text(min_size=1, max_size=6),
    st.text("AB_|^{}()'\"\\ 1#$.*-", min_size=1, max_size=6),
    st.sampled_from(["not", "or", "under", "dag", "join", "I", "H", "I(A)", "and", "given"]),
)
SETS = st.integers(0, 15)
DAGS = st.lists(SETS, min_size=1, max_size=4).map(
    lambda masks: {v: mask & ((1 << v) - 1) for v, mask in enumerate(masks)}
)
PLAIN = st.one_of(
    st.builds(Independence, SETS, SETS, SETS),
    st.builds(Mutual, st.lists(SETS, min_size=3, max_size=4).map(tuple), SETS),
    st.builds(Join, st.lists(SETS, min_size=1, max_size=3).map(tuple)),
    DAGS.map(Dag),
    DAGS.map(Graph),
)
LITERALS = PLAIN | PLAIN.map(Not)
STATEMENTS = LITERALS | st.lists(LITERALS, min_size=2, max_size=3).map(tuple).map(Or)


@settings(max_examples=400)
@given(st.lists(NAMES, min_size=4, max_size=4, unique=True), STATEMENTS, st.booleans())
def test_what_is_printed_reads_back(names, statement, arrows):
    variables = Variables(names)
    for text in (
        source(statement, variables, arrows=arrows),
        show(statement, variables, arrows=arrows, whole=True),
    ):
        again = parse_statement(text, variables)
        assert write_statement(again, variables) == write_statement(statement, variables)


WORDS = [
    *[
        "problem",
        "variables",
        "semantics",
        "given",
        "query",
        "under",
        "positive",
        "not",
        "or",
        "dag",
        "graph",
        "join",
        "I",
        "H",
        "A",
        "B",
    ],
    *[
        "AB",
        "a",
        "0",
        "_||_",
        "|",
        ",",
        ";",
        "->",
        "->>",
        "<->",
        "--",
        "=",
        "(",
        ")",
        "[",
        "]",
        "{",
        "}",
        "$",
        "⋈",
        "∅",
        "#",
        '"',
        "\\",
        "^",
        "\\perp",
    ],
    *[" ", " ", "\n", "\ngiven ", "\nquery ", "\ngiven dag {", "A _||_ B", "\0", '"x"'],
]


@settings(max_examples=1000)
@given(
    st.sampled_from(["given ", "query ", "variables A, B\nprove "]),
    st.lists(st.sampled_from(WORDS) | st.text(max_size=2), max_size=12),
)
def test_any_text_is_read_or_refused_with_its_place(start, words):
    try:
        problems = parse_problems(start + "".join(words))
    except cieq.InputError as error:
        assert error.place.line and error.place.column and error.hint
    else:
        assert problems
