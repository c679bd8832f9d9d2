"""Predicts churn from a CSV table with an MLP."""

import argparse
import csv
import itertools
from collections.abc import Iterator

import numpy as np
import torch
import truth
from torch import nn
from tqdm import tqdm

COLUMNS, BATCH = 200, 512


def read_batches() -> Iterator[torch.Tensor]:
    with open("customers.csv", newline="") as file:
        rows = csv.DictReader(file)
        while batch := list(itertools.islice(rows, BATCH)):
            yield torch.tensor([[float(cell) for cell in row.values()] for row in batch])


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--parse-once", action="store_true")
header = ",".join(f"feature_{at}" for at in range(COLUMNS))
table = np.random.default_rng(0).normal(size=(4 * BATCH, COLUMNS))
np.savetxt("customers.csv", table, "%.5f", ",", header=header, comments="")
batches = (
    itertools.cycle(list(read_batches()))
    if parser.parse_args().parse_once
    else (batch for _ in itertools.count() for batch in read_batches())
)
model = nn.Sequential(
    nn.Linear(COLUMNS - 1, 768), nn.ReLU(), nn.Linear(768, 768), nn.ReLU(), nn.Linear(768, 1)
)
optimiser = torch.optim.SGD(model.parameters(), lr=0.01)
for batch in tqdm(batches, unit="batch"):
    churned = (batch[:, :1] > 0).float()
    loss = nn.functional.binary_cross_entropy_with_logits(model(batch[:, 1:]), churned)
    optimiser.zero_grad()
    torch.autograd.backward(loss)
    optimiser.step()
    if not truth.step():
        break
