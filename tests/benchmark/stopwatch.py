"""Runs a command, then adds its seconds and peak bytes to stderr.

A process of its own, because Linux starts a child's peak at the size of its parent.
"""

import os
import sys
import time

if __name__ == "__main__":
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
    print(f"\n{time.perf_counter() - start} {usage.ru_maxrss * 1024}", file=sys.stderr)
    sys.exit(os.waitstatus_to_exitcode(status))
