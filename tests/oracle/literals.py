"""Spells the values that Probe.bt describes as Beamtalk expressions, and compares spellings."""

import re

_BRACKETS = {"List": "#({})", "Array": "#[{}]"}
_TOKEN = re.compile(r""""(?:[^"\\]|\\.|"")*"|#'(?:[^']|'')*'|#?[(\[{]|[)\]},]|[^\s()\[\]{},"]+""")
_PLACEHOLDER = re.compile(r"<\w[^>]*>")


def spell(described):
    name, contents = described
    if contents is None:
        return placeholder(name)
    if name in ("Literal", "Integer", "Float", "True", "False"):
        return contents
    if name in _BRACKETS:
        return _BRACKETS[name].format(", ".join(map(spell, contents)))
    if name in ("Set", "Tuple"):
        return f"({name} withAll: {spell(['List', contents])})"
    if name in _SPELLERS:
        return _SPELLERS[name](contents)
    return f"({name} new: {_dictionary(contents)})"


def placeholder(class_name):
    """Stands for a value that no expression denotes, or that differs from run to run."""
    return f"<{class_name}>"


def entries(contents):
    """The values under Symbol keys, by name, and still as described."""
    return {key[1]: value for key, value in contents if key[0] == "Symbol"}


def _string(text):
    return '"' + text.replace('"', '""').replace("{", r"\{").replace("}", r"\}") + '"'


def _symbol(name):
    if re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
        return f"#{name}"
    return "#'" + name.replace("'", "''") + "'"


def _dictionary(contents):
    return "#{" + ", ".join(sorted(f"{spell(k)} => {spell(v)}" for k, v in contents)) + "}"


def _result(contents):
    fields = entries(contents)
    if spell(fields["isOk"]) == "true":
        return f"(Result ok: {spell(fields['okValue'])})"
    return f"(Result error: {spell(fields['errReason'])})"


_SPELLERS = {
    "String": _string,
    "Symbol": _symbol,
    "Dictionary": _dictionary,
    "Result": _result,
    "Binary": lambda octets: f"(Binary fromBytes: #({', '.join(map(str, octets))}))",
    "Uuid": lambda text: f"(Uuid fromString: {_string(text)}) unwrap",
    "DateTime": lambda text: f"(DateTime fromString: {_string(text)})",
    "Duration": lambda milliseconds: f"(Duration milliseconds: {milliseconds})",
}


def has_placeholder(text):
    code = " ".join(token for token in _TOKEN.findall(text) if not token.startswith('"'))
    return bool(_PLACEHOLDER.search(code))


def normal_form(text):
    """Equal for spellings that differ only in the order of entries, or a Float's or Set's form."""
    return _group(iter(_TOKEN.findall(text)), opener="")


def _group(tokens, opener):
    items = [[]]
    for token in tokens:
        if token in (")", "]", "}"):
            break
        if token == ",":
            items.append([])
        elif token in ("(", "#(", "#[", "#{"):
            items[-1].append(_group(tokens, token))
        elif re.fullmatch(r"-?\d+\.\d+(e[-+]?\d+)?", token):
            items[-1].append(repr(float(token)))
        else:
            items[-1].append(token)
    if opener == "(" and items[0][:2] == ["Set", "withAll:"]:
        return f"{items[0][2]} asSet"
    texts = [" ".join(item) for item in items]
    if opener == "#{":
        texts.sort()
    return f"{opener}{', '.join(texts)})"
