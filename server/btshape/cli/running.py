"""Runs one command, whose module is imported only now, and turns any failure into exit status 2."""

import gc
import io
import os
import sys
from argparse import Namespace
from contextlib import suppress
from importlib import import_module

from btshape.cli.terminal import printable
from btshape.history.failures import CannotCheck, describe_failure


def run_command(options: Namespace) -> int:
    # Syntax trees are many small objects that live long; collecting them often finds nothing.
    # Replay makes real garbage, and its memory has to stay bounded.
    gc.set_threshold(20_000 if options.command == "replay" else 5_000_000, 50, 50)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # These go into files and other programs, whatever code page the console has.
    if getattr(options, "format", "text") != "text" and isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        status: int = import_module(f"btshape.cli.{options.command}").run(options)
        sys.stdout.flush()
    except CannotCheck as error:
        return _fail(str(error))
    except BrokenPipeError:
        _discard_output()
        return 141
    except OSError as error:
        _discard_output()
        return _fail(f"{error.filename or 'The output'} cannot be used: {error.strerror}.")
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        return _fail(f"internal error: {describe_failure(error)}. Please report this.")
    return status


def _fail(message: str) -> int:
    print(printable(f"btshape: {message}"), file=sys.stderr)
    return 2


def _discard_output() -> None:
    """Otherwise Python tries to write it once more on exit, and prints a traceback."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
