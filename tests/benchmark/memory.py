"""The server's resident memory."""

from collections.abc import Iterator

from tests.benchmark.checking import locked
from tests.benchmark.client import Client
from tests.benchmark.editing import DROPPED
from tests.benchmark.sampling import codes, require
from tests.benchmark.tables import Row
from tests.benchmark.trial import BARE, Trial, bare_server, indexed_btshape

_READINGS = (1, 5_000, 10_000, 20_000)
_DROP_EVERY = 10


def after_indexing(trial: Trial) -> Iterator[Row]:
    ours, peer = trial.startup().resident_bytes, trial.peer
    other = peer.startup.resident_bytes if peer else trial.on_rival(Client.resident_bytes)
    yield Row("After indexing", trial.size, "MB", ours, trial.rival, other)
    with locked(trial.project.root), indexed_btshape(trial.project.root) as client:
        yield Row("The same with a lock", trial.size, "MB", client.resident_bytes())


def _readings(trial: Trial, client: Client, is_ours: bool) -> Iterator[int]:
    plain = trial.hierarchy.plain
    uri, original = client.uri(plain.path), trial.project.text(plain)
    for number in range(1, _READINGS[-1] + 1):
        # Every text is new, which is the worst case for anything remembered by its text.
        text = original.replace("    total + 1\n", f"    total + {number}\n")
        drops = number % _DROP_EVERY == 0
        if drops:
            text = text.replace(plain.declaration(plain.fields[0]), "")
        found = codes(client.edit(uri, text))
        if is_ours:
            require((DROPPED in found) == drops, "a warning only for a dropped field", found)
        if number in _READINGS:
            yield client.resident_bytes()


def over_many_edits(trial: Trial) -> Iterator[Row]:
    if not trial.is_largest:
        return
    with trial.indexed_btshape() as client:
        ours = list(_readings(trial, client, is_ours=True))
    with bare_server(trial.project.root) as client:
        theirs = list(_readings(trial, client, is_ours=False))
    for number, own, other in zip(_READINGS, ours, theirs, strict=True):
        yield Row(f"After edit {number:,}", trial.size, "MB", own, BARE, other)
