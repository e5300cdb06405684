"""What to judge, and against what, in each way that the pre-commit framework runs its hooks."""

import os
from contextlib import closing
from typing import NamedTuple

from btshape.history.failures import CannotCheck
from btshape.history.git import Repository


class Plan(NamedTuple):
    is_staged: bool = False
    against: str | None = None
    default_base: str | None = None  # for the packages whose settings name none


def plan_for_pre_commit(top: str) -> Plan:
    with closing(Repository(top)) as repository:
        if start := os.environ.get("PRE_COMMIT_FROM_REF"):
            _require_checked_out(repository, os.environ.get("PRE_COMMIT_TO_REF", "HEAD"))
            return Plan(against=start)
        # git sets this for the hooks of a commit.
        if "GIT_INDEX_FILE" in os.environ:
            return Plan(is_staged=True)
        return Plan(default_base=_start_of_branch(repository))


def _require_checked_out(repository: Repository, end: str) -> None:
    if repository.commit(end) != repository.head():
        raise CannotCheck(f"`{end}` is not checked out, so it cannot be checked. Switch to it.")


def _start_of_branch(repository: Repository) -> str | None:
    """The main branch, if HEAD has commits that it lacks; otherwise the commit before HEAD."""
    head = repository.head()
    if head is None:
        return None
    if target := os.environ.get("GITHUB_BASE_REF"):
        return f"origin/{target}"
    for name in ("origin/HEAD", "origin/main", "origin/master", "main", "master"):
        tip = repository.commit(name)
        if tip and repository.merge_base(tip.id, head.id) != head.id:
            return name
    if head.parents and repository.commit(head.parents[0]) is None:
        raise CannotCheck("This clone is shallow, so it has no base. Run `git fetch --unshallow`.")
    return "HEAD^" if head.parents else None
