"""Binaries, digests and Uuids."""

import base64
import hashlib
import hmac
import re
from collections.abc import Callable

from btshape.evaluator.messages import results
from btshape.evaluator.messages.declared import declared, varying
from btshape.evaluator.messages.number_ranges import Range, ranged
from btshape.evaluator.messages.table import Computation, class_side
from btshape.evaluator.spelling import uuid_text
from btshape.evaluator.values import Dict, Elements, Instance, Value, symbol

_UUID = re.compile(r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")
_OCTETS = symbol("bytes")


def _bytes(data: str | bytes) -> bytes:
    return data.encode() if isinstance(data, str) else data


def _on_bytes(compute: Callable[[bytes], Value]) -> Computation:
    return lambda data: compute(_bytes(data))


def _register_digest(name: str) -> None:
    declared(
        class_side("Digest"), f"{name}:", lambda _, data: hashlib.new(name, _bytes(data)).digest()
    )
    declared(
        class_side("Digest"),
        f"hmac{name.capitalize()}:key:",
        lambda _, data, key: hmac.digest(_bytes(key), _bytes(data), name),
    )


def _decoder(spelling: str, decode: Callable[[str], bytes]) -> Computation:
    """Only the canonical spelling and foreign characters have sure outcomes."""

    def decoded(_: Value, text: str) -> Value | None:
        if re.fullmatch(spelling, text):
            return results.ok(decode(text))
        return results.refused(text) if re.search(r"[^\w\s+/=-]", text) else None

    return decoded


def _from_bytes(_: Value, octets: Elements) -> bytes | None:
    valid = [octet for octet in octets if type(octet) is int and 0 <= octet < 256]
    return bytes(valid) if len(valid) == len(octets) else None


def _uuid(_: Value, text: str) -> Value | None:
    if not _UUID.fullmatch(text):
        return results.refused(text)
    return results.ok(Instance("Uuid", Dict({_OCTETS: bytes.fromhex(text.replace("-", ""))})))


def _octets(uuid: Instance) -> bytes:
    octets = uuid.fields.items[_OCTETS]
    assert type(octets) is bytes
    return octets


for _name in ("md5", "sha256", "sha512"):
    _register_digest(_name)
declared("Binary String", "asHex", _on_bytes(bytes.hex))
declared("Binary String", "asBase64", _on_bytes(lambda data: base64.b64encode(data).decode()))
declared("Binary String", "asBase64Url")
declared("Binary String", "byteSize", _on_bytes(len))
declared("Binary", "size", len)
declared("Binary String", "toBytes", _on_bytes(tuple))
for _owner in ("Binary", "String"):
    ranged(_owner, "byteSize", lambda _: Range(0))
_BASE64 = "(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?"
for _selector, _decode in (
    ("fromBase64:", _decoder(_BASE64, base64.b64decode)),
    ("fromHex:", _decoder("(?:[0-9a-fA-F]{2})*", bytes.fromhex)),
    ("fromBase64Url:", None),
):
    declared(class_side("Binary"), _selector, _decode)
declared(class_side("Binary"), "fromBytes:", _from_bytes, fails=True, checks_types=False)

varying(class_side("Uuid"), "v4 v7", "Uuid")
declared(class_side("Uuid"), "fromString:", _uuid, reaches_all=True)
declared(
    class_side("Uuid"), "isValid:", lambda _, text: bool(_UUID.fullmatch(text)), reaches_all=True
)
declared("Uuid", "asString", uuid_text)
declared("Uuid", "asBinary", _octets)
declared("Uuid", "version", lambda uuid: _octets(uuid)[6] >> 4)
declared("Uuid", "printString displayString < <= > >=")
