"""Several files are replaced together or not at all, and no draft outlives the process."""

import errno
import itertools
import os
import signal
import subprocess
import sys

import pytest

from btshape.history.failures import CannotCheck
from btshape.syntax.source import Source
from btshape.workspace import drafts
from btshape.workspace.writing import encoded_as_before, write_atomically

NAMES = ["a", "b", "c"]
OLD = dict.fromkeys(NAMES, b"old")
NEW = dict.fromkeys(NAMES, b"new")
# Sends itself a signal on the second call of one of the system's functions.
SIGNALLED = """
import itertools, os, resource, sys
from btshape.workspace.writing import sole_writer, write_atomically

function, number, claimed, *paths = sys.argv[1:]
real, calls = getattr(os, function), itertools.count(1)
resource.setrlimit(resource.RLIMIT_NOFILE, (100, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))

def signalling(*arguments):
    if next(calls) == 2:
        os.kill(os.getpid(), int(number))
    return real(*arguments)

setattr(os, function, signalling)
with sole_writer(claimed.split()):
    write_atomically(dict.fromkeys(paths, b"new"))
"""


@pytest.fixture
def folder(tmp_path):
    for name, data in OLD.items():
        (tmp_path / name).write_bytes(data)
    return tmp_path


@pytest.fixture(params=["nameless", "named", "unlinkable"])
def any_kind_of_draft(request, monkeypatch):
    if request.param == "named":
        monkeypatch.setattr(drafts, "_open_nameless", lambda folder: None)
    if request.param == "unlinkable":
        fail(monkeypatch, "link", range(1, 100))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def write(folder, names=NAMES):
    write_atomically({str(folder / name): b"new" for name in names})


def fail(monkeypatch, function, on_calls):
    real, calls = getattr(os, function), itertools.count(1)

    def failing(*arguments, **options):
        if next(calls) in on_calls:
            raise OSError(errno.ENOSPC, "No space left on device")
        return real(*arguments, **options)

    monkeypatch.setattr(os, function, failing)


def signalled(folder, function, number, claimed=""):
    names = sorted(contents(folder))
    command = [sys.executable, "-c", SIGNALLED, function, str(int(number)), claimed, *names]
    paths = os.pathsep.join(map(os.path.abspath, sys.path))
    environment = {**os.environ, "PYTHONPATH": paths}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True).returncode


def test_files_keep_their_modes(folder, any_kind_of_draft):
    (folder / "a").chmod(0o750)
    write(folder, [*NAMES, "fresh"])
    assert contents(folder) == {**NEW, "fresh": b"new"}
    assert [(folder / name).stat().st_mode & 0o777 for name in ("a", "fresh")] == [0o750, 0o644]


@pytest.mark.parametrize("function", ["fsync", "replace"])
def test_a_late_failure_changes_nothing(folder, monkeypatch, any_kind_of_draft, function):
    fail(monkeypatch, function, [4])
    with pytest.raises(CannotCheck, match=r"No space left on device\. Nothing was written"):
        write(folder, ["fresh", *NAMES])
    assert contents(folder) == OLD


def test_a_file_that_cannot_be_put_back_is_named(folder, monkeypatch):
    fail(monkeypatch, "replace", [2, 3])
    with pytest.raises(CannotCheck, match=r"cannot be put back: .*/a\.$"):
        write(folder)
    assert contents(folder) == {**OLD, "a": b"new"}


def test_a_read_only_file_stops_them_all(folder):
    (folder / "c").chmod(0o444)
    with pytest.raises(CannotCheck, match="read-only"):
        write(folder)
    assert contents(folder) == OLD


def test_two_names_of_one_file_cannot_get_different_text(folder):
    (folder / "link").symlink_to("a")
    with pytest.raises(CannotCheck, match="linked"):
        write_atomically({str(folder / "a"): b"one", str(folder / "link"): b"two"})
    assert (folder / "a").read_bytes() == b"old"


def test_stray_bytes_are_never_overwritten(folder):
    (folder / "a").write_bytes(b"caf\xe9")
    with pytest.raises(CannotCheck, match="not UTF-8"):
        encoded_as_before(Source(str(folder / "a"), "caf\ufffd"))


@pytest.mark.parametrize("function", ["fsync", "replace"])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_request_to_stop_waits_for_the_last_file(folder, function, number):
    if signal.getsignal(number) == signal.SIG_IGN:
        pytest.skip("the tests were started with this signal ignored")
    assert signalled(folder, function, number, claimed="a") == -number
    assert contents(folder) == NEW


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has nameless files")
def test_a_kill_leaves_no_drafts_however_many(folder):
    for number in range(150):
        (folder / str(number)).write_bytes(b"old")
    before = contents(folder)
    assert signalled(folder, "fsync", signal.SIGKILL) == -signal.SIGKILL
    assert contents(folder) == before


def test_the_next_run_clears_up_after_a_kill_at_the_last_instant(folder):
    assert signalled(folder, "replace", signal.SIGKILL) == -signal.SIGKILL
    assert [contents(folder)[name] for name in NAMES] == [b"new", b"old", b"old"]
    write(folder, ["b", "c"])
    assert contents(folder) == NEW
