"""Seeded projects, and the untidy edits that people make to them.

There are three packages: `app` depends on `lib`, and `other` on neither. Names are few, so that
namesakes, missing ancestors and cycles come about by themselves.
"""

import copy
from contextlib import suppress
from dataclasses import dataclass, field
from random import Random

from btshape.history.failures import CannotCheck
from btshape.history.lock import Lock, print_lock
from btshape.workspace.locking import add_current_hooks, add_current_shapes

PACKAGES = {"lib": "", "app": '[dependencies]\nlib = { path = "../lib" }\n', "other": ""}
CLASSES = ["Base", "Cart", "Gift", "Money", "Line", "Till", "Note", "Box", "Tag"]
ALIASES = ["Id", "Key"]
FIELDS = ["total", "owner", "items", "label", "size2", "spare"]
_TYPES = ["Integer", "String", "Float", "Integer | Nil", *ALIASES, "Money", "Line", "List(Money)"]
_HEADERS = [
    *["{parent} subclass: {name}"] * 6,
    "{parent}  subclass:\t{name}",
    "{parent} /* a */ subclass: {name}",
    "/// Not Actor subclass: Ghost\n{parent} subclass: {name}",
]
_ALIAS_LINES = ["type {} = {}", "type\t{} = {}", "type {}\n  = {}"]
_HOOK_BODIES = [
    "old",
    "old removeKey: #{a}",
    "(old at: #{a} put: (old at: #{b})) removeKey: #{b}",
    "old at: #{a} put: (old at: #{b} ifAbsent: [0])",
    "{other} tidy: old",
    "self tidy: old",
    "old at: #{a} put: {other} new",
    "old at: #{a} put: (Money upgrade: (old at: #{a}))",
    "#{{#{a} => 1}}",
]
_METHODS = [
    "class tidy: data => data",
    "class tidy: data => data removeKey: #{a}",
    "class tidy: data => {other} inner: data",
    "class inner: data => data at: #{a}",
    "class inner: data => data",
    "class make => {other} new: #{{#{a} => 1}}",
    "read => self.{a}",
    "deep => self.{a} {b}",
    "give -> {other} => {other} new",
    "through => self give {a}",
    "copy: it :: {other} => it with{A}: 2",
    "look: it :: {other} => it fieldAt: #{a}",
    "keep: it => self.{a} := it",
    "hand => {other} new keep: Money new",
    "hold => self.{a} := #(self give)",
    "class write: it => Binary serialize: it",
    "save => {other} write: self.{a}",
    "dump: it :: {other} => Binary serialize: it",
    "class load: bytes -> {other} => Binary deserialize: bytes",
    "class load: bytes -> Money => Money upgrade: (Binary deserialize: bytes)",
    "class upgrade: it => self new: (Erlang maps remove: #'$beamtalk_class' with: it)",
    "broken => (1 +",
    'text => "\nActor subclass: {other}\n"',
    "class migrateFROMV1: old => old",
    "// btshape: ignore dropped-without-bump #{a}",
    "// btshape: transient",
    "wipe => self.{a} := nil",
    "poke: it => it fieldAt: #{a} put: nil",
]


@dataclass
class Slot:
    type: str | None
    is_deprecated: bool = False
    is_initialized: bool = False


@dataclass
class Declaration:
    name: str
    parent: str
    header: str
    is_abstract: bool = False
    version: int = 1
    slots: dict[str, Slot] = field(default_factory=dict)
    hooks: dict[int, str] = field(default_factory=dict)
    methods: list[str] = field(default_factory=list)

    def narrow(self):
        for slot in self.slots.values():
            if slot.type in ("Integer | Nil", "Object"):
                slot.type = "Integer"

    def text(self):
        parent = f"abstract {self.parent}" if self.is_abstract else self.parent
        lines = [self.header.format(parent=parent, name=self.name)]
        if self.version > 1:
            lines.append(f"  shapeVersion: {self.version}")
        for name, slot in self.slots.items():
            if slot.is_deprecated:
                lines.append("  /// Deprecated: do without.")
            annotation = f" :: {slot.type}" if slot.type else ""
            lines.append(f"  state: {name}{annotation} = nil")
        if names := [name for name, slot in self.slots.items() if slot.is_initialized]:
            lines += ["  initialize =>", *(f"    self.{name} := 1" for name in names)]
        lines += [f"  class migrateFromV{step}: old => {it}" for step, it in self.hooks.items()]
        lines += [f"  {method}" for method in self.methods]
        return "\n".join(lines) + "\n"


@dataclass
class File:
    aliases: dict[str, str] = field(default_factory=dict)  # each one's line
    classes: list[Declaration] = field(default_factory=list)

    def text(self):
        return "\n".join([*self.aliases.values(), *(each.text() for each in self.classes), ""])


