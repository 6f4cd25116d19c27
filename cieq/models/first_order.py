"""First-order networks, whose nodes are terms and whose probabilities are frequencies."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import islice, product
from math import prod
from typing import Any

from cieq.errors import InputError
from cieq.kernel.data import FORMAT, Json
from cieq.models.metanetwork import Metanetwork
from cieq.models.settings import Setting, toml_key, toml_value
from cieq.models.terms import (
    Condition,
    Functor,
    Signature,
    Term,
    inclusion_exclusion,
    populations,
    split_term,
)

_MAX_RENAMINGS = 100_000


class FirstOrderNetwork(Metanetwork):
    """`populations` gives each first-order variable its entity, and `symmetric` lists the links,
    and the attributes of links, whose two variables may be swapped."""

    def __init__(self, model: Mapping[str, Any] | Setting, *, normalize: bool = False) -> None:
        root = model if isinstance(model, Setting) else Setting(model)
        root.only("format", "name", "symmetric", "populations", "variables")
        name = root.get("name", "").string()
        super().__init__(root.get("variables"), name=name, normalize=normalize)
        self.symmetric = root.get("symmetric", []).names()
        entities = {entry.name: entry.string() for entry in root.get("populations").entries()}
        self._nodes: dict[Term, str] = {}
        for node, states in self.states.items():
            try:
                functor, variables = split_term(node)
                term = Term(
                    Functor(functor, tuple(entities[v] for v in variables), states), variables
                )
            except (InputError, KeyError):  # a context or a selector, which is no term
                continue
            self._nodes[term] = node
            if functor in self.symmetric and len(set(term.functor.entities)) == 1:
                self._nodes.setdefault(term._replace(variables=variables[::-1]), node)
        self.signature = Signature(entities, list(dict.fromkeys(t.functor for t in self._nodes)))

    @property
    def parameters(self) -> int:
        """The free parameters of its tables."""
        return sum(
            (len(self.states[name]) - 1) * prod(len(self.states[p]) for p in family.parents)
            for name, family in self.families.items()
        )

    @property
    def full_parameters(self) -> int:
        """Those of one table over all its nodes."""
        return prod(map(len, self.states.values())) - 1

    def to_json(self) -> Json:
        """The output of `cieq learn --json`, as data."""
        return {
            "format": FORMAT,
            "parents": {name: list(parents) for name, parents in self.parents.items()},
            "parameters": self.parameters,
            "full_parameters": self.full_parameters,
        }

    def share(self, conditions: Sequence[Condition], terms: Sequence[Term]) -> Fraction:
        """The share of the groundings of the terms' variables in which the conditions hold."""
        nodes, total = self._match(terms), Fraction(0)
        kept, negated = ([c for c in conditions if c.equal is sign] for sign in (True, False))
        for sign, equations in inclusion_exclusion(kept, negated):
            claims = {(nodes[c.term], c.term.functor.states[c.state]) for c in equations}
            if len(evidence := dict(claims)) == len(claims):
                total += sign * self.probability(evidence)
        return total

    def _match(self, terms: Sequence[Term]) -> dict[Term, str]:
        """The node of each term. Draws are alike, so renaming variables changes no frequency."""
        own, wanted = self.signature.variables, populations(terms)
        choices = [
            sorted((u for u in own if own[u] == entity), key=v.__ne__)
            for v, entity in wanted.items()
        ]
        for names in islice(product(*choices), _MAX_RENAMINGS):
            if len(set(names)) == len(names):
                new = dict(zip(wanted, names, strict=True))
                renamed = {t: Term(t.functor, tuple(new[v] for v in t.variables)) for t in terms}
                if all(term in self._nodes for term in renamed.values()):
                    return {term: self._nodes[renamed[term]] for term in terms}
        message = f"the network has no nodes for {', '.join(map(str, terms))} together"
        raise InputError(
            message, hint=f"its variables are {', '.join(own)}; ask the schema instead"
        )

    def _preamble(self) -> Iterator[str]:
        yield from super()._preamble()
        if self.symmetric:
            yield f"symmetric = {toml_value(self.symmetric)}"
        yield "\n[populations]"
        for variable, entity in self.signature.variables.items():
            yield f"{toml_key(variable)} = {toml_value(entity)}"
