"""Keeps the runtime's answers to hooks, one line of JSON for each input."""

import json

from tests.oracle.hooks_folder import Bug, OracleError


def write_answers(path, hooks, answers):
    rows = [
        {"name": hook.name, "digest": hook.digest, "input": text, "real": real}
        for hook in hooks
        for text, real in zip(hook.inputs, answers[hook.name], strict=True)
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), "utf-8")


def read_answers(path, hooks):
    """For each hook's name, the answers in the order of its inputs."""
    recorded = {}
    if path.exists():
        for line in filter(None, path.read_text("utf-8").split("\n")):
            row = json.loads(line)
            recorded.setdefault((row["name"], row["digest"]), []).append(row["real"])
    stale = [hook.name for hook in hooks if (hook.name, hook.digest) not in recorded]
    if stale:
        raise OracleError(
            f"{path} has no current answers for {', '.join(stale)}. "
            "Record them with `make oracle BEAMTALK=path`."
        )
    return {hook.name: recorded[hook.name, hook.digest] for hook in hooks}


def wrong_labels(hooks, answers):
    """A line for each hook whose label the runtime contradicts."""
    for hook in hooks:
        errors = [each["error"] for each in answers[hook.name] if "error" in each]
        if hook.bug is Bug.NONE and errors:
            yield f"{hook.name} is labelled sound, but fails with {errors[0]}"
        elif hook.bug is Bug.SILENT and errors:
            yield f"{hook.name} is labelled silent, but fails with {errors[0]}"
        elif hook.bug is Bug.RAISES and not errors:
            yield f"{hook.name} is labelled as raising, but no input makes it fail"
