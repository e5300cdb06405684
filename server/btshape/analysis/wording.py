"""Lists and pronouns for messages."""

from collections.abc import Iterable, Sized

_MOST_NAMED = 8


def listed(words: Iterable[str], mark: str = "`") -> str:
    """`a`, `b` and `c`."""
    quoted = [f"{mark}{word}{mark}" for word in words]
    if len(quoted) > _MOST_NAMED:
        quoted[_MOST_NAMED - 1 :] = [f"{len(quoted) - _MOST_NAMED + 1} more"]
    return " and ".join(filter(None, [", ".join(quoted[:-1]), *quoted[-1:]]))


def versions(numbers: Iterable[int]) -> str:
    return listed((f"v{number}" for number in sorted(set(numbers))), mark="")


def it(items: Sized) -> str:
    return "it" if len(items) == 1 else "them"
