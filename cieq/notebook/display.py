"""Which blocks show each kind of object. Names stand for both, so that neither is imported."""

from collections.abc import Callable
from fractions import Fraction
from pkgutil import resolve_name
from typing import Any

# For each type, a function from an object of it to a block, or to several
VIEWS = {
    "cieq.language.objects.NamedStatement": "notebook.views:statement",
    "cieq.language.problem.Premise": "notebook.views:written",
    "cieq.language.problem.Goal": "notebook.views:written",
    "cieq.language.problem.Problem": "notebook.views:problem",
    "cieq.result.Result": "render.results:result_section",
    "cieq.relations.relation.Relation": "render.relations:relation_blocks",
    "cieq.relations.relation.ProbabilisticRelation": "render.relations:relation_blocks",
    "cieq.relations.satisfaction.Satisfaction": "notebook.views:satisfaction",
    "cieq.relations.obtaining.Obtained": "render.relations:obtained_section",
    "cieq.relations.divergence.Divergence": "render.relations:divergence_blocks",
    "cieq.networks.network.Network": "notebook.views:network",
    "cieq.networks.kinds.Conversion": "notebook.views:conversion",
    "cieq.networks.factor.Factor": "notebook.views:factor",
    "cieq.networks.elimination.Plan": "notebook.views:plan",
    "cieq.networks.trees.JunctionTree": "notebook.views:junction_tree",
    "cieq.sql.evidence.Finding": "render.data:finding_section",
    "cieq.models.frequencies.Tally": "render.models:tally_blocks",
    "cieq.models.grounding_table.Groundings": "render.models:grounding_blocks",
    "cieq.explore.consequences.Closure": "render.theories:closure_blocks",
    "cieq.explore.equivalence.Cover": "render.theories:cover_blocks",
    "cieq.explore.equivalence.Comparison": "render.theories:comparison_blocks",
    "cieq.explore.designs.SchemaDesign": "render.designs:design_blocks",
    "cieq.explore.designs.ModelDesign": "notebook.views:model_design",
    "cieq.explore.findings.Atlas": "render.atlas:atlas_blocks",
    "cieq.render.drawing.Drawing": "notebook.views:drawing",
    "cieq.notebook.exercises.Feedback": "notebook.views:feedback",
}
MAX_ITEMS = 50  # of a list or a dict; the rest are counted
_MAX_STATES = 1000


def html(view: str, value: object) -> str:
    from cieq.render.html import fragment

    return fragment(_blocks(view, value))


def _blocks(view: str, value: object) -> list[Any]:
    from cieq.render.document import Block

    shown = resolve_name(f"cieq.{view}")(value)
    return [shown] if isinstance(shown, Block) else list(shown)


def _view(value: object) -> str | None:
    names = (f"{kind.__module__}.{kind.__name__}" for kind in type(value).__mro__)
    return next(filter(None, map(VIEWS.get, names)), None)


def items(values: list[Any]) -> list[Any]:
    return [block for value in values[:MAX_ITEMS] for block in _blocks(_view(value) or "", value)]


def collection_html(otherwise: Callable[[Any], str | None] | None, value: Any) -> str | None:
    """For a list of cieq's objects, a posterior, or a dict of posteriors."""
    if type(value) is list and value and all(map(_view, value)):
        return html("notebook.views:several", value)
    if _is_posterior(value):
        return html("notebook.views:posterior", value)
    if type(value) is dict and value and all(_is_posterior(each) for each in value.values()):
        return html("notebook.views:marginals", value)
    if otherwise:
        return otherwise(value)
    # A subclass's own method, which IPython would have called.
    own = getattr(type(value), "_repr_html_", None)
    return own(value) if own else None


def _is_posterior(value: object) -> bool:
    return (
        type(value) is dict
        and len(value) <= _MAX_STATES
        and all(type(k) is str and type(p) is Fraction and p >= 0 for k, p in value.items())
        and sum(value.values()) == 1
    )
