"""Input past these limits is refused quickly. The first three match the compiler's."""

MAX_NESTING = 64
MAX_CHAIN = 512
MAX_NUMBER_LENGTH = 10_000
MAX_FILE_BYTES = 4 << 20
MAX_LOCK_BYTES = 64 << 20

TOO_DEEP = f"This is nested too deeply: the limit is {MAX_NESTING} levels."
TOO_LONG = f"This expression is too long: the limit is {MAX_CHAIN} messages in a row."


def size_limit(path: str) -> int:
    return MAX_LOCK_BYTES if path.endswith(".lock") else MAX_FILE_BYTES
