"""`btshape check` on input far past the stated limits."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from tests.benchmark.checking import Run, run_check
from tests.benchmark.projects import MANIFEST
from tests.benchmark.sampling import require
from tests.benchmark.tables import Row


def _bodies() -> Iterator[tuple[str, str]]:
    yield "20,000 nested parentheses", "(" * 20_000 + "1" + ")" * 20_000
    yield "A 50,000-term sum", " + ".join(["1"] * 50_000)
    yield "30,000 open interpolations", '"{' * 30_000
    yield "A 50 MB file", "1\n" + "    1 + 2\n" * 5_000_000


def _check(body: str) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        (root / "beamtalk.toml").write_text(MANIFEST)
        (root / "Huge.bt").write_text(f"Value subclass: Huge\n  answer =>\n    {body}\n")
        (root / "Other.bt").write_text("Value subclass: Other\n  shapeVersion: 0\n")
        run = run_check(root, "--all", "--format", "json")
    is_checked = any(each["code"] == "invalid-shape-version" for each in run.findings)
    require(is_checked, "the other file's finding", run.findings)
    return run


def past_the_limits() -> Iterator[Row]:
    usual = _check("1")
    for label, body in _bodies():
        run = _check(body)
        messages = [each["message"] for each in run.findings if each["path"] == "Huge.bt"]
        require(any("limit" in each for each in messages), f"the limit for: {label}", messages)
        yield Row(f"{label}, time", 2, "ms", run.seconds, "a small file", usual.seconds)
        yield Row(f"{label}, peak", 2, "MB", run.peak_bytes, "a small file", usual.peak_bytes)
