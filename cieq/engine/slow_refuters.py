"""Refuters for the questions that the quick methods leave open."""

from cieq.engine.turns import Method

SLOW_REFUTERS: list[Method] = []
