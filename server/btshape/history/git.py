"""Reads objects from a git repository. Only plumbing runs: no checkout, hook, filter or fetch.

None always means that git has no such thing. When git cannot tell, GitError is raised.
"""

import os
import subprocess
from collections.abc import Collection, Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import takewhile
from typing import IO, NamedTuple

from btshape.history.failures import CannotCheck
from btshape.shapes.tree import (
    DEPENDENCY_LOCK,
    LOCK,
    MANIFEST,
    SKIPPED_FOLDERS,
    folders_above,
    relative_path,
)
from btshape.syntax.limits import MAX_LOCK_BYTES

_GIT = ["git", "-c", "core.fsmonitor=false", "-c", "protocol.allow=never", "--no-pager"]
# In a git hook these name the hook's repository, which need not be this one.
_HIDDEN_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_PREFIX")
_REGULAR_FILE = "100"
_LINK = "120"
_SUBMODULE = "160"
_BROKEN_LINKS = ("symlink", "dangling", "loop", "notdir")
# In place of a blob's id: the link's target is not in the commit.
LINK_TO_NOTHING = "link"
OF_INTEREST = (".bt", MANIFEST, LOCK, DEPENDENCY_LOCK)
_OUTSIDE_SPARSE_CHECKOUT = "S"
_PIPE_BYTES = 1 << 16
_MOST_BYTES_AT_HAND = 1 << 20  # of one blob among many
_MOST_IDS_AT_ONCE = 60  # they fit in the smallest pipe, so writing them never waits for git
_PARTIAL_CLONE = (
    "this is a partial clone, and btshape never fetches. "
    "Run `git fetch --refetch --no-filter origin`."
)


class GitError(CannotCheck):
    pass


class Commit(NamedTuple):
    id: str
    parents: tuple[str, ...]


class Authorship(NamedTuple):
    short_id: str
    date: str  # the author's, as in 2026-11-30
    subject: str


class Change(NamedTuple):
    """Of a file or a submodule, against the commit's first parent."""

    commit: Commit
    path: str
    old: str | None  # object ids
    new: str | None
    needs_following: bool = False  # it concerns a link or its target, so the ids say nothing yet


def top_of_repository(folder: str) -> str | None:
    for top, git_folder in _possible_tops(folder):
        if os.path.exists(git_folder):
            return top
    return None


@lru_cache(maxsize=2048)  # each look at the disk asks twice about every folder
def _possible_tops(folder: str) -> tuple[tuple[str, str], ...]:
    """Nearest first, each with the path of its `.git`."""
    tops = folders_above(os.path.join(folder, "x"))
    return tuple((top, os.path.join(top, ".git")) for top in tops)


def _is_of_interest(mode: str, path: str) -> bool:
    is_wanted_file = mode.startswith(_REGULAR_FILE) and path.endswith(OF_INTEREST)
    return is_wanted_file or mode.startswith(_SUBMODULE)


def _is_wanted_link(mode: str, path: str) -> bool:
    return mode.startswith(_LINK) and path.endswith(OF_INTEREST)


