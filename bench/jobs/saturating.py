"""Trains on every core for one turn at each SIGUSR1, and logs the pace that it reached."""

import os
import signal
import sys
import time
from collections.abc import Callable
from pathlib import Path

# Before NumPy starts its threads, which inherit the mask.
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])

import numpy as np
from tqdm import tqdm

WIDTH = 512


def build_step() -> Callable[[], None]:
    """Gradient descent on a linear layer. BLAS spreads each product over all cores."""
    random = np.random.default_rng(0)
    inputs = random.standard_normal((WIDTH, WIDTH), dtype=np.float32)
    targets = random.standard_normal((WIDTH, WIDTH), dtype=np.float32)
    weights, errors, gradient = (np.zeros_like(inputs) for _ in range(3))

    def step() -> None:
        np.matmul(inputs, weights, out=errors)
        np.subtract(errors, targets, out=errors)
        np.matmul(inputs.T, errors, out=gradient)
        np.multiply(gradient, 1e-7, out=gradient)
        np.subtract(weights, gradient, out=weights)

    return step


def main(folder: Path, warm_up: float, settle: float, measure: float) -> None:
    step = build_step()
    bar = tqdm(total=10**7, desc="Training", miniters=1)

    def repeat(work: Callable[[], None], seconds: float) -> tuple[float, float]:
        """Returns steps a second, and the cores used."""
        began, cpu_began, steps = time.perf_counter(), time.process_time(), 0
        while (elapsed := time.perf_counter() - began) < seconds:
            work()
            bar.update()
            steps += 1
        return steps / elapsed, (time.process_time() - cpu_began) / elapsed

    # All the jobs warm their watchers up at once, so they only move their bars.
    repeat(lambda: time.sleep(0.1), warm_up)
    (folder / "pid").write_text(f"{os.getpid()}\n")
    with (folder / "turns").open("w") as turns:
        while signal.sigwait([signal.SIGUSR1]):
            repeat(step, settle)
            print(*repeat(step, measure), file=turns, flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(float, sys.argv[2:]))
