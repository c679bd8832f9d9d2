"""Two processes train one shared 1-D convolutional net without locks."""

import argparse

import torch
import truth
from torch import multiprocessing, nn


def train(model: nn.Module, threads: int, seed: int) -> None:
    torch.set_num_threads(threads)
    torch.manual_seed(seed)
    optimiser = torch.optim.SGD(model.parameters(), lr=0.01)
    while True:
        signals = torch.randn(16, 8, 256)
        loss = nn.functional.mse_loss(model(signals), signals.roll(1, 2))
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        optimiser.step()
        if not truth.step():
            return


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--threads", type=int, required=True, help="in each process")
threads = parser.parse_args().threads
# OpenMP's threads do not survive a fork, so none may start before it.
torch.set_num_threads(1)
model = nn.Sequential(
    nn.Conv1d(8, 64, 5, padding=2),
    nn.GELU(),
    nn.Conv1d(64, 64, 5, padding=2),
    nn.GELU(),
    nn.Conv1d(64, 8, 5, padding=2),
).share_memory()
context = multiprocessing.get_context("fork")
trainers = [context.Process(target=train, args=(model, threads, seed)) for seed in range(2)]
for trainer in trainers:
    trainer.start()
for trainer in trainers:
    trainer.join()
