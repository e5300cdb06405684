"""A rehearsal in words: one summary line, sentences for each class, and a Markdown page."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from btshape.analysis.wording import counted, listed
from btshape.features import markdown
from btshape.live.effects import Effect, Kind
from btshape.live.reading import Pid
from btshape.live.rehearsal import RANKS, LiveClass, Rehearsal

_MOST_PIDS = 5
_MOST_EFFECTS_OF_A_KIND = 20
_PHRASES = {
    Kind.SUSPENDED: "would be left suspended",
    Kind.LOSES: "would lose data",
    Kind.STALE: "would hold an old Value",
    Kind.MISTYPED: "would hold a value of the wrong type",
    Kind.UNSET: "would get a `nil` that the type forbids",
    Kind.REMOVED: "would have no class",
    Kind.DOWNGRADED: "would be downgraded",
    Kind.UNKNOWN: "could not be evaluated",
    Kind.NOT_READ: "could not be read",
    Kind.MIGRATES: "would reload with nothing lost",
}
_OLD_RUNTIME = (
    "The running Beamtalk keeps no shape versions, so its actors were taken to be at v1. "
    "It runs no hook and suspends no actor: that was rehearsed as a later one does it."
)


class Line(NamedTuple):
    kind: Kind
    sentence: str
    pids: str


class Section(NamedTuple):
    heading: str
    lines: list[Line]


def summary(rehearsal: Rehearsal) -> str:
    """Each actor counts once, under the worst that would happen to it."""
    worst = rehearsal.worst
    counts = [f"{worst[kind]} {_PHRASES[kind]}" for kind in Kind if worst[kind]]
    line = "No actor of this project is alive."
    if counts:
        line = f"{_alive(worst.total(), 'actor')}: {'; '.join(counts)}."
    if foreign := sum(map(len, rehearsal.foreign.values())):
        line += f" Not rehearsed: {counted(foreign, 'actor')} from outside the project."
    return line


def title(rehearsal: Rehearsal) -> str:
    names = listed((node.name for node in rehearsal.nodes), mark="")
    return f"Live actors of the workspace{'s' if len(rehearsal.nodes) > 1 else ''} {names}"


def sections(rehearsal: Rehearsal) -> Iterator[Section]:
    namesakes = Counter(each.name for each in rehearsal.classes)
    for each in rehearsal.classes:
        heading = _alive(each.alive, each.name)
        if namesakes[each.name] > 1:
            heading += f" ({each.place})"
        lines = [
            Line(effect.kind, f"{len(pids)} {effect.text}", _some_pids(rehearsal, pids))
            for effect, pids in ranked_effects(each)
        ]
        yield Section(heading, lines)


def ranked_effects(live_class: LiveClass) -> Iterator[tuple[Effect, list[Pid]]]:
    """The worst first. Reasons can differ for each actor, so the rarest are put together."""
    ranked = sorted(live_class.effects.items(), key=lambda row: (-len(row[1]), row[0].text))
    for kind in RANKS:
        alike = [row for row in ranked if row[0].kind is kind]
        yield from alike[:_MOST_EFFECTS_OF_A_KIND]
        if rest := alike[_MOST_EFFECTS_OF_A_KIND:]:
            pids = [*dict.fromkeys(pid for _, pids in rest for pid in pids)]
            yield Effect(kind, f"{_PHRASES[kind]}, in other ways"), pids


def notes(rehearsal: Rehearsal) -> Iterator[str]:
    if rehearsal.foreign:
        counts = (counted(len(pids), name) for name, pids in rehearsal.foreign.items())
        yield f"From outside the project, and not rehearsed: {listed(counts, mark='')}."
    if rehearsal.outruns_runtime:
        yield _OLD_RUNTIME


def as_markdown(rehearsal: Rehearsal) -> str:
    blocks = [f"# {markdown.text(title(rehearsal))}", markdown.prose(summary(rehearsal))]
    for heading, lines in sections(rehearsal):
        items = (f"- {markdown.prose(each.sentence)}: {markdown.text(each.pids)}" for each in lines)
        blocks += [f"## {markdown.text(heading)}", "\n".join(items)]
    blocks += map(markdown.text, notes(rehearsal))
    return "\n\n".join(blocks) + "\n"


def _some_pids(rehearsal: Rehearsal, pids: list[Pid]) -> str:
    shown = []
    for pid in pids[:_MOST_PIDS]:
        name = f" named {pid.name}" if pid.name else ""
        node = f" in {pid.node}" if len(rehearsal.nodes) > 1 else ""
        shown.append(pid.text + name + node)
    more = f" and {len(pids) - _MOST_PIDS} more" if len(pids) > _MOST_PIDS else ""
    return ", ".join(shown) + more


def _alive(count: int, noun: str) -> str:
    return f"{counted(count, noun)} {'is' if count == 1 else 'are'} alive"
