"""A real `erl`, to write the terms that tests read and to read those that btshape writes."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest


def erl(folder, expressions):
    """Evaluates the expressions in the folder, and answers what they print."""
    if not shutil.which("erl") and not os.environ.get("CI"):
        pytest.skip("Erlang is not installed")
    script = f"{expressions}, halt()."
    assert script.isascii(), "how erl reads other arguments depends on the locale"
    command = ["erl", "-noshell", "+S", "1", "-eval", script]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def written(folder, terms, options="[]"):
    """The bytes that `term_to_binary` makes of each Erlang expression."""
    writes = (
        f'ok = file:write_file("{index}.term", term_to_binary({term}, {options}))'
        for index, term in enumerate(terms)
    )
    erl(folder, ", ".join(writes))
    return [Path(folder, f"{index}.term").read_bytes() for index in range(len(terms))]


def read_back(path):
    """An Erlang expression for the term in the file."""
    return f'binary_to_term(element(2, file:read_file("{path}")))'
