"""Replaces several files together: all of them or none, each whole, and with nothing left over."""

import codecs
import os
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager

from btshape.history.failures import CannotCheck
from btshape.syntax.source import Source
from btshape.workspace.drafts import Draft, allow_many_drafts
from btshape.workspace.signals import uninterrupted
from btshape.workspace.tree import WorkingTree

_SYNCING_THREADS = 16


def write_sources(tree: WorkingTree, sources: Iterable[Source]) -> None:
    """Writes edited versions of the tree's files. Raises CannotCheck, having changed nothing."""
    contents = {}
    for source in sources:
        if tree.is_stale(source.path):
            raise _refusal(source.path, "it changed meanwhile", "Run again.")
        contents[source.path] = encoded_as_before(source)
    write_atomically(contents)


def write_atomically(contents: Mapping[str, bytes]) -> None:
    """Every file is written out in full before any is replaced. A link stays a link."""
    targets: dict[str, bytes] = {}
    for path, data in contents.items():
        if targets.setdefault(os.path.realpath(path), data) != data:
            raise _refusal(path, "it is linked to a file that needs other edits")
    with uninterrupted(), allow_many_drafts(len(targets)), ExitStack() as cleanup:
        drafts = []
        for path, data in targets.items():
            with _refusing(path):
                drafts.append(cleanup.enter_context(closing(Draft(path, data))))
                drafts[-1].write()
        _sync_all(drafts)
        _replace_all(drafts)


def _sync_all(drafts: list[Draft]) -> None:
    """The file system commits together the syncs that wait together."""

    def sync(draft: Draft) -> None:
        with _refusing(draft.path):
            draft.sync()

    with ThreadPoolExecutor(_SYNCING_THREADS) as pool:
        list(pool.map(sync, drafts))


def _replace_all(drafts: list[Draft]) -> None:
    for done, draft in enumerate(drafts):
        try:
            draft.replace_file()
        except OSError as error:
            if changed := _undo(drafts[:done]):
                raise CannotCheck(
                    f"{draft.path} cannot be written ({error.strerror}), and these files were "
                    f"changed and cannot be put back: {', '.join(changed)}."
                ) from None
            raise _refusal(draft.path, error.strerror) from None


def _undo(replaced: list[Draft]) -> list[str]:
    """Answers the files that stay changed."""
    changed = []
    for draft in replaced:
        try:
            draft.undo()
        except OSError:
            changed.append(draft.path)
    return changed


def _refusal(path: str, cause: str | None, remedy: str = "") -> CannotCheck:
    return CannotCheck(f"{path} cannot be written: {cause}. Nothing was written. {remedy}".strip())


@contextmanager
def _refusing(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise _refusal(path, error.strerror) from None


@contextmanager
def sole_writer(paths: Iterable[str]) -> Iterator[None]:
    """Keeps other runs from writing the files, as git does with its `.lock` files."""
    with uninterrupted(), ExitStack() as claims:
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
                raise _refusal(path, error.strerror) from None
            claims.callback(os.unlink, claim)
        yield


def encoded_as_before(source: Source) -> bytes:
    with _refusing(source.path), open(source.path, "rb") as file:
        before = file.read()
    try:
        before.decode()
    except UnicodeDecodeError:
        # Markdown is read despite stray bytes, which its text then lacks.
        raise _refusal(source.path, "it is not UTF-8", "Save it as UTF-8.") from None
    return source.text.encode("utf-8-sig" if before.startswith(codecs.BOM_UTF8) else "utf-8")
