"""Learns the principal components of a memory-mapped array by Oja's rule, in NumPy."""

import itertools
import os

import numpy as np
import truth

PIXELS, COMPONENTS, BATCH = 3 * 64 * 64, 384, 64

path = os.path.join(os.environ["LAB_DATA"], "array", "images.bin")
images = np.memmap(path, np.uint8, "r").reshape(-1, PIXELS)
basis = np.random.default_rng(0).standard_normal((COMPONENTS, PIXELS), np.float32) / 100
for start in itertools.cycle(range(0, len(images), BATCH)):
    batch = images[start : start + BATCH].astype(np.float32) / 255 - 0.5
    codes = batch @ basis.T
    basis += 1e-6 * codes.T @ (batch - codes @ basis)
    if not truth.step():
        break
