"""Figures as Markdown."""

from typing import NamedTuple

# From seconds, bytes and counts.
_SCALES = {"ms": 1e3, "s": 1, "MB": 1e-6, "a second": 1}


class Row(NamedTuple):
    label: str
    files: int | None
    unit: str
    ours: float | None
    other_name: str = ""
    other: float | None = None


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _figure(value: float | None, unit: str) -> str:
    return "-" if value is None else f"{_number(value * _SCALES[unit])} {unit}"


def table(title: str, method: str, rows: list[Row]) -> str:
    lines = [
        f"## {title}\n\n{method}\n",
        "| Measurement | Files | btshape | Compared with | Its figure | btshape / it |",
        "|---|--:|--:|---|--:|--:|",
    ]
    labels = [row.label for row in rows]
    for row in sorted(rows, key=lambda row: labels.index(row.label)):
        cells = (
            row.label,
            f"{row.files:,}" if row.files else "-",
            _figure(row.ours, row.unit),
            row.other_name or "-",
            _figure(row.other, row.unit),
            _number(row.ours / row.other) if row.ours and row.other else "-",
        )
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines) + "\n"
