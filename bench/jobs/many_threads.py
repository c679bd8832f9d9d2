"""Computes and waits by turns, beside threads that sleep for ever or wake every so often."""

import os
import random
import sys
import threading
import time
from pathlib import Path


def doze(period: float) -> None:
    time.sleep(random.uniform(0, period))
    while True:
        time.sleep(period)


def main(folder: Path, threads: int, period: float) -> None:
    threading.stack_size(256 * 1024)
    for _ in range(threads - 1):
        threading.Thread(target=doze, args=(period,), daemon=True).start()
    (folder / "pid").write_text(f"{os.getpid()}\n")
    never = threading.Event()
    while True:
        sum(range(500_000))
        # A wait on a lock makes a watcher ask what the other threads are doing.
        never.wait(0.02)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), float(sys.argv[3]))
