"""neighbour.py cpu SHARE | disk FILE | gpu: takes a resource for as long as the lab lives."""

import mmap
import os
import sys
import time

PERIOD_SECONDS = 0.1
PARENT = os.getppid()


def take_cpu(share: str) -> None:
    while os.getppid() == PARENT:
        wake = time.monotonic() + PERIOD_SECONDS
        enough = time.process_time() + PERIOD_SECONDS * float(share)
        while time.process_time() < enough:
            sum(range(1000))
        time.sleep(max(0, wake - time.monotonic()))


def take_disk(path: str) -> None:
    file = os.open(path, os.O_RDONLY | os.O_DIRECT)
    aligned = mmap.mmap(-1, 8 << 20)
    while os.getppid() == PARENT:
        if not os.readv(file, [aligned]):
            os.lseek(file, 0, os.SEEK_SET)


def take_gpu() -> None:
    import torch

    matrix = torch.randn(8192, 8192, device="cuda", dtype=torch.half)
    while os.getppid() == PARENT:
        torch.mm(matrix, matrix)


match sys.argv[1:]:
    case ["cpu", share]:
        take_cpu(share)
    case ["disk", path]:
        take_disk(path)
    case ["gpu"]:
        take_gpu()
    case _:
        sys.exit(__doc__)
