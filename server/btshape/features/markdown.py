"""Puts users' text into Markdown so that it stays text."""

import re

_SPECIAL = re.compile(r"[\\`*_\[\]<>&~|#!$]|(?<=\w):(?=//)|(?<=www)\.")
_CODE_SPAN = re.compile(r"(`[^`\r\n]+`)")
_BARE_BAR = re.compile(r"(?<!\\)\|")
_MARKUP = re.compile(r"^(`{3,})beamtalk\n(.*?)\n\1$|(`[^`\n]+`)|\\(.)|\*", re.MULTILINE | re.DOTALL)


def text(plain: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", " ".join(plain.split()))


def prose(sentence: str) -> str:
    """Keeps the code spans and escapes everything else."""
    parts = _CODE_SPAN.split(" ".join(sentence.split()))
    return "".join(
        part if index % 2 else _SPECIAL.sub(r"\\\g<0>", part) for index, part in enumerate(parts)
    )


def table(rows: list[list[str]]) -> str:
    """Of cells that are Markdown already. The first row is the heading."""
    # A `|` ends a cell even inside a code span.
    escaped = [[_BARE_BAR.sub(r"\\|", cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*escaped, strict=True)]
    escaped.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in escaped)


def block(code: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}beamtalk\n{code}\n{fence}"


def as_plain_text(markdown: str) -> str:
    """Of Markdown that this module's functions and emphasis have made."""
    return _MARKUP.sub(lambda found: found[2] or found[3] or found[4] or "", markdown)
