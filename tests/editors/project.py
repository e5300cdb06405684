"""A small Beamtalk package under git for the editors to open."""

import hashlib
import subprocess
from pathlib import Path

from tests.live.test_rehearsal import actor, answer

from .tools import private_environment

CART = """\
Actor subclass: Cart
  state: items :: List = #()
  state: total :: Integer = 0
  state: coupon :: String = ""

  add: price :: Integer =>
    self.items := self.items add: price
    self.total := self.total + price
"""

ACCOUNT = """\
Actor subclass: Account
  shapeVersion: 2
  state: holder :: String = ""
  state: balance :: Integer = 0

  /// The owner became the holder.
  class migrateFromV1: old =>
    (old at: #holder put: (old at: #owner)) removeKey: #owner
"""

FIRST_ACCOUNT = """\
Actor subclass: Account
  state: owner :: String = ""
  state: balance :: Integer = 0
"""

COUPON_LINE = '  state: coupon :: String = ""\n'

# What a running workspace answers.
LIVE_CART = answer(actor("Cart", total=7, coupon="SPRING"))


class Project:
    """`Cart` has never changed; `Account` is at its second committed version."""

    def __init__(self, root: Path) -> None:
        self.root = root
        (root / "src").mkdir(parents=True)
        (root / "beamtalk.toml").write_text('[package]\nname = "shop"\nversion = "0.1.0"\n')
        self.git("init", "--quiet")
        self.write("cart.bt", CART)
        self.write("account.bt", FIRST_ACCOUNT)
        self.commit()
        self.write("account.bt", ACCOUNT)
        self.commit()

    def path(self, name: str) -> Path:
        return self.root / "src" / name

    def read(self, name: str) -> str:
        return self.path(name).read_text()

    def write(self, name: str, text: str) -> Path:
        self.path(name).write_text(text)
        return self.path(name)

    def commit(self) -> None:
        self.git("add", "--all")
        self.git("commit", "--quiet", "--message", "Change the shop")

    def lose_the_base(self) -> None:
        """Changes `Cart`, and takes its committed text out of the repository."""
        blob = hashlib.sha1(b"blob %d\0%b" % (len(CART), CART.encode())).hexdigest()
        (self.root / ".git" / "objects" / blob[:2] / blob[2:]).unlink()
        self.write("cart.bt", CART.replace(COUPON_LINE, ""))

    def git(self, *arguments: str) -> None:
        run_git(self.root, *arguments)


def run_git(folder: Path, *arguments: str) -> None:
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    environment = private_environment(folder.parent) | {"GIT_CONFIG_GLOBAL": "/dev/null"}
    subprocess.run(["git", *identity, *arguments], cwd=folder, env=environment, check=True)
