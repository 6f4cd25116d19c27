"""Each rule accepts its textbook use, and rejects what only looks like one."""

import pytest
from hypothesis import given, settings

import cieq
from cieq.kernel.checker import check
from cieq.kernel.data import write_statement
from cieq.kernel.rules import RULES
from cieq.kernel.statements import Independence, Question, Semantics, Variables
from cieq.language import parse_statement
from tests import oracles

VARIABLES = Variables(["X", "Y", "Z", "W"])


def data(text):
    return write_statement(parse_statement(text, VARIABLES), VARIABLES)


def ask(premises, goal, semantics):
    *read, goal = (parse_statement(text, VARIABLES) for text in (*premises, goal))
    return Question(VARIABLES, tuple(read), goal, Semantics(semantics))


def one_step(rule, premises, goal, semantics="probabilistic", **detail):
    cited = list(range(len(premises)))
    steps = [{"rule": "given", "premise": i} for i in cited]
    steps.append({"rule": rule, "statement": data(goal), "from": cited, **detail})
    return check(ask(premises, goal, semantics), {"kind": "proof", "steps": steps})


# rule, sources, what follows, what does not
USES = [
    ("trivial", [], "X _||_ Y | Y", "X _||_ X"),
    ("symmetry", ["X _||_ Y | Z"], "Y _||_ X | Z", "Z _||_ X | Y"),
    ("decomposition", ["X _||_ Y, W | Z"], "X _||_ W | Z", "X _||_ W"),
    ("decomposition", ["X _||_ Y, W"], "X _||_ W", "Y _||_ W"),
    ("weak union", ["X _||_ Y, W"], "X _||_ Y | W", "X _||_ Y | W, Z"),
    ("contraction", ["X _||_ Y", "X _||_ W | Y"], "X _||_ Y, W", "X, W _||_ Y"),
    ("intersection", ["X _||_ Y | Z, W", "X _||_ W | Z, Y"], "X _||_ Y, W | Z", "X _||_ Y, W"),
    ("constancy", ["X -> X, Y"], "Y _||_ Y", "X, Y _||_ X, Y"),
    ("augmentation", ["X -> Y"], "X, Z -> Y", "X, Z -> Y, W"),
    ("augmentation", ["X, W -> Y"], "X, W, Z -> Y", "X, Z -> Y"),
    ("transitivity", ["X -> Y", "Y -> Z"], "X -> Z", "Y -> X"),
    ("union", ["X -> Y", "X -> Z"], "X -> Y, Z", "X -> Y, W"),
    ("coalescence", ["X ->> Y, Z | W", "W -> Y"], "X -> Y", "X -> Z"),
    ("replication", ["X -> Y"], "Y _||_ Z, W | X", "Y, Z _||_ W | X"),
    ("definition", ["X _||_ Y _||_ Z"], "X _||_ Y, Z", "X _||_ W"),
    ("mutual independence", ["X _||_ Y _||_ Z, W"], "X, Z _||_ Y", "Z _||_ W"),
    ("separation", ["dag { X -> Z <- Y; Z -> W }"], "X _||_ Y", "X _||_ Y | W"),
    ("separation", ["dag { X; Y }"], "X _||_ Y", "X _||_ Y | Z"),
    ("separation", ["graph { X -- Z -- Y }"], "X _||_ Y | Z", "X _||_ Y"),
    ("separation", ["graph { X -- Z -- Y }"], "X _||_ Y | Z", "X _||_ W | Z"),
]


def test_every_rule_has_a_use():
    assert set(RULES) <= {rule for rule, *_ in USES}


@pytest.mark.parametrize(("rule", "sources", "right", "wrong"), USES)
def test_rule(rule, sources, right, wrong):
    assert one_step(rule, sources, right, "positive") == "implied"
    with pytest.raises(cieq.Rejected, match=f"step {len(sources) + 1}"):
        one_step(rule, sources, wrong, "positive")


@pytest.mark.parametrize(("rule", "sources", "goal", "_"), USES)
@pytest.mark.parametrize("semantics", ["probabilistic", "relational"])
def test_only_two_rules_need_positivity(rule, sources, goal, _, semantics):
    if rule in ("intersection", "constancy"):
        with pytest.raises(cieq.Rejected, match="not sound"):
            one_step(rule, sources, goal, semantics)
    else:
        assert one_step(rule, sources, goal, semantics) == "implied"


