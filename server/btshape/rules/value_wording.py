"""What the findings about held and stored Values have in common."""

from collections.abc import Collection

from btshape.analysis.wording import listed, sentence
from btshape.chains.pasts import Harm, Trouble, ValueChange


def what_changed(change: ValueChange, names: Collection[str]) -> str:
    kinds = (
        ("drops", change.dropped),
        ("retypes", change.retyped),
        ("converts", change.converted),
        ("adds", change.added),
    )
    parts = ((verb, [name for name in each if name in names]) for verb, each in kinds)
    return listed((f"{verb} {listed(each)}" for verb, each in parts if each), mark="")


def effect_on_old_ones(change: ValueChange, names: Collection[str]) -> str:
    """To follow a singular subject."""
    if lacking := [name for name in change.added if name in names]:
        return f'raises "key not found" on reading {listed(lacking)}'
    if unconverted := [name for name in (*change.retyped, *change.converted) if name in names]:
        return f"keeps the old value of {listed(unconverted)}"
    return "keeps a key that makes it unequal to new ones"


def mishandled(harm: Harm, code: str, cause: str) -> str:
    """The message for code that tries to rebuild it."""
    remedy = (
        "If it is rebuilt, accept this."
        if harm.trouble is Trouble.NOT_FOLLOWED
        else f"Mend {code}."
    )
    return f"{sentence(_what_goes_wrong(harm, code))} {sentence(cause)} {remedy}"


def _what_goes_wrong(harm: Harm, code: str) -> str:
    name = harm.value.name
    if harm.trouble is Trouble.LOST and harm.reason:
        return f"given an old `{name}`, {code} {harm.reason}"
    if harm.trouble is Trouble.LOST:
        return f"{code} rebuilds an old `{name}` without its {listed(harm.fields)}"
    if harm.trouble is Trouble.MISFIT:
        return f"{code} leaves an old `{name}` with nil or another type in {listed(harm.fields)}"
    if harm.trouble is Trouble.SKIPPED:
        return f"{code} leaves out what the hooks of `{name}` do to {listed(harm.fields)}"
    if harm.trouble is Trouble.RAISES:
        return f"{code} raises on an old `{name}` ({harm.reason})"
    if harm.trouble is Trouble.DAMAGED:
        how = harm.reason or f"changes {listed(harm.fields)}"
        return f"given a current `{name}`, {code} {how}"
    return f"{code} is not seen to rebuild an old `{name}`, as {harm.reason}"
