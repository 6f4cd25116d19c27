"""The text of a file, and places in it."""

from typing import NamedTuple

from cieq.errors import InputError, Place
from cieq.files import decode


class Text(NamedTuple):
    file: str
    content: str

    @classmethod
    def of(cls, data: bytes, file: str) -> "Text":
        return cls(file, decode(data, file).replace("\r\n", "\n").replace("\r", "\n"))

    def place(self, offset: int, width: int = 1) -> Place:
        content = self.content
        start, end = content.rfind("\n", 0, offset) + 1, content.find("\n", offset)
        line = content[start : end if end >= 0 else None]
        return Place(self.file, content.count("\n", 0, start) + 1, offset - start + 1, line, width)

    def error(self, offset: int, message: str, hint: str = "", width: int = 1) -> InputError:
        return InputError(message, self.place(offset, width), hint)
