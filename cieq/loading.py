"""Networks from files, by their suffix."""

import os
import warnings
from importlib import import_module
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, cast

from cieq.errors import InputError, Notice, Place
from cieq.files import PathLike, read_bytes

if TYPE_CHECKING:
    from cieq.networks.network import Network

MAX_BYTES = 256 << 20

# suffix: (module, function of the content, the file's name and `normalize`)
_READERS = {
    ".bif": ("cieq.networks.formats.bif", "read_bif"),
    ".xml": ("cieq.networks.formats.xmlbif", "read_xmlbif"),
    ".bifxml": ("cieq.networks.formats.xmlbif", "read_xmlbif"),
    ".xmlbif": ("cieq.networks.formats.xmlbif", "read_xmlbif"),
    ".uai": ("cieq.networks.formats.uai", "read_uai"),
    ".o3prm": ("cieq.models.o3prm", "read_o3prm"),
}


def _suffix(path: PathLike) -> str:
    return PurePath(os.fspath(path).lower().removesuffix(".gz")).suffix


def is_network_file(path: PathLike) -> bool:
    return _suffix(path) in (*_READERS, ".toml")


def load_network(
    path: PathLike | Any, *, normalize: bool = False, system: str | None = None
) -> "Network":
    """Read a BIF, XMLBIF, UAI, O3PRM or TOML file, or take a pgmpy model.

    With `normalize`, every row is divided by its sum, however far that is from 1. `system`
    chooses among the systems of an O3PRM file.
    """
    if not isinstance(path, str | os.PathLike):
        from cieq.interop import from_pgmpy

        return from_pgmpy(path, normalize=normalize)
    file = os.fspath(path)
    name, suffix = file.lower(), _suffix(file)
    if system and suffix != ".o3prm":
        raise InputError("only O3PRM files have systems", Place(file), "leave the system out")
    if name.endswith(".toml"):
        return cast("Network", import_module("cieq.models").read_model(path, normalize=normalize))
    if suffix not in _READERS:
        hint = f"its name must end in {', '.join(_READERS)} or .toml"
        raise InputError("this is not a known kind of network file", Place(file), hint)
    data = read_bytes(path, MAX_BYTES)
    if name.endswith(".gz"):
        data = _unzip(data, file)
    module, reader = _READERS[suffix]
    choice = [system] if system else []
    return cast("Network", getattr(import_module(module), reader)(data, file, normalize, *choice))


def load_structure(path: PathLike) -> "Network":
    """A network whose numbers play no part, so that nothing is said about them."""
    with warnings.catch_warnings(action="ignore", category=Notice):
        return load_network(path, normalize=True)


def load_dag(path: PathLike) -> dict[str, list[str]] | None:
    """Each node of a Bayesian network's file, with its parents. None for any other kind of file."""
    if not is_network_file(path):
        return None
    from cieq.networks.kinds import BayesianNetwork

    if not isinstance(network := load_structure(path), BayesianNetwork):
        hint = "write its edges as graph { A -- B }"
        raise InputError("a Markov network has no DAG", Place(os.fspath(path)), hint)
    return {name: list(parents) for name, parents in network.parents.items()}


def _unzip(data: bytes, file: str) -> bytes:
    import gzip
    import io
    import zlib

    try:
        data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        hint = "fetch it again, or drop .gz from its name if it is plain text"
        raise InputError(f"cannot unzip it: {error}", Place(file), hint) from None
    if len(data) > MAX_BYTES:
        raise InputError(f"unzipped, it is larger than {MAX_BYTES >> 20} MiB", Place(file))
    return data
