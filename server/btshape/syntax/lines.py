"""Offsets to lines and back. Lines end at LF, CRLF or CR, and nowhere else."""

from bisect import bisect_right
from itertools import accumulate


class Lines:
    """Lines and columns count from 0, and columns count characters."""

    def __init__(self, text: str) -> None:
        self.text = text
        # A byte for each character, as `str.splitlines` also ends lines at form feeds and more.
        # The added space makes the last line exist even if it is empty.
        lines = f"{text} ".encode("ascii", "replace").splitlines(keepends=True)
        self.starts = [0, *accumulate(map(len, lines[:-1]))]

    def line_of(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1

    def position(self, offset: int) -> tuple[int, int]:
        line = self.line_of(offset)
        return line, offset - self.starts[line]

    def line(self, number: int) -> str:
        """The text of a line, without its ending."""
        end = self.starts[number + 1] if number + 1 < len(self.starts) else len(self.text)
        return self.text[self.starts[number] : end].rstrip("\r\n")

    def start_of_line(self, offset: int) -> int:
        return self.starts[self.line_of(offset)]

    def end_of_line(self, offset: int) -> int:
        line = self.line_of(offset)
        return self.starts[line] + len(self.line(line))

    def indent_at(self, offset: int) -> str:
        line = self.line(self.line_of(offset))
        return line[: len(line) - len(line.lstrip(" \t"))]
