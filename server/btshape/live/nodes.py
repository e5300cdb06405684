"""Which Beamtalk workspaces are running. Each is a node; `Workspace` is btshape's own."""

import json
import re
from typing import NamedTuple

from btshape.history.failures import CannotCheck
from btshape.live.folders import ProjectFolders
from btshape.live.toolchain import find_program, output_lines

LIST_SECONDS = 10.0
_MOST_NAMED = 3
_NAME = re.compile(r"\w[\w.-]*")  # so that it is never taken for an option


class Node(NamedTuple):
    name: str  # the workspace's id
    folder: str  # where it was started


def is_running(folders: ProjectFolders) -> bool:
    """Whether the project has a workspace to read. It connects to none, and never raises."""
    try:
        return bool(project_nodes(find_program(folders), folders))
    except CannotCheck:
        return False


def project_nodes(program: str, folders: ProjectFolders) -> list[Node]:
    """At least one. Raises CannotCheck."""
    running = _running_nodes(program)
    if own := [Node(name, root) for name, folder in running if (root := folders.root_at(folder))]:
        return own
    message = f"No Beamtalk workspace is running for {folders.roots[0]}."
    if others := sorted({node.folder for node in running}):
        more = " and others" if len(others) > _MOST_NAMED else ""
        message += f" Those that run are for {', '.join(others[:_MOST_NAMED])}{more}."
    raise CannotCheck(f"{message} `beamtalk repl` starts one; btshape never does.")


def _running_nodes(program: str) -> list[Node]:
    output = b"".join(output_lines(program, ["workspace", "list", "--json"], LIST_SECONDS))
    try:
        entries = json.loads(output)
        if type(entries) is not list:
            raise ValueError
        return [_node(entry) for entry in entries if entry["status"] == "running"]
    except (ValueError, TypeError, KeyError, RecursionError):
        raise CannotCheck(
            "What `beamtalk workspace list --json` printed is no list of workspaces."
        ) from None


def _node(entry: dict[str, str]) -> Node:
    node = Node(entry["workspace_id"], entry["project_path"])
    if not _NAME.fullmatch(node.name) or type(node.folder) is not str or "\0" in node.folder:
        raise ValueError
    return node