@pytest.mark.parametrize(
    ("rule", "sources", "goal"),
    [
        ("intersection", ["X _||_ Y | Y", "X _||_ Y | Y"], "X _||_ Y"),
        ("contraction", ["X _||_ Y", "X _||_ W"], "X _||_ Y, W"),
        ("transitivity", ["X -> Y", "Y, W -> Z"], "X -> Z"),
        ("coalescence", ["X ->> Y, Z | W", "Z -> Y"], "X -> Y"),
        ("replication", ["X _||_ Y"], "X _||_ Z"),
        ("constancy", ["X _||_ Y"], "X _||_ X"),
        ("symmetry", [], "X _||_ Y"),
        ("symmetry", ["dag { X -> Y }"], "X _||_ Y"),
        ("separation", ["X _||_ Z"], "X _||_ Y"),
        ("wishful thinking", ["X _||_ Y"], "X _||_ Y"),
    ],
)
def test_misuse(rule, sources, goal):
    with pytest.raises(cieq.Rejected):
        one_step(rule, sources, goal, "positive")


@pytest.mark.parametrize("rule", RULES)
@given(first=oracles.independences(3, overlap=True))
@settings(max_examples=15)
def test_whatever_a_rule_accepts_has_a_derivation(rule, first):
    arity, test = RULES[rule]
    every = {Independence(x, y, z).normal() for x in range(8) for y in range(8) for z in range(8)}
    for second in every if arity == 2 else [first]:
        sources = [first.normal(), second.normal()][:arity]
        if accepted := [s for s in every if test(s, *sources)]:
            closure = oracles.semigraphoid(3, sources, rule in ("intersection", "constancy"))
            assert all(oracles.elementary_parts(s) <= closure for s in accepted)


@pytest.mark.parametrize(
    ("premises", "goal", "steps"),
    [
        (["X _||_ Y"], "X _||_ Z", [{"rule": "given", "premise": 0}]),
        (["X _||_ Y"], "X _||_ Y", [{"rule": "given", "premise": -1}]),
        (["X _||_ Y"], "X _||_ Y", [{"rule": "given", "premise": False}]),
        (["not X _||_ Y"], "X _||_ Y", [{"rule": "given", "premise": 0}]),
        ([], "X _||_ Y", [{"rule": "assumed", "alternative": 0}]),
        ([], "not X _||_ Y", [{"rule": "assumed", "alternative": 0}]),
        ([], "X _||_ Y", [{"rule": "symmetry", "statement": data("X _||_ Y"), "from": [0]}]),
        (["X _||_ Y, Z"], "X _||_ Y _||_ Z", [{"rule": "given", "premise": 0}]),
        ([], "X _||_ Y", []),
    ],
)
def test_citations(premises, goal, steps):
    with pytest.raises(cieq.Rejected):
        check(ask(premises, goal, "probabilistic"), {"kind": "proof", "steps": steps})


def term(text, times="1"):
    return {"times": times, **data(text)}


CHAIN_RULE = {"zero": [term("X _||_ Y, W")], "nonnegative": [term("X _||_ W | Y")]}


def test_an_entropy_identity_is_for_distributions_only():
    question = ["X _||_ Y, W"], "X _||_ Y"
    assert one_step("entropy", *question, "probabilistic", **CHAIN_RULE) == "implied"
    with pytest.raises(cieq.Rejected, match="not sound"):
        one_step("entropy", *question, "relational", **CHAIN_RULE)


INGLETON = {"times": "1", "ingleton": [["X"], ["Y"], ["Z"], ["W"]], "given": [], "theorem": 1}
INGLETON_ZEROS = ["X _||_ Y", "Z _||_ W | X", "Z _||_ W | Y"]
COPY = {"lemma": "copy", "copies": {"V": ["X"]}, "over": ["Y"]}
V_APART = {"times": "1", "independent": [["V"], ["X"]], "given": ["Y"]}


def test_ingleton_needs_its_conditions():
    detail = {"zero": [*map(term, INGLETON_ZEROS)], "nonnegative": [INGLETON]}
    assert one_step("entropy", [*INGLETON_ZEROS, "X _||_ Y | Z"], "Z _||_ W", **detail) == "implied"
    with pytest.raises(cieq.Rejected, match="lacks a condition"):
        one_step("entropy", [*INGLETON_ZEROS, "X _||_ Y | Z, W"], "Z _||_ W", **detail)


@pytest.mark.parametrize(
    ("premises", "detail", "complaint"),
    [
        (["X _||_ W"], CHAIN_RULE, "no cited step"),
        (["X _||_ Y, W"], {**CHAIN_RULE, "nonnegative": []}, "differ"),
        ([], {"zero": [], "nonnegative": [term("X _||_ Y", "-1")]}, "negative multiplier"),
        (["X _||_ Y"], {"zero": [term("X _||_ Y", "1e0")], "nonnegative": []}, "exact number"),
        (["X _||_ Y"], {"zero": [term("X _||_ Y", "1/0")], "nonnegative": []}, "exact number"),
        ([], {"auxiliary": [{**COPY, "copies": {"Z": ["X"]}}]}, "same name"),
        (
            [],
            {"auxiliary": [COPY], "zero": [{**V_APART, "given": []}], "nonnegative": []},
            "no cited step",
        ),
        (
            [],
            {
                "auxiliary": [COPY],
                "zero": [{"times": "1", "copy": 0, "entropy": ["V", "Z"]}],
                "nonnegative": [],
            },
            "says nothing",
        ),
        (
            ["X _||_ Y | Z"],
            {"auxiliary": [{"lemma": "double Markov", "name": "V", "sets": [["X"], ["Y"], ["Z"]]}]},
            "lacks a condition",
        ),
        ([], {"auxiliary": [{"lemma": "mine"}]}, "not a known lemma"),
    ],
)
def test_false_identities(premises, detail, complaint):
    with pytest.raises(cieq.Rejected, match=complaint):
        one_step("entropy", premises, "X _||_ Y", **detail)