class Generator:
    def __init__(self, seed):
        self.random = Random(seed)
        self.files = {}
        self.transient = []
        for _ in range(12):
            self._add_file()
        for _ in range(3):
            self._set_alias()

    def texts(self):
        """By path, with the manifests and a document."""
        texts = {path: file.text() for path, file in self.files.items()}
        for name, rest in PACKAGES.items():
            texts[f"{name}/beamtalk.toml"] = f'[package]\nname = "{name}"\n{rest}'
        texts["app/btshape.toml"] = f"transient = {self.transient}\n"
        texts["app/README.md"] = "```beamtalk\nCart new: #{#total => 1, #owner => 2}\n```\n"
        return texts

    def edit(self):
        edits = [
            *[self._drop_field, self._add_field, self._bump, self._change_method] * 3,
            *[self._change_hook, self._set_alias, self._move_deprecation] * 2,
            *[self._narrow, self._narrow, self._toggle_initialized, self._set_transient],
            *[self._change_a_value] * 3,
            *[self._add_file, self._remove_file, self._move_file, self._copy_file],
            *[self._reparent, self._rename_class, self._toggle_abstract, self._lower_version],
        ]
        self.random.choice(edits)()

    def _filled(self, template):
        a, b = self.random.sample(FIELDS, 2)
        return template.format(a=a, b=b, A=a.capitalize(), other=self.random.choice(CLASSES))

    def _path(self, name):
        package = self.random.choice(["lib", "app", "app", "other"])
        folder = self.random.choice(["src", "src", "src/deep", "test"])
        stem = name if self.random.random() < 0.8 else f"file{self.random.randrange(9)}"
        return f"{package}/{folder}/{stem}.bt"

    def _parent(self):
        return self.random.choice(["Actor", "Value", "Actor", "Value", *CLASSES[:4]])

    def _some_class(self):
        return self.random.choice([each for file in self.files.values() for each in file.classes])

    def _add_file(self):
        name = self.random.choice(CLASSES)
        parent = "Value" if name in ("Money", "Line") else self._parent()
        declaration = Declaration(name, parent, self.random.choice(_HEADERS))
        for each in self.random.sample(FIELDS, 2):
            declaration.slots[each] = Slot(self.random.choice([None, *_TYPES]))
        narrowable = Slot(self.random.choice(["Integer | Nil", "Object"]), is_initialized=True)
        declaration.slots[self.random.choice(FIELDS)] = narrowable
        declaration.methods = [*map(self._filled, self.random.sample(_METHODS[:21], 4))]
        self.files.setdefault(self._path(name), File()).classes.append(declaration)

    def _remove_file(self):
        if len(self.files) > 8:
            del self.files[self.random.choice([*self.files])]

    def _move_file(self):
        old = self.random.choice([*self.files])
        new = self._path(old.rpartition("/")[2].removesuffix(".bt"))
        if new not in self.files:
            self.files[new] = self.files.pop(old)

    def _copy_file(self):
        old = self.random.choice([*self.files])
        new = self._path(old.rpartition("/")[2].removesuffix(".bt"))
        self.files.setdefault(new, copy.deepcopy(self.files[old]))

    def _set_alias(self):
        name, meaning = self.random.choice(ALIASES), self.random.choice(_TYPES)
        line = self.random.choice(_ALIAS_LINES).format(name, meaning)
        holders = [file for file in self.files.values() if name in file.aliases]
        if not holders or self.random.random() < 0.3:
            holders = [self.files.setdefault(self._path("types"), File())]
        self.random.choice(holders).aliases[name] = line

    def _drop_field(self):
        if slots := self._some_class().slots:
            del slots[self.random.choice([*slots])]

    def _add_field(self):
        slot = Slot(self.random.choice([None, *_TYPES]))
        self._some_class().slots[self.random.choice(FIELDS)] = slot

    def _change_a_value(self):
        values = (each for file in self.files.values() for each in file.classes)
        if values := [each for each in values if each.parent == "Value"]:
            self.random.choice(values).slots[self.random.choice(FIELDS)] = Slot("String")

    def _narrow(self):
        self._some_class().narrow()

    def _toggle_initialized(self):
        for slot in self._some_class().slots.values():
            slot.is_initialized = not slot.is_initialized

    def _set_transient(self):
        self.transient = self.random.sample(["src/deep", "T*", *CLASSES], 2)

    def _move_deprecation(self):
        if slots := [*self._some_class().slots.values()]:
            chosen = self.random.choice(slots)
            for slot in slots:
                slot.is_deprecated = slot is chosen and not slot.is_deprecated

    def _bump(self):
        declaration = self._some_class()
        if self.random.random() < 0.8:
            declaration.hooks[declaration.version] = self._filled(self.random.choice(_HOOK_BODIES))
        declaration.version += 1

    def _lower_version(self):
        declaration = self._some_class()
        declaration.version = max(1, declaration.version - 1)

    def _change_hook(self):
        if hooks := self._some_class().hooks:
            hooks[self.random.choice([*hooks])] = self._filled(self.random.choice(_HOOK_BODIES))

    def _change_method(self):
        methods = self._some_class().methods
        methods[self.random.randrange(len(methods))] = self._filled(self.random.choice(_METHODS))

    def _reparent(self):
        self._some_class().parent = self._parent()

    def _rename_class(self):
        self._some_class().name = self.random.choice(CLASSES)

    def _toggle_abstract(self):
        declaration = self._some_class()
        declaration.is_abstract = not declaration.is_abstract


def write(project, texts):
    """Makes the sources on disk these."""
    for path in project.root.glob("*/**/*.bt"):
        if path.relative_to(project.root).as_posix() not in texts:
            path.unlink()
    for relative, text in texts.items():
        path = project.root / relative
        if not path.exists() or path.read_text() != text:
            project.write(relative, text)


def with_a_past(project, seed):
    """Commits a few states, and for every other seed a lock: an old one, or a current one."""
    generator = Generator(seed)
    (project.root / "beamtalk.toml").unlink()
    for step in range(4):
        write(project, generator.texts())
        if (step, seed % 4) in ((1, 0), (3, 2)):
            _lock_whatever_stands(project)
        project.commit()
        for _ in range(4):
            generator.edit()
    # Few classes never reset a field, so narrowing at random would seldom meet one.
    if seed % 3 == 1:
        for file in generator.files.values():
            for declaration in file.classes:
                declaration.narrow()
    return generator


def _lock_whatever_stands(project):
    with project.workspace() as workspace:
        lock, package = Lock(), workspace.tree.package_at(str(project.root / "app"))
        with suppress(CannotCheck):
            add_current_shapes(workspace, package, lock)
            add_current_hooks(workspace, package, lock)
    project.write("app/shapes.lock", print_lock(lock))
