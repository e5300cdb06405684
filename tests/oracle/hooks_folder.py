"""Reads a folder of hooks. README.md describes the format."""

import hashlib
import re
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

SUPPORT = "support.txt"
_CLASS_START = re.compile(r"^(?=\w[^\n]*\bsubclass: )", re.MULTILINE)
_HOOK = re.compile(r"(\w+)\n(.*?)^--- old\n(.*?)^--- new\n(.*)", re.MULTILINE | re.DOTALL)


class OracleError(Exception):
    """The hooks, the recordings or the toolchain cannot be used."""


class Bug(Enum):
    NONE = "no"
    RAISES = "raises"
    SILENT = "silent"


@dataclass(frozen=True)
class Hook:
    name: str
    topic: str
    bug: Bug
    bug_description: str
    inputs: tuple[str, ...]
    varies: tuple[str, ...]
    old: str
    new: str
    support: dict[str, str]

    @property
    def planted_bug(self):
        return self.bug is not Bug.NONE

    @property
    def digest(self):
        """Changes with anything that the runtime's answers depend on."""
        parts = [self.new, *self.inputs, *self.varies, *sorted(self.support.values())]
        return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:12]


def read_hooks(folder):
    paths = sorted(path for path in Path(folder).glob("*.txt") if path.name != SUPPORT)
    classes = supporting_classes(Path(folder, SUPPORT))
    hooks = {}
    for path in paths:
        for text in re.split(r"^=== ", path.read_text("utf-8"), flags=re.MULTILINE)[1:]:
            hook = _hook(path, text, classes)
            if hook.name in hooks or hook.name in classes:
                raise OracleError(f"{path}: there is already a class named {hook.name}.")
            hooks[hook.name] = hook
    if not hooks:
        raise OracleError(f"{folder} holds no hooks.")
    return list(hooks.values())


def supporting_classes(path):
    if not path.exists():
        return {}
    texts = _CLASS_START.split(path.read_text("utf-8"))[1:]
    return {re.search(r"subclass: (\w+)", text)[1]: text.rstrip() + "\n" for text in texts}


def _hook(path, text, classes):
    place = f"{path}, {text.splitlines()[0]}"
    parts = _HOOK.fullmatch(text)
    if not parts:
        raise OracleError(f"{place}: expected a name, `--- old` and `--- new`.")
    name, head, old, new = parts.groups()
    values = _head_values(place, head)
    kind, _, description = "".join(values["planted_bug"]).partition(", ")
    if kind not in [each.value for each in Bug] or not values["input"]:
        raise OracleError(f"{place}: needs an input, and `planted_bug:` no, raises or silent.")
    return Hook(
        name=name,
        topic=path.stem,
        bug=Bug(kind),
        bug_description=description,
        inputs=tuple(values["input"]),
        varies=tuple(values["varies"]),
        old=old.rstrip() + "\n",
        new=new.rstrip() + "\n",
        support=_classes_named(text, classes),
    )


def _head_values(place, head):
    values = {"planted_bug": [], "input": [], "varies": []}
    for line in filter(None, head.splitlines()):
        key, _, value = line.partition(": ")
        if key not in values:
            raise OracleError(f"{place}: cannot read `{line}`.")
        values[key].append(value)
    return values


def _classes_named(text, classes):
    """Those that the text names, and those that they name in turn."""
    found, pending = {}, [text]
    while pending:
        for name in re.findall(r"\b[A-Z]\w*", pending.pop()):
            if name in classes and name not in found:
                found[name] = classes[name]
                pending.append(classes[name])
    return found
