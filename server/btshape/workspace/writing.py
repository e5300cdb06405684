"""Replaces files so that a crash or a full disk leaves each one whole."""

import codecs
import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager

from btshape.history.failures import CannotCheck
from btshape.syntax.source import Source


def write_atomically(contents: Mapping[str, bytes]) -> None:
    """Every file is written out in full before any is replaced. A link stays a link."""
    targets = {os.path.realpath(path): data for path, data in contents.items()}
    drafts: dict[str, str] = {}
    try:
        for path, data in targets.items():
            handle, drafts[path] = tempfile.mkstemp(dir=os.path.dirname(path), prefix=".btshape")
            with open(handle, "wb") as file:
                file.write(data)
                file.flush()
                os.fsync(handle)
            os.chmod(drafts[path], os.stat(path).st_mode if os.path.exists(path) else 0o644)
        for path in targets:
            os.replace(drafts.pop(path), path)
    except OSError as error:
        raise CannotCheck(f"{path} cannot be written: {error.strerror}.") from None
    finally:
        for draft in drafts.values():
            os.unlink(draft)


@contextmanager
def sole_writer(paths: Iterable[str]) -> Iterator[None]:
    """Keeps other runs from writing the files, as git does with its `.lock` files."""
    with ExitStack() as claims:
        for path in paths:
            claim = os.path.realpath(path) + ".writing"
            try:
                os.close(os.open(claim, os.O_CREAT | os.O_EXCL))
            except FileExistsError:
                raise CannotCheck(
                    f"Another run is writing {path}, so nothing was written. "
                    f"Run again, or delete {claim} if no other is running."
                ) from None
            except OSError as error:
                raise CannotCheck(f"{path} cannot be written: {error.strerror}.") from None
            claims.callback(os.unlink, claim)
        yield


def encoded_as_before(source: Source) -> bytes:
    with open(source.path, "rb") as file:
        has_mark = file.read(len(codecs.BOM_UTF8)) == codecs.BOM_UTF8
    return source.text.encode("utf-8-sig" if has_mark else "utf-8")
