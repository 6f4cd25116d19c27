"""Reading and writing users' files, with errors that say what to do."""

import os
import sys
from pathlib import Path

from cieq.errors import InputError, Place

PathLike = str | os.PathLike[str]


def file_label(path: PathLike) -> str:
    return "<stdin>" if path == "-" else os.fspath(path)


def read_bytes(path: PathLike, limit: int) -> bytes:
    """The content of a file of at most `limit` bytes. "-" is standard input."""
    place = Place(file_label(path))
    try:
        if path == "-":
            data = sys.stdin.buffer.read(limit + 1)
        else:
            with open(path, "rb") as file:
                data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}", place, "check the path") from None
    if len(data) > limit:
        raise InputError(f"the file is larger than {limit >> 20} MiB", place, "split it")
    return data


def decode(data: bytes, file: str) -> str:
    """UTF-8 text, without its byte order mark."""
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        before = data[: error.start]
        place = Place(file, before.count(b"\n") + 1, len(before) - before.rfind(b"\n"))
        raise InputError("this is not UTF-8 text", place, "save the file as UTF-8") from None


def read_text(path: PathLike, limit: int) -> str:
    return decode(read_bytes(path, limit), file_label(path))


def write(path: PathLike, content: str | bytes) -> None:
    """Write a file whole or not at all."""
    target = Path(os.path.realpath(path))
    data = content.encode() if isinstance(content, str) else content
    draft = target.parent / f".{target.name}.{os.getpid()}.tmp"
    try:
        if os.path.exists(path) and not os.path.isfile(path):  # a device or pipe cannot be replaced
            Path(path).write_bytes(data)
            return
        try:
            draft.write_bytes(data)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        place = Place(os.fspath(path))
        raise InputError(f"cannot write it: {error.strerror}", place, "check the path") from None
