"""The arguments of every command."""

import gc
from argparse import ArgumentParser, Namespace

from btshape import __version__

_AGAINST = "compare with the merge-base of this ref and HEAD, or with a release's shapes.json"


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="btshape", description="Keeps Beamtalk state safe when a class changes shape."
    )
    parser.add_argument("--version", action="version", version=f"btshape {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, *formats: str) -> ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary)
        if formats:
            added.add_argument("--format", choices=["text", *formats], default="text")
        return added

    server = command("server", "run the language server on stdio")
    server.add_argument("--stdio", action="store_true", help="the default; some editors pass it")

    check = command("check", "report findings", "json", "github", "sarif")
    check.add_argument("paths", nargs="*", metavar="PATH", default=["."])
    check.add_argument("--against", metavar="REF|FILE", help=_AGAINST)
    check.add_argument(
        "--all", action="store_true", help="also parse the bodies of unchanged files"
    )
    check.add_argument("--hints", action="store_true", help="list hints in the text report too")
    either = check.add_mutually_exclusive_group()
    either.add_argument("--fix", action="store_true", help="apply the fixes that involve no guess")
    either.add_argument("--staged", action="store_true", help="judge what is staged in git")
    either.add_argument(
        "--pre-commit", action="store_true", help="judge what the pre-commit framework asks about"
    )

    accept = command("accept", "write ignore comments for the standing warnings")
    accept.add_argument("paths", nargs="*", metavar="PATH", default=["."])
    accept.add_argument(
        "--code", dest="codes", action="append", default=[], metavar="CODE", help="only this rule"
    )
    accept.add_argument("--reason", required=True, metavar="TEXT", help="goes into each comment")
    accept.add_argument("--against", metavar="REF|FILE", help=_AGAINST)

    show = command("show", "print shapes, chains and verdicts", "json", "mermaid")
    show.add_argument("classes", nargs="*", metavar="CLASS")

    diff = command("diff", "show what a change does to existing data", "json", "markdown")
    side = "a ref or a release's shapes.json"
    diff.add_argument("old", nargs="?", metavar="OLD", help=f"{side}; by default the base")
    diff.add_argument("new", nargs="?", metavar="NEW", help=f"{side}; by default the working tree")

    lock = command("lock", "at a release, record the current shapes in shapes.lock")
    either = lock.add_mutually_exclusive_group()
    either.add_argument("--check", action="store_true", help="fail if it lacks a current shape")
    either.add_argument("--retire", action="append", metavar="CLASS@N", help="forget a version")

    rename = command("rename", "rename a field and its uses, and write the migration", "json")
    rename.add_argument("field", metavar="CLASS.FIELD")
    rename.add_argument("name", metavar="NAME")
    rename.add_argument("--dry-run", action="store_true", help="print the diff and write nothing")

    migrate = command("migrate", "dry-run a chain, step by step", "json")
    migrate.add_argument("class_name", metavar="CLASS")
    migrate.add_argument("--from", dest="start", type=int, metavar="N", help="the data's version")
    migrate.add_argument(
        "--to", dest="back_to", type=int, metavar="N", help="then roll back to N and upgrade again"
    )
    migrate.add_argument("dictionary", metavar="DICTIONARY")

    pack = command("pack", "write a current envelope, to keep as a fixture")
    pack.add_argument("class_name", metavar="CLASS")
    pack.add_argument("dictionary", metavar="DICTIONARY")
    pack.add_argument("-o", "--output", required=True, metavar="FILE")

    replay = command("replay", "rehearse the migration on stored or live data", "json")
    data = replay.add_mutually_exclusive_group(required=True)
    data.add_argument(
        "files", nargs="*", default=[], metavar="PATH", help="a file of terms, or a folder"
    )
    data.add_argument("--live", action="store_true", help="read the running workspace's actors")
    replay.add_argument(
        "--as", dest="read_as", metavar="CLASS", help="read plain Dictionaries as this Value"
    )
    replay.add_argument("--against", metavar="REF", help="also run the chain as it is at this base")

    explain = command("explain", "explain a rule")
    explain.add_argument("code", metavar="CODE")
    return parser


def console() -> int:
    """The installed command. Freezing spares the process a last, useless collection."""
    status = main()
    gc.freeze()
    return status


def main(arguments: list[str] | None = None) -> int:
    options: Namespace = _parser().parse_args(arguments)
    # Imported only now, so that `--help` and `--version` need none of it.
    from btshape.cli.running import run_command

    return run_command(options)
