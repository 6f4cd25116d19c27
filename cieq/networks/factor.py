"""Exact factors: tables of integers over one denominator."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from itertools import product
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cieq.errors import InputError, Place, suggestion
from cieq.networks.errors import TooLarge
from cieq.numbers import over_common_denominator, ratio

Array = NDArray[Any]
States = Mapping[str, tuple[str, ...]]

ALL = slice(None)
MAX_CELLS = 20_000_000  # of a factor


def listing(names: Iterable[str], most: int = 12) -> str:
    names = list(names)
    return ", ".join(names[:most]) + (", …" if len(names) > most else "")


def state_names(name: str, states: Iterable[object], place: Place | None = None) -> tuple[str, ...]:
    """A variable's states as distinct strings."""
    names = tuple(map(str, states))
    if not names or isinstance(states, str):
        raise InputError(f"'{name}' has no list of states", place, "give it at least one state")
    if len(set(names)) < len(names):
        twice = next(state for at, state in enumerate(names) if state in names[:at])
        raise InputError(f"'{name}' has the state '{twice}' twice", place, "rename one of them")
    return names


def require_variables(names: Iterable[str], states: States) -> None:
    for name in names:
        if name not in states:
            hint = suggestion(str(name), states) or f"the variables are {listing(states)}"
            raise InputError(f"there is no variable '{name}'", hint=hint)


def require_small(domains: Iterable[Sequence[str]]) -> None:
    if (cells := prod(map(len, domains))) > MAX_CELLS:
        raise TooLarge.table(cells)


def state_index(name: str, state: object, states: States, place: Place | None = None) -> int:
    try:
        return states[name].index(str(state))
    except (KeyError, ValueError):
        require_variables([name], states)
        hint = f"its states are {listing(states[name])}"
        raise InputError(f"'{name}' has no state '{state}'", place, hint) from None


class Factor:
    """A non-negative exact number for each combination of the states of some variables.

    `values` is a nested or a flat list, in which the last variable varies fastest.
    `numerators` has one axis per variable and holds Python integers. Do not change it.
    """

    __slots__ = ("denominator", "numerators", "states")

    def __init__(self, states: Mapping[str, Iterable[object]], values: Any) -> None:
        self.states: States = {name: state_names(name, own) for name, own in states.items()}
        shape = tuple(map(len, self.states.values()))
        cells = np.array(values, dtype=object)
        if cells.shape not in (shape, (prod(shape),)):
            raise InputError(
                f"the factor on {listing(states)} needs {prod(shape)} values, of shape {shape}, "
                f"and its values have the shape {cells.shape}",
                hint="give one value for each combination of states",
            )
        numerators, self.denominator = over_common_denominator(map(ratio, cells.ravel()))
        if min(numerators) < 0:
            raise InputError(
                f"the factor on {listing(states)} has a negative value", hint="values are 0 or more"
            )
        self.numerators: Array = np.array(numerators, dtype=object).reshape(shape)

    @classmethod
    def scaled(cls, states: States, numerators: Array | int, denominator: int = 1) -> "Factor":
        """From integers that are known to fit the states. They are shared, not copied."""
        factor = cls.__new__(cls)
        factor.states, factor.denominator = states, denominator
        factor.numerators = np.asarray(numerators, dtype=object)
        return factor

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(self.states)

    def __getitem__(self, states: object) -> Fraction:
        """The value at one state of each variable, in their order."""
        row = states if isinstance(states, tuple) else (states,)
        if len(row) != len(self.states):
            raise InputError(f"give one state for each of {listing(self.states)}")
        return self.given(dict(zip(self.states, row, strict=True))).total()

    def items(self) -> Iterator[tuple[tuple[str, ...], Fraction]]:
        """Each combination of states with its value. The last variable varies fastest."""
        values = (Fraction(cell, self.denominator) for cell in self.numerators.ravel())
        return zip(product(*self.states.values()), values, strict=True)

    def total(self) -> Fraction:
        return Fraction(sum(self.numerators.ravel()), self.denominator)

    def __mul__(self, other: "Factor") -> "Factor":
        states = merge_states([self, other])
        require_small(states.values())
        cells = self._along(states) * other._along(states)
        return Factor.scaled(states, cells, self.denominator * other.denominator)

    def marginal(self, *names: str) -> "Factor":
        """The factor on these variables, in this order, with the others summed out."""
        require_variables(names, self.states)
        kept = {name: self.states[name] for name in names}
        cells = self._along({**kept, **self.states})
        summed = cells.sum(axis=tuple(range(len(kept), cells.ndim)))
        return Factor.scaled(kept, summed, self.denominator)

    def given(self, evidence: Mapping[str, object]) -> "Factor":
        """The slice that agrees with the evidence, without the observed variables."""
        index = tuple(
            state_index(name, evidence[name], self.states) if name in evidence else slice(None)
            for name in self.states
        )
        kept = {name: states for name, states in self.states.items() if name not in evidence}
        return Factor.scaled(kept, self.numerators[index], self.denominator)

    def normalized(self) -> "Factor":
        total = sum(self.numerators.ravel())
        if not total:
            raise InputError("the factor is 0 everywhere, so it cannot be normalised")
        return Factor.scaled(self.states, self.numerators, total)

    def _along(self, states: States) -> Array:
        """The numerators with one axis for each of these variables, ready to broadcast."""
        axes = [self.variables.index(name) for name in states if name in self.states]
        shape = [len(own) if name in self.states else 1 for name, own in states.items()]
        return self.numerators.transpose(axes).reshape(shape)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Factor) or self.states != other.states:
            return False
        mine, theirs = self.numerators, other._along(self.states)
        return bool(np.all(mine * other.denominator == theirs * self.denominator))

    def __repr__(self) -> str:
        return f"<Factor on {listing(self.states) or 'no variable'}, {self.numerators.size} cells>"


def merge_states(factors: Sequence[Factor]) -> dict[str, tuple[str, ...]]:
    """The states of the variables of all the factors, which must agree on them."""
    merged: dict[str, tuple[str, ...]] = {}
    for factor in factors:
        for name, states in factor.states.items():
            if merged.setdefault(name, states) != states:
                raise InputError(
                    f"'{name}' has the states {listing(merged[name])} in one factor "
                    f"and {listing(states)} in another",
                    hint="list the same states in the same order",
                )
    return merged


def multiply(factors: Iterable[Factor]) -> Factor:
    return reduce(Factor.__mul__, factors, Factor.scaled({}, 1))
