"""Reads and prints statements and problem files."""

from cieq.language.names import spell
from cieq.language.printing import show, show_set, source
from cieq.language.problem import Goal, Premise, Problem
from cieq.language.reader import (
    make_problem,
    notation,
    parse_problems,
    parse_semantics,
    parse_statement,
)
from cieq.language.sources import read_problems

__all__ = [
    "Goal",
    "Premise",
    "Problem",
    "make_problem",
    "notation",
    "parse_problems",
    "parse_semantics",
    "parse_statement",
    "read_problems",
    "show",
    "show_set",
    "source",
    "spell",
]