def test_no_other_rule_meets_an_auxiliary_variable():
    """A copy need not have full support beside its original, so intersection must not see it."""
    step = {"rule": "entropy", "statement": V_APART, "from": [], "auxiliary": [COPY]}
    steps = [{**step, "zero": [V_APART], "nonnegative": []}]
    with pytest.raises(cieq.Rejected, match="not a variable"):
        check(ask([], "X _||_ Y", "positive"), {"kind": "proof", "steps": steps})


COLUMNS = [["X"], ["Y"], ["Z"], ["W"]]
MOVE = {"by": 0, "rows": [0, 1]}


def test_the_chase_is_for_relations_only():
    question = ["X ->> Y, W | Z"], "X ->> Y | Z"
    assert one_step("chase", *question, "relational", columns=COLUMNS, moves=[MOVE]) == "implied"
    for semantics in ("probabilistic", "positive"):
        with pytest.raises(cieq.Rejected, match="not sound"):
            one_step("chase", *question, semantics, columns=COLUMNS, moves=[MOVE])


@pytest.mark.parametrize(
    ("premise", "columns", "moves", "complaint"),
    [
        ("X, W ->> Y | Z", COLUMNS, [MOVE], "do not agree"),
        ("X ->> Y | W", COLUMNS, [MOVE], "does not reach"),
        ("X ->> Y | W", [["X"], ["Y"], ["Z", "W"]], [MOVE], "splits a column"),
        ("X, W ->> Y | Z", COLUMNS[:3], [MOVE], "splits a column"),
        ("X ->> Y | Z", [*COLUMNS, ["X"]], [MOVE], "overlap"),
        ("X ->> Y | Z", COLUMNS, [{"by": 0, "rows": [0, 2]}], "refers to nothing"),
        ("X ->> Y | Z", COLUMNS, [{"by": 0, "rows": [0]}], "one row for each"),
        ("join(X, Y; Y, Z; X, Z)", COLUMNS, [{"by": 0, "rows": [0, 0, 1]}], "do not agree"),
    ],
)
def test_false_chases(premise, columns, moves, complaint):
    with pytest.raises(cieq.Rejected, match=complaint):
        one_step("chase", [premise], "X ->> Y | Z", "relational", columns=columns, moves=moves)


def test_a_join_gives_its_separations():
    join = ["join(X, Z; Z, Y; Y, W)"]
    assert one_step("separation", join, "Z ->> X | Y, W", "relational") == "implied"
    for wrong in ("Z ->> Y | W", "X _||_ W"):
        with pytest.raises(cieq.Rejected, match="step 2"):
            one_step("separation", join, wrong, "relational")


CYCLE = ["X _||_ Y | Z, W", "Z _||_ W | X, Y"]
SQUARE = {"cycle": COLUMNS, "given": [], "theorem": 1}


def test_a_four_cycle_theorem_is_for_positive_distributions_only():
    question = [*CYCLE, "X _||_ Y", "X _||_ Z"], "X _||_ Y, Z"
    assert one_step("four-cycle", *question, "positive", **SQUARE) == "implied"
    for semantics in ("probabilistic", "relational"):
        with pytest.raises(cieq.Rejected, match="not sound"):
            one_step("four-cycle", *question, semantics, **SQUARE)


@pytest.mark.parametrize(
    ("premises", "goal", "change", "complaint"),
    [
        ([CYCLE[0], "X _||_ Y", "X _||_ Z"], "X _||_ Y, Z", {}, "lacks a condition"),
        ([*CYCLE, "X _||_ Y", "X _||_ Z"], "X _||_ Z, W", {}, "conclusion"),
        ([*CYCLE, "X _||_ Y", "X _||_ Z"], "X _||_ Y, Z", {"theorem": 0}, "refers to nothing"),
        ([*CYCLE, "X _||_ Y", "X _||_ Z"], "X _||_ Y, Z", {"given": ["W"]}, "overlap"),
    ],
)
def test_false_four_cycles(premises, goal, change, complaint):
    with pytest.raises(cieq.Rejected, match=complaint):
        one_step("four-cycle", premises, goal, "positive", **SQUARE | change)
