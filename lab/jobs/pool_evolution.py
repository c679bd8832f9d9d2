"""Evolves a recurrent policy in NumPy, with rollouts spread over a multiprocessing pool."""

import argparse
import itertools
import multiprocessing
import os
from contextlib import nullcontext
from multiprocessing.pool import Pool

import numpy as np
import truth
from numpy.typing import NDArray

SIZE, POPULATION = 32, 32


def rollout(policy: NDArray[np.float64]) -> float:
    state = np.ones(SIZE)
    reward = 0.0
    for _ in range(4000):
        state = np.tanh(policy @ state + 0.1)
        reward -= float(state @ state)
    return reward


def open_pool() -> Pool:
    return multiprocessing.get_context("spawn").Pool(len(os.sched_getaffinity(0)))


def evolve(kept: Pool | None) -> None:
    random = np.random.default_rng(0)
    policy = random.normal(0, 0.2, (SIZE, SIZE))
    for generation in itertools.count():
        noise = random.normal(0, 0.02, (POPULATION, SIZE, SIZE))
        with nullcontext(kept) if kept else open_pool() as pool:
            rewards = np.array(pool.map(rollout, policy + noise, chunksize=1))
        policy += np.tensordot(rewards - rewards.mean(), noise, 1) / rewards.std() / POPULATION
        print(f"generation {generation}: reward {rewards.mean():.1f}", flush=True)
        if not truth.step():
            return


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep-pool", action="store_true")
    os.environ["OMP_NUM_THREADS"] = "1"
    with open_pool() if parser.parse_args().keep_pool else nullcontext() as kept:
        evolve(kept)
