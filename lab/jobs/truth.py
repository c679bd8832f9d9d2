"""Tells the lab what really happened, through a pipe that nobody waits on.

A line costs one small write: no disk I/O, and no wake-up, because the lab polls.
"""

import functools
import os
import time


@functools.cache
def _pipe() -> int:
    return os.open(os.environ["LAB_TRUTH"], os.O_WRONLY)


@functools.cache
def _first_step() -> float:
    return time.monotonic()


def tell(kind: str, *details: object) -> None:
    words = [kind, round(time.time() * 1000, 1), os.getpid(), *details]
    os.write(_pipe(), (" ".join(map(str, words)) + "\n").encode())


def step() -> bool:
    """Call after each training step. False once the job has trained for long enough."""
    tell("step")
    return _first_step() + float(os.environ["LAB_SECONDS"]) > time.monotonic()