class Repository:
    def __init__(self, top: str) -> None:
        self.top = top
        self.has_failed = False
        self._reader: subprocess.Popen[bytes] | None = None
        self._local_objects: set[str] | None = None
        self._is_partial: bool | None = None

    def _start(self, *arguments: str) -> subprocess.Popen[bytes]:
        environment = {k: v for k, v in os.environ.items() if k not in _HIDDEN_VARIABLES}
        environment |= {"GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}
        pipe = subprocess.PIPE
        command = [*_GIT, "-C", self.top, *arguments]
        # Nobody reads the complaints of the long-lived reader, so they must not fill a pipe.
        errors = subprocess.DEVNULL if "--batch" in arguments else pipe
        try:
            return subprocess.Popen(
                command, _PIPE_BYTES, stdin=pipe, stdout=pipe, stderr=errors, env=environment
            )
        except OSError as error:
            raise self._failure(f"git cannot be run ({error.strerror}). Install it.") from None

    def _failure(self, message: str) -> GitError:
        self.has_failed = True
        return GitError(message)

    def ask(self, *arguments: str, feed: str = "") -> str | None:
        """For a command that answers no by exiting with 1 in silence."""
        process = self._start(*arguments)
        output, errors = process.communicate(os.fsencode(feed))
        if process.returncode == 0:
            return os.fsdecode(output)
        if process.returncode == 1 and not errors.strip():
            return None
        raise self._failure(self._explained(errors.decode(errors="replace")))

    def run(self, *arguments: str, feed: str = "") -> str:
        output = self.ask(*arguments, feed=feed)
        if output is None:
            raise self._failure(self._explained(f"`git {arguments[0]}` failed"))
        return output

    def _explained(self, complaint: str) -> str:
        lines = [line.strip() for line in complaint.splitlines() if line.strip()]
        if trust := next((line for line in lines if "safe.directory" in line), None):
            return f"git distrusts the owner of this repository. If you trust it, run `{trust}`."
        if "promisor" in complaint or "lazy fetching" in complaint:
            return _PARTIAL_CLONE
        cause = lines[0].removeprefix("fatal: ").rstrip(".") if lines else "it has stopped"
        return f"git says: {cause}. Check the repository with `git fsck`."

    def _start_reader(self) -> subprocess.Popen[bytes]:
        return self._start("cat-file", "--batch", "--follow-symlinks")

    def _read(self, name: str) -> tuple[str, bytes] | None:
        """An object's id and content, the latter cut off just past the size limit."""
        if "\n" in name:
            return None
        reader = self._reader = self._reader or self._start_reader()
        assert reader.stdin and reader.stdout
        with suppress(OSError):
            reader.stdin.write(os.fsencode(name) + b"\n")
            reader.stdin.flush()
            if header := reader.stdout.readline().split():
                if not header[-1].isdigit():
                    return None
                if (content := _content(reader.stdout, int(header[-1]))) is not None:
                    return header[0].decode(), content
        self.close()
        self.run("cat-file", "-p", "--", name)  # for its complaint
        raise self._failure(self._explained(""))

    def blob(self, blob_id: str) -> bytes:
        # Asking a partial clone for what it lacks ends the reader, which is slow to restart.
        if self.has_failed and not self.has_object(blob_id):
            raise self._failure(self._why_missing())
        found = self._read(blob_id)
        if found is None:
            raise self._failure(self._why_missing())
        return found[1]

    def leading_blobs(self, blob_ids: Sequence[str]) -> Generator[bytes, None, None]:
        """In order, up to the first that git cannot give. Any thread may call this."""
        with suppress(OSError, GitError), self._start_reader() as reader:
            yield from _leading_blobs(reader, blob_ids)

    def blobs_at_hand(self, blob_ids: Sequence[str]) -> dict[str, bytes]:
        """Much faster than one by one. For any that it leaves out, `blob` gives the cause."""
        blobs: dict[str, bytes] = {}
        if self.has_failed:
            return blobs
        with suppress(OSError, GitError):
            self._reader = self._reader or self._start_reader()
            contents = takewhile(_is_small, _leading_blobs(self._reader, blob_ids))
            blobs.update(zip(blob_ids, contents, strict=False))
        if len(blobs) < len(blob_ids):
            self.close()  # it may still hold answers
        return blobs

    def has_object(self, object_id: str) -> bool:
        if self._local_objects is None:
            arguments = ("--batch-check=%(objectname)", "--batch-all-objects", "--unordered")
            self._local_objects = set(self.run("cat-file", *arguments).split())
        return object_id in self._local_objects

    def _why_missing(self) -> str:
        if self._is_partial is None:
            self._is_partial = bool(self.ask("config", "--get-regexp", r"^remote\..*\.promisor$"))
        return _PARTIAL_CLONE if self._is_partial else self._explained("an object is missing")

    def forget_failures(self) -> None:
        self.has_failed = False
        self._local_objects = None
        self.close()

    def close(self) -> None:
        reader = self._reader
        self._reader = None
        if reader:
            reader.kill()
            with suppress(OSError):
                reader.communicate()

    def commit(self, name: str) -> Commit | None:
        found = self._read(name + "^{commit}")
        if found is None:
            return None
        headers = found[1].partition(b"\n\n")[0].split(b"\n")
        return Commit(found[0], tuple(h[7:].decode() for h in headers if h.startswith(b"parent ")))

    def authorship(self, commit: str) -> Authorship:
        answer = self.run("rev-list", "--max-count=1", "--format=%h%n%as%n%s", commit, "--")
        _, short_id, date, subject, *_ = [*answer.split("\n"), ""]
        return Authorship(short_id, date, subject)

    def head(self) -> Commit | None:
        """None before the first commit."""
        if head := self.commit("HEAD"):
            return head
        if self.branch() and not self.ask("rev-parse", "--quiet", "--verify", "HEAD"):
            return None
        # The first commit may have been made just now.
        if head := self.commit("HEAD"):
            return head
        raise self._failure(self._explained("HEAD names no commit"))

    def branch(self) -> str | None:
        """None when HEAD is detached."""
        return self.ask("symbolic-ref", "--quiet", "HEAD")

    def merge_base(self, one: str, *others: str) -> str | None:
        found = self.ask("merge-base", one, *others)
        return found and found.strip()

    def ignored(self, paths: Iterable[str]) -> set[str]:
        """Those of the paths that are neither tracked nor wanted."""
        feed = "".join(path + "\0" for path in paths)
        return set((self.ask("check-ignore", "--stdin", "-z", feed=feed) or "").split("\0")) - {""}

    def follow_link(self, commit: str, path: str) -> str | None:
        """The id of the blob at the path, or of the one that a link there leads to."""
        relative = relative_path(path, self.top)
        found = self._read(f"{commit}:{relative}")
        if found is None:
            return None
        return LINK_TO_NOTHING if found[0] in _BROKEN_LINKS else found[0]

    def inner_paths(self, *names: str) -> list[str]:
        """Where git keeps these files of its own, which in a worktree is not under `.git`."""
        arguments = [word for name in names for word in ("--git-path", name)]
        return [*map(self.absolute, self.run("rev-parse", *arguments).splitlines())]

    def absolute(self, relative: str) -> str:
        return os.path.join(self.top, relative.replace("/", os.sep))

    def files(self, commit: str) -> tuple[dict[str, str], list[str]]:
        """Ids by absolute path, of sources, manifests, locks and submodules; and the links."""
        files = {}
        links = []
        for (mode, _, object_id), path in self._entries(
            "ls-tree", "-r", "-z", "--full-tree", commit
        ):
            if _is_of_interest(mode, path):
                files[self.absolute(path)] = object_id
            elif _is_wanted_link(mode, path):
                links.append(self.absolute(path))
        for path in links:
            files[path] = self.follow_link(commit, path) or LINK_TO_NOTHING
        return files, links

    def staged_files(self, *, only_sparse: bool = False) -> dict[str, str]:
        """Blob ids by absolute path. With `only_sparse`, of the files that are not checked out."""
        files = {}
        links = []
        for (tag, mode, blob_id, _), path in self._entries("ls-files", "--stage", "-t", "-z"):
            if only_sparse and tag != _OUTSIDE_SPARSE_CHECKOUT:
                continue
            if mode.startswith(_REGULAR_FILE):
                files[self.absolute(path)] = blob_id
            elif _is_wanted_link(mode, path):
                links.append(self.absolute(path))
        targets = {link: os.path.realpath(link) for link in links}
        return files | {link: files[target] for link, target in targets.items() if target in files}

    def staged_submodules(self) -> dict[str, str]:
        """Commit ids by absolute path."""
        if not os.path.exists(self.absolute(".gitmodules")):
            return {}
        entries = self._entries("ls-files", "--stage", "-z")
        return {
            self.absolute(path): commit
            for (mode, commit, _), path in entries
            if mode.startswith(_SUBMODULE)
        }

    def _entries(self, *arguments: str) -> Iterator[tuple[list[str], str]]:
        for entry in self.run(*arguments).split("\0"):
            details, _, path = entry.partition("\t")
            if path and SKIPPED_FOLDERS.isdisjoint(path.split("/")):
                yield details.split(), path

    def commits(self, *revisions: str) -> list[Commit]:
        """Each comes before its parents."""
        listing = self.run("rev-list", "--date-order", "--parents", *revisions, "--")
        return [Commit(ids[0], tuple(ids[1:])) for ids in map(str.split, listing.splitlines())]

    def changes(self, commits: list[Commit], links: Collection[str]) -> Iterator[Change]:
        """A change to the target of one of the `links` counts as a change of the link too."""
        links_to: dict[str, list[str]] = {}
        for link in links:
            target = relative_path(os.path.realpath(link), self.top)
            links_to.setdefault(target, []).append(link)
        by_id = {commit.id: commit for commit in commits}
        pairs = "".join(" ".join((commit.id, *commit.parents[:1])) + "\n" for commit in commits)
        options = ("--stdin", "-r", "-z", "--root", "--no-renames", "--ignore-submodules=none")
        words = iter(self.run("diff-tree", *options, feed=pairs).split("\0"))
        commit = commits[0]
        for word in words:
            if not word.startswith(":"):
                commit = by_id.get(word.strip(), commit)
                continue
            old_mode, new_mode, old_id, new_id, _ = word[1:].split()
            path = next(words)
            old = old_id if _is_of_interest(old_mode, path) else None
            new = new_id if _is_of_interest(new_mode, path) else None
            for link in links_to.get(path, ()):
                yield Change(commit, link, None, None, needs_following=True)
            if _is_wanted_link(old_mode, path) or _is_wanted_link(new_mode, path):
                yield Change(commit, self.absolute(path), None, None, needs_following=True)
            elif old or new:
                yield Change(commit, self.absolute(path), old, new)


def _is_small(content: bytes) -> bool:
    return len(content) <= _MOST_BYTES_AT_HAND


def _leading_blobs(reader: subprocess.Popen[bytes], blob_ids: Sequence[str]) -> Iterator[bytes]:
    assert reader.stdin and reader.stdout
    for first in range(0, len(blob_ids), _MOST_IDS_AT_ONCE):
        batch = blob_ids[first : first + _MOST_IDS_AT_ONCE]
        reader.stdin.write("".join(f"{each}\n" for each in batch).encode())
        reader.stdin.flush()
        for _ in batch:
            size = reader.stdout.readline().rpartition(b" ")[2].strip()
            content = _content(reader.stdout, int(size)) if size.isdigit() else None
            if content is None:
                return
            yield content


def _content(stream: IO[bytes], size: int) -> bytes | None:
    """None if the stream ends early."""
    content = stream.read(min(size, MAX_LOCK_BYTES + 1))
    remaining = size + len(b"\n") - len(content)
    while remaining and (skipped := stream.read(min(remaining, 1 << 20))):
        remaining -= len(skipped)
    return None if remaining else content
