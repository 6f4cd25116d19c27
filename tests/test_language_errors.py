"""What the reader refuses, and what it says."""

import pytest

import cieq
from cieq.language import parse_problems

# Each text, with the start of its message and a part of its hint.
REFUSED = [
    ("", "1:1: there is no problem", "given A"),
    ("gvien A _||_ B", "1:1: a line starts with a keyword, not 'gvien'", "did you mean 'given'"),
    ("given A _|| B", "1:9: expected `_||_`, `->` or `->>`, found '_||'", "A _||_ B | C"),
    ("given A _||_ | C", "1:14: expected the right side, found '|'", "at least one"),
    ("given _||_ B", "1:7: expected a statement", "A _||_ B | C"),
    ("given A _||_ B |", "1:17: expected the condition, found nothing", "leave out"),
    ("given A _||_ B,\nquery A _||_ B", "1:16: expected a name after the comma", "at least one"),
    ("given A _||_ B | C | D", "1:20: expected the end of the statement", "one statement"),
    ("given (A _||_ B", "1:7: this bracket is never closed", "add ')'"),
    ("given {A, B) _||_ C", "1:12: expected '}'", "close"),
    ('given "A _||_ B', "1:7: this quotation mark is never closed", "same line"),
    ("given unit price -> B", "1:12: expected a comma or a sign", '"unit price"'),
    ("variables Age, B\ngiven age -> B", "2:7: age is not a variable", "did you mean 'Age'"),
    ("variables A, B, A", "1:17: A is declared twice", "remove"),
    ("variables A, B C", "1:16: expected a comma", "variables A, B"),
    ("variables A, AB, BC, C\ngiven ABC -> A", "2:7: ABC splits in more than one way", "`AB, C`"),
    ("given X1X2 -> X1, X2", "1:7: X1X2 may be one variable, or X1, X2 run together", "variables"),
    ("given A -> BC\nquery A -> B", "1:12: BC may be one variable, or several", "variables"),
    ("given age -> B\nquery Age -> B", "2:7: Age and age differ only in case", "variables"),
    ("given ⋈[AB, BC]", "1:9: the component AB may be one variable or several", "variables"),
    ("given A ->> B", "1:9: the meaning of an MVD depends", "variables"),
    ("given A -> B -> C", "1:14: a chain of arrows has two readings", "dag { A -> B -> C }"),
    ("given I(A, C, B)", "1:7: I(…) is read only as", "A _||_ B | C"),
    ("given I({A}, ∅, {B})", "1:7: I(…) is read only as", "A _||_ B | C"),
    ("given I(A; B) = 1", "1:17: expected `= 0`", "vanishing"),
    ("given join(A, B, C)", "1:7: `;` separates", "join(A, B; B, C)"),
    ("given join(A; B)\nquery A _||_ B", "1:7: a join has no probabilistic", "under relational"),
    ("query join(A; B) under positive", "1:7: a join has no positive", "under relational"),
    ("given A -> B or B -> A", "1:7: `or` may stand in a goal", "each case"),
    ("given not (A -> B or B -> A)", "1:7: `not` cannot stand before an `or`", "each"),
    ("given A -> B under positive", "1:14: only a goal has `under`", "semantics"),
    ("query A -> B under relatonal", "1:20: expected a semantics", "did you mean 'relational'"),
    ("semantics positive\nsemantics positive", "2:11: the problem has two", "keep one"),
    ("given A -> B\nproblem p\nquery A -> B", "1:7: this stands before the first", "repeat"),
    ("problem\nquery A -> B", "1:8: expected a name", "problem NAME"),
    ("given dag { A -> B -> C -> A }", "1:7: the dag has a cycle: A -> B -> C -> A", "reverse"),
    ("given dag { A -> A }", "1:7: the dag has a cycle: A -> A", "reverse"),
    ("given dag { A -- B }", "1:15: a dag has no '--' edges", "graph {"),
    ("given graph { A -> B }", "1:17: a graph has no '->' edges", "dag {"),
    ("given dag { A, B -> C }", "1:16: a comma beside an edge", "{A B} -> C"),
    ("given dag { A -> B, C }", "1:19: a comma beside an edge", "{A B} -> C"),
    ("given dag { A -> B\nquery A _||_ B", "1:11: this bracket is never closed", "add '}'"),
    ('given dag "absent.txt"', "1:11: there is no file", "folder"),
    ("query graph { A -- B }", "1:7: a graph can only be a plain premise", "one by one"),
    ("given not dag { A <-> B }", "1:7: a dag with `<->` edges can only be", "one by one"),
    (r"given A ⊥ B, \quad C ⊥ D", "1:14: expected a name after the comma", "a line of its own"),
    ("variables A B C D\ngiven A ⊥ B & C ⊥ D", "2:13: expected the end", "a line of its own"),
    ("given A -> B, B -> C", "1:17: this line has a second arrow", "a line of its own"),
    ("given A => B", "1:9: expected `_||_`", "an FD as `A -> B`"),
    (r"given X \perp_G Y", "1:14: an independence sign takes no subscript", "leave it out"),
    ("given Y ⊥ A | S = 1", "1:17: expected the end", "all values"),
    (r"given X_1, \dots, X_n ⊥ Y", "1:12: expected a name after the comma", "numbered ends"),
    ("given X9, …, X1 ⊥ Y", "1:11: a range counts up", "list them"),
    ("variables R(A, B, C)\ngiven A -> B", "2:7: A is not a variable", "declared as one name"),
    ('variables "unit price", B\ngiven unit price -> B', "2:7: unit is not", '"unit price", in'),
    ("A _||_ B", "1:1: a line starts with a keyword", "a premise with `given`"),
    ("given A\0", "1:8: this is not UTF-8 text", "UTF-8"),
]
PAST_LIMITS = [
    ("given " + "(" * 10_000 + "A -> B", "1:39: brackets nest more than 32 deep", "remove"),
    ("given dag " + "{" * 40 + "}" * 40, "1:43: brackets nest more than 32 deep", "remove"),
    ("given A -> " + "b" * 201, "1:12: a name has 1 to 200 characters", "rename"),
    ("given A -> B\n" * 200_001, "200001:1: a file has at most 200,000 statements", "split"),
    (
        "variables " + ",\n".join(f"X{k}" for k in range(20_001)),
        "20001:1: a problem has at",
        "leave",
    ),
    ("given dag {{{0} -> {0}}}".format({*range(500)}), "1:2403: a graph has at most", "part"),
]


@pytest.mark.parametrize(
    ("text", "message", "hint"), REFUSED + PAST_LIMITS, ids=lambda s: ascii(s[:30])
)
def test_refusal(text, message, hint):
    with pytest.raises(cieq.InputError) as caught:
        parse_problems(text, "p.cieq")
    assert str(caught.value).startswith(f"p.cieq:{message}")
    assert hint in caught.value.hint


def test_an_error_underlines_its_place():
    with pytest.raises(cieq.InputError) as caught:
        parse_problems("variables Smoking, Tar\n\ngiven Tar _||_ Smokng\n", "p.cieq")
    assert str(caught.value) == (
        "p.cieq:3:16: Smokng is not a variable\n"
        "    given Tar _||_ Smokng\n"
        "                   ^^^^^^\n"
        "hint: did you mean 'Smoking'?"
    )


def test_an_error_in_a_dagitty_file_has_its_place_there(tmp_path):
    (tmp_path / "model.dag").write_text("dag {\nA -> B\nB @-> C\n}")
    (tmp_path / "p.cieq").write_text('given dag "model.dag"')
    with pytest.raises(cieq.InputError, match=r"model\.dag:3:3: expected a node"):
        cieq.parse(tmp_path / "p.cieq")
