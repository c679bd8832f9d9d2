"""Trains a character-level LSTM on the source of Python's argparse."""

import argparse
import itertools
from pathlib import Path

import torch
import truth
from torch import nn
from tqdm import tqdm

LENGTH, BATCH = 64, 48


class CharModel(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Embedding(256, 64)
        self.lstm = nn.LSTM(64, 256, batch_first=True)
        self.head = nn.Linear(256, 256)

    def forward(self, characters: torch.Tensor) -> torch.Tensor:
        logits: torch.Tensor = self.head(self.lstm(self.embed(characters))[0])
        return logits


windows = torch.tensor(list(Path(argparse.__file__).read_bytes())).unfold(0, LENGTH + 1, 1)
model = CharModel()
optimiser = torch.optim.Adam(model.parameters(), lr=2e-3)
for _ in tqdm(itertools.count(), desc="train"):
    batch = windows[torch.randint(len(windows), (BATCH,))]
    loss = nn.functional.cross_entropy(model(batch[:, :-1]).flatten(0, 1), batch[:, 1:].flatten())
    optimiser.zero_grad()
    torch.autograd.backward(loss)
    nn.utils.clip_grad_norm_(model.parameters(), 1.0)
    optimiser.step()
    if not truth.step():
        break
