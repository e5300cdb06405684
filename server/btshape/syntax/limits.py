"""Input past these limits is refused quickly. The first three match the compiler's."""

MAX_NESTING = 64
MAX_CHAIN = 512
MAX_NUMBER_LENGTH = 10_000
MAX_FILE_BYTES = 4 * 1024 * 1024

TOO_DEEP = f"This is nested too deeply: the limit is {MAX_NESTING} levels."
TOO_LONG = f"This expression is too long: the limit is {MAX_CHAIN} messages in a row."
TOO_LARGE = f"it is larger than the limit of {MAX_FILE_BYTES // 1024 // 1024} MiB"
