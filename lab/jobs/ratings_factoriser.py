"""Factorises a ratings matrix in NumPy, and tracks its metrics in SQLite."""

import argparse
import itertools
import sqlite3

import numpy as np
import truth

USERS, ITEMS, RANK = 2000, 1500, 64

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--commit-each-step", action="store_true")
commit_each_step = parser.parse_args().commit_each_step
random = np.random.default_rng(0)
ratings = random.integers(1, 6, (USERS, ITEMS)).astype(np.float32)
users = random.random((USERS, RANK), np.float32) / 4
items = random.random((ITEMS, RANK), np.float32) / 4
with sqlite3.connect("metrics.db") as tracker:
    tracker.execute("CREATE TABLE metrics (step INTEGER, rmse REAL)")
    for step in itertools.count():
        error = ratings - users @ items.T
        users += 1e-4 * (error @ items)
        items += 1e-4 * (error.T @ users)
        tracker.execute("INSERT INTO metrics VALUES (?, ?)", (step, float(error.std())))
        if commit_each_step:
            tracker.commit()
        if not truth.step():
            break
