"""The process itself, spoken to in raw bytes."""

import json
import subprocess
import sys

import pytest

INITIALIZE = {"id": 1, "method": "initialize", "params": {"capabilities": {}}}


def frame(message):
    body = (
        message
        if isinstance(message, bytes)
        else json.dumps({"jsonrpc": "2.0", **message}).encode()
    )
    return b"Content-Length: %d\r\n\r\n%b" % (len(body), body)


def converse(*messages):
    command = [sys.executable, "-m", "btshape", "server"]
    done = subprocess.run(command, input=b"".join(map(frame, messages)), capture_output=True)
    bodies = (part.partition(b"\r\n\r\n")[2] for part in done.stdout.split(b"Content-Length")[1:])
    return done.returncode, {each.get("id"): each for each in map(json.loads, bodies)}


@pytest.mark.parametrize(
    ("ending", "status"),
    [
        ([], 0),
        ([{"id": 2, "method": "shutdown"}, {"method": "exit"}], 0),
        ([{"method": "exit"}], 1),
    ],
)
def test_it_exits_when_the_editor_goes(ending, status):
    assert converse(INITIALIZE, *ending)[0] == status


def test_every_request_is_answered_whatever_came_before():
    _, replies = converse(
        INITIALIZE,
        b"{not json",
        b"[1]",
        {"method": "textDocument/didChange", "params": 7},
        {"id": 2, "method": "textDocument/hover", "params": {"position": "here"}},
        {"id": 3, "method": "no/such"},
        {"id": 4, "method": "btshape/explain", "params": {"code": "field-lost"}},
    )
    assert [replies[number]["error"]["code"] for number in (2, 3)] == [-32602, -32601]
    assert replies[4]["result"]["markdown"].startswith("# field-lost")


def test_nothing_is_served_before_initialize_or_twice():
    explain = {"method": "btshape/explain", "params": {"code": "field-lost"}}
    _, replies = converse({"id": 0, **explain}, opening(""), INITIALIZE, {**INITIALIZE, "id": 2})
    assert [replies[number]["error"]["code"] for number in (0, 2)] == [-32002, -32600]


def opening(text):
    document = {"uri": "untitled:a", "languageId": "beamtalk", "version": 1, "text": text}
    return {"method": "textDocument/didOpen", "params": {"textDocument": document}}


def test_a_client_without_capabilities_gets_the_plain_protocol():
    text = "type Id = Integer\nActor subclass: Lamp\n  shapeVersion: 0\n  state: on_off = 1 * 2\n"
    document = {"textDocument": {"uri": "untitled:a"}}
    place = {"line": 2, "character": 2}
    lines = {"range": {"start": place, "end": place}, "context": {"diagnostics": []}}
    name = {"position": {"line": 1, "character": 18}}
    _, replies = converse(
        INITIALIZE,
        opening(text),
        {"id": 2, "method": "textDocument/hover", "params": document | name},
        {"id": 3, "method": "textDocument/codeAction", "params": document | lines},
        {"id": 4, "method": "textDocument/documentSymbol", "params": document},
    )
    contents = replies[2]["result"]["contents"]
    assert contents == {"kind": "plaintext", "value": "Lamp · version not known\n\non_off = 1 * 2"}
    assert replies[3]["result"] == []
    assert max(symbol["kind"] for symbol in replies[4]["result"]) <= 18
