"""Changes two classes in a scratch copy of this project, and shows what btshape makes of them."""

import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path


def btshape(root: Path, *arguments: str) -> None:
    print(f"\n$ btshape {shlex.join(arguments)}", flush=True)
    subprocess.run([sys.executable, "-m", "btshape", *arguments], cwd=root, check=False)


def edit(path: Path, old: str, new: str) -> None:
    path.write_text(path.read_text().replace(old, new))


def retype_an_actors_field(root: Path) -> None:
    print("In a copy of docs/example, `grams` in Parcel becomes a Float.")
    parcel = root / "src" / "parcel.bt"
    edit(parcel, "Integer = 0", "Float = 0.0")
    btshape(root, "check")
    btshape(root, "check", "--fix")
    print(f"\n{parcel.read_text()}", end="")
    btshape(root, "diff")
    btshape(root, "migrate", "ExpressParcel", "--from", "1", '#{#to => "Oslo", #grams => 750}')


def extend_a_stored_value(root: Path) -> None:
    print("\nLabel, which Archive writes to disk, gains `fragile`.")
    label = root / "src" / "label.bt"
    edit(label, '= ""', '= ""\n  field: fragile :: Boolean = false')
    btshape(root, "check")
    btshape(root, "check", "--fix")
    print(f"\n{label.read_text()}\n{(root / 'src' / 'archive.bt').read_text()}", end="")
    btshape(root, "show", "Label")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(shutil.copytree(Path(__file__).parent, Path(folder, "depot")))
        git = ["git", "-c", "user.name=demo", "-c", "user.email=demo@example.invalid"]
        commit = ["commit", "-q", "--no-gpg-sign", "--no-verify", "-m", "Version 1"]
        for command in (["init", "-q"], ["add", "."], commit):
            subprocess.run([*git, *command], cwd=root, check=True)
        retype_an_actors_field(root)
        extend_a_stored_value(root)


if __name__ == "__main__":
    main()
