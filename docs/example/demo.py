"""Changes a field in a scratch copy of this project, and shows what btshape makes of it."""

import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path


def btshape(root: Path, *arguments: str) -> None:
    print(f"\n$ btshape {shlex.join(arguments)}", flush=True)
    subprocess.run([sys.executable, "-m", "btshape", *arguments], cwd=root, check=False)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(shutil.copytree(Path(__file__).parent, Path(folder, "depot")))
        git = ["git", "-c", "user.name=demo", "-c", "user.email=demo@example.invalid"]
        commit = ["commit", "-q", "--no-gpg-sign", "--no-verify", "-m", "Version 1"]
        for command in (["init", "-q"], ["add", "."], commit):
            subprocess.run([*git, *command], cwd=root, check=True)
        print("In a copy of docs/example, `grams` in Parcel becomes a Float.")
        parcel = root / "src" / "parcel.bt"
        parcel.write_text(parcel.read_text().replace("Integer = 0", "Float = 0.0"))
        btshape(root, "check")
        btshape(root, "check", "--fix")
        print(f"\n{parcel.read_text()}", end="")
        btshape(root, "show")
        btshape(root, "migrate", "ExpressParcel", "--from", "1", '#{#to => "Oslo", #grams => 750}')


if __name__ == "__main__":
    main()
