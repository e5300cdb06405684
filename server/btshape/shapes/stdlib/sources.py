"""Reads declarations from the standard library's sources.

It looks only at the lines that start a declaration, since parsing the hundred files would take
longer than a whole check. A class with a member that it cannot read is marked as incomplete.
"""

import os
import re
import shutil
from collections.abc import Mapping
from functools import cache, partial
from pathlib import Path

from btshape.shapes.stdlib.model import Library, Methods, Signature, StandardClass, StandardField

_HEADER = re.compile(r"\n((?:[a-z]+ )*)(\w+)(?:\(.*\))? subclass: (\w+)(?:\((.*?)\))?")
_PROTOCOL = re.compile(r"\nProtocol define: (\w+)")
_ALIAS = re.compile(r"\ntype (\w+) =((?:.|\n +\|)+)")
_FIELD = re.compile(r"\n  (?:field|state): (\w+)(?: :: ([^=\n]+))?(?:= (.+))?")
_MEMBER = re.compile(r"\n  (?![\s/@\])}]|(?:late )?(?:field|state|classState|handleScope):)(.+)")
_DIVISION = re.compile(r"\n  (/=? .+)")  # its line starts as a comment does
_METHOD = re.compile(r"((?:(?:class|sealed|internal) (?!->|=>))*)(.+?)(?: -> (.+?))? =>.*")
_PARAMETER = re.compile(r"(\w+:|^[^\w\s]+) \w+(?: :: (.+?))?(?= \w+: |$)")
_USES = re.compile(r"uses: (\w+)")


def installed_folder() -> Path | None:
    """`BTSHAPE_STDLIB` overrides the search; if it is empty, no toolchain counts."""
    chosen = os.environ.get("BTSHAPE_STDLIB")
    if chosen is not None:
        return Path(chosen) if chosen else None
    command = shutil.which("beamtalk")
    if command is None:
        return None
    return Path(command).resolve().parent.parent / "share" / "beamtalk" / "stdlib" / "src"


def read_sources(folder: Path) -> Library | None:
    """None unless the folder holds a standard library that can be read whole."""
    try:
        texts = ["\n" + path.read_text("utf-8") for path in sorted(folder.rglob("*.bt"))]
    except (OSError, UnicodeDecodeError):
        return None
    library = Library({}, {})
    traits: dict[str, str] = {}
    for text in texts:
        for name, meaning in _ALIAS.findall(text):
            library.aliases[name] = " ".join(meaning.split())
        if header := _HEADER.search(text):
            name = "Nil" if header[3] == "UndefinedObject" else header[3]
            library.classes[name] = _class(header, text, traits)
        elif protocol := _PROTOCOL.search(text):
            traits[protocol[1]] = text
    return library if "Object" in library.classes else None


def _class(header: re.Match[str], text: str, traits: Mapping[str, str]) -> StandardClass:
    modifiers, superclass, _, parameters = header.groups("")
    fields = (
        StandardField(name, kind.strip() or "Dynamic", default or None)
        for name, kind, default in _FIELD.findall(text)
    )
    return StandardClass(
        superclass=None if superclass == "nil" else superclass,
        sealed="sealed" in modifiers.split(),
        type_parameters=tuple(re.findall(r"\w+", parameters)),
        fields=tuple(fields),
        methods=cache(partial(_methods, text[header.end() :], traits)),
    )


def _methods(text: str, traits: Mapping[str, str]) -> Methods:
    instance_side: dict[str, Signature] = {}
    class_side: dict[str, Signature] = {}
    are_all = True
    for line in _MEMBER.findall(text) + _DIVISION.findall(text):
        if (used := _USES.fullmatch(line)) and used[1] in traits:
            others = {name: trait for name, trait in traits.items() if name != used[1]}
            provided = _methods(traits[used[1]], others)
            instance_side = {**provided.instance_side, **instance_side}
            are_all = are_all and provided.are_all
        elif method := _METHOD.fullmatch(line):
            parameters = _PARAMETER.findall(method[2])
            selector = "".join(keyword for keyword, _ in parameters) or method[2]
            side = class_side if "class" in method[1].split() else instance_side
            side[selector] = Signature(tuple(kind or None for _, kind in parameters), method[3])
        else:
            are_all = False
    return Methods(instance_side, class_side, are_all)
