"""Short ways to write the versions of a class `Cart`."""

from textwrap import dedent, indent


def cart(version, fields, *hooks, kind="Actor", extra=""):
    """`fields` are separated by `;`. The hooks are bodies for steps 1, 2, ...; None is a gap."""
    keyword = "field" if kind.endswith("Value") else "state"
    lines = [f"{kind} subclass: Cart"]
    if version > 1:
        lines.append(f"  shapeVersion: {version}")
    for field in filter(None, map(str.strip, fields.split(";"))):
        late = "late " if field.startswith("late ") else ""
        lines.append(f"  {late}{keyword}: {field.removeprefix('late ')}")
    for step, body in enumerate(hooks, 1):
        if body is not None:
            lines += ["", f"  class migrateFromV{step}: old =>", _indented(body, 4)]
    return "\n".join([*lines, "", _indented(extra, 2), ""])


def _indented(text, columns):
    return indent(dedent(text).strip("\n"), " " * columns)
