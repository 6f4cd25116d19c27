"""Models that compile to networks. Each name is loaded on first use."""

from typing import TYPE_CHECKING

from cieq.lazy import exports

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

__getattr__ = exports(
    __name__,
    {
        "first_order": ["FirstOrderNetwork"],
        "frequencies": ["frequency", "tally"],
        "grounding_table": ["groundings"],
        "learning": ["learn"],
        "metanetwork": ["Metanetwork"],
        "reading": ["read_model"],
        "schema": ["Schema"],
    },
)
