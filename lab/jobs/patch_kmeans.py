"""Clusters image patches by mini-batch k-means in NumPy, with a pool of threads reading ahead."""

import itertools
import logging
import os
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import truth
from numpy.typing import NDArray

PATCH, CLUSTERS, AHEAD = 192, 1024, 4


def load(shard: Path) -> NDArray[np.float32]:
    return np.fromfile(shard, np.uint8).reshape(-1, PATCH).astype(np.float32) / np.float32(255)


logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
log = logging.getLogger("kmeans")
shards = itertools.cycle(sorted(Path(os.environ["LAB_DATA"], "shards").iterdir())[:64])
centres = np.random.default_rng(0).random((CLUSTERS, PATCH), np.float32)
with ThreadPoolExecutor(AHEAD) as readers:
    pending = deque(readers.submit(load, next(shards)) for _ in range(AHEAD))
    for step in itertools.count():
        patches = pending.popleft().result()
        pending.append(readers.submit(load, next(shards)))
        nearest = (patches @ centres.T - (centres**2).sum(1) / 2).argmax(1)
        offsets = patches - centres[nearest]
        centres[nearest] += 0.001 * offsets
        if step % 50 == 0:
            log.info("iteration %d, inertia %.4f", step, (offsets**2).mean())
        if not truth.step():
            break
