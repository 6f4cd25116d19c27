"""A changed certificate, or one moved to another question, passes only where it is valid."""

import ast
import json
import sys
from contextlib import suppress
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

import cieq
from cieq.engine import decide
from cieq.kernel.checker import check
from cieq.kernel.rules import RULES
from cieq.kernel.statements import Question, Semantics
from tests import oracles

NAMES = oracles.variables(4)
STATEMENTS = oracles.independences(4)
BOTH = [Semantics.PROBABILISTIC, Semantics.RELATIONAL]
JUNK = st.sampled_from(
    [
        None,
        True,
        -1,
        0,
        1,
        2,
        0.5,
        "",
        "0",
        "1",
        "-1",
        "1/2",
        [],
        [[]],
        {},
        *NAMES.all,
        *RULES,
        "entropy",
        "chase",
    ]
)


def places(node):
    keys = node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ()
    for key in keys:
        yield node, key
        yield from places(node[key])


@given(st.lists(STATEMENTS, min_size=3, max_size=7), STATEMENTS, st.sampled_from(BOTH), st.data())
@settings(max_examples=150)
def test_an_accepted_certificate_always_has_the_true_verdict(premises, goal, semantics, data):
    asked = Question(NAMES, tuple(premises), goal, semantics)
    text = json.dumps(decide(asked).certificate)
    swapped = (*premises[:-1], data.draw(STATEMENTS))
    others = [asked._replace(goal=data.draw(STATEMENTS)), asked._replace(premises=swapped)]
    others += [asked._replace(semantics=other) for other in BOTH]
    truths = [(question, decide(question).verdict) for question in others]
    for changes in (0, 1, 1, 1, 1, 2, 2, 3):
        certificate = json.loads(text)
        for _ in range(changes):
            if spots := list(places(certificate)):
                node, key = spots[data.draw(st.integers(0, len(spots) - 1))]
                node[key] = json.loads(json.dumps(data.draw(JUNK)))
                if data.draw(st.booleans()):
                    del node[key]
        for question, truth in truths:
            with suppress(cieq.Rejected):
                assert check(question, certificate) == truth


def test_the_kernel_stands_alone_and_never_asserts():
    for path in (Path(cieq.__file__).parent / "kernel").glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            assert not isinstance(node, ast.Assert)
            if isinstance(node, ast.Import | ast.ImportFrom):
                module = getattr(node, "module", None) or node.names[0].name
                ours = module.startswith(("cieq.kernel", "cieq.errors"))
                assert ours or module.split(".")[0] in sys.stdlib_module_names
