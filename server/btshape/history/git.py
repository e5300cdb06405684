"""Reads objects from a git repository. Only plumbing runs: no checkout, hook, filter or fetch."""

import os
import shlex
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from btshape.shapes.tree import SKIPPED_FOLDERS, folders_above
from btshape.syntax.limits import MAX_LOCK_BYTES

_GIT = ["git", "-c", "core.fsmonitor=false", "-c", "protocol.allow=never", "--no-pager"]
_REGULAR_FILE = "100"
_OF_INTEREST = (".bt", "beamtalk.toml", "shapes.lock")


class CannotCheck(Exception):
    """Something that the check needs is missing; the message gives the cause and the remedy."""


class Commit(NamedTuple):
    id: str
    parents: tuple[str, ...]


class Change(NamedTuple):
    commit: Commit
    age: int  # the commit's place in the log, newest first
    path: str
    old: str | None  # blob ids
    new: str | None


def top_of_repository(folder: str) -> str | None:
    candidates = folders_above(os.path.join(folder, "x"))
    return next((each for each in candidates if os.path.exists(os.path.join(each, ".git"))), None)


class Repository:
    def __init__(self, top: str) -> None:
        self.top = top
        self.trouble: str | None = None  # why git could not be asked
        self._reader: subprocess.Popen[bytes] | None = None

    def _start(self, *arguments: str) -> subprocess.Popen[bytes]:
        # In a git hook these name the hook's repository, which need not be this one.
        hidden = ("GIT_DIR", "GIT_WORK_TREE", "GIT_PREFIX")
        environment = {key: value for key, value in os.environ.items() if key not in hidden}
        environment |= {"GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0"}
        pipe = subprocess.PIPE
        command = [*_GIT, "-C", self.top, *arguments]
        errors = subprocess.DEVNULL if arguments[0] == "cat-file" else pipe
        return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=errors, env=environment)

    def run(self, *arguments: str, feed: str = "") -> str | None:
        try:
            process = self._start(*arguments)
        except OSError as error:
            self.trouble = f"git cannot be run ({error.strerror})"
            return None
        output, errors = process.communicate(feed.encode())
        if process.returncode and errors.strip():
            self.trouble = "git says: " + errors.decode(errors="replace").strip().splitlines()[0]
        return None if process.returncode else os.fsdecode(output)

    def read(self, name: str) -> tuple[str, bytes] | None:
        """An object's id and content, the latter cut off just past the size limit."""
        if "\n" in name:
            return None
        try:
            reader = self._reader = self._reader or self._start("cat-file", "--batch")
            assert reader.stdin and reader.stdout
            reader.stdin.write(os.fsencode(name) + b"\n")
            reader.stdin.flush()
            header = reader.stdout.readline().split()
            if not header[-1].isdigit():
                return None
            remaining = int(header[-1]) + 1
            content = reader.stdout.read(min(remaining, MAX_LOCK_BYTES + 2))
            remaining -= len(content)
            while remaining and (skipped := reader.stdout.read(min(remaining, 1 << 20))):
                remaining -= len(skipped)
            return header[0].decode(), content[:-1]
        except (OSError, IndexError):
            self.close()
            self.run("rev-parse", "--git-dir")  # for its complaint
            return None

    def close(self) -> None:
        reader, self._reader = self._reader, None
        if reader:
            reader.kill()
            with suppress(OSError):
                reader.communicate()

    def commit(self, name: str) -> Commit | None:
        found = self.read(name + "^{commit}")
        if found is None:
            return None
        headers = found[1].partition(b"\n\n")[0].split(b"\n")
        return Commit(found[0], tuple(h[7:].decode() for h in headers if h.startswith(b"parent ")))

    def branch(self) -> str | None:
        """None when HEAD is detached."""
        return self.run("symbolic-ref", "--quiet", "HEAD")

    def tip_of(self, ref: str) -> Commit | None:
        return self.commit(ref) or self.commit(f"origin/{ref}")

    def fork_point(self, ref: str) -> tuple[str, str]:
        """The tip of `ref` and its merge-base with HEAD."""
        tip = self.tip_of(ref)
        shallow = self.run("rev-parse", "--is-shallow-repository") == "true\n"
        name = shlex.quote(ref.removeprefix("origin/"))
        fetch = f"git fetch {'--unshallow ' * shallow}origin {name}:refs/remotes/origin/{name}"
        if tip is None:
            cause = self.trouble or f"`{ref}` is not a branch, tag or commit here"
            raise CannotCheck(f"{cause}. If it is a branch on the remote, run `{fetch}`.")
        base = self.run("merge-base", tip.id, "HEAD")
        if base is None:
            remedy = f"This clone is shallow: run `{fetch}`." if shallow else "Name another base."
            raise CannotCheck(f"`{ref}` and HEAD have no commit in common here. {remedy}")
        return tip.id, base.strip()

    def absolute(self, relative: str) -> str:
        return os.path.join(self.top, relative.replace("/", os.sep))

    def relative(self, path: str) -> str:
        return os.path.relpath(path, self.top).replace(os.sep, "/")

    def files(self, commit: str) -> dict[str, str]:
        """Blob ids by absolute path, for sources, manifests and locks."""
        listing = self.run("ls-tree", "-r", "-z", "--full-tree", commit)
        return {path: id for path, id in self._entries(listing, 2) if path.endswith(_OF_INTEREST)}

    def staged_files(self) -> dict[str, str]:
        return dict(self._entries(self.run("ls-files", "--stage", "-z"), 1))

    def _entries(self, listing: str | None, id_column: int) -> Iterator[tuple[str, str]]:
        if listing is None:
            raise CannotCheck(
                f"{self.trouble or 'git failed'}. Check the repository with `git fsck`."
            )
        for entry in listing.split("\0"):
            details, _, path = entry.partition("\t")
            if details.startswith(_REGULAR_FILE) and SKIPPED_FOLDERS.isdisjoint(path.split("/")):
                yield self.absolute(path), details.split()[id_column]

    def commits(self, *revisions: str) -> list[Commit]:
        listing = self.run("rev-list", "--date-order", "--parents", *revisions, "--") or ""
        return [Commit(ids[0], tuple(ids[1:])) for ids in map(str.split, listing.splitlines())]

    def changes(self, commits: list[Commit]) -> Iterator[Change]:
        """What each commit changed against its first parent."""
        ages = {commit.id: age for age, commit in enumerate(commits)}
        pairs = "".join(" ".join((commit.id, *commit.parents[:1])) + "\n" for commit in commits)
        arguments = ("diff-tree", "--stdin", "-r", "-z", "--root", "--no-renames")
        words = iter((self.run(*arguments, feed=pairs) or "").split("\0"))
        age = 0
        for word in words:
            if not word.startswith(":"):
                age = ages.get(word.strip(), age)
            elif (path := next(words)).endswith(_OF_INTEREST):
                old_mode, new_mode, old, new, _ = word[1:].split()
                yield Change(
                    commits[age],
                    age,
                    self.absolute(path),
                    old if old_mode.startswith(_REGULAR_FILE) else None,
                    new if new_mode.startswith(_REGULAR_FILE) else None,
                )
