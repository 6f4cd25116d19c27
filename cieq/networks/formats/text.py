"""The text of a file, and places in it."""

from typing import NamedTuple

from cieq.errors import InputError, Place
from cieq.files import decode
from cieq.places import place_at


class Text(NamedTuple):
    file: str
    content: str

    @classmethod
    def of(cls, data: bytes, file: str) -> "Text":
        return cls(file, decode(data, file).replace("\r\n", "\n").replace("\r", "\n"))

    def place(self, offset: int, width: int = 1) -> Place:
        return place_at(self.file, self.content, offset, width)

    def error(self, offset: int, message: str, hint: str = "", width: int = 1) -> InputError:
        return InputError(message, self.place(offset, width), hint)
