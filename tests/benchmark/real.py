"""Editing real classes, in unsaved buffers, so that the checkout is only read."""

import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from btshape.syntax.source import Source, decode
from tests.benchmark.client import Client, position
from tests.benchmark.editing import DROPPED, typing
from tests.benchmark.sampling import PAUSE, codes, p95, require, series, timed
from tests.benchmark.tables import Row
from tests.benchmark.trial import BARE, PEER, bare_server, indexed_btshape, indexed_peer

_LARGEST = 2


class _Sample(NamedTuple):
    """A real class that has lost the field that it uses most."""

    root: Path
    path: Path
    name: str
    text: str
    method_header: str  # with its line's end, after which a statement can be typed


def _sample(checkout: Path, path: Path) -> _Sample | None:
    source = decode(str(path), path.read_bytes())
    for declared in source.full_outline.classes[:1]:
        is_test = declared.superclass and declared.superclass.name == "TestCase"
        headers = [*_headers_on_their_own_line(source)]
        if source.faults or is_test or declared.abstract or not declared.slots or not headers:
            return None
        slot = max(declared.slots, key=lambda each: source.text.count(f"self.{each.name}"))
        text = source.text[: slot.span.start] + source.text[slot.span.end :]
        folders = [each for each in path.parents if each.is_relative_to(checkout)]
        root = next((each for each in folders if (each / "beamtalk.toml").exists()), checkout)
        return _Sample(root, path, declared.name, text, headers[len(headers) // 2])
    return None


def _headers_on_their_own_line(source: Source) -> Iterator[str]:
    for method in source.full_outline.classes[0].methods:
        line = source.lines.line(source.lines.line_of(method.span.start))
        if line.endswith("=>") and source.text.count(line) == 1:
            yield line


def _largest(checkout: Path, folder: Path, count: int) -> list[_Sample]:
    samples = filter(None, (_sample(checkout, path) for path in sorted(folder.rglob("*.bt"))))
    return sorted(samples, key=lambda each: -each.text.count("\n"))[:count]


def _timings(client: Client, sample: _Sample, is_ours: bool) -> dict[str, list[float]]:
    uri = sample.path.as_uri()
    name = position(sample.text, sample.text.index(f"subclass: {sample.name}") + len("subclass: "))
    document = {"textDocument": {"uri": uri}}
    timings = defaultdict(list)
    client.edit(uri, sample.text)
    edits = typing(sample.text, sample.method_header, "    scratch := 1 max: {}", {DROPPED})
    for text, expected in series(edits):
        seconds, diagnostics = timed(client.edit, uri, text)
        timings["typing"].append(seconds)
        on_line = [each for each in diagnostics if each["range"]["start"]["line"] == name["line"]]
        action = {"range": {"start": name, "end": name}, "context": {"diagnostics": on_line}}
        for label, method, params, part_of_answer in (
            ("hover", "textDocument/hover", {"position": name}, sample.name),
            ("code action", "textDocument/codeAction", action, "migrateFromV1:"),
        ):
            time.sleep(PAUSE)
            seconds, answer = timed(client.request, method, document | params)
            timings[label].append(seconds)
            if is_ours and expected:
                require(expected <= codes(diagnostics), DROPPED, diagnostics)
                require(part_of_answer in str(answer), part_of_answer, answer)
    return timings


def largest_classes(checkout: Path, peer_path: Path | None) -> Iterator[Row]:
    examples = _largest(checkout, checkout / "examples", 1)
    for sample in dict.fromkeys([*_largest(checkout, checkout, _LARGEST), *examples]):
        with indexed_btshape(sample.root) as client:
            ours = _timings(client, sample, is_ours=True)
        rival = indexed_peer(peer_path, sample.root) if peer_path else bare_server(sample.root)
        with rival as client:
            theirs = _timings(client, sample, is_ours=False)
        title = f"`{sample.name}`, {len(sample.text.splitlines()):,} lines"
        for label, samples in ours.items():
            rival_name = PEER if peer_path else BARE
            yield Row(f"{title}: {label}", None, "ms", p95(samples), rival_name, p95(theirs[label]))
