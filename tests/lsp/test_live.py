"""Rehearsals, their offer, and open history pages, through a real server process."""

import asyncio
import os
import shutil
import sys
from concurrent.futures import Future

import pytest
from lsprotocol import types
from pytest_lsp import ClientServerConfig, client_capabilities

from btshape.lsp.rehearsing import start_rehearsal
from tests.live.stand_in import StandIn
from tests.lsp.conftest import Editor
from tests.oracle.live import EDITED, LOADED, SECRET
from tests.session import test_session

NOTIFICATIONS = (
    "saveWarning",
    "saveWarningWithdrawn",
    "rehearsalOffer",
    "historyChanged",
    "status",
)


class LiveEditor(Editor):
    def __init__(self, client, project):
        super().__init__(client, project, "utf-16")
        self.received = {name: [] for name in NOTIFICATIONS}
        for name, received in self.received.items():
            client.feature(f"btshape/{name}")(lambda params, into=received: into.append(params))
        client.feature(types.CLIENT_REGISTER_CAPABILITY)(lambda params: None)
        client.feature(types.WORKSPACE_CODE_LENS_REFRESH)(lambda params: None)

    def rehearse(self, name="Cart"):
        params = {"textDocument": {"uri": self.uri(name)}}
        return self.client.protocol.send_request_async("btshape/rehearse", params)

    async def drop_coupon(self):
        self.type("Cart", "Actor subclass: Cart\n  state: total :: Integer = 0\n")
        await self.expect("Cart", "dropped-without-bump")


async def until(condition):
    for _ in range(1000):
        if condition():
            return
        await asyncio.sleep(0.02)
    raise AssertionError("gave up waiting")


@pytest.fixture
def beamtalk(tmp_path_factory):
    return StandIn(tmp_path_factory.mktemp("bin"))


@pytest.fixture
async def start(project, beamtalk):
    project.commit(LOADED)
    command = [sys.executable, "-m", "btshape", "server"]
    environment = os.environ | {"PATH": beamtalk.search_path}
    client = await ClientServerConfig(command, server_env=environment).start()

    async def start(**settings):
        editor = LiveEditor(client, project)
        params = types.InitializeParams(
            client_capabilities("visual-studio-code"),
            workspace_folders=[types.WorkspaceFolder(project.root.as_uri(), "shop")],
            initialization_options={"saveWarningNotification": True, "settings": settings},
        )
        await client.initialize_session(params)
        editor.open("Cart")
        return editor

    yield start
    await client.shutdown_session()
    await client.stop()


def held_up(beamtalk, command):
    """Shell code that runs the command once the file `go` exists."""
    return f"until [ -e go ] || [ ! -e {beamtalk.folder}/list ]; do sleep 0.02; done; {command}"


async def test_the_recorded_workspace_is_rehearsed_at_once_after_starting(start, beamtalk, project):
    beamtalk.workspace(project.work(EDITED).root)
    rehearsal = await (await start()).rehearse()
    assert rehearsal.summary.startswith("7 actors are alive: 1 would be left suspended; 3 would")
    assert "2 would lose a non-default `coupon`" in rehearsal.markdown
    assert SECRET not in repr(rehearsal)


async def test_edits_are_answered_while_beamtalk_runs_and_then_rehearsed(start, beamtalk, project):
    beamtalk.workspace(project.root)
    beamtalk.script(on_list=held_up(beamtalk, "cat list"))
    editor = await start()
    reply = asyncio.create_task(editor.rehearse())
    await until(lambda: beamtalk.written("calls"))
    await editor.drop_coupon()
    assert not reply.done()
    (beamtalk.folder / "go").touch()
    assert "2 would lose a non-default `coupon`" in (await reply).markdown


async def test_a_failure_is_a_message(start):
    editor = await start()
    assert "No Beamtalk workspace is running" in (await editor.rehearse()).failure
    assert "no file of a project" in (await editor.rehearse("untitled:a")).failure


def test_an_unexpected_error_is_not_quoted(project):
    class FailingErrands:
        def start(self, blocking, then):
            outcome = Future()
            outcome.set_exception(KeyError(SECRET))
            then(outcome)

    editor = test_session.Editor(project.commit(LOADED))
    reply = start_rehearsal(editor.session, FailingErrands(), editor.path).result()
    editor.session.workspace.close()
    assert "KeyError" in reply["failure"] and SECRET not in reply["failure"]


async def test_the_warning_never_waits_for_the_offer(start, beamtalk, project):
    beamtalk.workspace(project.root)
    beamtalk.script(on_list=held_up(beamtalk, "cat list"))
    editor = await start(offerRehearsal=True)
    await editor.drop_coupon()
    await editor.save("Cart")
    (warning,) = editor.received["saveWarning"]
    assert not warning.canRehearse and not editor.received["rehearsalOffer"]
    (beamtalk.folder / "go").touch()
    await until(lambda: editor.received["rehearsalOffer"])
    # Now it is known in time.
    editor.type("Cart", "Actor subclass: Cart\n")
    await editor.save("Cart")
    assert editor.received["saveWarning"][-1].canRehearse
    assert "attach" not in beamtalk.written("calls")


@pytest.mark.parametrize("is_allowed", [True, False])
async def test_no_offer_without_a_workspace_or_leave_to_look(start, beamtalk, project, is_allowed):
    beamtalk.workspace(project.root, status="stopped" if is_allowed else "running")
    editor = await start(**({"offerRehearsal": True} if is_allowed else {}))
    await editor.drop_coupon()
    await editor.save("Cart")
    if is_allowed:
        await until(lambda: beamtalk.written("calls"))
    # Each lists the workspaces too, so any earlier look has ended by the second reply.
    await editor.rehearse(), await editor.rehearse()
    assert [each.canRehearse for each in editor.received["saveWarning"]] == [False]
    assert editor.received["rehearsalOffer"] == []
    assert (beamtalk.written("calls").count("list") > 2) == is_allowed


async def test_an_open_history_is_sent_when_it_changes(start):
    editor = await start()
    pages = editor.received["historyChanged"]
    subject = {"textDocument": {"uri": editor.uri("Cart")}, "className": "Cart"}
    editor.client.protocol.notify("btshape/openHistories", {"pages": [subject]})
    await until(lambda: pages)
    await editor.drop_coupon()
    await until(lambda: "Upgrade: **faulty**" in pages[-1].markdown)
    assert pages[-1].textDocument.uri == editor.uri("Cart")


async def test_outside_git_the_status_says_what_is_still_checked(start, project):
    shutil.rmtree(project.root / ".git")
    editor = await start()
    await editor.drop_coupon()
    await until(lambda: editor.received["status"] and editor.received["status"][-1].unchecked)
    (sentence,) = editor.received["status"][-1].unchecked
    assert sentence.endswith("so changes from before this editor started were not checked.")
