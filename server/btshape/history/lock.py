"""Reads and writes `shapes.lock`. The format is described in docs/lock.md."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from string import ascii_uppercase
from typing import NamedTuple, TypeVar

from btshape.history.failures import CannotCheck
from btshape.shapes.model import Field, Shape
from btshape.syntax.members import parse_type
from btshape.syntax.nodes import ParseError

FORMAT = 2
_FORMAT_WITHOUT_HOOKS = 1
_PREAMBLE = "# Every shape that has shipped. Written by `btshape lock`; commit it."
_LAST_LINE = "end of lock"
_TYPE = r"(?:#'(?:[^']|'')*+'|=>|[^='])+?"
_FORMAT = re.compile(r"format *= *([0-9]{1,9})")
_CLASS = re.compile(r"class (\w+)(?: in (.+))?")
_VERSION = re.compile(
    r"(version|retired) ([1-9][0-9]{0,9})((?: typed| abstract)*)((?: < \w+)*)(\??)"
)
_FIELD = re.compile(
    rf"((?:late |joined |dropped )*)(\w+)\.(\w+)(?: :: ({_TYPE})(?: meaning ({_TYPE}))?)?"
    r"(?: (=|=json) (.+))?"
)
_HOOK = re.compile(r"hook ([1-9][0-9]{0,9}) \|(json)?(?: (.*))?")
_CALLS = re.compile(r"hook ([1-9][0-9]{0,9}) calls ([0-9a-f]+)")
_FLAGS = ("late", "joined", "dropped")
_Key = TypeVar("_Key")
_Item = TypeVar("_Item")


class LockError(CannotCheck):
    def __init__(self, message: str, line: int) -> None:
        super().__init__(message)
        self.line = line


class LockedHook(NamedTuple):
    text: str
    calls: str = ""  # a digest of the project's code that it runs, if it runs any


@dataclass
class Entry:
    versions: dict[int, Shape] = field(default_factory=dict)
    retired: set[int] = field(default_factory=set)
    hooks: dict[int, LockedHook] = field(default_factory=dict)  # by step
    line: int = field(default=0, compare=False)


class LockKey(NamedTuple):
    name: str
    path: str = ""  # given only where the name is not unique in the package


class Lock(dict[LockKey, Entry]):
    def named(self, name: str) -> dict[LockKey, Entry]:
        """For a lock that is no longer modified."""
        return self._by_name.get(name, {})

    @cached_property
    def _by_name(self) -> dict[str, dict[LockKey, Entry]]:
        by_name: dict[str, dict[LockKey, Entry]] = {}
        for key, entry in self.items():
            by_name.setdefault(key.name, {})[key] = entry
        return by_name


def parse_lock(text: str) -> Lock:
    lines = _body(text)
    lock = Lock()
    key: LockKey | None = None
    shape: Shape | None = None
    for number, line in lines:
        try:
            if key is None and (found := _CLASS.fullmatch(line)):
                key = LockKey(found[1], found[2] or "")
                shape = None
                _add(lock, key, Entry(line=number))
            elif key and line == f"end {key.name}":
                key = None
            elif key and (found := _VERSION.fullmatch(line)):
                shape = _read_version(lock[key], key.name, found)
            elif key and shape and (slot := _read_field(line)):
                _add(shape.fields, slot.name, slot)
            elif key and line.startswith("hook "):
                _read_hook_line(lock[key].hooks, line)
            else:
                raise ValueError(line)
        except (ValueError, ParseError, RecursionError):
            raise _corrupt(f"line {number + 1} is corrupt", number) from None
    if key:
        raise _corrupt(f"`{key.name}` has no end", lock[key].line)
    return lock


def _body(text: str) -> list[tuple[int, str]]:
    """The numbered lines between the format and the end, if the lock is whole."""
    numbered = enumerate(line.strip(" \t") for line in re.split(r"\r\n?|\n", text))
    lines = [(number, line) for number, line in numbered if line and line[0] != "#"]
    for number, line in lines:
        if line.startswith(("<<<<<<<", "=======", ">>>>>>>", "|||||||")):
            remedy = "Keep the classes of both sides; where both took one version, renumber yours."
            raise LockError(f"it has a merge conflict on line {number + 1}. {remedy}", number)
    declared = _FORMAT.fullmatch(lines[0][1]) if lines else None
    if declared and int(declared[1]) > FORMAT:
        message = (
            f"it has format {declared[1]}, and this btshape reads up to {FORMAT}. Upgrade btshape."
        )
        raise LockError(message, lines[0][0])
    if not declared or int(declared[1]) < 1 or lines[-1][1] != _LAST_LINE:
        raise _corrupt("it is cut short or is no lock", lines[-1][0] if declared else 0)
    return lines[1:-1]


def _corrupt(what: str, line: int) -> LockError:
    return LockError(f"{what}. Restore it from version control.", line)


def _add(table: dict[_Key, _Item], key: _Key, item: _Item) -> None:
    if table.setdefault(key, item) is not item:
        raise ValueError(key)


def _read_version(entry: Entry, name: str, found: re.Match[str]) -> Shape | None:
    version = int(found[2])
    ancestors = tuple(found[4].split(" < ")[1:])
    if found[1] == "retired":
        entry.retired.add(version)
        return None
    missing = ancestors[-1] if found[5] and ancestors else None
    flags = found[3].split()
    shape = Shape(
        name, version, {}, ancestors, "typed" in flags, "abstract" in flags, False, missing
    )
    _add(entry.versions, version, shape)
    return shape


@lru_cache(maxsize=1 << 15)  # a field's line is repeated for each version and each descendant
def _read_field(line: str) -> Field | None:
    found = _FIELD.fullmatch(line)
    if found is None:
        return None
    flags, owner, name, written, meant, spelling, default = found.groups()
    annotation = parse_type(written) if written else None
    if spelling == "=json":
        default = _json_string(default)
    late, joined, dropped = (flag in flags for flag in _FLAGS)
    meaning = parse_type(meant) if meant else annotation
    return Field(name, owner, annotation, meaning, default, late, True, joined, dropped)


def _read_hook_line(hooks: dict[int, LockedHook], line: str) -> None:
    if (found := _CALLS.fullmatch(line)) and (step := int(found[1])) in hooks:
        hooks[step] = hooks[step]._replace(calls=found[2])
    elif found := _HOOK.fullmatch(line):
        step = int(found[1])
        text = _json_string(found[3] or "") if found[2] else found[3] or ""
        hooks[step] = LockedHook(f"{hooks[step].text}\n{text}" if step in hooks else text)
    else:
        raise ValueError(line)


def _json_string(spelling: str) -> str:
    text = json.loads(spelling)
    if not isinstance(text, str):
        raise ValueError(spelling)
    return text


def print_lock(lock: Lock) -> str:
    # The letters and the `end` lines never change, so edits to two classes never touch in a merge.
    sections: dict[str, list[str]] = {letter: [] for letter in ascii_uppercase}
    for (name, path), entry in sorted(lock.items()):
        lines = sections.get(name[0], sections["Z"])
        lines.append(f"class {name} in {path}" if path else f"class {name}")
        for version in sorted(entry.versions.keys() | entry.retired):
            shape = entry.versions.get(version)
            lines += _version_lines(shape) if shape else [f"  retired {version}"]
        for step, (text, calls) in sorted(entry.hooks.items()):
            lines += [_hook_line(step, line) for line in text.split("\n")]
            if calls:
                lines.append(f"  hook {step} calls {calls}")
        lines.append(f"end {name}")
    body = [line for letter, lines in sections.items() for line in (f"# {letter}", *lines)]
    number = FORMAT if any(entry.hooks for entry in lock.values()) else _FORMAT_WITHOUT_HOOKS
    return "\n".join([_PREAMBLE, f"format = {number}", *body, _LAST_LINE, ""])


def _hook_line(step: int, line: str) -> str:
    if line.replace("\t", " ").isprintable() and line == line.rstrip():
        return f"  hook {step} | {line}".rstrip()
    return f"  hook {step} |json {json.dumps(line)}"


def locked_ancestors(shape: Shape) -> tuple[str, ...]:
    return tuple(name for name in shape.ancestors if name not in ("Object", "ProtoObject"))


def _version_lines(shape: Shape) -> list[str]:
    ancestors = "".join(f" < {name}" for name in locked_ancestors(shape))
    heading = f"  version {shape.version}"
    if shape.typed:
        heading += " typed"
    if shape.abstract:
        heading += " abstract"
    heading += ancestors
    if shape.missing_ancestor:
        heading += "?"
    return [heading, *(f"    {_field_line(shape.fields[name])}" for name in sorted(shape.fields))]


def _field_line(stored: Field) -> str:
    line = "".join(f"{flag} " for flag in _FLAGS if getattr(stored, flag))
    line += f"{stored.owner}.{stored.name}"
    if stored.type:
        line += f" :: {stored.type}"
        if stored.meaning != stored.type:
            line += f" meaning {stored.meaning}"
    if stored.default is None:
        return line
    plain = stored.default.isprintable() and stored.default == stored.default.strip()
    return f"{line} = {stored.default}" if plain else f"{line} =json {json.dumps(stored.default)}"


def extended(locked: Shape, now: Shape) -> Shape:
    """One version as it was locked and as it is now: stored data may be of either."""
    fields = {name: stored._replace(dropped=True) for name, stored in locked.fields.items()}
    for name, current in now.fields.items():
        before = locked.fields.get(name)
        joined = (
            before is None or before.joined or before.dropped or (before.late and not current.late)
        )
        fields[name] = current._replace(joined=joined)
    return now._replace(fields=fields)


def merged(entries: Iterable[Entry]) -> Entry:
    """Everything that the entries of one class know. Where they disagree, a later one wins."""
    total = Entry()
    for entry in entries:
        for version, shape in entry.versions.items():
            before = total.versions.get(version)
            total.versions[version] = _union(before, shape) if before else shape
            total.retired.discard(version)
        for version in entry.retired:
            total.versions.pop(version, None)
            total.retired.add(version)
        total.hooks |= entry.hooks
    return total


def _union(earlier: Shape, later: Shape) -> Shape:
    """Two locked forms of one version. A field that only one has is one that data may lack."""
    fields = earlier.fields | later.fields
    for name in earlier.fields.keys() ^ later.fields.keys():
        if not fields[name].may_be_absent:
            fields[name] = fields[name]._replace(joined=True)
    return later._replace(fields=fields)


def versions_missing_from(current: Lock, earlier: Lock) -> Lock:
    missing = Lock()
    for key, entry in earlier.items():
        now = current.named(key.name).values()
        known = {version for each in now for version in (*each.versions, *each.retired)}
        lost = {version: shape for version, shape in entry.versions.items() if version not in known}
        if now and lost:
            missing[key] = Entry(lost)
    return missing
