"""Models that compile to networks. Each name is loaded on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cieq.models.first_order import FirstOrderNetwork
    from cieq.models.frequencies import frequency, tally
    from cieq.models.grounding_table import groundings
    from cieq.models.learning import learn
    from cieq.models.metanetwork import Metanetwork
    from cieq.models.reading import read_model
    from cieq.models.schema import Schema

__all__ = [
    "FirstOrderNetwork",
    "Metanetwork",
    "Schema",
    "frequency",
    "groundings",
    "learn",
    "read_model",
    "tally",
]

_HOME = {
    "FirstOrderNetwork": "first_order",
    "Metanetwork": "metanetwork",
    "Schema": "schema",
    "frequency": "frequencies",
    "groundings": "grounding_table",
    "learn": "learning",
    "read_model": "reading",
    "tally": "frequencies",
}


def __getattr__(name: str) -> Any:
    if name not in _HOME:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOME[name]}"), name)
