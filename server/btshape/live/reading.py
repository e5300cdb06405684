"""Reads the states of live actors. It blocks, and uses nothing that another thread may change."""

import base64
import json
from contextlib import closing
from typing import NamedTuple

from btshape.evaluator.values import Dict, Instance, Value
from btshape.history.failures import CannotCheck
from btshape.live.folders import ProjectFolders
from btshape.live.nodes import Node, project_nodes
from btshape.live.toolchain import find_program, output_lines
from btshape.storage.actor_states import STAMP, module_of
from btshape.storage.decoding import TermReader
from btshape.storage.envelopes import is_version
from btshape.storage.term_files import starts_as_term
from btshape.storage.terms import BadTerm

ATTACH_SECONDS = 30.0
ANSWER = "btshape-actors"
_END = "btshapeEnd"
_UNTAGGED_SIZE = 7  # of a String of one letter, serialised as a bare binary

# In Erlang, which changes less than Beamtalk does and hands over each state untouched. It stands
# in a Beamtalk String, so it has no double quotes, and its one pair of braces is Beamtalk's.
# Only the mark in the process dictionary finds supervised and named actors too. All are asked
# before any is waited for, so the busy ones share one second. An error is not passed on, as it
# might quote a state.
_ERLANG = f"""
try
  Asked = [
    [Pid, Class, rpc:async_call(node(), sys, get_state, [Pid, 1000])]
    || Pid <- processes(), Info <- [process_info(Pid, dictionary)], is_tuple(Info),
       Class <- proplists:get_all_values('$beamtalk_actor', element(2, Info))],
  Name = fun (Info) when is_tuple(Info) -> element(2, Info); (_) -> null end,
  State = fun
    (Reply) when is_map(Reply) -> base64:encode(term_to_binary(Reply));
    (Reply) when element(1, Reply) =:= badrpc -> busy;
    (_) -> null
  end,
  Rows = [
    [list_to_binary(pid_to_list(Pid)), Name(process_info(Pid, registered_name)), Class,
     element(1, proc_lib:translate_initial_call(Pid)), State(Reply)]
    || [Pid, Class, Key] <- Asked, Reply <- [rpc:yield(Key)], is_process_alive(Pid)],
  Json = json:encode([{{(Binary serialize: #a asString) size}}, Rows]),
  io:format('~n{ANSWER} ~ts~n', [iolist_to_binary(Json)])
catch _:_ -> failed end.
"""
# The second line's echo shows that no answer is going to come.
QUERY = f'Erlang erl_eval eval_str: "{" ".join(_ERLANG.split())} "\n#{_END}\n'


class Pid(NamedTuple):
    text: str  # as `<0.436.0>`
    name: str | None  # under which it is registered
    node: str


class LiveActor(NamedTuple):
    pid: Pid
    class_name: str
    module: str
    state: Dict | None
    why_unread: str = ""


class Reading(NamedTuple):
    """It holds users' data, which must reach no file or log."""

    nodes: list[Node]
    actors: list[LiveActor]

    def __repr__(self) -> str:
        return f"Reading({len(self.actors)} actors)"


def read_actors(folders: ProjectFolders) -> Reading:
    """Of every workspace that is running for the project. Raises CannotCheck."""
    program = find_program(folders)
    nodes = project_nodes(program, folders)
    return Reading(nodes, [actor for node in nodes for actor in _actors_of(program, node)])


def _actors_of(program: str, node: Node) -> list[LiveActor]:
    answer = _answer(program, node)
    try:
        string_size, rows = json.loads(answer)
        if type(rows) is not list:
            raise ValueError
        return [_actor(node, row, string_size > _UNTAGGED_SIZE) for row in rows]
    except (ValueError, TypeError, RecursionError):
        # It is not quoted, as it may hold states.
        raise CannotCheck(f"The answer of the workspace {node.name} is garbled.") from None


def _answer(program: str, node: Node) -> bytes:
    start = f"{ANSWER} ".encode()
    arguments = ["workspace", "attach", node.name]
    with closing(output_lines(program, arguments, ATTACH_SECONDS, QUERY)) as lines:
        for line in lines:
            if line.startswith(start):
                return line.removeprefix(start)
            if line.rstrip().endswith(_END.encode()):
                break
    raise CannotCheck(
        f"The workspace {node.name} did not list its actors. "
        "Its version of Beamtalk may be one that btshape cannot read."
    )


def _actor(node: Node, row: list[str], is_tagged: bool) -> LiveActor:
    """Raises ValueError or TypeError for a row that the query cannot have printed."""
    pid, name, class_name, module, encoded = row
    if any(type(each) is not str for each in (pid, name or "", class_name, module)):
        raise TypeError
    unread = LiveActor(Pid(pid, name, node.name), class_name, module, None)
    if encoded == "busy":
        return unread._replace(why_unread="busy or not answering")
    try:
        state = None if encoded is None else _decoded(encoded, is_tagged)
    except BadTerm as error:
        return unread._replace(why_unread=str(error))
    if type(state) is Instance:
        state = state.fields
    if type(state) is not Dict or not (own_module := module_of(state)):
        return unread._replace(why_unread="the state is not that of a compiled actor")
    if not is_version(state.items.get(STAMP, 1)):
        return unread._replace(why_unread=f"the state's `{STAMP}` is no version")
    # After a reload this may differ from the module that the actor was started in.
    return unread._replace(module=own_module, state=state)


def _decoded(encoded: str, is_tagged: bool) -> Value | None:
    data = base64.b64decode(encoded, validate=True)
    if not starts_as_term(data):
        raise ValueError
    return next(TermReader(data, is_tagged).read(1), None)
