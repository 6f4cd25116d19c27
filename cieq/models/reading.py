"""Models from TOML files."""

from cieq.files import PathLike
from cieq.models.first_order import FirstOrderNetwork
from cieq.models.metanetwork import Metanetwork
from cieq.models.settings import read_settings


def read_model(path: PathLike, *, normalize: bool = False) -> Metanetwork:
    root = read_settings(path)
    if (entities := root.get("entities")).value is not None:
        hint = "make a model of it with: cieq learn SCHEMA -o MODEL.toml"
        raise entities.error("this is a schema of tables, not a model", hint)
    if root.get("populations").value is not None:
        return FirstOrderNetwork(root, normalize=normalize)
    root.only("format", "name", "variables")
    name = root.get("name", "").string()
    return Metanetwork(root.get("variables"), name=name, normalize=normalize)
